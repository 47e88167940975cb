use wasm_bindgen::prelude::*;
#[wasm_bindgen]
pub fn handle(a: String) -> String {
    a
}
