//! An entry's count, which a plus and a minus button move by one.

use super::entry;
use super::goal::Verb;
use super::scene::{Scene, aim, place};
use crate::rank::words::{means, spelled_number, split};
use lopper_protocol::action::Action;
use lopper_protocol::trace::{Aim, Choice, Purpose};

const MOST_PRESSES: i64 = 20;

/// None if the part is about no such count; otherwise the next press, or none if it is right.
pub fn next(scene: &Scene) -> Option<Option<Choice>> {
    let entry = entry::named(scene).into_iter().next()?;
    let says = |at: usize, signs: &str| {
        signs.split(' ').any(|sign| {
            scene.nodes[at].name == sign
                || split(&format!("{} {}", scene.nodes[at].name, scene.nodes[at].hint))
                    .iter()
                    .any(|it| it == sign)
        })
    };
    let button = |signs: &str| {
        entry.nodes.clone().find(|&at| scene.nodes[at].role.is_control() && says(at, signs))
    };
    let (more, fewer) =
        (button("+ plus increase increment")?, button("− - – minus decrease decrement")?);
    let mut between = more.min(fewer)..more.max(fewer);
    let shown: i64 = between.find_map(|at| {
        scene.nodes[at].name.parse().ok().filter(|_| scene.nodes[at].role.is_text())
    })?;
    let words = split(&scene.part.text);
    let number = |word: &String| {
        word.parse()
            .ok()
            .or_else(|| spelled_number(word))
            .filter(|_| !entry.words.contains(word) || *word == shown.to_string())
    };
    let (at, asked) = words.iter().enumerate().find_map(|(at, word)| Some((at, number(word)?)))?;
    let pressed = scene.achieved(&[Purpose::Use]).count() as i64;
    let left = match scene.part.verb {
        Verb::Set | Verb::Change if words[..at].last().is_some_and(|it| it != "by") => {
            asked - shown
        }
        Verb::Do if means(&scene.part.verb_word, "delete") => pressed - asked,
        Verb::Do => asked - pressed,
        _ => return None,
    };
    let stuck = scene.past.len() as i64
        > pressed + scene.achieved(&[Purpose::Explore, Purpose::Dismiss]).count() as i64;
    if stuck || left.abs() > MOST_PRESSES {
        return None;
    }
    let press = Action::Click { r#ref: place(if left > 0 { more } else { fewer }) };
    Some((left != 0).then(|| scene.act(press, Aim { words, ..aim(Purpose::Use) })))
}
