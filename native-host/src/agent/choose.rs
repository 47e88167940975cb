//! Which control a part of a goal means.

use super::extremes::{extreme, superlative};
use super::goal::{Kind, Value, Verb};
use super::mind::Mind;
use super::scene::{Scene, aim, place, reads_as};
use super::{commit, ways};
use crate::rank::overlap::Query;
use crate::rank::words::{agree, is_in, means, split};
use crate::rank::{self, Match, Ranking};
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::page::{BlockKind, Role, State};
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Aim, Choice, Past, Purpose};

/// The ranker's and the model's scores together must reach this, or nothing fits.
const LEAST_FIT: f32 = 0.37;
/// How much better a control must fit for each one before it that came to nothing.
const SECOND_GUESS: f32 = 0.4;
/// A control that the goal names in full needs this lead to be taken without the model.
const CLEAR_LEAD: f32 = 0.15;

/// A label is about what the goal is about from this cosine on.
const RELATED: f32 = 0.45;

pub fn control(mind: &mut Mind, scene: &Scene) -> Result<Option<Choice>> {
    let text = scene.rest();
    let used = scene.achieved(&[Purpose::Use]).count();
    if used > 0 && Query::new(&text).telling() == 0 && names(scene).is_empty() {
        return Ok(None);
    }
    let wanted = |at: usize| scene.is_open(at) && is_usable(scene, at);
    let mut ranking = rank::by_words(scene.outline, &text, wanted);
    narrow(scene, &mut ranking, mind.options.single);
    let found = match extreme(scene, &ranking.matches).or_else(|| beyond_doubt(scene, &ranking)) {
        Some(found) => {
            mind.note(scene.outline, &ranking.matches[..ranking.matches.len().min(8)]);
            Some(found)
        }
        None => {
            if let Some(choice) = commit::asked_for(scene) {
                return Ok(Some(choice));
            }
            ranking = mind.rank(scene.outline, &text, wanted);
            narrow(scene, &mut ranking, mind.options.single);
            let telling = ranking.query.telling();
            ranking.matches.retain(|found| may_guess(scene, found, telling, mind.options.single));
            let misses = scene
                .past
                .iter()
                .filter(|it| it.aim.purpose == Purpose::Use && it.verdict != Verdict::Ok);
            let further = used.saturating_sub(1) as f32 / 2.0;
            let least = LEAST_FIT + SECOND_GUESS * (misses.count() as f32 + further);
            mind.judge(scene.outline, &text, scene.history, &ranking.matches, least)?
        }
    };
    let only_unfolds = |found: &Match| {
        let names_it = scene.part.names_control();
        let is_named = found.words.own & ranking.query.telling() == ranking.query.telling();
        let is_way = ways::unfolds(scene, found.index)
            || scene.part.verb != Verb::Use
                && ways::leads_on(scene, found.index, false)
                && found.words.own == 0;
        !(mind.options.single || names_it || is_named) && is_way
    };
    Ok(found.map(|found| match only_unfolds(&found) {
        true => scene.click(found.index, Purpose::Explore),
        false => use_control(scene, &ranking.query, &found),
    }))
}

/// A row's name makes any of its controls likely to the model. So one that changes something must
/// itself have a word of the part, or mean it.
fn may_guess(scene: &Scene, found: &Match, telling: u64, single: bool) -> bool {
    let (at, node) = (found.index, &scene.nodes[found.index]);
    let only_looks = matches!(scene.part.verb, Verb::Find | Verb::Type | Verb::Set | Verb::Search);
    let is_said = found.words.own & telling != 0 || telling == 0 || node.name.is_empty();
    let is_meant = found.meaning > RELATED && !only_looks;
    let may_change =
        single || is_said || is_meant || scene.part.names_control() && ways::is_harmless(scene, at);
    let leads_on = ways::leads_on(scene, at, false);
    // A page that can delete, add or edit a thing says so, and "Add" never deletes.
    let (deeds, verb) = ("delete add edit reply", &scene.part.verb_word);
    let is_other_deed =
        means(&node.name, deeds) && !agree(&node.name, verb) && !means(&node.name, "edit");
    let bears = (found.words.own | found.words.near) & telling != 0 || found.meaning > RELATED;
    (!means(verb, deeds) || bears && !is_other_deed)
        && (is_said || leads_on || !ways::undoes(scene, at))
        && (may_change
            || ways::is_harmless(scene, at)
                && (leads_on || !only_looks && scene.outline.namesakes(at).len() == 1))
}

