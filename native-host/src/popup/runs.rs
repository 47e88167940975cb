//! Runs as the popup shows them, and what it does with a recorded step.

use crate::agent::{self, Replay};
use crate::host::Session;
use crate::view::notation;
use crate::{fail, rank, trace};
use anyhow::{Context, Result};
use lopper_protocol::action::TabId;
use lopper_protocol::command::Task;
use lopper_protocol::outline::Outline;
use lopper_protocol::popup::{Control, ListedRun, Mark, Pace, ShownRun, StepId, Template};
use lopper_protocol::report::RunReport;
use lopper_protocol::trace::{Decision, Options, Trace};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

const MOST_FOUND: usize = 12;

pub fn shown(session: &Session, id: Option<&str>, tab: Option<TabId>) -> ShownRun {
    let (home, gate) = (&session.home, &session.host.gate);
    // Before the trace, so that a run which ends in between never looks interrupted.
    let mut running = gate.running();
    // A browser that has been restarted gives its tabs the same numbers again.
    let since = session.host.popup.since.0.duration_since(UNIX_EPOCH).unwrap_or_default();
    let of_tab = || {
        let recent = |trace: &Trace| trace.started >= since.as_secs_f64();
        trace::list(home).take_while(recent).find(|trace| Some(trace.tab) == tab)
    };
    let named = id.and_then(|id| trace::load(home, id).ok());
    let trace = named.or_else(of_tab).or_else(|| trace::list(home).next());
    if trace.as_ref().is_some_and(|trace| trace.report.is_none() && !running.contains(&trace.id)) {
        running = gate.running();
    }
    let live = running.iter().find(|id| trace.as_ref().is_some_and(|trace| trace.id == **id));
    let live = live.or(running.last()).cloned();
    ShownRun { trace, live, paused: gate.is_paused(), waiting: gate.is_waiting() }
}

pub async fn start(session: &mut Session, goal: String, stepping: bool) -> Result<RunReport> {
    session.goal = Some(goal.clone());
    let gate = &session.host.gate;
    if stepping {
        gate.step();
    }
    let report = agent::run(session, Task { goal, ..Task::default() }).await;
    // A run that could not begin must not leave the next one paused.
    if gate.running().is_empty() {
        gate.resume();
    }
    report
}

/// Says whether there was a run to obey.
pub fn pace(session: &Session, pace: Pace) -> bool {
    let gate = &session.host.gate;
    let running = !gate.running().is_empty();
    match pace {
        Pace::Pause if running => gate.pause(),
        Pace::Step if running => gate.step(),
        _ => gate.resume(),
    }
    running
}

pub fn retry(
    session: &Session,
    step: &StepId,
    goal: &str,
    template: &str,
    options: Options,
) -> Result<Decision> {
    if goal.trim().is_empty() {
        fail!(Usage, "there is no goal; say what to do");
    }
    let template = agent::Template::parse(template).context("the template")?;
    let trace = trace::load(&session.home, &step.run)?;
    let page = trace::load_page(&session.home, &trace, step.step)?;
    let replay = Replay {
        page: &page,
        goal,
        history: trace.history(step.step),
        template: &template,
        options,
    };
    // The run's own model, so that old and new differ only in what the user changed.
    let (model, stop) = (Some(trace.model.as_str()), session.stop.clone());
    tokio::task::block_in_place(|| {
        agent::replay(&session.host, &session.settings, model, stop, replay)
    })
}

pub fn template(session: &Session, save: Option<String>) -> Result<Template> {
    match save {
        Some(text) if text == agent::Template::DEFAULT => agent::Template::reset(&session.home)?,
        Some(text) => agent::Template::save(&session.home, &text).context("not saved")?,
        None => {}
    }
    // A text area has no other line ending.
    let text = agent::Template::current(&session.home)?.replace("\r\n", "\n");
    Ok(Template { text, default: agent::Template::DEFAULT.into() })
}

pub fn list(session: &Session) -> Vec<ListedRun> {
    let listed =
        |Trace { id, goal, report, .. }| ListedRun { id, goal, status: report.map(|it| it.status) };
    trace::list(&session.home).map(listed).collect()
}

pub fn controls(session: &Session, step: &StepId, search: &str) -> Result<Vec<Control>> {
    let trace = trace::load(&session.home, &step.run)?;
    let page = trace::load_page(&session.home, &trace, step.step)?;
    let outline = Outline::new(&page);
    let found: Vec<usize> = if search.is_empty() {
        trace.steps[step.step].decision.candidates.iter().map(|it| it.node).collect()
    } else {
        let (is_control, typed) =
            (|at: usize| page.nodes[at].role.is_control(), search.to_lowercase());
        let ranked = rank::by_words(&outline, search, is_control).matches.into_iter();
        // A word that is still being typed matches no whole word.
        let spelt = |at: usize| notation::control(&page.nodes[at]).to_lowercase().contains(&typed);
        ranked
            .filter(|it| it.words.score > 0.0 || spelt(it.index))
            .map(|it| it.index)
            .take(MOST_FOUND)
            .collect()
    };
    let control = |at: usize| {
        let node = page.nodes.get(at)?;
        let context = outline.context(at).map(|context| format!(" ({context})"));
        Some(Control {
            node: at,
            label: notation::control(node) + &context.unwrap_or_default(),
            mark: Mark::of(node),
        })
    };
    Ok(found.into_iter().filter_map(control).collect())
}

pub fn teach(session: &Session, step: &StepId, node: Option<usize>) -> Result<PathBuf> {
    trace::save_case(&session.home, &trace::load(&session.home, &step.run)?, step.step, node)
}
