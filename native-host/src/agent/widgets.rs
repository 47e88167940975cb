//! What opens under a field: its suggestions, or its calendar.

use super::goal::date::{self, Date};
use super::goal::{Value, Verb};
use super::scene::{Scene, aim, place, reads_as};
use crate::rank::words::means;
use lopper_protocol::action::Action;
use lopper_protocol::page::{BlockKind, Role};
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Aim, Choice, Purpose};

/// A calendar's caption and its days lie within this many nodes.
const CALENDAR_NODES: usize = 70;

pub fn assist(scene: &Scene) -> Option<Choice> {
    calendar(scene).or_else(|| suggestion(scene))
}

/// The suggestion that completes what was just typed. A search is sent as it was typed.
fn suggestion(scene: &Scene) -> Option<Choice> {
    let last = scene
        .past
        .last()
        .filter(|it| it.aim.purpose == Purpose::Place && it.verdict == Verdict::Ok)?;
    let typed = scene.part.values.get(last.aim.value?)?.text.to_lowercase();
    let picks = |value: &Value| value.text.to_lowercase().contains(&typed);
    let next =
        scene.parts.get(scene.number + 1).filter(|it| matches!(it.verb, Verb::Select | Verb::Use));
    next.is_none_or(|next| !next.values.iter().any(picks)).then_some(())?;
    let field = scene.target_of(last).filter(|&at| scene.nodes[at].is_editable())?;
    let is_offered = |&at: &usize| {
        let node = &scene.nodes[at];
        let listed = node.role == Role::Option
            || scene
                .page()
                .enclosing(node, |it| matches!(it, BlockKind::Menu | BlockKind::List))
                .is_some();
        listed
            && at != field
            && scene.is_open(at)
            && last.added.contains(&node.element)
            && node.name.to_lowercase().contains(&typed)
    };
    // With no other field to take them, the part's other values say which suggestion is meant.
    let alone = !scene.page().controls().any(|(at, node)| node.is_editable() && scene.is_open(at));
    let other_in = |name: &str| {
        let mut others = scene.values_left().filter(|_| alone);
        others.find(|(_, value)| name.contains(&value.text)).map(|(number, _)| number)
    };
    let closeness = |&at: &usize| {
        let name = &scene.nodes[at].name;
        let as_written = scene.part.values.iter().any(|it| name.contains(&it.text));
        let begins = name.to_lowercase().starts_with(&typed);
        (other_in(name).is_none(), !reads_as(name, &typed), !as_written, !begins, at)
    };
    let at = (0..scene.nodes.len()).filter(is_offered).min_by_key(closeness)?;
    let aim = Aim { value: other_in(&scene.nodes[at].name), ..aim(Purpose::Assist) };
    (!super::fields::is_search(scene, field))
        .then(|| scene.act(Action::Click { r#ref: place(at) }, aim))
}

/// Turns an open calendar to the month of the date that is wanted, and picks the day.
fn calendar(scene: &Scene) -> Option<Choice> {
    let opened = scene
        .past
        .iter()
        .rfind(|it| it.aim.purpose == Purpose::Explore && it.aim.value.is_some())?;
    let (number, value) =
        scene.values_left().find(|(number, _)| Some(*number) == opened.aim.value)?;
    let wanted = Date::parse(&value.text)?;
    let nodes = scene.nodes;
    let is_day =
        |at: usize, day: u32| nodes[at].role.is_control() && nodes[at].name.parse() == Ok(day);
    let after = |at: usize| at..nodes.len().min(at + CALENDAR_NODES);
    let captions: Vec<(usize, (u32, u32))> = (0..nodes.len())
        .filter_map(|at| {
            let pair = || date::caption(&scene.text(at..nodes.len().min(at + 2)));
            Some((at, date::caption(&scene.text([at])).or_else(pair)?))
        })
        .filter(|(at, _)| after(*at).any(|at| is_day(at, 28)))
        .collect();
    let month = (wanted.year, wanted.month);
    if let Some((caption, _)) = captions.iter().find(|(_, shown)| *shown == month) {
        // The days before the first are those of the month before.
        let first = after(*caption).find(|&at| nodes[at].name == "1")?;
        let day = after(first).find(|&at| is_day(at, wanted.day))?;
        let aim =
            Aim { value: Some(number), words: opened.aim.words.clone(), ..aim(Purpose::Assist) };
        return Some(scene.act(Action::Click { r#ref: place(day) }, aim));
    }
    let (caption, shown) = *captions.first()?;
    let way = if month < shown { "previous" } else { "next" };
    let turns = |&at: &usize| {
        nodes[at].role.is_control()
            && means(&format!("{} {}", nodes[at].name, nodes[at].hint), way)
                | means(&nodes[at].name, way)
    };
    let arrow = (caption.saturating_sub(4)..nodes.len().min(caption + 5))
        .filter(turns)
        .min_by_key(|at| at.abs_diff(caption))?;
    Some(scene.click(arrow, Purpose::Explore))
}
