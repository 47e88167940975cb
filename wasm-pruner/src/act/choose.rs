//! Checkboxes, and lists of options, native or custom.

use super::keyboard::{self, Key};
use super::{Attempt, Halt, events, pointer, reach, refuse, typing};
use crate::dom::{Flat, Loose};
use crate::see::role::Tag;
use crate::see::{self, control};
use crate::verify::{self, Expectation};
use lopper_protocol::content::Look;
use lopper_protocol::page::{Role, State};
use std::cell::Cell;
use web_sys::Element;

/// The attempt at which a list that shows no match is asked in another way.
const SECOND_WAY: u32 = 8;

/// How far a choice in a custom list has come, between attempts.
#[derive(Clone, Copy, Default)]
struct Choice {
    chosen: usize,
    /// The attempt at which the list was last opened or clicked.
    since: u32,
    opened: bool,
}

thread_local! {
    static CHOICE: Cell<Choice> = Cell::default();
}

pub fn check(element: &Element, checked: bool) -> Attempt {
    let role = Tag::of(element).control_role();
    if !role.is_some_and(Role::is_checkable) && !element.has_attribute("aria-pressed") {
        return refuse("the element is not a checkbox, a radio button or a switch; use click");
    }
    reach::enabled(element)?;
    if control::is_checked(element) == checked && !element.flag("indeterminate") {
        verify::expect(Expectation::Already(format!(
            "it is {} already",
            if checked { "ticked" } else { "unticked" }
        )));
        return Ok(());
    }
    if role == Some(Role::Radio) && !checked {
        return refuse("a radio button is cleared by checking another of its group");
    }
    pointer::click(element)?;
    verify::expect(Expectation::Checked { element: element.clone(), checked });
    Ok(())
}

pub fn select(list: &Element, wanted: &[String], attempt: u32) -> Attempt {
    if list.is("select") {
        select_native(list, wanted)
    } else {
        select_custom(list, wanted, attempt)
    }
}

/// What an arrow key does to a list, a number, a slider or a group of radio buttons.
pub fn step(element: &Element, forward: bool, vertical: bool) -> bool {
    if element.is("select") {
        let to = element.number("selectedIndex") + if forward { 1.0 } else { -1.0 };
        element.put("selectedIndex", to.clamp(0.0, (element.number("length") - 1.0).max(0.0)));
    } else if element.is("input[type=range]") || (vertical && element.is("input[type=number]")) {
        element.invoke(if forward == vertical { "stepDown" } else { "stepUp" }, &[]);
    } else if element.is("input[type=radio]") {
        let all = element
            .get_root_node()
            .invoke("querySelectorAll", &["input[type=radio]:enabled".into()]);
        let mut group: Vec<Element> = all.items();
        group.retain(|radio| {
            radio.string("name") == element.string("name")
                && radio.element("form") == element.element("form")
        });
        let at = group.iter().position(|radio| radio == element).unwrap_or(0);
        let next =
            group.get((at + if forward { 1 } else { group.len().max(1) - 1 }) % group.len().max(1));
        keyboard::focus(next);
        next.inspect(|next| drop(next.invoke("click", &[])));
        return true;
    } else {
        return false;
    }
    events::picked(element);
    true
}

fn select_native(list: &Element, wanted: &[String]) -> Attempt {
    reach::spot(list)?;
    if wanted.len() > 1 && !list.flag("multiple") {
        return refuse("this list takes one option only");
    }
    let options: Vec<Element> = list.property("options").items();
    let labels = control::labels(&options);
    let mut chosen = Vec::new();
    for label in wanted {
        let by_value = || options.iter().position(|option| option.string("value") == *label);
        match matching(&labels, label).or_else(by_value).map(|at| &options[at]) {
            Some(option) if option.is(":disabled") => {
                return refuse(format!("the option {label:?} is disabled"));
            }
            Some(option) => chosen.push(option.clone()),
            None => return refuse(missing(label, &labels)),
        }
    }
    keyboard::focus(Some(list));
    if options.iter().any(|option| option.flag("selected") != chosen.contains(option)) {
        list.put("selectedIndex", -1);
        chosen.iter().for_each(|option| option.put("selected", true));
        events::picked(list);
    }
    verify::expect(Expectation::Selected { list: list.clone(), labels: control::labels(&chosen) });
    Ok(())
}

