//! The focus, and keys with the effects that the browser gives only to trusted ones.

use super::{Attempt, choose, events, pointer, reach, refuse, scroll, typing};
use crate::dom::{self, Flat, Loose};
use crate::see::role::Tag;
use crate::verify::{self, Expectation};
use lopper_protocol::action::Direction;
use wasm_bindgen::JsValue;
use web_sys::Element;

pub const FOCUSABLE: &str = "a[href],button,input,select,textarea,summary,iframe,[tabindex],\
    [contenteditable]:not([contenteditable=false])";

/// Each key's name, its legacy code, and what else people call it.
const NAMED: &[(&str, u32, &str)] = &[
    ("Enter", 13, "return"),
    ("Tab", 9, ""),
    ("Escape", 27, "esc"),
    (" ", 32, "space"),
    ("Backspace", 8, ""),
    ("Delete", 46, "del"),
    ("Insert", 45, ""),
    ("Home", 36, ""),
    ("End", 35, ""),
    ("PageUp", 33, ""),
    ("PageDown", 34, ""),
    ("ArrowLeft", 37, "left"),
    ("ArrowUp", 38, "up"),
    ("ArrowRight", 39, "right"),
    ("ArrowDown", 40, "down"),
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Key {
    name: String,
    code: u32,
    control: bool,
    shift: bool,
    alt: bool,
    meta: bool,
}

impl Key {
    pub fn letter(letter: char) -> Self {
        let code = if letter.is_ascii_alphanumeric() || letter == ' ' {
            letter.to_ascii_uppercase() as u32
        } else {
            0
        };
        Self { name: letter.into(), code, shift: letter.is_uppercase(), ..Self::default() }
    }

    pub fn parse(chord: &str) -> Option<Self> {
        let (modifiers, name) = match chord.strip_suffix('+') {
            Some(rest) => (rest.trim_end_matches('+'), "+"),
            None => chord.rsplit_once('+').unwrap_or(("", chord)),
        };
        let lower = name.to_lowercase();
        let named = NAMED.iter().find(|(own, _, alias)| {
            own.to_lowercase() == lower || (*alias == lower && !alias.is_empty())
        });
        let function = lower
            .strip_prefix('f')
            .and_then(|number| number.parse::<u32>().ok())
            .filter(|n| (1..=12).contains(n));
        let mut letters = name.chars();
        let mut key = match (named, function, letters.next(), letters.next()) {
            (Some(&(name, code, _)), ..) => Self { name: name.into(), code, ..Self::default() },
            (_, Some(number), ..) => {
                Self { name: format!("F{number}"), code: 111 + number, ..Self::default() }
            }
            (_, _, Some(letter), None) if modifiers.is_empty() => Self::letter(letter),
            (_, _, Some(letter), None) => Self::letter(letter.to_ascii_lowercase()),
            _ => return None,
        };
        for modifier in modifiers.split('+').filter(|modifier| !modifier.is_empty()) {
            *match modifier.to_lowercase().as_str() {
                "control" | "ctrl" => &mut key.control,
                "shift" => &mut key.shift,
                "alt" | "option" => &mut key.alt,
                "meta" | "cmd" | "command" => &mut key.meta,
                _ => return None,
            } = true;
        }
        if key.shift && key.is_printable() {
            key.name = key.name.to_uppercase();
        }
        Some(key)
    }

    fn is_printable(&self) -> bool {
        self.name.chars().count() == 1 && !(self.control || self.meta || self.alt)
    }

    pub fn send(&self, to: &Element, kind: &str) -> bool {
        let letter = self.name.chars().next().filter(|_| self.name.chars().count() == 1);
        let place = match letter {
            Some(' ') => "Space".into(),
            Some(letter) if letter.is_ascii_alphabetic() => {
                format!("Key{}", letter.to_ascii_uppercase())
            }
            Some(letter) if letter.is_ascii_digit() => format!("Digit{letter}"),
            Some(_) => String::new(),
            None => self.name.clone(),
        };
        let typed = if kind == "keypress" { letter.map_or(self.code, u32::from) } else { 0 };
        let code = if kind == "keypress" { typed } else { self.code };
        let init: [(&str, JsValue); 9] = [
            ("key", self.name.as_str().into()),
            ("code", place.into()),
            ("keyCode", code.into()),
            ("which", code.into()),
            ("charCode", typed.into()),
            ("ctrlKey", self.control.into()),
            ("shiftKey", self.shift.into()),
            ("altKey", self.alt.into()),
            ("metaKey", self.meta.into()),
        ];
        events::send(to, "KeyboardEvent", kind, &init)
    }

    /// The whole stroke, on whatever has the focus at each moment.
    pub fn strike(&self) {
        let focused = || dom::focused().or_else(|| dom::document().body().map(Into::into));
        let Some(target) = focused() else { return };
        let has_keypress = self.is_printable() || self.name == "Enter";
        let allowed =
            self.send(&target, "keydown") && (!has_keypress || self.send(&target, "keypress"));
        if allowed {
            self.take_effect(&target);
        }
        if let Some(target) = focused() {
            self.send(&target, "keyup");
        }
    }

    fn take_effect(&self, target: &Element) {
        let typed = typing::is_typed_into(target);
        let command = self.control || self.meta;
        let clicked_by_space = "button,summary,input:is([type=checkbox],[type=radio],[type=submit],[type=button],[type=reset])";
        let (forward, vertical) =
            (matches!(self.code, 34 | 35 | 39 | 40), matches!(self.code, 33 | 34 | 38 | 40));
        match self.name.as_str() {
            "Tab" => focus(next_stop(target, self.shift).as_ref()),
            "Escape" => dismiss(),
            "Enter" if target.is("a[href],button,summary,input:is([type=submit],[type=button],[type=reset],[type=image])") => click(target),
            "Enter" if target.is("input") => submit(target),
            "Enter" if typed && !command => typing::edit(target, if self.shift || target.is("textarea") { "insertLineBreak" } else { "insertParagraph" }, None),
            " " if target.is(clicked_by_space) => click(target),
            "a" if command => typing::select_all(target),
            "z" if command && typed => typing::edit(target, if self.shift { "historyRedo" } else { "historyUndo" }, None),
            "Backspace" if typed => typing::edit(target, "deleteContentBackward", None),
            "Delete" if typed => typing::edit(target, "deleteContentForward", None),
            name if typed && self.is_printable() => typing::edit(target, "insertText", Some(name)),
            "ArrowUp" | "ArrowDown" | "ArrowLeft" | "ArrowRight" if choose::step(target, forward, vertical) => {}
            "ArrowUp" | "ArrowDown" | "ArrowLeft" | "ArrowRight" | "Home" | "End" if typed => {
                let unit = if vertical { "line" } else if self.code < 37 { "lineboundary" } else { "character" };
                typing::move_caret(target, self.shift, forward, unit);
            }
            name => {
                let screens = match name {
                    "ArrowUp" | "ArrowDown" => 0.06,
                    "PageUp" | "PageDown" | " " => 0.85,
                    "Home" | "End" => 1e4,
                    _ => return,
                };
                let down = forward || (name == " " && !self.shift);
                scroll::by(Some(target), if down { Direction::Down } else { Direction::Up }, screens);
            }
        }
    }
}

pub fn press(element: Option<&Element>, chord: &str) -> Attempt {
    let Some(key) = Key::parse(chord) else {
        return refuse(format!(
            "{chord:?} is not a key; use a name such as Enter, Tab, ArrowDown or Control+a"
        ));
    };
    if let Some(element) = element {
        reach::spot(element)?;
        focus(Some(element));
        if !dom::focused()
            .is_some_and(|focused| element.holds(&focused) || focused.is(":read-write"))
        {
            return refuse("the element does not take the focus");
        }
    }
    verify::note_focus();
    let selects = key.name == "a" && (key.control || key.meta);
    key.strike();
    if selects {
        verify::expect(Expectation::Selection);
    }
    Ok(())
}

/// Moves the focus, or with `None` drops it. A window in the background sends no focus events.
pub fn focus(element: Option<&Element>) {
    let before = dom::focused();
    if before.as_ref() == element {
        return;
    }
    let silent = !dom::document().has_focus().unwrap_or(false);
    before.as_ref().filter(|_| silent).inspect(|left| typing::commit(left));
    match (element, &before) {
        (Some(element), _) => {
            element.invoke("focus", &[dom::object(&[("preventScroll", true.into())])])
        }
        (None, Some(before)) => before.invoke("blur", &[]),
        (None, None) => return,
    };
    let after = dom::focused();
    if before != after {
        typing::forget_edit();
    }
    let tell = |at: &Option<Element>, related: &Option<Element>, own: &str, bubbling: &str| {
        if let Some(at) = at {
            let related = ("relatedTarget", related.clone().map_or(JsValue::NULL, Into::into));
            events::send(at, "FocusEvent", own, &[related.clone(), ("bubbles", false.into())]);
            events::send(at, "FocusEvent", bubbling, &[related]);
        }
    };
    if silent && before != after {
        tell(&before, &after, "blur", "focusout");
        tell(&after, &before, "focus", "focusin");
    }
}

fn click(element: &Element) {
    pointer::send_click(element, &events::make("PointerEvent", "click", &[]));
}

/// Enter in a field presses its form's first submit button, or sends a form with only that field.
fn submit(field: &Element) {
    typing::commit(field);
    let Some(form) = field.element("form") else { return };
    // A field named "elements" would hide the form's own property.
    let root = form.get_root_node().invoke("querySelectorAll", &["button,input".into()]);
    let members: Vec<Element> = root
        .items::<Element>()
        .into_iter()
        .filter(|at| at.element("form").as_ref() == Some(&form))
        .collect();
    match members.iter().find(|member| matches!(member.string("type").as_str(), "submit" | "image"))
    {
        Some(button) if button.is(":disabled") => {}
        Some(button) => click(button),
        None if members.iter().filter(|member| typing::is_typed_into(member)).count() <= 1 => {
            drop(form.invoke("requestSubmit", &[]))
        }
        None => {}
    }
}

fn dismiss() {
    let Some(root) = dom::document().document_element() else { return };
    if let Some(popover) = root.find_all("[popover]:popover-open:not([popover=manual])").pop() {
        popover.invoke("hidePopover", &[]);
    } else if let Some(dialog) =
        dom::element_at(1.0, 1.0).and_then(|hit| hit.lineage().find(|at| at.is("dialog:modal")))
        && events::send(&dialog, "Event", "cancel", &[("bubbles", false.into())])
    {
        dialog.invoke("close", &[]);
    }
}

fn next_stop(from: &Element, backward: bool) -> Option<Element> {
    fn collect(element: &Element, from: &Element, stops: &mut Vec<Element>) {
        let tag = Tag::of(element);
        let passed_over = "[tabindex^='-'],:disabled,[type=hidden]";
        if element == from
            || (element.is(FOCUSABLE)
                && !element.is(passed_over)
                && element.has_box()
                && element.computed().get("visibility") == "visible")
        {
            stops.push(element.clone());
        }
        let children = dom::children(element, &tag.name, element.any_shadow_root());
        for child in children
            .filter(|child| child.node_type() == web_sys::Node::ELEMENT_NODE && !tag.has("inert"))
        {
            collect(wasm_bindgen::JsCast::unchecked_ref(&child), from, stops);
        }
    }
    let scope = from.lineage().find(|at| at.is("dialog:modal,html"))?;
    let mut stops = Vec::new();
    collect(&scope, from, &mut stops);
    let same_group = |stop: &Element| {
        stop.is("[type=radio]")
            && from.is("[type=radio]")
            && stop.string("name") == from.string("name")
    };
    stops.retain(|stop| stop == from || !same_group(stop));
    stops.sort_by_key(|stop| match stop.number("tabIndex") as i32 {
        order @ 1.. => order,
        _ => i32::MAX,
    });
    if backward {
        stops.reverse();
    }
    let at = stops.iter().position(|stop| stop == from)?;
    stops.get(at + 1).or(stops.first()).cloned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_read_as_people_write_them() {
        assert_eq!(Key::parse("ctrl+A"), Key::parse("Control+a"));
        assert_eq!(Key::parse("esc").map(|key| key.code), Some(27));
        assert_eq!(
            Key::parse("Control++").map(|key| (key.name, key.control)),
            Some(("+".into(), true))
        );
        assert_eq!(Key::parse("Hyper+a"), None);
        assert_eq!(Key::parse("Entr"), None);
    }
}
