//! The embedded extension, as a folder or an archive for a browser to load.

use super::browsers::Family;
use super::manifest;
use crate::bundle::FILES;
use crate::store;
use anyhow::{Context, Result};
use lopper_protocol::VERSION;
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::borrow::Cow;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::LazyLock;

pub const SITES_WITHHELD: &str = "the browser withholds sites from Lopper's extension; give it access \
    to all sites, on the browser's page of extensions";

/// Every file of the extension for one browser family.
pub struct Extension {
    manifest: Value,
    files: Vec<(String, Cow<'static, [u8]>)>,
}

/// Lopper's version and a number drawn from the extension's files. Two builds from git share
/// the first, and must not share an extension.
pub fn version() -> &'static str {
    static FULL: LazyLock<String> = LazyLock::new(|| {
        let mut hash = Sha256::new();
        FILES.iter().for_each(|(_, bytes)| hash.update(bytes));
        for family in [Family::Chromium, Family::Firefox] {
            hash.update(manifest::extension(family, VERSION).to_string());
        }
        let hash = hash.finalize();
        format!("{VERSION}.{}", u16::from_be_bytes([hash[0], hash[1]]))
    });
    &FULL
}

/// Whether an extension of this version fits this host. One from a store has no fourth number.
pub fn matches(extension_version: &str) -> bool {
    extension_version == version() || extension_version == VERSION
}

/// Writes a package for each family's store.
pub fn pack(folder: &Path) -> Result<Vec<std::path::PathBuf>> {
    let write = |family: Family| {
        let file = folder.join(format!("lopper-{VERSION}-{}.zip", family.name()));
        Extension::for_store(family).write_archive(&file).map(|()| file)
    };
    [Family::Chromium, Family::Firefox].into_iter().map(write).collect()
}

impl Extension {
    pub fn new(family: Family) -> Self {
        let mut extension = Self::with_version(family, version());
        if family == Family::Chromium {
            // Chromium keeps an unpacked extension's old worker for as long as its address stays.
            let entry = format!("background/worker-{}.js", version());
            extension.manifest["background"]["service_worker"] = entry.clone().into();
            extension.files.push((entry, b"import \"./main.js\";\n".into()));
        }
        extension
    }

    /// Stores want rising versions, and give out their own keys.
    fn for_store(family: Family) -> Self {
        let mut extension = Self::with_version(family, VERSION);
        extension.manifest.as_object_mut().and_then(|fields| fields.remove("key"));
        extension
    }

    fn with_version(family: Family, version: &str) -> Self {
        let files = FILES.iter().map(|(path, bytes)| (path.to_string(), Cow::from(*bytes)));
        Self { manifest: manifest::extension(family, version), files: files.collect() }
    }

    /// Tells the extension that the browser is Lopper's own, whether anybody can see it, and
    /// which page to load first.
    pub fn launched(mut self, headless: bool, url: Option<&str>) -> Self {
        let note = serde_json::json!({ "headless": headless, "url": url }).to_string();
        self.files.push(("launched.json".into(), note.into_bytes().into()));
        self
    }

    /// The manifest goes last, so that an interrupted write never passes for the new version.
    pub fn write_folder(&self, folder: &Path) -> Result<()> {
        let entries: Vec<_> = self.entries()?.collect();
        for (path, bytes) in &entries {
            write_if_changed(&folder.join(path), bytes)?;
        }
        for file in fs::read_dir(folder.join("background"))?.flatten() {
            if !entries.iter().any(|(path, _)| folder.join(path) == file.path()) {
                let _ = fs::remove_file(file.path());
            }
        }
        Ok(())
    }

    pub fn write_archive(&self, file: &Path) -> Result<()> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in self.entries()? {
            archive.start_file(path, zip::write::SimpleFileOptions::default())?;
            archive.write_all(&bytes)?;
        }
        write_if_changed(file, archive.finish().context("cannot pack the extension")?.get_ref())
    }

    fn entries(&self) -> Result<impl Iterator<Item = (&str, Cow<'_, [u8]>)>> {
        let manifest = ("manifest.json", serde_json::to_vec_pretty(&self.manifest)?.into());
        let files = self.files.iter().map(|(path, bytes)| (path.as_str(), Cow::from(&**bytes)));
        Ok(files.chain([manifest]))
    }
}

/// A browser reinstalls an extension whose files have a new date.
pub(super) fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { store::write(path, bytes) }
}
