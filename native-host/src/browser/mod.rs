//! Drives the browser for a session: tabs, frames, refs, and actions with their verdicts.

mod act;
mod aim;
mod arrive;
mod frames;
mod look;
mod merge;
mod navigate;
mod refs;
mod screenshot;
mod settle;
mod tabs;
mod verdict;

pub use act::{Acted, Chooser};
pub use frames::Frames;
pub use refs::Refs;

use crate::guard::site::Site;
use crate::host::locked;
use lopper_protocol::action::TabId;
use lopper_protocol::extension::{Event, WorkingTab};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use tokio::sync::mpsc;

const MOST_CHATTER: usize = 200;

/// What the host knows of the browser's tabs.
#[derive(Default)]
pub struct Browser {
    pub refs: Mutex<Refs>,
    /// Each caller's working tab.
    working: Mutex<HashMap<String, TabId>>,
    tabs: Mutex<HashMap<TabId, TabLog>>,
}

#[derive(Default)]
struct TabLog {
    /// Lopper opened the tab, so may load other pages in it.
    own: bool,
    /// The working tab from which this one was opened.
    opener: Option<TabId>,
    /// Held for the length of an action, so that two clients' actions do not mingle.
    turn: Arc<tokio::sync::Mutex<()>>,
    listeners: Vec<mpsc::UnboundedSender<Event>>,
    /// The top frame and its document when last read, if it had no frames inside.
    frameless: Option<(frames::Readable, u32)>,
    /// How often the page has requested each address unasked.
    chatter: HashMap<String, u32>,
    /// How often it has changed its address.
    moves: u32,
    /// The sites that the last navigation passed through.
    hops: Vec<Site>,
    /// The site has answered 429, with this `Retry-After`.
    throttled: Option<Option<String>>,
}

impl Browser {
    pub fn resuming(working: &[WorkingTab]) -> Self {
        let browser = Self::default();
        working.iter().for_each(|it| _ = browser.assign(&it.caller, it.tab, it.own));
        browser
    }

    /// Gives a caller its working tab, and lists all callers' if that is news.
    fn assign(&self, caller: &str, tab: TabId, own: bool) -> Option<Vec<WorkingTab>> {
        self.log(tab, |log| log.own |= own);
        let mut working = locked(&self.working);
        let moved = working.insert(caller.to_owned(), tab) != Some(tab);
        let entry = |(caller, &tab): (&String, &TabId)| WorkingTab {
            caller: caller.clone(),
            tab,
            own: locked(&self.tabs).get(&tab).is_some_and(|log| log.own),
        };
        moved.then(|| working.iter().map(entry).collect())
    }

    pub fn hear(&self, tab: TabId, event: Event) {
        self.log(tab, |log| {
            log.listeners.retain(|listener| listener.send(event.clone()).is_ok());
            match &event {
                Event::RequestStarted { url, .. }
                    if log.listeners.is_empty() && log.chatter.len() < MOST_CHATTER =>
                {
                    *log.chatter.entry(url.clone()).or_default() += 1;
                }
                Event::Moved { top: true } => log.moves += 1,
                Event::RequestEnded { status: 429, retry_after, .. } => {
                    log.throttled = Some(retry_after.clone())
                }
                Event::Navigating { top: true } => log.hops.clear(),
                Event::Redirected { url } if log.hops.len() < 20 => log.hops.extend(Site::of(url)),
                Event::Committed { top: true } => (log.chatter, log.moves) = Default::default(),
                _ => {}
            }
        });
        if event == Event::Closed {
            locked(&self.tabs).remove(&tab);
            locked(&self.refs).forget(tab);
        }
    }

    pub fn hops(&self, tab: TabId) -> Vec<Site> {
        self.log(tab, |log| log.hops.clone())
    }

    /// Whether the tab has had a 429 since this was last asked, and its `Retry-After`.
    pub fn take_throttle(&self, tab: TabId) -> Option<Option<String>> {
        self.log(tab, |log| log.throttled.take())
    }

    fn log<T>(&self, tab: TabId, use_it: impl FnOnce(&mut TabLog) -> T) -> T {
        use_it(locked(&self.tabs).entry(tab).or_default())
    }
}
