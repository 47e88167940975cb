//! The commands that a browser's host carries out.

use super::terminal::{self, Terminal};
use crate::client::Client;
use crate::output;
use anyhow::Result;
use clap::{ArgMatches, Args, FromArgMatches, Subcommand};
use lopper_protocol::action::TabId;
use lopper_protocol::command::{Caller, Command, Exit};
use std::io::IsTerminal;

/// One of the protocol's commands, each of which also takes the options.
pub struct Remote {
    pub command: Command,
    pub options: Options,
}

#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = "Common options")]
pub struct Options {
    /// Make this tab the working tab first
    #[arg(long, value_name = "ID")]
    tab: Option<TabId>,
    /// Answer every confirmation with yes; grants no site
    #[arg(long)]
    yes: bool,
    /// Accept a page's confirm dialog, or answer its prompt with TEXT
    #[arg(long, value_name = "TEXT", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    accept: Option<String>,
    #[command(flatten)]
    model: ModelChoice,
}

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct ModelChoice {
    /// A preset or a GGUF file
    #[arg(long, env = "LOPPER_MODEL", hide_env_values = true)]
    model: Option<String>,
}

impl ModelChoice {
    /// A file by its absolute path, since the host does not run in this folder.
    pub fn resolve(self) -> Option<String> {
        let model = self.model.filter(|model| !model.is_empty())?;
        let is_path = model.contains(std::path::is_separator) || model.ends_with(".gguf");
        match std::path::absolute(&model) {
            Ok(path) if is_path || path.is_file() => Some(path.to_string_lossy().into_owned()),
            _ => Some(model),
        }
    }
}

impl Options {
    pub fn apply(self, client: Client) -> Client {
        let Self { tab, yes, accept, model } = self;
        let attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        let model = model.resolve();
        Client { caller: Caller { tab, yes, accept, model, attended, ..client.caller }, ..client }
    }
}

pub async fn run(client: Client, Remote { command, options }: Remote, json: bool) -> Result<Exit> {
    let mut client = options.apply(client);
    client.caller.text_only = !json;
    let result = client.send_raw(command.clone(), &mut Terminal::new(json)).await;
    match result {
        Ok(report) if json && matches!(command, Command::Snapshot(_)) => {
            Ok(terminal::say(report.get()))
        }
        Ok(report) => {
            let output = output::render(&command, &report)?;
            match command {
                _ if json => terminal::say(report.get()),
                Command::Read(_) | Command::Table(_) => terminal::say(&output.text),
                _ => terminal::show(&output.text),
            };
            output.note.filter(|_| !json).inspect(|note| terminal::complain(note, None));
            Ok(output.exit)
        }
        Err(error) => {
            let failure = crate::failure(&error);
            terminal::complain(&failure.message, json.then(|| output::failure(&command, &failure)));
            Ok(failure.exit)
        }
    }
}

impl FromArgMatches for Remote {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let own = matches.subcommand().map_or(matches, |(_, own)| own);
        Ok(Self {
            command: Command::from_arg_matches(matches)?,
            options: Options::from_arg_matches(own)?,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl Subcommand for Remote {
    fn augment_subcommands(cli: clap::Command) -> clap::Command {
        // Put off until a command is named, so that each start builds one set of options.
        fn with_options(command: clap::Command) -> clap::Command {
            let about = command.get_about().cloned().unwrap_or_default();
            Options::augment_args(command).about(about)
        }
        Command::augment_subcommands(cli).mut_subcommands(|command| {
            if Command::has_subcommand(command.get_name()) {
                command.defer(with_options)
            } else {
                command
            }
        })
    }

    fn augment_subcommands_for_update(cli: clap::Command) -> clap::Command {
        Self::augment_subcommands(cli)
    }

    fn has_subcommand(name: &str) -> bool {
        Command::has_subcommand(name)
    }
}
