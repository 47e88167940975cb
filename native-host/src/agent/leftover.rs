//! Words that no rule made a value of may still belong in an empty field; the model says which.

use super::fields::{is_search, may_create, put};
use super::goal::Verb;
use super::mind::Mind;
use super::scene::Scene;
use crate::model::Constraint;
use crate::rank::overlap::Query;
use crate::rank::words::split;
use anyhow::Result;
use lopper_protocol::page::{BlockKind, State};
use lopper_protocol::trace::{Choice, Purpose};

pub fn place(mind: &mut Mind, scene: &Scene) -> Result<Option<Choice>> {
    let part = scene.part;
    let last = scene.past.last().filter(|last| last.aim.purpose != Purpose::Commit);
    let beside =
        last.filter(|it| it.aim.purpose == Purpose::Place).and_then(|it| scene.target_of(it));
    let begins = part.values.is_empty() && scene.achieved(&[Purpose::Place]).next().is_none();
    let fills = matches!(part.verb, Verb::Set | Verb::Search)
        || (part.verb == Verb::Do && may_create(scene));
    let form = beside.and_then(|at| scene.within(at, BlockKind::Form));
    let is_empty = |&at: &usize| {
        let node = &scene.nodes[at];
        node.is_editable()
            && scene.is_open(at)
            && !is_search(node)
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
