//! A deed's entry and control going by meaning, where the page has none of its words.

use super::control::{Deed, is_usable};
use super::object;
use crate::agent::entry::{self, Entry};
use crate::agent::goal::Kind;
use crate::agent::mind::Mind;
use crate::agent::ways;
use crate::rank::Match;
use anyhow::Result;
use lopper_protocol::page::Role;
use lopper_protocol::trace::{Choice, Purpose};
use std::ops::Range;

/// How well a control must fit to be looked into, and to be used with and without a like meaning.
const TO_EXPLORE: f32 = 0.37;
const TO_USE: (f32, f32) = (0.6, 0.85);
/// The cosine from which a harmless control may mean the part, and from which any other may.
const RELATED: (f32, f32) = (0.4, 0.5);
/// What opens with more controls than this is a view, and not the entry's own menu.
const MOST_IN_A_MENU: usize = 10;

impl Deed<'_> {
    /// Where every entry has the deed's control, the words that are left say which is meant.
    pub fn entry_by_meaning(&self, mind: &mut Mind) -> Option<Entry> {
        let doers = self.ranking.matches.iter().filter(|it| it.words.own & self.telling != 0);
        let doers: Vec<_> = doers.filter_map(|it| Some((it, self.row_of(it.index)?))).collect();
        let mut among: Vec<Range<usize>> = doers.iter().map(|it| it.1.clone()).collect();
        among.sort_by_key(|range| range.start);
        among.dedup();
        let left = doers.iter().fold(self.telling & !self.verb, |left, it| left & !it.0.words.own);
        let words: Vec<String> =
            self.ranking.query.having(left).map(|it| it.text.clone()).collect();
        (!words.is_empty() && !among.is_empty() && entry::named(self.scene).is_empty())
            .then(|| entry::by_meaning(mind, self.scene, &among, words))?
    }

    /// The model weighs the controls that may mean the deed, or lead to one that does.
    pub fn guess(&self, mind: &mut Mind, only_ways: bool) -> Result<Option<Choice>> {
        let scene = self.scene;
        let lacks_entry = self.entry.is_none() && self.is_per_entry();
        let only_ways =
            only_ways || lacks_entry || scene.part.is_vague() || object::is_by_place(scene);
        let has_text = scene.values_left().any(|(_, value)| value.kind == Kind::Text);
        // The cart is the way to the checkout.
        let bears_on = |found: &Match| {
            found.words.own & self.telling & !self.verb != 0 && found.words.own & self.verb == 0
        };
        let is_way = |found: &Match| {
            ways::leads_on(scene, found.index, false)
                || (only_ways || self.needs_own_control()) && bears_on(found)
        };
        let opened = scene
            .past
            .last()
            .filter(|it| it.aim.purpose == Purpose::Open && it.added.len() < MOST_IN_A_MENU);
        let mut matches = mind.rank(scene.outline, &self.text, |at| is_usable(scene, at)).matches;
        matches.retain_mut(|found| {
            let (at, node) = (found.index, &scene.nodes[found.index]);
            let is_near = self.is_in_entry(found)
                || opened.is_some_and(|it| it.added.contains(&node.element));
            // Without its row's words, the model reads the control's name alone.
            (found.score, found.words.near) = (found.score + 0.2 * f32::from(is_near), 0);
            let harmless = ways::is_harmless(scene, at);
            let picks_row =
                node.role == Role::Checkbox && scene.entry_of(at).is_some_and(|it| it.len() > 2);
            let may_fit = match () {
                () if ways::unfolds(scene, at) => harmless,
                () if is_way(found) => harmless && (bears_on(found) || found.meaning > RELATED.1),
                () if only_ways || picks_row => false,
                () if has_text => harmless && found.meaning > RELATED.1,
                () if node.role.is_checkable() => !self.needs_own_control(),
                () => {
                    is_near && !self.needs_own_control()
                        || found.meaning > if harmless { RELATED.0 } else { RELATED.1 }
                }
            };
            may_fit && self.may_use(found)
        });
        matches.sort_by(|a, b| b.score.total_cmp(&a.score));
        let found = mind.judge(scene.outline, &self.text, scene.history, &matches, TO_EXPLORE)?;
        Ok(found.and_then(|found| match () {
            () if is_way(&found) => Some(scene.click(found.index, Purpose::Explore)),
            () if self.switches() && scene.nodes[found.index].role.is_checkable() => {
                Some(self.by(&found))
            }
            () if found.meaning > RELATED.0 => (mind.fit() >= TO_USE.0).then(|| self.by(&found)),
            () => (mind.fit() >= TO_USE.1).then(|| self.by(&found)),
        }))
    }
}
