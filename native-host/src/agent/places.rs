//! The parts of a site that a goal names: a channel, a folder, a room.

use super::entry;
use super::goal::{Kind, Verb};
use super::scene::{Scene, aim, place, reads_as};
use super::ways;
use crate::rank::overlap::Query;
use crate::rank::words::{agree, is_filler, is_in, split};
use lopper_protocol::action::Action;
use lopper_protocol::outline::Outline;
use lopper_protocol::page::{BlockKind, Node, Role, State};
use lopper_protocol::trace::{Aim, Choice, Past, Purpose};
use std::ops::Range;

const WITHIN: &str = "in on under from inside within of в из";
/// With these verbs, the place after "in" is where something goes.
const MOVING: &str = "put add move place drop save положи добавь перенеси перемести";

/// Tabs and links that are not marked as such: runs of like controls above the page's content,
/// and the first run in which one is current.
pub fn unmarked(outline: &Outline, entries: &[Range<usize>]) -> Vec<usize> {
    let nodes = &outline.page.nodes;
    let is_label = |at: usize| {
        matches!(nodes[at].role, Role::Generic | Role::Button)
            && nodes[at].name.contains(char::is_alphabetic)
            && outline.namesakes(at).len() == 1
    };
    let in_line = |one: &Node, next: &Node| {
        (0..2).any(|axis| one.bounds[axis].abs_diff(next.bounds[axis]) < 6)
    };
    let labels: Vec<usize> = (0..nodes.len()).filter(|&at| is_label(at)).collect();
    let runs = labels.chunk_by(|&one, &next| {
        next == one + 1 && nodes[one].role == nodes[next].role && in_line(&nodes[one], &nodes[next])
    });
    let runs = runs.filter(|run| run.len() > 1);
    let is_content = |at: &usize| nodes[*at].role == Role::Heading || nodes[*at].role.is_field();
    let first_entry = entries.iter().find(|it| it.len() > 2).map(|it| it.start);
    let top = (1..nodes.len()).find(is_content).into_iter().chain(first_entry).min().unwrap_or(0);
    let with_current = runs.clone().find(|run| run.iter().any(|&at| nodes[at].has(State::Current)));
    let above = runs.filter(|run| run[0] < top && nodes[run[0]].role == Role::Generic);
    above.chain(with_current).flatten().copied().collect()
}

/// Goes first to where the part says that its subject is.
pub fn visit(scene: &Scene) -> Option<Choice> {
    let part = scene.part;
    let begun = scene
        .achieved(&[Purpose::Use, Purpose::Place, Purpose::Commit, Purpose::Explore])
        .next()
        .is_some();
    let is_about_something = matches!(part.verb, Verb::Do | Verb::Change | Verb::Set | Verb::Ask)
        || part.verb_word.is_empty();
    if begun || !is_about_something {
        return None;
    }
    let typed = part.values.iter().filter(|it| it.kind == Kind::Text || it.is_new_name());
    let text = typed.fold(part.text.clone(), |text, it| text.replacen(&it.text, "", 1));
    let (query, said) = (Query::new(&text), split(&text));
    let was_opened = |word: &str| scene.history.iter().any(|past| agree(word, &past.mark));
    let is_reached = |word: &str| {
        scene.is_accounted(word) || was_opened(word) || agree(word, &scene.page().title)
    };
    let nouns =
        query.telling() & !query.bits(|it| it.text == part.verb_word || is_reached(&it.text));
    let has_entry = entry::named(scene).iter().any(|it| it.nodes.len() > 1);
    let mut matcher = query.matcher();
    let (at, words) = scene.page().controls().find_map(|(at, node)| {
        let hits = matcher.hits(&node.name);
        let words: Vec<String> =
            query.having(hits.same & nouns).map(|it| it.text.clone()).collect();
        let first = said.iter().position(|it| Some(it) == words.first())?;
        let lead =
            said[..first].iter().rfind(|it| !is_in("the my our a", it)).map_or("", String::as_str);
        let is_within = is_in(WITHIN, lead) && !is_in(MOVING, &part.verb_word);
        let is_target = is_filler(lead) && !is_within && !lead.is_empty() && part.verb != Verb::Ask;
        let is_named = hits.share > 0.75
            || hits.share >= 0.5 && part.values.iter().any(|it| split(&it.text) == words);
        let says_more =
            nouns & !hits.any() != 0 || !part.verb_word.is_empty() && part.verb != Verb::Ask;
        (is_named
            && says_more
            && is_place(scene, at)
            && scene.is_open(at)
            && ways::is_harmless(scene, at)
            && !is_target
            && (is_within || !has_entry))
            .then_some((at, words))
    })?;
    Some(scene.act(Action::Click { r#ref: place(at) }, Aim { words, ..aim(Purpose::Open) }))
}

pub fn was_visit(scene: &Scene, past: &Past) -> bool {
    past.aim.purpose == Purpose::Open && scene.locate(past).is_some_and(|at| is_place(scene, at))
}

fn is_place(scene: &Scene, at: usize) -> bool {
    let node = &scene.nodes[at];
    let is_in_bar = scene.within(at, BlockKind::Navigation).is_some() && node.role == Role::Link;
    is_in_bar || node.role == Role::Tab || scene.tabs.contains(&at)
}

/// Whether the control leads to what the page shows already, going by its title or a heading.
pub fn is_here(scene: &Scene, at: usize) -> bool {
    let node = &scene.nodes[at];
    let title = scene.page().title.split(['·', '|', '–', '—']).next().unwrap_or_default();
    let heading = scene.nodes.iter().find(|it| it.role == Role::Heading);
    let names_it =
        reads_as(title, &node.name) || heading.is_some_and(|it| reads_as(&it.name, &node.name));
    (node.role == Role::Link || scene.tabs.contains(&at)) && names_it
}
