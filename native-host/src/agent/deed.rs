//! A part that asks for something to be done: to which entry of the page, and by which control.
//! The entry is told by its words and the control by the verb, so that a name never decides
//! between Star and Delete.

use super::entry::{self, Entry};
use super::extremes::{extreme, superlative};
use super::goal::{Kind, Verb};
use super::mind::Mind;
use super::scene::{Scene, aim, place};
use super::{fields, finish, ways};
use crate::rank::words::{agree, is_in, means, split};
use crate::rank::{self, Match, Ranking};
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::page::{Role, State};
use lopper_protocol::trace::{Aim, Choice, Purpose};
use std::ops::Range;

/// A control that shares no word with the part must fit it this well to be used, and this well to
/// be looked into.
const LEAST_FIT: (f32, f32) = (0.6, 0.37);
/// The cosine from which a harmless control may mean the part, and from which any other may.
const RELATED: (f32, f32) = (0.4, 0.5);
/// Only a control that says so does these. Other verbs leave it to their object: "make it red".
const OWN_CONTROL: &str = "delete reply submit pay cancel";
const TICKING: &str = "enable disable mark complete finish allow accept agree subscribe ensure \
    включи выключи отключи пометь";
const TURNING_OFF: &str = "disable deactivate stop выключи выключите отключи отключите";

/// What comes before any field is filled: one more entry to tick, or the entry's own control.
pub fn begin(scene: &Scene) -> Option<Choice> {
    let last = scene.past.last();
    let ticked = last.is_some_and(|it| {
        it.aim.purpose == Purpose::Open && matches!(it.action, Action::Check { .. })
    });
    if ticked {
        return wanted(scene).iter().find_map(|entry| ways::tick(scene, entry));
    }
    scene.achieved(&[Purpose::Use, Purpose::Open, Purpose::Place]).next().is_none().then_some(())?;
    let entry = wanted(scene).into_iter().next().filter(|_| !is_by_place(scene))?;
    let deed = Deed::new(scene, Some(entry));
    let own = |found: &&Match| deed.is_in_entry(found) && found.words.own & deed.verb != 0;
    deed.said().iter().find(own).map(|found| deed.by(found))
}

pub fn next(mind: &mut Mind, scene: &Scene) -> Result<Option<Choice>> {
    let mut deed = Deed::new(scene, wanted(scene).into_iter().next().or_else(|| last_entry(scene)));
    let whole = Deed::new(scene, None);
    if let Some(found) = whole.by_place(&entry::named(scene)) {
        return Ok(Some(whole.by(&found)));
    }
    if deed.entry.is_none() {
        deed = deed.with_entry_by_meaning(mind);
    }
    let said = deed.said();
    mind.note(scene.outline, &said);
    // "Add a contact at Atlas" is not about the contacts that Atlas has.
    let creates = |found: &Match| {
        let is_christened = scene.part.values.iter().any(|it| it.is_new_name());
        fields::may_create(scene)
            && (found.words.own & deed.telling).count_ones() > u32::from(!is_christened)
    };
    let unopened = deed.entry.as_ref().filter(|entry| !ways::is_opened(scene, entry));
    let own = said.iter().find(|found| deed.is_in_entry(found) || creates(found));
    if let Some(choice) = own.map(|found| deed.by(found)).or_else(|| deed.tick()) {
        return Ok(Some(choice));
    }
    let in_bulk = said.iter().any(|found| found.words.own & deed.verb != 0) || deed.awaits_a_tick();
    if let Some(entry) = unopened {
        let tick = in_bulk.then(|| ways::tick(scene, entry)).flatten();
        if let Some(choice) = tick.or_else(|| ways::into(scene, entry)) {
            return Ok(Some(choice));
        }
    }
    if let Some(choice) = deed.entry.is_none().then(|| ways::to_name(scene)).flatten() {
        return Ok(Some(choice));
    }
    let lacks_object = deed.entry.is_none() && lacks_its_object(scene);
    match said.first().filter(|_| !lacks_object) {
        Some(found) => Ok(Some(deed.by(found))),
        None => match finish::last_button(scene) {
            Some(at) => Ok(Some(scene.click(at, Purpose::Commit))),
            None => deed.judge(mind, lacks_object),
        },
    }
}

