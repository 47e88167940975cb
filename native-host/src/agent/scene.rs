//! One part of a goal on one page, and what the history says is left of it.

use super::goal::{Kind, Part, Value};
use crate::rank::words::{is_filler, split, stem};
use crate::view::notation;
use lopper_protocol::action::{Action, Ref};
use lopper_protocol::outline::Outline;
use lopper_protocol::page::{BlockKind, Change, Node, Page, State};
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Aim, Choice, Past, Purpose};
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

const MOST_ADDED: usize = 500;

pub struct Scene<'a> {
    pub outline: &'a Outline<'a>,
    pub nodes: &'a [Node],
    pub parts: &'a [Part],
    pub part: &'a Part,
    pub number: usize,
    pub history: &'a [Past],
    /// The steps taken for this part.
    pub past: Vec<&'a Past>,
    /// The nodes that only repeat the goal, and so are neither its object nor evidence.
    pub echoes: &'a [usize],
    /// The nodes of each row, card and item.
    pub entries: &'a [Range<usize>],
    /// The controls that serve as tabs without saying so.
    pub tabs: &'a [usize],
}

impl Scene<'_> {
    pub fn page(&self) -> &Page {
        self.outline.page
    }

    pub fn act(&self, action: Action, mut aim: Aim) -> Choice {
        let target = action.refs().first().map(|at| notation::control(&self.nodes[at.0 as usize]));
        // The names in the target's row have said which row is meant.
        let row = action
            .refs()
            .first()
            .and_then(|at| self.entry_of(at.0 as usize))
            .cloned()
            .unwrap_or_default();
        let names = self
            .part
            .values
            .iter()
            .filter(|it| it.kind == Kind::Name && aim.purpose != Purpose::Explore);
        let in_row = names.filter(|it| {
            self.showing(&it.text).any(|at| row.contains(&at) && self.nodes[at].role.is_text())
        });
        aim.words.extend(in_row.flat_map(|it| split(&it.text)));
        Choice::Act {
            action,
            target: target.unwrap_or_default(),
            aim: Aim { part: self.number, ..aim },
        }
    }

    pub fn click(&self, at: usize, purpose: Purpose) -> Choice {
        self.act(Action::Click { r#ref: place(at) }, aim(purpose))
    }

    /// The steps of this part that took effect, with one of these purposes.
    pub fn achieved(&self, purposes: &[Purpose]) -> impl DoubleEndedIterator<Item = &Past> {
        let past = self.past.iter().copied();
        past.filter(move |it| it.verdict == Verdict::Ok && purposes.contains(&it.aim.purpose))
    }

    /// Whether the control can be used, and has not been for this part.
    pub fn is_open(&self, at: usize) -> bool {
        let node = &self.nodes[at];
        let is_spent = |past: &&Past| {
            let same = past.key == (node.document, node.element);
            let redrawn = !same && past.mark.contains(&node.name);
            (same
                && (self.part.count > 1
                    || past.mark.contains(&node.name)
                    || past.verdict != Verdict::Ok))
                || (redrawn
                    && (self.part.count == 1 || past.aim.purpose != Purpose::Use)
                    && past.mark == mark(self.outline, at))
        };
        // What failed because a dialog was in its way may be tried again once that is gone.
        let cleared = self.past.iter().rposition(|past| past.aim.purpose == Purpose::Dismiss);
        // A form that was sent can take the next value.
        let sent = self
            .past
            .iter()
            .rposition(|it| it.aim.purpose == Purpose::Commit && it.verdict == Verdict::Ok);
        // Each entry that is opened has its own controls.
        let opened = self.past.iter().rposition(|it| it.aim.purpose == Purpose::Open);
        let counts = |(step, past): &(usize, &&Past)| {
            past.aim.purpose != Purpose::Dismiss
                && !matches!(past.action, Action::Hover { .. } if past.aim.purpose == Purpose::Explore)
                && (past.aim.purpose == Purpose::Open || Some(*step) > opened)
                && !(past.verdict == Verdict::Failed && Some(*step) < cleared)
                && !(matches!(past.aim.purpose, Purpose::Place | Purpose::Commit)
                    && Some(*step) <= sent)
        };
        node.role.is_control()
            && !node.has(State::Disabled)
            && !self.echoes.contains(&at)
            && !self.is_forbidden(node)
            && !self.past.iter().enumerate().filter(counts).map(|(_, past)| past).any(is_spent)
    }

    fn is_forbidden(&self, node: &Node) -> bool {
        let says = |verb: &String| stems(&node.name).contains(&stem(verb));
        !node.role.is_field() && self.part.forbidden.iter().any(says)
    }

    pub fn entry_of(&self, at: usize) -> Option<&Range<usize>> {
        self.entries
            .get(self.entries.partition_point(|it| it.end <= at))
            .filter(|it| it.contains(&at))
    }

    /// The node that a step acted on, or the one that the page has drawn in its place.
    pub fn locate(&self, past: &Past) -> Option<usize> {
        let mut alike = self.page().controls().filter(|(_, node)| past.mark.contains(&node.name));
        self.target_of(past)
            .or_else(|| alike.find(|(at, _)| mark(self.outline, *at) == past.mark).map(|it| it.0))
    }

    /// Whether a step brought the node up, on the same page or by loading another.
    pub fn is_new_since(&self, past: &Past, at: usize) -> bool {
        let node = &self.nodes[at];
        past.added.contains(&node.element) || self.has_left(past)
    }

    /// The node that a step acted on, if it is still there.
    pub fn target_of(&self, past: &Past) -> Option<usize> {
        self.nodes.iter().position(|it| it.element != 0 && (it.document, it.element) == past.key)
    }

    pub fn is_accounted(&self, word: &str) -> bool {
        self.achieved(&[
            Purpose::Use,
            Purpose::Open,
            Purpose::Place,
            Purpose::Assist,
            Purpose::Commit,
        ])
        .any(|past| past.aim.words.iter().any(|it| it == word))
    }

    /// The values that no step has put in place or accounted for, with their numbers.
    pub fn values_left(&self) -> impl Iterator<Item = (usize, &Value)> + Clone {
        self.part.values.iter().enumerate().filter(|(at, value)| {
            let placed = self
                .achieved(&[Purpose::Place, Purpose::Assist])
                .any(|it| it.aim.value == Some(*at));
            let named = matches!(value.kind, Kind::Name | Kind::Item)
                && split(&value.text).iter().all(|word| self.is_accounted(word) || is_filler(word))
                && split(&value.text).iter().any(|word| self.is_accounted(word));
            !placed && !named
        })
    }

    /// The part without the texts to type, and without what has been accounted for.
    pub fn rest(&self) -> String {
        let typed = self.part.values.iter().filter(|it| it.kind == Kind::Text && it.text.len() > 2);
        let text =
            typed.clone().fold(self.part.text.clone(), |text, it| text.replacen(&it.text, "", 1));
        let text = text.replace("\"\"", "");
        let leads = |piece: &str| {
            typed
                .clone()
                .any(|it| it.lead == piece && !is_filler(piece) && piece != self.part.verb_word)
        };
        let is_left = |piece: &&str| {
            self.part.count > 1
                || !split(piece).iter().all(|it| !is_filler(it) && self.is_accounted(it))
        };
        text.split_whitespace()
            .filter(is_left)
            .filter(|it| !leads(it))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The nodes that have the name, but for those that repeat the goal.
    pub fn showing(&self, name: &str) -> impl Iterator<Item = usize> {
        let wanted = stems(name);
        let first =
            wanted.first().map(|stem| stem.chars().take(3).collect::<String>()).unwrap_or_default();
        (0..self.nodes.len()).filter(move |at| {
            let text = &self.nodes[*at].name;
            text.to_lowercase().replace('ё', "е").contains(&first) && !self.echoes.contains(at) && {
                let found = stems(text);
                wanted.iter().all(|word| found.contains(word))
            }
        })
    }

    /// Whether the page shows the named thing itself, and not only a way to it.
    pub fn is_about(&self, name: &str) -> bool {
        let (title, words) = (stems(&self.page().title), stems(name));
        let is_link =
            |at: usize| self.nodes[at].role.is_control() && !self.nodes[at].has(State::Current);
        let is_heading =
            |at: usize| matches!(self.page().kind(self.nodes[at].block), BlockKind::Heading(1));
        words.iter().all(|word| title.contains(word))
            || self.showing(name).any(|at| !is_link(at) || is_heading(at))
    }

    /// What the page says in its alerts and status messages.
    pub fn alerts(&self) -> String {
        self.text((0..self.nodes.len()).filter(|&at| self.within(at, BlockKind::Alert).is_some()))
    }

    pub fn within(&self, at: usize, kind: BlockKind) -> Option<u32> {
        self.page().enclosing(&self.nodes[at], |other| other == kind)
    }

    /// The text of some nodes, as it reads.
    pub fn text(&self, nodes: impl IntoIterator<Item = usize>) -> String {
        let mut text = String::new();
        for node in
            nodes.into_iter().filter(|at| !self.echoes.contains(at)).map(|at| &self.nodes[at])
        {
            if !text.is_empty() && node.gap != lopper_protocol::page::Gap::None {
                text.push(' ');
            }
            text += node.value.as_deref().unwrap_or(&node.name);
        }
        text
    }

    /// Whether the document in which a step was taken is gone.
    pub fn has_left(&self, past: &Past) -> bool {
        self.nodes.iter().all(|node| node.document != past.key.0)
    }
}

pub fn aim(purpose: Purpose) -> Aim {
    Aim { purpose, ..Aim::default() }
}

/// Until it is carried out, an action names a node by its index.
pub fn place(at: usize) -> Ref {
    Ref(at as u32)
}

pub fn stems(text: &str) -> Vec<String> {
    split(text).iter().filter(|word| *word != "s").map(|word| stem(word)).collect()
}

/// Whether two labels are the same but for case and punctuation.
pub fn reads_as(one: &str, other: &str) -> bool {
    split(&one.to_lowercase()) == split(&other.to_lowercase())
}

/// What a control is known by after a reload.
pub fn mark(outline: &Outline, at: usize) -> String {
    let node = &outline.page.nodes[at];
    let context = outline.context(at).map(|it| format!(" ({it})")).unwrap_or_default();
    format!("{} {}{context}", node.role, node.name)
}

/// The same for a page in the same state.
pub fn fingerprint(page: &Page) -> u32 {
    let mut hash = DefaultHasher::new();
    (&page.url, page.scroll.above).hash(&mut hash);
    for node in &page.nodes {
        (&node.name, &node.value).hash(&mut hash);
        node.states
            .iter()
            .filter(|it| **it != State::Focused)
            .for_each(|it| (*it as u8).hash(&mut hash));
    }
    hash.finish() as u32
}

/// The nodes of any block whose whole text is the goal.
pub fn echoes(outline: &Outline, goal: &str) -> Vec<usize> {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let (goal, nodes) = (letters(goal), &outline.page.nodes);
    let is_echo = |range: &std::ops::Range<usize>| {
        let mut rest = Some(goal.as_str());
        for node in nodes[range.clone()].iter() {
            rest = rest.and_then(|rest| rest.strip_prefix(&letters(&node.name)));
        }
        rest == Some("") && nodes[range.clone()].iter().any(|node| node.role.is_text())
    };
    let ranges = (0..outline.page.blocks.len() as u32).map(|block| outline.range(block));
    ranges.filter(|range| range.len() <= 20).filter(is_echo).flatten().collect()
}

/// The elements that an action brought up, without those that the page only drew anew.
pub fn brought_up(before: &Page, after: &Page) -> Vec<u32> {
    let (old, new) = (Outline::new(before), Outline::new(after));
    let added =
        after.controls().filter(|(_, node)| node.change == Some(Change::Added)).take(MOST_ADDED);
    let names: HashSet<&str> = added.clone().map(|(_, node)| node.name.as_str()).collect();
    let alike = before.controls().filter(|(_, node)| names.contains(node.name.as_str()));
    let known: HashSet<String> = alike.map(|(at, _)| mark(&old, at)).collect();
    added
        .filter(|(at, _)| !known.contains(&mark(&new, *at)))
        .map(|(_, node)| node.element)
        .collect()
}
