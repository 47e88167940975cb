//! Puts each frame's page in its frame's place.

use super::frames::Frames;
use crate::guard::challenge;
use crate::guard::site::Site;
use lopper_protocol::content::Seen;
use lopper_protocol::extension::FrameId;
use lopper_protocol::page::{Block, BlockKind, Gap, Node, Page, Role};
use lopper_protocol::redact;

/// `seen` begins with the top frame. A frame that is not read stays a node, whose value says why.
pub fn merge(frames: &Frames, mut seen: Vec<(FrameId, Seen)>) -> Page {
    let (id, top) = seen.remove(0);
    splice(frames, id, top, &mut seen)
}

fn splice(frames: &Frames, id: FrameId, own: Seen, others: &mut Vec<(FrameId, Seen)>) -> Page {
    let mut page = own.page;
    page.nodes.iter_mut().for_each(|node| node.document = own.document);
    if page.nodes.iter().all(|node| node.role != Role::Iframe) {
        return page;
    }
    for mut node in std::mem::take(&mut page.nodes) {
        if node.role != Role::Iframe {
            page.nodes.push(node);
            continue;
        }
        let Some(at) = inside(frames, id, &node, others) else {
            explain(frames, id, &mut node);
            page.nodes.push(node);
            continue;
        };
        let (inner_id, inner) = others.remove(at);
        let mut inner = splice(frames, inner_id, inner, others);
        let first = page.blocks.len() as u32;
        inner.blocks.iter_mut().for_each(|block| block.parent += first);
        if let Some(root) = inner.blocks.first_mut() {
            *root = Block {
                parent: node.block,
                kind: BlockKind::Frame,
                name: node.name.clone(),
                ..Block::default()
            };
        }
        page.blocks.append(&mut inner.blocks);
        for (at, mut inner) in inner.nodes.into_iter().enumerate() {
            inner.block += first;
            inner.on_screen &= node.on_screen;
            inner.change = inner.change.or(node.change);
            inner.gap = if at == 0 { Gap::Line } else { inner.gap };
            page.nodes.push(inner);
        }
        page.elements += inner.elements;
        page.blocked += inner.blocked;
        page.partial |= inner.partial;
        page.cut = page.cut.or(inner.cut);
    }
    page
}

/// Which of the frames that were read is the one in this element. A frame in a shadow root has
/// no index, and is known by its address and size.
fn inside(
    frames: &Frames,
    parent: FrameId,
    element: &Node,
    others: &[(FrameId, Seen)],
) -> Option<usize> {
    let fit = |(at, (id, seen)): (usize, &(FrameId, Seen))| {
        let frame = &frames.get(*id)?.frame;
        let elsewhere = element
            .url
            .as_deref()
            .is_some_and(|url| !url.is_empty() && url != redact::url(&frame.url));
        let misfit =
            (seen.size.0 - element.bounds[2]).abs() + (seen.size.1 - element.bounds[3]).abs();
        let possible = frame.parent == Some(parent) && seen.frame_index == element.frame_index;
        (possible && (element.frame_index.is_some() || misfit < 60))
            .then_some((elsewhere, misfit, at))
    };
    others.iter().enumerate().filter_map(fit).min().map(|(.., at)| at)
}

fn explain(frames: &Frames, parent: FrameId, element: &mut Node) {
    let source = element.url.take().unwrap_or_default();
    let mut barred = frames.barred.iter().filter(|frame| frame.parent == Some(parent));
    let same_site = barred.clone().find(|frame| Site::of(&frame.url) == Site::of(&source));
    let frame = same_site.or_else(|| barred.next().filter(|_| barred.next().is_none()));
    let url = frame.map_or(source.as_str(), |frame| &frame.url);
    element.value = Some(match Site::of(url) {
        _ if challenge::is_widget(url) || challenge::is_widget(&source) => {
            challenge::WIDGET.to_owned()
        }
        Some(site) if frame.is_some() => format!("{site} is not allowed"),
        _ => "not readable".to_owned(),
    });
}