/// Whether each entry of a list has a control for the deed.
pub fn is_per_entry(scene: &Scene) -> bool {
    let deed = Deed::new(scene, None);
    deed.ranking
        .matches
        .iter()
        .any(|it| it.words.own & deed.verb != 0 && deed.row_of(it.index).is_some())
}

/// Whether the part is for each of several entries, and one of them is still to do.
pub fn has_more(scene: &Scene) -> bool {
    let done = scene.achieved(&[Purpose::Use]).count();
    let picked = scene
        .past
        .iter()
        .any(|it| it.aim.purpose == Purpose::Open && matches!(it.action, Action::Check { .. }));
    let is_new = |entry: &Entry| !ways::is_opened(scene, entry);
    scene.part.count > done.max(1) && !picked && wanted(scene).iter().any(is_new)
}

/// The entries that the part is about, and that it has not been done to.
fn wanted(scene: &Scene) -> Vec<Entry> {
    let mut named = entry::named(scene);
    let names = |entry: &Entry| {
        let mut values = scene.part.values.iter().filter(|it| it.kind == Kind::Name);
        values.any(|it| split(&it.text).iter().all(|word| entry.words.contains(word)))
    };
    let best = named.first().cloned();
    // Another entry counts if it is named as well, or by a name of its own.
    named.retain(|it| {
        best.as_ref().is_some_and(|best| {
            it.score >= best.score
                || names(it) && it.words.iter().all(|word| !best.words.contains(word))
        })
    });
    if is_by_place(scene) {
        named.retain(names);
    }
    if scene.part.count == 1 {
        named.dedup_by(|next, first| next.words == first.words);
    }
    let done: Vec<usize> =
        scene.achieved(&[Purpose::Use]).filter_map(|past| scene.locate(past)).collect();
    let ticked =
        scene.achieved(&[Purpose::Open]).filter(|it| matches!(it.action, Action::Check { .. }));
    let ticked: Vec<usize> = ticked.filter_map(|past| scene.locate(past)).collect();
    named.retain(|entry| !done.iter().chain(&ticked).any(|at| entry.nodes.contains(at)));
    if scene.part.count > 1 && scene.past.last().is_none_or(|it| it.aim.purpose != Purpose::Open) {
        named.retain(|entry| !ways::is_opened(scene, entry));
    }
    named
}

/// "Follow him" is about the entry that the part before was.
fn last_entry(scene: &Scene) -> Option<Entry> {
    let earlier = scene
        .history
        .iter()
        .rfind(|it| it.aim.part < scene.number)
        .filter(|_| scene.part.refers_back)?;
    let nodes = scene
        .entry_of(scene.locate(earlier)?)
        .filter(|it| it.len() > 1 && earlier.aim.purpose == Purpose::Use)?;
    let stays =
        earlier.added.is_empty() || scene.outline.namesakes(scene.locate(earlier)?).len() > 1;
    stays.then(|| Entry { nodes: nodes.clone(), words: Vec::new(), score: 0.0 })
}

fn is_by_place(scene: &Scene) -> bool {
    superlative(&scene.rest()).is_some() || ordinal(scene)
}

fn ordinal(scene: &Scene) -> bool {
    split(&scene.part.text)
        .iter()
        .any(|word| word.starts_with(char::is_alphabetic) && rank::words::ordinal(word).is_some())
}

/// The deed is for something named, and the page does not show that.
fn lacks_its_object(scene: &Scene) -> bool {
    let mut names = scene
        .values_left()
        .map(|it| it.1)
        .filter(|it| it.kind == Kind::Name && !it.lead_is_address());
    let begun = scene.achieved(&[Purpose::Open, Purpose::Use, Purpose::Place]).next().is_some();
    scene.part.verb == Verb::Do
        && !begun
        && !fields::may_create(scene)
        && names.any(|it| {
            it.text.starts_with(char::is_alphabetic)
                && scene.showing(&it.text).next().is_none()
                && !scene.is_about(&it.text)
        })
}

