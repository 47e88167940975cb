//! Words for a control that has no name: its icon, its target, or what the markup calls it.

use super::name;
use super::role::Tag;
use crate::dom::{Flat, Loose};
use lopper_protocol::redact;
use web_sys::Element;

#[rustfmt::skip]
const ICON_PREFIXES: &[&str] = &[
    "fa", "fe", "bi", "ti", "la", "ri", "ph", "pi", "bx", "mdi", "ion", "icon", "ico", "glyphicon",
    "octicon", "lucide", "feather", "codicon", "anticon", "oi", "uil", "zmdi", "dashicons", "i",
];
/// Words that say how a thing looks or what it is made of, not what it does.
#[rustfmt::skip]
const NOISE: &[&str] = &[
    "icon", "icons", "svg", "png", "gif", "jpg", "jpeg", "webp", "img", "image", "btn", "button",
    "solid", "regular", "light", "thin", "brands", "outline", "outlined", "fill", "filled", "alt",
    "fw", "xs", "sm", "md", "lg", "xl", "xxl", "default", "primary", "secondary", "flat", "block",
    "nav", "link", "item", "form", "control", "input", "custom", "ui", "js", "css", "text", "html",
    "htm", "php", "index", "www", "flex", "inline", "center", "corner", "all", "widget", "state",
    "wrapper", "container", "group", "mr", "ml", "mt", "mb", "px", "py", "root", "mui", "field",
];
/// Icons that are named for their shape.
const SHAPES: &[(&str, &str)] = &[("times", "close"), ("xmark", "close"), ("bars", "menu")];
const SYMBOLS: &[(&str, &str)] = &[
    ("×✕✖✗⨯╳", "close"),
    ("»›→>⟩❯▶", "next"),
    ("«‹←<⟨❮◀", "previous"),
    ("+＋", "add"),
    ("☰≡", "menu"),
    ("⋮⋯…", "more"),
    ("★☆", "star"),
    ("🔍🔎", "search"),
    ("🗑", "delete"),
    ("▲▴", "up"),
    ("▼▾", "down"),
    ("✎✏", "edit"),
    ("⚙", "settings"),
];

/// What the icons on or inside the element are called.
pub fn icon(tag: &Tag) -> String {
    let inner = match tag.element.first_element_child() {
        Some(_) => tag.element.find_all("i,svg,use,img,[class*=icon i],[class*=fa-],[icon],[name]"),
        None => Vec::new(),
    };
    let named = std::iter::once(tag.clone()).chain(inner.iter().take(6).map(Tag::of));
    join(named.flat_map(|tag| icon_words(&tag)).take(4))
}

/// The best that can be said of a nameless control which has no text beside it.
pub fn words(tag: &Tag, icon: &str) -> String {
    let tooltips = [
        "title",
        "data-original-title",
        "data-bs-original-title",
        "data-bs-title",
        "data-tooltip",
        "data-tip",
        "data-title",
    ];
    let tooltip = || {
        let titled = tag.element.find("[title]").map(|inner| inner.attribute("title"));
        let drawn = tag.element.find(":scope > title").and_then(|title| title.text_content());
        let own = tooltips.iter().map(|attribute| tag.get(attribute));
        own.chain(titled).chain(drawn).map(|text| name::clean(&text)).find(|text| !text.is_empty())
    };
    let attribute = |name: &str| join(split(&tag.get(name)).take(3));
    let chosen = || {
        if tag.is_native_field() && !tag.control_role().is_some_and(|r| r.is_field()) {
            attribute("value")
        } else {
            String::new()
        }
    };
    let sources: [&dyn Fn() -> String; 9] = [
        &|| tooltip().unwrap_or_default(),
        &|| icon.to_owned(),
        &|| generated(&tag.element),
        &|| target(tag),
        &chosen,
        &|| attribute("name"),
        &|| attribute("data-testid"),
        &|| attribute("id"),
        &|| attribute("class"),
    ];
    sources.iter().map(|source| source()).find(|words| !words.is_empty()).unwrap_or_default()
}

/// False for a picture's description that only says it is a picture.
pub fn says_something(description: &str) -> bool {
    let empty =
        ["user", "avatar", "photo", "picture", "thumbnail", "logo", "profile", "placeholder"];
    description.contains(|c: char| c.is_ascii_digit() || !c.is_ascii())
        || split(description).any(|word| !empty.contains(&word.as_str()))
}

