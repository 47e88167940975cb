//! What stands between a command and a logged-in browser: allowed sites, confirmations, secrets
//! and human checks. Every interface's commands pass through here.

mod access;
mod carry;
pub mod challenge;
mod confirm;
pub mod risk;
pub mod secrets;
pub mod site;
pub mod sites;

use crate::host::locked;
use site::Site;
use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// An answer that is not stored holds for a task, and at most this long after it was last needed.
const LAPSE: Duration = Duration::from_secs(15 * 60);

/// What the guards remember for the length of a task.
#[derive(Default)]
pub struct Memory {
    /// Sites allowed once (no risk), and kinds of step approved on a site, with when last used.
    granted: Mutex<HashMap<(Site, Option<risk::Risk>), Instant>>,
    read: Mutex<carry::Read>,
    /// Text that went into secret fields.
    typed: Mutex<Vec<String>>,
    /// How many 429s have come in a row, and when the last did.
    throttles: Mutex<(u32, Option<Instant>)>,
}

impl Memory {
    pub fn grant(&self, sites: impl IntoIterator<Item = Site>) {
        sites.into_iter().for_each(|site| self.approve(site, None));
    }

    fn approve(&self, site: Site, risk: Option<risk::Risk>) {
        locked(&self.granted).insert((site, risk), Instant::now());
    }

    fn has_approved(&self, site: &Site, risk: Option<risk::Risk>) -> bool {
        let mut granted = locked(&self.granted);
        granted.retain(|_, used| used.elapsed() < LAPSE);
        granted.get_mut(&(site.clone(), risk)).map(|used| *used = Instant::now()).is_some()
    }
}
