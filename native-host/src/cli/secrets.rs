//! `secret add`, `list` and `remove`.

use super::terminal::say;
use crate::fail;
use crate::guard::secrets::{self, Binding, Bindings};
use crate::guard::site::Site;
use crate::store::Home;
use anyhow::{Context, Result};
use lopper_protocol::command::Exit;
use std::io::IsTerminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Have {{secret:NAME}} type a value on one site. It is asked for, and kept in the system's key store
    Add {
        name: String,
        /// The only site on which it is typed
        #[arg(long)]
        site: Site,
        /// Take the value from this environment variable each time instead
        #[arg(long, value_name = "VARIABLE")]
        env: Option<String>,
    },
    /// List the names and their sites
    List,
    /// Remove a secret, from the key store too
    Remove { name: String },
}

pub fn run(home: &Home, command: Command, json: bool) -> Result<Exit> {
    match command {
        Command::Add { name, site, env } => {
            if name.is_empty()
                || !name.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter))
            {
                fail!(
                    Usage,
                    "{name:?} is not a name for a secret; use letters, digits, `_`, `-` and `.`"
                );
            }
            if env.is_none() {
                let entry = secrets::key_store(&name)?;
                entry
                    .set_password(&ask_value()?)
                    .context("the system's key store did not take the secret; use --env")?;
            }
            Bindings::set(home, &name, Some(Binding { site, env }))?;
        }
        Command::Remove { name } => match Bindings::set(home, &name, None)? {
            Some(Binding { env: None, .. }) => secrets::key_store(&name)?.delete_credential()?,
            Some(_) => {}
            None => fail!(Failed, "there is no secret {name:?}; `lopper secret list` lists them"),
        },
        Command::List => {}
    }
    let all = Bindings::load(home)?.secret;
    let line = |(name, Binding { site, env }): (&String, &Binding)| {
        format!(
            "{{{{secret:{name}}}}} on {site}, from {}",
            env.as_deref().unwrap_or("the key store")
        )
    };
    Ok(say(&match all.is_empty() {
        _ if json => serde_json::json!({ "secrets": all }).to_string(),
        true => "there are no secrets".to_owned(),
        false => all.iter().map(line).collect::<Vec<_>>().join("\n"),
    }))
}

fn ask_value() -> Result<String> {
    if std::io::stdin().is_terminal() {
        eprint!("Value: ");
        return Ok(console::Term::stderr().read_secure_line()?);
    }
    std::io::stdin()
        .lines()
        .next()
        .context("no value came on standard input; pipe one in, or use --env")?
        .map_err(Into::into)
}