/// The word for a name that is only a symbol.
pub fn symbol(name: &str) -> Option<&'static str> {
    let mut letters = name.chars();
    let only = letters.next().filter(|_| letters.next().is_none())?;
    SYMBOLS.iter().find(|(symbols, _)| symbols.contains(only)).map(|&(_, word)| word)
}

fn icon_words(tag: &Tag) -> Vec<String> {
    let class = tag.get("class");
    let mut sources: Vec<String> = class
        .split_whitespace()
        .filter_map(|class| match class.split_once(['-', '_']) {
            Some((prefix, rest)) if ICON_PREFIXES.contains(&prefix) => Some(rest),
            _ => class.split_once("icon-").map(|parts| parts.1).or(class.strip_suffix("-icon")),
        })
        .map(str::to_owned)
        .collect();
    sources.extend(["data-icon", "icon"].map(|attribute| tag.get(attribute)));
    match tag.name.as_str() {
        "use" => {
            sources.extend(["href", "xlink:href"].map(|attribute| last_part(&tag.get(attribute))))
        }
        "img" if !tag.get("src").starts_with("data:") => sources.push(last_part(&tag.get("src"))),
        "svg" => sources.push(tag.get("data-testid")),
        custom if custom.ends_with("-icon") => sources.push(tag.get("name")),
        _ => {}
    }
    sources
        .iter()
        .flat_map(|source| split(source))
        .filter(|word| !ICON_PREFIXES.contains(&word.as_str()))
        .map(|word| SHAPES.iter().find(|it| it.0 == word).map_or(word, |it| it.1.to_owned()))
        .collect()
}

/// Text that a style sheet puts before or after the element's content.
fn generated(element: &Element) -> String {
    let text =
        name::clean(&["::before", "::after"].map(|which| name::generated(element, which)).concat());
    symbol(&text).map_or(text, str::to_owned)
}

fn target(tag: &Tag) -> String {
    let href = tag.get("href");
    if href.is_empty() || href.starts_with("javascript:") {
        return String::new();
    }
    let address = redact::url(href.split('?').next().unwrap_or_default());
    let words = join(split(&last_part(address.trim_end_matches('/'))).take(4));
    match tag.element.string("pathname").as_str() {
        "/" if words.is_empty() && !href.starts_with('#') => "home".into(),
        _ => words,
    }
}

fn last_part(address: &str) -> String {
    let path = address
        .split_once('?')
        .filter(|(_, query)| !query.contains('#'))
        .map_or(address, |parts| parts.0);
    path.rsplit(['/', '#']).next().unwrap_or_default().to_owned()
}

/// The meaningful words of an identifier such as `btn-addToCart`.
fn split(identifier: &str) -> impl Iterator<Item = String> + use<> {
    let mut spaced = String::new();
    let generated = |part: &&str| {
        part.trim_end_matches(|c: char| c.is_ascii_digit()).contains(|c: char| c.is_ascii_digit())
    };
    for part in identifier.split(|c: char| !c.is_alphanumeric()).filter(|part| !generated(part)) {
        let mut after_small = false;
        for letter in part.chars().filter(|c| c.is_alphabetic()) {
            spaced.extend((after_small && letter.is_uppercase()).then_some(' '));
            spaced.extend(letter.to_lowercase());
            after_small = letter.is_lowercase();
        }
        spaced.push(' ');
    }
    let meaningful = |word: &&str| (2..24).contains(&word.len()) && !NOISE.contains(word);
    spaced.split(' ').filter(meaningful).map(str::to_owned).collect::<Vec<_>>().into_iter()
}

fn join(words: impl Iterator<Item = String>) -> String {
    let mut kept: Vec<String> = Vec::new();
    for word in words {
        if !kept.contains(&word) {
            kept.push(word);
        }
    }
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_give_their_meaningful_words() {
        assert_eq!(join(split("btn btn-addToCart css-1x9f2k")), "add to cart");
        assert_eq!(join(split(&last_part("/img/trash-icon.svg?v=3"))), "trash");
        assert_eq!(symbol("×"), Some("close"));
    }
}
