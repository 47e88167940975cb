//! `allow`, `block`, `forget` and `sites`. They work with no browser running.

use super::terminal::say;
use crate::fail;
use crate::guard::site::Site;
use crate::guard::sites::{Right, Rule, Sites};
use crate::store::{Home, Settings};
use anyhow::Result;
use lopper_protocol::command::Exit;
use std::io::IsTerminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Let Lopper read and act on sites
    Allow {
        #[command(flatten)]
        named: Named,
        /// Reading and scrolling only
        #[arg(long)]
        read_only: bool,
    },
    /// Keep Lopper off sites, without asking again
    Block(Named),
    /// Remove the rule for a site
    Forget { site: Site },
    /// List the allowed and blocked sites
    Sites,
}

#[derive(clap::Args)]
pub struct Named {
    #[arg(required = true, value_name = "SITE")]
    sites: Vec<Site>,
    /// The sites below it too
    #[arg(long)]
    subdomains: bool,
}

pub fn run(home: &Home, command: Command, json: bool) -> Result<Exit> {
    let widens = matches!(command, Command::Allow { .. } | Command::Forget { .. });
    if widens && Settings::load(home)?.confirm_cli && !std::io::stdin().is_terminal() {
        fail!(
            NeedsUser,
            "with confirm_cli set, only a person changes the sites; run this at a terminal"
        );
    }
    let set = |Named { sites, subdomains }: Named, allow: Right| {
        let rule = |name: Site| {
            Sites::set(home, &name, Some((allow, subdomains))).map(|_| Rule {
                name,
                allow,
                subdomains,
            })
        };
        sites.into_iter().map(rule).collect::<Result<Vec<Rule>>>()
    };
    let rules = match command {
        Command::Allow { named, read_only } => {
            set(named, if read_only { Right::Read } else { Right::Act })?
        }
        Command::Block(named) => set(named, Right::Never)?,
        Command::Forget { site } if !Sites::set(home, &site, None)? => {
            fail!(Failed, "there is no rule for {site}; `lopper sites` lists them")
        }
        Command::Forget { .. } | Command::Sites => Sites::load(home)?.rules,
    };
    let line = |rule: &Rule| {
        let right = match rule.allow {
            Right::Act => "read and act",
            Right::Read => "read only",
            Right::Never => "blocked",
        };
        format!(
            "{}{}: {right}",
            rule.name,
            if rule.subdomains { " and its subdomains" } else { "" }
        )
    };
    Ok(say(&match rules.is_empty() {
        _ if json => serde_json::json!({ "sites": rules }).to_string(),
        true => "no site is allowed; allow one with `lopper allow SITE`".to_owned(),
        false => rules.iter().map(line).collect::<Vec<_>>().join("\n"),
    }))
}
