//! Judges an action: the page before it, whether the page has come to rest, and what differs.

mod diff;
mod expectation;
pub mod watch;

pub use expectation::Expectation;

use crate::dom::{self, Flat};
use crate::see::{self, Sight};
use lopper_protocol::content::{Look, Notice, Postcondition, Verified};
use lopper_protocol::page::Change;
use std::cell::RefCell;
use web_sys::Element;

/// The action under way. Filling a form is several deeds in one.
struct Open {
    channel: String,
    before: Sight,
    target: Option<Element>,
    focus: Option<Element>,
    /// Any move of the focus is an effect, as of a key; otherwise only one into a field is.
    focus_matters: bool,
    expectations: Vec<Expectation>,
}

thread_local! {
    static OPEN: RefCell<Option<Open>> = const { RefCell::new(None) };
}

/// Remembers the page as it is, unless this action has begun already.
pub fn begin(target: Option<Element>, channel: &str) {
    if OPEN.with_borrow(|open| open.as_ref().is_some_and(|open| open.channel == channel)) {
        return;
    }
    let before = see::look(Look::default());
    watch::begin(channel);
    let (channel, focus) = (channel.to_owned(), dom::focused());
    OPEN.set(Some(Open {
        channel,
        before,
        target,
        focus,
        focus_matters: false,
        expectations: Vec::new(),
    }));
}

pub fn expect(expectation: Expectation) {
    OPEN.with_borrow_mut(|open| open.as_mut().map(|open| open.expectations.push(expectation)));
}

/// From here on, a move of the focus counts as an effect.
pub fn note_focus() {
    let focus = dom::focused();
    OPEN.with_borrow_mut(|open| {
        open.as_mut().map(|open| (open.focus, open.focus_matters) = (focus, true))
    });
}

/// Whether a control was on the page before the action.
pub fn was_there(element: u32) -> bool {
    OPEN.with_borrow(|open| {
        open.as_ref().is_some_and(|open| open.before.node_of(element).is_some())
    })
}

/// How many more milliseconds to wait.
pub fn rest(requested: bool) -> u32 {
    let settled = OPEN.with_borrow(|open| {
        open.as_ref().is_none_or(|open| {
            !open.expectations.is_empty()
                || dom::focused().is_some_and(|now| {
                    open.focus.as_ref() != Some(&now)
                        && (open.focus_matters || now.is(":read-write"))
                })
        })
    });
    watch::rest(settled, requested)
}

pub fn verify() -> Verified {
    let mut after = see::look(Look::default());
    let Some(open) = OPEN.take() else {
        return Verified { seen: crate::seen(after.into_page()), ..Verified::default() };
    };
    let noise = |sight: &Sight, node: usize| watch::is_noise(sight, node, open.target.as_ref());
    let mut found = diff::diff(&open.before.page.nodes, &after.page.nodes);
    let shifted = open.before.page.scroll.above != after.page.scroll.above;
    let scrolled = shifted
        || open.expectations.iter().any(|expected| matches!(expected, Expectation::Scrolled));
    // What a partial walk no longer reaches after a scroll is not gone.
    found.removed.retain(|&at| !(scrolled && after.page.partial || noise(&open.before, at)));
    found.marks.retain(|&(at, _)| {
        !noise(&after, at) && (!after.page.partial || !scrolled || after.page.nodes[at].on_screen)
    });
    found.moved.retain(|&at| !noise(&after, at));
    if scrolled {
        let came_into_view = |&(old, new): &(usize, usize)| {
            after.page.nodes[new].on_screen && !open.before.page.nodes[old].on_screen
        };
        found.marks.extend(
            found.kept.iter().copied().filter(came_into_view).map(|(_, new)| (new, Change::Added)),
        );
    }
    for &(at, change) in &found.marks {
        after.page.nodes[at].change = Some(change);
    }

    let mut notices = watch::take_notices();
    let unchanged = found.marks.is_empty() && found.removed.is_empty();
    let uncovered = |sight: &Sight| sight.origins.iter().filter(|origin| origin.blocked).count();
    notices.extend(match () {
        () if shifted => Some(Notice::Scrolled),
        () if !found.moved.is_empty() && found.removed.is_empty() => Some(Notice::Reordered),
        () if !unchanged => None,
        () if watch::restyled() || uncovered(&open.before) != uncovered(&after) => {
            Some(Notice::Restyled)
        }
        () => watch::flickered().then_some(Notice::Undone),
    });
    let focus = dom::focused().filter(|now| open.focus.as_ref() != Some(now));
    if let Some(focus) = focus.filter(|now| open.focus_matters || (unchanged && now.is("input,textarea,select,:read-write") && !now.is("[type=submit],[type=button],[type=checkbox],[type=radio],[type=reset],[type=image],[type=file]"))) {
        let node = after.page.controls().find(|&(at, _)| *after.element(at) == focus);
        notices.push(Notice::Focused { element: node.map_or(0, |(_, node)| node.element) });
    }
    let judged = open.expectations.iter().filter_map(|expected| expected.judge(!unchanged));
    let postcondition = judged.max_by_key(|postcondition| match postcondition {
        Postcondition::Needless(_) => 0,
        Postcondition::Holds => 1,
        Postcondition::Broken(_) => 2,
    });
    let removed = found.removed.iter().map(|&at| open.before.page.nodes[at].clone()).collect();
    watch::end();
    Verified {
        seen: crate::seen(after.into_page()),
        compared: true,
        removed,
        notices,
        postcondition,
    }
}
