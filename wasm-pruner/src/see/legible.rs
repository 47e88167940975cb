//! Whether a person can make out a text: fading, masks and colour.

use super::visible::Level;
use crate::dom::{self, Flat, Loose, Rect, Style};
use csscolorparser::Color;
use std::cell::OnceCell;
use web_sys::Element;

/// What is less opaque than this does not show.
const FAINT: f32 = 0.1;
/// Colours whose channels differ by no more than this blend.
const BLEND: f32 = 12.0 / 255.0;

const ERASERS: &[&str] = &[
    "hidden",
    "inset(50%",
    "inset(100%",
    "circle(0px",
    "circle(0%",
    "opacity(0)",
    "rect(0px, 0px, 0px, 0px)",
    "rect(1px, 1px, 1px, 1px)",
];

/// What is dear to ask the browser is asked once, if at all.
#[derive(Default)]
pub struct Paint {
    opacity: OnceCell<f32>,
    ink: OnceCell<Option<Color>>,
    background: OnceCell<Option<Color>>,
}

/// Whether the innermost level's text stands out from what is behind it.
pub fn is_legible(levels: &[Level], rect: Rect) -> bool {
    let Some(own) = levels.last() else { return false };
    if rect.height() < 4.0
        || rect.width() < 1.0
        || levels.iter().map(opacity).product::<f32>() < FAINT
    {
        return false;
    }
    let Some(ink) = ink(own) else { return true };
    let behind = levels.iter().rposition(|level| background_of(level).is_some());
    let blends = match behind.and_then(|at| background_of(&levels[at])) {
        Some(background) => background.a > 0.9 && alike(ink, background),
        None => alike(ink, &Color::new(1.0, 1.0, 1.0, 1.0)) && !has_dark_canvas(&own.style),
    };
    if !blends && ink.a >= FAINT {
        return true;
    }
    let between = &levels[behind.unwrap_or(0)..];
    let near = |most| between.iter().rev().take(most);
    let outlined = own.style.get("text-shadow") != "none"
        || own.style.get("-webkit-text-stroke-width") != "0px";
    let backed = || {
        between.iter().any(|level| sets_off(&level.style, ink))
            || near(8).any(|level| has_underlay(&level.tag.element, &own.tag.element, rect))
    };
    outlined
        || near(3).any(|level| level.style.get("background-clip").contains("text"))
        || (ink.a >= FAINT && backed())
}

/// Zero where a clip, a filter or a mask leaves nothing of the element.
fn opacity(level: &Level) -> f32 {
    *level.facts.paint.opacity.get_or_init(|| {
        let style = &level.style;
        let erased = || {
            let path = style.clip_path();
            let effects = style.filter() + &style.clip() + &style.content_visibility() + &path;
            let clear = |stops: Vec<Color>| stops.iter().all(|stop| stop.a < FAINT);
            ERASERS.iter().any(|eraser| effects.contains(eraser))
                || is_flat_polygon(&path)
                || gradient(&style.mask_image()).is_some_and(clear)
        };
        match (level.is_block || level.tag.has("style")) && erased() {
            true => 0.0,
            false => style.opacity().parse().unwrap_or(1.0),
        }
    })
}

fn is_flat_polygon(path: &str) -> bool {
    let Some(points) = path.strip_prefix("polygon(") else { return false };
    let on_a_line = |axis: usize| {
        let mut places =
            points.trim_end_matches(')').split(", ").map(|point| point.split(' ').nth(axis));
        let first = places.next();
        places.all(|place| Some(place) == first)
    };
    !points.contains("calc") && (on_a_line(0) || on_a_line(1))
}

/// None if the colour is in a notation that is not read.
fn ink(level: &Level) -> Option<&Color> {
    let read = || match level.tag.name.as_str() {
        "text" | "tspan" | "textPath" => match level.style.get("fill").as_str() {
            _ if level.style.get("stroke") != "none" => None,
            "none" => Some(Color::new(0.0, 0.0, 0.0, 0.0)),
            fill => fill.parse().ok(),
        },
        _ => level.style.text_fill_color().parse().ok(),
    };
    level.facts.paint.ink.get_or_init(read).as_ref()
}

fn background_of(level: &Level) -> Option<&Color> {
    level.facts.paint.background.get_or_init(|| background(&level.style)).as_ref()
}

/// A colour that is not read counts as half clear, which blends with nothing.
fn background(style: &Style) -> Option<Color> {
    match style.background_color().as_str() {
        "rgba(0, 0, 0, 0)" => None,
        colour => Some(colour.parse().unwrap_or(Color::new(0.5, 0.5, 0.5, 0.5)))
            .filter(|it| it.a >= FAINT),
    }
}

fn has_dark_canvas(style: &Style) -> bool {
    let declared = dom::document().query_selector("meta[name=color-scheme][content*=dark]");
    style.get("color-scheme").contains("dark") || declared.is_ok_and(|meta| meta.is_some())
}

/// Whether a picture, a gradient or an inner shadow may set the ink off.
fn sets_off(style: &Style, ink: &Color) -> bool {
    let image = style.get("background-image");
    let blends = |stops: Vec<Color>| stops.iter().all(|stop| stop.a < FAINT || alike(ink, stop));
    (image != "none" && !gradient(&image).is_some_and(blends))
        || style.get("box-shadow").contains("inset")
}

/// Light text often lies over a picture, a shape or a shade that is not around it but beside it.
fn has_underlay(around: &Element, text: &Element, rect: Rect) -> bool {
    let painted =
        |style: &Style| background(style).is_some() || style.get("background-image") != "none";
    let pseudo = |which| {
        let style = around.pseudo(which);
        style.get("content") != "none" && painted(&style)
    };
    let under = |child: &Element| {
        child.rect().overlap(rect).area() > rect.area() / 2.0
            && !child.contains(Some(text))
            && (child.is("img,video,canvas,svg,svg *,picture,:has(img,video,canvas,svg)")
                || painted(&child.computed()))
    };
    let most = if around.is("svg,svg *") { 500 } else { 20 };
    pseudo("::before")
        || pseudo("::after")
        || around.children().items::<Element>().iter().take(most).any(under)
}

/// The colours of an image that is a gradient and nothing else.
fn gradient(image: &str) -> Option<Vec<Color>> {
    let stop = |(at, _)| image[at..=at + image[at..].find(')')?].parse().ok();
    let stops: Vec<Color> = image.match_indices("rgb").map(stop).collect::<Option<_>>()?;
    (!stops.is_empty() && image.matches('(').count() == stops.len() + 1).then_some(stops)
}

fn alike(one: &Color, other: &Color) -> bool {
    [one.r - other.r, one.g - other.g, one.b - other.b].iter().all(|apart| apart.abs() <= BLEND)
}
