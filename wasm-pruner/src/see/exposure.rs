//! What a screenshot must paint over. Pixels show more than the pruned page does, such as a field
//! behind a dialog, so this looks at every element.

use super::role::Tag;
use super::secrets;
use crate::dom::{self, Flat, Loose, Rect};
use lopper_protocol::content::Exposure;
use lopper_protocol::redact;
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

/// A secret may be split over the children of an element that is about one line high.
const LINE_PIXELS: f64 = 60.0;
const MARGIN_PIXELS: f64 = 2.0;

pub fn exposure() -> Exposure {
    let (window, viewport) = (dom::window(), dom::viewport());
    let mut found = Exposure {
        document: crate::DOCUMENT.with(|id| *id),
        frame_index: crate::frame_index(&window.property("parent"), &window),
        size: (viewport.width() as i32, viewport.height() as i32),
        ..Exposure::default()
    };
    let visible = |rect: Rect| (rect.overlap(viewport).area() > 0.0).then(|| pixels(rect));
    let elements = all_elements();
    // Fields go first, since what they hold is then known wherever the page repeats it.
    for element in elements.iter().filter(|element| element.is("input,textarea")) {
        if secrets::is_secret(&Tag::of(element)) || gives_away(&element.string("value")) {
            found.secrets.extend(visible(element.rect()));
        }
    }
    for element in &elements {
        let rect = element.extent();
        let Some(bounds) = visible(rect).filter(|_| !element.is("script,style")) else { continue };
        let name = element.local_name();
        if matches!(name.as_str(), "iframe" | "frame" | "object" | "embed" | "fencedframe") {
            let inner = element.property("contentWindow");
            let index = inner.is_object().then(|| crate::frame_index(&window, &inner)).flatten();
            found.frames.extend(element.is_seen().then_some((index, bounds)));
        } else if rect.height() < LINE_PIXELS && gives_away(&element.string("innerText")) {
            found.secrets.push(bounds);
        } else {
            let children = dom::children(element, &name, dom::shadow_root(element, &name));
            let texts = children.filter(|child| child.node_type() == Node::TEXT_NODE);
            let secret = texts.filter(|text| gives_away(&text.node_value().unwrap_or_default()));
            found.secrets.extend(secret.filter_map(|text| visible(dom::contents_rect(&text))));
        }
    }
    found
}

fn all_elements() -> Vec<Element> {
    let mut elements = Vec::new();
    let mut roots: Vec<Node> = vec![dom::document().unchecked_into()];
    while let Some(root) = roots.pop() {
        let inside: Vec<Element> = root.invoke("querySelectorAll", &["*".into()]).items();
        roots.extend(inside.iter().filter_map(Flat::any_shadow_root).map(JsCast::unchecked_into));
        elements.extend(inside);
    }
    elements
}

fn gives_away(text: &str) -> bool {
    redact::text(text) != text || secrets::scrubbed(text) != text
}

fn pixels(rect: Rect) -> [i32; 4] {
    let rect = rect.grown(MARGIN_PIXELS);
    [rect.left, rect.top, rect.width(), rect.height()].map(|pixels| pixels.round() as i32)
}
