//! The browser, as the rest of the crate uses it: the flat tree, boxes and loose properties.

pub use crate::rect::Rect;
use js_sys::{Function, Object, Reflect};
use std::cell::OnceCell;
use wasm_bindgen::prelude::*;
use web_sys::{CssStyleDeclaration, Document, Element, Node, ShadowRoot, Window};

#[wasm_bindgen]
extern "C" {
    // Firefox's content scripts have a global object that is not the window.
    #[wasm_bindgen(thread_local_v2, js_name = window)]
    static WINDOW: Window;

    /// What `web-sys` lacks, or has only at the price of a `try` on every call.
    type Quick;
    #[wasm_bindgen(method, js_name = checkVisibility)]
    fn check_visibility(this: &Quick, options: &JsValue) -> bool;
    #[wasm_bindgen(method, js_name = getComputedStyle)]
    fn computed_style(this: &Quick, element: &Element, pseudo: Option<&str>) -> Style;

    #[wasm_bindgen(method, getter)]
    fn length(this: &Quick) -> u32;
    #[wasm_bindgen(method, indexing_getter)]
    fn at(this: &Quick, index: u32) -> JsValue;

    /// What is asked of most elements has a getter, which spares handing over its name.
    #[derive(Clone)]
    #[wasm_bindgen(extends = CssStyleDeclaration)]
    pub type Style;
    #[wasm_bindgen(method, getter)]
    pub fn display(this: &Style) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn cursor(this: &Style) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn opacity(this: &Style) -> String;
    #[wasm_bindgen(method, getter, js_name = clipPath)]
    pub fn clip_path(this: &Style) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn filter(this: &Style) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn clip(this: &Style) -> String;
    #[wasm_bindgen(method, getter, js_name = contentVisibility)]
    pub fn content_visibility(this: &Style) -> String;
    #[wasm_bindgen(method, getter, js_name = maskImage)]
    pub fn mask_image(this: &Style) -> String;
    #[wasm_bindgen(method, getter, js_name = webkitTextFillColor)]
    pub fn text_fill_color(this: &Style) -> String;
    #[wasm_bindgen(method, getter, js_name = backgroundColor)]
    pub fn background_color(this: &Style) -> String;
    #[wasm_bindgen(method, js_name = getPropertyValue)]
    pub fn get(this: &Style, property: &str) -> String;
}

thread_local! {
    static CLOSED_ROOT: OnceCell<Function> = const { OnceCell::new() };
    static SEEN_BY_PEOPLE: JsValue =
        object(&[("opacityProperty", true.into()), ("visibilityProperty", true.into())]);
}

/// Takes the browser's way to an element's open or closed shadow root.
pub fn start(shadow_root_of: Function) {
    CLOSED_ROOT.with(|cell| drop(cell.set(shadow_root_of)));
}

pub fn window() -> Window {
    WINDOW.with(Window::clone)
}

pub fn document() -> Document {
    window().document().expect_throw("a window has a document")
}

pub fn now() -> f64 {
    window().performance().map_or(0.0, |clock| clock.now())
}

/// Firefox's `execCommand` sends the `textInput` event that goes with typing; Chromium's does not.
pub fn editing_sends_text_input() -> bool {
    !window().property("mozInnerScreenX").is_undefined()
}

pub fn viewport() -> Rect {
    let window = window();
    let own = Rect::sized(0.0, 0.0, window.number("innerWidth"), window.number("innerHeight"));
    // A tab that has never been shown may have no size.
    if own.spans(1.0) { own } else { Rect::sized(0.0, 0.0, 1280.0, 720.0) }
}

/// A box of the viewport, measured from the document's origin.
pub fn in_document(rect: Rect) -> Rect {
    let (across, down) = (window().number("scrollX"), window().number("scrollY"));
    Rect::sized(rect.left + across, rect.top + down, rect.width(), rect.height())
}

/// The innermost focused element, if any but the body.
pub fn focused() -> Option<Element> {
    let outer = document().active_element().filter(|at| at.local_name() != "body");
    std::iter::successors(outer, |at| at.any_shadow_root()?.active_element()).last()
}

