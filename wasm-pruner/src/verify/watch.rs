//! Listens to the page: its mutations, and what the stand-ins in its main world report.

use super::activity::{Activity, Awaited, Cause, held_by};
use super::rhythm::{self, Habit};
use crate::dom::{self, Flat, Loose};
use crate::see::{name, role::Tag, secrets};
use js_sys::{Array, Function};
use lopper_protocol::content::{Notice, Rest};
use lopper_protocol::outline::shorten;
use lopper_protocol::page::Role;
use serde::Deserialize;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, MutationObserver, MutationObserverInit, MutationRecord, Node};

/// Of one batch of mutations, while no action is under way and while one is.
const MOST_RECORDS: (usize, usize) = (200, 1000);
const MOST_NODES_OF_A_RECORD: usize = 100;
const MOST_STYLES: usize = 200;
/// A timer this short only puts the action's work off, and is no carousel's.
const SHORT_TIMER_MS: f64 = 100.0;
/// How long ago an answer may have come by the time that the host tells of it.
const TOLD_LATE_MS: f64 = 150.0;
/// How long a frame has to act on a message that the action sent it.
const MESSAGE_MS: f64 = 300.0;
const DOWNLOAD_MS: f64 = 3000.0;

/// What the stand-ins report.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Report {
    Dialog {
        kind: String,
        text: String,
        accepted: bool,
    },
    Open {
        url: String,
    },
    Awaited {
        id: String,
        ms: Option<f64>,
    },
    Dropped {
        id: String,
    },
    Entered {
        id: String,
    },
    Left {},
    HandedOn {
        ms: f64,
    },
    /// The page is about to call `focus` or `blur`, or has done so.
    Focusing {
        done: bool,
    },
}

thread_local! {
    static OBSERVER: MutationObserver = {
        let callback = Closure::<dyn Fn(Array)>::new(|records: Array| take_in(&records));
        MutationObserver::new(callback.into_js_value().unchecked_ref()).unwrap_throw()
    };
    static LISTENER: Function =
        Closure::<dyn Fn(Event)>::new(|event: Event| hear(&event)).into_js_value().unchecked_into();
    static WATCHED_SINCE: f64 = {
        listen("addEventListener", &["scroll"]);
        dom::now()
    };
    static ACTIVITY: RefCell<Option<Activity>> = const { RefCell::new(None) };
}

pub fn observe(root: &Node) {
    WATCHED_SINCE.with(|_| ());
    let options = MutationObserverInit::new();
    for option in ["subtree", "childList", "characterData", "attributes", "attributeOldValue"] {
        options.put(option, true);
    }
    OBSERVER.with(|observer| drop(observer.observe_with_options(root, &options)));
}

pub fn begin(channel: &str, target: Option<Element>, fields: Vec<Element>) {
    end();
    let mut activity = Activity::default();
    (activity.channel, activity.target) = (channel.to_owned(), target);
    activity.hidden = dom::document().hidden();
    activity.watched_since = WATCHED_SINCE.with(|since| *since);
    activity.fields = fields.into_iter().map(|field| (field.clone(), held_by(&field))).collect();
    ACTIVITY.set(Some(activity));
    listen("addEventListener", &[channel, "invalid", "message"]);
}

/// Ends the action under way, and hands over its record.
pub fn end() -> Option<Activity> {
    drain();
    tell("over");
    let activity = ACTIVITY.take()?;
    listen("removeEventListener", &[&activity.channel, "invalid", "message"]);
    for (at, trace) in activity.traces.iter().enumerate() {
        if activity.cause(at) == Cause::Likely {
            rhythm::acquit(&trace.place);
        }
    }
    Some(activity)
}

pub fn start_of_task() {
    tell("tick");
    drain();
    with(|activity| {
        activity.running.push(true);
        (activity.acted_in, activity.in_deed) = (true, true);
    });
    tell("acting");
}

pub fn end_of_task() {
    if with(|activity| std::mem::take(&mut activity.in_deed)) {
        drain();
        with(|activity| {
            activity.pause(dom::now());
            activity.acted = Some(dom::now());
        });
        tell("acted");
    }
}

