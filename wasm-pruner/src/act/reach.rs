//! Whether a person could get at an element, and at which point.

use super::{Attempt, refuse, scroll};
use crate::dom::{self, Flat, Loose, Rect};
use crate::see::{name, secrets};
use lopper_protocol::outline::shorten;
use wasm_bindgen::JsValue;
use web_sys::{DomRect, Element};

/// Where the pointer goes, and the innermost element there.
#[derive(Clone)]
pub struct Spot {
    pub element: Element,
    pub x: f64,
    pub y: f64,
}

/// Where fixed bars may leave room: two alignments, and how many screens lower the element goes.
const PLACES: [(&str, &str, f64); 8] = [
    ("center", "nearest", 0.0),
    ("end", "center", 0.0),
    ("start", "center", 0.0),
    ("center", "end", -0.17),
    ("center", "end", 0.17),
    ("center", "start", -0.33),
    ("center", "start", 0.33),
    ("center", "nearest", 0.0),
];
/// A thin or hollow shape is felt for on a grid of this many points a side.
const GRID: u32 = 24;

/// Scrolls only if it must, until no bar covers the element. Says whether it did.
pub fn bring_into_view(element: &Element) -> bool {
    let Some(face) = faces(element).into_iter().find(|face| face.extent().spans(2.0)) else {
        return false;
    };
    let boxed = crate::image_map::picture(&face).or_else(|| match face.has_box() {
        true => Some(face.clone()),
        false => face.first_element_child().or(face.flat_parent()),
    });
    let before = face.extent();
    for (block, inline, shift) in PLACES {
        match free_spot(element) {
            Ok(_) => break,
            // No scrolling gets out from under a veil.
            Err(Some(cover))
                if cover.rect().fills_the_screen()
                    && !cover.holds(element)
                    && face.extent().overlap(dom::viewport()) == face.extent()
                    && !is_clipped(&face) =>
            {
                break;
            }
            Err(_) => {}
        }
        let options = dom::object(&[
            ("block", block.into()),
            ("inline", inline.into()),
            ("behavior", "instant".into()),
        ]);
        boxed.as_ref().inspect(|boxed| drop(boxed.invoke("scrollIntoView", &[options])));
        if shift != 0.0
            && let Some(pane) = scroll::pane_around(&face).or(dom::document().scrolling_element())
        {
            let screen = pane.number("clientHeight").min(dom::viewport().height());
            scroll::jump(&pane, "top", pane.number("scrollTop") - shift * screen);
        }
    }
    face.extent() != before
}

/// Whether a pane around the element has scrolled it out of sight.
fn is_clipped(element: &Element) -> bool {
    let hides = |pane: Element| {
        !pane.rect().overlap(element.extent()).spans(2.0)
            && pane.computed().get("overflow") != "visible"
    };
    element.lineage().skip(1).any(hides)
}

pub fn enabled(element: &Element) -> Attempt {
    if !element.is_connected() {
        return refuse(
            "the page replaced the element as the pointer reached it; take a new snapshot",
        );
    }
    if element.is(":disabled")
        || element.lineage().any(|at| at.attribute("aria-disabled") == "true")
    {
        return refuse("the element is disabled");
    }
    if element.lineage().any(|at| at.has_attribute("inert")) {
        return refuse("the element is inert, as behind a dialog");
    }
    Ok(())
}

/// The spot for a click, or what is in the way.
pub fn spot(element: &Element) -> Attempt<Spot> {
    enabled(element)?;
    uncovered(element)
}

pub fn uncovered(element: &Element) -> Attempt<Spot> {
    free_spot(element).or_else(|cover| match cover {
        Some(_) if !faces(element).iter().any(Flat::is_seen) => {
            refuse("the element is not visible")
        }
        Some(cover) if cover.holds(element) => refuse("the element does not take the pointer"),
        Some(cover) => refuse(format!("the element is covered by {}", describe(&cover))),
        None => refuse("the element is not visible"),
    })
}

