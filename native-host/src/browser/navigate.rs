//! Actions on a whole tab: loading pages, history, and opening, switching and closing tabs.

use super::Acted;
use super::settle::{Loading, Watch};
use super::verdict;
use crate::fail;
use crate::guard::site::{self, Site};
use crate::guard::sites::Right;
use crate::host::Session;
use crate::view::changes;
use anyhow::Result;
use lopper_protocol::action::TabId;
use lopper_protocol::content::Look;
use lopper_protocol::extension::Order;
use lopper_protocol::page::Page;
use lopper_protocol::report::{Outcome, Verdict};
use std::time::Duration;
use tokio::time::Instant;

const TO_BEGIN: Duration = Duration::from_secs(3);
const TO_ARRIVE: Duration = Duration::from_secs(25);
const TO_LOAD: Duration = Duration::from_secs(5);
const TO_FETCH: Duration = Duration::from_secs(4);
const TO_RENDER: Duration = Duration::from_millis(1000);
const TO_UNVEIL: Duration = Duration::from_secs(4);
const QUIET: Duration = Duration::from_millis(50);
const MOST_WAIT_SECONDS: u32 = 600;
const STAYS: &str = "the page stays; it may be asking whether to leave, so answer in the tab or repeat with --accept";

/// What to do on arriving at a site that is not allowed.
#[derive(Clone, Copy, PartialEq)]
pub enum Stranger {
    Ask,
    LeaveUnread,
}

impl Session {
    /// Loads an address in the working tab, or in a new one, which may have its own window.
    pub(super) async fn open(&self, typed: &str, new_window: Option<bool>) -> Result<Acted> {
        let url = site::address(typed)?;
        self.require(&typed.parse()?, Right::Read, url.as_str(), None).await?;
        let tab = match new_window {
            Some(window) => self.new_tab(None, window).await?,
            None => self.tab_to_load().await?,
        };
        // In Lopper's own browser nobody loses the focus, and a page in front never stalls.
        if self.host.hello.launched && new_window.is_none() && self.caller.tab.is_none() {
            self.host.link.order::<()>(Order::Activate { tab }).await?;
        }
        self.travel(tab, Order::Navigate { tab, url: url.into() }, Stranger::Ask).await
    }

    /// Back, forward or reload.
    pub(super) async fn revisit(&self, order: impl Fn(TabId) -> Order) -> Result<Acted> {
        let tab = self.tab().await?;
        // Leaving a page that a link of Lopper's led to needs no grant for it.
        let leaving =
            matches!(order(tab), Order::Back { .. }) && self.host.browser.log(tab, |log| log.own);
        if let (state, Some(site)) = self.tab_state(tab).await?
            && !leaving
        {
            self.require(&site, Right::Read, &state.frames[0].url, Some(tab)).await?;
        }
        self.travel(tab, order(tab), Stranger::LeaveUnread).await
    }

    pub(super) async fn switch_to(&self, tab: TabId) -> Result<Acted> {
        if !self.list_tabs().await?.tabs.iter().any(|listed| listed.id == tab) {
            fail!(Failed, "there is no tab {tab} on an allowed site; `lopper tabs` lists them");
        }
        self.work_in(tab, false);
        if self.host.hello.launched {
            self.host.link.order::<()>(Order::Activate { tab }).await?;
        }
        let page = self.look(Look::default()).await?;
        Ok(self.on_new_page(tab, page, Vec::new()))
    }

    pub(super) async fn close(&self, tab: Option<TabId>) -> Result<Acted> {
        let tab = match tab {
            Some(tab) => tab,
            None => self.tab().await?,
        };
        if !self.host.browser.log(tab, |log| log.own) {
            self.frames(tab, Right::Act).await?;
        }
        let mut watch = self.host.browser.watch(tab);
        self.tab_state(tab).await?;
        self.agree_to_leave(tab).await;
        let closing = self.host.link.order::<()>(Order::Close { tab });
        let _ = tokio::time::timeout(TO_BEGIN, closing).await;
        watch.until(TO_BEGIN / 3, |_| false).await;
        Ok(match watch.closed {
            true => self.after_closing(tab, &watch, Vec::new()).await,
            false => Acted::without_page(Outcome::failed(STAYS)),
        })
    }

