//! What a frame must know of the frames around and inside it before it is acted in.

use super::{Halt, reach};
use crate::dom::{self, Flat, Loose};
use crate::frame_index;
use crate::see::secrets;
use lopper_protocol::content::Place;
use web_sys::Element;

const FRAMES: &str = "iframe,frame";

pub fn place() -> Place {
    let window = dom::window();
    let focused = dom::focused().filter(|element| element.is(FRAMES));
    Place {
        index: frame_index(&window.property("parent"), &window),
        focus_inside: focused.is_some(),
        focused_index: focused.as_ref().and_then(index_of),
    }
}

/// Why a person could not get at the inner frame, if so.
pub fn expose(index: u32) -> Option<String> {
    let frames = dom::document().document_element()?.find_all(FRAMES);
    let frame = frames.into_iter().find(|frame| index_of(frame) == Some(index))?;
    reach::bring_into_view(&frame);
    let Err(Halt::Refused(reason)) = reach::spot(&frame) else { return None };
    Some(secrets::scrubbed(&reason.replacen("the element", "the element's frame", 1)))
}

fn index_of(frame: &Element) -> Option<u32> {
    frame_index(&dom::window(), &frame.property("contentWindow"))
}
