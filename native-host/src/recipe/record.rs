//! Notes the actions that succeed, with their elements described so that they can be found again.

use super::{MOST_STEPS, name_for};
use crate::browser::Acted;
use crate::fail;
use crate::host::{Session, locked};
use anyhow::Result;
use lopper_protocol::action::{Action, Ref};
use lopper_protocol::content::Look;
use lopper_protocol::outline::Outline;
use lopper_protocol::page::{BlockKind, Node, Page, State};
use lopper_protocol::recipe::{Record, Recording, Step, Target};
use lopper_protocol::redact::{self, MASK};
use lopper_protocol::report::Verdict;
use std::sync::Mutex;

const PROOF_SECONDS: u32 = 10;
const FEWEST_PROOF_CHARS: usize = 4;

/// Kept in the host's memory only, until it is saved.
#[derive(Default)]
pub struct Recorder {
    /// Since `lopper record`, whichever client acted.
    series: Mutex<Option<Tape>>,
    last_run: Mutex<Option<Recording>>,
}

#[derive(Default)]
pub struct Tape {
    steps: Vec<Step>,
    /// A text by which the page acknowledged the last step.
    proof: Option<String>,
    /// Why a replay would not be faithful.
    flaw: Option<String>,
}

/// An action, described before it changes the page.
pub struct Draft {
    steps: Option<Vec<Step>>,
    before: Option<Page>,
}

impl Recorder {
    pub fn obey(&self, order: Record) -> Result<Recording> {
        match order {
            Record::Start => *locked(&self.series) = Some(Tape::default()),
            Record::Stop => *locked(&self.series) = None,
            Record::Fetch => return self.recording(),
        }
        Ok(Recording::default())
    }

    /// The series, if one is being recorded, or else the last run that reached its goal.
    fn recording(&self) -> Result<Recording> {
        let recording = match &*locked(&self.series) {
            Some(tape) => Some(tape.recording(None)),
            None => locked(&self.last_run).clone(),
        };
        match recording.filter(|recording| !recording.steps.is_empty()) {
            Some(recording) => Ok(recording),
            None => fail!(
                Failed,
                "there is nothing to save; finish a `lopper run`, or give `lopper record` and then commands"
            ),
        }
    }
}

impl Tape {
    fn add(&mut self, draft: &Draft, proof: Option<String>) {
        let Some(steps) = draft.steps.as_ref().filter(|_| self.steps.len() < MOST_STEPS - 100)
        else {
            let number = self.steps.len() + 1;
            self.flaw
                .get_or_insert(format!("an action before step {number} could not be recorded"));
            return;
        };
        if let Some(page) = draft.before.as_ref().filter(|_| self.steps.is_empty()) {
            self.steps.push(plain_step(Action::Open { url: lasting(&page.url) }));
        }
        self.steps.extend(steps.iter().cloned());
        self.proof = proof;
    }

    fn recording(&self, about: Option<String>) -> Recording {
        // A click that only brings up an error is `ok` too, and no later step would notice.
        let wait = |text| Action::Wait { text, gone: false, seconds: Some(PROOF_SECONDS) };
        let last = self.proof.clone().map(wait).map(plain_step);
        let steps = self.steps.iter().cloned().chain(last).collect();
        Recording { about, steps, flaw: self.flaw.clone() }
    }
}

impl Session {
    /// Costs a look at the page, and so is made only for a run or while recording.
    pub async fn draft(&self, action: &Action) -> Option<Draft> {
        self.tape.as_ref()?;
        if self.goal.is_none() && locked(&self.host.recorder.series).is_none() {
            return None;
        }
        let before = match action {
            Action::Open { .. } | Action::NewTab { .. } | Action::SwitchTab { .. } => None,
            _ => self.look(Look { whole: true, ..Look::default() }).await.ok(),
        };
        let page = before.clone().unwrap_or_default();
        let outline = Outline::new(&page);
        let parts = match action.clone() {
            Action::FillForm { fields } => {
                let fill = |field: lopper_protocol::action::Field| Action::Fill {
                    r#ref: field.r#ref,
                    text: field.text,
                };
                fields.into_iter().map(fill).collect()
            }
            action => vec![action],
        };
        let steps = parts.into_iter().map(|part| self.describe(part, &outline)).collect();
        Some(Draft { steps, before })
    }

