//! A recipe as a TOML file. A step is written as its [`Action`], with `on` and `to` for the refs.

use crate::store;
use anyhow::{Context, Result, anyhow, bail, ensure};
use lopper_protocol::action::Action;
use lopper_protocol::recipe::{Step, Target};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

const VERSION: u32 = 1;
const MOST_BYTES: u64 = 4 << 20;
pub const MOST_STEPS: usize = 2000;
/// Each target's key in the file, and its ref's key in the action.
const TARGET_KEYS: [(&str, &str); 2] = [("on", "ref"), ("to", "to")];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Recipe {
    pub about: Option<String>,
    /// The default of each `{{name}}`. One that is not listed must be given.
    pub parameters: BTreeMap<String, String>,
    pub steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default, rename = "version")]
    _version: u32,
    about: Option<String>,
    #[serde(default)]
    parameters: BTreeMap<String, toml::Value>,
    #[serde(default)]
    step: Vec<toml::Table>,
}

impl Recipe {
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.display();
        let bytes = path.metadata().map_or(0, |about| about.len());
        ensure!(bytes <= MOST_BYTES, "{name} is larger than a recipe may be (4 MiB)");
        let written: Written = store::read_toml(path, VERSION)?;
        ensure!(!written.step.is_empty(), "{name} has no steps; begin each with [[step]]");
        ensure!(written.step.len() <= MOST_STEPS, "{name} has over {MOST_STEPS} steps; split it");
        let step = |(at, fields)| {
            read_step(fields).map_err(|cause| anyhow!("{name}, step {}: {cause}", at + 1))
        };
        let parameter = |(key, value): (String, _)| {
            let text = as_text(&key, value).map_err(|cause| anyhow!("{name}: {cause}"))?;
            Ok((key, text))
        };
        Ok(Self {
            about: written.about,
            parameters: written.parameters.into_iter().map(parameter).collect::<Result<_>>()?,
            steps: written.step.into_iter().enumerate().map(step).collect::<Result<_>>()?,
        })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        store::write(path, self.to_toml()?.as_bytes())
    }

    /// Written line by line, since a serializer would give each target a table of its own.
    pub fn to_toml(&self) -> Result<String> {
        let mut text = format!("version = {VERSION}\n");
        if let Some(about) = &self.about {
            write_line(&mut text, "about", about)?;
        }
        if !self.parameters.is_empty() {
            write!(text, "\n[parameters]\n{}", toml::to_string(&self.parameters)?)?;
        }
        for step in &self.steps {
            let mut fields = fields_of(&step.action)?;
            text += "\n[[step]]\n";
            write_line(&mut text, "action", &fields.remove("action"))?;
            for ((key, ref_key), target) in TARGET_KEYS.iter().zip(&step.targets) {
                fields.remove(*ref_key);
                write_line(&mut text, key, target)?;
            }
            fields.insert("accept".into(), step.accept.clone().into());
            for (key, value) in fields.iter().filter(|(_, v)| !v.is_null() && **v != false) {
                write_line(&mut text, key, value)?;
            }
        }
        Ok(text)
    }
}

fn write_line(text: &mut String, key: &str, value: &impl Serialize) -> Result<()> {
    write!(text, "{key} = ")?;
    value.serialize(toml::ser::ValueSerializer::new(text))?;
    Ok(writeln!(text)?)
}

fn fields_of(action: &Action) -> Result<Map<String, Value>> {
    Ok(serde_json::from_value(serde_json::to_value(action)?)?)
}

