//! What the popup's user asks to see on the page: numbered boxes, a highlight, and the picker.

mod canvas;
mod explain;
mod pick;

use crate::dom::{self, Flat, Loose};
use crate::json;
use lopper_protocol::content::Query;
use lopper_protocol::popup::{Drawing, Inspect};

/// An action that was stopped is never verified.
const LONGEST_ACTION_MS: f64 = 30_000.0;

pub fn answer(query: Inspect) -> Result<String, String> {
    match query {
        Inspect::Measure => return json(&markup_length()),
        Inspect::Pick { sealed } => return json(&pick::poll(canvas::targets(sealed))),
        Inspect::StopPicking => pick::stop(),
        Inspect::Draw(Drawing::Boxes(marks)) => canvas::show_boxes(canvas::targets(marks)),
        Inspect::Draw(Drawing::Light(marks)) => canvas::light(canvas::targets(marks)),
        Inspect::Draw(Drawing::Reveal(marks)) => {
            let targets = canvas::targets(marks);
            targets.first().inspect(|target| target.scroll_into_view());
            canvas::light(targets);
        }
        Inspect::Clear => clear(),
    }
    json(&())
}

/// Lopper's own marks must be neither read nor taken for the effect of an action.
pub fn make_way_for(query: &Query) {
    match query {
        Query::Inspect(_) => return,
        Query::Begin { .. } | Query::Perform(_) => canvas::keep_blank(LONGEST_ACTION_MS),
        Query::Verify => canvas::keep_blank(0.0),
        _ => {}
    }
    clear();
}

fn clear() {
    pick::stop();
    canvas::remove();
}

/// With what is in open shadow roots, which `outerHTML` leaves out.
fn markup_length() -> u32 {
    let Some(root) = dom::document().document_element() else { return 0 };
    let length = |text| js_sys::JsString::from(text).length();
    let (mut total, mut hosts) = (length(root.property("outerHTML")), root.find_all("*"));
    while let Some(host) = hosts.pop() {
        if let Some(shadow) = host.shadow_root() {
            total += length(shadow.property("innerHTML"));
            hosts.extend(shadow.invoke("querySelectorAll", &["*".into()]).items());
        }
    }
    total
}
