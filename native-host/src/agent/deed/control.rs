//! The control that does a deed, going by its words.

use super::object;
use crate::agent::commit::has_word;
use crate::agent::entry::Entry;
use crate::agent::extremes::{extreme, superlative};
use crate::agent::goal::{Kind, Verb};
use crate::agent::scene::{Scene, aim, place};
use crate::agent::{finish, ways};
use crate::rank::words::{agree, is_in, means, ordinal, split, stem};
use crate::rank::{self, Match, Ranking};
use lopper_protocol::action::Action;
use lopper_protocol::page::{BlockKind, Role, State};
use lopper_protocol::trace::{Aim, Choice, Purpose};
use std::ops::Range;

/// Only a control that says so does these. Other verbs leave it to their object: "make it red".
const OWN_CONTROL: &str = "delete reply submit pay cancel";
const SWITCHING: &str = "enable disable mark complete finish allow accept agree subscribe ensure \
    start stop включи выключи отключи пометь";
const TURNING_OFF: &str = "disable deactivate stop выключи выключите отключи отключите";
/// Entries this many nodes apart may still be of one list.
const SAME_LIST: usize = 50;

pub struct Deed<'a> {
    pub scene: &'a Scene<'a>,
    pub entry: Option<Entry>,
    /// The part without the words that name its entry.
    pub text: String,
    pub ranking: Ranking,
    pub verb: u64,
    /// The words that say what to do.
    pub telling: u64,
}

impl<'a> Deed<'a> {
    pub fn new(scene: &'a Scene, entry: Option<Entry>) -> Self {
        let (part, rest) = (scene.part, scene.rest());
        let names_entry = |word: &String| entry.as_ref().is_some_and(|it| it.words.contains(word));
        let pieces = rest.split(' ').filter(|piece| !split(piece).iter().any(names_entry));
        let mut text = pieces.collect::<Vec<_>>().join(" ");
        if entry.is_some() && !split(&text).contains(&part.verb_word) {
            text = format!("{} {text}", part.verb_word);
        }
        let ranking = rank::by_words(scene.outline, &text, |at| is_usable(scene, at));
        let verb = ranking.query.bits(|word| word.text == part.verb_word);
        // A remark says which entry is meant, and not what to do with it.
        let clause = split(part.clause());
        let telling =
            ranking.query.bits(|it| clause.contains(&it.text)) & ranking.query.telling() | verb;
        Self { scene, entry, text, ranking, verb, telling }
    }

