//! One pass over the flat tree, which collects the visible text and controls.

mod content;
mod controls;

use super::role::Tag;
use super::signs::{self, Signs};
use super::visible::{self, Cursor, Facts, Level, Place};
use super::{Origin, Sight, overlay};
use crate::dom::{self, Flat, Loose, Rect};
use crate::verify::watch;
use lopper_protocol::content::Look;
use lopper_protocol::page::{Block, BlockKind, Gap, Node};
use wasm_bindgen::JsCast;
use web_sys::Element;

const MOST_ELEMENTS: u32 = 400_000;
const MOST_DEPTH: usize = 600;
const MOST_TEXT_BYTES: usize = 16 << 20;
/// A larger page is walked only near the screen, unless the whole is asked for.
const LARGE_PAGE: u32 = 6000;
const MIDDLING_PAGE: u32 = 1200;
/// An inline box that is taller than this, and has several parts, is no piece of a line.
const CARD_HEIGHT: f64 = 56.0;

pub fn walk(look: Look) -> Sight {
    let (document, window) = (dom::document(), dom::window());
    let elements = document.get_elements_by_tag_name("*").length();
    let partial = !look.whole && elements > if look.glance { MIDDLING_PAGE } else { LARGE_PAGE };
    let mut walker = Walker {
        look,
        viewport: dom::viewport(),
        origin: (-window.number("scrollX"), -window.number("scrollY")),
        floating: partial.then(overlay::on_top),
        focused: dom::focused(),
        ..Walker::default()
    };
    walker.sight.page.blocks.push(Block::default());
    (walker.sight.page.elements, walker.sight.page.partial) = (elements, partial);
    if let Some(root) = document.document_element() {
        walker.signs = signs::gather(&root, partial);
        walker.element(&root);
    }
    walker.sight
}

#[derive(Default)]
struct Walker {
    look: Look,
    sight: Sight,
    levels: Vec<Level>,
    viewport: Rect,
    origin: (f64, f64),
    /// In a walk near the screen, the elements on screen whose ancestors may lie far off it.
    floating: Option<js_sys::Set>,
    signs: Signs,
    focused: Option<Element>,
    /// What has come between the last node and the next.
    gap: Gap,
    visited: u32,
    text_bytes: usize,
}

impl Walker {
    fn element(&mut self, element: &Element) {
        self.visited += 1;
        let limit = match () {
            () if self.visited > MOST_ELEMENTS => Some(format!("{MOST_ELEMENTS} elements")),
            () if self.levels.len() > MOST_DEPTH => Some(format!("{MOST_DEPTH} levels of nesting")),
            () if self.text_bytes > MOST_TEXT_BYTES => Some("16 MiB of text".to_owned()),
            () => None,
        };
        if limit.is_some() {
            self.sight.page.cut = limit;
            return;
        }
        let Some(level) = self.enter(element) else { return };
        let is_block = level.is_block;
        self.levels.push(level);
        if is_block {
            self.gap = Gap::Line;
        }
        self.classify();
        if is_block {
            self.gap = Gap::Line;
        }
        self.levels.pop();
    }

    /// The element as a level of the walk, unless nothing in it can be seen.
    fn enter(&mut self, element: &Element) -> Option<Level> {
        let rect = self.floating.as_ref().map(|_| element.rect());
        if let (Some(floating), Some(rect)) = (&self.floating, rect) {
            let near = rect.overlap(self.viewport.grown(self.viewport.height())).spans(0.0);
            if !near && rect.height() > 0.0 && !floating.has(element) {
                return None;
            }
        }
        let (seen, style) = (element.is_seen(), element.computed());
        let display = style.display();
        if display == "none" {
            return None;
        }
        let tag = Tag::of(element);
        let shown = seen || style.get("visibility") == "visible";
        let revealed = !seen
            && (self.levels.last().is_some_and(|level| level.revealed)
                || self.signs.revealed.has(element));
        if !seen
            && display != "contents"
            && (!element.has_box() || (shown && !revealed && !is_styled_over(&tag)))
        {
            return None;
        }

        let is_block =
            !display.starts_with("inline") && display != "contents" && !display.starts_with("ruby");
        if display.starts_with("inline-") {
            self.gap = self.gap.max(Gap::Space);
        }
        let around = self.levels.last();
        let inside = around.map_or(Rect::EVERYWHERE, |level| level.inside);
        let boxed = display != "inline" && display != "contents";
        let facts = Facts::default();
        let own = || *facts.rect.get_or_init(|| rect.unwrap_or_else(|| element.rect()));
        let is_card = display.starts_with("inline-")
            && own().height() > CARD_HEIGHT
            && element.child_element_count() > 1;
        Some(Level {
            inside: if boxed { inside.overlap(own()) } else { inside },
            cursor: match style.cursor().as_str() {
                "pointer" => Cursor::Hand,
                "grab" | "move" => Cursor::Grip,
                "crosshair" => Cursor::Crosshair,
                _ => Cursor::Plain,
            },
            labelling: around.is_some_and(|level| level.labelling),
            is_block: is_block || is_card || (boxed && tag.block_kind() != BlockKind::Plain),
            placed: None,
            revealed,
            facts,
            tag,
            style,
            shown,
        })
    }

