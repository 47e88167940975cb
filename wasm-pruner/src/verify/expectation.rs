//! Postconditions: what must be true once the page has come to rest.

use super::read_back::{has_gained, reads_back};
use crate::dom::{self, Flat, Loose, Rect};
use crate::see::role::Tag;
use crate::see::{control, identity, name, secrets};
use lopper_protocol::content::Postcondition;
use lopper_protocol::outline::shorten;
use lopper_protocol::page::Role;
use web_sys::Element;

pub enum Expectation {
    Value {
        field: Element,
        text: String,
    },
    /// The field has gained the text, wherever the caret was.
    Typed {
        field: Element,
        text: String,
        before: String,
    },
    Checked {
        element: Element,
        checked: bool,
    },
    Selected {
        list: Element,
        labels: Vec<String>,
    },
    /// A custom list marks the option, or shows its label more often than it did `before`.
    Chosen {
        list: Element,
        option: Element,
        label: String,
        before: Vec<String>,
        typed: bool,
    },
    Files(Element),
    /// The field no longer holds this. A snapshot does not show a space or a line more or less.
    Edited {
        field: Element,
        from: String,
    },
    /// The [`caret`] is no longer this.
    Caret(String),
    /// The element is no longer in this box of the document.
    Moved {
        element: Element,
        from: Rect,
    },
    Scrolled {
        pane: Element,
        offset: &'static str,
        from: f64,
    },
    /// There was nothing to do, for this reason.
    Already(String),
}

impl Expectation {
    /// None leaves the verdict to the diff, as when the element has left the page.
    pub fn judge(&self, page_changed: bool) -> Option<Postcondition> {
        let verdict = |holds: bool, why: String| {
            Some(if holds { Postcondition::Holds } else { Postcondition::Broken(why) })
        };
        match self {
            Self::Value { field, text } | Self::Typed { field, text, .. } => {
                let Some(tag) = successor(field).as_ref().map(Tag::of) else {
                    // A plain field may go as soon as it is filled. An editor that does has crashed.
                    let page =
                        || name::clean(&dom::document().property("body").string("innerText"));
                    let lost = !field.is("input,textarea") && !page().contains(&name::clean(text));
                    return lost.then(|| {
                        Postcondition::Broken("the editor went away, and the text with it".into())
                    });
                };
                let value = control::value(&tag);
                let holds = match self {
                    Self::Typed { before, .. } => has_gained(before, text, &value),
                    _ => reads_back(text, &value),
                };
                let instead = match secrets::is_secret(&tag) {
                    true => "does not hold what was typed".into(),
                    false => format!("holds {} instead", quoted(&value)),
                };
                verdict(holds, format!("{} {instead}", called(&tag, "the field")))
            }
            Self::Checked { element, checked } => {
                let element = successor(element)?;
                let state = if *checked { "unticked" } else { "ticked" };
                let why = format!("the page keeps {} {state}", called(&Tag::of(&element), "it"));
                verdict(control::is_checked(&element) == *checked, why)
            }
            Self::Selected { list, labels } => {
                let list = successor(list)?;
                let now = control::labels(&list.property("selectedOptions").items::<Element>());
                let holds =
                    now.len() == labels.len() && labels.iter().all(|label| now.contains(label));
                let list = called(&Tag::of(&list), "the list");
                verdict(holds, format!("{list} holds {} instead", quoted(&now.join(", "))))
            }
            Self::Chosen { list, option, label, before, typed } => {
                let list = successor(list)?;
                let open = option.is_seen();
                let marked = open && option.is("[aria-selected=true],[aria-checked=true]");
                let value = name::clean(&control::value(&Tag::of(&list)));
                let abridged = value.chars().count() > 1 && label.starts_with(&value);
                // What Lopper typed to find the option is no sign that it was taken.
                let held = !(*typed && open) && (value == *label || (abridged && !open));
                let now = surroundings(&list, Some(option).filter(|_| open));
                let shown = now
                    .iter()
                    .zip(before)
                    .any(|(now, before)| prominence(label, now) > prominence(label, before));
                let why = format!("{label:?} was clicked, but the list does not show it as chosen");
                // A menu of commands shows no choice, and is judged by what the command did.
                let is_command = option.is("[role=menuitem],a[href],button:not([role=option])");
                let holds = marked || held || shown;
                verdict(holds, why).filter(|_| holds || !is_command)
            }
            // Pages often empty the field once they have taken its files.
            Self::Files(input) => verdict(
                (input.is_connected() && input.property("files").number("length") > 0.0)
                    || page_changed,
                "the page shows no sign of having taken the file".into(),
            ),
            Self::Edited { field, from } => {
                (control::value(&Tag::of(field)) != *from).then_some(Postcondition::Holds)
            }
            Self::Caret(before) => (caret() != *before).then_some(Postcondition::Holds),
            Self::Moved { element, from } => {
                let (now, from) = (dom::in_document(element.rect()).centre(), from.centre());
                let moved = (now.0 - from.0).hypot(now.1 - from.1) > 4.0;
                (moved && element.is_seen()).then_some(Postcondition::Holds)
            }
            Self::Scrolled { pane, offset, from } => verdict(
                (pane.number(offset) - from).abs() >= 1.0 || page_changed,
                "the page scrolled back".into(),
            ),
            Self::Already(why) => (!page_changed).then(|| Postcondition::Needless(why.clone())),
        }
    }
}

