//! How far a goal has got, going by the steps that were seen to work.

use super::extremes::superlative;
use super::goal::{Kind, Value, Verb};
use super::scene::Scene;
use super::{choose, deed, fields, finish};
use crate::rank::overlap::Query;
use crate::rank::words::means;
use lopper_protocol::action::Action;
use lopper_protocol::outline::shorten;
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Choice, Past, Purpose};

pub const NOTHING_ASKED: &str = "the goal asks for nothing; say what to do";
/// A story is dealt with once no more of its words are left than this.
const MOST_WORDS_LEFT: u32 = 2;

/// What of the part is not yet verified as done.
pub fn missing(scene: &Scene) -> Option<String> {
    let part = scene.part;
    // A page may take note of a press without showing it. Later parts, or `conclude`, will tell.
    let pressed = |past: &&Past| {
        past.verdict == Verdict::NoEffect
            && past.aim.purpose == Purpose::Use
            && choose::was_named(scene, past)
    };
    if scene.past.last().is_some_and(pressed) && part.count == 1 {
        return None;
    }
    let mut steps =
        scene.achieved(&[Purpose::Use, Purpose::Place, Purpose::Assist, Purpose::Commit]);
    let Some(last) = steps.next_back().filter(|_| part.verb != Verb::Ask) else {
        return Some(part.text.clone());
    };
    // A search or a form's next page is only on the way.
    let sends = |past: &Past| part.verb == Verb::Search || !means(&past.mark, "search next");
    let sent = scene.achieved(&[Purpose::Commit]).any(sends);
    if let Some((_, value)) = scene.values_left().find(|(_, value)| is_owed(scene, value, sent)) {
        return Some(format!("{:?}, for: {}", value.text, part.text));
    }
    let waits = finish::is_pending(scene) || finish::last_button(scene).is_some();
    (waits || is_undone(scene, last, sent)).then(|| part.text.clone())
}

/// A name need not have been used once the form is filled or sent, unless it is one of several.
fn is_owed(scene: &Scene, value: &Value, sent: bool) -> bool {
    let fills = matches!(scene.part.verb, Verb::Type | Verb::Set | Verb::Change | Verb::Search);
    let stands_out = value.text.contains(|c: char| c.is_uppercase() || c.is_numeric() || c == '@');
    value.kind != Kind::Name
        || value.quoted
        || stands_out && (value.lead == "and" || !(sent || fills))
}

fn is_undone(scene: &Scene, last: &Past, sent: bool) -> bool {
    let (part, used) = (scene.part, last.aim.purpose == Purpose::Use);
    let mut steps = scene.achieved(&[Purpose::Open, Purpose::Use, Purpose::Place, Purpose::Commit]);
    let only_opened = steps.next_back().is_some_and(|it| it.aim.purpose == Purpose::Open);
    let unplaced = !part.values.is_empty()
        && scene.achieved(&[Purpose::Place, Purpose::Assist]).next().is_none();
    let left = Query::new(&scene.rest());
    match part.verb {
        Verb::Do => {
            let typed = scene
                .achieved(&[Purpose::Place])
                .any(|it| matches!(it.action, Action::Fill { .. }));
            let unsent =
                typed && scene.number + 1 == scene.parts.len() && fields::may_create(scene);
            let open = if used { !scene.is_accounted(&part.verb_word) } else { unsent };
            let unranked = !used && superlative(&scene.rest()).is_some();
            open && !sent || only_opened || unranked || deed::has_more(scene)
        }
        Verb::Change => only_opened || unplaced && (!used || means(&last.mark, "save edit")),
        Verb::Type | Verb::Set | Verb::Search => unplaced && !used,
        Verb::Use if part.is_vague() => left.telling().count_ones() > MOST_WORDS_LEFT,
        // A wish is not met by a control with one of its words that brings up one with another.
        Verb::Use if part.verb_word.is_empty() && used && !last.aim.words.is_empty() => {
            let mut showing =
                left.having(left.telling()).flat_map(|word| scene.showing(&word.text));
            showing.any(|at| last.added.contains(&scene.nodes[at].element))
        }
        _ => false,
    }
}

/// All parts have been gone through. That is done only if the last step was seen to work.
pub fn conclude(scene: &Scene) -> Choice {
    let history = scene.history;
    let Some(last) = history
        .iter()
        .rfind(|past| !matches!(past.action, Action::Scroll { .. }))
        .or(history.last())
    else {
        return Choice::GiveUp { reason: NOTHING_ASKED.into() };
    };
    let scrolled = matches!(last.action, Action::Scroll { .. });
    if last.verdict != Verdict::Ok && !scrolled {
        return Choice::GiveUp { reason: format!("nothing came of {}: {}", last.mark, last.said) };
    }
    let (alerts, page) = (scene.alerts(), scene.page());
    let arrived = scene.has_left(last) && last.said.contains(&page.url);
    let evidence = match () {
        () if arrived && alerts.is_empty() => format!("{} <{}>", page.title, page.url),
        () if arrived => alerts,
        () if last.said.is_empty() => last.mark.clone(),
        () => last.said.clone(),
    };
    Choice::Done { answer: None, evidence: shorten(&evidence, 200) }
}