/// Opens the list, waits for its options, and clicks each that is wanted, over several attempts.
fn select_custom(list: &Element, wanted: &[String], attempt: u32) -> Attempt {
    let mut choice = if attempt == 0 { Choice::default() } else { CHOICE.get() };
    let Some(label) = wanted.get(choice.chosen) else { return refuse("name an option") };
    reach::enabled(list)?;
    let (options, labels, selected) = offered(list, choice.opened);
    if let Some(at) = matching(&labels, label) {
        if !selected[at]
            || wanted.len() == 1
                && options[at].lineage().all(|at| at.attribute("aria-multiselectable") != "true")
        {
            reach::bring_into_view(&options[at]);
            // A list that is still sliding into place is covered for a moment.
            pointer::click(&options[at])
                .map_err(|(Halt::Refused(reason) | Halt::Waiting(reason))| Halt::Waiting(reason))?;
        }
        verify::expect(Expectation::Chosen {
            list: list.clone(),
            option: options[at].clone(),
            label: labels[at].clone(),
        });
        choice = Choice { chosen: choice.chosen + 1, since: attempt, opened: false };
        if choice.chosen == wanted.len() {
            return Ok(());
        }
    } else if !choice.opened && (attempt == 0 || attempt > choice.since + 2) {
        if list.attribute("aria-expanded") != "true" {
            pointer::click(list)?;
        }
        choice = Choice { since: attempt, opened: true, ..choice };
    } else if choice.opened && attempt == choice.since + SECOND_WAY {
        match typing::field(list) {
            Ok(field) => typing::fill(&field, label)?,
            Err(_) if labels.is_empty() => Key::parse("ArrowDown").unwrap_or_default().strike(),
            Err(_) => return refuse(missing(label, &labels)),
        }
    }
    CHOICE.set(choice);
    Err(Halt::Waiting(missing(label, &labels)))
}

/// The options that the list shows, their labels, and which are selected. A list that names
/// nothing by ARIA owns whatever has come up since it was opened.
fn offered(list: &Element, opened: bool) -> (Vec<Element>, Vec<String>, Vec<bool>) {
    let mut owners = [list.referents("aria-controls"), list.referents("aria-owns")].concat();
    let named = !owners.is_empty();
    owners.extend(list.lineage().take(if list.is("[role=option]") { 3 } else { 1 }));
    let sight = see::look(Look::default());
    let (mut options, mut labels, mut selected) = (Vec::new(), Vec::new(), Vec::new());
    let open = opened || list.attribute("aria-expanded") == "true";
    for (at, node) in sight
        .page
        .controls()
        .filter(|(at, node)| !node.role.is_field() && sight.element(*at) != list)
    {
        let element = sight.element(at);
        let is_option = matches!(
            node.role,
            Role::Option
                | Role::Menuitem
                | Role::Menuitemradio
                | Role::Menuitemcheckbox
                | Role::Treeitem
        );
        let owned = || owners.iter().any(|owner| owner.holds(element));
        let came_up = !named
            && open
            && (!verify::was_there(node.element) || (node.role == Role::Option && !opened));
        if came_up || ((is_option || named) && owned()) {
            options.push(element.clone());
            labels.push(node.name.clone());
            selected.push(node.has(State::Selected) || node.has(State::Checked));
        }
    }
    (options, labels, selected)
}

/// The label that equals the wanted one, or else the only one that has its words.
fn matching(labels: &[String], wanted: &str) -> Option<usize> {
    let words = |text: &str| {
        format!(
            " {} ",
            text.to_lowercase()
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
        )
    };
    let plain = words(wanted);
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut found =
            (0..labels.len()).filter(|&at| !plain.trim().is_empty() && fits(&words(&labels[at])));
        found.next().filter(|&first| found.all(|other| labels[other] == labels[first]))
    };
    (labels.iter().position(|label| label == wanted.trim()))
        .or_else(|| only(&|label| label == plain))
        .or_else(|| only(&|label| label.starts_with(&plain)))
        .or_else(|| only(&|label| label.contains(&plain)))
}

fn missing(label: &str, labels: &[String]) -> String {
    match labels {
        [] => format!("no list with the option {label:?} came up"),
        _ => {
            let more = if labels.len() > 12 { ", …" } else { "" };
            format!(
                "no one option is {label:?}; there are {}{more}",
                labels[..labels.len().min(12)].join(", ")
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_found_by_its_words_but_never_guessed() {
        let labels =
            ["Large", "Extra large", "Paris (CDG)", "Paris (ORY)", "10", "100"].map(String::from);
        for (wanted, expected) in [
            ("large", Some(0)),
            ("extra", Some(1)),
            ("ory", Some(3)),
            ("Paris", None),
            ("10", Some(4)),
            ("1", None),
            ("", None),
        ] {
            assert_eq!(matching(&labels, wanted), expected, "{wanted}");
        }
    }
}
