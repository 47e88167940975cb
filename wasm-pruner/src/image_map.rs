//! The areas of a picture's map.

use crate::dom::{Flat, Loose, Rect};
use web_sys::Element;

pub fn areas(picture: &Element) -> Vec<Element> {
    let maps =
        picture.get_root_node().invoke("querySelectorAll", &["map".into()]).items::<Element>();
    let map = maps.into_iter().find(|map| is_used_by(map, picture));
    map.map(|map| map.find_all("area[href]")).unwrap_or_default()
}

/// The picture that an area is a part of.
pub fn picture(area: &Element) -> Option<Element> {
    let map = area.is("area").then(|| area.closest("map").ok().flatten())??;
    let pictures = area.get_root_node().invoke("querySelectorAll", &["img[usemap]".into()]);
    pictures.items::<Element>().into_iter().find(|picture| is_used_by(&map, picture))
}

/// The box around an area's shape.
pub fn rect(area: &Element) -> Option<Rect> {
    let whole = picture(area)?.rect();
    let numbers: Vec<f64> =
        area.attribute("coords").split([',', ' ']).filter_map(|it| it.parse().ok()).collect();
    let point = |x: f64, y: f64| Rect::sized(whole.left + x, whole.top + y, 0.0, 0.0);
    Some(match numbers[..] {
        [x, y, radius] => point(x, y).grown(radius),
        _ => numbers
            .chunks_exact(2)
            .map(|it| point(it[0], it[1]))
            .reduce(Rect::around)
            .unwrap_or(whole),
    })
}

fn is_used_by(map: &Element, picture: &Element) -> bool {
    picture.attribute("usemap").strip_prefix('#') == Some(&map.attribute("name"))
}
