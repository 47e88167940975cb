//! What a deed is done to.

use crate::agent::entry::{self, Entry};
use crate::agent::extremes::superlative;
use crate::agent::goal::{Kind, Verb, is_verb};
use crate::agent::scene::Scene;
use crate::agent::{fields, ways};
use crate::rank::overlap::Query;
use crate::rank::words::{means, ordinal, split};
use lopper_protocol::trace::Purpose;

/// The entries that the part is about, and that it has not been done to.
pub fn wanted(scene: &Scene) -> Vec<Entry> {
    let mut named = entry::named(scene);
    let Some(best) = named.first().cloned() else { return named };
    let has_a_name = |entry: &Entry| {
        let mut names = scene.part.values.iter().filter(|it| it.kind == Kind::Name);
        names.any(|name| split(&name.text).iter().all(|word| entry.words.contains(word)))
    };
    // Of two by one name, the wrong one must not be deleted because the other is out of sight.
    if means(&scene.part.verb_word, "delete cancel")
        && (lacks_a_name(scene) || lacks_its_kind(scene, &best))
    {
        return Vec::new();
    }
    // Another entry counts if it is named as well, or by a name of its own.
    let is_other = |entry: &Entry| entry.words.iter().all(|word| !best.words.contains(word));
    named.retain(|it| it.score >= best.score || has_a_name(it) && is_other(it));
    if is_by_place(scene) {
        named.retain(has_a_name);
    }
    if scene.part.count == 1 {
        named.dedup_by(|next, first| next.words == first.words);
    } else if scene.past.last().is_none_or(|it| it.aim.purpose != Purpose::Open) {
        named.retain(|entry| !ways::is_opened(scene, entry));
    }
    let dealt_with = scene.achieved(&[Purpose::Use, Purpose::Open]);
    let dealt_with =
        dealt_with.filter(|past| past.aim.purpose == Purpose::Use || ways::was_tick(past));
    let dealt_with: Vec<usize> = dealt_with.filter_map(|past| scene.locate(past)).collect();
    named.retain(|entry| !dealt_with.iter().any(|at| entry.nodes.contains(at)));
    named
}

/// "Follow him" is about the entry that the part before was.
pub fn last(scene: &Scene) -> Option<Entry> {
    let earlier = scene.history.iter().rfind(|it| it.aim.part < scene.number)?;
    let at = scene.locate(earlier).filter(|_| earlier.aim.purpose == Purpose::Use)?;
    let nodes = scene.entry_of(at).filter(|nodes| nodes.len() > 1)?.clone();
    let stays = earlier.added.is_empty() || scene.outline.namesakes(at).len() > 1;
    (scene.part.refers_back && stays).then(|| Entry { nodes, words: Vec::new(), score: 0.0 })
}

/// Whether the part is for each of several entries, and one of them is still to do.
pub fn has_more(scene: &Scene) -> bool {
    let done = scene.achieved(&[Purpose::Use]).count();
    let named = entry::named(scene);
    let tied = named.iter().filter(|it| it.score >= named[0].score);
    // An entry that the deed has changed may no longer be known by its mark, so they are counted.
    let is_left = |entry: &Entry| !ways::is_opened(scene, entry);
    scene.part.count > done.max(1)
        && !scene.past.iter().any(|past| ways::was_tick(past))
        && (tied.count() != done || done == 1)
        && wanted(scene).iter().any(is_left)
}

/// Whether the part says "the third" or "the cheapest".
pub fn is_by_place(scene: &Scene) -> bool {
    superlative(&scene.rest()).is_some() || counts(scene)
}

/// Whether the part has an ordinal that is no day of a month.
pub fn counts(scene: &Scene) -> bool {
    split(&scene.part.text).iter().filter_map(|word| ordinal(word)).any(|place| place <= 10)
}

/// The deed is for something named, and the page does not show that.
pub fn is_absent(scene: &Scene) -> bool {
    let begun = scene.achieved(&[Purpose::Open, Purpose::Use, Purpose::Place]).next().is_some();
    scene.part.verb == Verb::Do && !begun && !fields::may_create(scene) && lacks_a_name(scene)
}

/// The part says "fax paper", and the page has only other paper.
fn lacks_its_kind(scene: &Scene, entry: &Entry) -> bool {
    let (words, query) = (split(&scene.part.text), Query::new(&scene.part.text));
    let is_telling =
        |word: &String| query.having(query.telling()).any(|it| it.text == *word && !is_verb(word));
    let is_shown = |word: &str| scene.showing(word).next().is_some() || scene.is_about(word);
    let first = words.iter().position(|word| entry.words.contains(word));
    let before = first.and_then(|at| words.get(at.checked_sub(1)?));
    let is_common = entry
        .words
        .iter()
        .all(|word| !scene.part.values.iter().any(|it| split(&it.text).contains(word)));
    is_common && before.is_some_and(|word| is_telling(word) && word.is_ascii() && !is_shown(word))
}

fn lacks_a_name(scene: &Scene) -> bool {
    let values = scene.values_left().map(|(_, value)| value);
    let mut names = values.filter(|it| it.kind == Kind::Name && !it.lead_is_address());
    let is_shown = |name: &str| scene.showing(name).next().is_some() || scene.is_about(name);
    names.any(|it| it.text.starts_with(char::is_alphabetic) && !is_shown(&it.text))
}
