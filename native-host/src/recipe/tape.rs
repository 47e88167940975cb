//! Turns actions that succeeded into steps, whose elements can be found again and hold no secret.

use super::{MOST_STEPS, name_for, sets_a_state};
use crate::store::Home;
use crate::{fail, trace};
use anyhow::Result;
use lopper_protocol::action::{Action, Field, Ref};
use lopper_protocol::outline::Outline;
use lopper_protocol::page::{BlockKind, Node, Page, State};
use lopper_protocol::recipe::{Recording, Step, Target};
use lopper_protocol::redact::{self, MASK};
use lopper_protocol::report::{Outcome, Status, Verdict};
use lopper_protocol::trace::Choice;

const PROOF_SECONDS: u32 = 10;
const FEWEST_PROOF_CHARS: usize = 4;
/// Leaves room for the last action's steps and its proof.
const MOST_RECORDED: usize = MOST_STEPS - 100;

#[derive(Default)]
pub struct Tape {
    steps: Vec<Step>,
    /// A text by which the page acknowledged the last step.
    proof: Option<String>,
    flaw: Option<String>,
}

/// An action as it was taken. Its refs are indices of the nodes of `before`.
pub struct Taken<'a> {
    pub action: Action,
    pub accept: Option<String>,
    pub before: &'a Page,
    pub outcome: &'a Outcome,
    pub after: Option<&'a Page>,
}

/// The steps of a run that reached its goal.
pub fn from_trace(home: &Home, id: &str) -> Result<Recording> {
    let trace = trace::load(home, id)?;
    if trace.report.as_ref().is_none_or(|report| report.status != Status::Done) {
        fail!(Failed, "run {} did not reach its goal; name one that did with --trace", trace.id);
    }
    let mut tape = Tape::default();
    for (at, step) in trace.steps.iter().enumerate() {
        if let (Choice::Act { action, .. }, Some(report)) = (&step.decision.choice, &step.report) {
            let before = &trace::load_page(home, &trace, at)?;
            let after = trace::load_page(home, &trace, at + 1).ok();
            let (action, outcome) = (action.clone(), &report.outcome);
            tape.add(Taken { action, accept: None, before, outcome, after: after.as_ref() });
        }
    }
    Ok(Recording { about: Some(trace.goal), ..tape.recording() })
}

impl Tape {
    pub fn add(&mut self, Taken { action, accept, before, outcome, after }: Taken) {
        let fill = |Field { r#ref, text }| Action::Fill { r#ref, text };
        let parts: Vec<Action> = match action {
            Action::FillForm { fields } => fields.into_iter().map(fill).collect(),
            // A tab's number does not last.
            Action::SwitchTab { .. } => vec![Action::Open { url: outcome.url.clone() }],
            Action::CloseTab { id: Some(_) } => return,
            action => vec![action],
        };
        // Filling a field with what it holds does nothing today, and may be needed tomorrow.
        let settles = parts.iter().all(sets_a_state);
        if !(outcome.verdict == Verdict::Ok || (outcome.verdict == Verdict::NoEffect && settles)) {
            return;
        }
        let opens = matches!(parts[..], [Action::Open { .. } | Action::NewTab { .. }]);
        let start =
            (self.steps.is_empty() && !opens).then(|| Action::Open { url: before.url.clone() });
        let outline = Outline::new(before);
        let steps = start.into_iter().chain(parts).map(|part| describe(part, &outline, &accept));
        match steps.collect::<Option<Vec<_>>>().filter(|_| self.steps.len() < MOST_RECORDED) {
            Some(steps) => self.steps.extend(steps),
            None => {
                let number = self.steps.len() + 1;
                self.flaw.get_or_insert(format!("an action before step {number} was not recorded"));
            }
        }
        self.proof =
            after.filter(|_| !settles && !opens).and_then(|after| acknowledgement(before, after));
    }

    pub fn recording(&self) -> Recording {
        // A click that only brings up an error is `ok` too, and no later step would notice.
        let wait = |text| Action::Wait { text, gone: false, seconds: Some(PROOF_SECONDS) };
        let last = self.proof.clone().map(|text| Step {
            action: wait(text),
            targets: Vec::new(),
            accept: None,
        });
        let steps = self.steps.iter().cloned().chain(last).collect();
        Recording { about: None, steps, flaw: self.flaw.clone() }
    }
}

fn describe(mut action: Action, outline: &Outline, accept: &Option<String>) -> Option<Step> {
    let nodes = &outline.page.nodes;
    let mut field = nodes.iter().find(|node| node.has(State::Focused));
    let mut targets = Vec::new();
    for r#ref in action.refs_mut() {
        let index = std::mem::replace(r#ref, Ref(targets.len() as u32)).0 as usize;
        field = Some(nodes.get(index)?);
        targets.push(Target::of(outline, index));
    }
    for text in action.texts_mut() {
        let is_named = text.starts_with("{{secret:") && text.find("}}") == Some(text.len() - 2);
        let is_secret = field.is_some_and(|node| node.has(State::Secret));
        if (is_secret || redact::text(text).contains(MASK)) && !is_named && !text.is_empty() {
            *text = format!("{{{{secret:{}}}}}", name_for(field.map_or("", |node| &node.name)));
        }
    }
    // An address with a token in it has to be given at each replay.
    if let Action::Open { url } | Action::NewTab { url, .. } = &mut action
        && redact::url(url).contains(MASK)
    {
        *url = "{{address}}".into();
    }
    Some(Step { action, targets, accept: accept.clone() })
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
