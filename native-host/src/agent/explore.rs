//! Where to look when nothing on the page fits: menus, tabs, sections, search and further pages.

use super::commit::has_word;
use super::fields::{is_search, may_create};
use super::goal::{Kind, Verb};
use super::mind::Mind;
use super::scene::{Scene, aim, place};
use super::{answer, entry, places, ways};
use crate::rank::Match;
use crate::rank::overlap::is_role_word;
use crate::rank::words::{is_filler, means, split};
use anyhow::Result;
use lopper_protocol::action::{Action, Direction};
use lopper_protocol::page::{BlockKind, Role, State};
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

pub fn next(mind: &mut Mind, scene: &Scene) -> Option<Choice> {
    let tries: Vec<&Past> =
        scene.past.iter().copied().filter(|it| it.aim.purpose == Purpose::Explore).collect();
    if tries.len() >= MOST_TRIES
        || scene.past.last().is_some_and(|it| it.aim.purpose == Purpose::Commit)
            && scene.part.verb != Verb::Search
    {
        return None;
    }
    let names: Vec<&str> = scene
        .values_left()
        .filter(|(_, it)| it.kind == Kind::Name)
        .map(|(_, it)| it.text.as_str())
        .collect();
    let absent = names.iter().find(|name| scene.showing(name).next().is_none()).filter(|_| {
        !may_create(scene) || !scene.part.subject.is_empty() || super::finish::is_booking(scene)
    });
    let ranking = mind
        .rank(scene.outline, &scene.rest(), |at| scene.is_open(at) && ways::is_harmless(scene, at));
    let of_names =
        ranking.query.bits(|word| names.iter().any(|name| split(name).contains(&word.text)));
    let first = |wanted: &dyn Fn(&Match) -> bool| {
        ranking
            .matches
            .iter()
            .find(|it| wanted(it))
            .map(|it| scene.click(it.index, Purpose::Explore))
    };
    let opens = |found: &Match| {
        let node = &scene.nodes[found.index];
        let in_other_row = scene.entry_of(found.index).is_some_and(|it| it.len() > 1)
            && ways::is_menu(scene, found.index);
        let expands =
            has_word(&format!("{} {}", node.name, node.hint), "expand expandable развернуть");
        (ways::unfolds(scene, found.index) || expands) && !in_other_row
    };
    let links = tries.iter().filter(|it| it.mark.starts_with("link")).count();
    let (entries, is_small) = (entry::named(scene), scene.page().controls().count() < FEW_CONTROLS);
    let is_deed = matches!(scene.part.verb, Verb::Do | Verb::Change);
    let is_made =
        means(&scene.part.verb_word, "add") && scene.part.values.iter().any(|it| it.quoted);
    hover_instead(scene)
        .or_else(|| next_page_of_form(scene))
        .or_else(|| {
            entries
                .iter()
                .take(3)
                .filter(|it| it.score >= entries[0].score && !is_made)
                .find_map(|entry| ways::into(scene, entry))
        })
        .or_else(|| {
            first(&|it| opens(it) && (it.words.near & of_names != 0 || it.score > PROMISING))
        })
        .or_else(|| ways::hover(scene, entries.first().filter(|_| is_deed)?))
        .or_else(|| {
            first(&|it| {
                absent.is_none()
                    && of_names != 0
                    && it.words.name.same & of_names != 0
                    && !scene.nodes[it.index].role.is_field()
            })
        })
        .or_else(|| search(scene, absent.copied()))
        .or_else(|| show_all(scene).filter(|_| entries.is_empty()))
        .or_else(|| further(scene, &tries, absent.is_some()))
        .or_else(|| {
            // Unlikely ones are opened in the order in which they stand, and only a few of them.
            let limit = if absent.is_some() || is_small { MOST_TRIES } else { 3 };
            let at = ranking
                .matches
                .iter()
                .filter(|it| opens(it) && tries.len() < limit)
                .map(|it| it.index)
                .min()?;
            Some(scene.click(at, Purpose::Explore))
        })
        .or_else(|| {
            first(&|it| {
                let is_promising =
                    it.score > PROMISING && links < MOST_LINKS && it.words.near & of_names == 0;
                let only_reads = is_small
                    && (scene.part.verb == Verb::Ask
                        || is_deed
                            && scene.entry_of(it.index).is_none_or(|it| it.len() == 1)
                            && entries.is_empty());
                scene.nodes[it.index].role == Role::Link && (is_promising || only_reads)
            })
        })
        .or_else(|| scroll(scene, &tries))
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

/// A filter may be keeping the entry out of its list.
fn show_all(scene: &Scene) -> Option<Choice> {
    let is_all =
        |option: &&String| has_word(option.split(' ').next().unwrap_or_default(), "all все");
    let filters = scene
        .page()
        .controls()
        .filter(|(at, _)| scene.is_open(*at) && scene.entry_of(*at).is_none());
    let (at, all) = filters
        .filter(|(at, _)| {
            scene.entries.last().is_some_and(|last| *at < last.start)
                && scene.within(*at, BlockKind::Form).is_none()
        })
        .find_map(|(at, node)| {
            Some((
                at,
                node.options.iter().find(is_all).filter(|it| node.value.as_ref() != Some(it))?,
            ))
        })?;
    Some(scene.act(
        Action::Select { r#ref: place(at), options: vec![all.clone()] },
        aim(Purpose::Explore),
    ))
}

/// A form of several pages has the rest further on.
fn next_page_of_form(scene: &Scene) -> Option<Choice> {
    let begun = |it: &Past| {
        matches!(it.action, Action::Check { .. } | Action::Fill { .. } | Action::Select { .. })
    };
    let goes_on = |&(_, node): &(usize, &lopper_protocol::page::Node)| {
        node.role != Role::Link
            && !node.has(State::Disabled)
            && node.name.split(' ').count() <= 2
            && (means(&node.name, "next") || has_word(&node.name, "continue продолжить"))
    };
    let stuck = scene.past.last().is_some_and(|it| it.verdict != Verdict::Ok);
    let (at, _) = scene.page().controls().find(goes_on)?;
    (!stuck
        && scene.history.iter().any(|it| {
            begun(it) && it.aim.purpose != Purpose::Explore && it.aim.purpose != Purpose::Open
        }))
    .then(|| scene.click(at, Purpose::Explore))
}

/// Puts what is to be found, or else a name that the page lacks, into the page's search box.
pub fn search(scene: &Scene, name: Option<&str>) -> Option<Choice> {
    let sought = sought(scene);
    let name = sought.as_deref().or(name);
    let searched = |it: &&&Past| {
        it.aim.purpose == Purpose::Explore && matches!(it.action, Action::Fill { .. })
    };
    let typed = scene.past.iter().rfind(searched);
    let action = match typed {
        None => {
            let at =
                (0..scene.nodes.len()).find(|&at| is_search(scene, at) && scene.is_open(at))?;
            Action::Fill { r#ref: place(at), text: name?.trim_end_matches("'s").to_owned() }
        }
        Some(typed) if scene.past.last() == Some(typed) => {
            Action::Press { key: "Enter".into(), r#ref: Some(place(scene.target_of(typed)?)) }
        }
        Some(_) => return None,
    };
    Some(scene.act(action, aim(Purpose::Explore)))
}

/// The object of "find", without the words that lead up to it.
fn sought(scene: &Scene) -> Option<String> {
    let leads = |word: &&str| split(word).iter().all(|it| is_filler(it) || is_role_word(it));
    let words: Vec<&str> = scene.part.text.split(' ').skip(1).skip_while(leads).collect();
    (scene.part.verb == Verb::Find && !words.is_empty()).then(|| words.join(" ").replace('"', ""))
}

/// The next page of a list, for as long as that brings something new.
fn further(scene: &Scene, tries: &[&Past], by_name: bool) -> Option<Choice> {
    let turns = |&(at, node): &(usize, &lopper_protocol::page::Node)| {
        let more = has_word(&node.name, "more older еще")
            && has_word(&node.name, "load show показать загрузить");
        let stuck = tries
            .iter()
            .any(|it| it.key == (node.document, node.element) && it.verdict != Verdict::Ok);
        let in_form = scene.within(at, BlockKind::Form).is_some() && node.role == Role::Button;
        // Without a Next, the page after those that were tried goes by its number.
        let pages = tries
            .iter()
            .filter(|it| it.mark.split(' ').nth(1).is_some_and(|name| name.parse::<u32>().is_ok()));
        let is_numbered = node.name == (pages.count() + 2).to_string()
            && at > 0
            && scene.nodes[at - 1].name.parse()
                == Ok(node.name.parse::<u32>().unwrap_or(0).saturating_sub(1));
        let has_next = || scene.page().controls().any(|(_, it)| means(&it.name, "next"));
        (more
            || by_name
                && (means(&node.name, "next") && node.name.len() < 16
                    || is_numbered && !has_next()))
            && !stuck
            && !in_form
            && !node.has(State::Disabled)
    };
    scene.page().controls().find(turns).map(|(at, _)| scene.click(at, Purpose::Explore))
}

/// The whole page is ranked anyway, so scrolling helps only where it loads more.
fn scroll(scene: &Scene, tries: &[&Past]) -> Option<Choice> {
    let scrolls: Vec<_> =
        tries.iter().filter(|past| matches!(past.action, Action::Scroll { .. })).collect();
    let (room, barren) =
        (scene.page().scroll, scrolls.iter().rev().take_while(|it| it.added.is_empty()).count());
    let near_end = room.below < room.screen * 3;
    let goes_on = room.below > 0
        && scrolls.iter().all(|it| it.verdict == Verdict::Ok)
        && barren < if near_end { 4 } else { 1 };
    goes_on.then(|| {
        scene.act(Action::Scroll { direction: Direction::Down, r#ref: None }, aim(Purpose::Explore))
    })
}
