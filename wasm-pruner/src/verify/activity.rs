//! The record of one action: what changed when, why, and whether more is to come.

use super::motion;
use super::rhythm::{self, BURST_MS, Habit};
use crate::dom::{self, Flat, Loose};
use lopper_protocol::content::{Notice, Rest};
use web_sys::Element;

/// The page is at rest this long after its last change.
const QUIET_MS: f64 = 60.0;
/// An action that shows no effect is given this long to show one.
const PATIENCE_MS: f64 = 350.0;
/// A change this soon after the action's own code is most likely its effect.
const PROMPT_MS: f64 = 50.0;
/// How long a page has to render an answer.
const RENDER_MS: f64 = 200.0;
/// A change that may be a clock's is watched this long, to see whether it repeats.
const REPEAT_MS: f64 = 1100.0;
/// The action's timers are waited for this long once it has shown an effect, and before.
const TIMERS_MS: (f64, f64) = (1100.0, 3100.0);
/// What a hidden tab may add to that, by putting timers off.
const THROTTLE_MS: f64 = 1000.0;
const MOST_TRACES: usize = 2000;
const MOST_COMPARED: usize = 50;
const MOST_NOTICES: usize = 8;

/// Why an element changed, from the least to the most surely because of the action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Moving,
    Unknown,
    Likely,
    Own,
}

/// An element that changed during the action.
pub struct Trace {
    pub element: Element,
    /// Where it was, since it may have left the page.
    pub place: Element,
    /// Its content or state changed, and not only its looks.
    content: bool,
    own: bool,
    habit: Habit,
    in_restless_region: bool,
    first: f64,
    last: f64,
}

/// A timer or a request that the action started.
pub struct Awaited {
    pub id: String,
    /// How long a timer was set for, and when it is due.
    pub timer: Option<(f64, f64)>,
}

#[derive(Default)]
pub struct Activity {
    pub channel: String,
    pub target: Option<Element>,
    /// The action is performed in this frame, and not only watched from it.
    pub acted_in: bool,
    pub pressed: bool,
    pub hidden: bool,
    /// A deed's own task is running.
    pub in_deed: bool,
    /// When the page was first watched.
    pub watched_since: f64,
    /// When the last deed ended, or the last answer to it came.
    pub acted: Option<f64>,
    /// The stretches of the action's own code that are running. One that is `false` follows a long
    /// timer, which may be no more than a carousel's, started anew.
    pub running: Vec<bool>,
    pub awaited: Vec<Awaited>,
    pub notices: Vec<Notice>,
    /// Attributes that changed, with what they were.
    pub styles: Vec<(Element, String, String)>,
    /// Texts that the action's own code put on the page.
    pub texts: Vec<String>,
    pub traces: Vec<Trace>,
    /// Native fields with what they hold, since a change of that is no mutation.
    pub fields: Vec<(Element, String)>,
    /// What began to scroll right after the action.
    pub panes: Vec<Element>,
    /// How many changes have been put down to the action.
    pub credited: u32,
    index: js_sys::Map,
    /// When the action's own code ended, each time.
    ends: Vec<f64>,
    /// The times at which an answer to the action was due.
    answers: Vec<(f64, f64)>,
    stirred: f64,
}

impl Activity {
    pub fn trace(&mut self, element: &Element, place: &Element, content: bool, now: f64) {
        let habit = match rhythm::habit(place, now) {
            // All kinds of things are added to the body.
            Habit::Moving if element != place && place.is("html,body") => Habit::Lately(REPEAT_MS),
            Habit::Lately(gap) if self.hidden && is_wake_up(gap) => Habit::Moving,
            habit => habit,
        };
        let own = self.running.last().is_some_and(|&sure| sure || habit != Habit::Moving);
        let known = self.index.get(element).as_f64().map(|at| at as usize);
        if known.is_none() && self.traces.len() == MOST_TRACES {
            return;
        }
        let at = known.unwrap_or_else(|| {
            self.index.set(element, &(self.traces.len() as u32).into());
            self.traces.push(Trace {
                element: element.clone(),
                place: place.clone(),
                in_restless_region: !own && rhythm::is_in_restless_region(place, now),
                content,
                own,
                habit,
                first: now,
                last: now,
            });
            self.traces.len() - 1
        });
        let trace = &mut self.traces[at];
        (trace.content, trace.own, trace.last) = (trace.content || content, trace.own || own, now);
        if own || (self.traces[at].habit != Habit::Moving && self.cause(at) >= Cause::Likely) {
            (self.stirred, self.credited) = (now, self.credited + 1);
        }
    }

