//! Which options of a list, or which checkboxes, a goal names.

use super::goal::{Kind, Value, Verb};
use super::mind::Mind;
use super::scene::{Scene, aim, place, reads_as, stems};
use crate::rank;
use crate::rank::words::{is_filler, is_in, split, stem};
use lopper_protocol::action::Action;
use lopper_protocol::page::{Role, State};
use lopper_protocol::trace::{Aim, Choice, Purpose};

/// A native list, one of whose options the goal spells out.
pub fn option(scene: &Scene) -> Option<Choice> {
    let part = scene.part;
    let goal = stems(&part.text.to_lowercase());
    let lists = |at: usize| {
        !scene.nodes[at].options.is_empty()
            && scene.is_open(at)
            && !super::entry::is_another_s(scene, at)
    };
    scene.page().controls().find(|(at, _)| lists(*at))?;
    let ranking = rank::by_words(scene.outline, &part.text, lists);
    let chooses = matches!(part.verb, Verb::Select | Verb::Set | Verb::Change);
    let is_begun = scene
        .history
        .iter()
        .any(|it| matches!(it.aim.purpose, Purpose::Open | Purpose::Use | Purpose::Place));
    let mut best: Option<(f32, usize, Vec<String>)> = None;
    for found in &ranking.matches {
        let node = &scene.nodes[found.index];
        let spelled = |option: &&String| {
            let words = heading_words(option);
            let is_label = split(option).iter().all(|it| is_filler(it) || scene.is_accounted(it))
                || stems(&node.name).ends_with(&stems(option));
            // A person goes by a first name that only one option has.
            let begins = |option: &str, name: &str| {
                option.strip_prefix(name).is_some_and(|rest| rest.starts_with(' '))
            };
            let is_called = part
                .values
                .iter()
                .filter(|it| it.lead_is_address() && begins(option, &it.text))
                .any(|it| node.options.iter().filter(|other| begins(other, &it.text)).count() == 1);
            !words.is_empty()
                && !is_label
                && (is_called || goal[1..].windows(words.len()).any(|run| run == words))
        };
        // In "from savings", the word before the option names its list.
        let is_led = |option: &str| {
            let (words, label) = (heading_words(option), stems(&node.name));
            let places = (1..goal.len()).filter(|&at| goal[at..].starts_with(&words));
            places
                .map(|at| goal[..at].iter().rfind(|it| !is_in("the my our a", it)))
                .any(|lead| lead == label.first())
        };
        let is_value = |option: &str| part.values.iter().any(|it| reads_as(&it.text, option));
        let mut options: Vec<String> = node.options.iter().filter(spelled).cloned().collect();
        options.retain(|it| chooses || is_value(it) || node.value.as_ref() != Some(it));
        options.sort_by_key(|it| std::cmp::Reverse((is_led(it), is_value(it), it.len())));
        options.truncate(if node.has(State::Multiple) { usize::MAX } else { 1 });
        let Some(first) = options.first() else { continue };
        let labelled = (found.words.name.any() | found.words.near) & ranking.query.telling() != 0
            || is_led(first);
        let is_control =
            scene.showing(first).any(|at| at != found.index && scene.nodes[at].role.is_control());
        let is_text = part.values.iter().any(|it| {
            it.kind == Kind::Text && it.text.contains(first) && (it.text != *first || !chooses)
        });
        let fits = labelled
            || (!is_control && (chooses || part.verb == Verb::Do && (is_value(first) || is_begun)));
        let score = found.score + f32::from(is_value(first)) + f32::from(is_led(first));
        if fits
            && (!is_text || labelled && is_value(first))
            && best.as_ref().is_none_or(|best| score > best.0)
        {
            best = Some((score, found.index, options));
        }
    }
    let (_, at, options) = best?;
    let value = part.values.iter().position(|it| reads_as(&it.text, &options[0]));
    let chosen = stems(&options.join(" "));
    let said = split(&part.text).into_iter().filter(|it| chosen.contains(&stem(it))).collect();
    let words = [said, split(&options.join(" ")), split(&scene.nodes[at].name)].concat();
    Some(scene.act(
        Action::Select { r#ref: place(at), options },
        Aim { value, words, ..aim(Purpose::Place) },
    ))
}

/// An option's words, without a detail such as a balance or a price after them.
fn heading_words(option: &str) -> Vec<String> {
    stems(&option.split(['(', '·', '—', '–']).next().unwrap_or_default().to_lowercase())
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
