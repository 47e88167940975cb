//! Makes and sends events.

use crate::dom::{self, Loose};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, Event};

pub type Init<'a> = &'a [(&'a str, JsValue)];

/// An event that bubbles, crosses shadow roots and can be cancelled, unless `init` says otherwise.
pub fn make(interface: &str, kind: &str, init: Init) -> Event {
    let options = dom::object(&[
        ("bubbles", true.into()),
        ("cancelable", true.into()),
        ("composed", true.into()),
    ]);
    options.put("view", dom::window());
    for (key, value) in init {
        options.put(key, value.clone());
    }
    dom::construct(interface, &[kind.into(), options]).unchecked_into()
}

/// Whether the page let the event's default action go ahead.
pub fn send(to: &Element, interface: &str, kind: &str, init: Init) -> bool {
    to.dispatch_event(&make(interface, kind, init)).unwrap_or(false)
}

pub fn changed(field: &Element) {
    send(field, "Event", "change", &[("cancelable", false.into()), ("composed", false.into())]);
}

/// What the browser sends when a value is picked and not typed.
pub fn picked(field: &Element) {
    send(field, "Event", "input", &[("cancelable", false.into())]);
    changed(field);
}
