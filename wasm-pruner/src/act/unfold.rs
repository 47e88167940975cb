//! Shows what a style sheet shows under `:hover`, which only a real pointer sets. The rule's
//! declarations go into the element's own style for as long as Lopper's pointer is there.

use crate::dom::{self, Flat, Loose};
use crate::see::sheets::{self, HoverRule};
use std::cell::RefCell;
use wasm_bindgen::JsValue;
use web_sys::Element;

/// A rule with none of these only changes how something looks.
const SHOWING: [&str; 4] = ["display", "visibility", "opacity", "max-height"];
const MOST_ELEMENTS: usize = 50;

struct Lent {
    /// The element that the pointer must stay in, unless it goes to the styled one.
    holder: Element,
    element: Element,
    property: String,
}

thread_local! {
    static LENT: RefCell<Vec<Lent>> = const { RefCell::new(Vec::new()) };
}

pub fn under_pointer(hit: &Element) {
    let hovered: Vec<Element> = hit.lineage().collect();
    for tree in hovered.chunk_by(|one, next| one.get_root_node() == next.get_root_node()) {
        for rule in sheets::rules(&tree[0].style_sheets()).hover.iter().filter(|rule| shows(rule)) {
            for holder in tree.iter().filter(|at| at.is(&rule.holder)) {
                for element in styled(holder, &rule.rest).iter().take(MOST_ELEMENTS) {
                    lend(holder, element, &rule.style);
                }
            }
        }
    }
}

/// The pointer is about to go to this element. What that folds up is no effect of the action.
pub fn leave_for(target: &Element) {
    let is_left = |lent: &mut Lent| !lent.holder.holds(target) && !lent.element.holds(target);
    let left: Vec<Lent> = LENT.with_borrow_mut(|lent| lent.extract_if(.., is_left).collect());
    for Lent { element, property, .. } in &left {
        element.property("style").invoke("removeProperty", &[property.into()]);
    }
    let within = [dom::object(&[("subtree", true.into())])];
    for lent in &left {
        for transition in lent.element.invoke("getAnimations", &within).items::<JsValue>() {
            transition.invoke("finish", &[]);
        }
    }
}

fn shows(rule: &HoverRule) -> bool {
    rule.rest.contains(' ')
        && SHOWING.iter().any(|property| !rule.style.string(property).is_empty())
}

/// The search starts beside the holder, since the rule may lead to its siblings.
fn styled(holder: &Element, rest: &str) -> Vec<Element> {
    let place = std::iter::successors(Some(holder.clone()), Element::previous_element_sibling);
    match holder.parent_element() {
        Some(parent) => parent.find_all(&format!(":scope > :nth-child({}){rest}", place.count())),
        None => holder.find_all(&format!(":scope{rest}")),
    }
}

fn lend(holder: &Element, element: &Element, declarations: &JsValue) {
    let own = element.property("style");
    for property in declarations.items::<JsValue>().iter().filter_map(JsValue::as_string) {
        let of = |style: &JsValue, getter| style.invoke(getter, &[property.as_str().into()]);
        let is_this = |lent: &Lent| lent.element == *element && lent.property == property;
        // What the page has put into an element's own style outweighs its sheets.
        if !LENT.with_borrow(|lent| lent.iter().any(is_this)) {
            if of(&own, "getPropertyValue").is_truthy() {
                continue;
            }
            let (holder, element, property) = (holder.clone(), element.clone(), property.clone());
            LENT.with_borrow_mut(|lent| lent.push(Lent { holder, element, property }));
        }
        let [value, priority] =
            ["getPropertyValue", "getPropertyPriority"].map(|getter| of(declarations, getter));
        own.invoke("setProperty", &[property.as_str().into(), value, priority]);
    }
}
