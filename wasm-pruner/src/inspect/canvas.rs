//! Draws marks on one canvas above the page. It sits in a closed shadow root, so the page can
//! neither style it nor read it, and it needs no style sheet, which a page's policy might refuse.

use crate::dom::{self, Flat, Loose, Rect};
use crate::see::identity;
use js_sys::Function;
use lopper_protocol::popup::Mark;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::Element;

const BOX_COLOUR: &str = "#157347";
const LIGHT_COLOUR: &str = "#b4480a";
const LIGHT_FILL: &str = "rgba(255, 170, 40, 0.28)";
const LABEL_HEIGHT: f64 = 15.0;
const STYLE: &str = "position:fixed;inset:0;width:100vw;height:100vh;margin:0;padding:0;border:0;\
    background:none;pointer-events:none;z-index:2147483647";

pub struct Target {
    pub element: Option<Element>,
    bounds: [i32; 4],
    label: String,
}

#[derive(Default)]
struct Scene {
    /// The shadow host and the canvas, while anything is drawn.
    surface: Option<(Element, Element)>,
    boxes: Vec<Target>,
    lit: Vec<Target>,
    blank_until: f64,
}

thread_local! {
    static SCENE: RefCell<Scene> = RefCell::default();
    static REDRAW: Function = Closure::<dyn Fn()>::new(|| change(|_| ())).into_js_value().unchecked_into();
}

/// The marks that belong to this frame, and whose elements still live.
pub fn targets(marks: Vec<Mark>) -> Vec<Target> {
    let document = crate::DOCUMENT.with(|id| *id);
    let target = |Mark { element, bounds, label, .. }| {
        let element = if element == 0 { None } else { Some(identity::element(element)?) };
        Some(Target { element, bounds, label })
    };
    marks.into_iter().filter(|mark| mark.document == document).filter_map(target).collect()
}

pub fn show_boxes(targets: Vec<Target>) {
    change(|scene| scene.boxes = targets);
}

pub fn light(targets: Vec<Target>) {
    change(|scene| scene.lit = targets);
}

pub fn keep_blank(ms: f64) {
    change(|scene| scene.blank_until = dom::now() + ms);
}

pub fn remove() {
    change(|scene| (scene.boxes, scene.lit) = Default::default());
}

impl Target {
    pub fn of(element: Element, label: String) -> Self {
        Self { element: Some(element), bounds: [0; 4], label }
    }

    pub fn scroll_into_view(&self) {
        if let Some(element) = &self.element {
            element.invoke("scrollIntoView", &[dom::object(&[("block", "center".into())])]);
        } else {
            let top = f64::from(self.bounds[1]) - dom::viewport().height() / 2.0;
            dom::window().invoke("scrollTo", &[dom::object(&[("top", top.into())])]);
        }
    }

    /// A field that only its label shows has no box worth drawing, so it keeps the recorded one.
    fn rect(&self, scrolled: (f64, f64)) -> Rect {
        let [left, top, width, height] = self.bounds.map(f64::from);
        let live = self.element.as_ref().map(Flat::extent).filter(|rect| rect.spans(4.0));
        live.unwrap_or(Rect::sized(left - scrolled.0, top - scrolled.1, width, height))
    }
}

fn change(change: impl FnOnce(&mut Scene)) {
    SCENE.with_borrow_mut(|scene| {
        change(scene);
        if !(scene.boxes.is_empty() && scene.lit.is_empty()) && dom::now() >= scene.blank_until {
            scene.surface = scene.surface.take().or_else(surface);
            scene.surface.as_ref().inspect(|(_, canvas)| draw(canvas, scene));
        } else if let Some((host, _)) = scene.surface.take() {
            host.remove();
            listen("removeEventListener");
        }
    });
}

