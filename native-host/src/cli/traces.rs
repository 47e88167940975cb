//! `lopper trace`.

use super::terminal::say;
use crate::store::Home;
use crate::{output, trace};
use anyhow::Result;
use lopper_protocol::command::Exit;
use lopper_protocol::outline::shorten;
use lopper_protocol::redact::{is_visible, one_line};
use lopper_protocol::report::{Status, Verdict};
use lopper_protocol::trace::{Choice, Step, Trace};
use serde_json::{Value, json};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the runs that are kept, newest first
    List,
    /// Show a run's steps with their candidates
    Show {
        #[arg(default_value = "last")]
        id: String,
        /// Add the exact prompts
        #[arg(long)]
        prompts: bool,
    },
    /// Print the verified steps of finished runs as chat-format JSONL
    Export { ids: Vec<String> },
    /// Remove all traces
    Clear,
}

pub fn run(home: &Home, command: Command, json: bool) -> Result<Exit> {
    let (value, lines): (Value, Vec<String>) = match command {
        Command::List => {
            let traces: Vec<Trace> = trace::list(home).collect();
            let entry = |it: &Trace| json!({ "id": it.id, "status": status(it), "goal": it.goal });
            (
                json!({ "traces": traces.iter().map(entry).collect::<Vec<_>>() }),
                traces.iter().map(heading).collect(),
            )
        }
        Command::Show { id, prompts } => {
            let trace = trace::load(home, &id)?;
            let steps = trace.steps.iter().enumerate().flat_map(|(at, it)| step(at, it, prompts));
            (serde_json::to_value(&trace)?, [heading(&trace)].into_iter().chain(steps).collect())
        }
        Command::Export { ids } => {
            let named = ids.iter().map(|id| trace::load(home, id)).collect::<Result<Vec<_>>>()?;
            let traces = if ids.is_empty() { trace::list(home).collect() } else { named };
            let chats: Vec<Value> = traces.iter().flat_map(chats).collect();
            (json!({ "chats": chats }), chats.iter().map(Value::to_string).collect())
        }
        Command::Clear => {
            let removed = trace::clear(home)?;
            (json!({ "removed": removed }), vec![format!("removed {removed} traces")])
        }
    };
    for line in if json { vec![value.to_string()] } else { lines } {
        say(&line.chars().filter(|&c| json || c == '\n' || is_visible(c)).collect::<String>());
    }
    Ok(Exit::Ok)
}

/// A choice in a few words.
pub fn choice(choice: &Choice) -> String {
    match choice {
        Choice::Act { target, .. } => match trace::text_of(choice) {
            Some(text) => format!("{target} <- {text:?}"),
            None => target.clone(),
        },
        Choice::Done { answer: Some(answer), evidence } => format!("answer: {answer} ({evidence})"),
        Choice::Done { evidence, .. } => format!("done: {evidence}"),
        Choice::GiveUp { reason } => reason.clone(),
        Choice::LogIn => "the user must log in".into(),
    }
}

fn status(trace: &Trace) -> String {
    trace.report.as_ref().map_or("unfinished".into(), |report| report.status.to_string())
}

fn heading(trace: &Trace) -> String {
    format!("{}  {:<10}  {}", trace.id, status(trace), shorten(&one_line(&trace.goal), 200))
}

fn step(at: usize, step: &Step, prompts: bool) -> Vec<String> {
    let decision = &step.decision;
    let title = step.report.as_ref().map_or_else(|| choice(&decision.choice), output::step);
    let mut lines = vec![format!("{}. {}", at + 1, title.replace('\n', "\n   "))];
    lines.extend(decision.candidates.iter().take(8).map(|it| {
        let model = it.model.map(|gain| format!(", model {gain:+.1}")).unwrap_or_default();
        format!(
            "  {} {:.2} {} (ranker {:.2}{model})",
            if it.chosen { '*' } else { ' ' },
            it.score,
            it.label,
            it.ranker
        )
    }));
    for call in decision.calls.iter().filter(|_| prompts) {
        let text = format!(
            "{}{}{}\n=> {}",
            call.cached,
            call.fresh,
            call.branches.join("\n"),
            call.output
        );
        lines.extend(text.lines().map(|line| format!("    | {line}")));
    }
    lines
}

/// Each step that worked and had a choice, put as the strategy "direct" puts it.
fn chats(trace: &Trace) -> impl Iterator<Item = Value> + '_ {
    let done = trace.report.as_ref().is_some_and(|report| report.status == Status::Done);
    let worked =
        |step: &&Step| step.report.as_ref().is_some_and(|it| it.outcome.verdict == Verdict::Ok);
    trace.steps.iter().filter(move |_| done).filter(worked).filter_map(|step| {
        let mut candidates: Vec<_> = step.decision.candidates.iter().collect();
        let chosen = *candidates.iter().find(|candidate| candidate.chosen)?;
        // In reading order, since a model would learn that the first is always right.
        candidates.sort_by_key(|candidate| candidate.node);
        let labels: Vec<&str> =
            candidates.iter().map(|candidate| candidate.label.as_str()).collect();
        let question = format!("Elements:\n{}\nGoal: {}", labels.join("\n"), trace.goal);
        Some(json!({ "messages": [
            { "role": "user", "content": question },
            { "role": "assistant", "content": chosen.label },
        ] }))
    })
}
