//! The keyboard focus: moving it, the events that go with that, and the order of the Tab key.

use super::{events, typing};
use crate::dom::{self, Flat, Loose};
use crate::see::role::Tag;
use std::cell::RefCell;
use wasm_bindgen::JsValue;
use web_sys::Element;

pub const FOCUSABLE: &str = "a[href],button,input,select,textarea,summary,iframe,[tabindex],\
    [contenteditable]:not([contenteditable=false])";

thread_local! {
    /// Where the focus was as each of the page's calls to move it began.
    static DEPARTURES: RefCell<Vec<Option<Element>>> = const { RefCell::new(Vec::new()) };
}

/// Moves the focus, or with `None` drops it.
pub fn move_to(element: Option<&Element>) {
    let before = dom::focused();
    if before.as_ref() == element {
        return;
    }
    let step = || {
        match (element, &before) {
            (Some(to), _) => to.invoke("focus", &[dom::object(&[("preventScroll", true.into())])]),
            (None, left) => left.as_ref().map(|left| left.invoke("blur", &[])).unwrap_or_default(),
        };
        announce(&before);
    };
    let Some(left) = &before else { return step() };
    if events::hears(left, "change", step) {
        typing::forget_edit();
    } else if dom::focused() != before {
        typing::commit(left);
    }
}

/// Follows a call of the page's own to `focus` or `blur`.
pub fn page_moves(done: bool) {
    if !done {
        DEPARTURES.with_borrow_mut(|departures| departures.push(dom::focused()));
    } else if let Some(before) = DEPARTURES.with_borrow_mut(Vec::pop) {
        announce(&before);
    }
}

/// Sends the events that a window in the background leaves out.
fn announce(before: &Option<Element>) {
    let after = dom::focused();
    if *before == after || dom::document().has_focus().unwrap_or(false) {
        return;
    }
    // There Firefox does not take the selection along into an editor.
    let selection = dom::window().invoke("getSelection", &[]);
    if let Some(editor) = after.as_ref().filter(|at| at.flag("isContentEditable"))
        && !editor.invoke("contains", &[selection.property("anchorNode")]).is_truthy()
    {
        selection.invoke("collapse", &[editor.into(), 0.into()]);
    }
    let tell = |at: &Option<Element>, related: &Option<Element>, own: &str, bubbling: &str| {
        if let Some(at) = at {
            let related = ("relatedTarget", related.clone().map_or(JsValue::NULL, Into::into));
            events::send(at, "FocusEvent", own, &[related.clone(), ("bubbles", false.into())]);
            events::send(at, "FocusEvent", bubbling, &[related]);
        }
    };
    tell(before, &after, "blur", "focusout");
    if dom::focused() == after {
        tell(&after, before, "focus", "focusin");
    }
}

pub fn next_stop(from: &Element, backward: bool) -> Option<Element> {
    fn collect(element: &Element, from: &Element, stops: &mut Vec<Element>) {
        let tag = Tag::of(element);
        let passed_over = "[tabindex^='-'],:disabled,[type=hidden],[inert]";
        if element == from
            || (element.is(FOCUSABLE)
                && !element.is(passed_over)
                && element.has_box()
                && element.computed().get("visibility") == "visible")
        {
            stops.push(element.clone());
        }
        let children = dom::children(element, &tag.name, element.any_shadow_root());
        for child in children
            .filter(|child| child.node_type() == web_sys::Node::ELEMENT_NODE && !tag.has("inert"))
        {
            collect(wasm_bindgen::JsCast::unchecked_ref(&child), from, stops);
        }
    }
    let scope = from.lineage().find(|at| at.is("dialog:modal,html"))?;
    let mut stops = Vec::new();
    collect(&scope, from, &mut stops);
    // A group of radio buttons is one stop: the one that is checked, if any is.
    let group = |stop: &Element| {
        Some(stop.string("name")).filter(|name| !name.is_empty() && stop.is("[type=radio]"))
    };
    let settled: Vec<String> = stops
        .iter()
        .filter(|stop| *stop == from || stop.flag("checked"))
        .filter_map(group)
        .collect();
    stops.retain(|stop| {
        let passed = group(stop).is_some_and(|name| {
            settled.contains(&name) && (!stop.flag("checked") || Some(name) == group(from))
        });
        stop == from || !passed
    });
    stops.sort_by_key(|stop| match stop.number("tabIndex") as i32 {
        order @ 1.. => order,
        _ => i32::MAX,
    });
    if backward {
        stops.reverse();
    }
    let at = stops.iter().position(|stop| stop == from)?;
    stops.get(at + 1).or(stops.first()).cloned()
}
