//! Text from the page: the answer to a question, or what a goal describes for typing.

use super::commit::has_word;
use super::goal::{Kind, Verb};
use super::mind::Mind;
use super::scene::Scene;
use crate::model::Constraint;
use crate::rank::overlap::Query;
use crate::rank::words::{agree, ordinal, split};
use anyhow::Result;
use lopper_protocol::outline::shorten;
use lopper_protocol::page::{BlockKind, Role, State};
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Choice, Past, Purpose};
use std::ops::Range;

const PASSAGE_CHARS: usize = 320;
/// A passage bears on a question from this score on.
const RELEVANT: f32 = 0.45;
/// A passage with few of the question's words must reach this cosine with it.
const SAME_TOPIC: f32 = 0.42;
const TEXT_WORDS: &str = "text paragraph word words code passage текст абзац слово";

pub fn answer(mind: &mut Mind, scene: &Scene) -> Result<Option<Choice>> {
    let question = &scene.part.text;
    let mut names = scene.part.values.iter().filter(|it| it.kind == Kind::Name);
    let title = Query::new(&scene.page().title);
    if names.any(|it| {
        scene.showing(&it.text).next().is_none() && title.matcher().hits(&it.text).same == 0
    }) {
        return Ok(None);
    }
    let done = |answer, evidence| Some(Choice::Done { answer: Some(answer), evidence });
    if let Some((value, row)) = look_up(scene, question) {
        return Ok(done(value, row));
    }
    let mut passages = passages(mind, scene, &scene.rest());
    // A passage that only has the question's names says nothing of what is asked.
    let asked =
        scene.part.values.iter().fold(scene.rest(), |text, it| text.replacen(&it.text, "", 1));
    let least = if scene.part.values.is_empty() { SAME_TOPIC } else { SAME_TOPIC * 0.6 };
    let cosines = mind.cosines(&asked, &passages).unwrap_or_default();
    let mut cosines = cosines.into_iter();
    let counts = has_word(question, "much many сколько") && !scene.part.values.is_empty();
    passages.retain(|it| {
        cosines.next().is_some_and(|cosine| cosine >= least)
            | (covers(scene, it) >= 0.5
                && (covers(scene, it) > 0.6
                    || counts && it.contains(char::is_numeric)
                    || agree(&asked, it)))
    });
    let is_subject = |name: &str| {
        agree(name, &scene.page().title)
            || scene.nodes.iter().any(|it| it.role == Role::Heading && agree(name, &it.name))
    };
    let names: Vec<_> =
        scene.values_left().map(|it| &it.1.text).filter(|it| !is_subject(it)).collect();
    passages.retain(|passage| names.is_empty() || names.iter().any(|name| agree(name, passage)));
    // What was opened for the question speaks of it, in whatever words.
    let is_for_it = |past: &&&Past| {
        let named =
            Query::new(question).matcher().hits(past.mark.split_once(' ').map_or("", |it| it.1));
        past.aim.purpose == Purpose::Open && !super::places::was_visit(scene, past)
            || named.same != 0 && named.share > 0.6
    };
    let opened = scene
        .past
        .last()
        .filter(is_for_it)
        .filter(|it| it.verdict == Verdict::Ok && passages.is_empty());
    let shown = |past: &&Past| {
        scene
            .nodes
            .iter()
            .any(|it| it.role.is_text() && it.name.len() > 20 && past.said.contains(&it.name))
    };
    let said: Vec<String> =
        opened.filter(|it| shown(it)).map(|past| past.said.clone()).into_iter().collect();
    let is_unfolded = opened
        .and_then(|it| scene.locate(it))
        .is_some_and(|at| scene.nodes[at].has(State::Expanded));
    let is_near = mind
        .cosines(&asked, &said)
        .is_some_and(|it| it.iter().any(|&cosine| cosine >= SAME_TOPIC * 0.6));
    passages.extend(said.into_iter().filter(|said| {
        is_near
            || is_unfolded
            || agree(&asked, said)
            || Query::new(&asked).telling().count_ones() < 2
    }));
    let Some(first) = passages.first().cloned() else { return Ok(None) };
    if scene.part.verb == Verb::Find {
        let query = Query::new(question);
        let is_all_there = query.telling() & !query.matcher().hits(&first).any() == 0;
        return Ok(done(first.clone(), first).filter(|_| is_all_there));
    }
    let values = [("text", &*passages.join("\n")), ("goal", question)];
    let answer = mind.write("answer", &values, Constraint::Excerpt(passages.clone()))?;
    let is_news = split(&answer).iter().any(|word| !split(question).contains(word));
    let evidence = passages.into_iter().find(|passage| is_news && passage.contains(&answer));
    Ok(evidence.and_then(|evidence| done(answer, evidence)))
}