    pub fn record(&self, draft: Option<Draft>, acted: &Acted) {
        let (Some(mut draft), Some(tape)) = (draft, &self.tape) else { return };
        // Filling a field with what it holds does nothing today, and may be needed tomorrow.
        let settles = draft.steps.iter().flatten().all(|step| super::sets_a_state(&step.action));
        match acted.outcome.verdict {
            Verdict::Ok => {}
            Verdict::NoEffect if settles => {}
            _ => return,
        }
        for step in draft.steps.iter_mut().flatten() {
            // A tab's number does not last.
            if matches!(step.action, Action::SwitchTab { .. }) {
                step.action = Action::Open { url: lasting(&acted.outcome.url) };
            }
        }
        if let Some(steps) = &mut draft.steps {
            steps.retain(|step| !matches!(step.action, Action::CloseTab { id: Some(_) }));
        }
        let pages = draft.before.as_ref().zip(acted.page.as_ref()).filter(|_| !settles);
        let proof = pages.and_then(|(before, after)| acknowledgement(before, after));
        let proof = proof.filter(|text| self.mask(text) == *text);
        locked(tape).add(&draft, proof.clone());
        locked(&self.host.recorder.series)
            .iter_mut()
            .for_each(|tape| tape.add(&draft, proof.clone()));
    }

    /// Offers a run to `lopper save`. After a failed run, an earlier one would be saved by mistake.
    pub fn keep_run(&self, reached: bool) {
        let about = self.goal.as_ref().map(|goal| redact::text(&self.mask(goal)).into_owned());
        *locked(&self.host.recorder.last_run) =
            self.tape.as_ref().filter(|_| reached).map(|tape| locked(tape).recording(about));
    }

    fn describe(&self, mut action: Action, outline: &Outline) -> Option<Step> {
        let page = outline.page;
        let mut field = page.controls().map(|(_, node)| node).find(|node| node.has(State::Focused));
        let mut targets = Vec::new();
        for r#ref in action.refs_mut() {
            let (key, ..) = locked(&self.host.browser.refs).find(*r#ref)?;
            let (index, node) = page.controls().find(|(_, node)| node.key() == key)?;
            *r#ref = Ref(targets.len() as u32);
            targets.push(Target::of(outline, index));
            field = Some(node);
        }
        for text in action.texts_mut() {
            let is_named = text.starts_with("{{secret:") && text.find("}}") == Some(text.len() - 2);
            let is_secret = field.is_some_and(|node| node.has(State::Secret))
                || self.mask(text) != *text
                || redact::text(text) != *text;
            if is_secret && !is_named && !text.is_empty() {
                let name = name_for(field.map_or("", |node| &node.name));
                *text = format!("{{{{secret:{name}}}}}");
            }
        }
        if let Action::Open { url } | Action::NewTab { url, .. } = &mut action {
            *url = lasting(&self.mask(&redact::url(url)));
        }
        Some(Step { action, targets, accept: self.caller.accept.clone() })
    }
}

fn plain_step(action: Action) -> Step {
    Step { action, targets: Vec::new(), accept: None }
}

/// An address with a token in it has to be given at each replay.
fn lasting(url: &str) -> String {
    if url.contains(MASK) { "{{address}}".into() } else { url.into() }
}

/// A new alert or heading, without the numbers in it, which will differ next time.
fn acknowledgement(before: &Page, after: &Page) -> Option<String> {
    let is_new = |node: &&Node| !before.nodes.iter().any(|old| old.name == node.name);
    let within = |wanted: fn(BlockKind) -> bool| {
        let inside = move |node: &&Node| after.enclosing(node, wanted).is_some();
        after.nodes.iter().filter(|node| node.role.is_text()).filter(inside).find(is_new)
    };
    let node = within(|kind| kind == BlockKind::Alert)
        .or_else(|| within(|kind| matches!(kind, BlockKind::Heading(_))))?;
    let varies = |word: &&str| word.contains(MASK) || word.contains(|c: char| c.is_numeric());
    let words: Vec<_> = node.name.split(' ').collect();
    let phrase = words.split(varies).map(|run| run.join(" ")).max_by_key(String::len)?;
    (phrase.chars().count() >= FEWEST_PROOF_CHARS).then_some(phrase)
}