fn needs_own_control(scene: &Scene) -> bool {
    means(&scene.part.verb_word, OWN_CONTROL) || is_in(finish::BUYING, &scene.part.verb_word)
}

struct Deed<'a> {
    scene: &'a Scene<'a>,
    entry: Option<Entry>,
    /// The part without the words that name its entry.
    text: String,
    ranking: Ranking,
    verb: u64,
    telling: u64,
}

impl<'a> Deed<'a> {
    fn new(scene: &'a Scene, entry: Option<Entry>) -> Self {
        let naming = |piece: &&str| {
            entry
                .as_ref()
                .is_some_and(|entry| split(piece).iter().any(|it| entry.words.contains(it)))
        };
        let rest = scene.rest();
        let mut text = rest.split(' ').filter(|piece| !naming(piece)).collect::<Vec<_>>().join(" ");
        let verb_word = &scene.part.verb_word;
        if !split(&text).contains(verb_word) && entry.is_some() {
            text = format!("{verb_word} {text}");
        }
        let ranking = rank::by_words(scene.outline, &text, |at| is_usable(scene, at));
        let verb = ranking.query.bits(|word| word.text == *verb_word);
        // A remark says which entry is meant, and not what to do with it.
        let (remark, clause) =
            (split(&scene.part.subject), split(&scene.part.text[scene.part.subject.len()..]));
        let remarked =
            ranking.query.bits(|it| remark.contains(&it.text) && !clause.contains(&it.text));
        let telling = ranking.query.telling() & !remarked | verb;
        Self { scene, entry, text, ranking, verb, telling }
    }

