//! The commands that get Lopper into a browser, and out again.

use super::remote::ModelChoice;
use super::terminal::{Terminal, complain, say, show};
use crate::client::{Client, Listener};
use crate::host::locked;
use crate::install::{doctor, extension, launch, setup};
use crate::rank;
use anyhow::Result;
use lopper_protocol::command::Exit;
use serde_json::json;
use std::path::PathBuf;
use std::sync::Mutex;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a browser on a separate profile, with Lopper in it
    Launch(launch::Args),
    /// Connect your own browsers
    Setup(setup::Args),
    /// Check each link from here to a page, and name the cure for the first broken one
    Doctor(ModelChoice),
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
        Command::Launch(args) => {
            // The browser is of use meanwhile, and a download that is cut short resumes next time.
            tokio::spawn(fetch_encoder());
            launch::run(client.home, args).await.map(|()| Exit::Ok)?
        }
        Command::Setup(args) => {
            let tell = |line: String| if json { eprintln!("{line}") } else { _ = say(&line) };
            let report = setup::run(&client, &args, tell).await?;
            fetch_encoder().await;
            if json { say(&json!(report).to_string()) } else { Exit::Ok }
        }
        Command::Doctor(model) => {
            client.caller.model = model.resolve();
            let report = doctor::run(&client).await?;
            let line = |check: &doctor::Check| {
                format!(
                    "{:7}{:22}{}",
                    if check.ok { "ok" } else { "broken" },
                    check.link,
                    check.detail
                )
            };
            let cure = report.cure.as_ref().map(|cure| format!("\nNext: {cure}"));
            print(json!(report), report.checks.iter().map(line).chain(cure).collect());
            if report.cure.is_some() { Exit::Failed } else { Exit::Ok }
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

async fn fetch_encoder() {
    let terminal = Mutex::new(Terminal::new(true));
    if let Err(error) = rank::fetch_encoder(|step| locked(&terminal).progress(step)).await {
        complain(&format!("goals are ranked by words alone for now: {error:#}"), None);
    }
}
