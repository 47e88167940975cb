//! Where to look when nothing on the page fits: entries, menus, tabs, sections and links.

use super::commit::has_word;
use super::fields::may_create;
use super::goal::{Kind, Verb};
use super::mind::Mind;
use super::scene::{Scene, aim, place};
use super::{answer, entry, finish, listing, places, ways};
use crate::rank::words::{means, split};
use crate::rank::{Match, Ranking};
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::page::{BlockKind, Node, Role, State};
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Choice, Past, Purpose};

const MOST_TRIES: usize = 12;
/// A link is followed on spec from this score on, and at most this many are.
const PROMISING: f32 = 0.3;
const MOST_LINKS: usize = 2;
/// A link that fits this well is followed before the page itself has been looked through.
const WORTH_LEAVING: f32 = 0.9;
/// A page with fewer controls is small enough to be looked through whole.
const FEW_CONTROLS: usize = 40;
/// Where only a few sections are opened on spec, this many.
const FEW_TRIES: usize = 3;

pub fn next(mind: &mut Mind, scene: &Scene) -> Option<Choice> {
    let (part, past) = (scene.part, scene.past.iter().copied());
    let tries: Vec<&Past> = past.filter(|it| it.aim.purpose == Purpose::Explore).collect();
    let is_sent = scene.past.last().is_some_and(|it| it.aim.purpose == Purpose::Commit);
    if tries.len() >= MOST_TRIES || is_sent && part.verb != Verb::Search {
        return None;
    }
    let names = scene.values_left().filter(|(_, it)| it.kind == Kind::Name);
    let names: Vec<&str> = names.map(|(_, it)| it.text.as_str()).collect();
    let exists = !may_create(scene) || !part.subject.is_empty() || finish::is_booking(scene);
    let absent = names.iter().copied().find(|name| exists && scene.showing(name).next().is_none());
    let is_safe = |at| scene.is_open(at) && ways::is_harmless(scene, at);
    let Ranking { query, matches, .. } = mind.rank(scene.outline, &scene.rest(), is_safe);
    let of_names = query.bits(|word| names.iter().any(|name| split(name).contains(&word.text)));
    let first = |wanted: &dyn Fn(&Match) -> bool| {
        matches.iter().find(|it| wanted(it)).map(|it| scene.click(it.index, Purpose::Explore))
    };
    let (entries, is_small) = (entry::named(scene), scene.page().controls().count() < FEW_CONTROLS);
    let is_deed = matches!(part.verb, Verb::Do | Verb::Change);
    let is_made = means(&part.verb_word, "add") && part.values.iter().any(|it| it.quoted);
    let mut best_entries =
        entries.iter().take(FEW_TRIES).filter(|it| it.score >= entries[0].score && !is_made);

    let is_likely = |it: &Match| {
        opens(scene, it.index) && (it.words.near & of_names != 0 || it.score > PROMISING)
    };
    let bears_name = |it: &Match| {
        absent.is_none()
            && it.words.name.same & of_names != 0
            && !scene.nodes[it.index].role.is_field()
    };
    let unlikely = || {
        let limit = if absent.is_some() || is_small { MOST_TRIES } else { FEW_TRIES };
        let at = matches.iter().map(|it| it.index).filter(|&at| opens(scene, at)).min()?;
        (tries.len() < limit).then(|| scene.click(at, Purpose::Explore))
    };
    let links = tries.iter().filter(|it| it.mark.starts_with("link")).count();
    let is_worth_following = |it: &Match| {
        let is_promising =
            it.score > PROMISING && links < MOST_LINKS && it.words.near & of_names == 0;
        let is_bar =
            |kind| matches!(kind, BlockKind::Navigation | BlockKind::Banner | BlockKind::Aside);
        let is_the_site_s = scene.page().enclosing(&scene.nodes[it.index], is_bar).is_some();
        let may_roam = is_the_site_s && (part.verb == Verb::Ask || is_deed && entries.is_empty());
        scene.nodes[it.index].role == Role::Link && (is_promising || is_small && may_roam)
    };
    hover_instead(scene)
        .or_else(|| next_page_of_form(scene))
        .or_else(|| best_entries.find_map(|entry| ways::into(scene, entry)))
        .or_else(|| first(&is_likely))
        .or_else(|| ways::hover(scene, entries.first().filter(|_| is_deed)?))
        .or_else(|| first(&bears_name))
        .or_else(|| listing::search(scene, absent))
        .or_else(|| listing::show_all(scene).filter(|_| entries.is_empty()))
        .or_else(|| listing::further(scene, &tries, absent.is_some()))
        .or_else(unlikely)
        .or_else(|| first(&is_worth_following))
        .or_else(|| listing::scroll(scene, &tries))
}

