//! Watches the page's mutations, to learn what moves by itself and what an action set off.

use crate::dom::{self, Flat, Loose};
use crate::see::{Sight, name, role::Tag, secrets};
use js_sys::{Array, WeakMap};
use lopper_protocol::content::Notice;
use lopper_protocol::outline::shorten;
use lopper_protocol::page::Role;
use serde::Deserialize;
use std::cell::{Cell, RefCell};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, MutationObserver, MutationObserverInit, MutationRecord, Node};

/// The page is at rest this long after its last change.
const QUIET_MS: f64 = 120.0;
/// An action that shows no effect is given this long to show one.
const PATIENCE_MS: f64 = 350.0;
/// A change this soon after an action is taken to be its effect.
const PROMPT_MS: f64 = 50.0;
/// A late change with no sign of a cause is watched this long, to see whether it repeats.
const REPEAT_MS: f64 = 1100.0;
/// Mutations closer together than this are one burst.
const BURST_MS: f64 = 70.0;
/// An element that has been still this long no longer counts as moving.
const FORGET_MS: f64 = 15_000.0;
/// Longer timers are waited for only while the action has shown no effect.
const SHORT_TIMER_MS: f64 = 400.0;
const MOST_RECORDS: usize = 200;
/// More than any period that is remembered.
const PERIODS: f64 = 16_384.0;

/// What the stand-ins in the page's main world report.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Report {
    Dialog { kind: String, text: String, accepted: bool },
    Open { url: String },
    Timer { id: u32, ms: f64 },
    Fired { id: u32 },
}

#[derive(Default)]
struct Activity {
    channel: String,
    /// When the last deed's task ended.
    acted: f64,
    /// When something last changed that does not move by itself.
    stirred: Option<f64>,
    /// The page reacted at once, or set a timer: later changes have a cause.
    sign: bool,
    timers: Vec<(u32, f64)>,
    notices: Vec<Notice>,
    /// Elements that changed in the action's own task, which is no coincidence.
    touched: Vec<Element>,
    /// Attributes that changed, with what they were.
    styles: Vec<(Element, String, String)>,
    wrote: bool,
}

thread_local! {
    static OBSERVER: MutationObserver = MutationObserver::new(Closure::<dyn Fn(Array)>::new(|records: Array| take_in(&records)).into_js_value().unchecked_ref()).unwrap_throw();
    static LISTENER: js_sys::Function = Closure::<dyn Fn(Event)>::new(|event: Event| hear(&event)).into_js_value().unchecked_into();
    /// The [`Beat`] of each element that changed unasked.
    static MOVING: WeakMap = WeakMap::new();
    static ACTIVITY: RefCell<Option<Activity>> = const { RefCell::new(None) };
    static IN_TASK: Cell<bool> = const { Cell::new(false) };
}

pub fn observe(root: &Node) {
    let options = MutationObserverInit::new();
    for option in ["subtree", "childList", "characterData", "attributes", "attributeOldValue"] {
        options.put(option, true);
    }
    OBSERVER.with(|observer| drop(observer.observe_with_options(root, &options)));
}

pub fn begin(channel: &str) {
    end();
    ACTIVITY.set(Some(Activity {
        channel: channel.to_owned(),
        acted: dom::now(),
        ..Activity::default()
    }));
    listen("addEventListener", channel);
}

pub fn end() {
    drain();
    if let Some(activity) = ACTIVITY.take() {
        tell(&activity.channel, "over");
        listen("removeEventListener", &activity.channel);
    }
}

pub fn start_of_task() {
    drain();
    IN_TASK.set(true);
    tell(&with(|activity| activity.channel.clone()), "acting");
}

pub fn end_of_task() {
    if IN_TASK.get() {
        drain();
        IN_TASK.set(false);
        with(|activity| activity.acted = dom::now());
        tell(&with(|activity| activity.channel.clone()), "acted");
    }
}

pub fn notice(notice: Notice) {
    with(|activity| {
        activity.sign = true;
        activity.stirred = Some(dom::now());
        if activity.notices.len() < 8 && !activity.notices.contains(&notice) {
            activity.notices.push(notice);
        }
    });
}

pub fn take_notices() -> Vec<Notice> {
    with(|activity| std::mem::take(&mut activity.notices))
}

/// How an element looks under the pointer is no effect of the click that follows.
pub fn forget_styles() {
    drain();
    with(|activity| activity.styles.clear());
}

