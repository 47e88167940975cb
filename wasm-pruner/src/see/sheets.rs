//! What the page's style sheets do under a pointer.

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

/// The rules in their order. A sheet from another origin cannot be read.
pub fn hover_rules(sheets: &[JsValue]) -> Vec<HoverRule> {
    let (mut found, mut left) = (Vec::new(), MOST_RULES);
    sheets.iter().for_each(|sheet| read(sheet, &mut left, &mut found));
    found
}

fn read(group: &JsValue, left: &mut usize, found: &mut Vec<HoverRule>) {
    let rules: Vec<JsValue> = group.property("cssRules").items();
    let medium = || group.property("media").string("mediaText");
    if rules.is_empty() || !applies(&medium()) {
        return;
    }
    for rule in rules.iter().take(*left) {
        *left = left.saturating_sub(1);
        let Some(text) = rule.property("selectorText").as_string() else {
            read(rule, left, found);
            continue;
        };
        // Inside brackets, a comma parts no selectors and `:hover` may be negated.
        let parts = text.split(',').filter(|part| is_closed(part));
        let split = parts.filter_map(|part| part.trim().split_once(":hover"));
        for (holder, rest) in split.filter(|(holder, _)| is_closed(holder)) {
            let any = if holder.is_empty() || holder.ends_with(' ') { "*" } else { "" };
            let (holder, rest) = (format!("{holder}{any}"), rest.to_owned());
            found.push(HoverRule { holder, rest, style: rule.property("style") });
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
