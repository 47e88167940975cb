//! A control's name, value and states.

use super::role::Tag;
use super::{name, secrets, stand_in};
use crate::dom::{Flat, Loose};
use lopper_protocol::content::Look;
use lopper_protocol::outline::shorten;
use lopper_protocol::page::{Node, Role, State};
use lopper_protocol::redact;
use web_sys::Element;

const MOST_VALUE_CHARS: usize = 4000;
const MOST_OPTIONS: usize = 1000;
const ARIA_STATES: &[(&str, &str, State)] = &[
    ("aria-checked", "true", State::Checked),
    ("aria-checked", "mixed", State::Mixed),
    ("aria-pressed", "true", State::Pressed),
    ("aria-selected", "true", State::Selected),
    ("aria-expanded", "true", State::Expanded),
    ("aria-expanded", "false", State::Collapsed),
    ("aria-sort", "ascending", State::Ascending),
    ("aria-sort", "descending", State::Descending),
    ("aria-disabled", "true", State::Disabled),
    ("aria-readonly", "true", State::Readonly),
    ("aria-required", "true", State::Required),
    ("aria-invalid", "true", State::Invalid),
];

/// The control as a node, and the name that it falls back on.
pub fn describe(tag: &Tag, role: Role, look: Look) -> (Node, String) {
    let mut node = Node { role, states: states(tag), ..Node::default() };
    if role != Role::Generic {
        let name = name::of(tag, role);
        node.name = name.text;
        let says_it_all = name.from_content && has_letters(&node.name);
        if !(role.is_field() || tag.is_native_field() || says_it_all) {
            let shown = name::shown_text(&tag.element);
            if node.name.is_empty() {
                node.name = shown;
            } else if has_letters(&shown)
                && !node.name.to_lowercase().contains(&shown.to_lowercase())
            {
                node.caption = shown;
            }
        }
    } else if tag.name != "th" {
        // A sortable column's label is an instruction, and its text the better name.
        node.name = name::clean(&name::given(tag));
    }
    fill_in_value(tag, &mut node);

    let icon = stand_in::icon(tag);
    // A bell with a count of 3 is more than "3".
    if !role.is_field()
        && has_letters(&node.name)
        && !node.name.contains(char::is_alphabetic)
        && node.caption.is_empty()
    {
        node.caption.clone_from(&icon);
    }
    let mut hints = vec![stand_in::symbol(&node.name).unwrap_or_default().to_owned(), icon.clone()];
    hints.extend(["title", "placeholder"].map(|attribute| name::clean(&tag.get(attribute))));
    hints.retain(|hint| !hint.is_empty() && *hint != node.name);
    node.hint = shorten(&hints.join(" "), 120);
    if look.urls && tag.has("href") {
        node.url = Some(tag.element.string("href"))
            .filter(|url| !url.starts_with("javascript:"))
            .map(|url| address(&url));
    }
    if look.attrs {
        let attribute = |key: &str| (key.to_owned(), shorten(&name::clean(&tag.get(key)), 120));
        node.attrs = ["id", "class", "type", "placeholder"].map(attribute).into();
        node.attrs.retain(|(_, value)| !value.is_empty());
    }
    let stand_in =
        if has_letters(&node.name) { String::new() } else { stand_in::words(tag, &icon) };
    (node, stand_in)
}

pub fn address(url: &str) -> String {
    shorten(&redact::one_line(&redact::url(url)), if url.starts_with("data:") { 20 } else { 2000 })
}

pub fn is_checked(element: &Element) -> bool {
    match element.property("checked").as_bool().filter(|_| element.local_name() == "input") {
        Some(checked) => checked,
        None => {
            ["aria-checked", "aria-pressed"].iter().any(|name| element.attribute(name) == "true")
        }
    }
}

/// What a field holds, as a person sees it.
pub fn value(tag: &Tag) -> String {
    let element = &tag.element;
    match (tag.name.as_str(), tag.input_type().as_str()) {
        ("select", _) => labels(&element.property("selectedOptions").items::<Element>()).join(", "),
        (_, "file") => {
            let files: Vec<Element> = element.property("files").items();
            files.iter().map(|file| file.string("name")).collect::<Vec<_>>().join(", ")
        }
        ("input" | "textarea", _) => element.string("value"),
        _ if tag.has("aria-valuetext") => tag.get("aria-valuetext"),
        _ if tag.has("aria-valuenow") => tag.get("aria-valuenow"),
        _ => element.string("innerText"),
    }
}

pub fn labels(options: &[Element]) -> Vec<String> {
    options.iter().map(|option| name::clean(&option.string("label"))).collect()
}

pub fn has_letters(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

fn fill_in_value(tag: &Tag, node: &mut Node) {
    let kind = tag.input_type();
    let typed = matches!(tag.name.as_str(), "input" | "textarea") || tag.is_editing_host();
    // A combobox is typed into only if it has a type.
    node.input = match kind.as_str() {
        "" | "text" if node.role == Role::Combobox && typed => Some("text".into()),
        "" if tag.name == "button"
            && tag.element.string("type") == "submit"
            && tag.element.flag("form") =>
        {
            Some("submit".into())
        }
        "" | "text" | "checkbox" | "radio" | "button" => None,
        _ => Some(kind.clone()),
    };
    if tag.name == "select" {
        let mut options: Vec<Element> = tag.element.property("options").items();
        options.truncate(MOST_OPTIONS);
        options.retain(|option| !option.is(":disabled,[hidden]"));
        node.options = labels(&options);
    }
    if !node.role.is_field() && kind != "file" {
        return;
    }
    let value = value(tag);
    if secrets::is_secret(tag) {
        node.states.push(State::Secret);
        node.states.extend((!value.is_empty()).then_some(State::Filled));
    } else {
        let exact = if tag.is_native_field() { &value } else { value.trim() };
        node.value = Some(shorten(&redact::text(&name::verbatim(exact)), MOST_VALUE_CHARS))
            .filter(|value| !value.is_empty());
    }
}

fn states(tag: &Tag) -> Vec<State> {
    let mut states = Vec::new();
    let mut add = |holds: bool, state: State| {
        if holds && !states.contains(&state) {
            states.push(state);
        }
    };
    let element = &tag.element;
    let checkable = matches!(tag.input_type().as_str(), "checkbox" | "radio");
    add(checkable && is_checked(element), State::Checked);
    add(checkable && element.flag("indeterminate"), State::Mixed);
    if tag.has_aria() {
        for &(attribute, value, state) in ARIA_STATES {
            add(tag.get(attribute) == value && !(checkable && attribute == "aria-checked"), state);
        }
        add(!matches!(tag.get("aria-current").as_str(), "" | "false"), State::Current);
    }
    if tag.name == "summary" {
        let open = element.is("[open] > *");
        add(true, if open { State::Expanded } else { State::Collapsed });
    }
    if tag.is_native_field() || tag.name == "button" {
        add(element.is(":disabled"), State::Disabled);
    }
    if tag.is_native_field() {
        add(tag.has("readonly"), State::Readonly);
        add(tag.has("required"), State::Required);
        add(tag.has("multiple"), State::Multiple);
        add(element.is(":user-invalid"), State::Invalid);
    }
    add(tag.name == "textarea" || tag.is_editing_host(), State::Multiline);
    // Many pages mark the chosen tab or page, or a dead link, by a class alone.
    if !tag.is_native_field() {
        let class = tag.get("class");
        let has = |wanted: &str| class.split_whitespace().any(|class| class == wanted);
        add((has("active") || has("selected")) && !tag.has("aria-selected"), State::Current);
        add(has("disabled"), State::Disabled);
    }
    states
}
