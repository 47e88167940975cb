//! Sending a form that has been filled in, confirming, and noticing a refusal.

use super::fields;
use super::goal::{Kind, Part, Verb};
use super::scene::{Scene, aim, place};
use crate::rank::overlap::Query;
use crate::rank::words::{agree, is_in, means, split};
use lopper_protocol::action::Action;
use lopper_protocol::outline::shorten;
use lopper_protocol::page::{BlockKind, Node, Role, State};
use lopper_protocol::report::Verdict;
use lopper_protocol::trace::{Choice, Past, Purpose};

const SENDING: &str = "submit save search login register add";
const AGREEING: &str = "ok okay yes confirm go continue done post publish update да ок подтвердить \
    продолжить готово";
const REFUSALS: &str = "invalid incorrect wrong failed error denied unable required must cannot missing \
    ошибка неверный неверное неправильный обязательно введите укажите заполните нельзя";

const REPORTS: &str = "now new set sent done ready way live success successfully thank thanks";

/// The step that finishes what the last one began, if one is owed.
pub fn next(scene: &Scene) -> Option<Choice> {
    super::finish::confirm(scene).or_else(|| {
        let filling = [Purpose::Place, Purpose::Assist];
        let last = scene
            .achieved(&[Purpose::Use, Purpose::Place, Purpose::Assist, Purpose::Commit])
            .next_back()?;
        let ticked = matches!(last.action, Action::Check { .. } | Action::Uncheck { .. });
        let (typed, since) =
            last_typed(scene).filter(|_| filling.contains(&last.aim.purpose) || ticked)?;
        let field = scene.target_of(typed)?;
        let sends = |part: &Part| matches!(part.verb, Verb::Do | Verb::Search | Verb::Change);
        // Picking a suggestion for a lone field is as far as a person would go before sending.
        let completed = last.aim.purpose == Purpose::Assist
            && scene.parts.len() == 1
            && scene.page().controls().filter(|(_, node)| node.role.is_field()).count() == 1;
        if !completed && !scene.parts[since..=scene.number].iter().any(sends) {
            return None;
        }
        let button = button(scene, field);
        let goes_on = scene.parts.get(scene.number + 1).is_some_and(|next| match next.verb {
            Verb::Type | Verb::Set | Verb::Select | Verb::Uncheck => {
                scene.part.verb != Verb::Search && !means(&scene.part.text, "login")
            }
            Verb::Use | Verb::Do => {
                let query = Query::new(&next.text);
                let names = |at: usize| {
                    let named = query.matcher().hits(&scene.nodes[at].name).same & query.telling();
                    named == query.telling()
                        || named != 0 && next.values.is_empty() && next.verb == Verb::Do
                };
                is_sending(next)
                    || super::gestures::key(next).is_some()
                    || button.is_some_and(names)
            }
            _ => false,
        });
        let unplaced = scene.values_left().any(|(_, value)| {
            let is_unseen = value.text.starts_with(char::is_uppercase)
                && scene.showing(&value.text).next().is_none();
            value.kind != Kind::Name || is_unseen && !value.quoted && fields::may_create(scene)
        });
        let leads_on = button.is_some_and(|at| {
            means(&scene.nodes[at].name, "next") || has_word(&scene.nodes[at].name, "continue")
        });
        if goes_on || (unplaced && !leads_on) {
            return None;
        }
        send(scene, field, button)
    })
}

/// For a part such as "submit" or "log in" after fields: the form's button, whatever its name.
pub fn asked_for(scene: &Scene) -> Option<Choice> {
    let field = scene.target_of(last_typed(scene)?.0).filter(|_| is_sending(scene.part))?;
    send(scene, field, button(scene, field))
}

