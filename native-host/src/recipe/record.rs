//! Records the actions of every client between `lopper record` and `lopper save`.

use super::tape::{Taken, Tape};
use crate::browser::Acted;
use crate::host::{Session, locked};
use lopper_protocol::action::{Action, Ref};
use lopper_protocol::content::Look;
use lopper_protocol::page::Page;
use lopper_protocol::recipe::{Record, Recording};
use std::sync::Mutex;

/// Kept in the host's memory only.
#[derive(Default)]
pub struct Recorder(Mutex<Option<Tape>>);

/// An action whose refs are indices of the nodes of the page that it is about to change.
pub struct Draft(Action, Page);

impl Recorder {
    /// Answers with what has been recorded, if a recording is under way.
    pub fn obey(&self, order: Record) -> Option<Recording> {
        let mut tape = locked(&self.0);
        match order {
            Record::Start => *tape = Some(Tape::default()),
            Record::Stop => *tape = None,
            Record::Fetch => {}
        }
        tape.as_ref().map(Tape::recording)
    }
}

impl Session {
    pub async fn draft(&self, action: &Action) -> Option<Draft> {
        if self.only_reads || locked(&self.host.recorder.0).is_none() {
            return None;
        }
        let page = match action {
            Action::Open { .. } | Action::NewTab { .. } | Action::SwitchTab { .. } => None,
            _ => self.look(Look { whole: true, ..Look::default() }).await.ok(),
        };
        let (mut action, page) = (action.clone(), page.unwrap_or_default());
        for r#ref in action.refs_mut() {
            let key = locked(&self.host.browser.refs).find(*r#ref).map(|found| found.0);
            let found = page.controls().find(|(_, node)| Some(node.key()) == key);
            *r#ref = Ref(found.map_or(u32::MAX, |(index, _)| index as u32));
        }
        Some(Draft(action, page))
    }

    pub fn record(&self, draft: Option<Draft>, acted: &Acted) {
        let Some(Draft(mut action, before)) = draft else { return };
        action.texts_mut().into_iter().for_each(|text| *text = self.mask(text));
        if let Some(tape) = &mut *locked(&self.host.recorder.0) {
            let (accept, after) = (self.caller.accept.clone(), acted.page.as_ref());
            tape.add(Taken { action, accept, before: &before, outcome: &acted.outcome, after });
        }
    }
}
