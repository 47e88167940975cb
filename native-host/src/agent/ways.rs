//! The controls that only lead somewhere, and the ways into an entry of a list.

use super::commit::has_word;
use super::entry::Entry;
use super::goal::{Kind, Verb};
use super::places;
use super::scene::{Scene, aim, place, reads_as};
use crate::rank::words::{means, split};
use lopper_protocol::action::Action;
use lopper_protocol::page::{BlockKind, Role, State};
use lopper_protocol::trace::{Aim, Choice, Past, Purpose};

/// Whether the control shows more and does nothing. A link that has the deed's verb may do it.
pub fn leads_on(scene: &Scene, at: usize, has_verb: bool) -> bool {
    let node = &scene.nodes[at];
    let is_link = node.role == Role::Link || scene.within(at, BlockKind::Navigation).is_some();
    unfolds(scene, at) || is_link && !has_verb && !node.role.is_checkable()
}

/// Whether the control shows another part of this page: a tab, a section or a menu.
pub fn unfolds(scene: &Scene, at: usize) -> bool {
    let node = &scene.nodes[at];
    let folds = node.has(State::Collapsed)
        || node.has(State::Expanded)
        || node.name.ends_with(['▾', '▼', '⌄']) && node.name.contains(char::is_alphabetic);
    !node.role.is_field()
        && (folds || node.role == Role::Tab || is_menu(scene, at) || scene.tabs.contains(&at))
}

pub fn is_menu(scene: &Scene, at: usize) -> bool {
    let node = &scene.nodes[at];
    let first_words = split(&node.name).into_iter().take(2).collect::<Vec<_>>().join(" ");
    let text = format!("{first_words} {}", node.hint);
    let lengthens = means(&first_words, "older")
        || split(&first_words).iter().any(|it| it == "show" || it == "load");
    node.role != Role::Link
        && !lengthens
        && (means(&text, "menu") || split(&text).iter().any(|it| it == "actions"))
}

/// Whether the control deletes or cancels, though the part asks for neither.
pub fn undoes(scene: &Scene, at: usize) -> bool {
    let node = &scene.nodes[at];
    let asked = means(scene.part.clause(), "delete cancel close");
    means(&node.name, "delete cancel") && !asked && !node.role.is_checkable()
}

pub fn is_risky(scene: &Scene, at: usize) -> bool {
    let click = Action::Click { r#ref: place(at) };
    crate::guard::risk::assess(&click, scene.page(), Some(&scene.nodes[at])).is_some()
}

/// Looking around must change nothing.
pub fn is_harmless(scene: &Scene, at: usize) -> bool {
    let node = &scene.nodes[at];
    let is_shown =
        [State::Current, State::Selected, State::Expanded].iter().any(|it| node.has(*it));
    // The goal has said where to look.
    let strays = scene.tabs.contains(&at)
        && scene.achieved(&[Purpose::Open]).any(|it| places::was_visit(scene, it));
    let is_inert = || {
        node.input.as_deref() != Some("submit")
            && !means(&node.name, "delete logout submit save add download")
            && !is_risky(scene, at)
    };
    !(node.role.is_checkable() || is_shown || strays || places::is_here(scene, at))
        && (unfolds(scene, at) && !scene.tabs.contains(&at) || is_inert())
}

pub fn is_opened(scene: &Scene, entry: &Entry) -> bool {
    let opened = scene.past.iter().filter(|it| it.aim.purpose == Purpose::Open);
    opened.filter_map(|past| scene.locate(past)).any(|at| entry.nodes.contains(&at))
}

/// Picks the entry for a control that acts on all that are picked.
pub fn tick(scene: &Scene, entry: &Entry) -> Option<Choice> {
    let is_box = |&at: &usize| {
        scene.nodes[at].role == Role::Checkbox && !scene.nodes[at].has(State::Checked)
    };
    let at = entry.nodes.clone().find(is_box).filter(|&at| scene.is_open(at))?;
    Some(open(scene, entry, Action::Check { r#ref: place(at) }))
}

pub fn was_tick(past: &Past) -> bool {
    past.aim.purpose == Purpose::Open && matches!(past.action, Action::Check { .. })
}

/// The next way to what can be done with the entry, or is known of it.
pub fn into(scene: &Scene, entry: &Entry) -> Option<Choice> {
    let asks = scene.part.verb == Verb::Ask;
    let informs = |&at: &usize| {
        scene.nodes[at].name == "ⓘ"
            || has_word(&scene.nodes[at].name, "info details view подробнее")
    };
    // What an earlier way brought up is the entry's menu, whose items do things.
    let is_item = |at: usize| {
        is_opened(scene, entry)
            && scene
                .achieved(&[Purpose::Open])
                .any(|past| past.added.contains(&scene.nodes[at].element))
    };
    let usable = || {
        entry
            .nodes
            .clone()
            .filter(|&at| scene.is_open(at) && is_harmless(scene, at) && !is_item(at))
    };
    let edits = |&at: &usize| means(&scene.nodes[at].name, "edit");
    let is_title = |&at: &usize| {
        matches!(scene.nodes[at].role, Role::Link | Role::Generic | Role::Option | Role::Treeitem)
            && scene.outline.namesakes(at).len() < 3
            && scene.nodes[at].name.contains(char::is_alphabetic)
    };
    let bears_name = |at: &usize| {
        is_title(at) && split(&scene.nodes[*at].name).iter().any(|it| entry.words.contains(it))
    };
    let found = usable()
        .find(|at| scene.part.verb == Verb::Change && edits(at))
        .or_else(|| usable().find(|&at| unfolds(scene, at) && !(asks && is_menu(scene, at))))
        .or_else(|| usable().find(bears_name))
        .or_else(|| usable().find(|at| is_title(at) && scene.nodes[*at].role == Role::Link))
        .or_else(|| usable().find(informs))
        .or_else(|| usable().find(|at| edits(at) && !asks && !is_opened(scene, entry)));
    found.map(|at| open(scene, entry, Action::Click { r#ref: place(at) }))
}

/// The link to a page that the part names, and that this one is not.
pub fn to_name(scene: &Scene) -> Option<Choice> {
    let mut names = scene
        .values_left()
        .map(|it| it.1)
        .filter(|it| it.kind == Kind::Name && !it.lead_is_address());
    let is_link = |&at: &usize| {
        scene.nodes[at].role == Role::Link && scene.is_open(at) && is_harmless(scene, at)
    };
    let (name, at) = names.find_map(|name| {
        let at = scene
            .showing(&name.text)
            .filter(is_link)
            .find(|&at| reads_as(&scene.nodes[at].name, &name.text))?;
        (!scene.is_about(&name.text)).then_some((name, at))
    })?;
    Some(scene.act(
        Action::Click { r#ref: place(at) },
        Aim { words: split(&name.text), ..aim(Purpose::Open) },
    ))
}

/// A row's buttons may show only under the pointer.
pub fn hover(scene: &Scene, entry: &Entry) -> Option<Choice> {
    let hovered = scene.past.iter().any(|it| matches!(it.action, Action::Hover { .. }));
    let at =
        entry.nodes.clone().find(|&at| scene.nodes[at].role.is_control()).filter(|_| !hovered)?;
    Some(scene.act(Action::Hover { r#ref: place(at) }, aim(Purpose::Explore)))
}

fn open(scene: &Scene, entry: &Entry, action: Action) -> Choice {
    scene.act(action, Aim { words: entry.words.clone(), ..aim(Purpose::Open) })
}
