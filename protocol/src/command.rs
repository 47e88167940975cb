//! What a client (the CLI, the MCP server, the popup) asks of the host, and what comes back.

use crate::action::{Action, TabId};
use crate::report::StepReport;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A client opens with a request, then only answers questions. Hanging up stops the command.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromClient {
    Request(Box<Request>),
    Answer { question: u32, answer: Answer },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ToClient {
    Progress(Progress),
    Question(Question),
    /// The command's report: one of the types in [`crate::report`].
    Done(#[cfg_attr(feature = "host", ts(type = "unknown"))] Box<serde_json::value::RawValue>),
    Failed(Failure),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Request {
    pub command: Command,
    pub caller: Caller,
}

/// Who asks, and what the host cannot know of them, since the browser started it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(default)]
pub struct Caller {
    pub version: String,
    pub interface: Interface,
    /// Callers with different names have different working tabs.
    pub name: String,
    /// Makes this tab the working tab first.
    pub tab: Option<TabId>,
    /// Answers every confirmation with yes. Grants no site.
    pub yes: bool,
    /// A person is at the client and can answer a question.
    pub attended: bool,
    /// Only a snapshot's text is wanted, which spares listing its nodes.
    pub text_only: bool,
    /// Accepts a `confirm` dialog, and answers a `prompt` with this text.
    pub accept: Option<String>,
    /// A preset's name or the absolute path of a GGUF file.
    pub model: Option<String>,
    /// The values of the `{{secret:NAME}}` placeholders in the command.
    pub secrets: BTreeMap<String, Secret>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Interface {
    #[default]
    Cli,
    Mcp,
    Popup,
}

/// Text that may be typed into a page and must be shown nowhere, so it has no `Display`.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Secret(String);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(clap::Subcommand, ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Print the pruned page
    Snapshot(View),
    /// Print the page's main content as Markdown
    Read(Reading),
    /// Print a table, or repeated cards, as CSV
    Table(Tabling),
    /// List the tabs
    Tabs,
    #[cfg_attr(feature = "host", command(flatten))]
    Act(Action),
    /// Let the model choose and perform one action
    Step(Task),
    /// Let the model work until the goal is reached
    Run(Task),
    #[cfg_attr(feature = "host", command(skip))]
    Popup(crate::popup::Ask),
    /// Answers [`crate::report::Screenshot`].
    #[cfg_attr(feature = "host", command(skip), ts(skip))]
    Screenshot,
    #[cfg_attr(feature = "host", command(skip), ts(skip))]
    Record(crate::recipe::Record),
    /// Answers [`crate::report::RunReport`].
    #[cfg_attr(feature = "host", command(skip), ts(skip))]
    Replay(crate::recipe::Replay),
    /// Stop whatever Lopper is doing
    Stop,
    /// Say which browser is connected
    Status,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(clap::Args, schemars::JsonSchema, ts_rs::TS))]
#[serde(default)]
pub struct View {
    /// The whole page, not only the screen
    #[cfg_attr(feature = "host", arg(long))]
    pub all: bool,
    /// Only what matters for this goal
    #[cfg_attr(feature = "host", arg(long))]
    pub goal: Option<String>,
    /// At most this many tokens
    #[cfg_attr(feature = "host", arg(long, value_name = "TOKENS"))]
    pub budget: Option<u32>,
    /// Collect a lazy list while scrolling
    #[cfg_attr(feature = "host", arg(long))]
    pub scroll: bool,
    /// Add the targets of links
    #[cfg_attr(feature = "host", arg(long))]
    pub urls: bool,
    /// Add id, class, type and placeholder
    #[cfg_attr(feature = "host", arg(long))]
    pub attrs: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(clap::Args, schemars::JsonSchema, ts_rs::TS))]
#[serde(default)]
pub struct Reading {
    /// Follow "Next" for this many pages
    #[cfg_attr(feature = "host", arg(long, value_name = "N"))]
    pub pages: Option<u32>,
    /// Collect a lazy list while scrolling
    #[cfg_attr(feature = "host", arg(long))]
    pub scroll: bool,
    /// Add the targets of links
    #[cfg_attr(feature = "host", arg(long))]
    pub urls: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(clap::Args, schemars::JsonSchema, ts_rs::TS))]
#[serde(default)]
pub struct Tabling {
    /// Which table, by number or by a word in it; by default the largest
    pub which: Option<String>,
    #[cfg_attr(feature = "host", command(flatten))]
    #[serde(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(clap::Args, schemars::JsonSchema, ts_rs::TS))]
pub struct Task {
    pub goal: String,
    /// Give up after this many actions
    #[cfg_attr(feature = "host", arg(long, value_name = "N"))]
    pub max_steps: Option<u32>,
    /// How the model chooses
    #[cfg_attr(feature = "host", arg(long), ts(optional))]
    pub strategy: Option<crate::trace::Strategy>,
    /// About how many tokens a step's candidates may take
    #[cfg_attr(feature = "host", arg(long, value_name = "TOKENS"), ts(optional))]
    pub budget: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Note(String),
    Download { what: String, done: f64, total: f64 },
    Step(StepReport),
}

/// Something that only the user can decide.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Question {
    pub id: u32,
    pub kind: QuestionKind,
    /// One sentence, such as "Allow Lopper on example.com?".
    pub title: String,
    /// The element and the page. Holds page text.
    pub detail: String,
    /// Without an answer by then, the answer is no.
    pub seconds: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    /// Answered with once, always, never or no.
    Site,
    /// Answered with once, always (all like steps of this task) or no.
    Confirm,
    /// Goes away by itself once the user is through; no gives up.
    HumanCheck,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Once,
    Always,
    No,
    Never,
}

/// Why a command could not be carried out: one line with the cause and the cure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Failure {
    pub exit: Exit,
    pub message: String,
}

/// The exit status of a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Ok = 0,
    Failed = 1,
    Usage = 2,
    NoBrowser = 3,
    NeedsUser = 4,
}

impl Failure {
    pub fn new(exit: Exit, message: impl Into<String>) -> Self {
        Self { exit, message: message.into() }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

impl Secret {
    pub fn new(value: String) -> Self {
        Self(value)
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Secret")
    }
}
