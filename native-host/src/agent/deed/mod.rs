//! A part that asks for something to be done: to which entry of the page, and by which control.
//! The entry is told by its words and the control by the verb, so that a name never decides
//! between Star and Delete.

mod control;
mod guess;
mod object;

pub use object::has_more;

use super::mind::Mind;
use super::scene::Scene;
use super::{entry, fields, finish, places, ways};
use crate::rank::Match;
use crate::rank::words::agree;
use anyhow::Result;
use control::Deed;
use lopper_protocol::trace::{Choice, Purpose};

/// What comes before any field is filled: one more entry to tick, the entry's own control, or a
/// choice in the form that the deed has brought up.
pub fn begin(scene: &Scene) -> Option<Choice> {
    if scene.past.last().is_some_and(|past| ways::was_tick(past)) {
        return object::wanted(scene).iter().find_map(|entry| ways::tick(scene, entry));
    }
    if scene.achieved(&[Purpose::Use, Purpose::Place]).next().is_some() {
        return Deed::new(scene, None).choice_in_form();
    }
    let is_first = scene.achieved(&[Purpose::Open]).all(|past| places::was_visit(scene, past));
    let entry = object::wanted(scene).into_iter().next()?;
    let deed = Deed::new(scene, Some(entry));
    let own = deed.said().into_iter().find(|found| deed.is_in_entry(found) && deed.has_verb(found));
    own.filter(|_| is_first && !object::is_by_place(scene)).map(|found| deed.by(&found))
}

pub fn next(mind: &mut Mind, scene: &Scene) -> Result<Option<Choice>> {
    let whole = Deed::new(scene, None);
    if let Some(found) = whole.by_place(&entry::named(scene)) {
        return Ok(Some(whole.by(&found)));
    }
    let entry = object::wanted(scene).into_iter().next().or_else(|| object::last(scene));
    // Once the thing is open, a word such as "group" names no other entry than that.
    let has_arrived = scene.part.count == 1
        && scene
            .achieved(&[Purpose::Open])
            .any(|past| !places::was_visit(scene, past) && !ways::was_tick(past))
        && whole.said().iter().any(|found| whole.has_verb(found));
    let entry = entry.filter(|entry| !has_arrived || ways::is_opened(scene, entry));
    let deed = Deed::new(scene, entry.or_else(|| whole.entry_by_meaning(mind)));
    let said = deed.said();
    mind.note(scene.outline, &said);
    // "Add a contact at Atlas" is not about the contacts that Atlas has.
    let is_christened = scene.part.values.iter().any(|it| it.is_new_name());
    let creates = |found: &Match| {
        fields::may_create(scene) && (is_christened || deed.words_of(found).len() > 1)
    };
    // "Close issue" needs no entry that merely has the word "issue".
    let has_all = |found: &Match| {
        let name = &scene.nodes[found.index].name;
        deed.has_verb(found)
            && deed.entry.iter().flat_map(|it| &it.words).all(|word| agree(word, name))
    };
    let is_named = deed.entry.as_ref().is_some_and(|it| !it.words.is_empty());
    let own = said
        .iter()
        .find(|found| deed.is_in_entry(found) || creates(found) || is_named && has_all(found));
    let in_bulk = deed.is_in_bulk();
    let way = || match &deed.entry {
        Some(entry) if ways::is_opened(scene, entry) => None,
        Some(entry) => {
            in_bulk.then(|| ways::tick(scene, entry)).flatten().or_else(|| ways::into(scene, entry))
        }
        None => ways::to_name(scene),
    };
    let is_absent = deed.entry.is_none() && object::is_absent(scene);
    let choice = (own.or_else(|| deed.switch(in_bulk)).map(|found| deed.by(found)))
        .or_else(way)
        .or_else(|| said.first().filter(|_| !is_absent).map(|found| deed.by(found)))
        .or_else(|| finish::last_button(scene).map(|at| scene.click(at, Purpose::Commit)));
    choice.map_or_else(|| deed.guess(mind, is_absent), |choice| Ok(Some(choice)))
}

/// Whether each entry of a list has a control for the deed.
pub fn is_per_entry(scene: &Scene) -> bool {
    Deed::new(scene, None).is_per_entry()
}
