//! Which fields hold secrets, and keeping what they hold out of everything else.

use super::role::Tag;
use crate::dom::{Flat, Loose};
use js_sys::WeakSet;
use lopper_protocol::page::Node;
use lopper_protocol::redact;
use std::cell::RefCell;
use web_sys::Element;

const AUTOCOMPLETES: &[&str] = &["password", "one-time-code", "cc-number", "cc-csc"];
/// Looked for in a field's name, id, label and placeholder, with everything but letters removed.
#[rustfmt::skip]
const PHRASES: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "secret", "token", "apikey", "accesskey",
    "privatekey", "cardnumber", "ccnum", "securitycode", "verificationcode", "onetime",
    "recoverycode", "backupcode", "authcode", "authenticationcode", "smscode", "пароль",
    "номеркарты", "кодподтверждения", "кодизсмс",
];
const WORDS: &[&str] = &["pwd", "pin", "otp", "totp", "2fa", "mfa", "cvv", "cvc", "csc"];
const MOST_VALUES: usize = 64;

thread_local! {
    /// Fields that once held a secret stay secret, as after "show password".
    static FIELDS: WeakSet = WeakSet::new();
    static VALUES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub fn mark(field: &Element) {
    FIELDS.with(|fields| fields.add(field));
}

pub fn is_secret(tag: &Tag) -> bool {
    let value = tag.element.string("value");
    let secret = FIELDS.with(|fields| fields.has(&tag.element))
        || VALUES.with_borrow(|values| values.contains(&value))
        || redact::is_card(&value)
        || looks_secret(tag)
        || is_box_of_a_secret(tag);
    if secret {
        mark(&tag.element);
        remember(&value);
    }
    secret
}

/// From now on the value is masked wherever the page repeats it.
pub fn remember(value: &str) {
    if redact::is_distinctive(value) {
        VALUES.with_borrow_mut(|values| {
            if !values.iter().any(|known| known == value) {
                values.insert(0, value.to_owned());
                values.truncate(MOST_VALUES);
            }
        });
    }
}

pub fn scrubbed(text: &str) -> String {
    let mut text = text.to_owned();
    VALUES.with_borrow(|values| mask(&mut text, values));
    text
}

pub fn scrub(nodes: &mut [Node]) {
    VALUES.with_borrow(|values| {
        for node in nodes.iter_mut().filter(|_| !values.is_empty()) {
            let always = [&mut node.name, &mut node.caption, &mut node.hint];
            let attributes = node.attrs.iter_mut().map(|(_, value)| value);
            for text in
                always.into_iter().chain(&mut node.value).chain(&mut node.url).chain(attributes)
            {
                mask(text, values);
            }
        }
    });
}

fn mask(text: &mut String, values: &[String]) {
    while let Some(value) =
        values.iter().filter(|v| text.contains(v.as_str())).max_by_key(|v| v.len())
    {
        *text = text.replace(value, redact::MASK);
    }
}

fn looks_secret(tag: &Tag) -> bool {
    let kind = tag.input_type();
    let autocomplete = tag.get("autocomplete");
    if kind == "password"
        || AUTOCOMPLETES
            .iter()
            .any(|word| autocomplete.contains(word) && autocomplete != "new-password")
    {
        return true;
    }
    if !matches!(kind.as_str(), "text" | "tel" | "number") {
        return false;
    }
    let labels = tag.element.property("labels").items::<Element>();
    let labels = labels.iter().filter_map(|label| label.text_content());
    let attributes = ["name", "id", "aria-label", "placeholder"].map(|name| tag.get(name));
    attributes.into_iter().chain(labels).any(|text| names_a_secret(&text))
        || !matches!(tag.element.computed().get("-webkit-text-security").as_str(), "" | "none")
}

/// A code or a card number may be spread over a row of short fields.
fn is_box_of_a_secret(tag: &Tag) -> bool {
    let length = tag.get("maxlength");
    if tag.name != "input" || !length.parse().is_ok_and(|length: u32| length <= 6) {
        return false;
    }
    let short = "input:is([maxlength='1'],[maxlength='2'],[maxlength='3'],[maxlength='4'],[maxlength='5'],[maxlength='6'])";
    let mut rows =
        tag.element.lineage().skip(1).take(3).map(|around| (around.find_all(short), around));
    let Some((boxes, around)) = rows.find(|(boxes, _)| boxes.len() > 2) else { return false };
    let alike = boxes.iter().filter(|it| it.attribute("maxlength") == length).count();
    let legend = around
        .closest("fieldset")
        .ok()
        .flatten()
        .and_then(|set| set.find("legend")?.text_content());
    let joined: String = boxes.iter().map(|it| it.string("value")).collect();
    (length == "1" && (4..=8).contains(&alike))
        || redact::is_card(&joined)
        || (alike > 2
            && (looks_secret(&Tag::of(&boxes[0])) || legend.is_some_and(|it| names_a_secret(&it))))
}

fn names_a_secret(text: &str) -> bool {
    let text = text.to_lowercase();
    let letters: String = text.chars().filter(|c| c.is_alphabetic()).collect();
    !letters.contains("search")
        && (PHRASES.iter().any(|phrase| letters.contains(phrase) && !letters.contains("secretar"))
            || text.split(|c: char| !c.is_alphanumeric()).any(|word| WORDS.contains(&word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_give_secret_fields_away() {
        for label in
            ["Card number", "user_pwd", "API key", "CVV", "Введите пароль", "One-time code"]
        {
            assert!(names_a_secret(label), "{label}");
        }
        for label in ["Postcode", "Shipping", "Voucher code", "Search passwords", "Secretary"] {
            assert!(!names_a_secret(label), "{label}");
        }
    }
}