    fn is_in_entry(&self, found: &Match) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.nodes.contains(&found.index))
    }

    /// The entry whose control this is, if the others have one like it.
    fn row_of(&self, at: usize) -> Option<&Range<usize>> {
        let scene = self.scene;
        let own = scene.entry_of(at).filter(|entry| entry.len() > 1)?;
        let first_word = |at: usize| scene.nodes[at].name.split(' ').next();
        let is_like = |other: usize| {
            scene.nodes[other].role == scene.nodes[at].role && first_word(other) == first_word(at)
        };
        let beside =
            scene.entries.iter().filter(|it| *it != own && it.start.abs_diff(own.start) < 50);
        (scene.outline.namesakes(at).len() > 1 && beside.clone().next().is_some()
            || beside.flat_map(Clone::clone).any(is_like))
        .then_some(own)
    }

    /// Another entry's control is never right, nor one that undoes what the part does not.
    fn may_use(&self, found: &Match) -> bool {
        let (scene, at) = (self.scene, found.index);
        let name = &scene.nodes[at].name;
        let unnamed = self.entry.is_none()
            && self.ranking.query.telling() & !(found.words.own | self.verb) == 0;
        let undoes = ["delete", "cancel"]
            .iter()
            .any(|it| means(name, it) && !means(&scene.part.text, "delete cancel"));
        (self.is_in_entry(found) || unnamed || self.row_of(at).is_none()) && !undoes
    }

    /// The controls whose own words say what the part does, best first.
    fn said(&self) -> Vec<Match> {
        let scene = self.scene;
        let worth = |found: &Match| {
            let (node, words) = (&scene.nodes[found.index], &found.words);
            let count = (words.own & self.telling).count_ones() as f32;
            let does = words.own & self.verb != 0;
            let whole = words.own & self.telling == self.telling;
            let chooses = node.role.is_checkable() || node.role == Role::Option;
            let by_object = words.name.share > 0.7
                && count > 0.0
                && agree(&node.name, &self.text)
                && (chooses || !needs_own_control(scene));
            let is_new =
                scene.past.last().is_some_and(|past| scene.is_new_since(past, found.index));
            let says = does && (words.name.share >= 0.3 || words.name.any() == 0)
                || by_object
                || chooses && count > 1.0;
            (says
                && self.may_use(found)
                && (whole && self.entry.is_none() || !ways::leads_on(scene, found.index, does)))
            .then(|| {
                count
                    + words.name.share
                    + 0.3 * f32::from(is_new)
                    + 0.5 * f32::from(chooses)
                    + found.score / 10.0
            })
        };
        let mut said: Vec<Match> = self
            .ranking
            .matches
            .iter()
            .filter_map(|it| Some(Match { score: worth(it)?, ..*it }))
            .collect();
        said.sort_by(|a, b| b.score.total_cmp(&a.score));
        said
    }

    /// For "the third", "the cheapest" and "all".
    fn by_place(&self, named: &[Entry]) -> Option<Match> {
        let (scene, query) = (self.scene, &self.ranking.query);
        let place = query.bits(|it| rank::words::ordinal(&it.text).is_some());
        let mut doers = self.ranking.matches.clone();
        doers.retain(|it| {
            it.words.own & self.telling & !place != 0 && self.row_of(it.index).is_some()
        });
        let best = named.iter().filter(|it| it.score >= named[0].score);
        let among = |found: &Match| best.clone().any(|it| it.nodes.contains(&found.index));
        if doers.iter().any(among) && !ordinal(scene) {
            doers.retain(among);
        }
        let counted = doers.iter().find(|it| it.words.own & place != 0 && ordinal(scene));
        let each = doers.iter().find(|it| {
            scene.part.count > 1
                && scene.achieved(&[Purpose::Use]).count() < scene.part.count
                && it.words.own & self.verb != 0
                && named.is_empty()
                && scene.part.values.is_empty()
        });
        extreme(scene, &doers).or(counted.or(each).copied())
    }

    /// Where every entry has the deed's control, the words that are left say which is meant.
    fn with_entry_by_meaning(self, mind: &mut Mind) -> Self {
        let doers = self.ranking.matches.iter().filter(|it| it.words.own & self.telling != 0);
        let doers: Vec<(&Match, &Range<usize>)> =
            doers.filter_map(|it| Some((it, self.row_of(it.index)?))).collect();
        let mut among: Vec<Range<usize>> = doers.iter().map(|it| it.1.clone()).collect();
        among.sort_by_key(|range| range.start);
        among.dedup();
        let left = doers.iter().fold(self.telling & !self.verb, |left, it| left & !it.0.words.own);
        let words: Vec<String> =
            self.ranking.query.having(left).map(|it| it.text.clone()).collect();
        match (!words.is_empty())
            .then(|| entry::by_meaning(mind, self.scene, &among, words))
            .flatten()
        {
            Some(entry) => Self::new(self.scene, Some(entry)),
            None => self,
        }
    }

    /// The entry is a setting or a task, and its box is the deed's control.
    fn tick(&self) -> Option<Choice> {
        let scene = self.scene;
        let ticks = is_in(TICKING, &scene.part.verb_word);
        let mut boxes = self
            .ranking
            .matches
            .iter()
            .filter(|it| self.is_in_entry(it) && scene.nodes[it.index].role.is_checkable());
        let only = boxes.next().filter(|_| boxes.next().is_none())?;
        let picks_row = scene.nodes[only.index].role == Role::Checkbox;
        let in_bulk = self.said().iter().any(|it| it.words.own & self.verb != 0);
        (ticks && !in_bulk || !picks_row && !needs_own_control(scene)).then(|| self.by(only))
    }

    /// The deed's control is there, but disabled until entries are picked.
    fn awaits_a_tick(&self) -> bool {
        let mut matcher = self.ranking.query.matcher();
        let mut disabled = self.scene.nodes.iter().filter(|node| node.has(State::Disabled));
        disabled.any(|node| matcher.hits(&node.name).any() & self.verb != 0)
    }

    /// No control has the part's words, so the model weighs those that may mean it or lead to it.
    fn judge(&self, mind: &mut Mind, only_ways: bool) -> Result<Option<Choice>> {
        let scene = self.scene;
        let mut matches = mind.rank(scene.outline, &self.text, |at| is_usable(scene, at)).matches;
        // The cart is the way to the checkout.
        let bears_on = |found: &Match| {
            (only_ways || needs_own_control(scene)) && found.words.own & self.telling != 0
        };
        let is_way = |found: &Match| ways::leads_on(scene, found.index, false) || bears_on(found);
        let opened = scene.past.last().filter(|it| it.aim.purpose == Purpose::Open);
        matches.retain_mut(|found| {
            let (at, node) = (found.index, &scene.nodes[found.index]);
            let is_near =
                self.is_in_entry(found) || opened.is_some_and(|it| scene.is_new_since(it, at));
            (found.score, found.words.near) = (found.score + 0.2 * f32::from(is_near), 0);
            let harmless = ways::is_harmless(scene, at);
            let picks_row =
                node.role == Role::Checkbox && scene.entry_of(at).is_some_and(|it| it.len() > 2);
            let fits = match () {
                () if ways::unfolds(scene, at) => harmless,
                () if is_way(found) => {
                    harmless && (found.words.own & self.telling != 0 || found.meaning > RELATED.1)
                }
                () if only_ways || picks_row => false,
                () if node.role.is_checkable() => !needs_own_control(scene),
                () => found.meaning > if harmless { RELATED.0 } else { RELATED.1 },
            };
            fits && self.may_use(found)
        });
        matches.sort_by(|a, b| b.score.total_cmp(&a.score));
        let Some(found) =
            mind.judge(scene.outline, &self.text, scene.history, &matches, LEAST_FIT.1)?
        else {
            return Ok(None);
        };
        Ok(match is_way(&found) {
            true => Some(scene.click(found.index, Purpose::Explore)),
            false => (mind.fit() >= LEAST_FIT.0
                || is_in(TICKING, &scene.part.verb_word)
                    && scene.nodes[found.index].role.is_checkable())
            .then(|| self.by(&found)),
        })
    }

    fn by(&self, found: &Match) -> Choice {
        let scene = self.scene;
        let (node, r#ref, verb) =
            (&scene.nodes[found.index], place(found.index), &scene.part.verb_word);
        let turns_on =
            is_in(TICKING, verb) || found.words.own & self.verb != 0 && !verb.starts_with("un");
        let action = match () {
            () if !node.role.is_checkable() => Action::Click { r#ref },
            () if is_in(TURNING_OFF, verb) => Action::Uncheck { r#ref },
            () if turns_on || !node.has(State::Checked) => Action::Check { r#ref },
            () => Action::Uncheck { r#ref },
        };
        let mut words: Vec<String> = self
            .ranking
            .query
            .having(found.words.own & self.telling)
            .map(|it| it.text.clone())
            .collect();
        words.extend(self.entry.iter().flat_map(|entry| entry.words.clone()));
        let is_choice = node.role.is_checkable()
            && (needs_own_control(scene)
                || scene.part.verb == Verb::Change && !scene.part.values.is_empty());
        words.extend((!is_choice).then(|| verb.clone()));
        // A name that the page has only as text says where we are.
        let here = scene.part.values.iter().filter(|it| {
            it.kind == Kind::Name && !it.lead_is_address() && scene.is_about(&it.text)
        });
        words.extend(here.filter(|_| self.entry.is_none()).flat_map(|it| split(&it.text)));
        words.extend(
            superlative(&scene.rest())
                .filter(|_| self.row_of(found.index).is_some())
                .map(|it| it.0),
        );
        words.push("s".into());
        scene.act(action, Aim { words, ..aim(Purpose::Use) })
    }
}

fn is_usable(scene: &Scene, at: usize) -> bool {
    scene.is_open(at) && !scene.nodes[at].role.is_field()
}
