//! Whether a person can see a box: clipping and scrolling.

use super::role::Tag;
use crate::dom::{Flat, Loose, Rect, Style};
use lopper_protocol::page::Block;
use std::cell::OnceCell;

/// An element that the walk is inside. What is dear to ask the browser is asked once, if at all.
pub struct Level {
    pub tag: Tag,
    pub style: Style,
    /// Where this element and all around it overlap: nothing in here is clipped.
    pub inside: Rect,
    /// `visibility` lets the element's own text show.
    pub shown: bool,
    pub cursor: Cursor,
    pub is_block: bool,
    pub labelling: bool,
    /// Transparent until the pointer is near, which leaves its controls within reach.
    pub revealed: bool,
    /// Indices in the trail and among the blocks, given once the element holds a node.
    pub placed: Option<(u32, u32)>,
    pub facts: Facts,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cursor {
    Plain,
    Hand,
    Grip,
    Crosshair,
}

#[derive(Default)]
pub struct Facts {
    pub rect: OnceCell<Rect>,
    position: OnceCell<String>,
    overflow: OnceCell<[Overflow; 2]>,
    pub paint: super::legible::Paint,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    OnScreen,
    /// Scrolling brings it into view.
    OffScreen,
    /// Outside a box that hides its overflow, and that only a script may scroll.
    Clipped,
    Nowhere,
}

#[derive(Clone, Copy, PartialEq)]
enum Overflow {
    Visible,
    Scrolls,
    Hidden,
}

impl Level {
    pub fn block(&self, parent: u32) -> Block {
        use lopper_protocol::page::BlockKind::*;
        // A site's navigation often has the role of a menu, and is no more open than any list.
        let stays = || {
            self.tag.get("aria-expanded") == "false"
                || (self.tag.aria_role() == "menu"
                    && matches!(self.position(), "static" | "relative")
                    && self.tag.element.is(":is(nav,aside) *"))
        };
        let kind =
            Some(self.tag.block_kind()).filter(|&kind| kind != Menu || !stays()).unwrap_or(List);
        let named = matches!(kind, Dialog | Menu | Form | Group | Navigation | Table);
        let name =
            if named { super::name::clean(&super::name::given(&self.tag)) } else { String::new() };
        let span = |name: &str| self.tag.get(name).parse().unwrap_or(1u16).clamp(1, 100);
        let span = Some((span("colspan"), span("rowspan"))).filter(|&span| span != (1, 1));
        Block {
            parent,
            kind,
            shape: self.tag.shape(),
            name: lopper_protocol::outline::shorten(&name, 80),
            span,
        }
    }

    pub fn rect(&self) -> Rect {
        *self.facts.rect.get_or_init(|| self.tag.element.rect())
    }

    fn position(&self) -> &str {
        self.facts.position.get_or_init(|| self.style.get("position"))
    }

    fn contains_paint(&self) -> bool {
        let contain = self.style.get("contain");
        ["paint", "strict", "content"].iter().any(|kind| contain.contains(kind))
    }

    fn overflow(&self) -> [Overflow; 2] {
        *self.facts.overflow.get_or_init(|| {
            ["overflow-x", "overflow-y"].map(|axis| match self.style.get(axis).as_str() {
                "auto" | "scroll" if self.is_block => Overflow::Scrolls,
                "hidden" | "clip" if self.is_block || self.style.display() != "inline" => {
                    Overflow::Hidden
                }
                _ if self.is_block && self.contains_paint() => Overflow::Hidden,
                _ => Overflow::Visible,
            })
        })
    }
}

/// Where a box inside the innermost level is, or that level's `own` box, which it cannot clip.
/// `origin` is the document's corner in the viewport.
pub fn locate(
    levels: &[Level],
    rect: Rect,
    own: bool,
    viewport: Rect,
    origin: (f64, f64),
) -> Place {
    let (mut part, mut reach) = (rect, rect);
    let mut place = Place::OnScreen;
    let unclipped = levels.last().is_none_or(|level| level.inside.grown(1.0).overlap(rect) == rect);
    // The root's and the body's overflow is the viewport's, which a dialog may have locked.
    let around = if unclipped { &[] } else { levels.get(2..).unwrap_or_default() };
    let mut escaping = false;
    for (depth, level) in around.iter().rev().enumerate() {
        let position = level.position();
        if escaping && position == "static" && level.style.get("transform") == "none" {
            continue;
        }
        let [across, down] =
            if own && depth == 0 { [Overflow::Visible; 2] } else { level.overflow() };
        let mut port = Rect::EVERYWHERE;
        if across != Overflow::Visible {
            (port.left, port.right) = (level.rect().left, level.rect().right);
        }
        if down != Overflow::Visible {
            (port.top, port.bottom) = (level.rect().top, level.rect().bottom);
        }
        if !port.spans(3.0) {
            return Place::Nowhere;
        }
        let within = reach.overlap(port);
        part = part.overlap(port);
        if within.spans(1.0) {
            reach = within;
        } else {
            let (overflow, roomy) =
                if within.width() < 1.0 { (across, false) } else { (down, port.height() >= 200.0) };
            // Nothing scrolls above a pane's top, unless it grows upwards as a chat does.
            let top = || level.rect().top - level.tag.element.number("scrollTop");
            let upwards = || level.style.get("flex-direction").ends_with("reverse");
            if down == Overflow::Scrolls
                && reach.bottom < port.top
                && reach.bottom < top()
                && !upwards()
            {
                return Place::Nowhere;
            }
            if overflow == Overflow::Hidden && !roomy {
                place = Place::Clipped;
            }
            reach = level.rect();
        }
        escaping = position == "absolute";
        if position == "fixed" {
            if !reach.overlap(viewport).spans(1.0) {
                return Place::Nowhere;
            }
            break;
        }
    }
    let rtl = || levels.first().is_some_and(|root| root.style.get("direction") == "rtl");
    if reach.bottom <= origin.1
        || (reach.right <= origin.0 && !(rtl() && reach.right > -3000.0))
        || reach.left > viewport.right + 8000.0
    {
        Place::Nowhere
    } else if place == Place::OnScreen && !part.overlap(viewport).spans(3.0) {
        Place::OffScreen
    } else {
        place
    }
}
