//! Which value of a goal goes into which field.

use super::goal::date::{self, Date};
use super::goal::{Kind, Value, Verb};
use super::mind::Mind;
use super::scene::{Scene, aim, place as at_node};
use super::shape::{asks_amount, is_amount, number, shape_fit};
use super::{answer, leftover, lists};
use crate::rank::overlap::Query;
use crate::rank::words::{is_in, means, split};
use crate::rank::{self, Match};
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::page::{Node, Role, State};
use lopper_protocol::trace::{Aim, Choice, Purpose};

/// A field's label means what the cue does from this cosine on.
const SAME_MEANING: f32 = 0.5;
/// Two fields closer than this are put to the model.
const CLOSE: f32 = 0.2;

/// The next value that has a place on this page.
pub fn place(mind: &mut Mind, scene: &Scene) -> Result<Option<Choice>> {
    if matches!(scene.part.verb, Verb::Ask | Verb::Hover | Verb::Focus) {
        return Ok(None);
    }
    if let Some(choice) =
        lists::option(scene).or_else(|| lists::item(mind, scene)).or_else(|| again(scene))
    {
        return Ok(Some(choice));
    }
    let mut fits: Vec<(usize, &Value, Vec<Match>)> = Vec::new();
    for (number, value) in scene.values_left().filter(|(_, it)| it.kind != Kind::Item) {
        fits.push((number, value, fields_for(mind, scene, value)));
    }
    for (number, value, fields) in &fits {
        // A field that suits another value better is kept for that one.
        let is_free = |field: &&Match| {
            let mut firsts = fits.iter().filter_map(|other| other.2.first());
            // A list of like things goes into its one field in turn.
            let in_turn = scene.part.verb == Verb::Do
                && fits.iter().all(|it| it.2.len() == 1 && it.1.kind == Kind::Name && it.1.quoted);
            in_turn || !firsts.any(|it| it.index == field.index && it.score > field.score + 0.1)
        };
        let fields: Vec<Match> = fields.iter().filter(is_free).copied().collect();
        let Some(mut best) = fields.first().copied() else { continue };
        let differs = |it: &&Match| scene.nodes[it.index].name != scene.nodes[best.index].name;
        if fields.iter().find(differs).is_some_and(|rival| best.score - rival.score < CLOSE)
            && !value.is_secret()
        {
            let text = if fits.len() == 1 {
                scene.part.text.clone()
            } else {
                format!("{} {}", value.cue, value.text)
            };
            best =
                mind.judge(scene.outline, &text, scene.history, &fields, f32::MIN)?.unwrap_or(best);
        } else {
            mind.note(scene.outline, &fields);
        }
        let text = match value.kind {
            Kind::Described => answer::text_for(mind, scene, &value.text, best.index)?,
            _ => Some(value.text.clone()),
        };
        if let Some(text) = text {
            return Ok(Some(put(scene, best.index, text, Some(*number))));
        }
    }
    match leftover::stated(mind, scene)? {
        None => leftover::place(mind, scene),
        stated => Ok(stated),
    }
}

/// Whether the part may bring a new thing into being, whose name the page cannot yet show.
pub fn may_create(scene: &Scene) -> bool {
    let makes = "write dm message post comment send reply respond answer invite register sign subscribe \
        book order reserve leave log напиши отправь ответь забронируй войди";
    let to_cart = means(&scene.part.text, "cart");
    (means(&scene.part.verb_word, "add") || is_in(makes, &scene.part.verb_word)) && !to_cart
}

/// Whether the field says that it searches, or the button after it does.
pub fn is_search(scene: &Scene, at: usize) -> bool {
    let node = &scene.nodes[at];
    let stands_alone = at == 0 || !scene.nodes[at - 1].role.is_field();
    let button = scene.nodes.get(at + 1).filter(|next| stands_alone && next.role.is_control());
    let is_sent_by = button.is_some_and(|it| means(&it.name, "search") && !it.name.contains(' '));
    let says = |text: &str| {
        means(text, "search") || split(text).iter().any(|word| is_in("filter find", word))
    };
    node.is_editable()
        && (node.role == Role::Searchbox || says(&node.name) || says(&node.hint) || is_sent_by)
}

