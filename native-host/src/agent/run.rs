//! The loop: look, decide, act, and keep the trace.

use super::decide::{Replay, decide};
use super::{Template, goal, obstacles, open_model, scene};
use crate::browser::{Acted, Chooser};
use crate::host::Session;
use crate::{fail, trace};
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::command::{Exit, Progress, Task};
use lopper_protocol::content::Look;
use lopper_protocol::outline::{Outline, shorten};
use lopper_protocol::page::{Change, Page, State};
use lopper_protocol::redact;
use lopper_protocol::report::{RunReport, Status, StepReport, Verdict};
use lopper_protocol::trace::{Aim, Choice, Options, Past, Step, Trace};
use serde_json::Value;
use std::sync::Arc;
use std::time::Instant;
use tokio::task::block_in_place;

const MAX_STEPS: u32 = 30;
const MOST_GOAL_CHARS: usize = 4000;

pub async fn run(session: &Session, task: Task) -> Result<RunReport> {
    carry_out(session, task, false).await
}

pub async fn step(session: &Session, task: Task) -> Result<RunReport> {
    carry_out(session, task, true).await
}

struct Run<'a> {
    session: &'a Session,
    trace: Trace,
}

async fn carry_out(session: &Session, task: Task, single: bool) -> Result<RunReport> {
    if task.goal.trim().is_empty() || task.goal.chars().count() > MOST_GOAL_CHARS {
        fail!(Usage, "say what to do, in at most {MOST_GOAL_CHARS} characters");
    }
    if task.max_steps == Some(0) {
        fail!(Usage, "nothing can be done in 0 steps; raise --max-steps");
    }
    // Known before anything is stored, since the goal itself holds them.
    for value in goal::parse(&task.goal).iter().flat_map(|part| &part.values) {
        if value.is_secret() && value.kind == goal::Kind::Text {
            session.note_secret(&value.text);
        }
    }
    let name = session.caller.model.clone().unwrap_or_else(|| session.settings.model.clone());
    let model = block_in_place(|| {
        open_model(&session.host, &session.settings, Some(&name), session.stop.clone())
    })?;
    let template = Template::load(&session.home)?;
    let trace = Trace {
        goal: task.goal,
        interface: session.caller.interface,
        tab: session.tab().await?,
        model: name,
        options: Options {
            strategy: task.strategy.unwrap_or_default(),
            budget: task.budget,
            single,
        },
        ..trace::begin(&session.home)
    };
    let _running = session.host.gate.enter(&trace.id);
    let mut run = Run { session, trace };
    run.save();
    let ended = tokio::select! {
        ended = run.work(Arc::new((model, template)), task.max_steps.unwrap_or(MAX_STEPS)) => ended,
        () = session.stop.cancelled() => Err(anyhow::anyhow!("stopped by the user")),
    };
    let failure = ended.as_ref().err().map(crate::failure);
    let report = ended.unwrap_or_default();
    let steps: Vec<_> = run.trace.steps.iter().filter_map(|step| step.report.clone()).collect();
    let mut report = RunReport { steps, tab: Some(run.trace.tab), ..report };
    if let Some(failure) = &failure {
        report.status =
            if failure.exit == Exit::NeedsUser { Status::NeedsUser } else { Status::Failed };
        report.reason = Some(failure.message.clone());
    }
    let report: RunReport = serde_json::from_value(run.masked(&report)?)?;
    run.trace.report = Some(report.clone());
    run.save();
    Ok(report)
}