/// How many more milliseconds to wait. `judged` says that the action has a postcondition.
pub fn rest(judged: bool, requested: bool) -> u32 {
    drain();
    let (now, animating) = (dom::now(), animations());
    let until = with(|activity| {
        activity.sign |= requested;
        let explained = activity.sign || judged;
        let longest = if activity.wrote || judged { SHORT_TIMER_MS } else { f64::MAX };
        let timed = activity.timers.iter().any(|&(_, ms)| ms <= longest);
        let quiet = match activity.stirred {
            Some(at) if explained => at.max(activity.acted) + QUIET_MS,
            Some(_) => activity.acted + REPEAT_MS,
            None => activity.acted + if judged { QUIET_MS } else { PATIENCE_MS },
        };
        let patience = if activity.wrote || judged || !activity.notices.is_empty() {
            0.0
        } else {
            activity.acted + PATIENCE_MS
        };
        let busy = timed || (animating && now < activity.acted + 1000.0);
        quiet.max(patience).max(if busy { now + 25.0 } else { 0.0 })
    });
    (until - now).ceil().max(0.0) as u32
}

/// Whether a node's change is one that the page would have made anyway.
pub fn is_noise(sight: &Sight, node: usize, target: Option<&Element>) -> bool {
    let (sign, touched) = with(|activity| (activity.sign, activity.touched.clone()));
    let is_text = sight.page.nodes[node].role.is_text();
    for (depth, at) in sight.lineage(node).enumerate() {
        let element = &sight.trail[at as usize].0;
        let holds_target = || target.is_some_and(|target| element.holds(target));
        if touched.contains(element) && !(depth > 0 && holds_target()) {
            return false;
        }
        // Something astir around the target says nothing of all that it holds.
        if bursts(element) > u32::from(sign)
            && ((depth == 0 && is_text) || !(holds_target() || element.is("html,body")))
        {
            return true;
        }
    }
    false
}

/// Whether the action left a class, a style or a source changed.
pub fn restyled() -> bool {
    let passing = |word: &&str| {
        !["focus", "hover", "ripple", "touched", "pressed", "clicked", "waves"]
            .iter()
            .any(|part| word.to_lowercase().contains(part))
    };
    let differs = |(element, attribute, old): &(Element, String, String)| {
        let words = |text: &str| {
            text.split_whitespace()
                .filter(passing)
                .map(str::to_owned)
                .collect::<std::collections::BTreeSet<_>>()
        };
        element.is_seen() && words(old) != words(&element.attribute(attribute))
    };
    with(|activity| activity.styles.clone()).iter().any(differs)
}

/// Whether the action changed the page's content at some point.
pub fn flickered() -> bool {
    with(|activity| activity.wrote)
}

fn with<T: Default>(use_it: impl FnOnce(&mut Activity) -> T) -> T {
    ACTIVITY.with_borrow_mut(|activity| activity.as_mut().map(use_it)).unwrap_or_default()
}

fn drain() {
    take_in(&OBSERVER.with(MutationObserver::take_records));
}

fn take_in(records: &Array) {
    let now = dom::now();
    let mut previous: Option<Element> = None;
    for record in records.iter().take(MOST_RECORDS).map(MutationRecord::from) {
        let Some(node) = record.target() else { continue };
        let element = match node.node_type() {
            Node::ELEMENT_NODE => Some(node.unchecked_into::<Element>()),
            _ => node.parent_element().or_else(|| node.element("host")),
        };
        let Some(element) = element.filter(|element| !element.is("head,head *")) else { continue };
        let attribute =
            record.attribute_name().map(|name| (name, record.old_value().unwrap_or_default()));
        if attribute.as_ref().is_some_and(|(name, old)| name == "type" && old == "password") {
            secrets::mark(&element);
        }
        if !credit(&element, attribute.clone(), now) {
            mark_moving(&element, now);
            let added = record.added_nodes().items::<Node>().into_iter().take(8);
            let times = MOVING.with(|moving| moving.get(&element));
            added.for_each(|node| drop(MOVING.with(|moving| moving.set(&node, &times))));
            // Slides take turns, so each moves seldom and their parent all the time.
            let parent = element.parent_element().filter(|_| attribute.is_some());
            let sibling = previous
                .as_ref()
                .is_some_and(|other| *other != element && other.parent_element() == parent);
            parent.filter(|_| sibling).inspect(|parent| mark_moving(parent, now));
        }
        previous = Some(element);
    }
}

/// Counts a mutation towards the action under way, and says whether it is surely the action's.
fn credit(element: &Element, attribute: Option<(String, String)>, now: f64) -> bool {
    let in_task = IN_TASK.get();
    if ACTIVITY.with_borrow(Option::is_none) {
        return false;
    }
    let around = element.lineage().take(4).take_while(|at| at == element || !at.is("html,body"));
    if !in_task && around.map(|at| bursts(&at)).any(|bursts| bursts > 1) {
        return false;
    }
    with(|activity| {
        activity.stirred = Some(now);
        activity.sign |= in_task || now < activity.acted + PROMPT_MS;
        if in_task && activity.touched.len() < MOST_RECORDS {
            activity.touched.push(element.clone());
        }
        match attribute {
            None => activity.wrote = true,
            Some((name, _))
                if matches!(name.as_str(), "hidden" | "open") || name.starts_with("aria-") =>
            {
                activity.wrote = true
            }
            Some((name, old)) => {
                let shows = matches!(name.as_str(), "class" | "style" | "src" | "d" | "fill")
                    || name.contains("theme");
                let known =
                    activity.styles.iter().any(|(at, known, _)| at == element && *known == name);
                if shows && !known && activity.sign && activity.styles.len() < MOST_RECORDS {
                    activity.styles.push((element.clone(), name, old));
                }
            }
        }
        activity.sign
    })
}

