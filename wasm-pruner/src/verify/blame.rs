//! From the elements that changed to the nodes of the page: which differences are the action's.

use super::activity::{Activity, Cause};
use super::motion;
use crate::dom::{self, Flat, Loose};
use crate::see::{Sight, role};
use js_sys::Map;
use std::collections::BTreeSet;
use wasm_bindgen::JsValue;
use web_sys::Element;

const CAUSES: [Cause; 4] = [Cause::Moving, Cause::Unknown, Cause::Likely, Cause::Own];

pub struct Blame<'a> {
    activity: &'a Activity,
    /// A line of text or a control is one node, whichever element within it changes.
    within: Map,
    /// Elements that a style sheet keeps moving.
    animated: Vec<Element>,
}

impl<'a> Blame<'a> {
    pub fn new(activity: &'a Activity) -> Self {
        let within = Map::new();
        for (at, trace) in activity.traces.iter().enumerate() {
            let cause = activity.cause(at) as u32;
            let control = trace.place.closest(role::CONTROLS).ok().flatten();
            for around in line_of(&trace.place).chain(control) {
                if within.get(&around).as_f64().is_none_or(|known| (known as u32) < cause) {
                    within.set(&around, &cause.into());
                }
            }
        }
        Self { activity, within, animated: motion::endless() }
    }

    /// The nearest element that changed decides. With none, a style sheet has answered the action,
    /// as for `:checked`, `:focus-within` or a popover.
    pub fn cause(&self, sight: &Sight, node: usize) -> Cause {
        let within = |element: &Element| Some(CAUSES[self.within.get(element).as_f64()? as usize]);
        let direct = |element: &Element| {
            let animated = || self.animated.contains(element).then_some(Cause::Moving);
            self.activity.cause_of(element).or_else(animated)
        };
        let holder = sight.holder(node);
        let around = || sight.lineage(node).map(|at| &sight.trail[at as usize].0);
        let near = match sight.page.nodes[node].role.is_control() {
            true => within(holder).max(direct(sight.element(node))),
            false => line_of(holder).filter_map(|at| within(&at)).next(),
        };
        // What has just been put on the page is new, however soon it starts to tick.
        let placed = || around().find_map(|at| self.activity.cause_of_placing(at));
        let nearest = near.max(direct(holder)).or_else(|| around().find_map(direct));
        nearest.max(placed()).unwrap_or(Cause::Likely)
    }

    /// Whether the node is in a tooltip that came or went as the pointer moved on to click or drag.
    pub fn is_hint(&self, sight: &Sight, node: usize) -> bool {
        let mut around = sight.lineage(node).map(|at| &sight.trail[at as usize].0);
        self.activity.pressed && around.any(|at| at.is("[role=tooltip]:not(.popover)"))
    }

    /// Whether the action left something looking different.
    pub fn restyled(&self) -> bool {
        let differs = |(element, attribute, old): &(Element, String, String)| {
            self.activity.cause_of(element) >= Some(Cause::Likely)
                && element.is_seen()
                && shows(element, attribute, old)
        };
        self.activity.styles.iter().any(differs)
    }
}

/// The element and those around it, as far as the block that holds its line.
fn line_of(element: &Element) -> impl Iterator<Item = Element> + use<> {
    let is_inline = |at: &Element| {
        let display = at.computed().display();
        display.starts_with("inline") || display == "contents"
    };
    std::iter::successors(Some(element.clone()), move |at| {
        at.flat_parent().filter(|_| is_inline(at))
    })
}

/// Whether a person can see that the attribute is no longer what it was.
pub fn shows(element: &Element, attribute: &str, old: &str) -> bool {
    let lasting = |word: &str| {
        let passing = ["focus", "hover", "ripple", "touched", "pressed", "clicked", "waves"];
        !passing.iter().any(|part| word.to_lowercase().contains(part))
    };
    let new = element.attribute(attribute);
    match attribute {
        _ if new == old || !lasting(attribute) => false,
        "class" => {
            let (old, new): (BTreeSet<&str>, BTreeSet<&str>) =
                (old.split_whitespace().collect(), new.split_whitespace().collect());
            let changed = old.symmetric_difference(&new).filter(|word| lasting(word));
            is_styled(element, &changed.map(|word| format!(".{word}")).collect::<Vec<_>>())
        }
        "style" => {
            let (old, new): (BTreeSet<&str>, BTreeSet<&str>) =
                (old.split(';').map(str::trim).collect(), new.split(';').map(str::trim).collect());
            old.symmetric_difference(&new)
                .any(|rule| !rule.is_empty() && !rule.starts_with("outline") && lasting(rule))
        }
        "src" => {
            let base = element.property("baseURI");
            dom::construct("URL", &[old.into(), base]).string("href") != element.string("src")
        }
        "srcset" | "d" | "fill" | "transform" | "points" | "type" => true,
        _ => attribute.starts_with("data-") && is_styled(element, &[format!("[{attribute}")]),
    }
}

/// Whether a style sheet mentions one of these parts of a selector, or cannot be read.
fn is_styled(element: &Element, parts: &[String]) -> bool {
    let mentions = |rule: JsValue| {
        let text = rule.string("cssText").replace('\\', "");
        text.starts_with("@import") || parts.iter().any(|part| text.contains(part))
    };
    let may_style = |sheet: &JsValue| {
        let rules = sheet.property("cssRules");
        !rules.is_object() || rules.items().into_iter().any(mentions)
    };
    !parts.is_empty() && element.style_sheets().iter().any(may_style)
}
