//! Performs an action with the events that a person's input would send.

mod choose;
mod custom_list;
mod drag;
mod events;
pub mod focus;
pub mod frames;
mod key;
mod keyboard;
mod pointer;
mod reach;
pub mod scroll;
mod typing;
mod unfold;
mod upload;

use crate::dom::{self, Flat};
use crate::see::role::Tag;
use crate::see::{identity, secrets};
use crate::verify::{self, Expectation};
use lopper_protocol::action::{Action, Ref};
use lopper_protocol::content::{Deed, Performed};
use std::cell::RefCell;
use web_sys::Element;

/// Why an action stops short.
pub enum Halt {
    /// Nothing more will be done.
    Refused(String),
    /// The page must react first; the reason holds if it never does.
    Waiting(String),
    /// A part is done, and the page's microtasks must run before the next.
    Next,
}

thread_local! {
    /// The element of the deed under way, which may change or leave the page as the deed goes on.
    static SUBJECT: RefCell<Option<Element>> = const { RefCell::new(None) };
}

type Attempt<T = ()> = Result<T, Halt>;

fn refuse<T>(reason: impl Into<String>) -> Attempt<T> {
    Err(Halt::Refused(reason.into()))
}

pub fn perform(deed: &Deed) -> Performed {
    let main = deed.action.refs().first().and_then(|main| identity::element(main.0));
    let approaches =
        deed.attempt == 0 && !deed.scrolled && !matches!(deed.action, Action::Scroll { .. });
    if let Some(main) = main.filter(|_| approaches) {
        unfold::leave_for(&main);
        if reach::bring_into_view(&main) {
            return Performed::Scrolled;
        }
    }
    match attempt(deed) {
        Ok(()) => Performed::Done(verify::watch::urgent_notices()),
        Err(Halt::Next) => Performed::Next,
        Err(Halt::Waiting(reason)) => Performed::Again(reason),
        Err(Halt::Refused(reason)) => Performed::Refused(secrets::scrubbed(&reason)),
    }
}

fn attempt(deed: &Deed) -> Attempt {
    let main = deed.action.refs().first().copied();
    // This walk also retires the number of a row that has been recycled.
    verify::begin(main.and_then(|main| identity::element(main.0)), &deed.channel);
    if deed.attempt == 0 {
        let typed_into = || dom::focused().filter(|_| matches!(deed.action, Action::Type { .. }));
        SUBJECT.set(main.map(target).transpose()?.or_else(typed_into));
        identity::note_action(main.map_or(0, |main| main.0));
    }
    let element = SUBJECT.with_borrow(Clone::clone);
    verify::watch::start_of_task();
    let subject = || {
        element
            .clone()
            .or_else(dom::focused)
            .ok_or_else(|| Halt::Refused("nothing has the focus; name a ref".into()))
    };
    if deed.secret {
        secrets::mark(&typing::field(&subject()?)?);
    }
    match &deed.action {
        // The pointer arrives first, and the page may redraw before the button goes down.
        Action::Click { .. } | Action::DoubleClick { .. } if deed.attempt == 0 => {
            pointer::move_to(&reach::spot(&subject()?)?, 0);
            Err(Halt::Next)
        }
        Action::Click { .. } => pointer::click_and_expect(&subject()?),
        Action::DoubleClick { .. } => pointer::double_click(&subject()?),
        Action::Hover { .. } => pointer::hover(&subject()?),
        Action::Fill { text, .. } => fill(&subject()?, text, deed),
        Action::Type { text, .. } => typing::type_keys(&subject()?, text, deed.attempt),
        Action::Select { options, .. } => choose::select(&subject()?, options, deed),
        Action::Check { .. } => choose::check(&subject()?, true),
        Action::Uncheck { .. } => choose::check(&subject()?, false),
        Action::Press { key, .. } => keyboard::press(element.as_ref(), key),
        Action::Scroll { direction, .. } => scroll::by_a_screen(element.as_ref(), *direction),
        Action::Drag { to, .. } => drag::drag(&subject()?, *to, deed.attempt),
        Action::Upload { .. } => upload::upload(&subject()?, &deed.files),
        other => refuse(format!("`{other}` is not for a page to do")),
    }
}

fn target(number: Ref) -> Attempt<Element> {
    let stale = || {
        Halt::Refused(
            "the element is gone, or now stands for something else; take a new snapshot".into(),
        )
    };
    identity::element(number.0).ok_or_else(stale)
}

/// Gives a control the value, in whichever way that control takes one.
fn fill(element: &Element, text: &str, deed: &Deed) -> Attempt {
    let tag = Tag::of(element);
    if tag.control_role().is_some_and(|role| role.is_checkable()) {
        return match text.trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => choose::check(element, true),
            "false" | "no" | "off" | "0" => choose::check(element, false),
            _ => refuse("this is ticked, not typed into; give true or false"),
        };
    }
    let is_list = tag.name == "select"
        || (tag.aria_role() == "combobox" && !element.is(":read-write") && !tag.shows("input"));
    if is_list {
        return choose::select(element, &[text.to_owned()], deed);
    }
    let field = typing::field(element)?;
    match field.is("input,textarea") {
        true => typing::fill(&field, text)?,
        false => typing::fill_editor(&field, text, deed.attempt)?,
    }
    verify::expect(Expectation::Value { field, text: text.to_owned() });
    Ok(())
}
