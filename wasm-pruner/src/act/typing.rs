//! Text entry, through the browser's own editing commands, so that the `input` events are trusted.

use super::key::Key;
use super::{Attempt, Halt, events, focus, pointer, reach, refuse};
use crate::dom::{self, Flat, Loose};
use crate::see::role::Tag;
use crate::see::{control, secrets};
use crate::verify::{self, Expectation};
use std::cell::RefCell;
use wasm_bindgen::JsValue;
use web_sys::Element;

/// Inputs whose value is picked, each with an example of how it is written.
const PICKED: &[(&str, &str)] = &[
    ("date", "2031-04-09"),
    ("time", "14:30"),
    ("datetime-local", "2031-04-09T14:30"),
    ("month", "2031-04"),
    ("week", "2031-W15"),
    ("color", "#336699"),
    ("range", "50"),
];

/// The rest of a longer text is typed within one task.
const MOST_SINGLE_KEYS: u32 = 300;

thread_local! {
    /// The field that is being typed into, and what it held.
    static TYPING: RefCell<Option<(Element, String)>> = const { RefCell::new(None) };
    /// The field that was edited since it got the focus, and so owes the page a `change`.
    static EDITED: RefCell<Option<Element>> = const { RefCell::new(None) };
}

pub fn is_typed_into(element: &Element) -> bool {
    element.is(":read-write") && !PICKED.iter().any(|(kind, _)| element.string("type") == *kind)
}

/// The element that takes the text: the one given, or the one field inside it.
pub fn field(element: &Element) -> Attempt<Element> {
    reach::enabled(element)?;
    // To fend off autofill, a field may be read-only until it has the focus. Any other read-only
    // field is left unfocused, or its picker would open.
    let unlocks = "input[readonly]:is([onfocus*=readonly i],[type=password],[type=email])";
    if element.is(unlocks) && reach::spot(element).is_ok() {
        focus::move_to(Some(element));
    }
    let takes_text = |at: &Element| at.is(":read-write,input:is([type=range],[type=color])");
    match element
        .find_all("input,textarea,[contenteditable]")
        .into_iter()
        .find(|at| takes_text(at) && at.has_box())
    {
        _ if takes_text(element) => Ok(element.clone()),
        Some(inner) => Ok(inner),
        None if element.is("[readonly]") => {
            refuse("the field is read-only; click it to see whether it opens a picker")
        }
        None => refuse("the element does not take text"),
    }
}

/// An editor keeps a selection and a text of its own, and takes in a change of the browser's only
/// a moment later. So each step has an attempt to itself, and so has each line.
pub fn fill_editor(editor: &Element, text: &str, attempt: u32) -> Attempt {
    match attempt {
        0 => enter(editor)?,
        1 => Key::named("Control+a").strike(),
        // The shortcut is another on a Mac, and a page may have given it other work.
        2 if dom::window().invoke("getSelection", &[]).flag("isCollapsed") => select_all(editor),
        _ => {}
    }
    let Some(step) = attempt.checked_sub(3) else {
        return Err(Halt::Waiting("the editor did not take the focus".into()));
    };
    if !dom::focused().map_or(editor.is("body"), |focused| editor.holds(&focused)) {
        return refuse("the editor does not keep the focus");
    }
    let text = text.replace("\r\n", "\n");
    let mut lines = text.splitn(MOST_SINGLE_KEYS as usize, '\n').skip(step as usize / 2);
    match (step % 2, lines.next().unwrap_or_default()) {
        (0, "") if step > 0 => {}
        (0, line) => write(editor, line),
        _ => edit(editor, "insertParagraph", None),
    }
    if step % 2 == 1 || lines.next().is_some() { Err(Halt::Next) } else { Ok(()) }
}

pub fn fill(field: &Element, text: &str) -> Attempt {
    let tag = Tag::of(field);
    if secrets::is_secret(&tag) {
        secrets::remember(text);
    }
    if let Some((kind, example)) = PICKED.iter().find(|(kind, _)| tag.input_type() == *kind) {
        reach::spot(field)?;
        let trial = field.clone_node().unwrap_or_else(|_| field.clone().into());
        trial.put("value", text.trim());
        if trial.string("value").is_empty() && !text.is_empty() {
            return refuse(format!("a {kind} field cannot hold that; write it like {example}"));
        }
        focus::move_to(Some(field));
        field.put("value", text.trim());
        events::picked(field);
        return Ok(());
    }
    enter(field)?;
    if field.drawn_editor().is_some() {
        Key::named("Control+a").strike();
    }
    select_all(field);
    write(field, text);
    Ok(())
}

/// Puts the text in place of the selection, within a stroke of its last key.
fn write(field: &Element, text: &str) {
    let last = text
        .chars()
        .rfind(|letter| !letter.is_whitespace())
        .map_or_else(|| Key::named("Backspace"), Key::letter);
    last.send(field, "keydown");
    match text {
        "" => edit(field, "deleteContentBackward", None),
        _ => edit(field, "insertText", Some(text)),
    }
    last.send(field, "keyup");
}