/// The innermost element that a pointer at this place would hit.
pub fn element_at(x: f64, y: f64) -> Option<Element> {
    let inner = |at: &Element| {
        let root = at.any_shadow_root()?;
        let found = root.element_from_point(x as f32, y as f32)?;
        (found.get_root_node() == *root.unchecked_ref::<Node>()).then_some(found)
    };
    std::iter::successors(document().element_from_point(x as f32, y as f32), inner).last()
}

pub fn object(entries: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new();
    for (key, value) in entries {
        object.put(key, value.clone());
    }
    object.into()
}

/// `new NAME(...arguments)`.
pub fn construct(name: &str, arguments: &[JsValue]) -> JsValue {
    let constructor = js_sys::global().property(name).unchecked_into::<Function>();
    Reflect::construct(&constructor, &arguments.iter().collect()).unwrap_or_default()
}

/// Properties and methods by name. What is missing or throws reads as `undefined`.
pub trait Loose: AsRef<JsValue> {
    fn property(&self, name: &str) -> JsValue {
        Reflect::get(self.as_ref(), &name.into()).unwrap_or_default()
    }

    fn put(&self, name: &str, value: impl Into<JsValue>) {
        let _ = Reflect::set(self.as_ref(), &name.into(), &value.into());
    }

    fn invoke(&self, name: &str, arguments: &[JsValue]) -> JsValue {
        let method = self.property(name).unchecked_into::<Function>();
        Reflect::apply(&method, self.as_ref(), &arguments.iter().collect()).unwrap_or_default()
    }

    fn string(&self, name: &str) -> String {
        self.property(name).as_string().unwrap_or_default()
    }

    fn number(&self, name: &str) -> f64 {
        self.property(name).as_f64().unwrap_or_default()
    }

    fn flag(&self, name: &str) -> bool {
        self.property(name).is_truthy()
    }

    fn element(&self, name: &str) -> Option<Element> {
        Some(self.property(name)).filter(JsValue::is_object).map(JsCast::unchecked_into)
    }

    /// The items of an array or a DOM collection; none if it is `undefined`.
    fn items<T: JsCast>(&self) -> Vec<T> {
        if !self.as_ref().is_object() {
            return Vec::new();
        }
        let list = self.as_ref().unchecked_ref::<Quick>();
        (0..list.length()).map(|index| list.at(index).unchecked_into()).collect()
    }
}

impl<T: AsRef<JsValue>> Loose for T {}

/// Elements as parts of the flat tree, in which slots hold what is assigned to them.
pub trait Flat {
    fn this(&self) -> &Element;

    fn attribute(&self, name: &str) -> String {
        self.this().get_attribute(name).unwrap_or_default()
    }

    fn is(&self, selector: &str) -> bool {
        self.this().matches(selector).unwrap_or(false)
    }

    fn find(&self, selector: &str) -> Option<Element> {
        self.this().query_selector(selector).ok().flatten()
    }

    fn find_all(&self, selector: &str) -> Vec<Element> {
        self.this().query_selector_all(selector).map(|list| list.items()).unwrap_or_default()
    }

    fn computed(&self) -> Style {
        WINDOW.with(|window| window.unchecked_ref::<Quick>().computed_style(self.this(), None))
    }

    fn pseudo(&self, which: &str) -> Style {
        window().unchecked_ref::<Quick>().computed_style(self.this(), Some(which))
    }

    fn rect(&self) -> Rect {
        self.this().get_bounding_client_rect().into()
    }

    /// The box, or for `display: contents`, the box around what is inside.
    fn extent(&self) -> Rect {
        let own = self.rect();
        let inner =
            || crate::image_map::rect(self.this()).unwrap_or_else(|| contents_rect(self.this()));
        if own.width() > 0.0 && own.height() > 0.0 && !self.is("area") { own } else { inner() }
    }

