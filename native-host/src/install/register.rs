//! Tells a browser where the host is.

use super::browsers::{Family, Hosts};
use super::extension::write_if_changed;
use super::manifest;
use crate::store::Home;
use anyhow::{Context, Result, ensure};
use lopper_protocol::extension::HOST_NAME;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Writes the host's manifest where the browser looks for it.
pub fn register(
    home: &Home,
    hosts: &Hosts,
    family: Family,
    program: &Path,
    store_id: Option<&str>,
) -> Result<()> {
    let file = manifest_file(home, hosts, family);
    write_if_changed(
        &file,
        &serde_json::to_vec_pretty(&manifest::host(family, program, store_id))?,
    )?;
    if let Hosts::RegistryKey(key) = hosts {
        let mut add = Command::new("reg");
        add.args(["add", &format!(r"{key}\{HOST_NAME}"), "/ve", "/f", "/d"]).arg(&file);
        let added = add.output().context("cannot run reg.exe")?.status.success();
        ensure!(added, "cannot write the registry key {key}; ask your administrator");
    }
    Ok(())
}

pub fn manifest_file(home: &Home, hosts: &Hosts, family: Family) -> PathBuf {
    let folder = match hosts {
        Hosts::Folder(folder) => folder.clone(),
        Hosts::RegistryKey(_) => home.join("manifests").join(family.name()),
    };
    folder.join(format!("{HOST_NAME}.json"))
}

/// A script that starts this program with a variable set, which a manifest cannot ask for.
pub fn write_starter(stem: &Path, variable: &str, value: &Path) -> Result<PathBuf> {
    let program = this_program()?;
    let (file, script) = if cfg!(windows) {
        let quote = |path: &Path| path.to_string_lossy().replace('%', "%%");
        let (value, program) = (quote(value), quote(&program));
        let lines = format!("set \"{variable}={value}\"\r\n\"{program}\" %*\r\n");
        (stem.with_extension("bat"), format!("@echo off\r\nchcp 65001 >nul <nul\r\n{lines}"))
    } else {
        let quote = |path: &Path| path.to_string_lossy().replace('\'', r"'\''");
        let line = format!("{variable}='{}' exec '{}' \"$@\"", quote(value), quote(&program));
        (stem.with_extension("sh"), format!("#!/bin/sh\n{line}\n"))
    };
    write_if_changed(&file, script.as_bytes())?;
    #[cfg(unix)]
    std::fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(file)
}

/// Whether there was anything to remove.
pub fn unregister(home: &Home, hosts: &Hosts, family: Family) -> Result<bool> {
    if let Hosts::RegistryKey(key) = hosts {
        Command::new("reg").args(["delete", &format!(r"{key}\{HOST_NAME}"), "/f"]).output()?;
    }
    let file = manifest_file(home, hosts, family);
    let exists = file.exists();
    if exists {
        std::fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?;
    }
    Ok(exists)
}

/// This program, by its name on the `PATH` if it has one: that link outlasts an upgrade.
pub fn this_program() -> Result<PathBuf> {
    let program = std::env::current_exe()?;
    let same = |link: &PathBuf| link.canonicalize().ok() == program.canonicalize().ok();
    Ok(which::which_global("lopper").ok().filter(same).unwrap_or(program))
}
