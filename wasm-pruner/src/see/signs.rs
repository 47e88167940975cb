//! What an element's own markup and style do not show: the page's listeners, and what its style
//! sheets add or do under a pointer.

use super::sheets::{self, HoverRule, Rules};
use crate::dom::{self, Flat, Loose};
use js_sys::Set;
use std::cell::{OnceCell, RefCell};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

#[derive(Default)]
pub struct Signs {
    /// The cursor turns to a hand on these.
    pub pointed: Elements,
    /// These fade in when the pointer is on their row.
    pub revealed: Elements,
    /// A style sheet puts words before or after the content of these.
    pub worded: Elements,
    /// These have a listener for clicks, as far as the page's libraries keep a record.
    pub heard: Elements,
}

/// Most pages have none, and then no element needs asking about.
#[derive(Default)]
pub struct Elements(Option<Set>);

#[derive(Default)]
struct Selectors {
    /// How many style sheets there were when these were gathered.
    sheets: usize,
    pointed: Vec<String>,
    revealed: Vec<String>,
    worded: Vec<String>,
}

thread_local! {
    static SELECTORS: RefCell<Selectors> = RefCell::default();
    static CHANNEL: OnceCell<String> = const { OnceCell::new() };
}

/// Takes the event type on which the page's main world says which elements have listeners.
pub fn start(channel: String) {
    CHANNEL.with(|cell| drop(cell.set(channel)));
}

/// The search for listeners looks at every element, so a `partial` walk goes without.
pub fn gather(root: &Element, partial: bool) -> Signs {
    let sheets = root.style_sheets();
    let heard = if partial { Elements::default() } else { listeners() };
    SELECTORS.with_borrow_mut(|selectors| {
        if selectors.sheets != sheets.len() {
            *selectors = Selectors::of(&sheets);
        }
        // `:is` forgives a selector that the browser cannot read.
        let find = |list: &[String]| match list {
            [] => Elements::default(),
            _ => Elements::of(&root.find_all(&format!(":is({})", list.join(",")))),
        };
        Signs {
            pointed: find(&selectors.pointed),
            revealed: find(&selectors.revealed),
            worded: find(&selectors.worded),
            heard,
        }
    })
}

impl Elements {
    fn of(elements: &[Element]) -> Self {
        Self(
            (!elements.is_empty())
                .then(|| elements.iter().fold(Set::default(), |set, element| set.add(element))),
        )
    }

    pub fn has(&self, element: &Element) -> bool {
        self.0.as_ref().is_some_and(|set| set.has(element))
    }
}

impl Selectors {
    fn of(sheets: &[JsValue]) -> Self {
        let Rules { hover, wording, .. } = sheets::rules(sheets);
        let mut found = Self { sheets: sheets.len(), worded: wording, ..Self::default() };
        for HoverRule { holder, rest, style } in hover {
            if rest.is_empty() && style.string("cursor") == "pointer" {
                found.pointed.push(holder);
            } else if rest.starts_with(' ') && !matches!(style.string("opacity").as_str(), "" | "0")
            {
                found.revealed.push(holder + &rest);
            }
        }
        found
    }
}

/// The main world answers at once, with an event on each element.
fn listeners() -> Elements {
    let (window, channel) =
        (dom::window(), CHANNEL.with(|cell| cell.get().cloned().unwrap_or_default()));
    let found = js_sys::Array::new();
    let list = found.clone();
    let note = Closure::<dyn Fn(Event)>::new(move |event: Event| {
        list.push(&event.composed_path().get(0));
    });
    let arguments = [format!("{channel}-has").into(), note.as_ref().clone(), true.into()];
    window.invoke("addEventListener", &arguments);
    window.invoke("dispatchEvent", &[dom::construct("Event", &[channel.into()])]);
    window.invoke("removeEventListener", &arguments);
    Elements::of(&found.items::<Element>())
}
