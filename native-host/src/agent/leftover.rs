//! What no rule could place may still belong in a field; the model says which.

use super::fields::{is_search, may_create, put};
use super::goal::{Kind, Value, Verb};
use super::mind::Mind;
use super::scene::{Scene, reads_as};
use super::shape::shape_fit;
use crate::model::Constraint;
use crate::rank::overlap::Query;
use crate::rank::words::split;
use anyhow::Result;
use lopper_protocol::page::{BlockKind, State};
use lopper_protocol::trace::{Choice, Purpose};

/// A field must fit a statement this well to be given its value.
const LEAST_FIT: f32 = 0.3;

/// A statement such as "I moved to Porto" has a value, and no word for its field.
pub fn stated(mind: &mut Mind, scene: &Scene) -> Result<Option<Choice>> {
    let (verb, is_statement) = (scene.part.verb, scene.part.verb_word.is_empty());
    let has_no_place = |(_, it): &(usize, &Value)| match it.kind {
        Kind::Name => verb == Verb::Use && is_statement && scene.showing(&it.text).next().is_none(),
        kind => kind == Kind::Text && verb == Verb::Type,
    };
    let Some((number, value)) =
        scene.values_left().find(has_no_place).filter(|it| !it.1.is_secret())
    else {
        return Ok(None);
    };
    let lists = |at: usize| scene.nodes[at].options.iter().any(|it| reads_as(it, &value.text));
    let single = mind.options.single;
    let takes = |at: usize| {
        let node = &scene.nodes[at];
        let may_overwrite =
            single || verb == Verb::Type || node.value.is_none() && !scene.part.is_vague();
        let typed = may_overwrite
            && node.is_editable()
            && !is_search(scene, at)
            && shape_fit(value, node) >= 0.0;
        scene.is_open(at) && !node.has(State::Secret) && (typed || lists(at))
    };
    let mut matches = mind.rank(scene.outline, &scene.part.text, takes).matches;
    matches.iter_mut().for_each(|it| it.score += shape_fit(value, &scene.nodes[it.index]));
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    let found = mind.judge(scene.outline, &scene.part.text, scene.history, &matches, LEAST_FIT)?;
    Ok(found.map(|it| put(scene, it.index, value.text.clone(), Some(number))))
}

/// Words that no rule made a value of, for one of the few fields that are still empty.
pub fn place(mind: &mut Mind, scene: &Scene) -> Result<Option<Choice>> {
    let part = scene.part;
    let last = scene.past.last().filter(|last| last.aim.purpose != Purpose::Commit);
    let beside =
        last.filter(|it| it.aim.purpose == Purpose::Place).and_then(|it| scene.target_of(it));
    let begins = part.values.is_empty() && scene.achieved(&[Purpose::Place]).next().is_none();
    let fills = matches!(part.verb, Verb::Set | Verb::Search)
        || (part.verb == Verb::Do && may_create(scene) && !super::deed::is_per_entry(scene));
    let form = beside.and_then(|at| scene.within(at, BlockKind::Form));
    let is_empty = |&at: &usize| {
        let node = &scene.nodes[at];
        node.is_editable()
            && scene.is_open(at)
            && !is_search(scene, at)
            && !node.has(State::Secret)
            && node.value.as_deref().is_none_or(str::is_empty)
            && !node.name.is_empty()
            && (beside.is_none() || scene.within(at, BlockKind::Form) == form)
    };
    let empty: Vec<usize> = (0..scene.nodes.len()).filter(is_empty).collect();
    if !fills
        || !(beside.is_some() || begins)
        || empty.is_empty()
        || empty.len() > 2
        || scene.values_left().next().is_some()
    {
        return Ok(None);
    }
    let (rest, query) = (scene.rest(), Query::new(&scene.rest()));
    let is_spare = |word: &&str| {
        let words = split(word);
        query
            .having(query.telling())
            .any(|it| words.contains(&it.text) && it.text != part.verb_word)
            && !scene.page().controls().any(|(_, node)| query_names(&node.name, word))
    };
    let pieces: Vec<&str> = rest.split(' ').skip(1).collect();
    let runs = pieces.split(|word| !is_spare(word)).filter(|run| !run.is_empty());
    let spans = runs.flat_map(|run| (1..=run.len().min(6)).flat_map(|length| run.windows(length)));
    let mut lines: Vec<String> =
        spans.map(|span| span.join(" ").trim_end_matches(',').to_owned()).collect();
    if lines.is_empty() || (part.verb == Verb::Do && part.values.len() > 1) {
        return Ok(None);
    }
    lines.push("none".into());
    for at in empty {
        let values = [("goal", &*part.text), ("field", scene.nodes[at].name.trim_end_matches(':'))];
        let text = mind.write("extract", &values, Constraint::OneOf(lines.clone()))?;
        if text != "none" {
            return Ok(Some(put(scene, at, text, None)));
        }
    }
    Ok(None)
}

fn query_names(label: &str, word: &str) -> bool {
    label.len() < 30 && Query::new(word).matcher().hits(label).any() != 0
}
