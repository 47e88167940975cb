//! Ranks a page's nodes for a goal: by word overlap, and by meaning where the encoder is at hand.

mod encoder;
pub mod overlap;
pub mod words;

pub use encoder::{encoder_is_cached, fetch_encoder};

use crate::host::locked;
use encoder::{Encoder, Meaning};
use lopper_protocol::outline::{Outline, shorten};
use lopper_protocol::page::{Node, State};
use overlap::{Overlap, Query};
use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

/// The encoder sees at most this many labels of a page, and of rows or passages this many.
const MOST_LABELS: usize = 250;
const MOST_ROWS: usize = 50;
const MOST_CACHED: usize = 10_000;
const LABEL_CHARS: usize = 60;
const ROW_CHARS: usize = 110;
/// The cosine of two texts that have nothing to do with each other.
const UNRELATED: f32 = 0.15;
const MEANING_WEIGHT: f32 = 1.2;

/// Loads the encoder on first use, and remembers what each label means.
#[derive(Default)]
pub struct Ranker {
    state: Mutex<(Option<Encoder>, HashMap<String, Meaning>)>,
}

pub struct Ranking {
    pub query: Query,
    /// Best first.
    pub matches: Vec<Match>,
    /// False if the ranking is by words alone.
    pub semantic: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Match {
    pub index: usize,
    pub score: f32,
    pub words: Overlap,
    /// The cosine between the goal and the node's label.
    pub meaning: f32,
}

impl Ranker {
    /// Ranks the wanted nodes. Blocks.
    pub fn rank(&self, outline: &Outline, goal: &str, wanted: impl Fn(usize) -> bool) -> Ranking {
        let mut ranking = by_words(outline, goal, wanted);
        let (nodes, query) = (&outline.page.nodes, &ranking.query);
        let mut order: Vec<&Match> = ranking.matches.iter().collect();
        // After the best matches of words comes what is on screen, then the rest as it stands.
        order[MOST_LABELS.min(ranking.matches.len()) / 2..]
            .sort_by_key(|it| (it.words.score < 0.2, !nodes[it.index].on_screen));
        let (mut labels, mut rows, mut texts) = (HashSet::new(), HashSet::new(), Vec::new());
        for at in order.iter().map(|found| found.index) {
            let is_control = nodes[at].role.is_control();
            let row = match is_control {
                true if rows.len() < MOST_ROWS => described(outline, at),
                false => Some(shorten(&nodes[at].name, ROW_CHARS)).filter(|it| it.len() > 3),
                true => None,
            };
            let label = is_control.then(|| label(&nodes[at]));
            let label = label.filter(|it| labels.len() < MOST_LABELS || labels.contains(it));
            let row =
                row.filter(|_| rows.len() < if is_control { MOST_ROWS } else { MOST_ROWS / 2 });
            labels.extend(label.clone());
            rows.extend(row.clone());
            texts.extend(label.into_iter().chain(row).map(|text| (at, text)));
        }
        let gist: Vec<&str> = query.having(query.telling()).map(|it| it.text.as_str()).collect();
        let gist = if gist.is_empty() { goal.to_owned() } else { gist.join(" ") };
        let all: Vec<&str> = texts.iter().map(|(_, text)| text.as_str()).collect();
        let Some(cosines) = self.similarities(&[goal, &gist], &all) else { return ranking };
        let mut meanings = vec![UNRELATED; nodes.len()];
        for (column, (at, _)) in texts.iter().enumerate() {
            meanings[*at] = meanings[*at].max((cosines[0][column] + cosines[1][column]) / 2.0);
        }
        for found in &mut ranking.matches {
            found.meaning = meanings[found.index];
            found.score += MEANING_WEIGHT * (found.meaning - UNRELATED);
        }
        ranking.matches.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ranking { semantic: true, ..ranking }
    }

    /// The cosine of each query with each text, or none without the encoder. Blocks.
    pub fn similarities(&self, queries: &[&str], texts: &[&str]) -> Option<Vec<Vec<f32>>> {
        let (encoder, cache) = &mut *locked(&self.state);
        if encoder.is_none() {
            *encoder = Some(Encoder::load().ok()?);
        }
        if cache.len() > MOST_CACHED {
            cache.clear();
        }
        let mut new: Vec<&str> =
            queries.iter().chain(texts).copied().filter(|it| !cache.contains_key(*it)).collect();
        new.sort_unstable();
        new.dedup();
        let meanings = encoder.as_ref()?.encode(&new).ok()?;
        cache.extend(new.iter().map(|text| text.to_string()).zip(meanings));
        // Rounded, so that what else was in a batch cannot reorder equals.
        let cosine = |one: &str, other: &str| {
            let exact: f32 = cache[one].iter().zip(&*cache[other]).map(|(a, b)| a * b).sum();
            (exact * 1000.0).round() / 1000.0
        };
        Some(queries.iter().map(|it| texts.iter().map(|text| cosine(it, text)).collect()).collect())
    }
}

/// Ranks the wanted nodes by their words alone, which is quick.
pub fn by_words(outline: &Outline, goal: &str, wanted: impl Fn(usize) -> bool) -> Ranking {
    let query = Query::new(goal);
    let found = |(index, words): (usize, Overlap)| {
        let node = &outline.page.nodes[index];
        let prior = 0.02 * f32::from(node.on_screen) - 0.15 * f32::from(node.has(State::Disabled));
        Match { index, score: words.score + prior, words, meaning: UNRELATED }
    };
    let all = overlap::overlaps(outline, &query).into_iter().enumerate();
    let mut matches: Vec<Match> = all.filter(|(at, _)| wanted(*at)).map(found).collect();
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ranking { query, matches, semantic: false }
}

/// What a control says about itself.
pub fn label(node: &Node) -> String {
    let parts = [&node.name, &node.caption, &node.hint];
    let wordy = node.name.chars().filter(|c| c.is_alphabetic()).count() > 2;
    let parts = parts[..if wordy { 2 } else { 3 }].iter().filter(|part| !part.is_empty());
    shorten(&parts.map(|part| part.as_str()).collect::<Vec<_>>().join(" "), LABEL_CHARS)
}

/// A control with the text that follows it in a short row, such as a search result's summary.
pub fn described(outline: &Outline, at: usize) -> Option<String> {
    let (nodes, row) = (&outline.page.nodes, outline.range(outline.row(at)?));
    let text = nodes.get(at + 1).filter(|next| row.start == at && next.role.is_text())?;
    Some(shorten(&format!("{} {}", nodes[at].name, text.name), ROW_CHARS))
}
