//! Why an element was kept or dropped. Whether it was is read off a real walk, so that the answer
//! cannot drift from what the pruner does.

use crate::dom::{Flat, Loose};
use crate::see::role::Tag;
use crate::see::{self, Sight, control, name};
use lopper_protocol::content::Look;
use lopper_protocol::outline::shorten;
use lopper_protocol::page::{Role, State};
use lopper_protocol::popup::{Mark, Picked};
use lopper_protocol::redact;
use web_sys::Element;

const NOT_A_CONTROL: &str =
    "Nothing marks it as a control: it has no role, no known handler and no pointer cursor.";

pub fn explain(element: &Element) -> Picked {
    let sight = see::look(Look { whole: true, ..Look::default() });
    let mut picked = Picked { element: selector(element), ..Picked::default() };
    let Some((at, reason)) = standing_for(&sight, element) else {
        picked.reason = why_dropped(&sight, element);
        return picked;
    };
    let node = &sight.page.nodes[at];
    picked.kept = !sight.origins[at].blocked;
    picked.reason = match picked.kept {
        true => reason,
        false => "It is out of reach: behind a dialog or an overlay, or inert.".into(),
    };
    picked.mark =
        picked.kept.then(|| Mark { document: crate::DOCUMENT.with(|id| *id), ..Mark::of(node) });
    picked
}

pub fn selector(element: &Element) -> String {
    let mut selector = element.local_name();
    for (sign, attribute) in [('#', "id"), ('.', "class")] {
        let value = element.attribute(attribute);
        selector.extend(value.split_whitespace().take(2).map(|word| format!("{sign}{word}")));
    }
    shorten(&redact::text(&redact::one_line(&selector)), 60)
}

/// The node that stands for the element, and why it does.
fn standing_for(sight: &Sight, element: &Element) -> Option<(usize, String)> {
    let nodes = &sight.page.nodes;
    let from = |wanted: &Element, control: bool| {
        (0..nodes.len()).find(|&at| {
            nodes[at].role.is_control() == control
                && (sight.holder(at) == wanted || sight.element(at) == wanted)
        })
    };
    if let Some(at) = from(element, true) {
        return Some((at, format!("It is a control: {}.", why_a_control(sight, at))));
    }
    if let Some(at) = from(element, false) {
        return Some((at, why_content(nodes[at].role)));
    }
    let labelled = element.lineage().find(|around| around.is("label"));
    if let Some(at) = labelled.and_then(|label| from(&label.element("control")?, true)) {
        return Some((at, "It is a label, so its text is the name of its field.".into()));
    }
    if let Some(at) = element.lineage().skip(1).find_map(|around| from(&around, true)) {
        let (whole, why) = (selector(sight.element(at)), why_a_control(sight, at));
        return Some((at, format!("It is a part of {whole}, which is a control: {why}.")));
    }
    // The walk saw its text, which then went into a neighbour.
    let text = name::shown_text(element);
    let text = text.trim_end_matches([':', '*', ' ', '…']);
    let held = trail_index(sight, element).filter(|_| !text.is_empty())?;
    let says_it = (0..nodes.len()).filter(|&at| nodes[at].name.contains(text));
    let at = says_it.min_by_key(|&at| sight.origins[at].holder.abs_diff(held))?;
    let reason = match nodes[at].role.is_control() {
        _ if sight.lineage(at).any(|around| around == held) => return None,
        true => "Its text is the name of the control beside it, so it is said only there.".into(),
        false => format!("Its text is joined to the text around it. {NOT_A_CONTROL}"),
    };
    Some((at, reason))
}

fn why_a_control(sight: &Sight, at: usize) -> String {
    let (node, tag) = (&sight.page.nodes[at], Tag::of(sight.element(at)));
    let why = match () {
        () if sight.origins[at].proxied.is_some() => "it shows a hidden input".into(),
        () if node.role != Role::Generic && tag.has("role") => format!("its role is {}", node.role),
        () if node.role != Role::Generic && tag.is_editing_host() => "it can be edited".into(),
        () if node.role != Role::Generic => format!("<{}> has the role {}", tag.name, node.role),
        () if tag.has_handler() => "it has no role, but an attribute gives it a handler".into(),
        () if tag.get("tabindex") == "0" => "it has no role, but it takes the focus".into(),
        () if matches!(tag.element.computed().cursor().as_str(), "pointer" | "grab" | "move") => {
            "it has no role, but its cursor invites a click".into()
        }
        () => "it has no role, but the page listens or changes the cursor there".to_owned(),
    };
    match node.has(State::Secret) {
        true => format!("{why}. What it holds is secret, and never leaves the page"),
        false => why,
    }
}

fn why_content(role: Role) -> String {
    match role {
        Role::Heading => "It is a heading.".into(),
        Role::Img => "It is a picture with a description.".into(),
        Role::Graphic => "It is a large graphic, which is listed as unreadable.".into(),
        Role::Iframe => "It is a frame, which is read if its site is allowed.".into(),
        _ => format!("It holds visible text. {NOT_A_CONTROL}"),
    }
}

fn why_dropped(sight: &Sight, element: &Element) -> String {
    let held = trail_index(sight, element);
    let is_inside = |&at: &usize| sight.lineage(at).any(|around| Some(around) == held);
    let inside = (0..sight.page.nodes.len()).filter(is_inside).count();
    let text = name::clean(&element.text_content().unwrap_or_default());
    let reason = match () {
        () if inside == 1 => "It only wraps one node, which is kept.".into(),
        () if inside > 1 => format!("It only wraps {inside} nodes, which are kept."),
        () if !element.is_seen() => return "It is transparent or hidden.".into(),
        () if !element.extent().spans(2.0) => return "It is too small to be seen.".into(),
        () if element.is("img,canvas,video,svg,svg *") => {
            "It is a small picture without a description.".into()
        }
        () if text.is_empty() => "It holds no text.".into(),
        () if !control::has_letters(&text) => "Its text is only a separator.".into(),
        () => "A person cannot see its text, which is clipped, faded, tiny or the colour of its background.".to_owned(),
    };
    format!("{reason} {NOT_A_CONTROL}")
}

fn trail_index(sight: &Sight, element: &Element) -> Option<u32> {
    sight.trail.iter().position(|(known, _)| known == element).map(|at| at as u32)
}
