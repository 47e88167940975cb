//! The steps of a recipe, and how their elements are found again on a page that has changed.

use crate::action::Action;
use crate::is_default;
use crate::outline::Outline;
use crate::page::{BlockKind, Role};
use serde::{Deserialize, Serialize};
use std::fmt;

/// An action whose refs count its targets, from 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub action: Action,
    pub targets: Vec<Target>,
    /// The answer to a `confirm` or `prompt` that the action opens.
    pub accept: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Replay {
    pub steps: Vec<Step>,
    /// The model may choose an element in place of one that is gone.
    pub heal: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Start,
    Stop,
    /// Answers [`Recording`], if one is under way.
    Fetch,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Recording {
    pub about: Option<String>,
    pub steps: Vec<Step>,
    /// Why a replay would not be faithful.
    pub flaw: Option<String>,
}

/// An element as a person would describe it, with nothing of the markup.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub role: Role,
    #[serde(default)]
    pub name: String,
    /// Texts that must all stand in the element's row or card, or be its heading.
    #[serde(default, skip_serializing_if = "is_default")]
    pub beside: Vec<String>,
    /// The heading above it, which only settles a tie.
    #[serde(default, skip_serializing_if = "is_default")]
    pub under: Option<String>,
    /// Which of how many, from 1, if nothing else tells them apart.
    #[serde(default, skip_serializing_if = "is_default")]
    pub place: Option<(usize, usize)>,
}

/// Why a target names no one element.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Miss {
    Absent,
    /// There are such elements, but in other rows.
    Elsewhere,
    Ambiguous(usize),
}

impl Target {
    /// Describes the control at this index with as little as tells it from its namesakes.
    pub fn of(outline: &Outline, index: usize) -> Self {
        let nodes = &outline.page.nodes;
        let (role, name) = (nodes[index].role, nodes[index].name.clone());
        let mut target = Self { role, name, ..Self::default() };
        // Today's only row may be one of many tomorrow.
        let in_list = outline.row(index).is_some_and(|row| {
            matches!(outline.page.kind(row), BlockKind::Row | BlockKind::Item | BlockKind::Article)
                && outline.range(row).start != index
        });
        if in_list || target.namesakes(outline).len() > 1 {
            let title = outline.title(index).filter(|&at| nodes[at].name != target.name);
            target.beside.extend(title.map(|at| nodes[at].name.clone()));
        }
        let mut rivals = target.in_context(outline).len();
        for at in neighbours(outline, index) {
            if rivals < 2 {
                break;
            }
            target.beside.push(nodes[at].name.clone());
            match target.in_context(outline).len() {
                fewer if fewer < rivals => rivals = fewer,
                _ => drop(target.beside.pop()),
            }
        }
        if rivals > 1 {
            let alike = target.in_context(outline);
            target.place = alike.iter().position(|&at| at == index).map(|at| (at + 1, rivals));
        } else if target.beside.is_empty() {
            target.under = outline.heading(index).map(|at| nodes[at].name.clone());
        }
        target
    }

    /// The index of the one control that fits. Never guesses between several.
    pub fn find(&self, outline: &Outline) -> Result<usize, Miss> {
        let found = self.in_context(outline);
        let under = |at: &&usize| {
            let heading = outline.heading(**at).map(|at| plain(&outline.page.nodes[at].name));
            self.under.is_some() && heading == self.under.as_deref().map(plain)
        };
        match (&found[..], self.place) {
            ([], _) if self.namesakes(outline).is_empty() => Err(Miss::Absent),
            ([], _) => Err(Miss::Elsewhere),
            (_, Some((place, of))) if of == found.len() => {
                found.get(place.wrapping_sub(1)).copied().ok_or(Miss::Absent)
            }
            (_, Some(_)) => Err(Miss::Ambiguous(found.len())),
            ([one], None) => Ok(*one),
            _ => match found.iter().filter(under).collect::<Vec<_>>()[..] {
                [one] => Ok(*one),
                _ => Err(Miss::Ambiguous(found.len())),
            },
        }
    }

    /// The texts that a recipe's parameters may stand in.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.name].into_iter().chain(&mut self.beside).chain(&mut self.under)
    }

    /// Whether the control differs from the target in no more than its name.
    pub fn could_have_become(&self, outline: &Outline, index: usize) -> bool {
        are_kin(self.role, outline.page.nodes[index].role) && self.is_beside(outline, index)
    }

    fn in_context(&self, outline: &Outline) -> Vec<usize> {
        let mut found = self.namesakes(outline);
        found.retain(|&index| self.is_beside(outline, index));
        found
    }

    fn is_beside(&self, outline: &Outline, index: usize) -> bool {
        let nodes = &outline.page.nodes;
        let has =
            |text: String| neighbours(outline, index).any(|at| plain(&nodes[at].name) == text);
        self.beside.iter().map(|text| plain(text)).all(has)
    }

    /// The controls of this name: with this very role if there are any, or else a kindred one.
    fn namesakes(&self, outline: &Outline) -> Vec<usize> {
        let matching = |same: &dyn Fn(&str) -> bool| -> Vec<_> {
            outline.page.controls().filter(|(_, node)| same(&plain(&node.name))).collect()
        };
        let wanted = plain(&self.name);
        let mut named = matching(&|name| name == wanted);
        if named.is_empty() {
            named = matching(&|name| uncounted(name) == uncounted(&wanted));
        }
        let exact = named.iter().any(|(_, node)| node.role == self.role);
        let fits = |role| role == self.role || (!exact && are_kin(role, self.role));
        named.into_iter().filter(|(_, node)| fits(node.role)).map(|(at, _)| at).collect()
    }
}

