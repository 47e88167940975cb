//! Finds what scrolls, and scrolls it.

use super::Attempt;
use crate::dom::{self, Flat, Loose};
use crate::verify::{self, Expectation};
use lopper_protocol::action::Direction;
use lopper_protocol::page::Scroll;
use web_sys::Element;

/// Less than a screen, so that a fixed bar hides no row from both views.
const STRIDE: f64 = 0.85;

pub fn by_a_screen(around: Option<&Element>, direction: Direction) -> Attempt {
    if !by(around, direction, STRIDE) {
        turn_wheel(around, direction);
        verify::expect(Expectation::Already(format!("nothing scrolls further {direction}")));
    }
    Ok(())
}

/// Editors and slide shows scroll by script, at the turn of the wheel.
fn turn_wheel(over: Option<&Element>, direction: Direction) {
    let viewport = dom::viewport();
    let (x, y) = over.map_or(viewport, Flat::extent).centre();
    let Some(element) = over.cloned().or_else(|| dom::element_at(x, y)) else { return };
    let (axis, pixels) = match direction {
        Direction::Up => ("deltaY", -viewport.height()),
        Direction::Down => ("deltaY", viewport.height()),
        Direction::Left => ("deltaX", -viewport.width()),
        Direction::Right => ("deltaX", viewport.width()),
    };
    let init = [(axis, (pixels / 2.0).into()), ("clientX", x.into()), ("clientY", y.into())];
    super::events::send(&element, "WheelEvent", "wheel", &init);
}

/// Whether anything moved.
pub fn by(around: Option<&Element>, direction: Direction, screens: f64) -> bool {
    let vertical = matches!(direction, Direction::Up | Direction::Down);
    let own = around.and_then(|element| element.lineage().find(|at| scrolls(at, vertical)));
    let Some(pane) = own.or_else(|| main_pane(vertical)) else { return false };
    let (offset, side, length) = if vertical {
        ("scrollTop", "top", "clientHeight")
    } else {
        ("scrollLeft", "left", "clientWidth")
    };
    let sign = if matches!(direction, Direction::Down | Direction::Right) { 1.0 } else { -1.0 };
    let screen = if vertical { dom::viewport().height() } else { dom::viewport().width() };
    let before = pane.number(offset);
    jump(&pane, side, before + sign * screens * pane.number(length).min(screen));
    let moved = (pane.number(offset) - before).abs() >= 1.0;
    if moved {
        verify::expect(Expectation::Scrolled { pane, offset, from: before });
    }
    moved
}

pub fn to(above: u32) {
    main_pane(true).inspect(|pane| jump(pane, "top", above.into()));
}

pub fn position() -> Scroll {
    let screen = dom::viewport().height();
    let Some(pane) = main_pane(true) else {
        return Scroll { screen: screen as u32, ..Scroll::default() };
    };
    let (above, height) = (pane.number("scrollTop"), pane.number("clientHeight").min(screen));
    let below = pane.number("scrollHeight") - above - height;
    Scroll {
        above: above as u32,
        below: if below < 2.0 { 0 } else { below as u32 },
        screen: height as u32,
    }
}

/// The pane around an element that scrolls up and down.
pub fn pane_around(element: &Element) -> Option<Element> {
    element.lineage().find(|at| scrolls(at, true))
}

pub fn jump(pane: &Element, side: &str, to: f64) {
    pane.invoke("scrollTo", &[dom::object(&[(side, to.into()), ("behavior", "instant".into())])]);
    // A hidden tab draws no frames, and scroll events come with frames.
    if dom::document().hidden() {
        let is_root = dom::document().scrolling_element().as_ref() == Some(pane);
        let event = super::events::make("Event", "scroll", &[("bubbles", is_root.into())]);
        let _ = if is_root {
            dom::document().dispatch_event(&event)
        } else {
            pane.dispatch_event(&event)
        };
    }
}

/// The document if it scrolls, unless a pane on screen has far more to scroll or a dialog is up.
fn main_pane(vertical: bool) -> Option<Element> {
    let viewport = dom::viewport();
    let points = [(0.5, 0.5), (0.1, 0.25), (0.8, 0.7)].into_iter();
    let hits =
        points.filter_map(|(x, y)| dom::element_at(viewport.width() * x, viewport.height() * y));
    let panes = hits.filter_map(|hit| {
        hit.lineage().find(|at| scrolls(at, vertical) && !at.is("textarea,select"))
    });
    let shown = |pane: &Element| pane.rect().overlap(viewport).area();
    let pane = panes.max_by(|one, other| shown(one).total_cmp(&shown(other)));
    let locked = |root: &Element| {
        let hides = |element: &Element| {
            matches!(
                element.computed().get(if vertical { "overflow-y" } else { "overflow-x" }).as_str(),
                "hidden" | "clip"
            )
        };
        hides(root) || dom::document().body().is_some_and(|body| hides(&body))
    };
    let root = dom::document().scrolling_element().filter(|root| room(root, vertical) > 1.0);
    match (root, pane) {
        (Some(root), Some(pane)) => {
            let dominant = room(&pane, vertical) > room(&root, vertical) * 4.0
                && shown(&pane) > viewport.area() / 16.0;
            Some(
                if dominant
                    || locked(&root)
                    || pane.lineage().any(|at| at.is("dialog,[role=dialog]"))
                {
                    pane
                } else {
                    root
                },
            )
        }
        (None, None) => {
            let all = dom::document()
                .body()?
                .find_all("div,ul,main,section,textarea")
                .into_iter()
                .take(500);
            all.filter(|at| scrolls(at, vertical) && shown(at) > 0.0)
                .max_by(|one, other| shown(one).total_cmp(&shown(other)))
        }
        (root, pane) => root.or(pane),
    }
}

fn scrolls(element: &Element, vertical: bool) -> bool {
    let overflow =
        |of: &Element| of.computed().get(if vertical { "overflow-y" } else { "overflow-x" });
    // The body's overflow is the viewport's, unless the root has its own.
    let handed_up = || {
        element.is("html")
            || (element.is("body")
                && element.parent_element().is_some_and(|root| overflow(&root) == "visible"))
    };
    room(element, vertical) > 1.0
        && matches!(overflow(element).as_str(), "auto" | "scroll")
        && !handed_up()
}

fn room(element: &Element, vertical: bool) -> f64 {
    f64::from(if vertical {
        element.scroll_height() - element.client_height()
    } else {
        element.scroll_width() - element.client_width()
    })
}
