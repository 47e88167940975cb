//! The extension, as the build script embedded it.

/// Each file's path inside the extension, and its content. The manifest is added per browser.
pub static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