    /// A code editor takes its keys in a speck of a field, and draws the text in a box around that.
    fn drawn_editor(&self) -> Option<Element> {
        let speck = self.is("textarea") && !self.rect().spans(3.0) && self.has_box();
        let roomy = |around: &Element| around.rect().spans(16.0);
        let around = || self.lineage().skip(1).take(2).find(roomy);
        speck.then(around).flatten().filter(|around| around.computed().get("position") != "static")
    }

    /// Whether it has a box, and neither `visibility` nor `opacity` hides it.
    fn is_seen(&self) -> bool {
        SEEN_BY_PEOPLE
            .with(|options| self.this().unchecked_ref::<Quick>().check_visibility(options))
    }

    fn has_box(&self) -> bool {
        self.this().unchecked_ref::<Quick>().check_visibility(&JsValue::UNDEFINED)
    }

    fn any_shadow_root(&self) -> Option<ShadowRoot> {
        shadow_root(self.this(), &self.this().local_name())
    }

    fn flat_parent(&self) -> Option<Element> {
        let element = self.this();
        let Some(parent) = element.parent_element() else {
            return element.parent_node().filter(|root| root.node_type() == 11)?.element("host");
        };
        let Some(root) = parent.any_shadow_root() else { return Some(parent) };
        // `assignedSlot` says nothing of closed roots.
        let slots: Vec<Element> = root.query_selector_all("slot").ok()?.items();
        let name = element.attribute("slot");
        slots.into_iter().find(|slot| slot.attribute("name") == name).or(Some(parent))
    }

    /// The element and those around it, innermost first.
    fn lineage(&self) -> impl Iterator<Item = Element> + use<Self> {
        std::iter::successors(Some(self.this().clone()), Flat::flat_parent)
    }

    fn holds(&self, inner: &Element) -> bool {
        self.this().contains(Some(inner)) || inner.lineage().any(|at| at == *self.this())
    }

    /// Those of the element's own tree.
    fn style_sheets(&self) -> Vec<JsValue> {
        let root = self.this().get_root_node();
        ["styleSheets", "adoptedStyleSheets"].map(|list| root.property(list).items()).concat()
    }

    /// The elements that an attribute such as `aria-controls` names.
    fn referents(&self, attribute: &str) -> Vec<Element> {
        let (ids, root) = (self.attribute(attribute), self.this().get_root_node());
        let found = ids.split_whitespace().map(|id| root.invoke("getElementById", &[id.into()]));
        found.filter(JsValue::is_object).map(JsCast::unchecked_into).collect()
    }
}

impl Flat for Element {
    fn this(&self) -> &Element {
        self
    }
}

/// The lookup is dear, so it is made only for the tags that can have a root.
pub fn shadow_root(element: &Element, tag: &str) -> Option<ShadowRoot> {
    #[rustfmt::skip]
    let plain_host = matches!(tag, "div" | "span" | "p" | "section" | "article" | "aside" | "main" | "nav"
        | "header" | "footer" | "body" | "blockquote" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6");
    if !plain_host && !tag.contains('-') {
        return None;
    }
    // Spans are many, and one with text of its own and a closed root is all but unheard of.
    if tag == "span" && element.has_child_nodes() {
        return element.shadow_root();
    }
    let root = CLOSED_ROOT.with(|lookup| lookup.get()?.call1(&JsValue::NULL, element).ok())?;
    root.is_object().then(|| root.unchecked_into())
}

/// An element's children in the flat tree, given its shadow root.
pub fn children(
    element: &Element,
    tag: &str,
    root: Option<ShadowRoot>,
) -> impl Iterator<Item = Node> + use<> {
    let assigned: Vec<Node> =
        if tag == "slot" { element.invoke("assignedNodes", &[]).items() } else { Vec::new() };
    let first = match root {
        Some(root) => root.first_child(),
        None if assigned.is_empty() => element.first_child(),
        None => None,
    };
    assigned.into_iter().chain(std::iter::successors(first, Node::next_sibling))
}

pub fn contents_rect(node: &Node) -> Rect {
    thread_local! {
        static RANGE: web_sys::Range = document().create_range().unwrap_throw();
    }
    RANGE.with(|range| {
        let _ = range.select_node_contents(node);
        range.get_bounding_client_rect().into()
    })
}