/// The element, and the labels that a person clicks in its stead.
fn faces(element: &Element) -> Vec<Element> {
    let labels = element.property("labels").items::<Element>();
    let styled = element.is("input:is([type=checkbox],[type=radio],[type=file])");
    let own = element.drawn_editor().unwrap_or_else(|| element.clone());
    std::iter::once(own).chain(labels.into_iter().filter(|_| styled)).collect()
}

/// A spot at which the element is on top, or else what is on top of it.
fn free_spot(element: &Element) -> Result<Spot, Option<Element>> {
    let mut cover = None;
    let faces = faces(element);
    for face in &faces {
        let lines = face.invoke("getClientRects", &[]).items::<JsValue>().into_iter().take(3);
        let boxes = lines.map(|line| Rect::from(DomRect::from(line))).chain([face.extent()]);
        for part in boxes.map(|rect| rect.overlap(dom::viewport())).filter(|part| part.spans(0.5)) {
            let mut nested = None;
            let usual =
                [(0.5, 0.5), (0.15, 0.5), (0.85, 0.5), (0.5, 0.15), (0.5, 0.85), (0.03, 0.1)];
            let share = |at: u32| (f64::from(at) + 0.5) / f64::from(GRID);
            let points = if face.is("svg *,area") { GRID * GRID } else { 0 };
            let grid = (0..points).map(|at| (share(at % GRID), share(at / GRID)));
            for (across, down) in usual.into_iter().chain(grid) {
                let (x, y) = (part.left + part.width() * across, part.top + part.height() * down);
                let Some(hit) = dom::element_at(x, y) else { continue };
                match faces.iter().find(|face| face.holds(&hit)) {
                    Some(face) if lands_on_inner_control(face, &hit, element) => {
                        nested = nested.or(Some(Spot { element: face.clone(), x, y }))
                    }
                    Some(_) => return Ok(Spot { element: hit, x, y }),
                    None if shows_slotted_text(&hit, face)
                        || crate::image_map::picture(face).as_ref() == Some(&hit) =>
                    {
                        return Ok(Spot { element: face.clone(), x, y });
                    }
                    None if is_part_of_widget(element, &hit) => {
                        nested = nested.or(Some(Spot { element: hit, x, y }))
                    }
                    None => cover = cover.or(Some(hit)),
                }
            }
            if let Some(spot) = nested {
                return Ok(spot);
            }
        }
    }
    Err(cover)
}

/// A click on a row must not land on the row's own Delete button.
fn lands_on_inner_control(face: &Element, hit: &Element, subject: &Element) -> bool {
    let mut between = hit.lineage().take_while(|at| at != face);
    between.any(|at| at != *subject && at.is("a[href],button,input,select,textarea"))
}

/// A hit on text that is slotted into a shadow tree is reported on the tree's host.
fn shows_slotted_text(hit: &Element, face: &Element) -> bool {
    face.get_root_node().element("host").as_ref() == Some(hit)
        && face.computed().get("pointer-events") != "none"
}

/// A field often lies under its own placeholder, floating label or drawn box.
fn is_part_of_widget(element: &Element, hit: &Element) -> bool {
    let small = |near: &Element| near.rect().height() <= element.rect().height().max(24.0) * 3.0;
    element.is("input,select,textarea")
        && element.has_box()
        && element
            .lineage()
            .skip(1)
            .take(3)
            .take_while(small)
            .any(|near| near.holds(hit) && !near.is("html,body"))
        && !hit
            .lineage()
            .take_while(|at| !at.holds(element))
            .any(|at| at.is("a[href],button,input,select,textarea"))
        && hit.rect().area() < dom::viewport().area() / 8.0
}

fn describe(cover: &Element) -> String {
    let modal = dom::document().query_selector("dialog:modal").ok().flatten();
    let floats = |at: &Element| at.computed().get("position") != "static";
    let layer = modal.or_else(|| cover.lineage().find(floats)).unwrap_or_else(|| cover.clone());
    let kind = if layer.is("dialog,[role*=dialog],:has([role*=dialog])") {
        "a dialog"
    } else {
        "an overlay"
    };
    match shorten(&secrets::scrubbed(&name::shown_text(&layer)), 60) {
        text if text.is_empty() => kind.to_owned(),
        text => format!("{kind} that says {text:?}"),
    }
}
