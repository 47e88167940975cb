//! What differs between two lists of nodes. A control is itself by its number, text by its words.

use lopper_protocol::page::{Change, Node, State};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

const MOST_NAMESAKES: usize = 30;

#[derive(Debug, Default, PartialEq)]
pub struct Diff {
    /// Indices into the later list.
    pub marks: Vec<(usize, Change)>,
    /// Indices into the earlier list.
    pub removed: Vec<usize>,
    /// The unchanged nodes' indices in both lists.
    pub kept: Vec<(usize, usize)>,
    /// Nodes that now come after one which they used to precede.
    pub moved: Vec<usize>,
}

/// `same_place` says whether two nodes, one of each list, are shown by one element.
pub fn diff(before: &[Node], after: &[Node], same_place: impl Fn(usize, usize) -> bool) -> Diff {
    fn identity(node: &Node) -> (u32, &str) {
        (node.element, if node.element == 0 { &node.name } else { "" })
    }
    // Matching the common end first keeps a text that repeats in every row with its own row.
    let same = |(old, new): &(&Node, &Node)| identity(old) == identity(new);
    let start = before.iter().zip(after).take_while(same).count();
    let end =
        before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(same).count();
    let mut waiting: FxHashMap<(u32, &str), VecDeque<usize>> = FxHashMap::default();
    for (at, node) in before.iter().enumerate().take(before.len() - end).skip(start) {
        waiting.entry(identity(node)).or_default().push_back(at);
    }
    // Of several cells that say the same, the one that has changed is the one that is gone.
    let middle = start..after.len() - end;
    let stayed = |at: usize| {
        let namesakes =
            waiting.get_mut(&identity(&after[at])).filter(|_| after[at].element == 0)?;
        let place = namesakes.iter().take(MOST_NAMESAKES).position(|&old| same_place(old, at))?;
        namesakes.remove(place)
    };
    let stayed: Vec<Option<usize>> = middle.map(stayed).collect();
    let mut found = Diff::default();
    let mut previous = 0;
    for (at, node) in after.iter().enumerate() {
        let old = match at {
            _ if at < start => Some(at),
            _ if at >= after.len() - end => Some(before.len() - (after.len() - at)),
            _ => stayed[at - start].or_else(|| waiting.get_mut(&identity(node))?.pop_front()),
        };
        let Some(old) = old else {
            found.marks.push((at, Change::Added));
            continue;
        };
        if shows_the_same(&before[old], node) {
            found.kept.push((old, at));
        } else {
            found.marks.push((at, Change::Changed));
        }
        found.moved.extend((old < previous).then_some(at));
        previous = old;
    }
    found.removed = waiting.into_values().flatten().collect();
    found.removed.sort_unstable();
    found
}

impl Diff {
    /// Whether all that happened is that controls were replaced, in place, by ones like them.
    pub fn is_redrawing(&self, before: &[Node], after: &[Node]) -> bool {
        let replaced = |(&old, &(new, change)): (&usize, &(usize, Change))| {
            let (old, new) = (&before[old], &after[new]);
            change == Change::Added && shows_the_same(old, new) && old.bounds[0] == new.bounds[0]
        };
        !self.marks.is_empty()
            && self.moved.is_empty()
            && self.marks.len() == self.removed.len()
            && self.removed.iter().zip(&self.marks).all(replaced)
    }
}

fn shows_the_same(old: &Node, new: &Node) -> bool {
    let states =
        |node: &'_ Node| node.states.clone().into_iter().filter(|&state| state != State::Focused);
    (&old.name, &old.value, &old.caption, &old.options)
        == (&new.name, &new.value, &new.caption, &new.options)
        && states(old).eq(states(new))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_node_is_accounted_for_exactly_once() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..500 {
            let mut list = || {
                let mut numbers: Vec<u32> = (0..12).map(|n| if n < 6 { 0 } else { n }).collect();
                random.shuffle(&mut numbers);
                numbers.truncate(random.usize(..12));
                let node = |element| Node {
                    element,
                    name: random.char('a'..='c').into(),
                    ..Node::default()
                };
                numbers.into_iter().map(node).collect::<Vec<_>>()
            };
            let (before, after) = (list(), list());
            let found = diff(&before, &after, |old, new| (old + new) % 3 == 0);
            let changed = found.marks.iter().filter(|mark| mark.1 == Change::Changed).count();
            assert_eq!(found.kept.len() + found.marks.len(), after.len());
            assert_eq!(found.kept.len() + changed + found.removed.len(), before.len());
            assert!(found.kept.iter().all(|&(old, new)| before[old] == after[new]));
            let silent =
                found.marks.is_empty() && found.removed.is_empty() && found.moved.is_empty();
            assert_eq!(silent, before == after);
        }
    }
}
