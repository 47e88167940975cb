//! Reads the working tab.

use super::frames::Frames;
use super::merge;
use crate::guard::sites::Right;
use crate::host::{Session, locked};
use anyhow::Result;
use futures_util::future::join_all;
use lopper_protocol::action::Ref;
use lopper_protocol::content::{Look, Query, Seen};
use lopper_protocol::extension::FrameId;
use lopper_protocol::page::{Node, Page, Role};
use lopper_protocol::redact;
use std::time::Duration;

/// A frame that is busy for longer is named, and not read.
const FRAME_PATIENCE: Duration = Duration::from_secs(5);

impl Session {
    /// The working tab's page, with its frames merged in.
    pub async fn look(&self, look: Look) -> Result<Page> {
        let tab = self.tab().await?;
        let frames = self.frames(tab, Right::Read).await?;
        match self.look_at(&frames, look).await {
            // The page may have been replaced in mid-call, and looking again does no harm.
            Err(error)
                if !error.to_string().contains("does not answer")
                    && !error.to_string().contains("crashed") =>
            {
                tokio::time::sleep(Duration::from_millis(150)).await;
                let frames = self.frames(tab, Right::Read).await?;
                self.look_at(&frames, look).await.map_err(|error| {
                    let cause = redact::text(&error.to_string()).into_owned();
                    anyhow::anyhow!("the page cannot be read ({cause}); try `lopper reload`")
                })
            }
            looked => looked,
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

    /// Moves the page's main scroller, and waits for what that loads.
    pub async fn scroll_to(&self, above: u32) -> Result<()> {
        let frames = self.frames(self.tab().await?, Right::Read).await?;
        let mut watch = self.host.browser.watch(frames.tab);
        self.call::<()>(frames.tab, frames.top(), None, Query::ScrollTo { above }).await?;
        watch.until(Duration::from_millis(70), |_| false).await;
        watch.until(FRAME_PATIENCE, |watch| !watch.is_fetching()).await;
        Ok(())
    }

    pub(super) async fn look_at(&self, frames: &Frames, look: Look) -> Result<Page> {
        let top: Seen = self.call(frames.tab, frames.top(), None, Query::Look(look)).await?;
        let framed = top.page.nodes.iter().any(|node| node.role == Role::Iframe);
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
        merge::merge(frames, seen)
    }
}
