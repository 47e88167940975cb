//! Performs a recipe's steps, each through the guards and with a verdict.

use crate::browser::Chooser;
use crate::host::Session;
use crate::view::notation;
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::command::{Exit, Progress};
use lopper_protocol::content::Look;
use lopper_protocol::outline::Outline;
use lopper_protocol::page::{Node, State};
use lopper_protocol::recipe::{Miss, Replay, Step, Target};
use lopper_protocol::redact;
use lopper_protocol::report::{Outcome, RunReport, Status, StepReport, Verdict};
use std::time::{Duration, Instant};

/// How long an element has to appear.
const PATIENCE: Duration = Duration::from_secs(4);
const LOOK_EVERY: Duration = Duration::from_millis(100);

pub async fn replay(session: &mut Session, Replay { steps, heal }: Replay) -> RunReport {
    let mut report = RunReport { status: Status::Done, ..RunReport::default() };
    let count = steps.len();
    for (number, step) in (1..).zip(steps) {
        session.caller.accept = step.accept.clone();
        let (status, why) = match take(session, &step, heal).await {
            Ok(taken) => {
                session.progress(Progress::Step(taken.clone()));
                let Outcome { verdict, reason, tab, .. } = taken.outcome.clone();
                report.tab = tab.or(report.tab);
                report.steps.push(taken);
                let idle = verdict == Verdict::NoEffect && super::sets_a_state(&step.action);
                if verdict == Verdict::Ok || idle {
                    continue;
                }
                (Status::Failed, reason.unwrap_or_default())
            }
            Err(error) => match crate::failure(&error) {
                failure if failure.exit == Exit::NeedsUser => (Status::NeedsUser, failure.message),
                failure => (Status::Failed, failure.message),
            },
        };
        let what = summary(&step);
        report.reason = Some(session.mask(&format!("step {number} of {count} ({what}): {why}")));
        report.status = status;
        break;
    }
    report
}

async fn take(session: &Session, step: &Step, heal: bool) -> Result<StepReport> {
    let started = Instant::now();
    let mut action = step.action.clone();
    let mut report = StepReport::default();
    let mut chooser = Chooser::User;
    for (r#ref, target) in action.refs_mut().into_iter().zip(&step.targets) {
        let node = match find(session, target).await? {
            Ok(node) => node,
            // With its row gone, whatever a model chose would be another row's.
            Err(Miss::Absent) if heal => {
                chooser = Chooser::Model;
                let node =
                    super::heal::stand_in(session, &step.action, target, &mut report).await?;
                let chosen = notation::control(&node);
                session.progress(Progress::Note(format!(
                    "{target} is gone; the model chose {chosen}"
                )));
                node
            }
            Err(miss) => anyhow::bail!(explain(miss)),
        };
        *r#ref = session.ref_of(&node);
        if node.has(State::Secret) {
            step.action.clone().texts_mut().iter().for_each(|text| session.note_secret(text));
        }
        report.target = notation::control(&node);
    }
    report.outcome = session.act(action.clone(), chooser).await?.outcome;
    report.action = redact::text(&session.mask(&action.to_string())).into_owned();
    report.ms = started.elapsed().as_millis() as u32;
    Ok(report)
}

async fn find(session: &Session, target: &Target) -> Result<Result<Node, Miss>> {
    let started = Instant::now();
    loop {
        let page = session.look(Look { whole: true, ..Look::default() }).await?;
        if session.pass_checks(&page).await? {
            continue;
        }
        let found = target.find(&Outline::new(&page)).map(|at| page.nodes[at].clone());
        if found.is_ok() || started.elapsed() > PATIENCE || session.stop.is_cancelled() {
            return Ok(found);
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

fn explain(miss: Miss) -> String {
    match miss {
        Miss::Absent => {
            "the page has no such element; correct the step, or replay with --heal".into()
        }
        Miss::Elsewhere => "the page has that element only beside other texts".into(),
        Miss::Ambiguous(count) => format!("{count} elements fit; tell them apart with `beside`"),
    }
}

/// Without what is typed, which may be a secret.
fn summary(step: &Step) -> String {
    let written = step.action.to_string();
    match (&step.action, step.targets.first()) {
        (Action::Wait { .. }, _) => written,
        (_, target) => {
            let verb = written.split(' ').next().unwrap_or_default();
            target.map_or(verb.to_owned(), |target| format!("{verb} {target}"))
        }
    }
}
