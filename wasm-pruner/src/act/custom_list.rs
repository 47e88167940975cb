//! Chooses in a list that the page draws itself: opens it, finds the option and clicks it.

use super::choose::{matching, missing};
use super::key::Key;
use super::{Attempt, Halt, pointer, reach, refuse, scroll, typing};
use crate::dom::{self, Flat, Loose};
use crate::see::{self, control, role::Tag};
use crate::verify::{self, Expectation};
use lopper_protocol::content::{Deed, Look};
use lopper_protocol::page::{Role, State};
use std::cell::RefCell;
use web_sys::Element;

/// How many attempts a list gets to show its options, before it is asked in another way.
const TO_SHOW: u32 = 8;
/// How many attempts the page gets to take in one choice, before the list is opened for the next.
const TO_TAKE: u32 = 3;

/// How far the choice of one option has come, between attempts.
#[derive(Default)]
struct Choice {
    /// How many options are done with.
    done: usize,
    /// The attempt at which the list was last opened or clicked.
    since: u32,
    opened: bool,
    /// The field in which the label was typed, and what it held.
    typed: Option<(Element, String)>,
    /// What stood around the list before it was opened.
    before: Vec<String>,
    /// The long list has been scrolled to its top, and is being searched downwards.
    leafing: bool,
}

struct Offer {
    element: Element,
    label: String,
    selected: bool,
}

thread_local! {
    static CHOICE: RefCell<Choice> = RefCell::default();
}

pub fn select(list: &Element, wanted: &[String], deed: &Deed) -> Attempt {
    let mut choice = Some(CHOICE.take()).filter(|_| deed.attempt > 0).unwrap_or_default();
    let Some(label) = wanted.get(choice.done) else { return refuse("name an option") };
    if !choice.opened {
        reach::enabled(list)?;
    }
    let offers = offered(list, choice.opened);
    let labels: Vec<String> = offers.iter().map(|offer| offer.label.clone()).collect();
    let advanced = match matching(&labels, label).map(|at| &offers[at]) {
        _ if deed.last => refuse(missing(label, &labels)),
        Some(offer) => choice.take(list, offer, deed.attempt),
        None => choice
            .search(list, label, &offers, deed.attempt)
            .and_then(|hopeful| if hopeful { Ok(()) } else { refuse(missing(label, &labels)) }),
    };
    match advanced {
        Err(Halt::Refused(reason)) => {
            choice.tidy(list, !offers.is_empty());
            refuse(reason)
        }
        _ if choice.done == wanted.len() => Ok(()),
        advanced => {
            CHOICE.set(choice);
            advanced.and(Err(Halt::Waiting(missing(label, &labels))))
        }
    }
}

impl Choice {
    fn take(&mut self, list: &Element, offer: &Offer, attempt: u32) -> Attempt {
        let option = &offer.element;
        if reach::enabled(option).is_err() {
            return refuse(format!("the option {:?} is disabled", offer.label));
        }
        let before = match () {
            () if offer.selected => vec![String::new(); 5],
            () if self.opened => self.before.clone(),
            () => verify::surroundings(list, Some(option)),
        };
        let toggles = option.lineage().any(|at| at.attribute("aria-multiselectable") == "true")
            || option.is("[role=menuitemcheckbox]");
        if !(offer.selected && toggles) {
            reach::bring_into_view(option);
            // A list that is still sliding into place is covered for a moment.
            if let Err(Halt::Refused(reason)) = pointer::click(option) {
                return Err(Halt::Waiting(reason));
            }
        }
        verify::expect(Expectation::Chosen {
            list: list.clone(),
            option: option.clone(),
            label: offer.label.clone(),
            before,
            typed: self.typed.is_some(),
        });
        *self = Self { done: self.done + 1, since: attempt, ..Self::default() };
        Ok(())
    }