pub fn notice(notice: Notice) {
    with(|activity| activity.notice(notice));
}

/// The browser tells of a download only once the server has answered.
pub fn await_download() {
    with(|activity| activity.handed_on(DOWNLOAD_MS, dom::now()));
}

/// What must reach the host even if the page is replaced before it is verified.
pub fn urgent_notices() -> Vec<Notice> {
    with(|activity| activity.notices.clone())
}

/// How an element looks under the pointer is no effect of the click or the drag that follows.
pub fn before_press() {
    drain();
    with(|activity| {
        activity.styles.clear();
        activity.pressed = true;
    });
}

pub fn rest(judged: bool, answered: bool) -> Rest {
    tell("tick");
    drain();
    with(|activity| {
        if answered {
            activity.answered(TOLD_LATE_MS, dom::now());
        }
        activity.rest(judged, dom::now())
    })
}

fn with<T: Default>(use_it: impl FnOnce(&mut Activity) -> T) -> T {
    ACTIVITY.with_borrow_mut(|activity| activity.as_mut().map(use_it)).unwrap_or_default()
}

fn drain() {
    take_in(&OBSERVER.with(MutationObserver::take_records));
    with(|activity| activity.poll_fields(dom::now()));
}

fn take_in(records: &Array) {
    let (now, idle) = (dom::now(), ACTIVITY.with_borrow(Option::is_none));
    let own = with(|activity| !activity.running.is_empty());
    let most = if idle { MOST_RECORDS.0 } else { MOST_RECORDS.1 };
    let mut unasked = Vec::new();
    for record in records.iter().take(most).map(MutationRecord::from) {
        let Some(node) = record.target() else { continue };
        let element = match node.node_type() {
            Node::ELEMENT_NODE => Some(node.unchecked_into::<Element>()),
            _ => node.parent_element().or_else(|| node.element("host")),
        };
        let Some(element) = element.filter(|element| !element.is("head,head *")) else { continue };
        if record.attribute_name().is_some_and(|name| name == "type")
            && record.old_value().is_some_and(|old| old == "password")
        {
            secrets::mark(&element);
        }
        let credited = with(|activity| {
            let before = activity.credited;
            trace(activity, &element, &record, now);
            activity.credited > before
        });
        if !own {
            unasked.push((element, record, credited));
        }
    }
    // Only now, so that each element is judged by its habit before this batch.
    for (element, record, credited) in unasked {
        rhythm::note(&element, now, !credited);
        let added = record.added_nodes().items::<Node>();
        added.iter().take(8).for_each(|node| rhythm::hand_down(&element, node));
    }
}

fn trace(activity: &mut Activity, element: &Element, record: &MutationRecord, now: f64) {
    if let Some(name) = record.attribute_name() {
        let old = record.old_value();
        let is_state = matches!(name.as_str(), "hidden" | "open") || name.starts_with("aria-");
        if old != element.get_attribute(&name) {
            activity.trace(element, element, is_state, now);
        }
        // The first record has the value to compare with, also if it is taken off and put back.
        let known = activity.styles.iter().any(|(at, known, _)| at == element && *known == name);
        if !is_state && !known && activity.styles.len() < MOST_STYLES {
            activity.styles.push((element.clone(), name, old.unwrap_or_default()));
        }
        return;
    }
    let (added, removed) = (record.added_nodes().items::<Node>(), record.removed_nodes().items());
    let mut nodes = added.iter().chain(&removed).take(MOST_NODES_OF_A_RECORD).cloned().peekable();
    let written = added.first().cloned().or_else(|| record.target().filter(|_| removed.is_empty()));
    if nodes.peek().is_none() {
        activity.trace(element, element, true, now);
    }
    for node in nodes {
        match node.node_type() {
            // An empty element is a ripple or a backdrop, and no content.
            Node::ELEMENT_NODE => {
                let content = !node.text_content().unwrap_or_default().is_empty();
                activity.trace(node.unchecked_ref(), element, content, now)
            }
            Node::TEXT_NODE => activity.trace(element, element, true, now),
            _ => {}
        }
    }
    if let Some(node) = written.filter(|_| !activity.running.is_empty() && activity.texts.len() < 4)
    {
        let seen = match node.node_type() {
            Node::ELEMENT_NODE => Some(node.unchecked_ref::<Element>()),
            _ => Some(element).filter(|element| element.first_element_child().is_none()),
        };
        let text = seen.filter(|at| at.is_seen() && !at.is(":read-write")).map(name::shown_text);
        activity.texts.extend(text.filter(|text| !text.is_empty()));
    }
}

