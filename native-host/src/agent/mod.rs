//! The agent. Rules take the goal apart and keep the books; the model only judges between
//! candidates and writes what must be written. `decide` is the whole of one step.

mod answer;
mod choose;
mod commit;
mod decide;
mod deed;
mod entry;
mod explore;
mod extremes;
mod fields;
mod finish;
mod gate;
mod gestures;
mod goal;
mod leftover;
mod listing;
mod lists;
mod mind;
mod obstacles;
mod places;
mod progress;
mod run;
mod scene;
mod shape;
mod stepper;
mod template;
mod ways;
mod widgets;

pub use decide::{Replay, decide};
pub use gate::Gate;
pub use run::{run, step};
pub use template::Template;

use crate::host::Host;
use crate::model::Model;
use crate::store::Settings;
use anyhow::Result;
use lopper_protocol::trace::Decision;
use std::time::Duration;
use tokio_util::sync::CancellationToken;

/// Decides a recorded step again with the host's model. Blocks.
pub fn replay(
    host: &Host,
    settings: &Settings,
    model: Option<&str>,
    stop: CancellationToken,
    step: Replay,
) -> Result<Decision> {
    decide(&host.ranker, &open_model(host, settings, model, stop)?, &step)
}

fn open_model(
    host: &Host,
    settings: &Settings,
    name: Option<&str>,
    stop: CancellationToken,
) -> Result<Model> {
    let idle = Duration::from_secs(settings.idle_seconds.max(1).into());
    host.models.open(name.unwrap_or(&settings.model), &host.home, idle, stop)
}
