//! Accessible names, by the W3C's algorithm.

use super::role::Tag;
use super::secrets;
use crate::dom::{self, Flat, Loose};
use lopper_protocol::outline::shorten;
use lopper_protocol::page::Role;
use lopper_protocol::redact;
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

const MOST_CHARS: usize = 300;
const MOST_DEPTH: u32 = 40;

pub struct Name {
    pub text: String,
    /// The name is the text inside the element, so that need not be shown again.
    pub from_content: bool,
}

/// Page text as it may leave the page: one line, with card numbers and tokens masked.
pub fn clean(text: &str) -> String {
    let line = redact::one_line(text);
    match redact::text(&line) {
        std::borrow::Cow::Owned(masked) => masked,
        std::borrow::Cow::Borrowed(_) => line,
    }
}

/// Text with its spacing and lines, and without other control or invisible characters.
pub fn verbatim(text: &str) -> String {
    text.chars().filter(|&c| redact::is_visible(c) || c == '\n' || c == '\t').collect()
}

pub fn of(tag: &Tag, role: Role) -> Name {
    let finish = |text: String| Some(shorten(&clean(&text), MOST_CHARS)).filter(|t| !t.is_empty());
    let named = |text: String| Name { text, from_content: false };
    if let Some(text) = finish(given(tag)).or_else(|| finish(native(tag))) {
        return named(text);
    }
    if !role.is_field() && !tag.is_native_field() {
        let mut text = String::new();
        Reader { subject: &tag.element, hidden_too: false }.content(tag, 0, &mut text);
        if let Some(text) = finish(text) {
            return Name { text, from_content: true };
        }
    }
    let last_resorts = ["title", "placeholder", "aria-placeholder", "data-placeholder"];
    named(last_resorts.iter().find_map(|attribute| finish(tag.get(attribute))).unwrap_or_default())
}

/// The name that `aria-labelledby` or `aria-label` gives.
pub fn given(tag: &Tag) -> String {
    let mut text = String::new();
    if tag.has("aria-labelledby") {
        for label in tag.element.referents("aria-labelledby") {
            let reader = Reader { subject: &tag.element, hidden_too: !label.has_box() };
            reader.alternative(&Tag::of(&label), 0, &mut text);
            text.push(' ');
        }
    }
    if text.trim().is_empty() { tag.get("aria-label") } else { text }
}

/// The text that a control shows, where that is its value or its caption.
pub fn shown_text(element: &Element) -> String {
    shorten(&clean(&element.string("innerText")), MOST_CHARS)
}

/// The text that a style sheet puts in an element's `::before` or `::after`, if that shows.
pub fn generated(element: &Element, which: &str) -> String {
    let style = element.pseudo(which);
    if style.display() == "none" || style.opacity() == "0" || style.get("visibility") != "visible" {
        return String::new();
    }
    let content = style.get("content");
    let quoted = || Some(content.strip_prefix('"')?.strip_suffix('"')?.to_owned());
    // Chromium fills an attribute in, and Firefox names it.
    let named = || Some(element.attribute(content.strip_prefix("attr(")?.strip_suffix(')')?));
    quoted().or_else(named).unwrap_or_default()
}

fn native(tag: &Tag) -> String {
    let mut text = String::new();
    if tag.is_native_field() || tag.name == "button" {
        for label in tag.element.property("labels").items::<Element>() {
            let reader = Reader { subject: &tag.element, hidden_too: !label.has_box() };
            reader.alternative(&Tag::of(&label), 0, &mut text);
            text.push(' ');
        }
    }
    if !text.trim().is_empty() {
        return text;
    }
    let or = |attribute: &str, default: &str| {
        if tag.has(attribute) { tag.get(attribute) } else { default.to_owned() }
    };
    match (tag.name.as_str(), tag.input_type().as_str()) {
        (_, "submit") => or("value", "Submit"),
        (_, "reset") => or("value", "Reset"),
        (_, "button") => tag.get("value"),
        (_, "image") | ("img" | "area", _) => tag.get("alt"),
        _ => String::new(),
    }
}

struct Reader<'a> {
    /// The control being named, whose own value is no part of its label.
    subject: &'a Element,
    /// A label that is hidden as a whole still names its control.
    hidden_too: bool,
}

impl Reader<'_> {
    fn content(&self, tag: &Tag, depth: u32, out: &mut String) {
        let root = dom::shadow_root(&tag.element, &tag.name);
        for child in dom::children(&tag.element, &tag.name, root) {
            if out.len() > MOST_CHARS * 8 {
                return;
            }
            match child.node_type() {
                Node::TEXT_NODE => out.push_str(&child.node_value().unwrap_or_default()),
                Node::ELEMENT_NODE if depth < MOST_DEPTH => {
                    self.child(&Tag::of(child.unchecked_ref()), depth + 1, out);
                }
                _ => {}
            }
        }
    }

    fn child(&self, tag: &Tag, depth: u32, out: &mut String) {
        let silent =
            matches!(tag.name.as_str(), "script" | "style" | "template" | "noscript" | "desc");
        if silent || tag.element == *self.subject || tag.get("aria-hidden") == "true" {
            return;
        }
        let style = tag.element.computed();
        let display = style.display();
        let hidden = || {
            display == "none" || (!tag.element.is_seen() && style.get("visibility") != "visible")
        };
        if !self.hidden_too && hidden() {
            return;
        }
        let apart = !matches!(display.as_str(), "inline" | "contents")
            || matches!(tag.name.as_str(), "br" | "img" | "svg");
        out.extend(apart.then_some(' '));
        self.alternative(tag, depth, out);
        out.extend(apart.then_some(' '));
    }

    fn alternative(&self, tag: &Tag, depth: u32, out: &mut String) {
        let start = out.len();
        let label = tag.get("aria-label");
        match tag.name.as_str() {
            _ if tag.is_native_field() => {
                let typed = tag.control_role().is_some_and(Role::is_field);
                if typed && tag.element != *self.subject && !secrets::is_secret(tag) {
                    out.push_str(&tag.element.string("value"));
                }
            }
            _ if !label.trim().is_empty() => out.push_str(&label),
            "img" | "area" => out.push_str(&tag.get("alt")),
            "svg" => {
                let parts = tag
                    .element
                    .find(":scope > title")
                    .into_iter()
                    .chain(tag.element.find_all("text"));
                out.extend(parts.filter_map(|part| Some(part.text_content()? + " ")));
            }
            _ => self.content(tag, depth, out),
        }
        if out[start..].trim().is_empty() && !tag.is_native_field() {
            out.push_str(&tag.get("title"));
        }
    }
}
