//! `settings.toml`.

use super::Home;
use anyhow::Result;
use serde::{Deserialize, Serialize};

const FILE: &str = "settings.toml";
const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: u32,
    /// A preset or a GGUF file, for callers that name none.
    pub model: String,
    /// The model is unloaded after this long without use.
    pub idle_seconds: u32,
    /// Risky commands typed on the command line wait for the user too.
    pub confirm_cli: bool,
    /// How long a question waits for the user.
    pub answer_seconds: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            model: "qwen2.5-3b".into(),
            idle_seconds: 300,
            confirm_cli: false,
            answer_seconds: 120,
        }
    }
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        super::read_toml_or_default(&home.join(FILE), VERSION)
    }

    pub fn change(home: &Home, change: impl FnOnce(&mut Self)) -> Result<()> {
        let _lock = super::lock(&home.join(FILE))?;
        let mut settings = Self::load(home)?;
        change(&mut settings);
        super::write_toml(&home.join(FILE), &settings)
    }
}