/// Whether the control shows more of this page, and is no single row's menu.
fn opens(scene: &Scene, at: usize) -> bool {
    let node = &scene.nodes[at];
    let is_a_row_s = scene.entry_of(at).is_some_and(|it| it.len() > 1) && ways::is_menu(scene, at);
    let expands = has_word(&format!("{} {}", node.name, node.hint), "expand expandable развернуть");
    (ways::unfolds(scene, at) || expands) && !is_a_row_s
}

/// What a click did not open may open under the pointer.
fn hover_instead(scene: &Scene) -> Option<Choice> {
    let in_vain =
        |it: &&&Past| it.verdict == Verdict::NoEffect && matches!(it.action, Action::Click { .. });
    let at = scene.target_of(scene.past.last().filter(in_vain)?)?;
    scene.page().enclosing(&scene.nodes[at], |kind| kind == BlockKind::Item)?;
    Some(scene.act(Action::Hover { r#ref: place(at) }, aim(Purpose::Explore)))
}

/// Opens the entry that a question is about, unless the list itself has all that is asked.
pub fn entry_asked_about(scene: &Scene) -> Option<Choice> {
    let is_folded = |&at: &usize| {
        scene.nodes[at].has(State::Collapsed) && scene.is_open(at) && !ways::is_menu(scene, at)
    };
    let mut named = scene.part.values.iter().flat_map(|it| scene.showing(&it.text));
    if let Some(at) = named.find(is_folded) {
        return Some(scene.click(at, Purpose::Open));
    }
    let entry = entry::named(scene).into_iter().next()?;
    let is_listed =
        answer::look_up(scene, &scene.part.text).is_some() || answer::has_passage(scene);
    let is_first = scene.achieved(&[Purpose::Open]).all(|past| places::was_visit(scene, past));
    (is_first && !is_listed && scene.text(entry.nodes.clone()).len() < 100)
        .then(|| ways::into(scene, &entry))?
}

/// The part of the site in which the model expects the answer.
pub fn for_question(mind: &mut Mind, scene: &Scene) -> Result<Option<Choice>> {
    let leads = |at: usize| {
        scene.is_open(at)
            && ways::is_harmless(scene, at)
            && ways::leads_on(scene, at, false)
            && !ways::is_menu(scene, at)
    };
    let matches = mind.rank(scene.outline, &scene.part.text, leads).matches;
    let found = mind.judge(scene.outline, &scene.part.text, scene.history, &matches, PROMISING)?;
    let is_worth_it =
        |found: &Match| ways::unfolds(scene, found.index) || mind.fit() >= WORTH_LEAVING;
    Ok(found
        .filter(|found| scene.past.len() < MOST_TRIES && is_worth_it(found))
        .map(|it| scene.click(it.index, Purpose::Explore)))
}

/// A form of several pages has the rest further on.
fn next_page_of_form(scene: &Scene) -> Option<Choice> {
    let fills = |past: &Past| {
        let sets = matches!(
            past.action,
            Action::Check { .. } | Action::Fill { .. } | Action::Select { .. }
        );
        sets && !matches!(past.aim.purpose, Purpose::Explore | Purpose::Open)
    };
    let goes_on = |(_, node): &(usize, &Node)| {
        let says = means(&node.name, "next") || has_word(&node.name, "continue продолжить");
        says && node.role != Role::Link
            && !node.has(State::Disabled)
            && node.name.split(' ').count() <= 2
    };
    let stuck = scene.past.last().is_some_and(|it| it.verdict != Verdict::Ok);
    let (at, _) = scene.page().controls().find(goes_on).filter(|_| !stuck)?;
    scene.history.iter().any(fills).then(|| scene.click(at, Purpose::Explore))
}
