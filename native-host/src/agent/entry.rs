//! The entries of a page's lists: its rows, cards and items, and which of them a part is about.

use super::goal::Kind;
use super::mind::Mind;
use super::scene::Scene;
use crate::rank::overlap::Query;
use crate::rank::words::{agree, ordinal, spelled_number, split};
use lopper_protocol::outline::{Outline, shorten};
use lopper_protocol::page::{BlockKind, Node, Role};
use std::ops::Range;

const MOST_NODES: usize = 24;
/// The encoder compares at most this many entries.
const MOST_COMPARED: usize = 60;
/// An entry is what some words mean from this cosine on, and with this lead over the next.
const SAME_MEANING: (f32, f32) = (0.42, 0.06);

const SAME_THING: f32 = 0.62;

#[derive(Debug, Clone)]
pub struct Entry {
    pub nodes: Range<usize>,
    /// The words of the part that name it.
    pub words: Vec<String>,
    pub score: f32,
}

/// The outermost blocks that are one of several, in reading order.
pub fn all(outline: &Outline) -> Vec<Range<usize>> {
    let page = outline.page;
    let mut found: Vec<Range<usize>> = Vec::new();
    for block in 1..page.blocks.len() as u32 {
        let range = outline.range(block);
        let is_inner = found.last().is_some_and(|last| range.start < last.end);
        if !is_inner && (1..=MOST_NODES).contains(&range.len()) && is_entry(outline, block) {
            found.push(range);
        }
    }
    found
}

fn is_entry(outline: &Outline, block: u32) -> bool {
    use BlockKind::*;
    let (page, range) = (outline.page, outline.range(block));
    let listed = |block: u32| matches!(page.kind(block), Row | Item | Article);
    let controls = || range.clone().filter(|&at| page.nodes[at].role.is_control());
    let repeats = controls().any(|at| outline.namesakes(at).len() > 1);
    let is_apart = |kind| matches!(kind, Navigation | Banner | Footer | Menu | Dialog);
    let holds_twins = controls().any(|at| {
        outline.namesakes(at).get(outline.position(at) + 1).is_some_and(|twin| range.contains(twin))
    });
    let inner = |at: usize| {
        page.ancestors(page.nodes[at].block).take_while(|&it| it > block).find(|&it| listed(it))
    };
    let is_list =
        inner(range.start + range.len() / 2).zip(inner(range.end - 1)).is_some_and(|(a, b)| a != b);
    let alike = outline.alike(block);
    let is_one_of_many =
        listed(block) || (alike > 1 && repeats) || (alike > 2 && controls().count() <= 2);
    is_one_of_many
        && (page.kind(block) == Row || !(holds_twins || is_list && !repeats))
        && !page.ancestors(block).any(|it| is_apart(page.kind(it)))
        && (page.kind(block) == Row
            || !controls().all(|at| page.nodes[at].is_editable())
            || controls().count() == 0)
}

/// The entries that the part's words pick out, best first.
pub fn named(scene: &Scene) -> Vec<Entry> {
    let part = scene.part;
    let is_new = |value: &&super::goal::Value| value.kind != Kind::Name || value.is_new_name();
    let text = part
        .values
        .iter()
        .filter(is_new)
        .fold(part.text.clone(), |text, it| text.replacen(&it.text, "", 1));
    let query = Query::new(&text);
    let telling = query.telling()
        & !query.bits(|word| word.text == part.verb_word || spelled_number(&word.text).is_some());
    let names: Vec<u64> = (part.values.iter().filter(|it| !is_new(it)))
        .map(|name| split(&name.text))
        .map(|words| query.bits(|word| words.contains(&word.text)) & telling)
        .collect();
    let mut matcher = query.matcher();
    let mut hits_in = |range: &Range<usize>| {
        let hits = own_nodes(scene, range)
            .fold(0, |bits, node| bits | matcher.hits(&node.name).same)
            & telling;
        // John Smith is not Walter Smith.
        names.iter().filter(|&&name| hits & name != name).fold(hits, |hits, name| hits & !name)
    };
    let hits: Vec<u64> = scene.entries.iter().map(&mut hits_in).collect();
    let weights: Vec<f32> = (0..query.words.len())
        .map(|bit| hits.iter().filter(|hits| *hits >> bit & 1 == 1).count() as f32)
        .map(|count| {
            if count > 2.0 && count > hits.len() as f32 * 0.6 {
                0.0
            } else {
                1.0 / count.max(1.0).sqrt()
            }
        })
        .collect();
    let entry = |(nodes, &hits): (&Range<usize>, &u64)| Entry {
        nodes: nodes.clone(),
        words: query.having(hits).map(|word| word.text.clone()).collect(),
        score: weights
            .iter()
            .enumerate()
            .filter(|(bit, _)| hits >> bit & 1 == 1)
            .map(|it| it.1)
            .sum(),
    };
    let mut found: Vec<Entry> =
        scene.entries.iter().zip(&hits).map(entry).filter(|it| it.score > 0.0).collect();
    found.sort_by(|a, b| b.score.total_cmp(&a.score));
    found
}

