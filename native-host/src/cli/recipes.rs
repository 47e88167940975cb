//! `record`, `save` and `replay`.

use super::remote::{self, Options, Remote};
use super::terminal::say;
use crate::client::Client;
use crate::fail;
use crate::guard::secrets::{self, Bindings};
use crate::recipe::{self, Recipe};
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::command::{self, Exit, Failure};
use lopper_protocol::recipe::{Record, Recording, Replay};
use serde_json::json;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Record the actions that follow, from any client, until `save`
    Record {
        /// Drop the recording instead
        #[arg(long)]
        cancel: bool,
    },
    /// Save the recording, or else the last run, as a recipe
    Save {
        file: PathBuf,
        /// The run with this id from `lopper trace list`
        #[arg(long, value_name = "ID")]
        trace: Option<String>,
        /// Replace the file if there is one
        #[arg(long)]
        force: bool,
    },
    /// Perform a recipe, without a model
    Replay {
        file: PathBuf,
        #[arg(value_name = "NAME=VALUE", value_parser = parameter)]
        parameters: Vec<(String, String)>,
        /// Where an element is gone, let the model choose another for that step
        #[arg(long)]
        heal: bool,
        /// Only list the steps, with the parameters filled in
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        options: Options,
    },
}

pub async fn run(client: Client, command: Command, json: bool) -> Result<Exit> {
    match command {
        Command::Record { cancel } => {
            record(&client, if cancel { Record::Stop } else { Record::Start }).await?;
            Ok(say(&match cancel {
                _ if json => json!({ "recording": !cancel }).to_string(),
                true => "not recording".into(),
                false => "recording; end with `lopper save FILE`".into(),
            }))
        }
        Command::Save { file, trace, force } => save(&client, &file, trace, force, json).await,
        Command::Replay { file, parameters, heal, dry_run, options } => {
            let misused = |error| Failure::new(Exit::Usage, format!("{error:#}"));
            let mut steps = Recipe::load(&file).map_err(misused)?.steps_with(&parameters)?;
            let folder = std::path::absolute(&file)?.with_file_name("");
            for step in &mut steps {
                if let Action::Upload { files, .. } = &mut step.action {
                    files.iter_mut().for_each(|file| *file = folder.join(&file));
                }
            }
            if dry_run && json {
                return Ok(say(&json!({ "steps": steps }).to_string()));
            } else if dry_run {
                return Ok(say(Recipe { steps, ..Recipe::default() }.to_toml()?.trim_end()));
            }
            let command = command::Command::Replay(Replay { steps, heal });
            remote::run(client, Remote { command, options }, json).await
        }
    }
}

async fn record(client: &Client, order: Record) -> Result<Option<Recording>> {
    client.send(command::Command::Record(order), &mut ()).await
}

async fn save(
    client: &Client,
    file: &Path,
    trace: Option<String>,
    force: bool,
    json: bool,
) -> Result<Exit> {
    if file.exists() && !force {
        fail!(Usage, "{} exists; choose another name, or add --force", file.display());
    }
    let series = match trace {
        None if !client.browsers().await.is_empty() => record(client, Record::Fetch).await?,
        _ => None,
    };
    let is_series = series.is_some();
    let Recording { about, steps, flaw } = match (series, trace) {
        (Some(series), _) => series,
        (None, None) if crate::trace::ids(&client.home).is_empty() => Recording::default(),
        (None, id) => recipe::from_trace(&client.home, id.as_deref().unwrap_or("last"))?,
    };
    if steps.is_empty() {
        fail!(
            Failed,
            "there are no actions to save; use `lopper run`, or `lopper record` and then commands"
        );
    }
    let recipe = Recipe::from_steps(about, steps);
    recipe.save(file)?;
    if is_series {
        record(client, Record::Stop).await?;
    }

    let (text, known) = (recipe.to_toml()?, Bindings::load(&client.home)?.secret);
    let missing: BTreeSet<_> =
        secrets::names(&text).filter(|name| !known.contains_key(*name)).collect();
    let mut lines = vec![format!("saved {} steps in {}", recipe.steps.len(), file.display())];
    lines.extend(
        recipe.parameters.iter().map(|(name, value)| format!("parameter {name}={value:?}")),
    );
    let advice =
        |name| format!("it holds no secret; first run `lopper secret add {name} --site SITE`");
    lines.extend(missing.iter().map(advice));
    lines.extend(flaw.iter().map(|flaw| format!("{flaw}; add it to the file")));
    let mut report = json!({
        "file": file,
        "steps": recipe.steps.len(),
        "parameters": recipe.parameters,
        "missing_secrets": missing,
    });
    flaw.iter().for_each(|flaw| report["error"] = flaw.as_str().into());
    say(&if json { report.to_string() } else { lines.join("\n") });
    Ok(if flaw.is_some() { Exit::Failed } else { Exit::Ok })
}

fn parameter(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write a parameter as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
