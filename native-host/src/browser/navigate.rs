//! Actions on a whole tab: loading pages, history, and opening, switching and closing tabs.

use super::Acted;
use super::arrive::Stranger;
use super::settle::Loading;
use crate::fail;
use crate::guard::site;
use crate::guard::sites::Right;
use crate::host::Session;
use anyhow::Result;
use lopper_protocol::action::TabId;
use lopper_protocol::content::Look;
use lopper_protocol::extension::Order;
use lopper_protocol::report::{Outcome, Verdict};
use std::time::Duration;
use tokio::time::Instant;

const TO_BEGIN: Duration = Duration::from_secs(3);
const MOST_WAIT_SECONDS: u32 = 600;
const STAYS: &str = "the page stays; it may be asking whether to leave, so answer in the tab or repeat with --accept";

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
}