    /// When the working tab closes, the one that opened it takes over.
    async fn after_closing(&self, tab: TabId, watch: &Watch, mut notes: Vec<String>) -> Acted {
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

    /// With `--accept`, a page that Lopper may act on is not heard when it asks not to be left.
    async fn agree_to_leave(&self, tab: TabId) {
        if self.caller.accept.is_some()
            && let Ok((_, Some(site))) = self.tab_state(tab).await
            && self.allowed().is_ok_and(|allowed| allowed(&site, Right::Act))
        {
            let _ = tokio::time::timeout(TO_BEGIN, self.stand_in(tab, 0, "leave")).await;
        }
    }

    pub(super) async fn wait_for(
        &self,
        text: &str,
        gone: bool,
        seconds: Option<u32>,
    ) -> Result<Acted> {
        if text.trim().is_empty() {
            fail!(Usage, "say which text to wait for");
        }
        let seconds = seconds.unwrap_or(10).min(MOST_WAIT_SECONDS);
        let deadline = Instant::now() + Duration::from_secs(seconds.into());
        let squeeze = |text: &str| text.to_lowercase().split_whitespace().collect::<String>();
        loop {
            let page = self.look(Look { whole: true, ..Look::default() }).await?;
            let shown: String = page
                .nodes
                .iter()
                .flat_map(|node| [node.name.as_str(), node.value.as_deref().unwrap_or("")])
                .collect();
            let holds = squeeze(&shown).contains(&squeeze(text)) != gone;
            if holds || Instant::now() > deadline {
                let (verdict, reason) = match holds {
                    true => (Verdict::Ok, None),
                    false => (
                        Verdict::Failed,
                        Some(format!(
                            "the text is still {} after {seconds} s",
                            if gone { "there" } else { "missing" }
                        )),
                    ),
                };
                let outcome = Outcome {
                    verdict,
                    reason,
                    url: page.url.clone(),
                    tab: Some(self.tab().await?),
                    ..Outcome::default()
                };
                return Ok(Acted { outcome, page: Some(page) });
            }
            if self.stop.is_cancelled() {
                fail!(Failed, "stopped by the user");
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    pub(super) async fn travel(
        &self,
        tab: TabId,
        order: Order,
        stranger: Stranger,
    ) -> Result<Acted> {
        let _turn = self.host.browser.log(tab, |log| log.turn.clone()).lock_owned().await;
        let mut watch = self.host.browser.watch(tab);
        self.agree_to_leave(tab).await;
        let through_history = matches!(order, Order::Back { .. } | Order::Forward { .. });
        match self.host.link.order::<()>(order).await {
            Ok(()) => {
                watch
                    .until(if through_history { TO_BEGIN / 2 } else { TO_BEGIN }, |watch| {
                        watch.top > Loading::No || watch.moved || watch.error.is_some()
                    })
                    .await
            }
            Err(_) if through_history => {}
            Err(error) => return Err(error),
        }
        if watch.top == Loading::No && !watch.moved && watch.error.is_none() {
            let mut outcome = Outcome::failed(STAYS);
            if through_history {
                (outcome.verdict, outcome.reason) =
                    (Verdict::NoEffect, Some("there is no page to go to".into()));
            }
            return Ok(Acted::without_page(Outcome { tab: Some(tab), ..outcome }));
        }
        self.arrive(tab, &mut watch, stranger, Vec::new()).await
    }

    /// Waits for the page that the tab is loading, and says what it shows.
    pub(super) async fn arrive(
        &self,
        tab: TabId,
        watch: &mut Watch,
        stranger: Stranger,
        mut notes: Vec<String>,
    ) -> Result<Acted> {
        loop {
            watch
                .until(TO_ARRIVE, |watch| !matches!(watch.top, Loading::Begun | Loading::Committed))
                .await;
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
            // The first look also sets the content script watching what moves by itself.
            watch.until(TO_LOAD, |watch| watch.top != Loading::Parsed).await;
            watch
                .until(TO_FETCH, |watch| !watch.is_fetching() || watch.top == Loading::Begun)
                .await;
            let started = Instant::now();
            let mut page: Option<Page> = None;
            while !matches!(watch.top, Loading::Begun | Loading::Committed) {
                let now = self.look(Look::default()).await?;
                let same =
                    |old: &Page| (old.elements, old.nodes.len()) == (now.elements, now.nodes.len());
                // A splash screen covers all, and offers nothing itself.
                let veiled = now.blocked > 0 && now.controls().next().is_none();
                let at_rest = page.as_ref().is_some_and(same)
                    && !watch.is_fetching()
                    && !veiled
                    && !self.is_animating(tab).await;
                if at_rest || started.elapsed() > if veiled { TO_UNVEIL } else { TO_RENDER } {
                    notes.extend(
                        state
                            .status
                            .filter(|&status| status >= 400)
                            .map(|status| format!("the site answered {status}")),
                    );
                    return Ok(self.on_new_page(tab, now, notes));
                }
                page = Some(now);
                watch.until(QUIET, |_| false).await;
            }
        }
    }

    fn on_new_page(&self, tab: TabId, page: Page, mut notes: Vec<String>) -> Acted {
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
                if watch.downloads.is_empty() {
                    !matches!(watch.top, Loading::Begun | Loading::Committed)
                } else {
                    !watch.is_fetching()
                }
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