/// What the page said against the last step, if it turned a form down.
pub fn refusal(scene: &Scene) -> Option<String> {
    let last = scene
        .past
        .last()
        .filter(|last| matches!(last.aim.purpose, Purpose::Commit | Purpose::Use))
        .filter(|last| matches!(last.action, Action::Click { .. } | Action::Press { .. }))?;
    // A short new line that tells the user what to do is a complaint.
    let first = last.said.split(' ').next().unwrap_or_default();
    let complains = has_word(first, "please select choose enter выберите введите укажите")
        || has_word(&last.said, "найден");
    if complains
        && last.added.is_empty()
        && last.said.len() < 100
        && last.verdict == Verdict::Ok
        && !scene.has_left(last)
        && scene.part.verb == Verb::Do
    {
        return Some(format!("the page refused: {}", last.said));
    }
    let before = scene.history.iter().rev().nth(1).filter(|it| it.aim.purpose == Purpose::Place)?;
    let invalid = scene.target_of(before).is_some_and(|at| scene.nodes[at].has(State::Invalid));
    let alerts = scene.alerts();
    // A server that turns a form down sends it back as it was filled in, with the fault marked.
    let kept = |node: &Node| matches!(&before.action, Action::Fill { text, .. } if node.value.as_ref() == Some(text));
    let marked =
        scene.nodes.iter().find(|node| node.has(State::Invalid) && node.document != last.key.0);
    if let Some(field) = marked.filter(|_| scene.nodes.iter().any(kept)) {
        return Some(format!(
            "the page refused what is in {:?}. {}",
            field.name,
            shorten(&alerts, 200)
        ));
    }
    let typed = scene.parts.iter().any(|part| has_word(&part.text, REFUSALS));
    let logging_in =
        scene.parts.iter().flat_map(|part| &part.values).any(|value| value.is_secret());
    let still_asks = logging_in
        && scene.nodes.iter().any(|node| node.has(State::Secret) && node.document != last.key.0);
    let stays = scene.target_of(before).is_some();
    let said = [&alerts, &last.said].into_iter().find(|text| {
        has_word(text, REFUSALS)
            && !text.starts_with(['+', '~'])
            && !typed
            && (stays || still_asks || *text == &alerts)
    });
    let said = said.or((stays && faults_a_field(scene, last)).then_some(&alerts));
    let said = said.or((invalid && last.verdict != Verdict::Ok).then_some(&last.said))?;
    Some(format!("the page refused: {}", shorten(said, 200)))
}

/// Whether the step brought up an alert that names a field and reports nothing done.
fn faults_a_field(scene: &Scene, last: &Past) -> bool {
    let alerts = scene.alerts();
    let words = split(&alerts);
    let is_named = |node: &Node| {
        let label = split(&node.name);
        node.is_editable() && !label.is_empty() && words.windows(label.len()).any(|it| it == label)
    };
    let reports = words.iter().any(|it| it.ends_with("ed") || is_in(REPORTS, it));
    let is_english = alerts.is_ascii() && has_word(&alerts, "is are should");
    is_english && !reports && last.said.contains(&alerts) && scene.nodes.iter().any(is_named)
}

pub fn has_word(text: &str, list: &str) -> bool {
    split(text).iter().any(|word| is_in(list, word))
}

fn is_sending(part: &Part) -> bool {
    let query = Query::new(&part.text);
    let mut words =
        query.having(query.telling()).filter(|word| !is_in("form форму changes", &word.text));
    part.values.iter().all(|it| it.kind == Kind::Name)
        && means(&part.text, SENDING)
        && words.all(|word| means(&word.text, SENDING))
}

/// The last field that was filled and not yet sent, and the part with which the filling began.
fn last_typed<'a>(scene: &'a Scene) -> Option<(&'a Past, usize)> {
    let sent = |past: &&Past| {
        let pressed = matches!(past.action, Action::Click { .. } | Action::Press { .. });
        past.verdict == Verdict::Ok
            && pressed
            && matches!(past.aim.purpose, Purpose::Commit | Purpose::Use)
    };
    let unsent = scene.history.iter().rev().take_while(|past| !sent(past));
    let filled: Vec<&Past> = unsent
        .filter(|it| {
            it.verdict == Verdict::Ok && it.aim.value.is_some() || it.aim.purpose == Purpose::Place
        })
        .collect();
    let present = filled
        .iter()
        .find(|past| past.aim.purpose != Purpose::Assist && scene.target_of(past).is_some())?;
    Some((present, filled.last()?.aim.part))
}

