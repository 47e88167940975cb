//! Whether a value looks like what a field is for: a date, an address, an amount.

use super::commit::has_word;
use super::goal::date::{self, Date};
use super::goal::{Kind, Value};
use crate::rank::words::{is_in, means, split};
use lopper_protocol::page::{Node, Role, State};

const UNITS: [char; 6] = ['$', '€', '£', '₽', '%', '°'];

/// Above zero if the value looks like what the field is for, and -1 if it cannot go there.
pub fn shape_fit(value: &Value, node: &Node) -> f32 {
    let (text, input) = (&value.text, node.input.as_deref().unwrap_or_default());
    let is_known = value.kind != Kind::Described && !text.contains("{{");
    let is_email = text.find('@').is_some_and(|at| at > 0 && text[at..].contains('.'));
    let is_date = Date::parse(text).is_some();
    let says = |list: &str| {
        split(&format!("{} {}", node.name, node.hint)).iter().any(|word| is_in(list, word))
    };
    let must = |holds: bool, bonus: f32| {
        if holds {
            bonus
        } else if is_known {
            -1.0
        } else {
            0.0
        }
    };
    match input {
        "password" if value.is_secret() => 0.5,
        "password" => -0.4,
        _ if value.is_secret() && !node.has(State::Secret) && !node.name.is_empty() => -0.6,
        "date" => must(is_date, 0.6),
        "time" => must(date::time(text).is_some(), 0.6),
        _ if is_amount(text) && asks_amount(node) => 0.4,
        _ if is_phone_number(text) && (input == "tel" || means(&node.name, "phone")) => 0.4,
        _ if node.role == Role::Slider => must(is_amount(text), 0.0),
        _ if node.role == Role::Spinbutton => must(is_amount(text), 0.15),
        _ if is_date && (says("date datepicker дата") || node.has(State::Readonly)) => 0.6,
        _ if is_email && (input == "email" || means(&node.name, "email")) => 0.5,
        _ if is_known && (input == "email" || split(&node.name) == ["email"]) => -0.3,
        _ if node.has(State::Multiline)
            && is_in(
                "text message body content comment description saying текстом",
                &value.lead,
            ) =>
        {
            0.4
        }
        _ => 0.0,
    }
}

pub fn is_amount(text: &str) -> bool {
    text.split(' ').count() <= 4
        && number(text).parse::<f64>().is_ok()
        && date::time(text).is_none()
}

/// The first word, without its unit.
pub fn number(text: &str) -> &str {
    text.split(' ').next().unwrap_or_default().trim_matches(UNITS)
}

fn is_phone_number(text: &str) -> bool {
    text.matches(char::is_numeric).count() >= 7
        && !text.contains(char::is_alphabetic)
        && Date::parse(text).is_none()
}

pub fn asks_amount(field: &Node) -> bool {
    has_word(&field.name, "amount sum сумма")
}
