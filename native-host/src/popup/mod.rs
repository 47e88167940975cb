//! The requests that only the popup may make.

mod inspect;
mod preferences;
mod runs;

use crate::host::Session;
use crate::{fail, trace};
use anyhow::Result;
use lopper_protocol::command::Interface;
use lopper_protocol::popup::{Ask, Download};
use serde_json::value::{RawValue, to_raw_value as report};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

/// What the host keeps between the popup's requests.
#[derive(Default)]
pub struct Memory {
    inspected: Mutex<Option<Arc<inspect::Inspected>>>,
    marked: Mutex<Vec<crate::browser::Frames>>,
    download: Mutex<Option<Download>>,
    since: Since,
}

/// When the host started.
struct Since(SystemTime);

impl Default for Since {
    fn default() -> Self {
        Self(SystemTime::now())
    }
}

pub async fn answer(session: &mut Session, ask: Ask) -> Result<Box<RawValue>> {
    if session.caller.interface != Interface::Popup {
        fail!(Usage, "only the popup may ask that; open it from the browser's toolbar");
    }
    Ok(match ask {
        Ask::Page { url, want } => return inspect::answer(session, &url, want).await,
        Ask::Leave => report(&inspect::leave(session).await),
        Ask::Preferences { change } => report(&preferences::answer(session, change)?),
        Ask::Download { preset } => report(&preferences::download(session, preset).await?),
        Ask::Run { id, tab } => report(&runs::shown(session, id.as_deref(), tab)),
        Ask::Runs => report(&runs::list(session)),
        Ask::ClearRuns => report(&trace::clear(&session.home)?),
        Ask::Controls { step, search } => report(&runs::controls(session, &step, &search)?),
        Ask::Teach { step, node } => report(&runs::teach(session, &step, node)?),
        Ask::Start { goal, stepping } => report(&runs::start(session, goal, stepping).await?),
        Ask::Pace { pace } => report(&runs::pace(session, pace)),
        Ask::Retry { step, goal, template, options } => {
            report(&runs::retry(session, &step, &goal, &template, options)?)
        }
        Ask::Template { save } => report(&runs::template(session, save)?),
    }?)
}
