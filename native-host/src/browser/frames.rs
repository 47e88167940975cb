//! A tab's frames that may be read, and calls to the content script in them.

use crate::fail;
use crate::guard::challenge;
use crate::guard::site::Site;
use crate::guard::sites::Right;
use crate::host::Session;
use anyhow::{Context, Result};
use lopper_protocol::action::TabId;
use lopper_protocol::content::{Call, Query};
use lopper_protocol::extension::{Frame, FrameId, Order, TabState};
use serde::de::DeserializeOwned;

const MOST_FRAMES: usize = 100;

/// A tab whose top frame the guard has let through.
#[derive(Clone)]
pub struct Frames {
    pub tab: TabId,
    /// The top frame first, and each frame after its parent.
    pub readable: Vec<Readable>,
    /// The frames directly inside readable ones that are not read.
    pub barred: Vec<Frame>,
}

#[derive(Clone)]
pub struct Readable {
    pub frame: Frame,
    pub site: Site,
}

impl Frames {
    pub fn top(&self) -> &Readable {
        &self.readable[0]
    }

    pub fn get(&self, frame: FrameId) -> Option<&Readable> {
        self.readable.iter().find(|readable| readable.frame.id == frame)
    }
}

impl Session {
    /// The tab's frames, and the site of its top frame if that is a web page.
    pub(super) async fn tab_state(&self, tab: TabId) -> Result<(TabState, Option<Site>)> {
        let Ok(state) = self.host.link.order::<TabState>(Order::Watch { tab }).await else {
            fail!(
                Failed,
                "the working tab has been closed; load a page with `lopper open`, or choose another with `lopper switch-tab`"
            );
        };
        let site = state.frames.first().and_then(|top| Site::of(&top.url));
        Ok((state, site))
    }

    /// The tab's frames, once the user allows this much on its site.
    pub(crate) async fn frames(&self, tab: TabId, right: Right) -> Result<Frames> {
        let (state, site) = self.tab_state(tab).await?;
        let Some(site) = site else {
            let scheme = state
                .frames
                .first()
                .and_then(|top| top.url.split_once(':'))
                .map_or("blank", |parts| parts.0);
            fail!(
                Failed,
                "the working tab shows no web page ({scheme}:), and Lopper keeps out of all others; load one with `lopper open`"
            );
        };
        if state.discarded {
            fail!(
                Failed,
                "the browser has unloaded the working tab to save memory; load it again with `lopper reload`"
            );
        }
        let top = state.frames[0].clone();
        self.require(&site, right, &top.url, Some(tab)).await?;

        let allowed = self.allowed()?;
        let mut frames =
            Frames { tab, readable: vec![Readable { frame: top, site }], barred: Vec::new() };
        let mut next = 0;
        while let Some(parent) = frames.readable.get(next).cloned() {
            for frame in
                state.frames.iter().filter(|frame| frame.parent == Some(parent.frame.id)).cloned()
            {
                let inherits = frame.url.is_empty() || frame.url.starts_with("about:");
                let site = if inherits { Some(parent.site.clone()) } else { Site::of(&frame.url) };
                let open = frames.readable.len() < MOST_FRAMES && !challenge::is_widget(&frame.url);
                match site.filter(|site| open && allowed(site, Right::Read)) {
                    Some(site) => frames.readable.push(Readable { frame, site }),
                    None => frames.barred.push(frame),
                }
            }
            next += 1;
        }
        Ok(frames)
    }

    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        tab: TabId,
        frame: &Readable,
        document: Option<u32>,
        query: Query,
    ) -> Result<T> {
        let call = Call { site: frame.site.to_string(), document, query };
        let json: String =
            self.host.link.order(Order::Call { tab, frame: frame.frame.id, call }).await?;
        serde_json::from_str(&json)
            .context("the extension does not match the host; run `lopper setup`")
    }
}