/// After a step that did what was asked: a like control for "all", or one that the step
/// brought up and that the goal's remaining words name.
pub fn follow_up(scene: &Scene) -> Option<Choice> {
    let hovered = |it: &&&Past| scene.part.leads_on && matches!(it.action, Action::Hover { .. });
    if let Some(hover) = scene.past.last().filter(hovered).filter(|it| it.added.is_empty()) {
        return Some(scene.click(scene.target_of(hover)?, Purpose::Use));
    }
    let used = scene
        .past
        .iter()
        .filter(|it| it.aim.purpose == Purpose::Use && it.verdict != Verdict::Failed);
    let used: Vec<&Past> = used.copied().collect();
    let last = *used.last()?;
    // A menu's button may bear the name of an item in it, which is then what is meant.
    let opened_menu = scene.target_of(last).is_some_and(|at| {
        scene.nodes[at].has(State::Expanded)
            && used.len() == 1
            && !scene.part.leads_on
            && !reads_as(&scene.nodes[at].name, &last.aim.words.join(" "))
    });
    let text = if opened_menu { scene.part.text.clone() } else { scene.rest() };
    let mut ranking =
        rank::by_words(scene.outline, &text, |at| scene.is_open(at) && is_usable(scene, at));
    narrow(scene, &mut ranking, false);
    let query = &ranking.query;
    let fits = |found: &&Match| match scene.part.count {
        1 => {
            let named =
                found.words.name.same & query.telling() != 0 && found.words.name.share > 0.7;
            // A list that is drawn anew brings up the other rows' controls, which are not meant.
            let is_another_row_s = !opened_menu
                && split(&scene.nodes[found.index].name)
                    .iter()
                    .all(|it| last.aim.words.contains(it));
            named
                && !is_another_row_s
                && scene.is_new_since(last, found.index)
                && scene.past.last() == Some(&last)
        }
        count => {
            let words = accounted(scene, query, found);
            used.len() < count
                && used[0].aim.words.iter().all(|word| words.contains(word))
                && scene
                    .target_of(used[0])
                    .is_none_or(|at| scene.nodes[at].role == scene.nodes[found.index].role)
                && (!words.is_empty() || scene.nodes[found.index].role.is_checkable())
        }
    };
    ranking.matches.iter().take(50).find(fits).map(|found| use_control(scene, query, found))
}

/// Whether a step's control had all the words that say what the part means.
pub fn was_named(scene: &Scene, past: &Past) -> bool {
    let query = Query::new(&scene.rest());
    let named =
        scene.part.values.iter().filter(|it| it.quoted).any(|it| past.mark.contains(&it.text));
    named || query.having(query.telling()).all(|word| past.aim.words.contains(&word.text))
}

/// A field is not clicked, unless that is all that is asked.
fn is_usable(scene: &Scene, at: usize) -> bool {
    let node = &scene.nodes[at];
    match scene.part.verb {
        Verb::Focus => node.role.is_field(),
        Verb::Uncheck => node.role.is_checkable() || node.role == Role::Button,
        Verb::Use if is_in("click tap нажми кликни", &scene.part.verb_word) => true,
        // In a table, a checkbox only picks its row.
        Verb::Use if node.role == Role::Checkbox && scene.within(at, BlockKind::Row).is_some() => {
            !scene.part.names_control()
        }
        _ => !node.is_editable() && node.options.is_empty(),
    }
}

fn names<'a>(scene: &'a Scene) -> Vec<&'a Value> {
    let all = scene.part.values.iter().filter(|_| scene.part.count > 1);
    let left = scene.values_left().map(|(_, value)| value).filter(|_| scene.part.count == 1);
    all.chain(left).filter(|value| value.kind == Kind::Name).collect()
}

