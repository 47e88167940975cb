//! The structure of a page: which row, card or heading a node belongs to, and its namesakes.

use crate::page::{BlockKind, Node, Page, Role};
use rustc_hash::FxHashMap as HashMap;
use std::ops::Range;

/// A block with more nodes than this is a section of the page, not a row or a card.
const MOST_NODES_IN_A_ROW: usize = 40;
const CONTEXT_CHARS: usize = 48;

pub struct Outline<'a> {
    pub page: &'a Page,
    ranges: Vec<Range<usize>>,
    /// For each block, how many children of its parent have its shape.
    alike: Vec<u32>,
    /// For each control, its group in `namesakes` and its place in that group.
    places: Vec<(u32, u32)>,
    namesakes: Vec<Vec<usize>>,
    headings: Vec<usize>,
}

impl<'a> Outline<'a> {
    pub fn new(page: &'a Page) -> Self {
        let mut ranges = vec![0..0; page.blocks.len()];
        for (index, node) in page.nodes.iter().enumerate() {
            if let Some(range) = ranges.get_mut(node.block as usize) {
                widen(range, index..index + 1);
            }
        }
        let mut shapes: HashMap<(u32, u16), u32> = HashMap::default();
        for (at, block) in page.blocks.iter().enumerate().skip(1).rev() {
            let inner = ranges[at].clone();
            if let Some(outer) = ranges.get_mut(block.parent as usize).filter(|_| !inner.is_empty())
            {
                widen(outer, inner);
                *shapes.entry((block.parent, block.shape)).or_default() += 1;
            }
        }
        let count = |block: &crate::page::Block| shapes.get(&(block.parent, block.shape)).copied();
        let alike = page.blocks.iter().map(|block| count(block).unwrap_or(0)).collect();

        let mut groups: HashMap<(Role, &str), u32> = HashMap::default();
        let mut namesakes: Vec<Vec<usize>> = vec![Vec::new()];
        let mut places = vec![(0, 0); page.nodes.len()];
        for (index, node) in page.controls() {
            let group = *groups.entry((node.role, &node.name)).or_insert_with(|| {
                namesakes.push(Vec::new());
                namesakes.len() as u32 - 1
            });
            places[index] = (group, namesakes[group as usize].len() as u32);
            namesakes[group as usize].push(index);
        }
        let headings =
            (0..page.nodes.len()).filter(|&at| is_heading(page, &page.nodes[at])).collect();
        Self { page, ranges, alike, places, namesakes, headings }
    }

    /// The indices of the nodes inside a block.
    pub fn range(&self, block: u32) -> Range<usize> {
        self.ranges.get(block as usize).cloned().unwrap_or_default()
    }

    /// How many blocks beside this one, itself included, have its shape.
    pub fn alike(&self, block: u32) -> u32 {
        self.alike.get(block as usize).copied().unwrap_or(0)
    }

    /// The controls with this control's role and name, itself included, in reading order.
    pub fn namesakes(&self, index: usize) -> &[usize] {
        &self.namesakes[self.places[index].0 as usize]
    }

    /// The control's place among its namesakes, from 0.
    pub fn position(&self, index: usize) -> usize {
        self.places[index].1 as usize
    }

    /// The table row, list item or card that the node is a part of, if there is more to it.
    pub fn row(&self, index: usize) -> Option<u32> {
        self.small_ancestors(index).find(|&at| self.range(at).len() > 1 && self.is_row(at))
    }

    pub fn is_row(&self, block: u32) -> bool {
        match self.page.kind(block) {
            BlockKind::Row | BlockKind::Item | BlockKind::Article => true,
            BlockKind::Cell | BlockKind::HeaderCell => false,
            _ => self.alike(block) > 1,
        }
    }

    /// The largest block around a control that holds none of its namesakes: what it acts on.
    /// For a control without namesakes, its row.
    pub fn scope(&self, index: usize) -> Option<u32> {
        let (group, place) = (self.namesakes(index), self.position(index));
        if group.len() < 2 {
            return self.row(index);
        }
        let neighbours = [place.checked_sub(1).map(|at| group[at]), group.get(place + 1).copied()];
        self.small_ancestors(index)
            .take_while(|&at| !neighbours.iter().flatten().any(|n| self.range(at).contains(n)))
            .last()
            .filter(|&at| self.range(at).len() > 1)
    }

    /// The other nodes of the control's scope.
    pub fn surroundings(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        let range = self.scope(index).map(|block| self.range(block)).unwrap_or_default();
        range.filter(move |&at| at != index)
    }

    /// The last heading before the node.
    pub fn heading(&self, index: usize) -> Option<usize> {
        self.headings[..self.headings.partition_point(|&at| at < index)].last().copied()
    }

    /// The node that best says which row or card a control belongs to.
    pub fn title(&self, index: usize) -> Option<usize> {
        let nodes = &self.page.nodes;
        let wordy = |&at: &usize| nodes[at].name.chars().filter(|c| c.is_alphabetic()).count() > 1;
        // The scope of one of only two namesakes may be a whole sidebar, with the row inside it.
        let scope = self.scope(index)?;
        let inside = self.page.ancestors(nodes[index].block).take_while(|&at| at >= scope);
        let row = inside.filter(|&at| self.is_row(at) && self.range(at).len() > 2).last();
        let titled = |block: u32| self.range(block).any(|at| is_heading(self.page, &nodes[at]));
        let range = self.range(row.filter(|_| !titled(scope)).unwrap_or(scope));
        let around = || range.clone().filter(|&at| at != index);
        around()
            .filter(wordy)
            .find(|&at| is_heading(self.page, &nodes[at]))
            .or_else(|| around().filter(wordy).find(|&at| self.namesakes(at).len() < 2))
            .or_else(|| around().find(|&at| !nodes[at].name.is_empty()))
    }

    /// What tells a control from its namesakes: its row, card or heading, or else its position.
    pub fn context(&self, index: usize) -> Option<String> {
        let (group, place) = (self.namesakes(index), self.position(index));
        if group.len() < 2 {
            return None;
        }
        let label = |at: usize| {
            let found = self.title(at).or_else(|| self.heading(at))?;
            Some(shorten(&self.page.nodes[found].name, CONTEXT_CHARS))
        };
        let own = label(index);
        let nearby = &group[place.saturating_sub(4)..group.len().min(place + 5)];
        let shared = nearby.iter().any(|&other| other != index && label(other) == own);
        Some(match own {
            Some(own) if shared => format!("{own} #{}", place + 1),
            Some(own) => own,
            None => format!("#{}", place + 1),
        })
    }

    fn small_ancestors(&self, index: usize) -> impl Iterator<Item = u32> + '_ {
        self.page
            .ancestors(self.page.nodes[index].block)
            .take_while(|&at| at != 0 && self.range(at).len() <= MOST_NODES_IN_A_ROW)
    }
}

/// The text, cut after a whole word if it has more than `most` characters.
pub fn shorten(text: &str, most: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(most) else { return text.to_owned() };
    let word_end = text[..end].rfind(' ').filter(|&at| at > end / 2).unwrap_or(end);
    format!("{}…", &text[..word_end])
}

fn is_heading(page: &Page, node: &Node) -> bool {
    matches!(page.kind(node.block), BlockKind::Heading(_))
        && node.name.chars().any(char::is_alphanumeric)
}

fn widen(range: &mut Range<usize>, by: Range<usize>) {
    *range = if range.start == range.end {
        by
    } else {
        range.start.min(by.start)..range.end.max(by.end)
    };
}
