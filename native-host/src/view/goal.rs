//! The view for a goal: the nodes that matter most for it, from the whole page.

use super::Unit;
use super::notation::Shown;
use crate::host::Session;
use lopper_protocol::outline::Outline;

/// The nodes, best first. `notes` takes what the reader should know of the ranking.
pub fn units(
    _session: &Session,
    outline: &Outline,
    goal: &str,
    notes: &mut Vec<String>,
) -> Vec<Unit> {
    let goal = goal.to_lowercase();
    let overlap = |at: usize| {
        outline.page.nodes[at]
            .name
            .to_lowercase()
            .split(' ')
            .filter(|word| goal.contains(word))
            .count()
    };
    let mut ranked: Vec<usize> = outline.page.controls().map(|(at, _)| at).collect();
    ranked.sort_by_cached_key(|&at| {
        std::cmp::Reverse(overlap(at) * 2 + outline.surroundings(at).map(overlap).sum::<usize>())
    });
    notes.push("ranked by words alone".into());
    ranked
        .into_iter()
        .map(|index| vec![Shown { index, context: outline.context(index), most_chars: Some(80) }])
        .collect()
}
