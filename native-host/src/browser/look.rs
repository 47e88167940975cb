//! Reads the working tab.

use super::frames::Frames;
use super::merge;
use crate::guard::sites::Right;
use crate::host::{Session, locked};
use crate::install::extension::SITES_WITHHELD;
use anyhow::Result;
use futures_util::future::join_all;
use lopper_protocol::action::{Ref, TabId};
use lopper_protocol::content::{Look, Query, Seen};
use lopper_protocol::extension::FrameId;
use lopper_protocol::page::{Node, Page, Role};
use lopper_protocol::redact;
use std::sync::atomic::Ordering;
use std::time::Duration;

/// A frame that is busy for longer is named, and not read.
const FRAME_PATIENCE: Duration = Duration::from_secs(5);
const PAUSES_MS: [u64; 3] = [150, 300, 600];

impl Session {
    /// The working tab's page, with its frames merged in.
    pub async fn look(&self, look: Look) -> Result<Page> {
        let tab = self.tab().await?;
        if let Some(page) = self.look_again(tab, look).await? {
            return Ok(page);
        }
        let mut pauses = PAUSES_MS.into_iter();
        loop {
            let frames = self.frames(tab, Right::Read).await?;
            match (self.look_at(&frames, look).await, pauses.next()) {
                // The page may have been replaced in mid-call, and looking again does no harm.
                (Err(error), Some(ms)) if is_passing(&error) => {
                    tokio::time::sleep(Duration::from_millis(ms)).await
                }
                (Err(_), None) if self.host.sites_withheld.load(Ordering::Relaxed) => {
                    anyhow::bail!(SITES_WITHHELD)
                }
                (Err(error), None) => {
                    let cause = redact::text(&error.to_string()).into_owned();
                    anyhow::bail!("the page cannot be read ({cause}); try `lopper reload`")
                }
                (looked, _) => return looked,
            }
        }
    }

    pub fn ref_of(&self, node: &Node) -> Ref {
        locked(&self.host.browser.refs).show(node.key())
    }

    /// Whether the working tab shows a page that may be read without asking.
    pub async fn is_readable(&self) -> bool {
        let site = async { self.tab_state(self.tab().await.ok()?).await.ok()?.1 };
        site.await
            .is_some_and(|site| self.allowed().is_ok_and(|allowed| allowed(&site, Right::Read)))
    }

    /// Whether a part of the page is still sliding or fading into place.
    pub(super) async fn is_animating(&self, tab: TabId) -> bool {
        let Ok(frames) = self.frames(tab, Right::Read).await else { return false };
        self.call(tab, frames.top(), None, Query::Animating).await.unwrap_or(false)
    }

    /// Moves the page's main scroller, and waits for what that loads.
    pub async fn scroll_to(&self, above: u32) -> Result<()> {
        let frames = self.frames(self.tab().await?, Right::Read).await?;
        let mut watch = self.host.browser.watch(frames.tab);
        self.call::<()>(frames.tab, frames.top(), None, Query::ScrollTo { above }).await?;
        watch.until(Duration::from_millis(70), |_| false).await;
        watch.until(FRAME_PATIENCE, |watch| !watch.is_fetching()).await;
        Ok(())
    }

    /// The page in one round trip, if it is the frameless document that was read last. A call for
    /// a particular document reaches no other, so the tab's frames need not be asked for.
    async fn look_again(&self, tab: TabId, look: Look) -> Result<Option<Page>> {
        let Some((top, document)) = self.host.browser.log(tab, |log| log.frameless.take()) else {
            return Ok(None);
        };
        if !self.allowed()?(&top.site, Right::Read) {
            return Ok(None);
        }
        match self.call::<Seen>(tab, &top, Some(document), Query::Look(look)).await {
            Ok(seen) if !has_frames(&seen) => {
                let frames = Frames { tab, readable: vec![top], barred: Vec::new() };
                Ok(Some(self.merged(&frames, vec![(0, seen)])))
            }
            Err(error) if !is_passing(&error) => Err(error),
            _ => Ok(None),
        }
    }

    pub(super) async fn look_at(&self, frames: &Frames, look: Look) -> Result<Page> {
        let top: Seen = self.call(frames.tab, frames.top(), None, Query::Look(look)).await?;
        let framed = has_frames(&top);
        let inner = frames.readable[1..].iter().filter(|_| framed).map(|frame| async {
            let seen = self.call(frames.tab, frame, None, Query::Look(look));
            Some((frame.frame.id, tokio::time::timeout(FRAME_PATIENCE, seen).await.ok()?.ok()?))
        });
        let seen = std::iter::once((0, top)).chain(join_all(inner).await.into_iter().flatten());
        Ok(self.merged(frames, seen.collect()))
    }

    pub(super) fn merged(&self, frames: &Frames, seen: Vec<(FrameId, Seen)>) -> Page {
        {
            let mut refs = locked(&self.host.browser.refs);
            seen.iter().for_each(|(frame, seen)| refs.note(frames.tab, *frame, seen.document));
        }
        for (frame, seen) in &seen {
            frames.get(*frame).inspect(|frame| self.note_read(&frame.site, &seen.page));
        }
        let top = seen.first().filter(|(_, top)| !has_frames(top));
        let frameless = top.map(|(_, top)| (frames.top().clone(), top.document));
        self.host.browser.log(frames.tab, |log| log.frameless = frameless);
        merge::merge(frames, seen)
    }
}

fn has_frames(seen: &Seen) -> bool {
    seen.page.nodes.iter().any(|node| node.role == Role::Iframe)
}

/// Whether a call failed only because the page was changing.
fn is_passing(error: &anyhow::Error) -> bool {
    !["does not answer", "crashed"].iter().any(|cause| error.to_string().contains(cause))
}
