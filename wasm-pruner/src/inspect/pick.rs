//! Lets the user point at an element, and keeps that click from the page.

use super::canvas::{self, Target};
use super::explain;
use crate::dom::{self, Flat, Loose, Rect};
use js_sys::Function;
use lopper_protocol::popup::Picking;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

const EVENTS: [&str; 8] = [
    "pointermove",
    "pointerdown",
    "pointerup",
    "mousedown",
    "mouseup",
    "click",
    "dblclick",
    "keydown",
];

#[derive(Clone)]
enum State {
    Waiting,
    Cancelled,
    Chosen(Element),
}

thread_local! {
    static STATE: RefCell<Option<State>> = const { RefCell::new(None) };
    /// Frames with no content script, each with the animation that keeps the pointer out of it.
    static SEALED: RefCell<Vec<(Element, JsValue)>> = const { RefCell::new(Vec::new()) };
    static LISTENER: Function = Closure::<dyn Fn(Event)>::new(|event: Event| hear(&event)).into_js_value().unchecked_into();
}

/// Begins to pick if need be, and says how far the user is.
pub fn poll(sealed: Vec<Target>) -> Picking {
    seal(sealed.into_iter().filter_map(|frame| frame.element).collect());
    match STATE.with_borrow(Option::clone) {
        None => {
            STATE.set(Some(State::Waiting));
            listen("addEventListener");
            Picking::Waiting
        }
        Some(State::Waiting) => Picking::Waiting,
        Some(State::Cancelled) => Picking::Cancelled,
        Some(State::Chosen(element)) => {
            super::clear();
            Picking::Picked(explain::explain(&element))
        }
    }
}

pub fn stop() {
    if STATE.take().is_some() {
        listen("removeEventListener");
        seal(Vec::new());
        canvas::light(Vec::new());
    }
}

/// An animation overrides a style without changing the page's DOM.
fn seal(frames: Vec<Element>) {
    let sealed = |frame: Element| {
        let style = dom::object(&[("pointerEvents", "none".into())]);
        let animation = frame.invoke("animate", &[style, dom::object(&[("fill", "both".into())])]);
        (frame, animation)
    };
    for (_, animation) in SEALED.replace(frames.into_iter().map(sealed).collect()) {
        animation.invoke("cancel", &[]);
    }
}

fn pointed_at(event: &Event) -> Option<Element> {
    let (x, y) = (event.number("clientX"), event.number("clientY"));
    let hit = dom::element_at(x, y)?;
    let under = |frame: &&Element| {
        frame.rect().overlap(Rect::sized(x, y, 1.0, 1.0)).spans(1.0) && hit.holds(frame)
    };
    let frame = SEALED.with_borrow(|all| all.iter().map(|(frame, _)| frame).find(under).cloned());
    frame.or(Some(hit))
}

fn listen(method: &str) {
    for event in EVENTS {
        let listener = LISTENER.with(Function::clone);
        dom::window().invoke(method, &[event.into(), listener.into(), true.into()]);
    }
}

fn hear(event: &Event) {
    let kind = event.type_();
    if !event.is_trusted() || (kind == "keydown" && event.string("key") != "Escape") {
        return;
    }
    event.prevent_default();
    event.stop_immediate_propagation();
    if !STATE.with_borrow(|state| matches!(state, Some(State::Waiting))) {
        return;
    }
    match kind.as_str() {
        "keydown" => STATE.set(Some(State::Cancelled)),
        // A disabled control gets no click, but it does get this.
        "pointerup" => STATE.set(Some(pointed_at(event).map_or(State::Waiting, State::Chosen))),
        "pointermove" => {
            let target =
                |element: Element| Target::of(element.clone(), explain::selector(&element));
            canvas::light(pointed_at(event).map(target).into_iter().collect());
        }
        _ => {}
    }
}
