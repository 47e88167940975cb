//! The models that Lopper knows by name.

use super::download::{cached, download};
use anyhow::Result;
use lopper_protocol::command::Progress;
use std::path::PathBuf;

#[derive(Debug, PartialEq)]
pub struct Preset {
    pub name: &'static str,
    pub title: &'static str,
    pub repository: &'static str,
    /// A large model comes in several files, of which llama.cpp is given the first.
    pub files: &'static [&'static str],
    /// About how much there is to download.
    pub bytes: u64,
    pub licence: &'static str,
}

/// Smallest first.
pub const PRESETS: &[Preset] = &[
    Preset {
        name: "qwen2.5-1.5b",
        title: "Qwen 2.5 1.5B Instruct",
        repository: "Qwen/Qwen2.5-1.5B-Instruct-GGUF",
        files: &["qwen2.5-1.5b-instruct-q4_k_m.gguf"],
        bytes: 1_120_000_000,
        licence: "Apache 2.0",
    },
    Preset {
        name: "qwen2.5-3b",
        title: "Qwen 2.5 3B Instruct",
        repository: "Qwen/Qwen2.5-3B-Instruct-GGUF",
        files: &["qwen2.5-3b-instruct-q4_k_m.gguf"],
        bytes: 2_100_000_000,
        licence: "Qwen Research License (research and evaluation only)",
    },
    Preset {
        name: "qwen2.5-7b",
        title: "Qwen 2.5 7B Instruct",
        repository: "Qwen/Qwen2.5-7B-Instruct-GGUF",
        files: &[
            "qwen2.5-7b-instruct-q4_k_m-00001-of-00002.gguf",
            "qwen2.5-7b-instruct-q4_k_m-00002-of-00002.gguf",
        ],
        bytes: 4_680_000_000,
        licence: "Apache 2.0",
    },
];

pub fn preset(name: &str) -> Option<&'static Preset> {
    PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name.trim()))
}

/// Downloads what is missing of a preset, after naming its licence, and returns its file.
pub async fn fetch(preset: &Preset, progress: impl Fn(Progress)) -> Result<PathBuf> {
    if let Some(path) = preset.path() {
        return Ok(path);
    }
    progress(Progress::Note(format!(
        "{} ({:.1} GB) is under this licence: {}",
        preset.title,
        preset.bytes as f64 / 1e9,
        preset.licence
    )));
    for file in &preset.files[1..] {
        download(preset.repository, file, &progress).await?;
    }
    download(preset.repository, preset.files[0], &progress).await
}

impl Preset {
    /// The model's file, if all of it has been downloaded.
    pub fn path(&self) -> Option<PathBuf> {
        let files: Option<Vec<_>> =
            self.files.iter().map(|file| cached(self.repository, file)).collect();
        files?.into_iter().next()
    }
}
