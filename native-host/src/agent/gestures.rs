//! Parts of a goal that name their action outright: an address, a key, scrolling, dragging.

use super::commit::has_word;
use super::goal::{Part, Verb};
use super::mind::Mind;
use super::scene::{Scene, aim, place};
use crate::rank;
use crate::rank::words::{is_in, split};
use lopper_protocol::action::{Action, Direction};
use lopper_protocol::page::State;
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Choice, Purpose};

const KEYS: [&str; 4] = ["Enter", "Escape", "Tab", "Backspace"];
const MOST_SCROLLS: usize = 10;

/// None if the part is no gesture; otherwise its next step, or none if it is done.
pub fn next(mind: &mut Mind, scene: &Scene) -> Option<Option<Choice>> {
    let part = scene.part;
    let opens = address(part).map(|url| Action::Open { url });
    let presses = key(part).map(|key| Action::Press { key: key.into(), r#ref: None });
    let action = match part.verb {
        Verb::Scroll => return Some(scroll(scene)),
        Verb::Use if split(&part.text) == ["go", "back"] => Action::Back,
        Verb::Drag if scene.past.is_empty() => {
            let (thing, goal) = [" onto ", " into ", " to ", " на ", " в "]
                .iter()
                .find_map(|word| part.text.split_once(word))?;
            let mut best = |text| {
                mind.rank(scene.outline, text, |at| scene.is_open(at))
                    .matches
                    .first()
                    .filter(|it| it.words.own != 0)
                    .map(|it| place(it.index))
            };
            Action::Drag { r#ref: best(thing)?, to: best(goal)? }
        }
        Verb::Drag => return Some(None),
        _ => opens.or(presses)?,
    };
    Some(match scene.past.last() {
        None => Some(scene.act(action, aim(Purpose::Use))),
        Some(last) if last.verdict == Verdict::Failed => {
            Some(Choice::GiveUp { reason: last.said.clone() })
        }
        Some(_) => None,
    })
}

/// The key that "press Enter" names.
pub fn key(part: &Part) -> Option<&'static str> {
    let words = split(&part.text);
    let words: Vec<_> =
        words.iter().skip(1).filter(|word| !is_in("the key клавишу", word)).collect();
    let presses = is_in("press hit нажми нажмите", &part.verb_word) && words.len() == 1;
    KEYS.into_iter().find(|key| presses && key.eq_ignore_ascii_case(words[0]))
}

/// The address in "open https://…" or "go to example.com".
pub fn address(part: &Part) -> Option<String> {
    let pieces: Vec<&str> =
        part.text.split(' ').skip(1).filter(|it| !is_in("to на в сайт", it)).collect();
    let [url] = pieces[..] else { return None };
    let host = url.split('/').next()?;
    let is_site = host.starts_with("www.")
        || [".com", ".org", ".net", ".io", ".ru", ".dev"].iter().any(|end| host.ends_with(end));
    let opens = is_in("open go visit navigate открой перейди зайди", &part.verb_word);
    (opens && (url.starts_with("http://") || url.starts_with("https://") || is_site))
        .then(|| url.to_owned())
}

fn scroll(scene: &Scene) -> Option<Choice> {
    let text = &scene.part.text;
    let to_end = has_word(text, "top bottom end beginning конца начала");
    let moved = scene.past.iter().all(|past| past.verdict == Verdict::Ok);
    if !moved || scene.past.len() >= if to_end { MOST_SCROLLS } else { 1 } {
        return None;
    }
    let up = has_word(text, "up top beginning вверх начала");
    let panes =
        |at: usize| scene.nodes[at].has(State::Multiline) || !scene.nodes[at].options.is_empty();
    let ranking = rank::by_words(scene.outline, text, panes);
    let pane = ranking.matches.first().filter(|it| it.words.own != 0).map(|it| place(it.index));
    let direction = if up { Direction::Up } else { Direction::Down };
    Some(scene.act(Action::Scroll { direction, r#ref: pane }, aim(Purpose::Use)))
}
