//! One line for each command.

use super::{Host, Session};
use crate::browser::Chooser;
use crate::install::upgrade;
use crate::{read, recipe, view};
use anyhow::{Result, bail};
use lopper_protocol::VERSION;
use lopper_protocol::command::{Command, Request, ToClient};
use lopper_protocol::report::HostStatus;
use serde_json::value::{RawValue, to_raw_value as report};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

/// How long a stopped command has to wind up and say how far it got.
const GRACE: Duration = Duration::from_millis(400);

pub async fn run(
    host: Arc<Host>,
    Request { command, caller }: Request,
    out: mpsc::UnboundedSender<ToClient>,
    stop: CancellationToken,
) -> Result<Box<RawValue>> {
    match command {
        Command::Status => return Ok(report(&status(&host))?),
        Command::Stop => return Ok(report(&serde_json::json!({ "stopped": host.stop_all() }))?),
        Command::Record(order) => return Ok(report(&host.recorder.obey(order))?),
        _ => upgrade::check(&host.hello.version)?,
    }
    let mut session = Session::begin(host, caller, &command, out, stop.clone()).await?;
    let stopped = async {
        stop.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        done = carry_out(&mut session, command) => done,
        () = stopped => bail!("stopped by the user"),
    }
}

async fn carry_out(session: &mut Session, command: Command) -> Result<Box<RawValue>> {
    Ok(match command {
        Command::Snapshot(view) => report(&view::snapshot(session, &view).await?),
        Command::Read(reading) => report(&read::article(session, &reading).await?),
        Command::Table(tabling) => report(&read::table(session, &tabling).await?),
        Command::Tabs => report(&session.list_tabs().await?),
        Command::Act(action) => report(&session.act(action, Chooser::User).await?.outcome),
        Command::Step(task) => report(&crate::agent::step(session, task).await?),
        Command::Run(task) => report(&crate::agent::run(session, task).await?),
        Command::Popup(ask) => return crate::popup::answer(session, ask).await,
        Command::Screenshot => report(&session.screenshot().await?),
        Command::Replay(replay) => report(&recipe::replay(session, replay).await),
        Command::Status | Command::Stop | Command::Record(_) => {
            unreachable!("these need no session")
        }
    }?)
}

fn status(host: &Host) -> HostStatus {
    HostStatus {
        browser: host.hello.browser.clone(),
        profile: host.hello.profile.clone(),
        host_version: VERSION.to_owned(),
        extension_version: host.hello.version.clone(),
        pid: std::process::id(),
        busy: host.busy(),
        sites_withheld: host.sites_withheld.load(Ordering::Relaxed),
    }
}
