//! A command's report as text, the same at a terminal and in an MCP result.

use crate::read;
use anyhow::Result;
use lopper_protocol::command::{Command, Exit, Failure};
use lopper_protocol::report::{
    Article, HostStatus, Outcome, RunReport, Status, StepReport, Table, Tabs,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, from_str, json};

pub struct Output {
    pub text: String,
    /// Goes to standard error, so that the text stays a clean document.
    pub note: Option<String>,
    pub exit: Exit,
}

pub fn render(command: &Command, report: &RawValue) -> Result<Output> {
    #[derive(Deserialize)]
    struct Text {
        text: String,
    }
    let report = report.get();
    let plain = |text: String, note| Output { text, note, exit: Exit::Ok };
    Ok(match command {
        Command::Snapshot(_) => plain(from_str::<Text>(report)?.text, None),
        Command::Read(_) => from_str(report).map(|Article { text, note, .. }| plain(text, note))?,
        Command::Table(_) => {
            let table: Table = from_str(report)?;
            plain(read::csv(&table)?.trim_end().to_owned(), table.note)
        }
        Command::Tabs => plain(tabs(&from_str(report)?), None),
        Command::Act(_) => from_str(report).map(|done: Outcome| Output {
            text: outcome(&done),
            note: None,
            exit: done.exit(),
        })?,
        Command::Step(_) | Command::Run(_) | Command::Replay(_) => from_str(report)
            .map(|done: RunReport| Output { text: ending(&done), note: None, exit: done.exit() })?,
        Command::Screenshot | Command::Record(_) | Command::Popup(_) => {
            plain(report.to_owned(), None)
        }
        Command::Stop => plain(format!("stopped {}", from_str::<Value>(report)?["stopped"]), None),
        Command::Status => from_str(report).map(|status: HostStatus| {
            plain(format!("{}:{} is connected", status.browser, status.profile), None)
        })?,
    })
}

/// A failure in the shape of the command's own report.
pub fn failure(command: &Command, failure: &Failure) -> Value {
    match command {
        Command::Act(_) => json!(Outcome::failed(&failure.message)),
        Command::Step(_) | Command::Run(_) | Command::Replay(_) => {
            let status =
                if failure.exit == Exit::NeedsUser { Status::NeedsUser } else { Status::Failed };
            json!(RunReport {
                status,
                reason: Some(failure.message.clone()),
                ..RunReport::default()
            })
        }
        _ => json!({ "error": failure.message }),
    }
}

pub fn outcome(outcome: &Outcome) -> String {
    let reason = outcome.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("{}{reason}\n{}", outcome.verdict, outcome.changes).trim_end().to_owned()
}

pub fn step(step: &StepReport) -> String {
    let reason =
        step.outcome.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    let target = if step.target.is_empty() { String::new() } else { format!(" ({})", step.target) };
    format!(
        "{}{target} → {}{reason}, {:.1} s",
        step.action,
        step.outcome.verdict,
        f64::from(step.ms) / 1e3
    )
}

fn ending(run: &RunReport) -> String {
    let mut text = run.status.to_string();
    text.extend(run.answer.as_ref().or(run.reason.as_ref()).map(|said| format!(": {said}")));
    text.extend(run.evidence.as_ref().map(|evidence| format!("\n> {evidence}")));
    text
}

fn tabs(tabs: &Tabs) -> String {
    let listed = tabs.tabs.iter().map(|tab| {
        format!("{}{} {} <{}>", tab.id, if tab.working { "*" } else { "" }, tab.title, tab.url)
    });
    let others =
        (tabs.others > 0).then(|| format!("({} more on sites that are not allowed)", tabs.others));
    listed.chain(others).collect::<Vec<_>>().join("\n")
}