fn surface() -> Option<(Element, Element)> {
    let document = dom::document();
    let (host, canvas) =
        (document.create_element("div").ok()?, document.create_element("canvas").ok()?);
    host.property("style").put("cssText", "all:initial!important;display:contents!important");
    canvas.property("style").put("cssText", STYLE);
    let root = host.invoke("attachShadow", &[dom::object(&[("mode", "closed".into())])]);
    root.invoke("append", &[canvas.clone().into()]);
    document.document_element()?.append_child(&host).ok()?;
    // Only the top layer is above a modal dialog.
    canvas.put("popover", "manual");
    canvas.invoke("showPopover", &[]);
    listen("addEventListener");
    Some((host, canvas))
}

fn listen(method: &str) {
    for event in ["scroll", "resize"] {
        dom::window()
            .invoke(method, &[event.into(), REDRAW.with(Function::clone).into(), true.into()]);
    }
}

fn draw(canvas: &Element, scene: &Scene) {
    let (window, screen) = (dom::window(), canvas.rect());
    let (scale, scrolled) =
        (window.number("devicePixelRatio"), (window.number("scrollX"), window.number("scrollY")));
    canvas.put("width", screen.width() * scale);
    canvas.put("height", screen.height() * scale);
    let pen = Pen(canvas.invoke("getContext", &["2d".into()]));
    pen.call("scale", &[scale, scale]);
    pen.0.put("font", "600 11px system-ui, sans-serif");

    let boxes = scene.boxes.iter().map(|target| (target, target.rect(scrolled)));
    let boxes: Vec<_> = boxes.filter(|(_, rect)| rect.overlap(screen).spans(1.0)).collect();
    boxes.iter().for_each(|(_, rect)| pen.outline(*rect, BOX_COLOUR, 1.5));
    boxes.iter().for_each(|(target, rect)| pen.label(&target.label, *rect, screen, BOX_COLOUR));
    for target in &scene.lit {
        let rect = target.rect(scrolled).grown(2.0);
        pen.fill(rect, LIGHT_FILL);
        pen.outline(rect, LIGHT_COLOUR, 2.0);
        let label = match () {
            () if rect.bottom < 0.0 => format!("↑ {}", target.label),
            () if rect.top > screen.bottom => format!("↓ {}", target.label),
            () => target.label.clone(),
        };
        pen.label(&label, rect, screen, LIGHT_COLOUR);
    }
}

/// A canvas's 2D context.
struct Pen(JsValue);

impl Pen {
    fn call(&self, method: &str, numbers: &[f64]) {
        self.0.invoke(method, &numbers.iter().copied().map(JsValue::from).collect::<Vec<_>>());
    }

    fn trace(&self, rect: Rect) {
        self.call("beginPath", &[]);
        self.call("roundRect", &[rect.left, rect.top, rect.width(), rect.height(), 3.0]);
    }

    fn fill(&self, rect: Rect, colour: &str) {
        self.trace(rect);
        self.0.put("fillStyle", colour);
        self.call("fill", &[]);
    }

    /// A white edge keeps the line visible on a dark page.
    fn outline(&self, rect: Rect, colour: &str, width: f64) {
        self.trace(rect);
        for (colour, width) in [("rgba(255, 255, 255, 0.7)", width + 1.5), (colour, width)] {
            self.0.put("strokeStyle", colour);
            self.0.put("lineWidth", width);
            self.call("stroke", &[]);
        }
    }

    /// Stands on the box's top left corner, or as near to it as the screen allows.
    fn label(&self, text: &str, on: Rect, screen: Rect, colour: &str) {
        if text.is_empty() {
            return;
        }
        let width = self.0.invoke("measureText", &[text.into()]).number("width") + 8.0;
        let left = (on.left - 1.0).min(screen.right - width).max(0.0);
        let top = (on.top - LABEL_HEIGHT + 3.0).min(screen.bottom - LABEL_HEIGHT).max(0.0);
        self.fill(Rect::sized(left, top, width, LABEL_HEIGHT), colour);
        self.0.put("fillStyle", "white");
        self.0.invoke("fillText", &[text.into(), (left + 4.0).into(), (top + 11.5).into()]);
    }
}
