//! The walk at text, a picture or a frame.

use super::{MOST_TEXT_BYTES, Walker};
use crate::dom::{self, Flat, Loose, Rect};
use crate::see::role::Tag;
use crate::see::visible::Place;
use crate::see::{Origin, control, legible, name, stand_in};
use lopper_protocol::outline::shorten;
use lopper_protocol::page::{Gap, Node, Role};
use lopper_protocol::redact;

impl Walker {
    pub(super) fn text(&mut self, text: &web_sys::Node) {
        self.words(&text.node_value().unwrap_or_default(), || dom::contents_rect(text));
    }

    /// The words of `::before` or `::after`, which have no box that could be asked for.
    pub(super) fn generated(&mut self, tag: &Tag, which: &str) {
        if self.signs.worded.has(&tag.element) && self.level().shown {
            let (text, rect) = (name::generated(&tag.element, which), self.level().rect());
            self.words(&format!(" {text} "), || rect);
        }
    }

    pub(super) fn gauge(&mut self, tag: &Tag) {
        let (value, most) = (tag.element.number("value"), tag.element.number("max"));
        if tag.has("value") && self.level().shown {
            let rect = self.level().rect();
            self.words(&format!(" {}% ", (value / most * 100.0) as i32), || rect);
        }
    }

    fn words(&mut self, data: &str, rect: impl FnOnce() -> Rect) {
        let verbatim = self.look.prose && self.levels.iter().any(|level| level.tag.name == "pre");
        let name = match verbatim {
            true => name::verbatim(data),
            false => redact::one_line(data),
        };
        let space = |spaced: bool| if spaced && !verbatim { Gap::Space } else { Gap::None };
        self.gap = self.gap.max(space(data.starts_with(char::is_whitespace)));
        if name.is_empty() {
            return;
        }
        let rect = rect();
        let place = self.locate(rect, false);
        let blank = verbatim && name.trim().is_empty();
        if !blank
            && (matches!(place, Place::Nowhere | Place::Clipped)
                || !legible::is_legible(&self.levels, rect))
        {
            return;
        }
        let inline = self.levels.iter().rev().take_while(|level| !level.is_block);
        let styled =
            inline.filter(|_| self.look.prose && !verbatim).find_map(|level| {
                match level.tag.name.as_str() {
                    "code" | "kbd" | "samp" | "tt" => Some(Role::Code),
                    "strong" | "b" => Some(Role::Strong),
                    "em" => Some(Role::Emphasis),
                    _ => None,
                }
            });
        let name = shorten(&name, MOST_TEXT_BYTES / 4);
        self.text_bytes += name.len();
        let origin = Origin { labelling: self.level().labelling, ..Origin::default() };
        self.push(
            Node { role: styled.unwrap_or_default(), name, ..Node::default() },
            rect,
            place,
            origin,
        );
        self.gap = space(data.ends_with(char::is_whitespace));
    }

    pub(super) fn picture(&mut self, tag: &Tag, alt: String, unreadable: bool, kind: &str) {
        let label = name::clean(&name::given(tag));
        let name = shorten(&if label.is_empty() { name::clean(&alt) } else { label }, 200);
        let rect = self.level().rect();
        let place = self.locate(rect, true);
        let mut node = match () {
            () if !self.level().shown || place == Place::Nowhere || !rect.spans(8.0) => return,
            () if unreadable => {
                Node { role: Role::Graphic, name, input: Some(kind.into()), ..Node::default() }
            }
            () if stand_in::says_something(&name) => {
                Node { role: Role::Img, name, ..Node::default() }
            }
            () => return,
        };
        node.url = (self.look.urls && tag.name == "img")
            .then(|| control::address(&tag.element.string("src")));
        self.gap = self.gap.max(Gap::Space);
        self.push(node, rect, place, Origin::default());
        self.gap = Gap::Space;
    }

    /// Its icon is all that it says. Even an empty cell keeps its neighbours in their columns.
    pub(super) fn wordless_cell(&mut self, cell: &Tag) {
        if cell.element.find("i,svg,[class*=icon]").is_some_and(|icon| icon.is_seen()) {
            self.picture(cell, stand_in::icon(cell), false, "picture");
        }
        self.place();
    }

    pub(super) fn frame(&mut self, tag: &Tag) {
        let rect = self.level().rect();
        let place = self.locate(rect, true);
        if !self.level().shown || place == Place::Nowhere || !rect.spans(8.0) {
            return;
        }
        let node = Node {
            role: Role::Iframe,
            name: name::of(tag, Role::Textbox).text,
            url: Some(control::address(&tag.element.string(if tag.name == "object" {
                "data"
            } else {
                "src"
            }))),
            frame_index: crate::frame_index(&dom::window(), &tag.element.property("contentWindow")),
            ..Node::default()
        };
        self.gap = Gap::Line;
        self.push(node, rect, place, Origin::default());
        self.gap = Gap::Line;
    }
}