fn are_kin(one: Role, other: Role) -> bool {
    (one.is_field(), one.is_checkable()) == (other.is_field(), other.is_checkable())
}

/// The rest of the control's row or card, and then its heading.
fn neighbours(outline: &Outline, index: usize) -> impl Iterator<Item = usize> {
    let page = outline.page;
    // A lone card is no row, but still the smallest block with more in it than controls.
    let card = || {
        let wordy = |at: usize| at != index && !page.nodes[at].role.is_control();
        let mut blocks = page.ancestors(page.nodes[index].block);
        blocks.find(|&block| block != 0 && outline.range(block).any(wordy))
    };
    let lone = outline.namesakes(index).len() < 2;
    let block = outline.scope(index).or_else(|| if lone { card() } else { None });
    let range = block.map(|block| outline.range(block)).unwrap_or_default();
    // The last heading before a card's own belongs to the card before it.
    let own_heading =
        range.clone().any(|at| matches!(page.kind(page.nodes[at].block), BlockKind::Heading(_)));
    let heading = outline.heading(index).filter(|_| !own_heading);
    range.filter(move |&at| at != index).chain(heading)
}

/// Without case, spacing, or a field's `*` or `:`.
fn plain(text: &str) -> String {
    let words = text.trim_end_matches(['*', ':', ' ']).split_whitespace();
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Without a count such as the one in `Inbox (3)`.
fn uncounted(name: &str) -> &str {
    let count = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    let count = count.filter(|(_, n)| n.len() < 4 && n.bytes().all(|byte| byte.is_ascii_digit()));
    count.map_or(name, |(name, _)| name)
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {:?}", self.role, self.name)?;
        self.beside.iter().try_for_each(|text| write!(out, " beside {text:?}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::{Block, Node, Page};

    /// A table in which the last cell of each row is a button.
    fn table(rows: &[&[&str]]) -> Page {
        let mut page = Page { blocks: vec![Block::default()], ..Page::default() };
        for row in rows {
            let block = page.blocks.len() as u32;
            page.blocks.push(Block { kind: BlockKind::Row, ..Block::default() });
            for (at, name) in row.iter().enumerate() {
                let role = if at + 1 == row.len() { Role::Button } else { Role::Text };
                page.nodes.push(Node { role, name: name.to_string(), block, ..Node::default() });
            }
        }
        page
    }

    /// Describes the button of the first row, and expects it in this row of the second table.
    fn check(recorded: &[&[&str]], now: &[&[&str]], expected: Result<u32, Miss>) {
        let target = Target::of(&Outline::new(&table(recorded)), recorded[0].len() - 1);
        let page = table(now);
        let row = target.find(&Outline::new(&page)).map(|at| page.nodes[at].block - 1);
        assert_eq!(row, expected, "{target:?}");
    }

    const ANN: &[&str] = &["Ann", "2024", "Delete"];
    const BOB: &[&str] = &["Bob", "2024", "Delete"];

    #[test]
    fn follows_its_row() {
        check(&[ANN, BOB], &[BOB, ANN], Ok(1));
        check(&[ANN], &[BOB, ANN], Ok(1));
        check(&[ANN, BOB], &[&["ANN", "2025", "delete"]], Ok(0));
        let later: &[&str] = &["Ann", "2025", "Delete"];
        check(&[ANN, later], &[later, BOB, ANN], Ok(2));
    }

    #[test]
    fn never_takes_another_row() {
        check(&[ANN, BOB], &[BOB], Err(Miss::Elsewhere));
        check(&[ANN], &[BOB], Err(Miss::Elsewhere));
        check(&[ANN, BOB], &[&["Ann Lee", "2024", "Delete"], BOB], Err(Miss::Elsewhere));
        check(&[ANN, BOB], &[ANN, ANN], Err(Miss::Ambiguous(2)));
        check(&[ANN, ANN], &[ANN, ANN, ANN], Err(Miss::Ambiguous(3)));
        check(&[ANN], &[&["Ann", "Edit"]], Err(Miss::Absent));
    }

    #[test]
    fn a_count_is_part_of_a_rows_text_but_not_of_a_name() {
        check(&[&["Inbox (3)"]], &[&["Inbox (12)"]], Ok(0));
        let (one, two): (&[&str], &[&str]) = (&["Scan (1)", "Delete"], &["Scan (2)", "Delete"]);
        check(&[one, two], &[two, one], Ok(1));
        check(&[one, two], &[two], Err(Miss::Elsewhere));
    }

    #[test]
    fn every_control_of_any_table_is_found_where_it_was_described() {
        let mut seed = 7_usize;
        let mut word = || {
            seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
            ["a b", "A b", "cd", "", "ef (1)", "ef (2)"][(seed >> 16) % 6]
        };
        for _ in 0..300 {
            let rows: Vec<[&str; 3]> = (0..5).map(|_| [word(), word(), word()]).collect();
            let page = table(&rows.iter().map(|row| &row[..]).collect::<Vec<_>>());
            let outline = Outline::new(&page);
            for (index, _) in page.controls() {
                assert_eq!(Target::of(&outline, index).find(&outline), Ok(index), "{rows:?}");
            }
        }
    }
}
