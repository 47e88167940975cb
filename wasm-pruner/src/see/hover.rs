//! Elements whose cursor turns to a hand only under the pointer, as the style sheets say.

use crate::dom::{self, Flat, Loose};
use std::cell::RefCell;
use wasm_bindgen::JsValue;

const MOST_RULES: usize = 40_000;

thread_local! {
    /// The selector, and how many style sheets there were when it was gathered.
    static GATHERED: RefCell<(usize, String)> = const { RefCell::new((0, String::new())) };
}

pub fn pointer_on_hover() -> Option<js_sys::Set> {
    let document = dom::document();
    let sheets: Vec<JsValue> = document.property("styleSheets").items();
    GATHERED.with_borrow_mut(|(count, selector)| {
        if *count != sheets.len() {
            (*count, *selector) = (sheets.len(), gather(&sheets));
        }
        let found =
            document.document_element().filter(|_| !selector.is_empty())?.find_all(selector);
        let set = js_sys::Set::default();
        for element in &found {
            set.add(element);
        }
        (!found.is_empty()).then_some(set)
    })
}

fn gather(sheets: &[JsValue]) -> String {
    let rules = sheets.iter().flat_map(|sheet| sheet.property("cssRules").items::<JsValue>());
    let mut selectors = Vec::new();
    for rule in rules.take(MOST_RULES) {
        let text = rule.string("selectorText");
        if text.contains(":hover")
            && !text.contains('(')
            && rule.property("style").string("cursor") == "pointer"
        {
            selectors.extend(
                text.split(',').filter_map(|one| one.strip_suffix(":hover")).map(str::to_owned),
            );
        }
    }
    // `:is` forgives a selector that the browser cannot read.
    if selectors.is_empty() { String::new() } else { format!(":is({})", selectors.join(",")) }
}