fn mark_moving(element: &Element, now: f64) {
    let beat = match Beat::of(element) {
        Some(beat) if now - beat.last <= BURST_MS => return,
        Some(beat) if beat.goes_on(now) => Beat { last: now, period: now - beat.last, bursts: 2 },
        _ => Beat { last: now, period: 0.0, bursts: 1 },
    };
    let packed = (beat.last.floor() * PERIODS + beat.period.floor()) * 4.0 + f64::from(beat.bursts);
    MOVING.with(|moving| moving.set(element, &packed.into()));
}

/// 0 for an element that is still, 1 if it has lately changed unasked, 2 if it keeps doing so.
fn bursts(element: &Element) -> u32 {
    Beat::of(element).map_or(0, |beat| match dom::now() {
        now if beat.goes_on(now) => beat.bursts,
        now => u32::from(now - beat.last < FORGET_MS),
    })
}

/// The rhythm of an element's unasked changes. It is packed into one number for the weak map.
struct Beat {
    last: f64,
    period: f64,
    bursts: u32,
}

impl Beat {
    fn of(element: &Element) -> Option<Self> {
        let packed = MOVING.with(|moving| moving.get(element)).as_f64()?;
        let times = (packed / 4.0).floor();
        Some(Self {
            last: (times / PERIODS).floor(),
            period: times % PERIODS,
            bursts: (packed % 4.0) as u32,
        })
    }

    /// A page that is loading changes in quick bursts too, but then stops.
    fn goes_on(&self, now: f64) -> bool {
        let gap = now - self.last;
        gap < FORGET_MS && (self.bursts < 2 || gap < self.period * 3.0 + 200.0)
    }
}

/// Whether something is sliding or fading into place.
fn animations() -> bool {
    let moves = |animation: &JsValue| {
        let property = animation.string("transitionProperty");
        let cosmetic = ["color", "shadow", "outline", "border", "background", "fill", "stroke"]
            .iter()
            .any(|part| property.contains(part));
        let effect = animation.property("effect");
        let left = effect.invoke("getComputedTiming", &[]).number("endTime")
            - animation.number("currentTime");
        let has_content = effect
            .element("target")
            .is_some_and(|target| target.has_child_nodes() && bursts(&target) < 2);
        animation.string("playState") == "running"
            && !cosmetic
            && left < 800.0
            && has_content
            && !effect.flag("pseudoElement")
    };
    !dom::document().hidden()
        && dom::document()
            .invoke("getAnimations", &[])
            .items::<JsValue>()
            .iter()
            .take(50)
            .any(moves)
}

fn listen(method: &str, channel: &str) {
    let listener = LISTENER.with(Clone::clone);
    for kind in [channel, "invalid"] {
        dom::window().invoke(method, &[kind.into(), listener.clone().into(), true.into()]);
    }
}

fn tell(channel: &str, what: &str) {
    let event = dom::construct("Event", &[format!("{channel}-{what}").into()]);
    let _ = dom::window().dispatch_event(event.unchecked_ref());
}

fn hear(event: &Event) {
    let words = |text: &str| secrets::scrubbed(&shorten(&name::clean(text), 300));
    if let Some(field) = event.element("target").filter(|_| event.type_() == "invalid") {
        let tag = Tag::of(&field);
        let message = if secrets::is_secret(&tag) {
            "not valid".into()
        } else {
            words(&field.string("validationMessage"))
        };
        // Pages also ask `checkValidity` as the user types, which shows nothing.
        if !field.is(":user-invalid") || dom::focused().as_ref() == Some(&field) && !IN_TASK.get() {
            return;
        }
        return notice(Notice::Invalid {
            field: words(&name::of(&tag, Role::Textbox).text),
            message,
        });
    }
    match serde_json::from_str(&event.string("detail")) {
        Ok(Report::Dialog { kind, text, accepted }) => {
            notice(Notice::Dialog { kind: words(&kind), text: words(&text), accepted })
        }
        Ok(Report::Open { url }) => notice(Notice::Open { url }),
        Ok(Report::Timer { id, ms }) => with(|activity| {
            activity.sign = true;
            activity.timers.push((id, ms));
        }),
        Ok(Report::Fired { id }) => with(|activity| activity.timers.retain(|timer| timer.0 != id)),
        Err(_) => {}
    }
}
