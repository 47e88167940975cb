//! Whether a person can see a box: clipping, scrolling, fading and colour.

use super::role::Tag;
use crate::dom::{Flat, Loose, Rect, Style};
use lopper_protocol::page::Block;
use std::cell::OnceCell;
use web_sys::Element;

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
    faded: OnceCell<bool>,
    colour: OnceCell<Option<Colour>>,
    background: OnceCell<Option<Colour>>,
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

type Colour = [f64; 4];

const ERASERS: &[&str] = &[
    "hidden",
    "inset(50%",
    "inset(100%",
    "circle(0px",
    "circle(0%",
    "opacity(0)",
    "rect(0px, 0px, 0px, 0px)",
    "rect(1px, 1px, 1px, 1px)",
];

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

    fn overflow(&self) -> [Overflow; 2] {
        *self.facts.overflow.get_or_init(|| {
            ["overflow-x", "overflow-y"].map(|axis| match self.style.get(axis).as_str() {
                "auto" | "scroll" if self.is_block => Overflow::Scrolls,
                "hidden" | "clip" if self.is_block || self.style.display() != "inline" => {
                    Overflow::Hidden
                }
                _ => Overflow::Visible,
            })
        })
    }

    fn faded(&self) -> bool {
        *self.facts.faded.get_or_init(|| {
            let style = &self.style;
            let effects = || {
                style.clip_path() + &style.filter() + &style.clip() + &style.content_visibility()
            };
            let erased = || {
                let effects = effects();
                ERASERS.iter().any(|eraser| effects.contains(eraser))
            };
            style.opacity().parse::<f32>().is_ok_and(|opacity| opacity < 0.1)
                || ((self.is_block || self.tag.has("style")) && erased())
        })
    }

    /// The background colour, unless it lets through all that is behind it.
    fn background(&self) -> Option<Colour> {
        *self.facts.background.get_or_init(|| background(&self.style))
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

/// Whether the innermost level's text stands out from what is behind it.
pub fn is_legible(levels: &[Level], rect: Rect) -> bool {
    let Some(own) = levels.last() else { return false };
    if rect.height() < 4.0 || rect.width() < 1.0 || levels.iter().rev().any(Level::faded) {
        return false;
    }
    let Some(colour) = *own.facts.colour.get_or_init(|| parse(&own.style.color())) else {
        return true;
    };
    let behind = levels.iter().rposition(|level| level.background().is_some());
    let blends = match behind.and_then(|at| levels[at].background()) {
        Some(background) => background[3] > 0.9 && alike(colour, background),
        None => alike(colour, [255.0; 4]) && !own.style.get("color-scheme").contains("dark"),
    };
    if !blends && colour[3] >= 0.1 {
        return true;
    }
    let between = &levels[behind.unwrap_or(0)..];
    let painted_apart = |level: &Level| level.style.get("background-clip").contains("text");
    own.style.get("text-shadow") != "none"
        || own.tag.element.is("svg *")
        || between.iter().rev().take(3).any(painted_apart)
        || (colour[3] >= 0.1 && between.iter().any(|level| has_picture(&level.style)))
        || (colour[3] >= 0.1
            && between
                .iter()
                .rev()
                .take(8)
                .any(|level| has_underlay(&level.tag.element, &own.tag.element, rect)))
}

/// Light text often lies over a picture or a shade that is not around it but beside it.
fn has_underlay(around: &Element, text: &Element, rect: Rect) -> bool {
    let painted = |style: &Style| background(style).is_some() || has_picture(style);
    let pseudo = |which| {
        let style = around.pseudo(which);
        style.get("content") != "none" && painted(&style)
    };
    let under = |child: &Element| {
        child.rect().overlap(rect).area() > rect.area() / 2.0
            && !child.contains(Some(text))
            && (child.is("img,video,canvas,svg,picture,:has(img,video,canvas,svg)")
                || painted(&child.computed()))
    };
    pseudo("::before")
        || pseudo("::after")
        || around.children().items::<Element>().iter().take(20).any(under)
}

/// A colour in a notation that is not read here counts as half clear, which blends with nothing.
fn background(style: &Style) -> Option<Colour> {
    Some(parse(&style.background_color()).unwrap_or([0.5; 4])).filter(|colour| colour[3] >= 0.1)
}

fn has_picture(style: &Style) -> bool {
    style.get("background-image") != "none"
}

fn alike(one: Colour, other: Colour) -> bool {
    (0..3).all(|channel| (one[channel] - other[channel]).abs() <= 12.0)
}

fn parse(colour: &str) -> Option<Colour> {
    let inner = colour.strip_prefix("rgb")?.trim_start_matches(['a', '(']).trim_end_matches(')');
    let mut parts = inner.split(',').map(|part| part.trim().parse::<f32>().ok().map(f64::from));
    Some([parts.next()??, parts.next()??, parts.next()??, parts.next().unwrap_or(Some(1.0))?])
}
