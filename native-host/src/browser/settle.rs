//! Follows what a tab does after an action, from the browser's events.

use super::Browser;
use lopper_protocol::action::TabId;
use lopper_protocol::extension::Event;
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

/// How long a page has to render an answer that has arrived, or to send the next request.
const AFTER_REQUEST: Duration = Duration::from_millis(60);
/// A request that starts this soon after the action last stirred is taken to be the action's.
const ADOPTION: Duration = Duration::from_millis(200);
/// A download shows first as a navigation that is given up.
const TO_DOWNLOAD: Duration = Duration::from_millis(700);

#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Loading {
    #[default]
    No,
    Begun,
    Committed,
    Parsed,
    Loaded,
}

pub struct Watch {
    events: mpsc::UnboundedReceiver<Event>,
    /// Addresses that the page polls anyway.
    chatter: HashSet<String>,
    pending: HashSet<String>,
    last_answer: Option<Instant>,
    /// Inner frames that are loading.
    inner: u32,
    /// None takes every request and frame for the action's, as when a page loads.
    adopting_until: Option<Instant>,
    untold_answer: bool,
    began: Instant,
    /// The action has had an inner frame load another document.
    pub frame_loaded: bool,
    pub opener: Option<TabId>,
    pub requests: u32,
    /// The status of a request that the server refused.
    pub refused: Option<u16>,
    pub top: Loading,
    pub error: Option<String>,
    pub moved: bool,
    pub opened: Option<TabId>,
    pub closed: bool,
    /// Each download's path, state and referrer.
    pub downloads: BTreeMap<u32, (String, String, String)>,
}

impl Browser {
    pub(super) fn watch(&self, tab: TabId) -> Watch {
        let (listener, events) = mpsc::unbounded_channel();
        let chatter = self.log(tab, |log| {
            log.listeners.push(listener);
            log.chatter
                .iter()
                .filter(|(_, times)| **times > 1)
                .map(|(url, _)| url.clone())
                .collect()
        });
        Watch {
            events,
            chatter,
            pending: HashSet::new(),
            last_answer: None,
            inner: 0,
            adopting_until: None,
            untold_answer: false,
            began: Instant::now(),
            frame_loaded: false,
            opener: self.log(tab, |log| log.opener),
            requests: 0,
            refused: None,
            top: Loading::No,
            error: None,
            moved: false,
            opened: None,
            closed: false,
            downloads: BTreeMap::new(),
        }
    }
}

impl Watch {
    /// Takes in events until one comes, or until the time. Says whether one came.
    pub async fn hear(&mut self, until: Instant) -> bool {
        match timeout_at(until, self.events.recv()).await {
            Ok(Some(event)) => self.note(event),
            Ok(None) => self.closed = true,
            Err(_) => return false,
        }
        self.catch_up();
        true
    }

    pub fn catch_up(&mut self) {
        while let Ok(event) = self.events.try_recv() {
            self.note(event);
        }
    }

    /// Takes in events until the condition holds, the tab closes or the time is up.
    pub async fn until(&mut self, limit: Duration, holds: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + limit;
        while !holds(self) && !self.closed && Instant::now() < deadline {
            self.hear(deadline.min(Instant::now() + AFTER_REQUEST / 2)).await;
        }
    }

    /// The action is at work, so what starts in the next moment is its doing, and nothing later is.
    pub fn adopt_for_now(&mut self) {
        self.adopting_until = Some(Instant::now() + ADOPTION);
    }

    /// Whether a request has ended since this was last asked.
    pub fn take_answer(&mut self) -> bool {
        std::mem::take(&mut self.untold_answer)
    }

    /// Whether the navigation was given up, as for a download, or for another navigation.
    pub fn is_aborted(&self) -> bool {
        let codes = ["ABORTED", "2152398850", "2153578"];
        self.error.as_ref().is_some_and(|error| codes.iter().any(|code| error.contains(code)))
    }

    pub async fn await_download(&mut self) {
        if self.is_aborted() {
            let ended = |watch: &Self| !watch.downloads.is_empty() || watch.top > Loading::No;
            self.until(TO_DOWNLOAD, ended).await;
        }
    }

    /// Whether another page is on its way, and cannot be read yet.
    pub fn is_leaving(&self) -> bool {
        matches!(self.top, Loading::Begun | Loading::Committed)
    }

    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    pub fn is_fetching(&self) -> bool {
        let downloading = self.downloads.values().any(|(_, state, _)| state == "in_progress");
        let rendering = self.last_answer.is_some_and(|at| at.elapsed() < AFTER_REQUEST);
        !self.pending.is_empty() || self.inner > 0 || downloading || rendering
    }

    fn note(&mut self, event: Event) {
        let adopting = self.adopting_until.is_none_or(|until| Instant::now() < until);
        match event {
            Event::RequestStarted { id, url } if adopting && !self.chatter.contains(&url) => {
                self.requests += u32::from(self.pending.insert(id));
            }
            Event::RequestEnded { id, status, .. } if self.pending.remove(&id) => {
                (self.last_answer, self.untold_answer) = (Some(Instant::now()), true);
                self.adopting_until = self.adopting_until.map(|_| Instant::now() + ADOPTION);
                self.refused = self.refused.or((status >= 400).then_some(status));
            }
            Event::Navigating { top: true } => (self.top, self.error) = (Loading::Begun, None),
            Event::Committed { top: true } => {
                (self.top, self.inner, self.adopting_until) = (Loading::Committed, 0, None);
                self.pending.clear();
            }
            Event::Parsed { top: true } if self.top == Loading::Committed => {
                self.top = Loading::Parsed
            }
            Event::Loaded { top: true } if self.top >= Loading::Committed => {
                self.top = Loading::Loaded
            }
            Event::NavigationFailed { top: true, error } => {
                self.top =
                    if self.top >= Loading::Committed { Loading::Loaded } else { Loading::No };
                self.error = Some(error);
            }
            Event::Navigating { top: false } if adopting => {
                (self.inner, self.frame_loaded) = (self.inner + 1, true)
            }
            Event::Loaded { top: false }
            | Event::NavigationFailed { top: false, .. }
            | Event::Moved { top: false } => {
                self.inner = self.inner.saturating_sub(1);
            }
            Event::Moved { top: true } => {
                self.moved = true;
                self.top = if self.top == Loading::Begun { Loading::No } else { self.top };
            }
            Event::Opened { child } => self.opened = Some(child),
            // An older download is none of the action's.
            Event::Download { id, path, state, referrer, age_ms }
                if Duration::from_millis(age_ms.into()) <= self.began.elapsed() + ADOPTION =>
            {
                self.downloads.insert(id, (path, state, referrer));
                // Firefox does not say that the navigation has turned into the download.
                if self.top == Loading::Begun {
                    (self.top, self.error) = (Loading::No, Some("ABORTED".into()));
                }
            }
            Event::Closed => self.closed = true,
            _ => {}
        }
    }
}
