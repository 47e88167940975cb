//! The command line.

mod remote;
mod secrets;
mod sites;
mod terminal;

use crate::install;
use crate::store::Home;
use anyhow::Result;
use clap::Parser;
use lopper_protocol::command::Exit;

/// A browser agent that reads structure, not pixels, and runs on your own machine
#[derive(Parser)]
#[command(name = "lopper", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print exactly one JSON object, also on failure
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Start a browser on a separate profile, with Lopper in it
    Launch(install::launch::Args),
    #[command(flatten)]
    Sites(sites::Command),
    /// Manage secrets that are typed by name
    #[command(subcommand)]
    Secret(secrets::Command),
    #[command(flatten)]
    Remote(remote::Remote),
}

pub async fn run(Cli { command, json }: Cli) -> Exit {
    let done: Result<Exit> = async {
        let home = Home::locate()?;
        match command {
            Command::Launch(args) => install::launch::run(home, args).await.map(|()| Exit::Ok),
            Command::Sites(command) => sites::run(&home, command, json),
            Command::Secret(command) => secrets::run(&home, command, json),
            Command::Remote(remote) => remote::run(home, remote, json).await,
        }
    }
    .await;
    done.unwrap_or_else(|error| {
        let failure = crate::failure(&error);
        terminal::complain(
            &failure.message,
            json.then(|| serde_json::json!({ "error": failure.message })),
        );
        failure.exit
    })
}

/// Prints help, or says what is wrong with the arguments.
pub fn misused(error: &clap::Error) -> Exit {
    let _ = error.print();
    if !error.use_stderr() {
        return Exit::Ok;
    }
    if std::env::args_os().any(|argument| argument == "--json") {
        let message = error.to_string();
        let cause = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        terminal::say(
            &serde_json::json!({ "error": lopper_protocol::redact::one_line(cause) }).to_string(),
        );
    }
    Exit::Usage
}
