//! Whether a model can be used: it is there, it is whole, and the machine has room for it.

use super::engine;
use super::presets::{PRESETS, preset};
use crate::fail;
use anyhow::{Result, bail};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// What the host needs beside the weights: the KV cache, buffers and the sentence encoder.
const OVERHEAD: u64 = 600 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ModelFile {
    pub path: PathBuf,
    pub bytes: u64,
    modified: Option<SystemTime>,
}

/// Checks a preset or a GGUF file without loading its weights. The error names the cure.
pub fn check(name: &str) -> Result<ModelFile> {
    let file = ModelFile::locate(name)?;
    file.validate()?;
    file.check_memory(memory().total)?;
    Ok(file)
}

impl ModelFile {
    pub fn locate(name: &str) -> Result<Self> {
        let known = preset(name);
        let path = match known.map(|preset| (preset.name, preset.path())) {
            Some((_, Some(path))) => path,
            Some((name, None)) => bail!("{name} is not downloaded; run `lopper model get {name}`"),
            None => PathBuf::from(name),
        };
        let Some(facts) = path.metadata().ok().filter(|facts| facts.is_file()) else {
            let names: Vec<_> = PRESETS.iter().map(|preset| preset.name).collect();
            fail!(Failed, "there is no model {name}; name a GGUF file or {}", names.join(", "));
        };
        let split = known.filter(|preset| preset.files.len() > 1);
        let bytes = split.map_or(facts.len(), |preset| preset.bytes);
        Ok(Self { path, bytes, modified: facts.modified().ok() })
    }

    pub(super) fn validate(&self) -> Result<()> {
        crate::install::processor::check()?;
        let shown = self.path.display();
        let mut magic = Vec::new();
        std::fs::File::open(&self.path)
            .and_then(|file| file.take(4).read_to_end(&mut magic))
            .map_err(|error| anyhow::anyhow!("cannot read {shown}: {error}; name another model"))?;
        if magic != b"GGUF" {
            bail!("{shown} is not a GGUF file; name a GGUF model, or a preset from `lopper model`");
        }
        engine::validate(&self.path)
    }

    pub(super) fn check_memory(&self, free: u64) -> Result<()> {
        if self.bytes + OVERHEAD <= free || engine::has_gpu() {
            return Ok(());
        }
        let gib = |bytes: u64| bytes as f64 / f64::from(1 << 30);
        let cure = match PRESETS.iter().rev().find(|preset| preset.bytes + OVERHEAD <= free) {
            Some(preset) => format!("use the preset {} (`lopper model get {0}`)", preset.name),
            None => format!("even the preset {} needs more, so free some", PRESETS[0].name),
        };
        bail!(
            "{} needs {:.1} GiB of memory and there are {:.1} GiB; {cure}",
            name_of(&self.path),
            gib(self.bytes + OVERHEAD),
            gib(free)
        )
    }
}

pub(super) struct Memory {
    pub total: u64,
    pub free: u64,
}

/// The machine's memory, or the container's if that is less.
pub(super) fn memory() -> Memory {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let limits = system.cgroup_limits();
    // A container's own figure for free memory counts the page cache as used.
    let room = limits.as_ref().map_or(u64::MAX, |it| it.total_memory.saturating_sub(it.rss));
    Memory {
        total: limits.map_or(system.total_memory(), |limits| limits.total_memory),
        free: (system.available_memory() + system.free_swap()).min(room),
    }
}

fn name_of(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_little_memory_names_a_preset_that_fits() {
        let file = ModelFile { path: "big.gguf".into(), bytes: 2_100_000_000, modified: None };
        assert!(file.check_memory(3 << 30).is_ok());
        let message = file.check_memory(2 << 30).unwrap_err().to_string();
        assert!(message.contains("needs 2.5 GiB") && message.contains("get qwen2.5-1.5b"));
    }
}