    /// Takes the next step that may bring the option up. Says whether there is hope.
    fn search(
        &mut self,
        list: &Element,
        label: &str,
        offers: &[Offer],
        attempt: u32,
    ) -> Attempt<bool> {
        if !self.opened {
            if attempt == 0 || attempt >= self.since + TO_TAKE {
                self.before = verify::surroundings(list, None);
                if list.attribute("aria-expanded") != "true" {
                    pointer::click(list)?;
                }
                (self.opened, self.since) = (true, attempt);
            }
            return Ok(true);
        }
        let waited = attempt >= self.since + if offers.is_empty() { TO_SHOW } else { TO_TAKE };
        if self.typed.is_some() {
            return Ok(true);
        }
        if let Some(field) = search_field(list) {
            // A field that has not opened at a click is waiting for letters.
            if waited || (attempt >= self.since + TO_TAKE && field == *list) {
                self.typed = Some((field.clone(), control::value(&Tag::of(&field))));
                typing::fill(&field, label)?;
            }
            return Ok(true);
        }
        match offers.last() {
            _ if !waited => Ok(true),
            Some(offer) => Ok(self.leaf(&offer.element, list)),
            None => {
                if attempt == self.since + TO_SHOW {
                    Key::named("ArrowDown").strike();
                }
                Ok(true)
            }
        }
    }

    /// Scrolls a list that draws only the rows in view. Says whether it moved.
    fn leaf(&mut self, option: &Element, list: &Element) -> bool {
        let Some(pane) =
            scroll::pane_around(option).filter(|pane| pane == list || !pane.holds(list))
        else {
            return false;
        };
        let before = pane.number("scrollTop");
        let starts = !std::mem::replace(&mut self.leafing, true) && before > 0.0;
        scroll::jump(&pane, "top", if starts { 0.0 } else { before + pane.number("clientHeight") });
        pane.number("scrollTop") != before
    }

    /// Leaves the list as it was found.
    fn tidy(&self, list: &Element, is_open: bool) {
        if let Some((field, text)) = &self.typed {
            let _ = typing::fill(field, text);
        }
        // With no list open, Escape would close the dialog around it.
        if self.opened && (is_open || list.attribute("aria-expanded") == "true") {
            Key::named("Escape").strike();
        }
    }
}

/// The list's own field, or the one that it has focused on opening.
fn search_field(list: &Element) -> Option<Element> {
    let came_up = |field: &Element| typing::is_typed_into(field) && verify::has_new_focus();
    let field = typing::field(list).ok().or_else(|| dom::focused().filter(came_up));
    field.filter(|field| field.is("input,textarea"))
}

/// The options that the list shows. A list that names none by ARIA owns whatever has come up
/// since it was opened.
fn offered(list: &Element, opened: bool) -> Vec<Offer> {
    let mut owners = [list.referents("aria-controls"), list.referents("aria-owns")].concat();
    let named = !owners.is_empty();
    owners.extend(list.lineage().take(if list.is("[role=option]") { 3 } else { 1 }));
    let sight = see::look(Look::default());
    let expanded = list.attribute("aria-expanded") == "true";
    let mut offers = Vec::new();
    for (at, node) in sight.page.controls().filter(|(_, node)| !node.role.is_field()) {
        let element = sight.element(at);
        let is_option = matches!(
            node.role,
            Role::Option
                | Role::Menuitem
                | Role::Menuitemradio
                | Role::Menuitemcheckbox
                | Role::Treeitem
        );
        let owned = || owners.iter().any(|owner| owner.holds(element));
        let came_up = !named
            && (opened || expanded)
            && (!verify::was_there(node.element) || (node.role == Role::Option && !opened));
        if element != list && (came_up || ((is_option || named) && owned())) {
            let selected = node.has(State::Selected) || node.has(State::Checked);
            offers.push(Offer { element: element.clone(), label: node.name.clone(), selected });
        }
    }
    if offers.is_empty() && opened {
        // Rows that take clicks through a listener on their list show only as text.
        for (at, node) in sight.page.nodes.iter().enumerate() {
            let row = sight.holder(at);
            if node.role.is_text() && !verify::showed(row) && !row.holds(list) && !list.holds(row) {
                offers.push(Offer {
                    element: row.clone(),
                    label: node.name.clone(),
                    selected: false,
                });
            }
        }
    }
    offers
}