    pub fn notice(&mut self, notice: Notice) {
        self.stirred = dom::now();
        if self.notices.len() < MOST_NOTICES && !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    pub fn scrolled(&mut self, pane: &Element, now: f64) {
        self.stirred = now;
        if !self.panes.contains(pane) {
            self.panes.push(pane.clone());
        }
    }

    /// A stretch of the action's own code has ended.
    pub fn pause(&mut self, now: f64) {
        self.running.pop();
        self.ends.push(now);
    }

    /// An answer has come within the last `ago` milliseconds.
    pub fn answered(&mut self, ago: f64, now: f64) {
        self.answers.push((now - ago, now + RENDER_MS));
        (self.acted, self.stirred) = (Some(now), now);
    }

    /// Traces the fields whose value is no longer what it was.
    pub fn poll_fields(&mut self, now: f64) {
        for at in 0..self.fields.len() {
            let field = self.fields[at].0.clone();
            let held = held_by(&field);
            if held != self.fields[at].1 {
                self.fields[at].1 = held;
                self.trace(&field, &field, true, now);
                if self.running.is_empty() {
                    rhythm::note(&field, now, false);
                }
            }
        }
    }

    /// The action has been handed on to what cannot be followed, and may come back within `ms`.
    pub fn handed_on(&mut self, ms: f64, now: f64) {
        self.answers.push((now, now + ms));
    }

    /// Whether this is as soon after the action as to be no coincidence. In a frame that is not
    /// acted in, the action has happened by the time that the host asks about rest.
    pub fn is_prompt(&self, time: f64) -> bool {
        self.acted.is_none()
            || self.ends.iter().any(|&end| time < end + PROMPT_MS && time > end - PROMPT_MS)
    }

    pub fn cause_of(&self, element: &Element) -> Option<Cause> {
        self.index.get(element).as_f64().map(|at| self.cause(at as usize))
    }

    /// The cause, if the element came onto the page or left it.
    pub fn cause_of_placing(&self, element: &Element) -> Option<Cause> {
        let at = self.index.get(element).as_f64()? as usize;
        (self.traces[at].element != self.traces[at].place).then(|| self.cause(at))
    }

    pub fn cause(&self, at: usize) -> Cause {
        let trace = &self.traces[at];
        // A hidden tab wakes all its timers at once, so what changes with a clock is one too.
        let with_a_clock = || {
            let mut others = self.traces.iter().take(MOST_COMPARED);
            others.any(|it| {
                (it.first - trace.first).abs() < BURST_MS && self.evident_cause(it) == Cause::Moving
            })
        };
        match self.evident_cause(trace) {
            Cause::Likely if self.hidden && with_a_clock() => Cause::Unknown,
            cause => cause,
        }
    }

    fn evident_cause(&self, trace: &Trace) -> Cause {
        let repeats = trace.last > trace.first + BURST_MS && !self.is_answer(trace.last);
        let in_target = || self.target.as_ref().is_some_and(|target| target.holds(&trace.place));
        match trace.habit {
            _ if trace.own => Cause::Own,
            Habit::Moving => Cause::Moving,
            _ if repeats && self.doubt(trace) > 0.0 => Cause::Moving,
            _ if trace.in_restless_region && self.is_answer(trace.first) => Cause::Unknown,
            _ if trace.in_restless_region => Cause::Moving,
            _ if self.is_answer(trace.first) => Cause::Likely,
            Habit::Still if self.is_prompt(trace.first) || in_target() => Cause::Likely,
            _ => Cause::Unknown,
        }
    }

    /// Whether the action changed the page's content at some point.
    pub fn wrote(&self, at_least: Cause) -> bool {
        (0..self.traces.len()).any(|at| self.traces[at].content && self.cause(at) >= at_least)
    }

    /// `judged` says that the action has a postcondition, so needs to show no other effect.
    pub fn rest(&mut self, judged: bool, now: f64) -> Rest {
        if self.acted.is_none() {
            self.ends.push(now);
        }
        let acted = *self.acted.get_or_insert(now);
        let noticed = !(self.notices.is_empty() && self.panes.is_empty());
        let sure = judged || noticed || self.wrote(Cause::Own);
        let shown = (sure || self.wrote(Cause::Likely)) && !self.looks_busy();
        let horizon = acted + if shown { TIMERS_MS.0 } else { TIMERS_MS.1 };
        let due = |awaited: &Awaited| awaited.timer.is_none_or(|(_, due)| due <= horizon);
        let waits = self.awaited.iter().any(due);

        let mut until = self.stirred.max(acted) + QUIET_MS;
        if !shown && self.acted_in {
            let answers = self.answers.iter().map(|&(_, until)| until);
            until = answers.fold(until.max(acted + PATIENCE_MS), f64::max);
        }
        if !sure {
            let likely = (0..self.traces.len()).filter(|&at| self.cause(at) == Cause::Likely);
            let cleared = likely.map(|at| self.traces[at].first + self.doubt(&self.traces[at]));
            // In a hidden tab all that moves by itself does so together, so one doubt is everyone's.
            until = until
                .max(cleared.reduce(if self.hidden { f64::max } else { f64::min }).unwrap_or(0.0));
        }
        if waits || (now < acted + TIMERS_MS.0 && self.is_animating()) {
            until = until.max(now + 20.0);
        }
        Rest {
            ms: (until - now).ceil().max(0.0) as u32,
            active: waits || now < self.stirred + QUIET_MS,
            notices: self.notices.clone(),
            fetching: self.awaited.iter().any(|awaited| awaited.timer.is_none()),
        }
    }

    fn is_answer(&self, time: f64) -> bool {
        self.answers.iter().any(|&(from, until)| (from..until).contains(&time))
    }

    /// How long the element must stay still to show that it is no clock.
    fn doubt(&self, trace: &Trace) -> f64 {
        let period = REPEAT_MS + if self.hidden { THROTTLE_MS } else { 0.0 };
        match trace.habit {
            Habit::Lately(gap) if gap < period && self.hidden => period,
            Habit::Lately(gap) if gap < period => (gap + RENDER_MS * 2.0).min(period),
            _ if !self.is_answer(trace.first) => period,
            _ if trace.first < self.watched_since + period => period,
            _ => 0.0,
        }
    }

    /// Whether the action has put up a sign that the real effect is yet to come.
    fn looks_busy(&self) -> bool {
        let signs = "[aria-busy=true],[role=progressbar],[class*=spinner i],[class*=loading i]";
        let own = self.traces.iter().filter(|trace| trace.own).take(50);
        own.map(|trace| &trace.element).filter(|element| element.is_seen()).any(|element| {
            let trails_off = || {
                let text = element.text_content().unwrap_or_default();
                text.len() < 40 && ["…", "..."].iter().any(|dots| text.trim().ends_with(dots))
            };
            element.is(signs) || (!element.is(":read-write") && trails_off())
        })
    }

    fn is_animating(&self) -> bool {
        motion::arriving().iter().any(|target| self.cause_of(target) != Some(Cause::Moving))
    }
}

/// Whether this long lies between two of the moments at which a hidden tab's timers run.
fn is_wake_up(gap: f64) -> bool {
    gap > THROTTLE_MS - BURST_MS && (gap + BURST_MS) % THROTTLE_MS < BURST_MS * 2.0
}

pub fn held_by(field: &Element) -> String {
    if field.flag("checked") { "checked".into() } else { field.string("value") }
}