fn read_step(mut written: toml::Table) -> Result<Step> {
    ensure!(!written.contains_key("ref"), "a ref does not last; name the element with `on`");
    let accept = match written.remove("accept") {
        None | Some(toml::Value::Boolean(false)) => None,
        Some(toml::Value::Boolean(true)) => Some(String::new()),
        Some(answer) => Some(as_text("accept", answer)?),
    };
    let mut fields = Map::new();
    let mut targets: Vec<Target> = Vec::new();
    for (key, ref_key) in TARGET_KEYS {
        let Some(mut target) = written.remove(key) else { continue };
        if let Some(beside) = target.get_mut("beside").filter(|beside| beside.is_str()) {
            *beside = vec![beside.clone()].into();
        }
        fields.insert(ref_key.into(), targets.len().into());
        targets.push(
            target.try_into().map_err(|error: toml::de::Error| {
                anyhow!("in `{key}`, {}", error.message().trim())
            })?,
        );
    }
    for (key, value) in written {
        let value = match (key.as_str(), value) {
            ("action", name) => as_text(&key, name)?.to_lowercase().replace('-', "_").into(),
            ("text", text) => as_text(&key, text)?.into(),
            ("options" | "files", toml::Value::String(one)) => vec![one].into(),
            (_, value) => serde_json::to_value(value)?,
        };
        fields.insert(key, value);
    }
    let action = Action::deserialize(&Value::Object(fields.clone()))
        .map_err(|error| anyhow!(error.to_string().replace("`ref`", "`on`")))?;
    let known = fields_of(&action)?;
    if let Some(key) = fields.keys().find(|key| !known.contains_key(*key)) {
        bail!("{} takes no `{}`", known["action"], key.replace("ref", "on"));
    }
    (action.refs().len() == targets.len())
        .then_some(Step { action, targets, accept })
        .context("give each field a step of its own")
}

/// A whole number or a date reads as it was typed. `1.10` would not, so it must be quoted.
fn as_text(key: &str, value: toml::Value) -> Result<String> {
    match value {
        toml::Value::String(text) => Ok(text),
        toml::Value::Integer(number) => Ok(number.to_string()),
        toml::Value::Datetime(date) if date.time.is_none() => Ok(date.to_string()),
        _ => bail!("put the value of `{key}` in quotes"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#"version = 1
about = "Pay a bill"

[parameters]
payee = "Zoë"

[[step]]
action = "open"
url = "https://example.com/"

[[step]]
action = "fill"
on = { role = "textbox", name = "Amount", under = "Bills" }
text = "12"

[[step]]
action = "drag"
on = { role = "button", name = "Move", beside = ["{{payee}}"] }
to = { role = "generic", name = "Paid", place = [1, 2] }
accept = ""
"#;

    fn load(bytes: impl AsRef<[u8]>) -> Result<Recipe, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let name = file.path().display().to_string();
        Recipe::load(file.path()).map_err(|error| error.to_string().replace(&name, "FILE"))
    }

    #[test]
    fn is_written_as_it_was_read() {
        assert_eq!(load(SAMPLE).unwrap().to_toml().unwrap(), SAMPLE);
    }

    #[test]
    fn reads_the_same_however_it_was_saved_or_typed() {
        let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let typed = SAMPLE.replace(r#""12""#, "12").replace(r#"["{{payee}}"]"#, r#""{{payee}}""#);
        let typed = typed.replace(r#"accept = """#, "accept = true").replace("\"open", "\"Open");
        for variant in [windows.into(), utf16, SAMPLE.replace('\n', "\r").into(), typed.into()] {
            assert_eq!(load(variant), load(SAMPLE));
        }
    }

    #[test]
    fn a_mistake_names_its_step() {
        let check = |from: &str, to: &str, expected: &str| {
            assert_eq!(load(SAMPLE.replace(from, to)).unwrap_err(), expected);
        };
        check("\"12\"", "12.10", "FILE, step 2: put the value of `text` in quotes");
        check("text =", "txt =", "FILE, step 2: missing field `text`");
        check("accept", "acept", "FILE, step 3: \"drag\" takes no `acept`");
        check(
            "version = 1",
            "version = 2",
            "FILE has format version 2, from a newer Lopper; upgrade",
        );
    }
}
