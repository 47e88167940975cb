//! The one way to act: guard, perform, wait for the page to come to rest, verify.

use super::frames::{Frames, Readable};
use super::navigate::Stranger;
use super::settle::{Loading, Watch};
use super::verdict::{self, Evidence};
use crate::fail;
use crate::guard::site::Site;
use crate::guard::sites::Right;
use crate::host::{Session, locked};
use anyhow::{Context, Result};
use base64::prelude::*;
use futures_util::future::join_all;
use lopper_protocol::action::{Action, Ref};
use lopper_protocol::content::{Deed, File, Look, Notice, Performed, Query, Seen, Verified};
use lopper_protocol::extension::Order;
use lopper_protocol::page::{Change, Page};
use lopper_protocol::report::Outcome;
use std::path::Path;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// A page that keeps changing is judged after this long, or after this long if it awaits a request.
const MOST_RESTLESS: Duration = Duration::from_secs(2);
const MOST_FETCHING: Duration = Duration::from_secs(10);
/// How often and how long an action of several stages, such as opening a list, is taken further.
const STAGE_PAUSE: Duration = Duration::from_millis(40);
const MOST_STAGES: u32 = 40;
const MOST_UPLOAD_BYTES: u64 = 32 << 20;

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

/// A deed, and the frame and document that it is for.
struct Aimed {
    frame: Readable,
    document: Option<u32>,
    deed: Deed,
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
            match self.perform(&frames, aimed, &mut watch).await? {
                Ok(notices) => evidence.notices.extend(notices),
                Err(reason) => {
                    evidence.refusal = Some(if several {
                        format!("field {} of the form: {reason}", done + 1)
                    } else {
                        reason
                    });
                    break;
                }
            }
        }
        if evidence.refusal.is_none() {
            self.let_rest(&frames, &mut watch).await;
        }
        let mut page = None;
        if watch.top == Loading::No && !watch.closed {
            page = self.verify(&frames, &mut evidence).await.ok();
            // A page that cannot answer is most likely on its way out.
            watch
                .until(Duration::from_millis(if page.is_some() { 0 } else { 500 }), |watch| {
                    watch.top > Loading::No
                })
                .await;
            watch.catch_up();
        }
        drop(turn);
        self.conclude(&frames, watch, evidence, page).await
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

    /// Turns an action's refs into one frame's element numbers, and its placeholders into secrets.
    async fn aim(
        &self,
        frames: &Frames,
        mut action: Action,
        right: Right,
        channel: &str,
    ) -> Result<Aimed> {
        let mut place = None;
        for r#ref in action.refs_mut() {
            let found = locked(&self.host.browser.refs).find(*r#ref);
            let Some((key, tab, frame)) = found else {
                fail!(Failed, "ref {ref} is stale or was never given out; take a new snapshot");
            };
            if tab != frames.tab {
                fail!(
                    Failed,
                    "ref {ref} is in tab {tab}, not in the working tab; use `lopper switch-tab {tab}`"
                );
            }
            let Some(frame) = frames.get(frame) else {
                fail!(Failed, "ref {ref} was in a frame that is gone; take a new snapshot");
            };
            if place
                .replace((frame, Some(key.document)))
                .is_some_and(|(_, first)| first != Some(key.document))
            {
                fail!(
                    Failed,
                    "the two elements are in different frames, and nothing can be dragged between frames"
                );
            }
            *r#ref = Ref(key.element);
        }
        let (frame, document) = match place {
            Some(place) => place,
            None if matches!(action, Action::Scroll { .. }) => (frames.top(), None),
            None => (self.focused_frame(frames).await, None),
        };
        self.require(&frame.site, right, &frame.frame.url, None).await?;
        let secret = self.put_in_secrets(&mut action, &frame.site)?;
        let files = match &action {
            Action::Upload { files, .. } => {
                files.iter().map(|path| load(path)).collect::<Result<_>>()?
            }
            _ => Vec::new(),
        };
        Ok(Aimed {
            frame: frame.clone(),
            document,
            deed: Deed { action, files, channel: channel.to_owned(), attempt: 0, secret },
        })
    }

    async fn focused_frame<'a>(&self, frames: &'a Frames) -> &'a Readable {
        for frame in &frames.readable[1..] {
            let seen =
                self.call::<Seen>(frames.tab, frame, None, Query::Look(Look::default())).await;
            if seen.is_ok_and(|seen| seen.focused) {
                return frame;
            }
        }
        frames.top()
    }

    /// Puts the stand-ins in the frames that are acted in, and has the others remember how they look.
    async fn prepare(&self, frames: &Frames, deeds: &[Aimed], channel: &str) -> Result<()> {
        let tab = frames.tab;
        let each = frames.readable.iter().map(|frame| async move {
            let aimed_at = |aimed: &Aimed| aimed.frame.frame.id == frame.frame.id;
            if deeds.iter().any(aimed_at) || frame.frame.id == 0 {
                let hook = Order::Hook {
                    tab,
                    frame: frame.frame.id,
                    channel: channel.to_owned(),
                    accept: self.caller.accept.clone(),
                };
                // A frame that runs no scripts has no dialogs to stand in for.
                let _ = self.host.link.order::<()>(hook).await;
            }
            if !deeds.first().is_some_and(aimed_at) {
                let _ = self
                    .call::<()>(tab, frame, None, Query::Begin { channel: channel.to_owned() })
                    .await;
            }
        });
        tokio::time::timeout(MOST_FETCHING, join_all(each)).await.map(drop).context("the page does not answer, so nothing was done; it may be showing a dialog, so look at the tab")
    }

    /// What the deed set off at once, or why it was refused.
    async fn perform(
        &self,
        frames: &Frames,
        aimed: &mut Aimed,
        watch: &mut Watch,
    ) -> Result<Result<Vec<Notice>, String>> {
        let deadline = Instant::now() + MOST_FETCHING;
        loop {
            let query = Query::Perform(aimed.deed.clone());
            match self.call(frames.tab, &aimed.frame, aimed.document, query).await {
                Ok(Performed::Done(notices)) => return Ok(Ok(notices)),
                Ok(Performed::Refused(reason)) => return Ok(Err(reason)),
                Ok(Performed::Again(reason)) => {
                    watch.catch_up();
                    let hopeful = aimed.deed.attempt < MOST_STAGES || watch.is_fetching();
                    if !hopeful || Instant::now() > deadline {
                        return Ok(Err(reason));
                    }
                }
                Err(error) if error.to_string().contains("replaced") && aimed.deed.attempt == 0 => {
                    return Ok(Err(
                        "the ref is stale, since the page has been replaced; take a new snapshot"
                            .into(),
                    ));
                }
                Err(error) => {
                    watch.until(Duration::from_millis(500), |watch| watch.top > Loading::No).await;
                    if watch.top > Loading::No || watch.closed {
                        return Ok(Ok(Vec::new()));
                    }
                    return Err(error.context("the action may or may not have happened"));
                }
            }
            aimed.deed.attempt += 1;
            sleep(STAGE_PAUSE).await;
        }
    }

    async fn let_rest(&self, frames: &Frames, watch: &mut Watch) {
        let start = Instant::now();
        let mut restless_until = start + MOST_RESTLESS;
        loop {
            watch.catch_up();
            if watch.top == Loading::Begun {
                watch.until(MOST_FETCHING, |watch| watch.top != Loading::Begun).await;
            }
            if watch.top > Loading::No || watch.closed || watch.opened.is_some() {
                return;
            }
            let requested = watch.requests > 0;
            let asked = frames
                .readable
                .iter()
                .map(|frame| self.call::<u32>(frames.tab, frame, None, Query::Rest { requested }));
            let wait = join_all(asked).await.into_iter().flatten().max().unwrap_or(0);
            watch.catch_up();
            let now = Instant::now();
            let fetching = watch.is_fetching() || watch.top == Loading::Begun;
            if fetching {
                restless_until = now + MOST_RESTLESS;
            }
            if (wait == 0 && !fetching) || now > restless_until.min(start + MOST_FETCHING) {
                return;
            }
            watch
                .hear(
                    now + Duration::from_millis(if wait == 0 { 30 } else { wait.min(125).into() }),
                )
                .await;
        }
    }

    /// The page as the action left it. Frames may have come, gone or moved on meanwhile.
    async fn verify(&self, before: &Frames, evidence: &mut Evidence) -> Result<Page> {
        let frames = self.frames(before.tab, Right::Read).await?;
        let asked = frames
            .readable
            .iter()
            .map(|frame| self.call::<Verified>(frames.tab, frame, None, Query::Verify));
        let mut seen = Vec::new();
        for (frame, verified) in frames.readable.iter().zip(join_all(asked).await) {
            let mut verified = match verified {
                Err(error) if frame.frame.id == 0 => return Err(error),
                Err(_) => continue,
                Ok(verified) => verified,
            };
            if !verified.compared {
                verified
                    .seen
                    .page
                    .nodes
                    .iter_mut()
                    .for_each(|node| node.change = Some(Change::Added));
            }
            evidence.take_in(&mut verified);
            seen.push((frame.frame.id, verified.seen));
        }
        Ok(self.merged(&frames, seen))
    }
}

fn load(path: &Path) -> Result<File> {
    let cannot = || format!("cannot read {}", path.display());
    let about = path.metadata().with_context(cannot)?;
    if !about.is_file() || about.len() > MOST_UPLOAD_BYTES {
        fail!(
            Failed,
            "{} is not a file of at most {} MiB",
            path.display(),
            MOST_UPLOAD_BYTES >> 20
        );
    }
    Ok(File {
        name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        media_type: mime_guess::from_path(path).first_raw().unwrap_or_default().to_owned(),
        base64: BASE64_STANDARD.encode(std::fs::read(path).with_context(cannot)?),
    })
}
