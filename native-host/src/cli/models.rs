//! `lopper model`.

use super::terminal::{Terminal, say};
use crate::client::Listener;
use crate::model::{self, PRESETS, Preset};
use crate::store::{Home, Settings};
use crate::{fail, rank};
use anyhow::Result;
use lopper_protocol::command::Exit;
use serde_json::json;
use std::cell::RefCell;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the presets
    List,
    /// Download a preset, by default the one in use, or the sentence `encoder`
    Get { name: Option<String> },
    /// Make a preset or a GGUF file the model in use
    Use { name: String },
}

pub async fn run(home: &Home, command: Option<Command>, json: bool) -> Result<Exit> {
    let current = Settings::load(home)?.model;
    let (value, text) = match command.unwrap_or(Command::List) {
        Command::List => {
            let entry = |it: &Preset| json!({ "name": it.name, "bytes": it.bytes, "licence": it.licence, "downloaded": it.path().is_some() });
            let line = |it: &Preset| {
                let state = if it.path().is_some() { "downloaded" } else { "-" };
                format!(
                    "{:<13} {:.1} GB  {state:<10}  {}\n",
                    it.name,
                    it.bytes as f64 / 1e9,
                    it.licence
                )
            };
            let text = format!("{}in use: {current}", PRESETS.iter().map(line).collect::<String>());
            (
                json!({ "model": current, "presets": PRESETS.iter().map(entry).collect::<Vec<_>>() }),
                text,
            )
        }
        Command::Get { name } => {
            let (name, terminal) = (name.unwrap_or(current), RefCell::new(Terminal::new(json)));
            let progress = |progress| terminal.borrow_mut().progress(progress);
            if name == "encoder" {
                rank::fetch_encoder(progress).await?;
                (json!({ "model": name }), "the encoder is ready".into())
            } else if let Some(preset) = model::preset(&name) {
                let path = model::fetch(preset, progress).await?;
                (json!({ "model": preset.name, "path": path }), path.display().to_string())
            } else {
                fail!(Usage, "there is no preset {name}; `lopper model list` shows them");
            }
        }
        Command::Use { name } => {
            let name = match model::preset(&name) {
                Some(preset) => preset.name.to_owned(),
                None => std::path::absolute(model::check(&name)?.path)?.display().to_string(),
            };
            Settings::change(home, |settings| settings.model = name.clone())?;
            (json!({ "model": name }), format!("in use: {name}"))
        }
    };
    Ok(say(&if json { value.to_string() } else { text }))
}
