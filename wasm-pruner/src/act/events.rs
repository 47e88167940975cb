//! Makes and sends events.

use crate::dom::{self, Flat, Loose};
use std::cell::Cell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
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

/// The older event from which React makes its `onBeforeInput`. It has no constructor.
pub fn text_input(field: &Element, text: &JsValue) -> bool {
    let event = dom::document().invoke("createEvent", &["TextEvent".into()]);
    let (yes, view) = (JsValue::TRUE, dom::window().into());
    event.invoke("initTextEvent", &["textInput".into(), yes.clone(), yes, view, text.clone()]);
    field.dispatch_event(event.unchecked_ref()).unwrap_or(false)
}

pub fn changed(field: &Element) {
    send(field, "Event", "change", &[("cancelable", false.into()), ("composed", false.into())]);
}

/// What the browser sends when a value is picked and not typed.
pub fn picked(field: &Element) {
    send(field, "Event", "input", &[("cancelable", false.into())]);
    changed(field);
}

/// Does the deed, and returns the last element matching the selector that got such an event.
pub fn overhear(kind: &str, selector: &'static str, deed: impl FnOnce()) -> Option<Element> {
    listen_during(&dom::window(), kind, selector, deed)
}

fn listen_during(
    at: &JsValue,
    kind: &str,
    selector: &'static str,
    deed: impl FnOnce(),
) -> Option<Element> {
    let heard = Rc::new(Cell::new(None));
    let note = heard.clone();
    let listener = Closure::<dyn Fn(Event)>::new(move |event: Event| {
        let target = event.composed_path().get(0).unchecked_into::<Element>();
        if target.is(selector) {
            note.set(Some(target));
        }
    });
    let arguments = [kind.into(), listener.as_ref().clone(), true.into()];
    at.invoke("addEventListener", &arguments);
    deed();
    at.invoke("removeEventListener", &arguments);
    heard.take()
}

/// Does the deed, and says whether the element got such an event meanwhile.
pub fn hears(element: &Element, kind: &str, deed: impl FnOnce()) -> bool {
    listen_during(element, kind, "*", deed).is_some()
}
