//! Waits for a page that a tab has begun to load, and says what came.

use super::settle::{Loading, Watch};
use super::{Acted, verdict};
use crate::guard::site::Site;
use crate::guard::sites::Right;
use crate::host::Session;
use crate::view::changes;
use anyhow::Result;
use lopper_protocol::action::TabId;
use lopper_protocol::content::Look;
use lopper_protocol::page::Page;
use lopper_protocol::report::{Outcome, Verdict};
use std::time::Duration;
use tokio::time::Instant;

const TO_ARRIVE: Duration = Duration::from_secs(25);
const TO_LOAD: Duration = Duration::from_secs(5);
const TO_FETCH: Duration = Duration::from_secs(4);
const TO_RENDER: Duration = Duration::from_millis(1000);
const TO_UNVEIL: Duration = Duration::from_secs(4);
const QUIET: Duration = Duration::from_millis(50);

/// What to do on arriving at a site that is not allowed.
#[derive(Clone, Copy, PartialEq)]
pub enum Stranger {
    Ask,
    LeaveUnread,
}

impl Session {
    /// When the working tab closes, the one that opened it takes over.
    pub(super) async fn after_closing(
        &self,
        tab: TabId,
        watch: &Watch,
        mut notes: Vec<String>,
    ) -> Acted {
        notes.push(format!("closed tab {tab}"));
        let mut outcome = Outcome { verdict: Verdict::Ok, ..Outcome::default() };
        if let Some(opener) = watch.opener
            && self.tab().await.is_ok_and(|working| working == tab)
            && self.tab_state(opener).await.is_ok()
        {
            self.work_in(opener, false);
            outcome.tab = Some(opener);
            notes.push(format!("back in tab {opener}"));
            if self.is_readable().await
                && let Ok(page) = self.look(Look::default()).await
            {
                return self.on_new_page(opener, page, notes);
            }
        }
        Acted::without_page(Outcome { changes: notes.join("\n"), ..outcome })
    }

    pub(super) async fn arrive(
        &self,
        tab: TabId,
        watch: &mut Watch,
        stranger: Stranger,
        mut notes: Vec<String>,
    ) -> Result<Acted> {
        loop {
            watch.until(TO_ARRIVE, |watch| !watch.is_leaving()).await;
            if let Some(outcome) = mishap(watch).await {
                notes.extend(Some(outcome.changes).filter(|changes| !changes.is_empty()));
                let changes = notes.join("\n");
                return Ok(Acted::without_page(Outcome { tab: Some(tab), changes, ..outcome }));
            }
            if watch.closed {
                return Ok(self.after_closing(tab, watch, notes).await);
            }
            let (state, site) = self.tab_state(tab).await?;
            if stranger == Stranger::LeaveUnread
                && !site.as_ref().is_some_and(|site| {
                    self.allowed().is_ok_and(|allowed| allowed(site, Right::Read))
                })
            {
                return Ok(Acted::without_page(unread(tab, site, notes)));
            }
            if let Some(page) = self.at_rest(tab, watch).await? {
                let refused = state.status.filter(|&status| status >= 400);
                notes.extend(refused.map(|status| format!("the site answered {status}")));
                return Ok(self.on_new_page(tab, page, notes));
            }
        }
    }

    /// The page once two looks agree and nothing is under way. None if another begins to load.
    async fn at_rest(&self, tab: TabId, watch: &mut Watch) -> Result<Option<Page>> {
        watch.until(TO_LOAD, |watch| watch.top != Loading::Parsed).await;
        let fetched = Instant::now() + TO_FETCH;
        watch.until(TO_FETCH, |watch| watch.pending() == 0 || watch.is_leaving()).await;
        let (mut before, mut since) = (None, None);
        while !watch.is_leaving() {
            // The first look also sets the content script watching what moves by itself.
            let page = self.look(Look::default()).await?;
            let size = (page.elements, page.nodes.len());
            // A splash screen covers all, and offers nothing itself.
            let veiled = page.blocked > 0 && page.controls().next().is_none();
            let still = before.replace(size) == Some(size) && !watch.is_fetching() && !veiled;
            let patience = if veiled { TO_UNVEIL } else { TO_RENDER };
            let overdue = since.is_some_and(|since: Instant| since.elapsed() > patience);
            if overdue || (still && !self.is_animating(tab).await) {
                return Ok(Some(page));
            }
            watch.until(QUIET, |_| false).await;
            if since.is_none() {
                let left = fetched.saturating_duration_since(Instant::now());
                watch.until(left, |watch| !watch.is_fetching() || watch.is_leaving()).await;
                since = Some(Instant::now());
            }
        }
        Ok(None)
    }

    pub(super) fn on_new_page(&self, tab: TabId, page: Page, mut notes: Vec<String>) -> Acted {
        notes.push(changes::new_page(self, &page));
        let outcome = Outcome {
            verdict: Verdict::Ok,
            reason: None,
            changes: notes.join("\n"),
            url: page.url.clone(),
            tab: Some(tab),
        };
        Acted { outcome, page: Some(page) }
    }
}

/// The outcome of a navigation that brought no page.
async fn mishap(watch: &mut Watch) -> Option<Outcome> {
    let aborted = watch.is_aborted();
    if aborted && watch.top == Loading::No {
        watch.await_download().await;
        watch
            .until(TO_ARRIVE, |watch| {
                if watch.downloads.is_empty() { !watch.is_leaving() } else { !watch.is_fetching() }
            })
            .await;
    }
    let downloads = verdict::downloads(watch, None);
    Some(match &watch.error {
        _ if watch.closed => return None,
        _ if watch.top == Loading::Begun => Outcome::failed(format!(
            "the site did not answer in {} s; try `lopper reload`",
            TO_ARRIVE.as_secs()
        )),
        Some(_) if !downloads.is_empty() => {
            Outcome { verdict: Verdict::Ok, changes: downloads.join("\n"), ..Outcome::default() }
        }
        Some(error) if !aborted || watch.top == Loading::No => Outcome::failed(format!(
            "the page did not load ({error}); check the address and the connection"
        )),
        _ => return None,
    })
}

fn unread(tab: TabId, site: Option<Site>, mut notes: Vec<String>) -> Outcome {
    notes.push(match site {
        Some(site) => format!(
            "went to {site}, which is not allowed and was not read; to read it: lopper allow {site}"
        ),
        None => "went to something that is no web page, and was not read".to_owned(),
    });
    Outcome {
        verdict: Verdict::Ok,
        changes: notes.join("\n"),
        tab: Some(tab),
        ..Outcome::default()
    }
}
