//! Where Lopper's files live.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// The one folder for settings, sites, traces, sockets and the `launch` profiles.
#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// `LOPPER_HOME`, or else the platform's folder for an application's data.
    pub fn locate() -> Result<Self> {
        if let Some(folder) = std::env::var_os("LOPPER_HOME").filter(|folder| !folder.is_empty()) {
            return Ok(Self(std::path::absolute(folder)?));
        }
        let folders = directories::BaseDirs::new()
            .context("this user has no home folder; set LOPPER_HOME to a folder for Lopper")?;
        Ok(Self(folders.data_local_dir().join("lopper")))
    }

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }
}
