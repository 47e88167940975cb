//! The pointer: moving, pressing and clicking.

use super::reach::{self, Spot};
use super::{Attempt, events, focus, typing, unfold};
use crate::dom::{self, Flat, Loose};
use crate::see::{control, role::Tag};
use crate::verify::{self, Expectation, watch};
use lopper_protocol::content::Notice;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

thread_local! {
    /// The element under the pointer, and those around it.
    static HOVERED: RefCell<Vec<Element>> = const { RefCell::new(Vec::new()) };
}

pub fn hover(element: &Element) -> Attempt {
    let spot = reach::uncovered(element)?;
    move_to(&spot, 0);
    unfold::under_pointer(&spot.element);
    Ok(())
}

/// A click on a checkbox should flip it, whatever else it does.
pub fn click_and_expect(element: &Element) -> Attempt {
    let flips = Tag::of(element).input_type() == "checkbox";
    let checked = !control::is_checked(element);
    watch::before_press();
    if click_for_file(element)?.is_some() {
        watch::notice(Notice::FileChooser);
    }
    if flips {
        verify::expect(Expectation::Checked { element: element.clone(), checked });
    }
    Ok(())
}

/// Clicks, and returns the file field whose chooser that would have opened, if any.
pub fn click_for_file(element: &Element) -> Attempt<Option<Element>> {
    let spot = reach::spot(element)?;
    move_to(&spot, 0);
    Ok(events::overhear("click", "input[type=file]", || press_and_release(&spot, 1)))
}

pub fn click(element: &Element) -> Attempt {
    click_for_file(element).map(drop)
}

pub fn double_click(element: &Element) -> Attempt {
    watch::before_press();
    let first = reach::spot(element)?;
    press_and_release(&first, 1);
    // If the first click has put something else there, the second must not land on it.
    let Ok(spot) = reach::spot(element) else { return Ok(()) };
    press_and_release(&spot, 2);
    mouse(&spot.element, &spot, "dblclick", 0, 2);
    Ok(())
}

pub fn move_to(spot: &Spot, buttons: u32) {
    let now: Vec<Element> = spot.element.lineage().collect();
    let before = HOVERED.replace(now.clone());
    let both = |element: &Element, kind: &str, related: Option<&Element>| {
        let mut init = init(spot, buttons, 0);
        init.push((
            "relatedTarget",
            related.filter(|at| at.is_connected()).map_or(JsValue::NULL, Into::into),
        ));
        if matches!(kind, "enter" | "leave") {
            init.extend([("bubbles", false.into()), ("composed", false.into())]);
        }
        events::send(element, "PointerEvent", &format!("pointer{kind}"), &init);
        events::send(element, "MouseEvent", &format!("mouse{kind}"), &init);
    };
    if before.first() != now.first() {
        before.first().inspect(|left| both(left, "out", now.first()));
        before
            .iter()
            .filter(|left| !now.contains(left))
            .for_each(|left| both(left, "leave", now.first()));
        both(&spot.element, "over", before.first());
        let entered = now.iter().rev().filter(|entered| !before.contains(entered));
        entered.for_each(|entered| both(entered, "enter", before.first()));
    }
    both(&spot.element, "move", None);
}

/// Whether the page lets the mouse events that follow a pointer event go ahead.
pub fn press(spot: &Spot, count: u32) -> bool {
    let mouse_too = events::send(&spot.element, "PointerEvent", "pointerdown", &init(spot, 1, 0));
    if !mouse_too || mouse(&spot.element, spot, "mousedown", 1, count) {
        let stop = spot.element.lineage().find(|at| at.is(focus::FOCUSABLE));
        let arrives = stop != dom::focused();
        focus::move_to(stop.as_ref());
        // A person clicks after the text; `focus` puts the caret before it.
        let at_start =
            |field: &Element| field.is("input,textarea") && field.number("selectionEnd") == 0.0;
        if let Some(field) = stop.filter(|at| {
            arrives && typing::is_typed_into(at) && (at_start(at) || at.is("[contenteditable]"))
        }) {
            typing::move_caret_to_end(&field);
        }
    }
    mouse_too
}

pub fn release(spot: &Spot, mouse_too: bool, count: u32) {
    events::send(&spot.element, "PointerEvent", "pointerup", &init(spot, 0, 0));
    if mouse_too {
        mouse(&spot.element, spot, "mouseup", 0, count);
    }
}

fn press_and_release(spot: &Spot, count: u32) {
    let around: Vec<Element> = spot.element.lineage().collect();
    let mouse_too = press(spot, count);
    // The press may have redrawn what is under the pointer.
    let Some(element) = around.into_iter().find(|at| at.is_connected()) else { return };
    let spot = Spot { element, ..*spot };
    release(&spot, mouse_too, count);
    send_click(&spot.element, &events::make("PointerEvent", "click", &init(&spot, 0, count)));
}

/// Sends a click. A popup blocker denies a new tab to an untrusted one, so if that is what the
/// click comes to once the page has had its say, the host is asked to open the tab.
pub fn send_click(element: &Element, click: &Event) {
    let path: Vec<JsValue> = element
        .lineage()
        .map(JsValue::from)
        .chain([dom::document().into(), dom::window().into()])
        .collect();
    let link = element.lineage().find(|at| at.is("a[href],area[href]"));
    let last_word = Closure::<dyn Fn(Event)>::new(move |event: Event| {
        let last = event.cancel_bubble()
            || event.property("currentTarget") == JsValue::from(dom::window());
        if let Some(link) =
            link.as_ref().filter(|link| last && !event.default_prevented() && opens_a_tab(link))
        {
            event.prevent_default();
            watch::notice(Notice::Open { url: link.string("href") });
        }
    });
    let listen = |method: &str| {
        path.iter()
            .for_each(|at| drop(at.invoke(method, &["click".into(), last_word.as_ref().clone()])))
    };
    listen("addEventListener");
    let followed = element.dispatch_event(click).unwrap_or(false);
    listen("removeEventListener");
    if followed && element.lineage().any(|at| at.is("a[href][download]")) {
        watch::await_download();
    }
}

fn opens_a_tab(link: &Element) -> bool {
    let base = || Some(dom::document().query_selector("base[target]").ok()??.attribute("target"));
    let target = link.get_attribute("target").or_else(base).unwrap_or_default();
    let top = dom::window().property("top");
    let frame_exists =
        || top.property(&target).is_object() || dom::window().property(&target).is_object();
    link.string("protocol").starts_with("http")
        && !link.has_attribute("download")
        && !matches!(target.to_lowercase().as_str(), "" | "_self" | "_parent" | "_top")
        && !frame_exists()
}

fn mouse(to: &Element, spot: &Spot, kind: &str, buttons: u32, count: u32) -> bool {
    events::send(to, "MouseEvent", kind, &init(spot, buttons, count))
}

pub fn init(spot: &Spot, buttons: u32, count: u32) -> Vec<(&'static str, JsValue)> {
    vec![
        ("clientX", spot.x.into()),
        ("clientY", spot.y.into()),
        ("screenX", spot.x.into()),
        ("screenY", spot.y.into()),
        ("buttons", buttons.into()),
        ("detail", count.into()),
        ("pointerId", 1.into()),
        ("pointerType", "mouse".into()),
        ("isPrimary", true.into()),
        ("pressure", (f64::from(buttons) / 2.0).into()),
    ]
}
