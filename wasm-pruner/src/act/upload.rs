//! Hands files to the page.

use super::{Attempt, events, pointer, reach, refuse};
use crate::dom::{self, Flat, Loose};
use crate::verify::{self, Expectation};
use js_sys::{Array, Uint8Array};
use lopper_protocol::content::File;
use wasm_bindgen::JsValue;
use web_sys::Element;

pub fn upload(element: &Element, files: &[File]) -> Attempt {
    reach::enabled(element)?;
    let Some(input) = field_for(element)? else {
        return drop_on(element, files);
    };
    if input.is(":disabled") {
        return refuse("the file field is disabled");
    }
    if files.len() > 1 && !input.flag("multiple") {
        return refuse("this field takes one file only");
    }
    input.put("files", transfer_of(files).property("files"));
    events::picked(&input);
    verify::expect(Expectation::Files(input));
    Ok(())
}

fn drop_on(zone: &Element, files: &[File]) -> Attempt {
    let data = transfer_of(files);
    let spot = reach::spot(zone)?;
    // Firefox hides an extension's files from the page, whose stand-ins take them from this field.
    let carrier = dom::document().invoke("createElement", &["input".into()]);
    carrier.put("type", "file");
    carrier.put("files", transfer_of(files).property("files"));
    let send = |kind: &str| {
        let mut init = pointer::init(&spot, 1, 0);
        init.extend([("dataTransfer", data.clone()), ("relatedTarget", carrier.clone())]);
        events::send(&spot.element, "DragEvent", kind, &init)
    };
    send("dragenter");
    if send("dragover") {
        send("dragleave");
        return refuse("the element neither asks for a file nor takes one that is dropped on it");
    }
    send("drop");
    Ok(())
}

/// The file field that the element is, holds, or opens when it is clicked.
fn field_for(element: &Element) -> Attempt<Option<Element>> {
    if element.is("input[type=file]") {
        // The field itself is often hidden, and its label or button is what a veil would cover.
        if element.is_seen() && element.rect().spans(8.0) {
            reach::spot(element)?;
        }
        return Ok(Some(element.clone()));
    }
    let (x, y) = element.extent().centre();
    if let Some(over) = dom::element_at(x, y).filter(|hit| hit.is("input[type=file]")) {
        return Ok(Some(over));
    }
    match <[Element; 1]>::try_from(element.find_all("input[type=file]")) {
        Ok([only]) => reach::spot(element).map(|_| Some(only)),
        // Such a click would do something else than ask for a file.
        Err(_) if element.is("a[href]:not([href^='#'],[href^=javascript]),[type=submit]") => {
            Ok(None)
        }
        Err(_) => pointer::click_for_file(element),
    }
}

fn transfer_of(files: &[File]) -> JsValue {
    let data = dom::construct("DataTransfer", &[]);
    for file in files {
        let bytes = js_sys::global()
            .property("Uint8Array")
            .invoke("fromBase64", &[file.base64.as_str().into()]);
        let options = dom::object(&[("type", file.media_type.as_str().into())]);
        let made = dom::construct(
            "File",
            &[Array::of1(&Uint8Array::from(bytes)).into(), file.name.as_str().into(), options],
        );
        data.property("items").invoke("add", &[made]);
    }
    data
}
