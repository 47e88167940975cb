//! One step, decided from a page, a goal and a history alone.

use super::goal::{self, Verb};
use super::mind::Mind;
use super::progress::{NOTHING_ASKED, conclude, missing};
use super::scene::{self, Scene};
use super::{Template, answer, choose, commit, deed, entry, explore, fields, finish, gestures};
use super::{listing, obstacles, places, stepper, widgets};
use crate::model::Model;
use crate::rank::Ranker;
use anyhow::Result;
use lopper_protocol::outline::Outline;
use lopper_protocol::page::Page;
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Choice, Decision, Options, Past, Purpose};
use std::time::Instant;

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
    let (single, verb) = (mind.options.single, scene.part.verb);
    if let Some(reason) = commit::refusal(scene) {
        return Ok(Some(Choice::GiveUp { reason }));
    }
    if let Some(gesture) = gestures::next(mind, scene) {
        return Ok(gesture);
    }
    if let Some(choice) = (!single).then(|| first_things(scene)).flatten() {
        return Ok(Some(choice));
    }
    let asks = verb == Verb::Ask && !single;
    if asks && let Some(answer) = answer::answer(mind, scene)? {
        return Ok(Some(answer));
    }
    if let Some(press) = stepper::next(scene) {
        return Ok(press);
    }
    // One step need not finish a deed, so there any control may be the best start, except in a list.
    let is_deed = match verb {
        Verb::Do | Verb::Change => !single || deed::is_per_entry(scene),
        _ => !single && scene.part.is_vague(),
    };
    if is_deed && let Some(choice) = deed::begin(scene) {
        return Ok(Some(choice));
    }
    if let Some(choice) = fields::place(mind, scene)?.or_else(|| commit::next(scene)) {
        return Ok(Some(choice));
    }
    let Some(missing) = missing(scene) else {
        let repeats = scene.part.count > 1 && scene.achieved(&[Purpose::Open]).next().is_none();
        return Ok(choose::follow_up(scene).filter(|_| !is_deed || repeats));
    };
    let choice = match () {
        () if is_deed => deed::next(mind, scene)?.or_else(|| commit::asked_for(scene)),
        () if asks => explore::for_question(mind, scene)?,
        () => choose::control(mind, scene)?,
    };
    choice.map_or_else(|| last_resort(mind, scene, &missing), Ok).map(Some)
}

/// What is in the way, what the last step has left open, and where the part says to go.
fn first_things(scene: &Scene) -> Option<Choice> {
    let was_filling = scene.history.last().is_some_and(|past| past.aim.purpose == Purpose::Place);
    let has_failed = scene.past.last().is_some_and(|past| past.verdict == Verdict::Failed);
    obstacles::cookie_banner(scene)
        .or_else(|| widgets::assist(scene))
        .or_else(|| obstacles::dialog(scene).filter(|_| was_filling && has_failed))
        .or_else(|| places::visit(scene))
        .or_else(|| (scene.part.verb == Verb::Ask).then(|| explore::entry_asked_about(scene))?)
}

/// Nothing on the page fits the part.
fn last_resort(mind: &mut Mind, scene: &Scene, missing: &str) -> Result<Choice> {
    let (single, verb) = (mind.options.single, scene.part.verb);
    if (verb == Verb::Find || verb == Verb::Ask && single)
        && let Some(answer) = answer::answer(mind, scene)?
    {
        return Ok(answer);
    }
    if let Some(asked) = finish::open_question(scene) {
        return Ok(Choice::GiveUp { reason: format!("the page asks for more: {asked}") });
    }
    let further = match obstacles::is_login_wall(scene) {
        true => Some(Choice::LogIn),
        false if single => listing::search(scene, None),
        false => obstacles::dialog(scene).or_else(|| explore::next(mind, scene)),
    };
    let has_failed =
        |past: &&&Past| past.verdict != Verdict::Ok && past.aim.purpose != Purpose::Explore;
    let failure = scene.past.iter().rfind(has_failed);
    let failure = failure.map(|past| format!("; {}: {}", past.mark, past.said)).unwrap_or_default();
    let advice = if scene.part.is_vague() { "; name the steps, each with its verb" } else { "" };
    Ok(further
        .unwrap_or(Choice::GiveUp { reason: format!("not found: {missing}{failure}{advice}") }))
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