/// Whether some text of the page has most of the question's words.
pub fn has_passage(scene: &Scene) -> bool {
    scene.nodes.iter().any(|node| node.role.is_text() && covers(scene, &node.name) > 0.6)
}

/// The share of the words that the question has left which the text has too.
fn covers(scene: &Scene, text: &str) -> f32 {
    let query = Query::new(&scene.rest());
    let found = query.matcher().hits(text).any() & query.telling();
    found.count_ones() as f32 / query.telling().count_ones().max(1) as f32
}

/// The text that a phrase such as "the order number" or "the last word of the note" stands for.
pub fn text_for(
    mind: &mut Mind,
    scene: &Scene,
    phrase: &str,
    field: usize,
) -> Result<Option<String>> {
    let words = split(phrase);
    let nth_word = words
        .windows(2)
        .find(|two| has_word(&two[1], "word слово"))
        .and_then(|two| ordinal(&two[0]));
    let holds = |at: &usize| {
        *at != field
            && scene.nodes[*at].role.is_field()
            && scene.nodes[*at].value.as_ref().is_some_and(|it| !it.is_empty())
    };
    let fields: Vec<usize> = (0..scene.nodes.len()).filter(holds).collect();
    let place = words.iter().filter_map(|word| ordinal(word)).find(|_| nth_word.is_none());
    let names_field = has_word(phrase, "textarea textbox field box поле поля");
    let listed = look_up(scene, phrase).map(|(value, _)| value);
    let source = match () {
        () if names_field && !fields.is_empty() => {
            let kind: Vec<usize> = fields
                .iter()
                .copied()
                .filter(|&at| {
                    scene.nodes[at].has(State::Multiline) || !has_word(phrase, "textarea")
                })
                .collect();
            let named = crate::rank::by_words(scene.outline, phrase, |at| fields.contains(&at))
                .matches[0]
                .index;
            scene.nodes[place.and_then(|place| nth(&kind, place).copied()).unwrap_or(named)]
                .value
                .clone()
        }
        () if listed.is_some() => listed,
        () if has_word(phrase, TEXT_WORDS)
            && (nth_word.is_some() || Query::new(phrase).telling().count_ones() <= 1) =>
        {
            let mut blocks: Vec<u32> =
                scene.nodes.iter().filter(|it| it.role.is_text()).map(|it| it.block).collect();
            blocks.dedup();
            let prose =
                |block: u32| {
                    scene.text(scene.outline.range(block).filter(|&at| {
                        scene.nodes[at].block == block && scene.nodes[at].role.is_text()
                    }))
                };
            // A field without a label goes by the text before it.
            let borrowed = Some(scene.nodes[field].name.clone())
                .filter(|it| it.contains(' ') && !scene.echoes.contains(&field));
            blocks
                .into_iter()
                .map(prose)
                .chain(borrowed)
                .max_by_key(String::len)
                .filter(|it| !it.is_empty())
        }
        () => None,
    };
    if let Some(source) = source {
        let words: Vec<&str> = source.split_whitespace().collect();
        let word = |place| {
            nth(&words, place).map(|it| it.trim_matches(|c: char| !c.is_alphanumeric()).to_owned())
        };
        return Ok(nth_word.map_or(Some(source.clone()), word));
    }
    // A password or a personal detail that nobody gave is never made up.
    if scene.nodes[field].has(State::Secret) || has_word(phrase, "my мой мою мои мое") {
        return Ok(None);
    }
    let passages = passages(mind, scene, phrase);
    let text = if passages.is_empty() {
        let near = (field.saturating_sub(6)..field).filter(|&at| scene.nodes[at].role.is_text());
        let near = shorten(&scene.text(near), PASSAGE_CHARS);
        mind.write("compose", &[("text", &near), ("goal", &scene.part.text)], Constraint::Line)?
    } else {
        let values = [("text", &*passages.join("\n")), ("goal", phrase)];
        mind.write("answer", &values, Constraint::Excerpt(passages.clone()))?
    };
    let text = text.strip_prefix(&scene.nodes[field].name).unwrap_or(&text).trim();
    Ok(Some(text.to_owned()).filter(|text| !text.is_empty()))
}

fn nth<T>(items: &[T], place: i32) -> Option<&T> {
    if place < 1 { items.last() } else { items.get(place as usize - 1) }
}