    pub fn is_in_entry(&self, found: &Match) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.nodes.contains(&found.index))
    }

    pub fn words_of(&self, found: &Match) -> Vec<String> {
        self.ranking
            .query
            .having(found.words.own & self.telling)
            .map(|it| it.text.clone())
            .collect()
    }

    /// "Quick apply" is no word for "save", and "Saved" says that it is done.
    pub fn has_verb(&self, found: &Match) -> bool {
        let (name, verb) = (split(&self.scene.nodes[found.index].name), &self.scene.part.verb_word);
        let is_done = name
            .iter()
            .any(|word| word.ends_with("ed") && word != verb && stem(word) == stem(verb));
        let by_name = found.words.name.same & self.verb != 0
            || name.first().is_some_and(|it| agree(it, verb));
        let adds = is_in("put положи", verb)
            && found.words.own & self.telling != 0
            && name.first().is_some_and(|it| means(it, "add"));
        let says = found.words.own & self.verb != 0
            && (by_name || found.words.name.any() == 0 || name.len() == 1);
        // In a row, a cross takes the row away.
        let crosses = means(verb, "delete")
            && self.is_in_entry(found)
            && matches!(&name[..], [only] if means(only, "close"));
        (says || adds || crosses) && !is_done
    }

    pub fn needs_own_control(&self) -> bool {
        means(&self.scene.part.verb_word, OWN_CONTROL) || finish::is_booking(self.scene)
    }

    pub fn switches(&self) -> bool {
        is_in(SWITCHING, &self.scene.part.verb_word)
    }

    pub fn is_per_entry(&self) -> bool {
        self.ranking.matches.iter().any(|it| self.has_verb(it) && self.row_of(it.index).is_some())
    }

    /// The entry whose control this is, if the others have one like it.
    pub fn row_of(&self, at: usize) -> Option<&Range<usize>> {
        let scene = self.scene;
        let own = scene.entry_of(at).filter(|entry| entry.len() > 1)?;
        let kind = |at: usize| (scene.nodes[at].role, scene.nodes[at].name.split(' ').next());
        let beside = scene
            .entries
            .iter()
            .filter(|it| *it != own && it.start.abs_diff(own.start) < SAME_LIST);
        let has_namesakes = scene.outline.namesakes(at).len() > 1;
        beside
            .flat_map(Clone::clone)
            .any(|other| has_namesakes || kind(other) == kind(at))
            .then_some(own)
    }

    /// Another entry's control is never right, nor one that undoes what the part does not.
    pub fn may_use(&self, found: &Match) -> bool {
        let (scene, at) = (self.scene, found.index);
        let left = self.ranking.query.telling() & !(found.words.own | self.verb);
        let is_new = scene.past.iter().any(|past| scene.is_new_since(past, at));
        let is_free = match &self.entry {
            Some(_) => {
                self.row_of(at).is_none()
                    && (is_new
                        || self.has_verb(found)
                        || scene.entry_of(at).is_none_or(|it| it.len() == 1))
            }
            None => left == 0 || self.row_of(at).is_none(),
        };
        (self.is_in_entry(found) || is_free) && !ways::undoes(scene, at)
    }

    /// The controls whose own words say what the part does, best first.
    pub fn said(&self) -> Vec<Match> {
        let (scene, is_per_entry) = (self.scene, self.is_per_entry());
        let worth = |found: &Match| {
            let (node, name) = (&scene.nodes[found.index], found.words.name);
            let (count, has_verb) = (self.words_of(found).len(), self.has_verb(found));
            let chooses = node.role.is_checkable() || node.role == Role::Option;
            // "Favourites" does "add it to my favourites", where "Cart" beside "Add to cart" does not.
            let may_stand_in = !self.needs_own_control()
                && (!is_per_entry || self.is_in_entry(found))
                && !ways::is_risky(scene, found.index);
            let is_object = name.share > 0.7
                && found.words.own & self.telling & !self.verb != 0
                && agree(&node.name, &self.text);
            // A box that says "Can delete" or "Mark all" does not do it to one thing.
            let is_beside_it = chooses
                && (has_verb && self.needs_own_control()
                    || has_word(&node.name, "all все") && scene.part.count == 1);
            let says = has_verb && (name.share >= 0.3 || name.any() == 0)
                || is_object && (chooses || may_stand_in)
                || chooses && count > 1
                || scene.past.last().is_some_and(|it| ways::was_tick(it))
                    && count > 0
                    && self.does_in_bulk(found.index);
            // A tab or a link is what is meant if the part has no word besides its name.
            let is_all = found.words.own & self.telling == self.telling
                && self.entry.is_none()
                && scene.part.count == 1;
            let does = is_all && has_verb || !ways::leads_on(scene, found.index, has_verb);
            let is_new =
                scene.past.last().is_some_and(|past| scene.is_new_since(past, found.index));
            let bonus = 0.6 * f32::from(name.same & self.verb != 0)
                + 0.5 * f32::from(chooses)
                + 0.3 * f32::from(is_new);
            (says && !is_beside_it && does && self.may_use(found))
                .then(|| count as f32 + name.share + bonus + found.score / 10.0)
        };
        let scored =
            self.ranking.matches.iter().filter_map(|it| Some(Match { score: worth(it)?, ..*it }));
        let mut said: Vec<Match> = scored.collect();
        said.sort_by(|a, b| b.score.total_cmp(&a.score));
        said
    }

    /// For "the third", "the cheapest" and "all".
    pub fn by_place(&self, named: &[Entry]) -> Option<Match> {
        let (scene, counts) = (self.scene, object::counts(self.scene));
        let place = self.ranking.query.bits(|it| ordinal(&it.text).is_some());
        let mut doers = self.ranking.matches.clone();
        doers.retain(|it| {
            let repeats =
                self.row_of(it.index).is_some() && it.words.own & self.telling & !place != 0;
            (repeats || self.has_verb(it)) && !ways::leads_on(scene, it.index, true)
        });
        let best = named.iter().filter(|it| it.score >= named[0].score);
        let among = |found: &Match| best.clone().any(|it| it.nodes.contains(&found.index));
        if doers.iter().filter(|it| among(it)).count() > 1 && !counts {
            doers.retain(among);
        }
        let counted = doers.iter().find(|it| counts && it.words.own & place != 0);
        let is_for_each = scene.part.count > scene.achieved(&[Purpose::Use]).count().max(1)
            && named.is_empty()
            && scene.part.values.is_empty();
        let each = doers.iter().find(|it| is_for_each && self.has_verb(it));
        extreme(scene, &doers).or(counted.or(each).copied())
    }

    /// The entry is a setting or a task, and its only box, or only control, switches it.
    pub fn switch(&self, in_bulk: bool) -> Option<&Match> {
        let (scene, entry) = (self.scene, self.entry.as_ref()?);
        let only = |wanted: fn(Role) -> bool| {
            let mut all = entry.nodes.clone().filter(|&at| wanted(scene.nodes[at].role));
            all.next().filter(|_| all.next().is_none())
        };
        let at = only(Role::is_checkable).or_else(|| only(Role::is_control))?;
        let asked = if is_in(TURNING_OFF, &scene.part.verb_word) { "off" } else { "on" };
        let is_so =
            || entry.nodes.clone().any(|at| scene.nodes[at].name.eq_ignore_ascii_case(asked));
        let is_switch = match scene.nodes[at].role {
            // In a table, a checkbox only picks its row.
            Role::Checkbox => {
                self.switches()
                    && !in_bulk
                    && (entry.nodes.len() <= 3 || scene.within(at, BlockKind::Row).is_none())
            }
            Role::Generic => {
                self.switches()
                    && entry.nodes.len() > 1
                    && scene.nodes[at].name.chars().count() < 12
                    && !is_so()
            }
            role => role.is_checkable() && !self.needs_own_control(),
        };
        self.ranking.matches.iter().find(|it| is_switch && it.index == at)
    }

    /// Whether a button above the list does the deed to all that are ticked. It may be disabled till then.
    pub fn is_in_bulk(&self) -> bool {
        self.scene.page().controls().any(|(at, _)| self.does_in_bulk(at))
    }

    fn does_in_bulk(&self, at: usize) -> bool {
        let (scene, node) = (self.scene, &self.scene.nodes[at]);
        let first = split(&node.name).into_iter().next().unwrap_or_default();
        let is_about_it =
            || self.ranking.query.matcher().hits(&node.name).same & self.telling & !self.verb != 0;
        let has_verb = || agree(&first, &scene.part.verb_word) && !first.ends_with("ed");
        matches!(node.role, Role::Button | Role::Generic | Role::Menuitem)
            && (has_verb() || is_in("mark set move", &first) && is_about_it())
            && self.row_of(at).is_none()
            && !ways::leads_on(scene, at, true)
    }

    /// A choice that the part spells out, in the form that the deed has brought up.
    pub fn choice_in_form(&self) -> Option<Choice> {
        let scene = self.scene;
        let is_spelled = |found: &&Match| {
            let (node, name) = (&scene.nodes[found.index], found.words.name);
            let mut steps = scene.achieved(&[Purpose::Use, Purpose::Place]);
            let offers = node.role == Role::Radio && name.any() & self.telling & !self.verb != 0
                || node.role == Role::Checkbox
                    && name.share > 0.7
                    && self.row_of(found.index).is_none();
            offers
                && !node.has(State::Checked)
                && steps.any(|past| scene.is_new_since(past, found.index))
        };
        let found = self.ranking.matches.iter().find(is_spelled)?;
        let aim = Aim { words: self.words_of(found), ..aim(Purpose::Assist) };
        Some(scene.act(Action::Check { r#ref: place(found.index) }, aim))
    }

    /// The step that uses the control, and the words that it takes care of.
    pub fn by(&self, found: &Match) -> Choice {
        let (scene, part) = (self.scene, self.scene.part);
        let (node, r#ref, verb) = (&scene.nodes[found.index], place(found.index), &part.verb_word);
        let turns_on = self.switches() || self.has_verb(found) && !verb.starts_with("un");
        let action = match () {
            () if !node.role.is_checkable() => Action::Click { r#ref },
            () if is_in(TURNING_OFF, verb) => Action::Uncheck { r#ref },
            () if turns_on || !node.has(State::Checked) => Action::Check { r#ref },
            () => Action::Uncheck { r#ref },
        };
        let mut words = self.words_of(found);
        let is_one_of_more =
            self.needs_own_control() || part.verb == Verb::Change && !part.values.is_empty();
        words.extend((!node.role.is_checkable() || !is_one_of_more).then(|| verb.clone()));
        match &self.entry {
            Some(entry) if self.is_in_entry(found) => words.extend(entry.words.clone()),
            Some(_) => {}
            // A name that the page has only as text says where we are.
            None => {
                let names =
                    part.values.iter().filter(|it| it.kind == Kind::Name && !it.lead_is_address());
                words.extend(
                    names.filter(|it| scene.is_about(&it.text)).flat_map(|it| split(&it.text)),
                );
            }
        }
        let ranks = self.row_of(found.index).is_some()
            || scene.achieved(&[Purpose::Commit]).next().is_some();
        words.extend(superlative(&scene.rest()).filter(|_| ranks).map(|(word, _)| word));
        scene.act(action, Aim { words, ..aim(Purpose::Use) })
    }
}

pub fn is_usable(scene: &Scene, at: usize) -> bool {
    scene.is_open(at) && !scene.nodes[at].role.is_field()
}
