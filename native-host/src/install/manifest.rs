//! The manifests in `manifest/`: a shared part, with each browser family's part laid over it.

use super::browsers::Family;
use lopper_protocol::extension::HOST_NAME;
use serde_json::{Map, Value, json};
use std::path::Path;

const ICON_SIZES: [u32; 4] = [16, 32, 48, 128];

macro_rules! layered {
    ($name:literal, $family:expr) => {
        merge(
            include_str!(concat!("../../../manifest/", $name, ".json")),
            match $family {
                Family::Chromium => {
                    include_str!(concat!("../../../manifest/", $name, ".chromium.json"))
                }
                Family::Firefox => {
                    include_str!(concat!("../../../manifest/", $name, ".firefox.json"))
                }
            },
        )
    };
}

pub fn extension(family: Family, version: &str) -> Value {
    let mut manifest = layered!("extension", family);
    manifest["version"] = version.into();
    let icons: Map<_, _> = (ICON_SIZES.iter())
        .map(|size| (size.to_string(), json!(format!("icons/{size}.png"))))
        .filter(|(_, icon)| crate::bundle::FILES.iter().any(|(path, _)| icon == path))
        .collect();
    if !icons.is_empty() {
        manifest["action"]["default_icon"] = icons.clone().into();
        if family == Family::Firefox {
            manifest["sidebar_action"]["default_icon"] = icons.clone().into();
        }
        manifest["icons"] = icons.into();
    }
    manifest
}

pub fn host(family: Family, program: &Path, store_id: Option<&str>) -> Value {
    let mut manifest = layered!("host", family);
    manifest["name"] = HOST_NAME.into();
    manifest["path"] = program.to_string_lossy().into();
    if let Some(origins) = manifest.get_mut("allowed_origins").and_then(Value::as_array_mut) {
        origins.extend(store_id.map(|id| format!("chrome-extension://{id}/").into()));
    }
    manifest
}

/// The id by which the browser knows the extension.
pub fn extension_id(family: Family) -> String {
    let host = layered!("host", family);
    let allowed = host["allowed_origins"][0].as_str().or(host["allowed_extensions"][0].as_str());
    allowed.unwrap_or_default().trim_start_matches("chrome-extension://").replace('/', "")
}

/// Lists are joined; anything else is replaced.
fn merge(shared: &str, own: &str) -> Value {
    let parse = |text| serde_json::from_str::<Map<_, _>>(text).expect("manifest/ holds objects");
    let mut merged = parse(shared);
    for (key, value) in parse(own) {
        match (merged.get_mut(&key), value) {
            (Some(Value::Array(list)), Value::Array(more)) => list.extend(more),
            (_, value) => drop(merged.insert(key, value)),
        }
    }
    merged.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use base64::prelude::*;
    use sha2::{Digest, Sha256};

    #[test]
    fn the_host_admits_exactly_the_extension() {
        let chromium = extension(Family::Chromium, "1");
        let key = BASE64_STANDARD.decode(chromium["key"].as_str().unwrap()).unwrap();
        let id: String = (Sha256::digest(key)[..16].iter())
            .flat_map(|byte| [byte >> 4, byte & 15])
            .map(|digit| char::from(b'a' + digit))
            .collect();
        assert_eq!(extension_id(Family::Chromium), id);
        let firefox = extension(Family::Firefox, "1");
        let id = &firefox["browser_specific_settings"]["gecko"]["id"];
        assert_eq!(id, &extension_id(Family::Firefox));
    }

    #[test]
    fn pages_can_neither_find_nor_reach_the_extension() {
        for family in [Family::Chromium, Family::Firefox] {
            let manifest = extension(family, "1");
            for key in ["content_scripts", "web_accessible_resources", "externally_connectable"] {
                assert!(manifest.get(key).is_none());
            }
            let permissions = manifest["permissions"].as_array().unwrap();
            assert!(permissions.contains(&json!("nativeMessaging")));
            assert!(!permissions.contains(&json!("debugger")));
        }
    }
}
