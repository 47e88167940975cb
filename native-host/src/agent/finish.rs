//! What a deed leaves to do once its control has been used: a question to answer, changes to save.

use super::commit::has_word;
use super::goal::Verb;
use super::scene::Scene;
use crate::rank::overlap::Query;
use crate::rank::words::{is_in, means};
use lopper_protocol::action::Action;
use lopper_protocol::page::{BlockKind, Node, Role};
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Choice, Past, Purpose};

const AGREEING: &str = "ok okay yes confirm да ок подтвердить подтверждаю";
const BUYING: &str = "book reserve buy order checkout закажи забронируй купи оформи";
const REFUSING: &str = "no not keep back never нет назад оставить";
const DOUBTING: &str = "sure confirm review undone уверены подтвердите";
/// More new controls than this are another view, and no question.
const MOST_ANSWERS: usize = 4;

/// The page only asks whether the deed is meant.
pub fn confirm(scene: &Scene) -> Option<Choice> {
    let last = last_deed(scene)?;
    let answered_next =
        scene.parts.get(scene.number + 1).is_some_and(|it| has_word(&it.text, AGREEING));
    let controls = brought_up(scene, last);
    let query = Query::new(&scene.part.text);
    let (mut matcher, verb) = (query.matcher(), query.bits(|it| it.text == scene.part.verb_word));
    let name = |at: &usize| scene.nodes[*at].name.as_str();
    let refuses = |at: &usize| has_word(name(at), REFUSING) || means(name(at), "cancel close");
    // "Cancel" agrees only where the other answer refuses too.
    let others: Vec<usize> = controls.iter().copied().filter(|at| !refuses(at)).collect();
    let agrees = controls.iter().find(|at| has_word(name(at), AGREEING));
    let repeats = controls.iter().find(|at| matcher.hits(name(at)).any() & verb != 0);
    let only = others.first().filter(|_| others.len() == 1 && last.said.contains('?'));
    let at = agrees.or(repeats.filter(|at| !refuses(at) || others.is_empty())).or(only)?;
    let is_about_it = matcher.hits(&last.said).any() & query.telling() != 0
        || has_word(&last.said, DOUBTING)
        || Some(at) == repeats
        || has_word(name(at), "confirm подтвердить");
    let can_refuse = controls.iter().any(|other| other != at && refuses(other));
    let is_question = controls.len() <= MOST_ANSWERS
        && (can_refuse
            || agrees.is_some() && has_word(&scene.text(0..scene.nodes.len()), "sure уверены"))
        && others.iter().filter(|at| matcher.hits(name(at)).any() & verb != 0).count() < 2
        && !controls.iter().any(|&at| scene.nodes[at].role.is_field());
    (is_question && is_about_it && !answered_next).then(|| scene.click(*at, Purpose::Commit))
}

/// Whether a menu, a form or a question that the deed brought up is still open.
pub fn is_pending(scene: &Scene) -> bool {
    let Some(last) = last_deed(scene) else { return false };
    let controls = brought_up(scene, last);
    let is_form = last.aim.purpose == Purpose::Use
        && !scene.has_left(last)
        && controls.iter().any(|&at| scene.nodes[at].is_editable())
        && controls.iter().any(|&at| means(&scene.nodes[at].name, "save submit cancel"));
    let is_menu = controls.iter().any(|&at| scene.within(at, BlockKind::Menu).is_some());
    let waits = is_form || is_menu || open_question(scene).is_some();
    scene.number + 1 == scene.parts.len() && waits
}

/// What a dialog that the deed brought up says, while that is open.
pub fn open_question<'a>(scene: &'a Scene) -> Option<&'a str> {
    let in_front =
        |&at: &usize| scene.page().blocked > 0 || scene.within(at, BlockKind::Dialog).is_some();
    let asks = |past: &&Past| {
        let mut controls = brought_up(scene, past).into_iter().filter(in_front);
        controls.any(|at| scene.nodes[at].is_editable() || past.said.contains('?'))
    };
    last_deed(scene)?;
    scene.achieved(&[Purpose::Use, Purpose::Commit]).rfind(asks).map(|past| past.said.as_str())
}

pub fn is_booking(scene: &Scene) -> bool {
    is_in(BUYING, &scene.part.verb_word)
}

/// A purchase takes more than its first button: the one that the deed led to, and that sends it.
pub fn last_button(scene: &Scene) -> Option<usize> {
    let first = scene.achieved(&[Purpose::Use]).next().filter(|_| is_booking(scene))?;
    let sends = |&(at, node): &(usize, &Node)| {
        node.role != Role::Link
            && scene.is_open(at)
            && scene.is_new_since(first, at)
            && means(&node.name, "submit pay")
    };
    let sent = scene.achieved(&[Purpose::Commit]).any(|it| !means(&it.mark, "search next"));
    scene.page().controls().find(sends).filter(|_| !sent).map(|it| it.0)
}

/// A setting has been changed, and the page keeps it only when told to.
pub fn save(scene: &Scene) -> Option<Choice> {
    let last = scene.history.iter().rfind(|it| it.verdict == Verdict::Ok)?;
    let field = scene
        .locate(last)
        .filter(|&at| scene.nodes[at].role.is_checkable() || scene.nodes[at].role.is_field())?;
    let names_steps = |verb: Verb, word: &str| {
        matches!(verb, Verb::Type | Verb::Set | Verb::Select | Verb::Uncheck)
            || verb == Verb::Use && !word.is_empty()
    };
    let wants_outcome = scene.parts.iter().any(|it| !names_steps(it.verb, &it.verb_word));
    let form = scene.within(field, BlockKind::Form);
    let saves = |&(at, node): &(usize, &Node)| {
        let first = node.name.split(' ').next().unwrap_or_default();
        matches!(node.role, Role::Button | Role::Generic)
            && (means(first, "save") || has_word(first, "update"))
            && scene.is_open(at)
            && scene.outline.namesakes(at).len() == 1
            && (form.is_none() || scene.within(at, BlockKind::Form) == form)
            && (node.name.split(' ').count() == 1
                || has_word(first, "update")
                || has_word(&node.name, "changes settings preferences profile изменения настройки"))
    };
    let (at, _) = scene.page().controls().find(saves)?;
    (wants_outcome
        && last.aim.purpose != Purpose::Commit
        && !matches!(last.action, Action::Press { .. }))
    .then(|| scene.click(at, Purpose::Commit))
}

fn last_deed<'a>(scene: &'a Scene) -> Option<&'a Past> {
    let is_deed =
        matches!(scene.part.verb, Verb::Do | Verb::Change) || scene.part.verb_word.is_empty();
    let last = scene.past.last().copied()?;
    (is_deed
        && scene.part.verb != Verb::Ask
        && matches!(last.aim.purpose, Purpose::Use | Purpose::Commit))
    .then_some(last)
}

/// The step's new controls; on a new page, those of the main part's forms.
fn brought_up(scene: &Scene, past: &Past) -> Vec<usize> {
    let has_left = scene.has_left(past);
    let is_new = |&(at, node): &(usize, &Node)| match has_left {
        true => {
            [BlockKind::Main, BlockKind::Form].iter().all(|&kind| scene.within(at, kind).is_some())
        }
        false => node.document == past.key.0 && past.added.contains(&node.element),
    };
    scene.page().controls().filter(is_new).map(|(at, _)| at).collect()
}
