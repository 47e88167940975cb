//! What Lopper keeps on disk: for this user only, written atomically, each format with a version.

mod home;
mod settings;

pub use home::Home;
pub use settings::Settings;

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::Path;
use std::{fs, io};

/// A file's text, however an editor encoded it.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    if damaged || text.contains('\0') {
        bail!("{} is not UTF-8 text; save it as UTF-8", path.display());
    }
    Ok(text.into_owned())
}

/// Reads a TOML file whose `version` is at most `newest`.
pub fn read_toml<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(default)]
        version: u32,
    }
    let text = read_text(path)?.replace("\r\n", "\n").replace('\r', "\n");
    let explain = |error: toml::de::Error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        // A word processor or a web page puts these in, and they look right to the eye.
        let is_odd = |written: &str| written.contains(['\u{a0}', '“', '”', '‘', '’']);
        let odd = text.lines().nth(line - 1).is_some_and(is_odd);
        let odd = if odd { " (it has a no-break space or curly quotes)" } else { "" };
        let cause = error.message().trim().replace('\n', "; ") + odd;
        anyhow::anyhow!("{}, line {line}: {cause}; correct that line", path.display())
    };
    let Versioned { version } = toml::from_str(&text).map_err(explain)?;
    if version > newest {
        bail!("{} has format version {version}, from a newer Lopper; upgrade", path.display());
    }
    toml::from_str(&text).map_err(explain)
}

/// As [`read_toml`], where a missing file stands for the defaults.
pub fn read_toml_or_default<T: DeserializeOwned + Default>(path: &Path, newest: u32) -> Result<T> {
    if path.exists() { read_toml(path, newest) } else { Ok(T::default()) }
}

pub fn write_toml(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, toml::to_string(value)?.as_bytes())
}

/// Replaces the file whole or not at all. Only this user can read it.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || -> io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        create_private_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}, which is unchanged", path.display()))
}

/// Keeps other processes from changing the file until the returned lock is dropped.
pub fn lock(path: &Path) -> Result<fs::File> {
    let take = || -> io::Result<fs::File> {
        create_private_folder(path.parent().unwrap_or(Path::new(".")))?;
        let file = fs::File::create(path.with_extension("lock"))?;
        file.lock()?;
        Ok(file)
    };
    take().with_context(|| format!("cannot lock {}", path.display()))
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