fn send(scene: &Scene, field: usize, button: Option<usize>) -> Option<Choice> {
    // What may have been sent without a sign of it is not sent again.
    if scene.past.iter().any(|it| {
        it.aim.purpose == Purpose::Commit
            && it.verdict == Verdict::NoEffect
            && matches!(it.action, Action::Click { .. })
    }) {
        return None;
    }
    let node = &scene.nodes[field];
    let tried =
        scene.past.iter().rev().take_while(|past| past.aim.purpose == Purpose::Commit).count();
    let enter = node.is_editable()
        && !node.has(State::Multiline)
        && (tried == 0 || scene.part.verb == Verb::Search);
    let pressed = scene.past.last().is_some_and(|last| matches!(last.action, Action::Press { .. }));
    let action = match button {
        Some(at) if tried == 0 || pressed => Action::Click { r#ref: place(at) },
        _ if enter && !pressed => Action::Press { key: "Enter".into(), r#ref: Some(place(field)) },
        _ => return None,
    };
    Some(scene.act(action, aim(Purpose::Commit)))
}

/// The button that sends the field's form: the likeliest in the smallest block that has one.
fn button(scene: &Scene, field: usize) -> Option<usize> {
    let leads = scene.part.values.iter().map(|it| it.head.as_str());
    let query =
        Query::new(&leads.chain([scene.part.verb_word.as_str()]).collect::<Vec<_>>().join(" "));
    let searches = fields::is_search(scene, field);
    let worth = |at: usize| {
        let node = &scene.nodes[at];
        let text = format!("{} {}", node.name, node.hint);
        let wanted = if searches { "search submit" } else { SENDING };
        let says = means(&text, wanted) || has_word(&text, AGREEING) || means(&node.name, "next");
        let backs_out = means(&node.name, "cancel close previous delete")
            || has_word(&node.name, "reset clear preview show forgot");
        let submits = node.input.as_deref() == Some("submit");
        let named = query.matcher().hits(&text).any() != 0
            || !node.name.contains(' ') && agree(&node.name, &scene.nodes[field].name);
        let backs_out = backs_out
            || !node.name.contains(' ')
                && node.name.ends_with("ed")
                && !has_word(&node.name, "proceed");
        let presses = matches!(node.role, Role::Button | Role::Generic)
            || (node.role == Role::Link && says && node.name.len() < 12);
        let backs_out =
            backs_out || (scene.part.verb == Verb::Change && means(&node.name, "search"));
        let is_menu = node.has(State::Collapsed) || node.has(State::Expanded);
        (presses && scene.is_open(at) && !backs_out && !is_menu && (says || submits || named)).then(
            || {
                4 * i32::from(submits)
                    + 2 * i32::from(says)
                    + i32::from(named)
                    + 2 * i32::from(at > field)
                    + 2 * i32::from(node.role == Role::Button)
            },
        )
    };
    let form = scene
        .page()
        .enclosing(&scene.nodes[field], |it| matches!(it, BlockKind::Form | BlockKind::Dialog));
    for block in scene.page().ancestors(scene.nodes[field].block) {
        let range = scene.outline.range(block);
        if form.is_some_and(|form| form != block) {
            continue;
        }
        if form.is_none() && range.len() > if searches { 6 } else { 40 } {
            break;
        }
        let best = range
            .filter_map(|at| Some((worth(at)?, std::cmp::Reverse(at.abs_diff(field)), at)))
            .max();
        if best.is_some() {
            return best.map(|best| best.2);
        }
    }
    None
}
