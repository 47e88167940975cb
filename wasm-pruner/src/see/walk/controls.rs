//! The walk at an element that may be a control.

use super::Walker;
use crate::dom::{self, Flat, Loose};
use crate::image_map;
use crate::see::role::{self, Tag};
use crate::see::visible::{Cursor, Place};
use crate::see::{Origin, control, stand_in, tidy};
use lopper_protocol::page::{Gap, Role, State};
use web_sys::Element;

/// A link with more is a card, whose content is walked.
const MOST_WORDS_IN_A_NAME: usize = 40;

impl Walker {
    pub(super) fn classify(&mut self) {
        let level = self.level();
        let tag = level.tag.clone();
        if !level.shown {
            return self.children(&tag);
        }
        if let Some(role) = tag.control_role() {
            if role == Role::Combobox && !tag.is_native_field() {
                if tag.shows("input") {
                    return self.children(&tag);
                }
                if tag.shows("[role=option]") {
                    return self.container(&tag, role);
                }
            }
            let inner = || tag.element.find_all(role::CONTROLS).iter().any(Flat::is_seen);
            let is_long = || {
                tag.element
                    .text_content()
                    .is_some_and(|text| text.split_whitespace().count() > MOST_WORDS_IN_A_NAME)
            };
            let nests = !tag.is_native_field()
                && !role.is_field()
                && tag.element.first_element_child().is_some()
                && (inner() || is_long());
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
        if !self.takes_clicks(&tag) {
            self.children(&tag);
        } else if self.level().cursor == Cursor::Hand && (is_toolbar(&tag.element) || is_menu(&tag))
        {
            self.levels.last_mut().expect("inside an element").cursor = Cursor::Plain;
            self.children(&tag);
        } else {
            self.container(&tag, Role::Generic);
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
        let invites = match level.cursor {
            Cursor::Plain => false,
            Cursor::Hand | Cursor::Grip => true,
            // On more than a connector's dot, it is a chart's.
            Cursor::Crosshair => level.rect().area() < 1600.0,
        };
        let signs = (invites && level.cursor != around.cursor)
            || tag.has_handler()
            || self.signs.pointed.has(&tag.element)
            || heard()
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
        tidy::absorb(&mut self.sight.page.nodes, &mut self.sight.origins, at);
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

    /// The links of a picture's map, which have no boxes of their own.
    pub(super) fn image_map(&mut self, picture: &Tag) {
        if picture.has("usemap") && self.level().shown {
            for area in image_map::areas(&picture.element) {
                self.control(&Tag::of(&area), Role::Link, Some(area));
            }
        }
    }

    fn control(&mut self, tag: &Tag, role: Role, proxied: Option<Element>) -> bool {
        let level = self.level();
        let rect = if level.rect().spans(1.0) { level.rect() } else { level.tag.element.extent() };
        let drawn = (tag.name == "textarea").then(|| tag.element.drawn_editor()).flatten();
        let rect = if tag.name == "area" {
            tag.element.extent()
        } else {
            drawn.map_or(rect, |editor| editor.rect())
        };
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
}

/// Buttons side by side, each with its icon and word, that share one hand cursor.
fn is_toolbar(element: &Element) -> bool {
    let buttons: Vec<Element> = element.children().items();
    let beside = |pair: &[Element]| {
        pair[0].local_name() == pair[1].local_name()
            && pair[0].rect().right <= pair[1].rect().left + 1.0
    };
    let labelled = |button: &Element| {
        let words = button.text_content().unwrap_or_default();
        (1..=3).contains(&words.split_whitespace().count())
            && words.contains(char::is_alphabetic)
            && button.find("i,svg,img,:empty").is_some()
    };
    (2..=8).contains(&buttons.len())
        && buttons.iter().all(labelled)
        && buttons.windows(2).all(beside)
}

/// Short items one below the other that share one hand cursor, and that float or are marked each.
fn is_menu(tag: &Tag) -> bool {
    let items: Vec<Element> = tag.element.children().items();
    let below = |pair: &[Element]| {
        pair[0].local_name() == pair[1].local_name()
            && pair[0].rect().bottom <= pair[1].rect().top + 1.0
    };
    let is_short = |item: &Element| {
        (1..=5).contains(&item.text_content().unwrap_or_default().split_whitespace().count())
    };
    let is_marked = |item: &Element| item.is("li") || Tag::of(item).has_data();
    let floats = || matches!(tag.element.computed().get("position").as_str(), "absolute" | "fixed");
    items.len() > 1
        && items.iter().all(is_short)
        && (items.iter().all(is_marked) || floats())
        && items.windows(2).all(below)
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
