//! The runs under way, and a hold on them between steps for pausing and single-stepping.

use crate::host::locked;
use std::sync::Mutex;
use tokio::sync::watch;

#[derive(Default)]
pub struct Gate {
    /// None while runs go freely; otherwise how many more steps may pass.
    steps: watch::Sender<Option<u32>>,
    running: Mutex<Vec<String>>,
}

/// Stands for a run until it is dropped.
pub(super) struct Pass<'a>(&'a Gate, String);

impl Gate {
    pub fn pause(&self) {
        self.steps.send_replace(Some(0));
    }

    pub fn resume(&self) {
        self.steps.send_replace(None);
    }

    /// Lets one step through, also of a run that has yet to begin, and pauses after it.
    pub fn step(&self) {
        self.steps.send_replace(Some(1));
    }

    pub fn is_paused(&self) -> bool {
        self.steps.borrow().is_some()
    }

    /// Whether a run has come to the hold and waits there.
    pub fn is_waiting(&self) -> bool {
        self.steps.receiver_count() > 0 && *self.steps.borrow() == Some(0)
    }

    /// The ids of the traces whose runs are under way.
    pub fn running(&self) -> Vec<String> {
        locked(&self.running).clone()
    }

    pub(super) fn enter(&self, id: &str) -> Pass<'_> {
        locked(&self.running).push(id.into());
        Pass(self, id.into())
    }

    pub(super) async fn pass(&self) {
        self.steps.subscribe().wait_for(|steps| *steps != Some(0)).await.ok();
        self.steps.send_modify(|steps| *steps = steps.map(|steps| steps.saturating_sub(1)));
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let mut running = locked(&self.0.running);
        running.retain(|id| *id != self.1);
        if running.is_empty() {
            self.0.resume();
        }
    }
}
