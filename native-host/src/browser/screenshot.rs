//! A picture of the working tab, with secrets and the frames that may not be read painted over.

use super::frames::Frames;
use crate::fail;
use crate::guard::sites::Right;
use crate::host::Session;
use anyhow::Result;
use futures_util::future::join_all;
use lopper_protocol::content::{Exposure, Query};
use lopper_protocol::extension::{FrameId, Order};
use lopper_protocol::report::Screenshot;
use std::collections::HashMap;

/// The page must be the same before and after the picture, or the masks might miss.
const ATTEMPTS: usize = 3;

#[derive(PartialEq)]
struct Masks {
    document: u32,
    size: (i32, i32),
    boxes: Vec<[i32; 4]>,
}

impl Session {
    pub async fn screenshot(&self) -> Result<Screenshot> {
        // The extension holds one picture at a time.
        static CAMERA: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
        let _camera = CAMERA.lock().await;
        let tab = self.tab().await?;
        for _ in 0..ATTEMPTS {
            let before = self.masks(&self.frames(tab, Right::Read).await?).await?;
            self.host.link.order::<()>(Order::Capture { tab }).await?;
            if before == self.masks(&self.frames(tab, Right::Read).await?).await? {
                let masked = before.boxes.len() as u32;
                let develop = Order::Develop { size: before.size, masks: before.boxes };
                return Ok(Screenshot { tab, masked, png: self.host.link.order(develop).await? });
            }
        }
        fail!(Failed, "what must be masked keeps moving, so no picture was taken; try again later")
    }

    async fn masks(&self, frames: &Frames) -> Result<Masks> {
        let ask = |frame| self.call::<Exposure>(frames.tab, frame, None, Query::Exposure);
        let mut answers = join_all(frames.readable.iter().map(ask)).await.into_iter();
        let top = answers.next().transpose()?.unwrap_or_default();
        // A frame shows only if all inside it may be seen, since a transform could move any part.
        let mut clear: HashMap<FrameId, Vec<u32>> = HashMap::new();
        for (inner, answer) in frames.readable[1..].iter().zip(answers).rev() {
            let Ok(exposure) = answer else { continue };
            if hidden(&exposure, clear.get(&inner.frame.id)).is_empty() {
                let parent = inner.frame.parent.unwrap_or_default();
                clear.entry(parent).or_default().extend(exposure.frame_index);
            }
        }
        Ok(Masks { document: top.document, size: top.size, boxes: hidden(&top, clear.get(&0)) })
    }
}

/// A document's secrets, and its frames other than those with these indices.
fn hidden(exposure: &Exposure, clear: Option<&Vec<u32>>) -> Vec<[i32; 4]> {
    let is_clear =
        |index: &Option<u32>| index.zip(clear).is_some_and(|(at, all)| all.contains(&at));
    let frames = exposure.frames.iter().filter(|(index, _)| !is_clear(index));
    exposure.secrets.iter().copied().chain(frames.map(|(_, bounds)| *bounds)).collect()
}
