//! The rules of a page's style sheets that add text, or that answer the pointer.

use crate::dom::{self, Loose};
use wasm_bindgen::JsValue;

const MOST_RULES: usize = 40_000;

/// One selector of a rule, taken apart at its `:hover`.
pub struct HoverRule {
    /// Matches the element that the pointer is on.
    pub holder: String,
    /// Leads from there to what is styled. Empty if that is the holder itself.
    pub rest: String,
    pub style: JsValue,
}

#[derive(Default)]
pub struct Rules {
    /// In their order.
    pub hover: Vec<HoverRule>,
    /// Each matches elements that have words put before or after their content.
    pub wording: Vec<String>,
    read: usize,
}

/// A sheet from another origin cannot be read.
pub fn rules(sheets: &[JsValue]) -> Rules {
    let mut found = Rules::default();
    sheets.iter().for_each(|sheet| read(sheet, &mut found));
    found
}

fn read(group: &JsValue, found: &mut Rules) {
    let rules: Vec<JsValue> = group.property("cssRules").items();
    let medium = || group.property("media").string("mediaText");
    if rules.is_empty() || !applies(&medium()) {
        return;
    }
    for rule in rules.iter().take(MOST_RULES.saturating_sub(found.read)) {
        found.read += 1;
        let Some(text) = rule.property("selectorText").as_string() else {
            read(rule, found);
            continue;
        };
        // Inside brackets, a comma parts no selectors and `:hover` may be negated.
        let parts = text.split(',').filter(|part| is_closed(part));
        let generating = parts
            .clone()
            .filter_map(|it| it.strip_suffix("::before").or(it.strip_suffix("::after")));
        let is_wordy = |_: &&str| {
            let content = rule.property("style").string("content");
            content.contains("attr(")
                || content.starts_with('"') && content.contains(char::is_alphanumeric)
        };
        found.wording.extend(generating.filter(is_wordy).map(str::to_owned));
        let split = parts.filter_map(|part| part.trim().split_once(":hover"));
        for (holder, rest) in split.filter(|(holder, _)| is_closed(holder)) {
            let any = if holder.is_empty() || holder.ends_with(' ') { "*" } else { "" };
            let (holder, rest) = (format!("{holder}{any}"), rest.to_owned());
            found.hover.push(HoverRule { holder, rest, style: rule.property("style") });
        }
    }
}

fn applies(medium: &str) -> bool {
    // A headless browser says that it has no pointer, and Lopper brings one.
    medium.is_empty()
        || medium.contains("hover: hover")
        || dom::window().invoke("matchMedia", &[medium.into()]).flag("matches")
}

fn is_closed(selector: &str) -> bool {
    selector.matches('(').count() == selector.matches(')').count()
}
