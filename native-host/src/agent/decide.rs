//! One step, decided from a page, a goal and a history alone.

use super::goal::{self, Kind, Value, Verb};
use super::mind::Mind;
use super::scene::{self, Scene};
use super::{
    Template, answer, choose, commit, deed, entry, explore, fields, finish, gestures, obstacles,
    places, stepper, widgets,
};
use crate::model::Model;
use crate::rank::Ranker;
use crate::rank::overlap::Query;
use crate::rank::words::means;
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::outline::{Outline, shorten};
use lopper_protocol::page::Page;
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Choice, Decision, Options, Past, Purpose};
use std::time::Instant;

const NOTHING_ASKED: &str = "the goal asks for nothing; say what to do";

pub struct Replay<'a> {
    pub page: &'a Page,
    pub goal: &'a str,
    pub history: Vec<Past>,
    pub template: &'a Template,
    pub options: Options,
}

/// Touches no page, and gives the same choice for the same input. Blocks.
pub fn decide(ranker: &Ranker, model: &Model, step: &Replay) -> Result<Decision> {
    let started = Instant::now();
    let mut mind = Mind::new(ranker, model, step.template, step.options);
    let choice = choose_for_goal(&mut mind, step)?;
    let Mind { mut candidates, calls, ranking_ms, loading_ms, .. } = mind;
    candidates.iter_mut().for_each(|it| it.chosen = choice.node() == Some(it.node));
    let model_ms = calls.iter().map(|call| call.ms).sum::<u32>();
    let rules_ms =
        (started.elapsed().as_millis() as u32).saturating_sub(ranking_ms + loading_ms + model_ms);
    let timings =
        [("rank", ranking_ms), ("load", loading_ms), ("model", model_ms), ("plan", rules_ms)];
    let timings = timings.map(|(name, ms)| (name.to_owned(), ms)).into();
    Ok(Decision { choice, candidates, calls, timings })
}

fn choose_for_goal(mind: &mut Mind, step: &Replay) -> Result<Choice> {
    let (outline, parts) = (Outline::new(step.page), goal::parse(step.goal));
    let (history, echoes) = (&step.history[..], scene::echoes(&outline, step.goal));
    let entries = entry::all(&outline);
    let tabs = places::unmarked(&outline, &entries);
    let first = history.last().map_or(0, |past| past.aim.part);
    for (number, part) in parts.iter().enumerate().skip(first) {
        let past = history.iter().filter(|past| past.aim.part == number).collect();
        let (outline, nodes, parts) = (&outline, &step.page.nodes, &parts);
        let scene = Scene {
            outline,
            nodes,
            parts,
            part,
            number,
            history,
            past,
            echoes: &echoes,
            entries: &entries,
            tabs: &tabs,
        };
        match choose_for_part(mind, &scene)? {
            Some(Choice::Done { .. }) if number + 1 < parts.len() && !step.options.single => {}
            Some(choice) => return Ok(without_loops(&scene, choice)),
            None if number + 1 == parts.len() => {
                return Ok(finish::save(&scene).unwrap_or_else(|| conclude(&scene)));
            }
            None => {}
        }
    }
    Ok(Choice::GiveUp { reason: NOTHING_ASKED.into() })
}

/// None once the part is done.
fn choose_for_part(mind: &mut Mind, scene: &Scene) -> Result<Option<Choice>> {
    let single = mind.options.single;
    if let Some(reason) = commit::refusal(scene) {
        return Ok(Some(Choice::GiveUp { reason }));
    }
    if let Some(gesture) = gestures::next(mind, scene) {
        return Ok(gesture);
    }
    let interrupted = scene.history.last().is_some_and(|past| past.aim.purpose == Purpose::Place);
    let eager = || {
        let stray = || {
            obstacles::dialog(scene).filter(|_| {
                interrupted && scene.past.last().is_some_and(|it| it.verdict == Verdict::Failed)
            })
        };
        obstacles::cookie_banner(scene)
            .or_else(|| widgets::assist(scene))
            .or_else(stray)
            .or_else(|| places::visit(scene))
    };
    if let Some(choice) = (!single).then(eager).flatten() {
        return Ok(Some(choice));
    }
    let asks = scene.part.verb == Verb::Ask;
    if let Some(choice) = (asks && !single).then(|| explore::entry_asked_about(scene)).flatten() {
        return Ok(Some(choice));
    }
    if let Some(answer) = if asks && !single { answer::answer(mind, scene)? } else { None } {
        return Ok(Some(answer));
    }
    if let Some(press) = stepper::next(scene) {
        return Ok(press);
    }
    let is_deed = !single && matches!(scene.part.verb, Verb::Do | Verb::Change);
    if let Some(choice) = is_deed.then(|| deed::begin(scene)).flatten() {
        return Ok(Some(choice));
    }
    if let Some(choice) = fields::place(mind, scene)?.or_else(|| commit::next(scene)) {
        return Ok(Some(choice));
    }
    let missing = missing(scene);
    if missing.is_none() {
        return Ok(choose::follow_up(scene).filter(|_| {
            !is_deed || scene.part.count > 1 && scene.achieved(&[Purpose::Open]).next().is_none()
        }));
    }
    let choice = match () {
        () if is_deed => deed::next(mind, scene)?.or_else(|| commit::asked_for(scene)),
        () if asks && !single => explore::for_question(mind, scene)?,
        () => choose::control(mind, scene)?,
    };
    if let Some(choice) = choice {
        return Ok(Some(choice));
    }
    let reads = (asks && single) || scene.part.verb == Verb::Find;
    if let Some(answer) = if reads { answer::answer(mind, scene)? } else { None } {
        return Ok(Some(answer));
    }
    if let Some(asked) = finish::open_question(scene) {
        return Ok(Some(Choice::GiveUp { reason: format!("the page asks for more: {asked}") }));
    }
    let further = match obstacles::is_login_wall(scene) {
        true => Some(Choice::LogIn),
        false if single => explore::search(scene, None),
        false => obstacles::dialog(scene).or_else(|| explore::next(mind, scene)),
    };
    let failure = scene
        .past
        .iter()
        .rfind(|past| past.verdict != Verdict::Ok && past.aim.purpose != Purpose::Explore);
    let failure = failure.map(|past| format!("; {}: {}", past.mark, past.said)).unwrap_or_default();
    let reason = format!("not found: {}{failure}", missing.unwrap_or_default());
    Ok(Some(further.unwrap_or(Choice::GiveUp { reason })))
}

