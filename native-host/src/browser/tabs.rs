//! The working tab, and the list of tabs.

use crate::fail;
use crate::guard::site::Site;
use crate::guard::sites::Right;
use crate::host::{Session, locked};
use anyhow::Result;
use lopper_protocol::action::TabId;
use lopper_protocol::command::Interface;
use lopper_protocol::extension::{Order, Tab, TabState, ToExtension};
use lopper_protocol::redact;
use lopper_protocol::report::{ListedTab, Tabs};

impl Session {
    /// The caller's working tab. Until one is opened or chosen, it is the active tab.
    pub async fn tab(&self) -> Result<TabId> {
        let working = || locked(&self.host.browser.working).get(&self.caller.name).copied();
        if let Some(tab) = self.inspected.or_else(working) {
            return Ok(tab);
        }
        let tabs: Vec<Tab> = self.host.link.order(Order::Tabs).await?;
        let launched = self.host.hello.launched;
        let found = if launched {
            tabs.first()
        } else {
            tabs.iter().find(|tab| tab.active).or(tabs.first())
        };
        let Some(Tab { id, .. }) = found else {
            fail!(Failed, "the browser has no tab; load a page with `lopper open`");
        };
        self.work_in(*id, launched);
        Ok(*id)
    }

    /// Makes one of the user's tabs the working tab. Starting from the popup allows its site.
    pub async fn choose_tab(&self, tab: TabId) -> Result<()> {
        let Ok(state) = self.host.link.order::<TabState>(Order::Watch { tab }).await else {
            fail!(Failed, "there is no tab {tab}; `lopper tabs` lists them");
        };
        if self.caller.interface == Interface::Popup {
            self.memory.grant(state.frames.first().and_then(|top| Site::of(&top.url)));
        }
        if self.inspected.is_none() {
            self.work_in(tab, false);
        }
        Ok(())
    }

    pub async fn list_tabs(&self) -> Result<Tabs> {
        let all: Vec<Tab> = self.host.link.order(Order::Tabs).await?;
        let (working, allowed) = (self.tab().await.ok(), self.allowed()?);
        let readable =
            |tab: &&Tab| Site::of(&tab.url).is_some_and(|site| allowed(&site, Right::Read));
        let listed = |tab: &Tab| ListedTab {
            id: tab.id,
            url: redact::url(&tab.url),
            title: redact::text(&redact::one_line(&redact::url(&tab.title))).into_owned(),
            working: Some(tab.id) == working,
        };
        let tabs: Vec<ListedTab> = all.iter().filter(readable).map(listed).collect();
        Ok(Tabs { others: (all.len() - tabs.len()) as u32, tabs })
    }

    /// The tab that `open` may load a page in: never one of the user's, unless `--tab` names it.
    pub(super) async fn tab_to_load(&self) -> Result<TabId> {
        let named = self.caller.tab.is_some() && self.caller.interface == Interface::Cli;
        if let Ok(tab) = self.tab().await {
            let browser = &self.host.browser;
            let taken = |(name, held): (&String, &TabId)| {
                *held == tab && !name.is_empty() && *name != self.caller.name
            };
            let free = self.caller.name.is_empty() || !locked(&browser.working).iter().any(taken);
            if (named || (free && browser.log(tab, |log| log.own)))
                && self.host.link.order::<TabState>(Order::Watch { tab }).await.is_ok()
            {
                return Ok(tab);
            }
        }
        self.new_tab(None, false).await
    }

    /// A blank tab of Lopper's own, as the working tab. It takes no focus from the user.
    pub(super) async fn new_tab(&self, opener: Option<TabId>, window: bool) -> Result<TabId> {
        let working = locked(&self.host.browser.working).get(&self.caller.name).copied();
        let tab = self
            .host
            .link
            .order(Order::Create { opener, active: self.host.hello.launched, window })
            .await?;
        self.host.browser.log(tab, |log| log.opener = working);
        self.work_in(tab, true);
        Ok(tab)
    }

    pub(super) fn work_in(&self, tab: TabId, own: bool) {
        if let Some(tabs) = self.host.browser.assign(&self.caller.name, tab, own) {
            self.host.link.tell(ToExtension::Working { tabs });
        }
    }
}
