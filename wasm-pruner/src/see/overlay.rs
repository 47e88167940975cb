//! What a modal dialog, an overlay or `inert` puts out of reach.

use super::Sight;
use crate::dom::{self, Flat, Rect};
use lopper_protocol::page::BlockKind;
use web_sys::Element;

pub fn mark_blocked(sight: &mut Sight) {
    let Some(root) = dom::document().document_element() else { return };
    let inert = root.find_all("[inert]");
    let modal = top_modal();
    let veil = if modal.is_some() { None } else { veil() };
    if inert.is_empty() && modal.is_none() && veil.is_none() {
        return;
    }
    let inside = |wanted: &dyn Fn(&Element) -> bool| {
        let mut flags: Vec<bool> = Vec::with_capacity(sight.trail.len());
        for (element, parent) in &sight.trail {
            flags.push(flags.get(*parent as usize) == Some(&true) || wanted(element));
        }
        flags
    };
    let in_inert = inside(&|element| inert.contains(element));
    let in_front = inside(&|element| modal.as_ref().or(veil.as_ref()) == Some(element));
    let mut blocked = Vec::new();
    for (at, node) in sight.page.nodes.iter().enumerate() {
        let holder = sight.origins[at].holder as usize;
        let behind_veil = || match node.on_screen {
            true => is_covered(sight.holder(at)),
            false => {
                sight
                    .page
                    .enclosing(node, |kind| matches!(kind, BlockKind::Dialog | BlockKind::Menu))
                    .is_none()
                    && !floats_in_front(sight, at)
            }
        };
        blocked.push(match () {
            () if modal.is_some() => !in_front[holder],
            () if in_inert[holder] => true,
            () => veil.is_some() && !in_front[holder] && behind_veil(),
        });
    }
    // What covers nothing on screen is a backdrop.
    if veil.is_some()
        && inert.is_empty()
        && !blocked.iter().zip(&sight.page.nodes).any(|(blocked, node)| *blocked && node.on_screen)
    {
        return;
    }
    for (origin, blocked) in sight.origins.iter_mut().zip(blocked) {
        origin.blocked = blocked;
    }
}

/// The elements that are hit at points across the screen, and all around them.
pub fn on_top() -> js_sys::Set {
    let (set, viewport) = (js_sys::Set::default(), dom::viewport());
    for across in [0.03, 0.5, 0.95] {
        for down in [0.03, 0.5, 0.95] {
            let hit = dom::element_at(viewport.width() * across, viewport.height() * down);
            for element in hit.iter().flat_map(Flat::lineage) {
                set.add(&element);
            }
        }
    }
    set
}

/// The `dialog` that makes everything else inert. The pointer hits its backdrop everywhere.
fn top_modal() -> Option<Element> {
    dom::element_at(1.0, 1.0)?.lineage().find(|element| element.is("dialog:modal"))
}

/// A positioned element that covers the screen.
fn veil() -> Option<Element> {
    let viewport = dom::viewport();
    let whole = dom::document().scrolling_element().map_or(0.0, |root| root.scroll_height().into());
    let covers = |element: &Element| {
        element.rect().fills_the_screen()
            && !element.is("html,body")
            && match element.computed().get("position").as_str() {
                "fixed" => true,
                // A shade over a banner fills the screen too, but scrolls away.
                "absolute" => element.rect().height() > whole * 0.9,
                _ => false,
            }
    };
    let at = |(x, y): (f64, f64)| {
        dom::element_at(viewport.width() * x, viewport.height() * y)?.lineage().find(covers)
    };
    let veil = at((0.02, 0.5)).or_else(|| at((0.95, 0.5)))?;
    // A backdrop picture covers the screen too, but behind content that scrolls past it.
    let centre = dom::element_at(viewport.width() / 2.0, viewport.height() / 2.0)?;
    let lifted = |element: Element| element.computed().get("position") != "static";
    centre.lineage().any(lifted).then_some(veil)
}

fn is_covered(element: &Element) -> bool {
    let part: Rect = element.extent().overlap(dom::viewport());
    let (x, y) = part.centre();
    dom::element_at(x, y).is_some_and(|hit| {
        !element.holds(&hit) && !hit.holds(element) && !is_sibling_layer(element, &hit)
    })
}

/// A styled control lies under its own drawing, which is no veil.
fn is_sibling_layer(element: &Element, hit: &Element) -> bool {
    element.lineage().skip(1).take(2).any(|near| {
        !near.is("html,body") && near.holds(hit) && hit.rect().area() < dom::viewport().area() / 4.0
    })
}

/// Whether the nearest thing on screen that shares a box with the node is uncovered, as in a
/// long panel above the veil.
fn floats_in_front(sight: &Sight, node: usize) -> bool {
    let viewport = dom::viewport();
    let mut around = sight.lineage(node).map(|at| &sight.trail[at as usize].0);
    let on_screen = around.find(|element| element.rect().overlap(viewport).spans(20.0));
    on_screen.is_some_and(|element| {
        let (x, y) = element.rect().overlap(viewport).centre();
        let small = |hit: &Element| {
            hit.lineage()
                .take_while(|at| at != element)
                .all(|at| at.computed().get("position") != "fixed")
        };
        !element.is("html,body")
            && dom::element_at(x, y).is_some_and(|hit| element.holds(&hit) && small(&hit))
    })
}
