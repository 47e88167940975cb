//! Dragging, and handing files to the page.

use super::reach::{self, Spot};
use super::{Attempt, Halt, events, pointer, refuse};
use crate::dom::{self, Flat, Loose};
use crate::verify::{self, Expectation};
use js_sys::{Array, Uint8Array};
use lopper_protocol::content::File;
use std::cell::RefCell;
use wasm_bindgen::JsValue;
use web_sys::Element;

/// A drag takes several tasks, since libraries start and follow it on timers and frames.
const DRAG_STEPS: u32 = 5;

#[derive(Clone)]
struct Drag {
    from: Spot,
    to: (f64, f64),
    /// The data of a native drag; none for one that the page makes of pointer events.
    data: Option<JsValue>,
}

thread_local! {
    static DRAG: RefCell<Option<Drag>> = const { RefCell::new(None) };
}

pub fn upload(element: &Element, files: &[File]) -> Attempt {
    reach::enabled(element)?;
    let data = dom::construct("DataTransfer", &[]);
    for file in files {
        let bytes = js_sys::global()
            .property("Uint8Array")
            .invoke("fromBase64", &[file.base64.as_str().into()]);
        let options = dom::object(&[("type", file.media_type.as_str().into())]);
        let made = dom::construct(
            "File",
            &[Array::of1(&Uint8Array::from(bytes)).into(), file.name.as_str().into(), options],
        );
        data.property("items").invoke("add", &[made]);
    }
    let only_input =
        |near: Element| <[Element; 1]>::try_from(near.find_all("input[type=file]")).ok();
    let input = match element.is("input[type=file]") {
        true => Some(element.clone()),
        false => element.lineage().take(3).find_map(only_input).map(|[input]| input),
    };
    let Some(input) = input else {
        let spot = reach::spot(element)?;
        for kind in ["dragenter", "dragover", "drop"] {
            send_drag(&spot, kind, &data);
        }
        return Ok(());
    };
    if files.len() > 1 && !input.flag("multiple") {
        return refuse("this field takes one file only");
    }
    input.put("files", data.property("files"));
    events::picked(&input);
    verify::expect(Expectation::Files(input));
    Ok(())
}

pub fn drag(source: &Element, target: &Element, attempt: u32) -> Attempt {
    let waiting = Err(Halt::Waiting("the drag did not finish".into()));
    let Some(drag) = DRAG.with_borrow(Clone::clone).filter(|_| attempt > 0) else {
        let from = reach::spot(source)?;
        let to = reach::uncovered(target).map(|spot| (spot.x, spot.y)).or_else(|_| {
            refuse("the place to drop on is not on screen together with the element")
        })?;
        pointer::move_to(&from, 0);
        pointer::press(&from, 1);
        let native = from.element.lineage().find(|at| at.flag("draggable"));
        let data = native.and_then(|element| {
            let data = dom::construct("DataTransfer", &[]);
            send_drag(&Spot { element, ..from }, "dragstart", &data).then_some(data)
        });
        // A little past the middle, since lists swap two items only once it is crossed.
        let past = |from: f64, to: f64| {
            if (to - from).abs() > 8.0 { to + (to - from).signum() * 4.0 } else { to }
        };
        DRAG.set(Some(Drag { to: (past(from.x, to.0), past(from.y, to.1)), from, data }));
        return waiting;
    };
    let share = (f64::from(attempt) / f64::from(DRAG_STEPS - 2)).min(1.0);
    let (x, y) = (
        drag.from.x + (drag.to.0 - drag.from.x) * share,
        drag.from.y + (drag.to.1 - drag.from.y) * share,
    );
    let spot = Spot { element: dom::element_at(x, y).unwrap_or_else(|| target.clone()), x, y };
    let last = attempt >= DRAG_STEPS;
    match &drag.data {
        Some(data) => {
            send_drag(&spot, "dragenter", data);
            let welcome = !send_drag(&spot, "dragover", data);
            if last {
                send_drag(&spot, if welcome { "drop" } else { "dragleave" }, data);
                send_drag(&Spot { element: source.clone(), ..spot }, "dragend", data);
            }
        }
        None if last => pointer::release(&spot, true, 1),
        None => pointer::move_to(&spot, 1),
    }
    if !last {
        return waiting;
    }
    DRAG.take();
    Ok(())
}

fn send_drag(spot: &Spot, kind: &str, data: &JsValue) -> bool {
    let mut init = pointer::init(spot, 1, 0);
    init.push(("dataTransfer", data.clone()));
    events::send(&spot.element, "DragEvent", kind, &init)
}