pub fn put(scene: &Scene, at: usize, text: String, value: Option<usize>) -> Choice {
    let (node, r#ref) = (&scene.nodes[at], at_node(at));
    let old = node.value.as_deref().filter(|_| scene.part.verb == Verb::Change).unwrap_or_default();
    let words = [
        split(old),
        split(&node.name),
        if node.has(State::Secret) { Vec::new() } else { split(&text) },
    ]
    .concat();
    let action = match node.input.as_deref() {
        Some("date") => Action::Fill { r#ref, text: Date::parse(&text).map_or(text, Date::iso) },
        Some("time") => Action::Fill { r#ref, text: date::time(&text).unwrap_or(text) },
        _ if is_amount(&text)
            && (matches!(node.role, Role::Spinbutton | Role::Slider) || asks_amount(node)) =>
        {
            Action::Fill { r#ref, text: number(&text).to_owned() }
        }
        // A read-only field is filled through what a click on it opens.
        _ if node.has(State::Readonly) && Date::parse(&text).is_some() => Action::Click { r#ref },
        _ if node.is_editable() || node.role == Role::Slider => Action::Fill { r#ref, text },
        _ => Action::Select { r#ref, options: vec![text] },
    };
    let purpose =
        if matches!(action, Action::Click { .. }) { Purpose::Explore } else { Purpose::Place };
    scene.act(action, Aim { value, words, ..aim(purpose) })
}

/// The fields that the value may go into, best first.
fn fields_for(mind: &mut Mind, scene: &Scene, value: &Value) -> Vec<Match> {
    let (part, is_date) = (scene.part, Date::parse(&value.text).is_some());
    let searches =
        part.verb == Verb::Search || (value.kind == Kind::Text && means(&value.cue, "search"));
    let is_named = |field: &Node| {
        part.verb == Verb::Type && !field.name.is_empty() && value.cue.contains(&field.name)
    };
    let takes = |at: usize| {
        let node = &scene.nodes[at];
        let is_list =
            matches!(node.role, Role::Combobox | Role::Listbox) && node.options.is_empty();
        let filled = scene
            .history
            .iter()
            .any(|it| it.aim.purpose == Purpose::Place && it.key == (node.document, node.element));
        (node.is_editable()
            || is_list
            || node.role == Role::Slider
            || (is_date && node.role == Role::Textbox))
            && scene.is_open(at)
            && (searches || !is_search(scene, at) || is_named(node))
            && (!filled || part.verb != Verb::Type || !node.name.is_empty())
            && node.input.as_deref() != Some("file")
            && !super::entry::is_another_s(scene, at)
    };
    let count = scene.page().controls().filter(|(at, _)| takes(*at)).count();
    let is_made =
        value.quoted && part.verb == Verb::Do && part.subject.is_empty() && may_create(scene);
    if count == 0
        || (value.kind == Kind::Name && value.cue.is_empty() && !is_made && !is_amount(&value.text))
    {
        return Vec::new();
    }
    let logs_in = means(&part.text, "login") && !value.is_secret();
    let cue = if logs_in { format!("{} username email", value.cue) } else { value.cue.clone() };
    let mut ranking = rank::by_words(scene.outline, &cue, takes);
    let telling = ranking.query.telling();
    if count > 1 && ranking.matches.iter().filter(|it| it.words.own & telling != 0).count() != 1 {
        ranking = mind.rank(scene.outline, &cue, takes);
    }
    let shown = value.kind == Kind::Name && scene.showing(&value.text).next().is_some();
    let verb = ranking.query.bits(|word| word.text == part.verb_word && part.verb != Verb::Search);
    let (head, said) = (Query::new(&value.head), split(&value.cue));
    let begun = scene
        .achieved(&[Purpose::Use, Purpose::Open, Purpose::Place])
        .rfind(|it| !super::places::was_visit(scene, it));
    let is_new = |at: usize| begun.is_some_and(|past| scene.is_new_since(past, at));
    let new = ranking.matches.iter().filter(|it| is_new(it.index)).count();
    ranking.matches.retain_mut(|found| {
        let node = &scene.nodes[found.index];
        let shape = shape_fit(value, node);
        let led = !value.lead.is_empty() && split(&node.name).first() == Some(&value.lead);
        let adjacent = head.matcher().hits(&node.name).any() & head.telling() != 0;
        let empty = node.value.as_deref().is_none_or(str::is_empty) && !node.has(State::Filled);
        let (is_new, is_only_new) = (is_new(found.index), is_new(found.index) && new == 1);
        // "First day" and "Last day" differ only as whole labels.
        let label = split(&node.name);
        let spelled = label.len() > 1 && said.windows(label.len()).any(|run| run == label);
        found.score += shape
            + 0.5 * f32::from(spelled)
            + 0.6 * f32::from(led || adjacent)
            + 0.1 * f32::from(is_new)
            + 0.5 * f32::from(searches && is_search(scene, found.index))
            + f32::from(empty) * if value.kind == Kind::Described { 2.0 } else { 0.03 };
        let labelled = led
            || shape > 0.0
            || found.words.own & telling & !verb != 0
            || (found.words.near & telling & !verb != 0 && scene.entry_of(found.index).is_some())
            || found.meaning
                > if node.role == Role::Slider { SAME_MEANING * 0.6 } else { SAME_MEANING };
        let names_other = scene.nodes[found.index].name.len() > 2 && part.verb != Verb::Type;
        let mut others = scene.values_left().filter(|(_, it)| it.kind == Kind::Name && it.quoted);
        let holds_old = others.clone().any(|(_, old)| node.value.as_ref() == Some(&old.text));
        found.score += f32::from(holds_old);
        let allowed = match (value.kind, part.verb) {
            // What a field holds is overwritten only where the goal names that field.
            (_, Verb::Do | Verb::Change)
                if !empty
                    && (part.verb == Verb::Do
                        || !is_only_new && count > 1 && !holds_old && !labelled)
                    && node.is_editable()
                    && shape <= 0.0
                    && !led
                    && found.words.name.any() & telling == 0 =>
            {
                false
            }
            // To delete or pin something is never to write it.
            (_, Verb::Do)
                if begun.is_none() && means(&part.verb_word, "delete cancel favorite pin") =>
            {
                false
            }
            // "Rename X to Y" is typed only where X stands.
            (Kind::Name, Verb::Change) if value.quoted => false,
            // A list holds what there is already, so it takes a text only if the goal names it.
            _ if !node.is_editable() && part.verb == Verb::Do && !is_date => {
                found.words.name.any() & telling & !verb != 0
            }
            // "Full name" is not changed in an empty "Company name".
            (_, Verb::Change)
                if others.clone().next().is_none() && empty && found.words.name.any() != 0 =>
            {
                found.words.name.share > 0.6
                    || (telling & !verb) & !(found.words.own | found.words.near) == 0
            }
            (_, Verb::Change) if others.next().is_some() => holds_old || is_new,
            _ if node.has(State::Multiline) && means(&value.head, "title name") => {
                labelled && adjacent
            }
            (Kind::Name, Verb::Use | Verb::Find) => (led || adjacent || shape > 0.0) && !shown,
            (Kind::Name, Verb::Select | Verb::Uncheck) => {
                labelled && (!shown || is_date || node.role != Role::Textbox)
            }
            (Kind::Name, _) if shown && !(led || adjacent) => {
                begun.is_some() && value.lead_is_address() && labelled
            }
            (Kind::Name, Verb::Do) => {
                labelled
                    || (empty
                        && (is_new
                            && (value.quoted
                                || is_only_new && may_create(scene)
                                || value.lead_is_address())
                            || (may_create(scene) && count == 1)))
            }
            (Kind::Name, _) => labelled,
            (_, Verb::Search) => {
                labelled || is_search(scene, found.index) || count == 1 && node.name.is_empty()
            }
            (_, Verb::Do) => {
                labelled || is_new || (count == 1 && may_create(scene) && !names_first(scene))
            }
            (_, _) => {
                labelled
                    || telling & !verb == 0
                    || (!names_other && count == 1)
                    || is_new
                    || node.name.is_empty()
            }
        };
        // What is no secret goes into a secret field only where the goal says so.
        allowed && shape > -1.0 && (shape >= 0.0 || labelled || !node.has(State::Secret))
    });
    ranking.matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    ranking.matches
}

/// Whether the part names something on the page that has not been opened yet.
fn names_first(scene: &Scene) -> bool {
    let mut names = scene.values_left().filter(|(_, it)| it.kind == Kind::Name);
    names.any(|(_, name)| scene.showing(&name.text).any(|at| scene.nodes[at].role.is_control()))
}

/// The value just typed goes in once more: for "both fields", or where a form wants it repeated.
fn again(scene: &Scene) -> Option<Choice> {
    let last = scene
        .achieved(&[Purpose::Place])
        .next_back()
        .filter(|last| scene.past.last() == Some(last))?;
    let (number, filled) = (last.aim.value?, scene.target_of(last)?);
    let value = scene
        .part
        .values
        .get(number)
        .filter(|it| it.kind != Kind::Described && scene.nodes[filled].is_editable())?;
    let repeats = "confirm confirmation verify repeat retype again повторите подтверждение";
    let next = (filled + 1..scene.nodes.len())
        .find(|&at| scene.nodes[at].is_editable() && scene.is_open(at))?;
    let node = &scene.nodes[next];
    let asked = split(&node.name).iter().any(|word| is_in(repeats, word))
        && node.input == scene.nodes[filled].input;
    let all = scene.part.count > 1 && scene.part.values.len() == 1 && scene.part.verb == Verb::Type;
    (asked || all).then(|| put(scene, next, value.text.clone(), Some(number)))
}