/// Whether each row has a field like this one, and the part does not name this row.
pub fn is_another_s(scene: &Scene, field: usize) -> bool {
    let Some(row) = scene.entry_of(field).filter(|row| row.len() > 2) else { return false };
    let node = &scene.nodes[field];
    let is_like =
        |at: usize| scene.nodes[at].role == node.role && scene.nodes[at].options == node.options;
    let beside = |other: &&Range<usize>| other.end == row.start || other.start == row.end;
    let repeats = scene
        .entries
        .iter()
        .filter(beside)
        .any(|other| other.len() == row.len() && is_like(other.start + field - row.start));
    let counted =
        split(&scene.part.text).iter().any(|word| ordinal(word).is_some()) || scene.part.count > 1;
    let is_labelled =
        scene.outline.namesakes(field).len() == 1 && agree(&node.name, &scene.part.text);
    repeats && !counted && !is_labelled && !named(scene).iter().any(|it| it.nodes == *row)
}

/// Of these entries, the one that the words mean, though it has none of them.
pub fn by_meaning(
    mind: &mut Mind,
    scene: &Scene,
    among: &[Range<usize>],
    words: Vec<String>,
) -> Option<Entry> {
    let among = &among[..among.len().min(MOST_COMPARED)];
    let title =
        |range| own_nodes(scene, range).find(|node| node.name.contains(char::is_alphabetic));
    let titles: Vec<String> = among
        .iter()
        .map(|it| title(it).map(|it| shorten(&it.name, 80)).unwrap_or_default())
        .collect();
    // What they all say would only make them alike.
    let is_common = |word: &str| {
        titles.len() > 1 && titles.iter().all(|title| title.split(' ').any(|it| it == word))
    };
    let own = |title: &String| {
        title
            .split(' ')
            .filter(|it| !is_common(it) && !it.contains(char::is_numeric))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let titles: Vec<String> = titles.iter().map(own).collect();
    let mut ranked: Vec<_> =
        mind.cosines(&words.join(" "), &titles)?.into_iter().zip(among).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (score, nodes) = *ranked.first()?;
    let lead = score - ranked.get(1).map_or(0.0, |it| it.0);
    // Within one language, things of a kind are as close as a word and its translation are.
    let is_foreign = words.iter().all(|it| it.is_ascii())
        != titles.iter().all(|it| !it.chars().any(|c| c.is_alphabetic() && !c.is_ascii()));
    let least = if is_foreign { SAME_MEANING.0 } else { SAME_THING };
    (score >= least && lead >= SAME_MEANING.1).then(|| Entry { nodes: nodes.clone(), words, score })
}

/// What the entry says of itself, without the controls that every entry has.
fn own_nodes<'a>(
    scene: &'a Scene,
    range: &Range<usize>,
) -> impl Iterator<Item = &'a Node> + use<'a> {
    let is_own = |&at: &usize| match scene.nodes[at].role {
        Role::Button | Role::Combobox => false,
        Role::Generic => scene.outline.namesakes(at).len() < 3,
        _ => true,
    };
    range.clone().filter(|at| !scene.echoes.contains(at)).filter(is_own).map(|at| &scene.nodes[at])
}
