//! Brings more of a list onto the page: by its search box, its filter, its pages or scrolling.

use super::commit::has_word;
use super::fields::is_search;
use super::goal::Verb;
use super::scene::{Scene, aim, place};
use crate::rank::overlap::is_role_word;
use crate::rank::words::{is_filler, means, split};
use lopper_protocol::action::{Action, Direction};
use lopper_protocol::page::{BlockKind, Node, Role, State};
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Choice, Past, Purpose};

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

/// A filter above the list may be keeping the entry out of it.
pub fn show_all(scene: &Scene) -> Option<Choice> {
    let is_filter = |&at: &usize| {
        scene.is_open(at)
            && scene.entry_of(at).is_none()
            && scene.within(at, BlockKind::Form).is_none()
    };
    let is_all =
        |option: &&String| has_word(option.split(' ').next().unwrap_or_default(), "all все");
    (0..scene.entries.last()?.start).filter(is_filter).find_map(|at| {
        let node = &scene.nodes[at];
        let all = node.options.iter().find(is_all).filter(|it| node.value.as_ref() != Some(it))?;
        Some(scene.act(
            Action::Select { r#ref: place(at), options: vec![all.clone()] },
            aim(Purpose::Explore),
        ))
    })
}

/// "Show more" loses nothing. Turning the page does, so that is done only `by_name`.
pub fn further(scene: &Scene, tries: &[&Past], by_name: bool) -> Option<Choice> {
    let works = |&(at, node): &(usize, &Node)| {
        let stuck = tries
            .iter()
            .any(|it| it.key == (node.document, node.element) && it.verdict != Verdict::Ok);
        let in_form = scene.within(at, BlockKind::Form).is_some() && node.role == Role::Button;
        !stuck && !in_form && !node.has(State::Disabled)
    };
    let first = |wanted: &dyn Fn(usize, &str) -> bool| {
        scene.page().controls().filter(|(at, node)| wanted(*at, &node.name)).find(works)
    };
    let is_more = |_, name: &str| {
        has_word(name, "more older еще") && has_word(name, "load show показать загрузить")
    };
    let is_next = |_, name: &str| by_name && name.len() < 16 && means(name, "next");
    let by_number =
        |past: &&&Past| past.mark.split(' ').nth(1).is_some_and(|it| it.parse::<u32>().is_ok());
    let shown = tries.iter().filter(by_number).count() + 1;
    let is_numbered = |at: usize, name: &str| {
        by_name
            && at > 0
            && name.parse() == Ok(shown + 1)
            && scene.nodes[at - 1].name.parse() == Ok(shown)
    };
    let has_next = scene.page().controls().any(|(at, node)| is_next(at, &node.name));
    let (at, _) =
        first(&is_more).or_else(|| first(if has_next { &is_next } else { &is_numbered }))?;
    Some(scene.click(at, Purpose::Explore))
}

/// The whole page is ranked anyway, so scrolling helps only where it loads more.
pub fn scroll(scene: &Scene, tries: &[&Past]) -> Option<Choice> {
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
