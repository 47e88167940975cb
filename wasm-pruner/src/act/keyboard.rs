//! Keys, with the effects that the browser gives only to trusted ones.

use super::key::Key;
use super::{Attempt, choose, events, focus, pointer, reach, refuse, scroll, typing};
use crate::dom::{self, Flat, Loose};
use crate::see::{control, role::Tag};
use crate::verify::{self, Expectation};
use lopper_protocol::action::Direction;
use web_sys::Element;

const BUTTONS: &str =
    "button,summary,input:is([type=submit],[type=button],[type=reset],[type=image])";
const BOXES: &str = "input:is([type=checkbox],[type=radio])";

impl Key {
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
        let (forward, vertical) =
            (matches!(self.code, 34 | 35 | 39 | 40), matches!(self.code, 33 | 34 | 38 | 40));
        let is_arrow = (37..=40).contains(&self.code);
        let edit = |kind: &str| typing::edit(target, kind, None);
        match self.name.as_str() {
            "Tab" => tab_to(focus::next_stop(target, self.shift)),
            "Escape" => dismiss(),
            "Enter" if target.is(BUTTONS) || (target.is("a[href]") && !typed) => click(target),
            "Enter" if target.is("input") => submit(target),
            "Enter" if !typed || command => {}
            "Enter" if self.shift || target.is("textarea") => edit("insertLineBreak"),
            "Enter" => edit("insertParagraph"),
            " " if target.is(BUTTONS) || target.is(BOXES) => click(target),
            "a" if command => typing::select_all(target),
            "z" if command && typed && !self.shift => edit("historyUndo"),
            "y" | "z" if command && typed => edit("historyRedo"),
            "b" if command && typed => edit("formatBold"),
            "i" if command && typed => edit("formatItalic"),
            "Backspace" if typed => edit("deleteContentBackward"),
            "Delete" if typed => edit("deleteContentForward"),
            name if typed && self.is_printable() => typing::edit(target, "insertText", Some(name)),
            _ if is_arrow && choose::step(target, forward, vertical) => {}
            "Home" | "End" if choose::jump(target, forward) => {}
            "Home" | "End" if typed => {
                let unit = if command { "documentboundary" } else { "lineboundary" };
                typing::move_caret(target, self.shift, forward, unit);
            }
            _ if is_arrow && typed => {
                let unit = if vertical { "line" } else { "character" };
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
                scroll::by(
                    Some(target),
                    if down { Direction::Down } else { Direction::Up },
                    screens,
                );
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
        let before = dom::focused();
        focus::move_to(Some(element));
        if !dom::focused().is_some_and(|focused| {
            element.holds(&focused)
                || (focused.is(":read-write") && Some(&focused) != before.as_ref())
        }) {
            return refuse("the element does not take the focus");
        }
    }
    verify::note_focus();
    let caret = verify::caret();
    let focused = dom::focused();
    // Enter in an input is to send its form.
    if let Some(field) = focused
        .clone()
        .filter(|at| typing::is_typed_into(at) && !(at.is("input") && key.name == "Enter"))
    {
        verify::expect(Expectation::Edited { from: control::value(&Tag::of(&field)), field });
    }
    key.strike();
    // A page that refuses a key which writes may still move the caret.
    if dom::focused() == focused && (key.control || key.meta || (35..=40).contains(&key.code)) {
        verify::expect(Expectation::Caret(caret));
    }
    Ok(())
}

/// Tab selects the text of the field that it comes to.
fn tab_to(stop: Option<Element>) {
    focus::move_to(stop.as_ref());
    stop.filter(|stop| stop.is("input:read-write")).inspect(typing::select_all);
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
