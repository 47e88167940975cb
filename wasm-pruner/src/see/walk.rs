//! One pass over the flat tree, which collects the visible text and controls.

use super::role::{self, Tag};
use super::signs::{self, Signs};
use super::visible::{self, Facts, Level, Place};
use super::{Origin, Sight, control, name, overlay, stand_in};
use crate::dom::{self, Flat, Loose, Rect};
use crate::verify::watch;
use lopper_protocol::content::Look;
use lopper_protocol::outline::shorten;
use lopper_protocol::page::{Block, BlockKind, Gap, Node, Role, State};
use lopper_protocol::redact;
use wasm_bindgen::JsCast;
use web_sys::Element;

const MOST_ELEMENTS: u32 = 400_000;
const MOST_DEPTH: usize = 600;
const MOST_TEXT_BYTES: usize = 16 << 20;
/// A larger page is walked only near the screen, unless the whole is asked for.
const LARGE_PAGE: u32 = 6000;
const MIDDLING_PAGE: u32 = 1200;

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
        Some(Level {
            inside: if boxed { inside.overlap(own()) } else { inside },
            pointer: matches!(style.cursor().as_str(), "pointer" | "grab" | "move"),
            labelling: around.is_some_and(|level| level.labelling),
            is_block: is_block || (boxed && tag.block_kind() != BlockKind::Plain),
            placed: None,
            revealed,
            facts,
            tag,
            style,
            shown,
        })
    }

    fn classify(&mut self) {
        let level = self.level();
        let tag = level.tag.clone();
        if !level.shown {
            return self.children(&tag);
        }
        if let Some(role) = tag.control_role() {
            if role == Role::Combobox
                && !tag.is_native_field()
                && tag.element.find("input").is_some()
            {
                return self.children(&tag);
            }
            let inner = || tag.element.find_all(role::CONTROLS).iter().any(Flat::is_seen);
            let nests = !tag.is_native_field()
                && !role.is_field()
                && tag.element.first_element_child().is_some()
                && inner();
            if nests {
                return self.container(&tag, role);
            }
            if tag.name != "input" || label_standing_for(&tag.element).is_none() {
                self.control(&tag, role, None);
            }
            return;
        }
        if tag.name == "label"
            && let Some(field) = tag.element.element("control")
        {
            let input = Tag::of(&field);
            if let Some(role) = input
                .control_role()
                .filter(|_| label_standing_for(&field).as_ref() == Some(&tag.element))
            {
                self.control(&input, role, Some(field));
            }
            self.levels.last_mut().expect("inside an element").labelling = true;
            return self.children(&tag);
        }
        if self.takes_clicks(&tag) {
            self.container(&tag, Role::Generic)
        } else {
            self.children(&tag)
        }
    }

    fn takes_clicks(&self, tag: &Tag) -> bool {
        let [.., around, level] = &self.levels[..] else { return false };
        if level.labelling || tag.name == "body" {
            return false;
        }
        // A listener on a large box most likely serves the controls inside it.
        let heard = || {
            self.signs.heard.has(&tag.element)
                && (level.rect().height() < 100.0 || tag.element.find(role::CONTROLS).is_none())
        };
        let focusable =
            || tag.get("tabindex") == "0" && level.rect().height() < 80.0 && tag.name != "pre";
        let signs = (level.pointer && !around.pointer)
            || tag.has_handler()
            || self.signs.pointed.has(&tag.element)
            || (!level.pointer && heard())
            || focusable();
        signs && level.rect().area() < self.viewport.area() * 0.6
    }

    /// A control whose content is walked too, since it may hold more than its name.
    fn container(&mut self, tag: &Tag, role: Role) {
        let at = self.sight.page.nodes.len();
        if !self.control(tag, role, None) {
            return self.children(tag);
        }
        self.gap = Gap::Line;
        self.children(tag);
        let mut icons = Vec::new();
        if self.sight.page.nodes.len() > at + 3 {
            icons = self.icons_in(tag, at);
        }
        super::tidy::absorb(&mut self.sight.page.nodes, &mut self.sight.origins, at);
        for icon in icons {
            if let Some(level) = self.enter(&icon) {
                self.levels.push(level);
                self.control(&Tag::of(&icon), Role::Generic, None);
                self.levels.pop();
            }
        }
        self.gap = self.gap.max(Gap::Space);
    }

    /// A clickable row hands its cursor down, so its own little buttons show only as empty boxes.
    fn icons_in(&self, tag: &Tag, start: usize) -> Vec<Element> {
        let listed: Vec<&Element> = (start + 1..self.sight.origins.len())
            .filter(|&at| self.sight.page.nodes[at].role.is_control())
            .map(|at| self.sight.holder(at))
            .collect();
        let mut icons = tag.element.find_all(":is(i,span):empty,svg");
        icons.retain(|icon| {
            let rect = icon.rect();
            let named =
                || !stand_in::words(&Tag::of(icon), &stand_in::icon(&Tag::of(icon))).is_empty();
            let worded =
                |near: web_sys::Node| near.node_value().is_some_and(|text| !text.trim().is_empty());
            let decorates =
                [icon.previous_sibling(), icon.next_sibling()].into_iter().flatten().any(worded);
            !decorates
                && rect.spans(8.0)
                && rect.area() < 1600.0
                && !listed.iter().any(|control| control.holds(icon))
                && named()
        });
        icons
    }

    fn control(&mut self, tag: &Tag, role: Role, proxied: Option<Element>) -> bool {
        let level = self.level();
        let rect = if level.rect().spans(1.0) { level.rect() } else { level.tag.element.extent() };
        let place = self.locate(rect, true);
        // An input that grows as it is typed in starts as a sliver.
        let sliver = role.is_field() && rect.height() >= 1.0 && tag.has("role");
        if place == Place::Nowhere || !(rect.spans(2.0) || sliver || proxied.is_some()) {
            return false;
        }
        let (mut node, stand_in) = control::describe(tag, role, self.look);
        if self.focused.as_ref() == Some(&tag.element) {
            node.states.push(State::Focused);
        }
        self.push(node, rect, place, Origin { proxied, stand_in, ..Origin::default() });
        self.gap = Gap::None;
        true
    }

    fn children(&mut self, tag: &Tag) {
        let element = &tag.element;
        let is_picture =
            matches!(tag.name.as_str(), "img" | "canvas" | "video" | "embed" | "object" | "svg");
        let large = is_picture && self.level().rect().area() > 20_000.0;
        match tag.name.as_str() {
            "br" => self.gap = Gap::Line,
            "iframe" | "frame" => self.frame(tag),
            "img" => self.picture(tag, tag.get("alt"), large && !tag.has("alt"), "picture"),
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
                // An empty cell keeps its neighbours in their columns.
                if matches!(tag.name.as_str(), "td" | "th") || tag.aria_role().ends_with("cell") {
                    self.place();
                }
            }
        }
    }

    fn text(&mut self, text: &web_sys::Node) {
        let data = text.node_value().unwrap_or_default();
        let verbatim = self.look.prose && self.levels.iter().any(|level| level.tag.name == "pre");
        let name = match verbatim {
            true => {
                data.chars().filter(|&c| redact::is_visible(c) || c == '\n' || c == '\t').collect()
            }
            false => redact::one_line(&data),
        };
        let space = |spaced: bool| if spaced && !verbatim { Gap::Space } else { Gap::None };
        self.gap = self.gap.max(space(data.starts_with(char::is_whitespace)));
        if name.is_empty() {
            return;
        }
        let rect = dom::contents_rect(text);
        let place = self.locate(rect, false);
        let blank = verbatim && name.trim().is_empty();
        if !blank
            && (matches!(place, Place::Nowhere | Place::Clipped)
                || !visible::is_legible(&self.levels, rect))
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

    fn picture(&mut self, tag: &Tag, alt: String, unreadable: bool, kind: &str) {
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

    fn frame(&mut self, tag: &Tag) {
        let rect = self.level().rect();
        let place = self.locate(rect, true);
        if !self.level().shown || place == Place::Nowhere || !rect.spans(8.0) {
            return;
        }
        let node = Node {
            role: Role::Iframe,
            name: name::of(tag, Role::Textbox).text,
            url: Some(control::address(&tag.element.string("src"))),
            frame_index: crate::frame_index(&dom::window(), &tag.element.property("contentWindow")),
            ..Node::default()
        };
        self.gap = Gap::Line;
        self.push(node, rect, place, Origin::default());
        self.gap = Gap::Line;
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

/// The label that is all a person sees of a checkbox, a radio button or a file field.
fn label_standing_for(field: &Element) -> Option<Element> {
    if !field.is("input:is([type=checkbox],[type=radio],[type=file])") {
        return None;
    }
    let rect = field.rect();
    let unscrolled = rect.right + dom::window().number("scrollX");
    if rect.spans(4.0) && unscrolled > 0.0 && field.computed().get("visibility") == "visible" {
        return None;
    }
    field.property("labels").items::<Element>().into_iter().find(Flat::is_seen)
}