/// Enters the field, and then strikes a key at each attempt, on whatever has the focus by then.
pub fn type_keys(element: &Element, text: &str, attempt: u32) -> Attempt {
    if attempt == 0 {
        let field = field(element)?;
        if secrets::is_secret(&Tag::of(&field)) {
            secrets::remember(text);
        }
        let arrives = dom::focused().as_ref() != Some(&field);
        enter(&field)?;
        if arrives {
            move_caret_to_end(&field);
        }
        // What is selected is typed over.
        let selects = match field.is("input,textarea") {
            true => field.number("selectionEnd") > field.number("selectionStart"),
            false => !dom::window().invoke("getSelection", &[]).flag("isCollapsed"),
        };
        let before = if selects { String::new() } else { control::value(&Tag::of(&field)) };
        TYPING.set(Some((field, before)));
        return Err(Halt::Waiting("the field did not take the focus".into()));
    }
    let mut letters = text.chars().filter(|&letter| letter != '\r').skip(attempt as usize - 1);
    let batch = if attempt < MOST_SINGLE_KEYS { 1 } else { usize::MAX };
    for letter in letters.by_ref().take(batch) {
        if letter == '\n' { Key::named("Enter") } else { Key::letter(letter) }.strike();
    }
    if letters.next().is_some() {
        return Err(Halt::Next);
    }
    // Keys that move on, as in a row of one-digit boxes, or that send a form, are judged by the diff.
    if let Some((field, before)) = TYPING.take()
        && dom::focused().as_ref() == Some(&field)
        && !text.contains('\n')
    {
        verify::expect(Expectation::Typed { field, text: text.to_owned(), before });
    }
    Ok(())
}

/// One edit, named as `beforeinput` names it. An editor that cancels that event makes the edit itself.
pub fn edit(field: &Element, kind: &str, text: Option<&str>) {
    let data = text.map_or(JsValue::NULL, Into::into);
    if !events::send(
        field,
        "InputEvent",
        "beforeinput",
        &[("inputType", kind.into()), ("data", data.clone())],
    ) {
        return;
    }
    if text.is_some() && !dom::editing_sends_text_input() && !events::text_input(field, &data) {
        return;
    }
    let command = match kind {
        "deleteContentBackward" => "delete",
        "deleteContentForward" => "forwardDelete",
        "formatBold" => "bold",
        "formatItalic" => "italic",
        "historyUndo" => "undo",
        "historyRedo" => "redo",
        insertion => insertion,
    };
    dom::document().invoke("execCommand", &[command.into(), false.into(), data]);
    EDITED.set(Some(field.clone()).filter(|field| field.is("input,textarea")));
}

/// Sends the `change` that an edit owes, where the browser will not: on Enter, or in the background.
pub fn commit(field: &Element) {
    if EDITED.take().as_ref() == Some(field) {
        events::changed(field);
    }
}

pub fn forget_edit() {
    EDITED.take();
}

pub fn select_all(element: &Element) {
    if element.is("input,textarea") {
        element.invoke("select", &[]);
    } else {
        dom::document().invoke("execCommand", &["selectAll".into()]);
        // Editors keep their own selection, and the browser tells them only after this task.
        let _ = dom::document().dispatch_event(&events::make("Event", "selectionchange", &[]));
    }
}

pub fn move_caret_to_end(field: &Element) {
    if field.property("selectionStart").as_f64().is_some() {
        return move_caret(field, false, true, "documentboundary");
    }
    if field.is("input") {
        // Number and email fields hide their selection, and put the caret after a new value.
        let value = field.string("value");
        field.put("value", "");
        return field.put("value", value);
    }
    move_caret(field, false, true, "documentboundary");
}

pub fn move_caret(field: &Element, extend: bool, forward: bool, unit: &str) {
    let (start, end) = (field.property("selectionStart").as_f64(), field.number("selectionEnd"));
    if let Some(start) = start {
        let text: Vec<u16> = field.string("value").encode_utf16().collect();
        let is_break = |letter: &u16| *letter == 10 && unit != "documentboundary";
        let to = match (unit, forward) {
            ("character", true) => end + f64::from(u8::from(start == end || extend)),
            ("character", false) => (start - f64::from(u8::from(start == end || extend))).max(0.0),
            // A line up or down ends at the near end of that line.
            (_, true) => {
                let ahead = text.iter().skip(end as usize).position(is_break);
                ahead.map_or(text.len() as f64, |ahead| {
                    end + (ahead + usize::from(unit == "line")) as f64
                })
            }
            (_, false) => {
                let behind = text.iter().take(start as usize).rposition(is_break);
                behind.map_or(0.0, |at| (at + usize::from(unit != "line")) as f64)
            }
        };
        let range = if extend { [start.min(to), end.max(to)] } else { [to, to] };
        field.invoke("setSelectionRange", &range.map(Into::into));
    } else if let Ok(Some(selection)) = dom::window().get_selection() {
        let direction = if forward { "forward" } else { "backward" };
        let _ = selection.modify(if extend { "extend" } else { "move" }, direction, unit);
        let _ = dom::document().dispatch_event(&events::make("Event", "selectionchange", &[]));
    }
}

/// Clicks into the field, as a person does before typing.
fn enter(field: &Element) -> Attempt {
    if dom::focused().as_ref() == Some(field) {
        return reach::spot(field).map(drop);
    }
    pointer::click(field)?;
    focus::move_to(Some(field));
    match dom::focused() {
        Some(focused) if field.holds(&focused) => Ok(()),
        None if field.is("body") => Ok(()),
        _ => refuse("the field does not keep the focus"),
    }
}
