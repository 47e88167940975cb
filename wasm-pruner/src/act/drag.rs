//! Dragging, both the browser's own kind and the kind that a page makes of pointer events.

use super::reach::{self, Spot};
use super::{Attempt, Halt, events, pointer, refuse, target};
use crate::dom::{self, Flat, Loose};
use crate::verify::{self, Expectation};
use lopper_protocol::action::Ref;
use std::cell::RefCell;
use wasm_bindgen::JsValue;
use web_sys::Element;

/// A drag takes several tasks, since libraries start and follow it on timers and frames.
/// The pointer is lifted, nudged, carried until `ARRIVED`, held there, and let go.
const NUDGED: u32 = 2;
const ARRIVED: u32 = 5;
const DROPPED: u32 = 8;

#[derive(Clone)]
struct Drag {
    from: Spot,
    onto: Element,
    to: (f64, f64),
    /// The dragged element and the data of a native drag.
    native: Option<(Element, JsValue)>,
    /// The element that has asked for all of the pointer's events.
    captor: Option<Element>,
    over: Option<Element>,
}

thread_local! {
    static DRAG: RefCell<Option<Drag>> = const { RefCell::new(None) };
}

pub fn drag(source: &Element, onto: Ref, attempt: u32) -> Attempt {
    let mut drag = match DRAG.take().filter(|_| attempt > 0) {
        Some(drag) => drag,
        None => {
            let gone = |_| refuse("the place to drop on is gone; take a new snapshot");
            Drag::lift(source, target(onto).or_else(gone)?)?
        }
    };
    match attempt {
        0 | 1 => {}
        NUDGED => drag.nudge(),
        DROPPED.. => {
            drag.let_go();
            return Ok(());
        }
        _ => drag.carry((f64::from(attempt - NUDGED) / f64::from(ARRIVED - NUDGED)).min(1.0)),
    }
    DRAG.set(Some(drag));
    Err(Halt::Waiting("the drag did not finish".into()))
}

/// Whether the page let the event's default action go ahead, which for `dragover` is to refuse.
fn send(spot: &Spot, kind: &str, data: &JsValue) -> bool {
    let mut init = pointer::init(spot, 1, 0);
    init.push(("dataTransfer", data.clone()));
    events::send(&spot.element, "DragEvent", kind, &init)
}

impl Drag {
    fn lift(source: &Element, onto: Element) -> Attempt<Self> {
        let from = reach::spot(source)?;
        if !onto.is_seen() {
            return refuse("the place to drop on is not visible");
        }
        let to = onto.extent().centre();
        verify::expect(Expectation::Moved {
            element: source.clone(),
            from: dom::in_document(source.rect()),
        });
        pointer::move_to(&from, 0);
        verify::watch::before_press();
        let captor = events::overhear("gotpointercapture", "*", || {
            pointer::press(&from, 1);
        });
        Ok(Self { from, onto, to, native: None, captor, over: None })
    }

    /// The first few pixels, at which a drag begins.
    fn nudge(&mut self) {
        let native = self.from.element.lineage().find(|at| at.flag("draggable"));
        self.native = native.and_then(|element| {
            let data = dom::construct("DataTransfer", &[]);
            let begins = send(&Spot { element: element.clone(), ..self.from }, "dragstart", &data);
            begins.then_some((element, data))
        });
        if self.native.is_none() {
            pointer::move_to(&self.spot(self.from.x + 6.0, self.from.y + 6.0), 1);
        }
        if !self.onto.extent().overlap(dom::viewport()).spans(8.0) {
            reach::bring_into_view(&self.onto);
        }
        // A little past the middle, since lists swap two items only once it is crossed.
        let past = |from: f64, to: f64| {
            if (to - from).abs() > 8.0 { to + (to - from).signum() * 4.0 } else { to }
        };
        let (x, y) = self.onto.extent().overlap(dom::viewport()).centre();
        self.to = (past(self.from.x, x), past(self.from.y, y));
    }

    fn carry(&mut self, share: f64) {
        let Some((_, data)) = &self.native else {
            let along = |from: f64, to: f64| from + (to - from) * share;
            let spot = self.spot(along(self.from.x, self.to.0), along(self.from.y, self.to.1));
            return pointer::move_to(&spot, 1);
        };
        // A native drag goes straight there, or a list would swap with each row on the way.
        let spot = self.spot(self.to.0, self.to.1);
        if self.over.as_ref() != Some(&spot.element) {
            send(&spot, "dragenter", data);
            if let Some(element) = self.over.replace(spot.element.clone()) {
                send(&Spot { element, ..spot }, "dragleave", data);
            }
        }
        send(&spot, "dragover", data);
    }

    fn let_go(&self) {
        let spot = self.spot(self.to.0, self.to.1);
        let Some((dragged, data)) = &self.native else { return pointer::release(&spot, true, 1) };
        let welcome = !send(&spot, "dragover", data);
        send(&spot, if welcome { "drop" } else { "dragleave" }, data);
        send(&Spot { element: dragged.clone(), ..spot }, "dragend", data);
    }

    fn spot(&self, x: f64, y: f64) -> Spot {
        let element = self.captor.clone().or_else(|| dom::element_at(x, y));
        Spot { element: element.unwrap_or_else(|| self.onto.clone()), x, y }
    }
}