fn listen(method: &str, kinds: &[&str]) {
    let listener = LISTENER.with(Clone::clone);
    for &kind in kinds {
        dom::window().invoke(method, &[kind.into(), listener.clone().into(), true.into()]);
    }
}

fn tell(what: &str) {
    let channel = with(|activity| activity.channel.clone());
    if !channel.is_empty() {
        let event = dom::construct("Event", &[format!("{channel}-{what}").into()]);
        let _ = dom::window().dispatch_event(event.unchecked_ref());
    }
}

fn hear(event: &Event) {
    let now = dom::now();
    match (event.type_().as_str(), event.element("target")) {
        ("invalid", Some(field)) => hear_invalid(&field),
        ("scroll", Some(pane)) => hear_scroll(pane, now),
        ("message", _) => with(|activity| {
            if activity.is_prompt(now) {
                activity.handed_on(MESSAGE_MS, now);
            }
        }),
        _ => {
            if let Ok(report) = serde_json::from_str(&event.string("detail")) {
                hear_report(report, now);
            }
        }
    }
}

fn hear_report(report: Report, now: f64) {
    match report {
        Report::Entered { .. } | Report::Left {} => drain(),
        Report::Focusing { done } => return crate::act::focus::page_moves(done),
        _ => {}
    }
    with(|activity| match report {
        Report::Dialog { kind, text, accepted } => {
            activity.notice(Notice::Dialog { kind: words(&kind), text: words(&text), accepted })
        }
        Report::Open { url } => activity.notice(Notice::Open { url }),
        Report::Awaited { id, ms } => {
            activity.awaited.push(Awaited { id, timer: ms.map(|ms| (ms, now + ms)) })
        }
        Report::Dropped { id } => activity.awaited.retain(|awaited| awaited.id != id),
        Report::Entered { id } => {
            let awaited = activity.awaited.extract_if(.., |awaited| awaited.id == id).next();
            let timer = awaited.map(|awaited| awaited.timer);
            if timer == Some(None) {
                activity.answered(0.0, now);
            }
            let sure = timer.is_some_and(|timer| timer.is_none_or(|(ms, _)| ms < SHORT_TIMER_MS));
            activity.running.push(sure);
        }
        Report::Left {} => activity.pause(now),
        Report::HandedOn { ms } => activity.handed_on(ms, now),
        Report::Focusing { .. } => {}
    });
}

/// A pane that begins to scroll right after the action is waited for until it stops.
fn hear_scroll(target: Element, now: f64) {
    let is_pane = target.node_type() == Node::ELEMENT_NODE;
    let Some(pane) = is_pane.then_some(target).or_else(|| dom::document().document_element())
    else {
        return;
    };
    let credited = with(|activity| {
        let begins = activity.acted_in
            && activity.is_prompt(now)
            && rhythm::habit(&pane, now) != Habit::Moving
            && !pane.is(":read-write");
        let credited = begins || activity.panes.contains(&pane);
        if credited {
            activity.scrolled(&pane, now);
        }
        credited
    });
    if !credited && is_pane {
        rhythm::note(&pane, now, false);
    }
}

fn hear_invalid(field: &Element) {
    // Pages also ask `checkValidity` as the user types, which shows nothing.
    let in_task = with(|activity| !activity.running.is_empty());
    if !field.is(":user-invalid") || (dom::focused().as_ref() == Some(field) && !in_task) {
        return;
    }
    let tag = Tag::of(field);
    let message = match secrets::is_secret(&tag) {
        true => "not valid".into(),
        false => words(&field.string("validationMessage")),
    };
    notice(Notice::Invalid { field: words(&name::of(&tag, Role::Textbox).text), message });
}

pub fn words(text: &str) -> String {
    shorten(&secrets::scrubbed(&name::clean(text)), 300)
}