    fn children(&mut self, tag: &Tag) {
        let element = &tag.element;
        let is_picture =
            matches!(tag.name.as_str(), "img" | "canvas" | "video" | "embed" | "object" | "svg");
        let large = is_picture && self.level().rect().area() > 20_000.0;
        match tag.name.as_str() {
            "br" => self.gap = Gap::Line,
            "iframe" | "frame" => self.frame(tag),
            "object" if element.property("contentWindow").is_object() => self.frame(tag),
            "progress" | "meter" => self.gauge(tag),
            "img" => {
                self.picture(tag, tag.get("alt"), large && !tag.has("alt"), "picture");
                self.image_map(tag);
            }
            "canvas" | "video" | "embed" | "object" => {
                self.picture(tag, String::new(), large, &tag.name)
            }
            "svg" if element.find("text,a,foreignObject").is_none() => {
                let title = element.find(":scope > title").and_then(|title| title.text_content());
                self.picture(tag, title.unwrap_or_default(), large, "drawing");
            }
            "script" | "style" | "noscript" | "audio" | "title" | "desc" | "defs" => {}
            _ if tag.get("hidden") == "until-found" => {}
            _ => {
                if tag.name == "svg" {
                    self.picture(tag, String::new(), large, "chart");
                }
                let root = dom::shadow_root(element, &tag.name);
                if let Some(root) = &root {
                    watch::observe(root);
                    self.sight.page.elements +=
                        root.query_selector_all("*").map_or(0, |all| all.length());
                }
                let shows_text = self.level().shown && (tag.name != "details" || tag.has("open"));
                self.generated(tag, "::before");
                for child in dom::children(element, &tag.name, root) {
                    match child.node_type() {
                        web_sys::Node::ELEMENT_NODE => self.element(child.unchecked_ref()),
                        web_sys::Node::TEXT_NODE if shows_text => self.text(&child),
                        _ => {}
                    }
                    if self.visited > MOST_ELEMENTS {
                        break;
                    }
                }
                self.generated(tag, "::after");
                if self.level().placed.is_none()
                    && (matches!(tag.name.as_str(), "td" | "th")
                        || tag.aria_role().ends_with("cell"))
                {
                    self.wordless_cell(tag);
                }
            }
        }
    }

    fn locate(&self, rect: Rect, own: bool) -> Place {
        visible::locate(&self.levels, rect, own, self.viewport, self.origin)
    }

    fn push(&mut self, mut node: Node, rect: Rect, place: Place, mut origin: Origin) {
        (origin.holder, node.block) = self.place();
        let bounds =
            [rect.left - self.origin.0, rect.top - self.origin.1, rect.width(), rect.height()];
        node.bounds = bounds.map(|pixels| pixels.round() as i32);
        (node.on_screen, node.gap) = (place == Place::OnScreen, self.gap);
        self.sight.page.nodes.push(node);
        self.sight.origins.push(origin);
    }

    /// Enters the open elements in the trail and the blocks, which so hold only what has nodes.
    fn place(&mut self) -> (u32, u32) {
        let known = self.levels.iter().rposition(|level| level.placed.is_some());
        let mut placed = known.and_then(|at| self.levels[at].placed).unwrap_or_default();
        for level in &mut self.levels[known.map_or(0, |at| at + 1)..] {
            self.sight.trail.push((level.tag.element.clone(), placed.0));
            placed.0 = self.sight.trail.len() as u32 - 1;
            if level.is_block {
                self.sight.page.blocks.push(level.block(placed.1));
                placed.1 = self.sight.page.blocks.len() as u32 - 1;
            }
            level.placed = Some(placed);
        }
        placed
    }

    fn level(&self) -> &Level {
        self.levels.last().expect("inside an element")
    }
}

/// A native control made transparent, so that the page's own drawing of it shows through.
fn is_styled_over(tag: &Tag) -> bool {
    let over = matches!(tag.input_type().as_str(), "checkbox" | "radio" | "file" | "range")
        || tag.name == "select"
        || (tag.name == "input" && tag.aria_role() == "combobox");
    over && tag.element.flat_parent().is_some_and(|parent| parent.is_seen())
}
