//! Checkboxes, and native lists of options.

use super::{Attempt, custom_list, events, focus, pointer, reach, refuse};
use crate::dom::{Flat, Loose};
use crate::see::control;
use crate::see::role::Tag;
use crate::verify::{self, Expectation};
use lopper_protocol::content::Deed;
use lopper_protocol::page::Role;
use web_sys::Element;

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

pub fn select(list: &Element, wanted: &[String], deed: &Deed) -> Attempt {
    if list.is("select") {
        select_native(list, wanted)
    } else {
        custom_list::select(list, wanted, deed)
    }
}

/// What an arrow key does to a list, a number, a slider or a group of radio buttons.
pub fn step(element: &Element, forward: bool, vertical: bool) -> bool {
    if element.is("select") {
        let (mut options, now) = (usable_options(element), element.number("selectedIndex"));
        options.retain(|option| {
            if forward { option.number("index") > now } else { option.number("index") < now }
        });
        let Some(next) = (if forward { options.first() } else { options.last() }) else {
            return true;
        };
        element.put("selectedIndex", next.number("index"));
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
        focus::move_to(next);
        next.inspect(|next| drop(next.invoke("click", &[])));
        return true;
    } else {
        return false;
    }
    events::picked(element);
    true
}

/// What Home or End does to a list or a slider.
pub fn jump(element: &Element, to_end: bool) -> bool {
    if element.is("select") {
        let options = usable_options(element);
        let Some(option) = (if to_end { options.last() } else { options.first() }) else {
            return true;
        };
        element.put("selectedIndex", option.number("index"));
    } else if element.is("input[type=range]") {
        element.put("value", if to_end { "1e15" } else { "-1e15" });
    } else {
        return false;
    }
    events::picked(element);
    true
}

fn usable_options(list: &Element) -> Vec<Element> {
    list.find_all("option:not(:disabled,[hidden])")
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
    focus::move_to(Some(list));
    if options.iter().any(|option| option.flag("selected") != chosen.contains(option)) {
        list.put("selectedIndex", -1);
        chosen.iter().for_each(|option| option.put("selected", true));
        events::picked(list);
    }
    verify::expect(Expectation::Selected { list: list.clone(), labels: control::labels(&chosen) });
    Ok(())
}

/// The label that equals the wanted one, or else the only one that has its words.
pub fn matching(labels: &[String], wanted: &str) -> Option<usize> {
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

pub fn missing(label: &str, labels: &[String]) -> String {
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
