//! From an action as a caller gives it to a deed for one frame.

use super::frames::{Frames, Readable};
use crate::fail;
use crate::guard::sites::Right;
use crate::host::{Session, locked};
use anyhow::{Context, Result};
use base64::prelude::*;
use lopper_protocol::action::{Action, Ref};
use lopper_protocol::content::{Deed, File, Place, Query};
use std::path::Path;

const MOST_UPLOAD_BYTES: u64 = 32 << 20;

/// A deed, and the frame and document that it is for.
pub struct Aimed {
    pub frame: Readable,
    pub document: Option<u32>,
    pub deed: Deed,
}

impl Session {
    /// Turns an action's refs into one frame's element numbers, and its placeholders into secrets.
    pub(super) async fn aim(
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
            deed: Deed {
                action,
                files,
                channel: channel.to_owned(),
                attempt: 0,
                last: false,
                scrolled: false,
                secret,
            },
        })
    }

    /// Brings an inner frame into view, and says what is in its way, if anything.
    pub(super) async fn expose(&self, frames: &Frames, frame: &Readable) -> Option<String> {
        let mut inner = frame;
        while let Some(outer) = inner.frame.parent.and_then(|parent| frames.get(parent)) {
            if let Some(index) = self.place(frames, inner).await.and_then(|place| place.index)
                && let Ok(Some(reason)) =
                    self.call(frames.tab, outer, None, Query::Expose { index }).await
            {
                return Some(reason);
            }
            inner = outer;
        }
        None
    }

    /// A frame remembers its focus after losing it, so the search goes from the top down.
    async fn focused_frame<'a>(&self, frames: &'a Frames) -> &'a Readable {
        let mut outer = frames.top();
        'down: loop {
            let inside = |frame: &&Readable| frame.frame.parent == Some(outer.frame.id);
            let inner: Vec<&Readable> = frames.readable.iter().filter(inside).collect();
            let place = if inner.is_empty() { None } else { self.place(frames, outer).await };
            let Some(place) = place.filter(|place| place.focus_inside) else { return outer };
            for frame in inner {
                if self
                    .place(frames, frame)
                    .await
                    .is_some_and(|own| own.index == place.focused_index)
                {
                    outer = frame;
                    continue 'down;
                }
            }
            return outer;
        }
    }

    async fn place(&self, frames: &Frames, frame: &Readable) -> Option<Place> {
        self.call(frames.tab, frame, None, Query::Place).await.ok()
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
