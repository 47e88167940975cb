//! What the page's animations and transitions are moving.

use crate::dom::{self, Flat, Loose};
use wasm_bindgen::JsValue;
use web_sys::Element;

const MOST_ANIMATIONS: usize = 100;
/// An animation with longer to go is not waited for.
const SOON_OVER_MS: f64 = 800.0;

/// The content that is sliding or fading into place.
pub fn arriving() -> Vec<Element> {
    let cosmetic = ["color", "shadow", "outline", "border", "background", "fill", "stroke"];
    let mut targets = animated(|animation, timing| {
        let property = animation.string("transitionProperty");
        animation.string("playState") == "running"
            && !cosmetic.iter().any(|part| property.contains(part))
            && timing.number("endTime") - animation.number("currentTime") < SOON_OVER_MS
            && !animation.property("effect").flag("pseudoElement")
            && !dom::document().hidden()
    });
    targets.retain(|target| {
        !target.text_content().unwrap_or_default().is_empty() || target.rect().fills_the_screen()
    });
    targets
}

/// The elements that never stop.
pub fn endless() -> Vec<Element> {
    animated(|_, timing| timing.number("iterations").is_infinite())
}

/// `wanted` gets an animation and its timing.
fn animated(wanted: impl Fn(&JsValue, &JsValue) -> bool) -> Vec<Element> {
    let target = |animation: JsValue| {
        let effect = animation.property("effect");
        let timing = effect.invoke("getComputedTiming", &[]);
        effect.element("target").filter(|_| wanted(&animation, &timing))
    };
    let all: Vec<JsValue> = dom::document().invoke("getAnimations", &[]).items();
    all.into_iter().take(MOST_ANIMATIONS).filter_map(target).collect()
}
