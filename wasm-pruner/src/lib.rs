//! The content script: walks and prunes one frame's DOM, acts on it, and verifies each action.

mod act;
mod dom;
mod image_map;
mod inspect;
mod rect;
mod see;
mod verify;

use dom::Loose;
use lopper_protocol::content::{Call, Query, Seen};
use lopper_protocol::page::{Engine, Page};
use std::cell::Cell;
use wasm_bindgen::prelude::*;

thread_local! {
    static DOCUMENT: u32 = (js_sys::Math::random() * 4e9) as u32 + 1;
    static ENGINE: Cell<Engine> = Cell::default();
}

/// Begins to watch the page. `shadow_root_of` is the browser's way into closed shadow roots.
#[wasm_bindgen]
pub fn start(engine: &str, shadow_root_of: js_sys::Function, channel: String) {
    ENGINE.set(if engine == "js" { Engine::Js } else { Engine::Wasm });
    dom::start(shadow_root_of);
    see::signs::start(channel);
    verify::watch::observe(&dom::document());
}

/// Answers a [`Call`] with JSON. An `Err` is a refusal in words, which leaves the script sound.
#[wasm_bindgen]
pub fn handle(call: JsValue) -> Result<String, String> {
    let call: Call = serde_wasm_bindgen::from_value(call).map_err(|error| error.to_string())?;
    if !is_on(&call.site) || call.document.is_some_and(|wanted| wanted != DOCUMENT.with(|id| *id)) {
        return Err("the page has been replaced by another".into());
    }
    inspect::make_way_for(&call.query);
    match call.query {
        Query::Inspect(query) => inspect::answer(query),
        Query::Look(look) => json(&seen(see::look(look).into_page())),
        Query::Begin { channel } => {
            verify::begin(None, &channel);
            json(&())
        }
        Query::Perform(deed) => json(&act::perform(&deed)),
        Query::Rest { answered } => json(&verify::rest(answered)),
        Query::Animating => json(&!verify::motion::arriving().is_empty()),
        Query::Place => json(&act::frames::place()),
        Query::Expose { index } => json(&act::frames::expose(index)),
        Query::Verify => json(&verify::verify()),
        Query::Exposure => json(&see::exposure::exposure()),
        Query::ScrollTo { above } => {
            act::scroll::to(above);
            json(&())
        }
    }
}

/// Called once the microtasks that a call set off have run: until then, whatever changes on the
/// page is the call's doing.
#[wasm_bindgen]
pub fn end_of_task() {
    verify::watch::end_of_task();
}

fn json(answer: &impl serde::Serialize) -> Result<String, String> {
    serde_json::to_string(answer).map_err(|error| error.to_string())
}

/// A sandboxed `srcdoc` frame has no origin of its own, and the host judges it by its parent.
fn is_on(site: &str) -> bool {
    let window = dom::window();
    let host = match window.location().string("hostname") {
        own if !own.is_empty() => own,
        _ => dom::construct("URL", &[window.property("origin")]).string("hostname"),
    };
    let host = host.trim_end_matches('.');
    host.is_empty() || host == site || host.strip_prefix("www.") == Some(site)
}

fn seen(mut page: Page) -> Seen {
    page.engine = ENGINE.get();
    let (window, viewport) = (dom::window(), dom::viewport());
    Seen {
        document: DOCUMENT.with(|id| *id),
        page,
        frame_index: frame_index(&window.property("parent"), &window),
        size: (viewport.width() as i32, viewport.height() as i32),
    }
}

/// A frame and its parent both know its index, so the host can match them unseen by the page.
fn frame_index(parent: &JsValue, frame: &JsValue) -> Option<u32> {
    let is_it = |&index: &u32| js_sys::Reflect::get_u32(parent, index).is_ok_and(|at| at == *frame);
    (0..parent.number("length") as u32).find(is_it)
}