/// Applies what the goal's names demand, and what is known of controls besides their words.
fn narrow(scene: &Scene, ranking: &mut Ranking, single: bool) {
    let Ranking { query, matches, .. } = ranking;
    let verb = query.bits(|word| word.text == scene.part.verb_word);
    let is_deed = matches!(scene.part.verb, Verb::Do | Verb::Change);
    // In "press Save on Invoice 12", the first name is the control's.
    let is_pressed = |name: &Value| {
        let is_first =
            name.lead == scene.part.verb_word && is_in("press click tap hit", &name.lead);
        is_first && scene.part.values.get(1).is_some_and(|next| is_in("on for beside", &next.lead))
    };
    for name in names(scene) {
        let words = split(&name.text);
        let bits = query.bits(|word| words.contains(&word.text) && word.text != "s");
        let covers = |it: &Match| (it.words.own | it.words.near) & bits == bits;
        let (covered, shown) =
            (matches.iter().any(covers), scene.showing(&name.text).next().is_some());
        let is_object = (name.quoted || is_pressed(name))
            && matches!(scene.part.verb, Verb::Use | Verb::Select | Verb::Find);
        matches.retain_mut(|it| {
            let node = &scene.nodes[it.index];
            let exact = f32::from(node.name == name.text) * 0.25
                + f32::from(reads_as(&node.name, &name.text)) * 0.4;
            it.score += exact * if is_object { 1.5 } else { 0.3 };
            let in_a_row = scene.outline.namesakes(it.index).len() > 2
                && scene.outline.scope(it.index).is_some();
            match () {
                () if exact > 0.0 => true,
                () if is_object && node.role.is_checkable() => covers(it),
                () if is_object && bits & query.telling() == 0 => false,
                () if is_object => {
                    it.words.own & bits == bits
                        || (covers(it) && it.words.own & query.telling() != 0)
                }
                () if covers(it)
                    || !(name.quoted || in_a_row || name.text.chars().any(char::is_alphabetic)) =>
                {
                    true
                }
                // Another row's button, or a page that lacks what is named, is never right.
                () if in_a_row && name.text.chars().any(char::is_alphabetic) => false,
                () if !shown && !single && !covered => name.lead_is_address(),
                () => true,
            }
        });
    }
    for found in matches.iter_mut() {
        let node = &scene.nodes[found.index];
        let in_front = scene
            .within(found.index, BlockKind::Dialog)
            .or(scene.within(found.index, BlockKind::Menu));
        let is_new = scene.history.last().is_some_and(|past| past.added.contains(&node.element));
        let ticks =
            is_in("check tick uncheck отметь", &scene.part.verb_word) && node.role.is_checkable();
        found.score += 0.05 * f32::from(in_front.is_some())
            + 0.2 * f32::from(is_new)
            + 0.25 * f32::from(ticks);
        found.score += 0.2 * f32::from(is_deed && found.words.own & verb != 0);
        found.score -= 0.1 * f32::from(node.has(State::Current));
        found.score += 0.1 * f32::from(scene.within(found.index, BlockKind::Main).is_some());
    }
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// The first match, if the goal names it in full and no other comes near.
fn beyond_doubt(scene: &Scene, ranking: &Ranking) -> Option<Match> {
    let (best, telling) = (ranking.matches.first()?, ranking.query.telling());
    let node = &scene.nodes[best.index];
    let quoted = names(scene).iter().any(|name| name.quoted && reads_as(&node.name, &name.text));
    let complete = (best.words.own | best.words.near) & telling == telling && best.words.own != 0;
    let whole =
        best.words.name.share > 0.75 || node.name.is_empty() || best.words.near & telling != 0;
    // "Issues 3" is "Issues" with a count.
    let bare =
        |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ').to_owned();
    let counted = ranking.query.words.iter().any(|word| word.text.ends_with(char::is_numeric));
    let differs =
        |name: &str| if counted { name != node.name } else { bare(name) != bare(&node.name) };
    let rival = ranking.matches.iter().find(|it| differs(&scene.nodes[it.index].name));
    let clear = rival.is_none_or(|rival| best.score - rival.score >= CLEAR_LEAD);
    (clear
        && (quoted
            || (complete
                && whole
                && (telling != 0 || best.words.name.share > 0.75 || ranking.matches.len() == 1))))
        .then_some(*best)
}

/// The verb follows from the control.
fn use_control(scene: &Scene, query: &Query, found: &Match) -> Choice {
    let (node, r#ref) = (&scene.nodes[found.index], place(found.index));
    let action = match scene.part.verb {
        Verb::Hover => Action::Hover { r#ref },
        // A click on an item with a submenu may choose it, where the pointer only opens it.
        _ if scene.part.leads_on && node.role == Role::Menuitem && scene.past.is_empty() => {
            return scene.act(
                Action::Hover { r#ref },
                Aim { words: accounted(scene, query, found), ..aim(Purpose::Use) },
            );
        }
        Verb::Uncheck if node.role.is_checkable() => Action::Uncheck { r#ref },
        _ if node.role.is_checkable() && !node.has(State::Checked) => Action::Check { r#ref },
        Verb::Select if node.role.is_checkable() => Action::Check { r#ref },
        _ => Action::Click { r#ref },
    };
    scene.act(action, Aim { words: accounted(scene, query, found), ..aim(Purpose::Use) })
}

/// The words of the part that using this control takes care of.
fn accounted(scene: &Scene, query: &Query, found: &Match) -> Vec<String> {
    let (node, names) = (&scene.nodes[found.index], names(scene));
    let name_words: Vec<String> = names.iter().flat_map(|name| split(&name.text)).collect();
    let of_names = query.bits(|word| name_words.contains(&word.text));
    let bits = (found.words.own & (query.telling() | of_names)) | (found.words.near & of_names);
    let mut words: Vec<String> = query.having(bits).map(|word| word.text.clone()).collect();
    let opens = found.words.name.same & of_names != 0 && !node.role.is_checkable();
    if opens {
        words.extend(split(&scene.part.subject));
    }
    // A name that the page has only as text says where we are.
    for name in &names {
        let only_text = || scene.showing(&name.text).all(|at| scene.nodes[at].role.is_text());
        if scene.is_about(&name.text) && (!opens || only_text()) && scene.part.count == 1 {
            words.extend(split(&name.text));
        }
    }
    words.extend(superlative(&scene.rest()).map(|(word, _)| word));
    words.dedup();
    words
}
