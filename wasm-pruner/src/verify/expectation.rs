//! Postconditions: what must be true once the page has come to rest.

use crate::dom::{self, Flat, Loose};
use crate::see::role::Tag;
use crate::see::{control, name, secrets};
use lopper_protocol::content::Postcondition;
use lopper_protocol::outline::shorten;
use web_sys::Element;

pub enum Expectation {
    /// The field reads back the text: as its `whole` value, or somewhere in it.
    Value {
        field: Element,
        text: String,
        whole: bool,
    },
    Checked {
        element: Element,
        checked: bool,
    },
    Selected {
        list: Element,
        labels: Vec<String>,
    },
    /// A custom list shows the label, or marks the option.
    Chosen {
        list: Element,
        option: Element,
        label: String,
    },
    Files(Element),
    Selection,
    Scrolled,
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
            Self::Value { field, .. }
            | Self::Checked { element: field, .. }
            | Self::Selected { list: field, .. }
            | Self::Files(field)
                if !field.is_connected() =>
            {
                None
            }
            Self::Value { field, text, whole } => {
                let tag = Tag::of(field);
                let value = control::value(&tag);
                let holds = reads_back(text, &value) || (!whole && value.contains(text.as_str()));
                verdict(
                    holds,
                    match secrets::is_secret(&tag) {
                        true => "the field does not hold what was typed".into(),
                        false => format!(
                            "the field holds {:?} instead",
                            shorten(&name::clean(&value), 80)
                        ),
                    },
                )
            }
            Self::Checked { element, checked } => {
                let state = if *checked { "unticked" } else { "ticked" };
                verdict(
                    control::is_checked(element) == *checked,
                    format!("the page keeps it {state}"),
                )
            }
            Self::Selected { list, labels } => {
                let now = control::labels(&list.property("selectedOptions").items::<Element>());
                let holds =
                    now.len() == labels.len() && labels.iter().all(|label| now.contains(label));
                verdict(holds, format!("the list holds {:?} instead", now.join(", ")))
            }
            Self::Chosen { list, .. } if !list.is_connected() => None,
            Self::Chosen { list, option, label } => {
                let marked =
                    option.is("[aria-selected=true],[aria-checked=true]") && option.is_seen();
                let apart = |near: &Element| {
                    !(near.is("html,body") || option.is_seen() && near.holds(option))
                };
                let around =
                    list.lineage().take(4).take_while(apart).map(|near| name::shown_text(&near));
                let value = name::clean(&control::value(&Tag::of(list)));
                let shown = (value.chars().count() > 1 && label.contains(&value))
                    || std::iter::once(value)
                        .chain(around)
                        .any(|text| text.contains(label.as_str()));
                // A menu of commands shows no choice, and is judged by what the command did.
                let is_command = !option.is("[role=option]");
                verdict(
                    marked || shown,
                    format!("{label:?} was clicked, but the list does not show it as chosen"),
                )
                .filter(|_| marked || shown || !is_command)
            }
            // Pages often empty the field once they have taken its files.
            Self::Files(input) => verdict(
                input.property("files").number("length") > 0.0 || page_changed,
                "the page dropped the file".into(),
            ),
            Self::Selection => {
                let in_field = dom::focused().is_some_and(|field| {
                    field.number("selectionEnd") > field.number("selectionStart")
                });
                let selected = in_field
                    || dom::window()
                        .get_selection()
                        .ok()
                        .flatten()
                        .is_some_and(|selection| !selection.is_collapsed());
                selected.then_some(Postcondition::Holds)
            }
            Self::Scrolled => Some(Postcondition::Holds),
            Self::Already(why) => Some(Postcondition::Needless(why.clone())),
        }
    }
}

/// Whether a field holds what was typed. It may have changed the case and added the punctuation
/// of a mask, but not a decimal point, which would make it another amount.
fn reads_back(typed: &str, value: &str) -> bool {
    let bare = |text: &str| {
        text.to_lowercase()
            .split_whitespace()
            .collect::<String>()
            .replace(['\u{200b}', '\u{feff}'], "")
    };
    let (typed, value) = (bare(typed), bare(value));
    let mut wanted = typed.chars().peekable();
    for (at, letter) in value.char_indices() {
        if wanted.next_if_eq(&letter).is_none() {
            let decimals =
                value[at + letter.len_utf8()..].chars().take_while(char::is_ascii_digit).count();
            let is_point = matches!(letter, '.' | ',')
                && (1..=2).contains(&decimals)
                && value.matches(letter).count() == 1;
            if letter.is_alphanumeric()
                || is_point
                || typed.is_empty() && !"_()-/.:+".contains(letter)
            {
                return false;
            }
        }
    }
    wanted.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_may_be_formatted_but_not_altered() {
        for (typed, value) in [
            ("2025550143", "(202) 555-0143"),
            ("ab1", "AB 1"),
            ("1500", "1,500"),
            ("a\nb", "a\n\nb\n"),
            ("", "\n"),
        ] {
            assert!(reads_back(typed, value), "{typed} as {value}");
        }
        for (typed, value) in [
            ("ABCDEFG", "ABCD"),
            ("1.5", "15"),
            ("1500", "15.00"),
            ("-4", "4"),
            ("new", "oldnew"),
            ("", "x"),
        ] {
            assert!(!reads_back(typed, value), "{typed} as {value}");
        }
    }
}
