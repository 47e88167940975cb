//! The one way to act: guard, perform, wait for the page to come to rest, verify.

use super::aim::Aimed;
use super::arrive::Stranger;
use super::frames::Frames;
use super::settle::{Loading, Watch};
use super::verdict::{self, Evidence};
use crate::fail;
use crate::guard::site::Site;
use crate::guard::sites::Right;
use crate::host::Session;
use anyhow::{Context, Result};
use futures_util::future::join_all;
use lopper_protocol::action::{Action, TabId};
use lopper_protocol::content::{Notice, Performed, Query, Rest, Verified};
use lopper_protocol::extension::{FrameId, Order};
use lopper_protocol::page::{Change, Page};
use lopper_protocol::report::{Outcome, Verdict};
use std::time::Duration;
use tokio::time::{Instant, sleep, timeout};

/// A page that keeps changing is judged after this long, or after this long if it awaits a request.
const MOST_RESTLESS: Duration = Duration::from_millis(3500);
const MOST_FETCHING: Duration = Duration::from_secs(10);
/// An inner frame that is busy for longer is left out.
const FRAME_PATIENCE: Duration = Duration::from_secs(2);
/// How often and how long an action of several stages, such as opening a list, is taken further.
const STAGE_PAUSE: Duration = Duration::from_millis(40);
const MOST_STAGES: u32 = 50;
/// How long a page gets to react to being scrolled, or to show that it is on its way out.
const TO_REACT: Duration = Duration::from_millis(70);
const TO_LEAVE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chooser {
    User,
    Model,
}

pub struct Acted {
    pub outcome: Outcome,
    /// The page afterwards, with its changes marked, if there is one that may be read.
    pub page: Option<Page>,
}

impl Acted {
    pub(super) fn without_page(outcome: Outcome) -> Self {
        Self { outcome, page: None }
    }
}

impl Session {
    pub async fn act(&self, action: Action, chooser: Chooser) -> Result<Acted> {
        self.confirm(&action, chooser).await?;
        if self.stop.is_cancelled() {
            fail!(Failed, "stopped by the user");
        }
        let draft = self.draft(&action).await;
        let typed = action.clone();
        let mut acted = match action {
            Action::Open { url } => self.open(&url, None).await,
            Action::NewTab { url, window } => self.open(&url, Some(window)).await,
            Action::Back => self.revisit(|tab| Order::Back { tab }).await,
            Action::Forward => self.revisit(|tab| Order::Forward { tab }).await,
            Action::Reload => self.revisit(|tab| Order::Reload { tab }).await,
            Action::SwitchTab { id } => self.switch_to(id).await,
            Action::CloseTab { id } => self.close(id).await,
            Action::Wait { text, gone, seconds } => self.wait_for(&text, gone, seconds).await,
            action => self.act_on_page(action).await,
        }?;
        acted.page.as_ref().inspect(|page| self.note_typed(typed, page));
        let outcome = &mut acted.outcome;
        for text in [&mut outcome.changes, &mut outcome.url].into_iter().chain(&mut outcome.reason)
        {
            *text = self.mask(text);
        }
        self.record(draft, &acted);
        Ok(acted)
    }