/// What of the part is not yet verified as done.
fn missing(scene: &Scene) -> Option<String> {
    let part = scene.part;
    // A page may take note of a press without showing it. Later parts, or `conclude`, will tell.
    let pressed =
        |past: &&Past| past.verdict == Verdict::NoEffect && past.aim.purpose == Purpose::Use;
    if scene.past.last().is_some_and(|past| pressed(past) && choose::was_named(scene, past))
        && part.count == 1
    {
        return None;
    }
    let mut steps =
        scene.achieved(&[Purpose::Use, Purpose::Place, Purpose::Assist, Purpose::Commit]);
    let Some(last) = steps.next_back().filter(|_| part.verb != Verb::Ask) else {
        return Some(part.text.clone());
    };
    // A search or a form's next page is only on the way.
    let sends = |past: &&Past| part.verb == Verb::Search || !means(&past.mark, "search next");
    let sent = scene.achieved(&[Purpose::Commit]).any(|past| sends(&past));
    let fills = matches!(part.verb, Verb::Type | Verb::Set | Verb::Change | Verb::Search);
    let mut left = scene.values_left().map(|(_, value)| value);
    let is_plain =
        |it: &Value| !it.text.contains(|c: char| c.is_uppercase() || c.is_numeric() || c == '@');
    if let Some(value) = left.find(|it| {
        it.kind != Kind::Name
            || it.quoted
            || it.lead == "and" && !is_plain(it)
            || !(sent || fills || is_plain(it))
    }) {
        return Some(format!("{:?}, for: {}", value.text, part.text));
    }
    let undone = match part.verb {
        Verb::Do => {
            let typed = scene
                .achieved(&[Purpose::Place])
                .any(|it| matches!(it.action, Action::Fill { .. }));
            let unsent =
                scene.number + 1 == scene.parts.len() && fields::may_create(scene) && typed;
            let open = if last.aim.purpose == Purpose::Use {
                !scene.is_accounted(&part.verb_word)
            } else {
                unsent
            };
            !sent && open
        }
        Verb::Type | Verb::Set | Verb::Change | Verb::Search if !part.values.is_empty() => {
            scene.achieved(&[Purpose::Place, Purpose::Assist]).next().is_none()
                && last.aim.purpose != Purpose::Use
        }
        // A wish is not met by a control that has only one of its words, while the page has the others.
        Verb::Use if part.verb_word.is_empty() => {
            let left = Query::new(&scene.rest());
            let mut words = left.having(left.telling());
            !last.aim.words.is_empty()
                && last.aim.purpose == Purpose::Use
                && !last.added.is_empty()
                && words.any(|it| {
                    scene
                        .showing(&it.text)
                        .any(|at| scene.nodes[at].role.is_control() && scene.is_new_since(last, at))
                })
        }
        _ => false,
    };
    let unranked =
        super::extremes::superlative(&scene.rest()).is_some() && last.aim.purpose != Purpose::Use;
    let mut entries =
        scene.achieved(&[Purpose::Open, Purpose::Use, Purpose::Place, Purpose::Commit]);
    let only_opened = matches!(part.verb, Verb::Do | Verb::Change)
        && entries.next_back().is_some_and(|it| it.aim.purpose == Purpose::Open);
    let undone = undone || only_opened;
    let has_more = part.verb == Verb::Do && (unranked || deed::has_more(scene));
    (undone || has_more || finish::is_pending(scene) || finish::last_button(scene).is_some())
        .then(|| part.text.clone())
}

/// The same action on a page in the same state can only lead to the same place again.
fn without_loops(scene: &Scene, choice: Choice) -> Choice {
    let (Choice::Act { action, aim, .. }, Some(at)) = (&choice, choice.node()) else {
        return choice;
    };
    let (mark, before) = (scene::mark(scene.outline, at), scene::fingerprint(scene.page()));
    let again = |past: &&Past| {
        let same = std::mem::discriminant(&past.action) == std::mem::discriminant(action);
        same && past.mark == mark && past.before == before && past.aim == *aim
    };
    // Once is no circle if a dialog got in its way.
    let dismissed = scene.past.iter().any(|past| past.aim.purpose == Purpose::Dismiss);
    match scene.past.iter().filter(|past| again(past)).count() > usize::from(dismissed) {
        true => Choice::GiveUp {
            reason: format!("going in circles at {mark}, for: {}", scene.part.text),
        },
        false => choice,
    }
}

/// All parts have been gone through. That is done only if the last step was seen to work.
fn conclude(scene: &Scene) -> Choice {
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