/// A table's cell by its row and column, or the value beside a label, with the row that it is in.
pub fn look_up(scene: &Scene, question: &str) -> Option<(String, String)> {
    let (query, page) = (Query::new(question), scene.page());
    let (telling, mut matcher) = (query.telling(), query.matcher());
    let cells = |row: u32| -> Vec<Range<usize>> {
        let cell_of =
            |at: usize| page.ancestors(page.nodes[at].block).take_while(|&it| it != row).last();
        let nodes: Vec<usize> = scene.outline.range(row).collect();
        nodes
            .chunk_by(|&a, &b| cell_of(a).is_some() && cell_of(a) == cell_of(b))
            .map(|run| run[0]..run[0] + run.len())
            .collect()
    };
    let mut best: Option<(u32, String, String)> = None;
    for at in (0..scene.nodes.len()).filter(|at| !scene.echoes.contains(at)) {
        let hits = matcher.hits(&scene.nodes[at].name);
        let Some(row) = scene
            .within(at, BlockKind::Row)
            .filter(|_| hits.same & telling != 0 && hits.share > 0.7)
        else {
            continue;
        };
        let (own, table) = (cells(row), scene.within(at, BlockKind::Table)?);
        let head = scene
            .within(scene.outline.range(table).start, BlockKind::Row)
            .filter(|&head| head != row);
        let heads = head.map(cells).unwrap_or_default();
        let column = heads
            .iter()
            .map(|cell| matcher.hits(&scene.text(cell.clone())).any() & telling & !hits.same);
        let columns = column
            .zip(&own)
            .filter(|(bits, cell)| *bits != 0 && !cell.contains(&at) && heads.len() == own.len());
        let beside = (own.len() == 2 && own[0].contains(&at)).then(|| (0, &own[1]));
        if let Some((bits, cell)) = columns.max_by_key(|(bits, _)| bits.count_ones()).or(beside) {
            let count = (bits | hits.same & telling).count_ones();
            if count * 2 >= telling.count_ones() && best.as_ref().is_none_or(|best| count > best.0)
            {
                let line = own.iter().map(|cell| scene.text(cell.clone())).collect::<Vec<_>>();
                best = Some((count, scene.text(cell.clone()), line.join(" | ")));
            }
        }
    }
    best.map(|(_, value, row)| (value, row))
}

/// The few passages that bear most on the question, best first.
fn passages(mind: &mut Mind, scene: &Scene, question: &str) -> Vec<String> {
    let reads = |at: usize| {
        !scene.echoes.contains(&at)
            && (scene.nodes[at].role.is_text()
                || scene.outline.row(at).is_some()
                    && scene.within(at, BlockKind::Navigation).is_none())
    };
    let ranking = mind.rank(scene.outline, question, reads);
    mind.note(scene.outline, &ranking.matches[..ranking.matches.len().min(8)]);
    let passage = |at: usize| {
        let own = scene.outline.range(scene.nodes[at].block);
        let own = if own.len() > 12 { at..at + 1 } else { own };
        let row =
            scene.outline.row(at).map(|row| scene.outline.range(row)).filter(|row| row.len() <= 8);
        // A label or a heading is answered by what follows it.
        let range = match row {
            _ if scene.text(own.clone()).len() > 60 => own,
            Some(row) => row,
            None => own.start..scene.nodes.len().min(own.end + 2),
        };
        let is_read = |&at: &usize| {
            scene.nodes[at].role != Role::Button && scene.outline.namesakes(at).len() < 3
        };
        let text = scene.text(range.clone().filter(is_read));
        let sentences = text.split_inclusive(". ").collect::<Vec<_>>();
        let mut matcher = ranking.query.matcher();
        let best = (0..sentences.len()).rev().max_by_key(|&at| {
            (matcher.hits(sentences[at]).any() & ranking.query.telling()).count_ones()
        });
        let from = best.filter(|_| text.len() > PASSAGE_CHARS).unwrap_or(0);
        let has_text = range.clone().any(|at| scene.nodes[at].role.is_text());
        has_text.then(|| shorten(&sentences[from.min(sentences.len())..].concat(), PASSAGE_CHARS))
    };
    let least = ranking.matches.first().map_or(0.0, |best| best.score - 0.25).max(RELEVANT);
    let mut passages: Vec<String> = Vec::new();
    for text in ranking
        .matches
        .iter()
        .take(6)
        .filter(|it| it.score >= least)
        .filter_map(|it| passage(it.index))
    {
        if passages.len() < 2 && !passages.iter().any(|known| known.contains(&text)) {
            passages.push(text);
        }
    }
    passages
}