impl Run<'_> {
    async fn work(
        &mut self,
        means: Arc<(crate::model::Model, Template)>,
        most: u32,
    ) -> Result<RunReport> {
        let session = self.session;
        let ended = |status, reason| Ok(RunReport { status, reason, ..RunReport::default() });
        loop {
            session.host.gate.pass().await;
            let started = Instant::now();
            let history = self.trace.history(usize::MAX);
            let page = self.look(&history).await?;
            let looking_ms = started.elapsed().as_millis() as u32;
            let (host, means, goal) =
                (session.host.clone(), means.clone(), self.trace.goal.clone());
            let (options, taken) = (self.trace.options, history.len() as u32);
            let (page, decision) = tokio::task::spawn_blocking(move || {
                let step =
                    Replay { page: &page, goal: &goal, history, template: &means.1, options };
                let decision = decide(&host.ranker, &means.0, &step);
                (page, decision)
            })
            .await?;
            let mut decision = decision?;
            decision.timings.insert(0, ("look".into(), looking_ms));
            let choice = decision.choice.clone();
            self.trace.steps.push(Step {
                url: page.url.clone(),
                decision,
                report: None,
                past: None,
            });
            self.save();
            let acted = match choice {
                Choice::Act { .. } if taken >= most => Err(ended(
                    Status::GaveUp,
                    Some(format!("not done after {most} steps; raise --max-steps")),
                )),
                Choice::Act { action, target, aim } => {
                    Ok(self.act(&page, action, target, aim, started).await)
                }
                Choice::Done { answer, evidence } => Err(Ok(RunReport {
                    status: Status::Done,
                    answer,
                    evidence: Some(evidence),
                    ..RunReport::default()
                })),
                Choice::GiveUp { reason } => Err(ended(Status::GaveUp, Some(reason))),
                Choice::LogIn => Ok(session
                    .await_user("The page wants you to log in", |page| !obstacles::is_login(page))
                    .await
                    .map(|()| None)),
            };
            self.save_page(page);
            match acted {
                Err(ended) => return ended,
                Ok(outcome) => match outcome? {
                    Some((Verdict::Failed, reason)) if options.single => {
                        return ended(Status::Failed, reason);
                    }
                    Some(_) if options.single => return ended(Status::Done, None),
                    _ => self.save(),
                },
            }
        }
    }

    /// The whole page once no human check is in the way; a blank one if the goal begins elsewhere.
    async fn look(&self, history: &[Past]) -> Result<Page> {
        let parts = goal::parse(&self.trace.goal);
        if history.is_empty()
            && parts.first().is_some_and(|part| super::gestures::address(part).is_some())
        {
            return Ok(Page::default());
        }
        loop {
            let page = self.session.look(Look { whole: true, ..Look::default() }).await?;
            if !self.session.pass_checks(&page).await? {
                return Ok(page);
            }
        }
    }

    async fn act(
        &mut self,
        page: &Page,
        mut action: Action,
        target: String,
        aim: Aim,
        started: Instant,
    ) -> Result<Option<(Verdict, Option<String>)>> {
        let session = self.session;
        let at = action.refs().first().map(|r#ref| r#ref.0 as usize);
        for r#ref in action.refs_mut() {
            *r#ref = session.ref_of(&page.nodes[r#ref.0 as usize]);
        }
        if at.is_some_and(|at| page.nodes[at].has(State::Secret)) {
            action.clone().texts_mut().iter().for_each(|text| session.note_secret(text));
        }
        let acting = Instant::now();
        let Acted { outcome, page: after } = session.act(action.clone(), Chooser::Model).await?;
        let new =
            after.iter().flat_map(|it| &it.nodes).filter(|it| it.change == Some(Change::Added));
        let said: Vec<&str> =
            new.filter(|it| it.role.is_text()).take(12).map(|it| it.name.as_str()).collect();
        let said =
            if said.is_empty() { redact::one_line(&outcome.changes) } else { said.join(" ") };
        // A box that is as asked already needs nothing more.
        let was_so = outcome.verdict == Verdict::NoEffect
            && matches!(action, Action::Check { .. } | Action::Uncheck { .. });
        let past = Past {
            key: at.map(|at| (page.nodes[at].document, page.nodes[at].element)).unwrap_or_default(),
            mark: at.map_or_else(|| action.to_string(), |at| scene::mark(&Outline::new(page), at)),
            verdict: if was_so { Verdict::Ok } else { outcome.verdict },
            before: scene::fingerprint(page),
            added: after.as_ref().map(|after| scene::brought_up(page, after)).unwrap_or_default(),
            said: outcome.reason.clone().unwrap_or_else(|| shorten(&said, 300)),
            action,
            aim,
        };
        self.trace.tab = outcome.tab.unwrap_or(self.trace.tab);
        let result = (outcome.verdict, outcome.reason.clone());
        let Some(step) = self.trace.steps.last_mut() else { return Ok(Some(result)) };
        step.decision.timings.push(("act".into(), acting.elapsed().as_millis() as u32));
        let report = StepReport {
            action: session.mask(&past.action.to_string()),
            target: session.mask(&target),
            outcome,
            prompt_tokens: step.decision.calls.iter().map(|call| call.prompt_tokens).sum(),
            evaluated_tokens: step.decision.calls.iter().map(|call| call.evaluated_tokens).sum(),
            ms: started.elapsed().as_millis() as u32,
        };
        session.progress(Progress::Step(report.clone()));
        (step.report, step.past) = (Some(report), Some(past));
        Ok(Some(result))
    }

    /// A trace that cannot be written is said so, and does not end a task in mid-course.
    fn save(&self) {
        let saved = self
            .masked(&self.trace)
            .and_then(|it| trace::save(&self.session.home, &serde_json::from_value(it)?));
        if let Err(error) = saved {
            self.session.progress(Progress::Note(format!("no trace is kept: {error:#}")));
        }
    }

    fn save_page(&self, mut page: Page) {
        if self.session.mask(&self.trace.goal) != self.trace.goal {
            for node in &mut page.nodes {
                for text in [&mut node.name, &mut node.caption].into_iter().chain(&mut node.value) {
                    *text = self.session.mask(text);
                }
            }
        }
        trace::save_page(&self.session.home, &self.trace.id, self.trace.steps.len() - 1, &page)
            .ok();
    }

    /// The value with secrets masked in each of its texts.
    fn masked(&self, value: &impl serde::Serialize) -> Result<Value> {
        fn mask(session: &Session, value: &mut Value) {
            match value {
                Value::String(text) => *text = session.mask(&redact::text(text)),
                Value::Array(items) => items.iter_mut().for_each(|item| mask(session, item)),
                Value::Object(fields) => {
                    // A short secret is masked where it is quoted, and a field's text is not.
                    if let Some(Value::String(text)) = fields.get_mut("text")
                        && session.mask(&format!("{text:?}")) == format!("{:?}", redact::MASK)
                    {
                        *text = redact::MASK.into();
                    }
                    // A password that spells a tag of the format must not change that tag.
                    let tags =
                        ["kind", "purpose", "verdict", "status", "interface", "strategy", "id"];
                    let is_tag = |key: &str, it: &Value| {
                        tags.contains(&key)
                            || (key == "action" && it.as_str().is_some_and(|it| !it.contains(' ')))
                    };
                    fields
                        .iter_mut()
                        .filter(|(key, it)| !is_tag(key, it))
                        .for_each(|(_, it)| mask(session, it));
                }
                _ => {}
            }
        }
        let mut value = serde_json::to_value(value)?;
        mask(self.session, &mut value);
        Ok(value)
    }
}