/// All that a key can change in a field besides its text: the selection, and an editor's marks.
pub fn caret() -> String {
    let focused = dom::focused();
    let selection = dom::window().invoke("getSelection", &[]);
    let selected = selection.invoke("toString", &[]).as_string().unwrap_or_default().len();
    match focused {
        Some(field) if field.is("input,textarea") => {
            format!("{} {}", field.number("selectionStart"), field.number("selectionEnd"))
        }
        Some(editor) if editor.is(":read-write") => {
            let line = selection.property("focusNode").string("textContent");
            let marks = editor.get_elements_by_tag_name("*").length();
            format!("{selected} {} {marks} {line}", selection.number("focusOffset"))
        }
        _ => selected.to_string(),
    }
}

/// The text of the list and of each box around it, less open options and announcements.
pub fn surroundings(list: &Element, open_option: Option<&Element>) -> Vec<String> {
    let menu =
        open_option.and_then(|option| option.lineage().take_while(|at| !at.holds(list)).last());
    let text = |near: Element| {
        let menu = menu.clone().filter(|menu| near.holds(menu));
        let apart = near.find_all("[aria-live]").into_iter().chain(menu);
        apart.fold(near.string("innerText"), |text, part| {
            text.replacen(&part.string("innerText"), "\n", 1)
        })
    };
    list.lineage().take(5).take_while(|near| !near.is("html,body")).map(text).collect()
}

/// How often the label stands in the text. A line of its own counts twice.
fn prominence(label: &str, text: &str) -> usize {
    let lines = text.lines().filter(|line| name::clean(line) == label).count();
    let text = name::clean(text);
    let alone = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + label.len()..].starts_with(char::is_alphanumeric)
    };
    lines + text.match_indices(label).filter(alone).count()
}

/// The element, or the one that the page has drawn in its place.
fn successor(element: &Element) -> Option<Element> {
    if element.is_connected() {
        return Some(element.clone());
    }
    let root = dom::document().document_element()?;
    let marks = ["id", "name", "aria-label", "placeholder", "type"];
    let mut alike = root.find_all(&element.local_name());
    alike.retain(|other| {
        marks.iter().all(|mark| other.attribute(mark) == element.attribute(mark))
            && (!element.is("[type=radio],[type=checkbox]")
                || other.attribute("value") == element.attribute("value"))
    });
    // The neighbour of a row that has left its list is no successor.
    alike.retain(|other| !identity::predates_action(other));
    <[Element; 1]>::try_from(alike).ok().map(|[only]| only)
}

fn called(tag: &Tag, otherwise: &str) -> String {
    match name::of(tag, Role::Textbox).text {
        name if name.is_empty() => otherwise.to_owned(),
        name => quoted(&name),
    }
}

fn quoted(text: &str) -> String {
    format!("{:?}", shorten(&secrets::scrubbed(&name::clean(text)), 80))
}
