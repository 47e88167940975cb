//! Which options of a list, or which checkboxes, a goal names.

use super::goal::{Kind, Value, Verb};
use super::mind::Mind;
use super::scene::{Scene, aim, place, reads_as, stems};
use crate::rank;
use crate::rank::words::{is_filler, split};
use lopper_protocol::action::Action;
use lopper_protocol::page::{Role, State};
use lopper_protocol::trace::{Aim, Choice, Purpose};

/// A native list, one of whose options the goal spells out.
pub fn option(scene: &Scene) -> Option<Choice> {
    let part = scene.part;
    let goal = split(&part.text.to_lowercase());
    let lists = |at: usize| !scene.nodes[at].options.is_empty() && scene.is_open(at);
    scene.page().controls().find(|(at, _)| lists(*at))?;
    let ranking = rank::by_words(scene.outline, &part.text, lists);
    let chooses = matches!(part.verb, Verb::Select | Verb::Set | Verb::Change);
    let mut best: Option<(f32, usize, Vec<String>)> = None;
    for found in &ranking.matches {
        let node = &scene.nodes[found.index];
        let spelled = |option: &&String| {
            let words = split(&option.to_lowercase());
            let is_label = words.iter().all(|it| is_filler(it) || scene.is_accounted(it))
                || stems(&node.name).ends_with(&stems(option));
            !words.is_empty() && !is_label && goal[1..].windows(words.len()).any(|run| run == words)
        };
        let is_value = |option: &str| part.values.iter().any(|it| reads_as(&it.text, option));
        let mut options: Vec<String> = node.options.iter().filter(spelled).cloned().collect();
        options.sort_by_key(|it| std::cmp::Reverse((is_value(it), it.len())));
        options.truncate(if node.has(State::Multiple) { usize::MAX } else { 1 });
        let Some(first) = options.first() else { continue };
        let labelled = (found.words.name.any() | found.words.near) & ranking.query.telling() != 0;
        let is_control =
            scene.showing(first).any(|at| at != found.index && scene.nodes[at].role.is_control());
        let is_text = part.values.iter().any(|it| {
            it.kind == Kind::Text && it.text.contains(first) && (it.text != *first || !chooses)
        });
        let fits =
            labelled || (!is_control && (chooses || (is_value(first) && part.verb == Verb::Do)));
        let score = found.score + f32::from(is_value(first));
        if fits
            && (!is_text || labelled && is_value(first))
            && best.as_ref().is_none_or(|best| score > best.0)
        {
            best = Some((score, found.index, options));
        }
    }
    let (_, at, options) = best?;
    let value = part.values.iter().position(|it| reads_as(&it.text, &options[0]));
    let words = [split(&options.join(" ")), split(&scene.nodes[at].name)].concat();
    Some(scene.act(
        Action::Select { r#ref: place(at), options },
        Aim { value, words, ..aim(Purpose::Place) },
    ))
}

/// The checkbox or option for an entry of a list: the one of that name, or else of that meaning.
pub fn item(mind: &mut Mind, scene: &Scene) -> Option<Choice> {
    let ticks = |at: usize| {
        (scene.nodes[at].role.is_checkable() || scene.nodes[at].role == Role::Option)
            && scene.is_open(at)
    };
    let boxes: Vec<usize> = (0..scene.nodes.len()).filter(|&at| ticks(at)).collect();
    let items: Vec<_> = scene.values_left().filter(|(_, it)| it.kind == Kind::Item).collect();
    let named = |(number, item): &(usize, &Value)| {
        let exact = boxes.iter().find(|&&at| scene.nodes[at].name == item.text);
        Some((
            *number,
            *exact.or_else(|| {
                boxes.iter().find(|&&at| reads_as(&scene.nodes[at].name, &item.text))
            })?,
        ))
    };
    let (number, at) = items.iter().find_map(named).or_else(|| {
        let best = |(number, item): &(usize, &Value)| {
            Some((*number, *mind.rank(scene.outline, &item.text, ticks).matches.first()?))
        };
        let (number, found) =
            items.iter().filter_map(best).max_by(|a, b| a.1.score.total_cmp(&b.1.score))?;
        (found.score > 0.25).then_some((number, found.index))
    })?;
    let r#ref = place(at);
    let action = match scene.part.verb {
        _ if scene.nodes[at].role == Role::Option => Action::Click { r#ref },
        Verb::Uncheck => Action::Uncheck { r#ref },
        _ => Action::Check { r#ref },
    };
    Some(scene.act(action, Aim { value: Some(number), ..aim(Purpose::Place) }))
}
