//! Where to look when nothing on the page fits: menus, tabs, sections, search and further pages.

use super::commit::has_word;
use super::fields::{is_search, may_create};
use super::goal::{Kind, Verb};
use super::mind::Mind;
use super::scene::{Scene, aim, place};
use crate::rank::Match;
use crate::rank::overlap::is_role_word;
use crate::rank::words::{is_filler, means, split};
use lopper_protocol::action::{Action, Direction};
use lopper_protocol::page::{BlockKind, Role, State};
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Choice, Past, Purpose};

const MOST_TRIES: usize = 12;
/// A link is followed on spec from this score on, and at most this many are.
const PROMISING: f32 = 0.3;
const MOST_LINKS: usize = 2;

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
    let absent = names
        .iter()
        .find(|name| scene.showing(name).next().is_none())
        .filter(|_| !may_create(scene));
    let ranking =
        mind.rank(scene.outline, &scene.rest(), |at| scene.is_open(at) && is_harmless(scene, at));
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
        let is_menu = node.name.len() < 20
            && means(&format!("{} {}", node.name, node.hint), "menu")
            && node.role != Role::Link;
        let tab = node.role == Role::Tab && !node.has(State::Selected);
        let in_other_row = scene.outline.namesakes(found.index).len() > 2
            && is_menu
            && found.words.near & of_names == 0;
        let expands =
            has_word(&format!("{} {}", node.name, node.hint), "expand expandable развернуть");
        (node.has(State::Collapsed) || tab || is_menu || expands)
            && !node.has(State::Expanded)
            && !node.role.is_field()
            && !in_other_row
    };
    let links = tries.iter().filter(|it| it.mark.starts_with("link")).count();
    hover_instead(scene)
        .or_else(|| {
            first(&|it| opens(it) && (it.words.near & of_names != 0 || it.score > PROMISING))
        })
        .or_else(|| hover_on_row(scene, &names))
        .or_else(|| {
            first(&|it| {
                absent.is_none()
                    && of_names != 0
                    && it.words.name.same & of_names != 0
                    && !scene.nodes[it.index].role.is_field()
            })
        })
        .or_else(|| search(scene, absent.copied()))
        .or_else(|| {
            first(&|it| {
                scene.nodes[it.index].role == Role::Link
                    && it.score > PROMISING
                    && links < MOST_LINKS
                    && it.words.near & of_names == 0
            })
        })
        .or_else(|| absent.and_then(|_| further(scene, &tries)))
        .or_else(|| {
            // Unlikely ones are opened in the order in which they stand, and only a few of them.
            let limit = if absent.is_some() || scene.page().controls().count() < 20 {
                MOST_TRIES
            } else {
                3
            };
            let at = ranking
                .matches
                .iter()
                .filter(|it| opens(it) && tries.len() < limit)
                .map(|it| it.index)
                .min()?;
            Some(scene.click(at, Purpose::Explore))
        })
        .or_else(|| scroll(scene, &tries))
}

/// What a click did not open may open under the pointer.
fn hover_instead(scene: &Scene) -> Option<Choice> {
    let in_vain =
        |it: &&&Past| it.verdict == Verdict::NoEffect && matches!(it.action, Action::Click { .. });
    let at = scene.target_of(scene.past.last().filter(in_vain)?)?;
    Some(scene.act(Action::Hover { r#ref: place(at) }, aim(Purpose::Explore)))
}

/// A row's buttons may show only under the pointer.
fn hover_on_row(scene: &Scene, names: &[&str]) -> Option<Choice> {
    let hovered = scene.past.iter().any(|it| matches!(it.action, Action::Hover { .. }));
    let named = names.iter().flat_map(|name| scene.showing(name));
    let mut in_row = named.flat_map(|at| std::iter::once(at).chain(scene.outline.surroundings(at)));
    let at = in_row.find(|&at| scene.nodes[at].role.is_control())?;
    (matches!(scene.part.verb, Verb::Do | Verb::Change) && !hovered)
        .then(|| scene.act(Action::Hover { r#ref: place(at) }, aim(Purpose::Explore)))
}

/// Looking around must change nothing.
fn is_harmless(scene: &Scene, at: usize) -> bool {
    let node = &scene.nodes[at];
    !node.role.is_checkable()
        && node.input.as_deref() != Some("submit")
        && !means(&node.name, "delete logout submit save add download")
        && crate::guard::risk::assess(&Action::Click { r#ref: place(at) }, scene.page(), Some(node))
            .is_none()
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
            let (at, _) =
                scene.page().controls().find(|(at, node)| is_search(node) && scene.is_open(*at))?;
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
fn further(scene: &Scene, tries: &[&Past]) -> Option<Choice> {
    let turns = |&(at, node): &(usize, &lopper_protocol::page::Node)| {
        let more = has_word(&node.name, "more еще")
            && has_word(&node.name, "load show показать загрузить");
        let stuck = tries
            .iter()
            .any(|it| it.key == (node.document, node.element) && it.verdict != Verdict::Ok);
        let in_form = scene.within(at, BlockKind::Form).is_some() && node.role == Role::Button;
        (more || (means(&node.name, "next") && node.name.len() < 16))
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
