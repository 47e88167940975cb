//! The view for a goal: the nodes that matter most for it, from the whole page.

use super::Unit;
use super::notation::Shown;
use crate::host::Session;
use crate::rank::{Match, words};
use lopper_protocol::outline::Outline;
use std::collections::HashMap;

const CONTROL_CHARS: usize = 48;
const TEXT_CHARS: usize = 160;
/// What each further control of one name loses, so that one list does not fill the view.
const REPEAT_COST: f32 = 0.12;

/// The nodes, best first. `notes` takes what the reader should know of the ranking.
pub fn units(
    session: &Session,
    outline: &Outline,
    goal: &str,
    notes: &mut Vec<String>,
) -> Vec<Unit> {
    let nodes = &outline.page.nodes;
    let ranking = session.host.ranker.rank(outline, goal, |at| {
        nodes[at].role.is_control() || nodes[at].name.chars().any(char::is_alphanumeric)
    });
    if !ranking.semantic {
        notes.push("ranked by words alone: `lopper setup` fetches the encoder".into());
    }
    let is_question = goal.trim_end().ends_with('?');
    let searches = words::means(goal, "search");
    let mut seen: HashMap<&str, f32> = HashMap::new();
    let mut worth = |found: &Match| {
        let node = &nodes[found.index];
        let repeats = seen.entry(&node.name).and_modify(|count| *count += 1.0).or_default();
        let score = match () {
            () if !node.role.is_control() => found.score * if is_question { 0.8 } else { 0.45 },
            () if searches && node.is_editable() => found.score + 0.3,
            () => found.score,
        };
        score - REPEAT_COST * *repeats
    };
    let mut ranked: Vec<_> = ranking.matches.iter().map(|it| (worth(it), it.index)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let unit = |(place, (_, index)): (usize, (f32, usize))| -> Unit {
        if nodes[index].role.is_control() {
            let context = outline.context(index);
            return vec![Shown { index, context, most_chars: Some(CONTROL_CHARS) }];
        }
        // A cell or a term means little without the rest of its row.
        let row = outline.row(index).map(|row| outline.range(row));
        let row = row.filter(|row| row.len() <= 8 && is_question && place < 3);
        let most_chars = Some(if is_question { TEXT_CHARS } else { CONTROL_CHARS });
        let shown = |index| Shown { index, context: None, most_chars };
        row.unwrap_or(index..index + 1).map(shown).collect()
    };
    ranked.into_iter().enumerate().map(unit).collect()
}
