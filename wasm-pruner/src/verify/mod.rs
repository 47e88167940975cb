//! Judges an action: the page before it, whether the page has come to rest, and what differs.

mod activity;
mod blame;
mod diff;
mod expectation;
pub mod motion;
mod read_back;
mod rhythm;
pub mod watch;

pub use expectation::{Expectation, caret, surroundings};

use crate::dom::{self, Flat};
use crate::see::{self, Sight, identity};
use activity::{Activity, Cause};
use blame::Blame;
use diff::Diff;
use lopper_protocol::content::{Look, Notice, Postcondition, Rest, Verified};
use lopper_protocol::page::Change;
use std::cell::RefCell;
use web_sys::Element;

/// How many fields are watched for values that change with no mutation.
const MOST_FIELDS: usize = 200;
const TAKES_INPUT: &str = "select,:read-write";

/// The action under way. Filling a form is several deeds in one.
struct Open {
    channel: String,
    before: Sight,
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
    let controls =
        before.page.controls().filter(|(_, node)| node.role.is_field() || node.role.is_checkable());
    let fields = controls.map(|(at, _)| before.element(at).clone()).take(MOST_FIELDS).collect();
    watch::begin(channel, target, fields);
    let (channel, focus) = (channel.to_owned(), dom::focused());
    OPEN.set(Some(Open { channel, before, focus, focus_matters: false, expectations: Vec::new() }));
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

/// Whether an element showed anything before the action.
pub fn showed(element: &Element) -> bool {
    OPEN.with_borrow(|open| {
        open.as_ref().is_some_and(|open| open.before.trail.iter().any(|(at, _)| at == element))
    })
}

pub fn has_new_focus() -> bool {
    OPEN.with_borrow(|open| open.as_ref().is_some_and(|open| open.new_focus().is_some()))
}

pub fn rest(answered: bool) -> Rest {
    let judged = OPEN.with_borrow(|open| {
        open.as_ref().is_none_or(|open| {
            open.expectations.iter().any(|expected| expected.judge(false).is_some())
                || open.new_focus().is_some()
        })
    });
    watch::rest(judged, answered)
}

pub fn verify() -> Verified {
    let mut after = see::look(Look::default());
    let (Some(open), Some(activity)) = (OPEN.take(), watch::end()) else {
        return Verified { seen: crate::seen(after.into_page()), ..Verified::default() };
    };
    let (before, blame) = (&open.before, Blame::new(&activity));
    let scrolled = has_scrolled(&open, &after, &activity);
    let same_place = |old, new| before.holder(old) == after.holder(new);
    let mut found = diff::diff(&before.page.nodes, &after.page.nodes, same_place);
    let Sifted { effect, unexplained, redrawn } = sift(&mut found, before, &after, &blame);
    if scrolled {
        let came_into_view = |&(old, new): &(usize, usize)| {
            after.page.nodes[new].on_screen && !before.page.nodes[old].on_screen
        };
        let shown = found.kept.iter().copied().filter(came_into_view);
        found.marks.extend(shown.map(|(_, new)| (new, Change::Added)));
    }

    let mut notices = activity.notices.clone();
    let uncovered = |sight: &Sight| sight.origins.iter().filter(|origin| origin.blocked).count();
    let unveiled = || uncovered(before) != uncovered(&after) && !activity.styles.is_empty();
    notices.extend(match () {
        () if scrolled => Some(Notice::Scrolled),
        () if !found.moved.is_empty()
            && found.removed.is_empty()
            && activity.wrote(Cause::Likely) =>
        {
            Some(Notice::Reordered)
        }
        () if effect => None,
        () if blame.restyled()
            || (redrawn && is_drawn_otherwise(&found, before, &after))
            || (!unexplained && unveiled()) =>
        {
            Some(Notice::Restyled)
        }
        () if unexplained => Some(Notice::Unexplained),
        () if redrawn => Some(Notice::Undone { text: None }),
        () if activity.wrote(Cause::Likely) => {
            let bare = |text: &str| text.split_whitespace().collect::<String>();
            let shown: String = after.page.nodes.iter().map(|node| bare(&node.name)).collect();
            let is_gone = |text: &&String| !shown.contains(&bare(text));
            Some(Notice::Undone {
                text: activity.texts.iter().rfind(is_gone).map(|text| watch::words(text)),
            })
        }
        () => None,
    });
    if let Some(focus) = open.new_focus().filter(|_| open.focus_matters || !effect) {
        let node = after.page.controls().find(|&(at, _)| *after.element(at) == focus);
        notices.push(Notice::Focused { element: node.map_or(0, |(_, node)| node.element) });
    }
    let judged = open.expectations.iter().filter_map(|expected| expected.judge(effect));
    let postcondition = judged.max_by_key(|postcondition| match postcondition {
        Postcondition::Needless(_) => 0,
        Postcondition::Holds => 1,
        Postcondition::Broken(_) => 2,
    });
    for &(at, change) in &found.marks {
        after.page.nodes[at].change = Some(change);
    }
    identity::note_action(0);
    let removed = found.removed.iter().filter(|_| !redrawn);
    Verified {
        removed: removed.map(|&at| before.page.nodes[at].clone()).collect(),
        seen: crate::seen(after.into_page()),
        compared: true,
        effect,
        notices,
        postcondition,
    }
}

impl Open {
    /// Where the focus has gone, if that is an effect.
    fn new_focus(&self) -> Option<Element> {
        dom::focused().filter(|now| {
            self.focus.as_ref() != Some(now) && (self.focus_matters || now.is(TAKES_INPUT))
        })
    }
}

/// What the differences that are left come to.
struct Sifted {
    /// Some are the action's doing.
    effect: bool,
    /// Some have no known cause.
    unexplained: bool,
    /// Controls were replaced by ones just like them, which have new refs but are no effect.
    redrawn: bool,
}

/// Drops the differences that the page would have made anyway.
fn sift(found: &mut Diff, before: &Sight, after: &Sight, blame: &Blame) -> Sifted {
    let mut causes = Vec::new();
    let mut keep = |sight: &Sight, at: usize| {
        let node = &sight.page.nodes[at];
        // A walk near the screen gains and loses nodes at its edges whenever anything shifts.
        let at_the_edge = sight.page.partial && !node.on_screen;
        let scrolled_away = sight.page.partial
            && std::ptr::eq(sight, before)
            && before.page.scroll.above != after.page.scroll.above;
        let cause = blame.cause(sight, at);
        if cause == Cause::Moving || ((at_the_edge || scrolled_away) && cause != Cause::Own) {
            return false;
        }
        // A tooltip answers the pointer, whatever a click does or does not do.
        if !blame.is_hint(sight, at) {
            causes.push(cause);
        }
        true
    };
    found.removed.retain(|&at| keep(before, at));
    found.marks.retain(|&(at, _)| keep(after, at));
    found.moved.retain(|&at| blame.cause(after, at) >= Cause::Likely);
    let redrawn = found.is_redrawing(&before.page.nodes, &after.page.nodes);
    Sifted {
        effect: !redrawn && causes.iter().any(|&cause| cause >= Cause::Likely),
        unexplained: !redrawn && causes.contains(&Cause::Unknown),
        redrawn,
    }
}

/// Whether a control that was drawn anew has come back with another look, as a toggle does.
fn is_drawn_otherwise(found: &Diff, before: &Sight, after: &Sight) -> bool {
    let mut pairs = found.removed.iter().zip(&found.marks);
    pairs.any(|(&old, &(new, _))| {
        blame::shows(after.holder(new), "class", &before.holder(old).attribute("class"))
    })
}

/// A page that grows above the screen shifts its offset too, and keeps showing the same.
fn has_scrolled(open: &Open, after: &Sight, activity: &Activity) -> bool {
    let (old, new) = (open.before.page.scroll, after.page.scroll);
    let same_height = (old.above + old.below).abs_diff(new.above + new.below) <= 2;
    let asked = |expected: &Expectation| {
        matches!(expected, Expectation::Scrolled { .. })
            && expected.judge(false) == Some(Postcondition::Holds)
    };
    // Lopper scrolls a list itself to reach an option or a field.
    let fills = |expected: &Expectation| {
        use Expectation::*;
        matches!(
            expected,
            Value { .. } | Typed { .. } | Chosen { .. } | Selected { .. } | Checked { .. }
        )
    };
    if open.expectations.iter().any(fills) {
        return false;
    }
    let grown_by_itself = !same_height && !activity.wrote(Cause::Likely);
    open.expectations.iter().any(asked)
        || activity.panes.iter().any(|pane| !pane.is("html"))
        || (old.above != new.above && activity.acted_in && !grown_by_itself)
}