    async fn act_on_page(&self, action: Action) -> Result<Acted> {
        let tab = self.tab().await?;
        let turn = self.host.browser.log(tab, |log| log.turn.clone()).lock_owned().await;
        let right = if matches!(action, Action::Scroll { .. }) { Right::Read } else { Right::Act };
        let frames = self.frames(tab, right).await?;
        let channel = format!("e{:x}", fastrand::u64(..));
        let parts = match action {
            Action::FillForm { fields } => fields
                .into_iter()
                .map(|field| Action::Fill { r#ref: field.r#ref, text: field.text })
                .collect(),
            action => vec![action],
        };
        let mut deeds = Vec::new();
        for part in parts {
            deeds.push(self.aim(&frames, part, right, &channel).await?);
        }
        self.prepare(&frames, &deeds, &channel).await?;

        let mut watch = self.host.browser.watch(tab);
        let mut evidence = Evidence::default();
        let several = deeds.len() > 1;
        for (done, aimed) in deeds.iter_mut().enumerate() {
            let mut refusal = self.perform(&frames, aimed, &mut watch, &mut evidence).await?;
            // A field may be waiting for what an earlier one has set off. It was not touched.
            if refusal.is_some() && done > 0 && aimed.deed.attempt == 0 {
                self.let_rest(&frames, &mut watch, &mut evidence).await;
                refusal = self.perform(&frames, aimed, &mut watch, &mut evidence).await?;
            }
            evidence.refusal = refusal.map(|reason| match several {
                true => format!("field {} of the form: {reason}", done + 1),
                false => reason,
            });
            if evidence.refusal.is_some() {
                break;
            }
        }
        if evidence.refusal.is_none() || several || deeds.iter().any(|aimed| aimed.deed.attempt > 1)
        {
            self.let_rest(&frames, &mut watch, &mut evidence).await;
        }
        let mut page = None;
        if watch.top == Loading::No && !watch.closed {
            page = self.verify(&frames, &watch, &mut evidence).await.ok();
            if page.is_none() {
                watch.until(TO_LEAVE, |watch| watch.top > Loading::No).await;
            }
            watch.catch_up();
        }
        drop(turn);
        let refusal = evidence.refusal.clone();
        let mut acted = self.conclude(&frames, watch, evidence, page).await?;
        // Wherever the page has gone since, what was refused was not done.
        if refusal.is_some() {
            (acted.outcome.verdict, acted.outcome.reason) = (Verdict::Failed, refusal);
        }
        Ok(acted)
    }

    async fn conclude(
        &self,
        frames: &Frames,
        mut watch: Watch,
        evidence: Evidence,
        page: Option<Page>,
    ) -> Result<Acted> {
        let tab = frames.tab;
        let mut notes = verdict::notes(self, &evidence, None);
        let wanted = evidence.notices.iter().find_map(|notice| match notice {
            Notice::Open { url } => Site::of(url).map(|_| url.clone()),
            _ => None,
        });
        if let Some(child) = watch.opened {
            self.work_in(child, true);
            self.host.browser.log(child, |log| log.opener = Some(tab));
            notes.push(format!("new tab {child}"));
            let mut watch = self.host.browser.watch(child);
            if self.tab_state(child).await?.1.is_none() {
                watch
                    .until(MOST_FETCHING, |watch| {
                        watch.top >= Loading::Parsed || watch.error.is_some()
                    })
                    .await;
            }
            return self.arrive(child, &mut watch, Stranger::LeaveUnread, notes).await;
        }
        if let Some(url) = wanted {
            let child = self.new_tab(Some(tab), false).await?;
            let mut acted = self
                .travel(child, Order::Navigate { tab: child, url }, Stranger::LeaveUnread)
                .await?;
            notes.extend([format!("new tab {child}"), acted.outcome.changes]);
            acted.outcome.changes = notes.join("\n");
            return Ok(acted);
        }
        if watch.top > Loading::No || watch.closed || (watch.error.is_some() && page.is_none()) {
            return self.arrive(tab, &mut watch, Stranger::LeaveUnread, notes).await;
        }
        let page = page.context("the page stopped answering, so whether the action took effect is unknown; look with `lopper snapshot` before repeating it")?;
        let outcome = verdict::judge(self, frames, &page, &evidence, &watch);
        Ok(Acted { outcome, page: Some(page) })
    }

    /// Puts the stand-ins in the frames that are acted in, and has the others remember how they look.
    async fn prepare(&self, frames: &Frames, deeds: &[Aimed], channel: &str) -> Result<()> {
        let tab = frames.tab;
        let each = frames.readable.iter().map(|frame| async move {
            let aimed_at = |aimed: &Aimed| aimed.frame.frame.id == frame.frame.id;
            let needed = deeds.iter().any(aimed_at) || frame.frame.id == 0;
            let ready = async {
                if needed {
                    self.stand_in(tab, frame.frame.id, channel).await;
                }
                if !deeds.first().is_some_and(aimed_at) {
                    let begin = Query::Begin { channel: channel.to_owned() };
                    let _ = self.call::<()>(tab, frame, None, begin).await;
                }
            };
            timeout(if needed { MOST_FETCHING } else { FRAME_PATIENCE }, ready).await.is_ok()
                || !needed
        });
        if join_all(each).await.contains(&false) {
            fail!(
                Failed,
                "the page does not answer, so nothing was done; it may be showing a dialog, so look at the tab"
            );
        }
        Ok(())
    }

    pub(super) async fn stand_in(&self, tab: TabId, frame: FrameId, channel: &str) {
        let (channel, accept) = (channel.to_owned(), self.caller.accept.clone());
        // A frame that runs no scripts has no dialogs to stand in for.
        let _ = self.host.link.order::<()>(Order::Hook { tab, frame, channel, accept }).await;
    }

    /// Takes a deed through its stages, and says why it was refused, if it was.
    async fn perform(
        &self,
        frames: &Frames,
        aimed: &mut Aimed,
        watch: &mut Watch,
        evidence: &mut Evidence,
    ) -> Result<Option<String>> {
        if let Some(reason) = self.expose(frames, &aimed.frame).await {
            return Ok(Some(reason));
        }
        let deadline = Instant::now() + MOST_FETCHING;
        loop {
            let query = Query::Perform(aimed.deed.clone());
            let performed = self.call(frames.tab, &aimed.frame, aimed.document, query).await;
            watch.adopt_for_now();
            match performed {
                Ok(Performed::Done(notices)) => {
                    evidence.note(notices);
                    return Ok(None);
                }
                Ok(Performed::Refused(reason)) => return Ok(Some(reason)),
                Ok(Performed::Again(reason)) if aimed.deed.last => return Ok(Some(reason)),
                Ok(Performed::Again(_)) => {
                    watch.catch_up();
                    let deed = &mut aimed.deed;
                    let hopeful = deed.attempt < MOST_STAGES || watch.is_fetching();
                    deed.last = !hopeful || Instant::now() > deadline;
                    deed.attempt += 1;
                    sleep(STAGE_PAUSE).await;
                }
                Ok(Performed::Next) => aimed.deed.attempt += 1,
                Ok(Performed::Scrolled) => {
                    aimed.deed.scrolled = true;
                    watch.until(TO_REACT, |_| false).await;
                    watch.until(FRAME_PATIENCE, |watch| !watch.is_fetching()).await;
                    *watch = self.host.browser.watch(frames.tab);
                }
                Err(error) if error.to_string().contains("replaced") => {
                    let stale =
                        "the ref is stale, since the page has been replaced; take a new snapshot";
                    return Ok(Some(stale.into()));
                }
                Err(error) => {
                    let gone = |watch: &Watch| watch.top > Loading::No || watch.frame_loaded;
                    watch.until(TO_LEAVE, gone).await;
                    if gone(watch) || watch.closed {
                        return Ok(None);
                    }
                    return Err(error.context("the action may or may not have happened"));
                }
            }
        }
    }

    async fn let_rest(&self, frames: &Frames, watch: &mut Watch, evidence: &mut Evidence) {
        let start = Instant::now();
        let mut restless_until = start + MOST_RESTLESS;
        loop {
            watch.catch_up();
            if watch.top == Loading::Begun {
                watch.until(MOST_FETCHING, |watch| watch.top != Loading::Begun).await;
                watch.await_download().await;
            }
            if watch.top > Loading::No || watch.closed || watch.opened.is_some() {
                return;
            }
            let answered = watch.take_answer();
            let asked = frames.readable.iter().map(|frame| {
                timeout(
                    FRAME_PATIENCE,
                    self.call::<Rest>(frames.tab, frame, None, Query::Rest { answered }),
                )
            });
            let (mut wait, mut fetching) = (0, false);
            for rest in join_all(asked).await.into_iter().flatten().flatten() {
                (wait, fetching) = (wait.max(rest.ms), fetching || rest.fetching);
                evidence.note(rest.notices);
                if rest.active {
                    watch.adopt_for_now();
                }
            }
            watch.catch_up();
            let now = Instant::now();
            evidence.unanswered = fetching || watch.pending() > 0;
            fetching |= watch.is_fetching() || watch.top == Loading::Begun;
            if fetching {
                restless_until = now + MOST_RESTLESS;
            }
            let at_rest = (wait == 0 || !watch.downloads.is_empty()) && !fetching;
            if at_rest
                || now > restless_until.min(start + MOST_FETCHING)
                || self.stop.is_cancelled()
            {
                return;
            }
            watch.hear(now + Duration::from_millis(wait.clamp(10, 100).into())).await;
        }
    }

    /// The page as the action left it. Frames may have come, gone or moved on meanwhile.
    async fn verify(
        &self,
        before: &Frames,
        watch: &Watch,
        evidence: &mut Evidence,
    ) -> Result<Page> {
        let tab = before.tab;
        let frames = self.frames(tab, Right::Read).await?;
        let asked = frames.readable.iter().map(|frame| {
            let patience = if frame.frame.id == 0 { MOST_FETCHING } else { FRAME_PATIENCE };
            timeout(patience, self.call::<Verified>(tab, frame, None, Query::Verify))
        });
        let mut seen = Vec::new();
        for (frame, verified) in frames.readable.iter().zip(join_all(asked).await) {
            let mut verified = match verified.map_err(anyhow::Error::from).flatten() {
                Err(error) if frame.frame.id == 0 => return Err(error),
                Err(_) => continue,
                Ok(verified) => verified,
            };
            if !verified.compared && watch.frame_loaded {
                let nodes = &mut verified.seen.page.nodes;
                nodes.iter_mut().for_each(|node| node.change = Some(Change::Added));
                // Whether a new frame is the action's or an advertisement, the frame around it says.
                verified.effect = !nodes.is_empty() && before.get(frame.frame.id).is_some();
            }
            evidence.take_in(&mut verified);
            seen.push((frame.frame.id, verified.seen));
        }
        Ok(self.merged(&frames, seen))
    }
}
