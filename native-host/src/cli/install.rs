//! The commands that get Lopper into a browser, and out again.

use super::remote::ModelChoice;
use super::terminal::{say, show};
use crate::client::Client;
use crate::install::{extension, launch, setup};
use anyhow::Result;
use lopper_protocol::command::Exit;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a browser on a separate profile, with Lopper in it
    Launch(launch::Args),
    /// Connect your own browsers
    Setup(setup::Args),
    /// List the connected browsers and profiles
    Browsers,
    /// Remove what `setup` wrote
    Uninstall,
    /// Write the extension's packages for the stores
    Pack { folder: PathBuf },
    /// Serve the Model Context Protocol on standard input and output
    Mcp {
        /// Answer every confirmation with yes; grants no site
        #[arg(long)]
        yes: bool,
        #[command(flatten)]
        model: ModelChoice,
    },
}

pub async fn run(mut client: Client, command: Command, json: bool) -> Result<Exit> {
    let print = |report: serde_json::Value, lines: Vec<String>| {
        if json { say(&report.to_string()) } else { show(&lines.join("\n")) }
    };
    Ok(match command {
        Command::Launch(args) => launch::run(client.home, args).await.map(|()| Exit::Ok)?,
        Command::Setup(args) => {
            let tell = |line: String| if json { eprintln!("{line}") } else { _ = say(&line) };
            let report = setup::run(&client, &args, tell).await?;
            if json { say(&json!(report).to_string()) } else { Exit::Ok }
        }
        Command::Browsers => {
            let hosts = client.browsers().await;
            let mut lines: Vec<_> =
                hosts.iter().map(|host| format!("{}:{}", host.browser, host.profile)).collect();
            lines.extend(hosts.is_empty().then(|| "no browser is connected".into()));
            print(json!({ "browsers": hosts }), lines)
        }
        Command::Uninstall => {
            let removed = setup::uninstall(&client.home)?;
            let mut lines: Vec<_> = removed.iter().map(|what| format!("Removed {what}")).collect();
            lines.push("Remove Lopper on your browser's extensions page too.".into());
            let kept = Some(client.home.root()).filter(|folder| folder.exists());
            lines.extend(kept.map(|at| format!("Your settings and data stay in {}", at.display())));
            print(json!({ "removed": removed }), lines)
        }
        Command::Pack { folder } => {
            let files = extension::pack(&folder)?;
            let lines = files.iter().map(|file| file.display().to_string()).collect();
            print(json!({ "files": files }), lines)
        }
        Command::Mcp { yes, model } => {
            (client.caller.yes, client.caller.model) = (yes, model.resolve());
            crate::mcp::serve(client).await.map(|()| Exit::Ok)?
        }
    })
}
