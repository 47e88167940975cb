//! The command line.

mod colour;
mod eval;
mod help;
mod install;
mod models;
mod recipes;
mod remote;
mod screenshot;
mod secrets;
mod sites;
mod terminal;
mod traces;

use crate::client::Client;
use crate::store::Home;
use anyhow::Result;
use clap::{CommandFactory, Parser};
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
    /// Which browser, or browser:profile
    #[arg(
        long,
        global = true,
        value_name = "NAME",
        env = "LOPPER_BROWSER",
        hide_env_values = true
    )]
    browser: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Install(install::Command),
    #[command(flatten)]
    Recipes(recipes::Command),
    /// Save a picture of the working tab, with secrets masked
    Screenshot(screenshot::Args),
    /// List, download and choose models
    Model {
        #[command(subcommand)]
        command: Option<models::Command>,
    },
    /// Measure a model on recorded steps, without a browser
    Eval(eval::Args),
    /// List, show and export past runs
    #[command(subcommand)]
    Trace(traces::Command),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    #[command(flatten)]
    Sites(sites::Command),
    /// Manage secrets that are typed by name
    #[command(subcommand)]
    Secret(secrets::Command),
    #[command(flatten)]
    Remote(remote::Remote),
}

pub async fn run(Cli { command, json, browser }: Cli) -> Exit {
    let done: Result<Exit> = async {
        let home = Home::locate()?;
        let browser = browser.filter(|name| !name.is_empty());
        let client = Client { browser, ..Client::new(home.clone()) };
        match command {
            Command::Install(command) => install::run(client, command, json).await,
            Command::Recipes(command) => recipes::run(client, command, json).await,
            Command::Screenshot(args) => screenshot::run(client, args, json).await,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "lopper", &mut script);
                Ok(terminal::say(String::from_utf8(script)?.trim_end()))
            }
            Command::Model { command } => models::run(&home, command, json).await,
            Command::Eval(args) => eval::run(&home, args, json),
            Command::Trace(command) => traces::run(&home, command, json),
            Command::Sites(command) => sites::run(&home, command, json),
            Command::Secret(command) => secrets::run(&home, command, json),
            Command::Remote(remote) => remote::run(client, remote, json).await,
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

fn definition() -> clap::Command {
    help::explained(Cli::command())
}

/// Prints help, or says what is wrong with the arguments.
pub fn misused(error: clap::Error) -> Exit {
    // The help pages are put together only now, so that ordinary commands do not pay for them.
    let error = definition().try_get_matches().err().unwrap_or(error);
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
