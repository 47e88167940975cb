//! The results of commands, exactly as `--json` prints them. What does not apply is left out.

use crate::action::{Ref, TabId};
use crate::command::Exit;
use crate::is_default;
use crate::page::{Engine, Role, State};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Snapshot {
    pub tab: TabId,
    pub url: String,
    pub title: String,
    /// Only the nodes that `text` shows, in its order.
    pub nodes: Vec<ShownNode>,
    pub text: String,
    pub stats: Stats,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct ShownNode {
    #[serde(default, skip_serializing_if = "is_default")]
    pub r#ref: Option<Ref>,
    pub role: Role,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub states: Vec<State>,
    /// What tells a control from others of its name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub context: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub url: Option<String>,
    #[serde(rename = "box")]
    pub bounds: [i32; 4],
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Stats {
    /// Elements before pruning.
    pub elements: u32,
    /// Nodes after pruning, shown or not.
    pub kept: u32,
    /// An estimate of the Qwen tokens in `text`.
    pub tokens: u32,
    pub ms: f64,
    pub engine: Engine,
}

/// What came of an action.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Outcome {
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    /// What changed, in the snapshot's notation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changes: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub url: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tab: Option<TabId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The effect was seen.
    Ok,
    /// The action was performed and nothing came of it.
    NoEffect,
    /// The action was not performed, or the page ended up other than asked.
    #[default]
    Failed,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct RunReport {
    pub status: Status,
    #[serde(default, skip_serializing_if = "is_default")]
    pub answer: Option<String>,
    /// The page text that the answer or `done` rests on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub evidence: Option<String>,
    /// What is missing, unless done.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    pub steps: Vec<StepReport>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tab: Option<TabId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Done,
    GaveUp,
    NeedsUser,
    #[default]
    Failed,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct StepReport {
    /// As typed on the command line, with secrets masked: `click 7`.
    pub action: String,
    /// The element in the snapshot's notation: `button Save`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: String,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub prompt_tokens: u32,
    pub evaluated_tokens: u32,
    pub ms: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Article {
    pub tab: TabId,
    pub url: String,
    pub title: String,
    /// Markdown.
    pub text: String,
    pub pages: u32,
    /// Why there is less than was asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Table {
    pub tab: TabId,
    pub url: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub pages: u32,
    /// Why there is less than was asked for, and which other tables there are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Tabs {
    pub tabs: Vec<ListedTab>,
    /// Tabs on sites that are not allowed, of which nothing else is told.
    pub others: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct ListedTab {
    pub id: TabId,
    pub url: String,
    pub title: String,
    pub working: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct HostStatus {
    pub browser: String,
    /// Tells two profiles of one browser apart.
    pub profile: String,
    pub host_version: String,
    pub extension_version: String,
    pub pid: u32,
    /// Commands under way, this one not counted.
    pub busy: u32,
    /// The browser keeps the extension from some sites, or from all.
    #[serde(default)]
    pub sites_withheld: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Screenshot {
    pub tab: TabId,
    /// How many places are painted over.
    pub masked: u32,
    /// In base64.
    pub png: String,
}

impl Outcome {
    pub fn failed(reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..Self::default() }
    }

    pub fn exit(&self) -> Exit {
        if self.verdict == Verdict::Ok { Exit::Ok } else { Exit::Failed }
    }
}

impl RunReport {
    pub fn exit(&self) -> Exit {
        match self.status {
            Status::Done => Exit::Ok,
            Status::NeedsUser => Exit::NeedsUser,
            Status::GaveUp | Status::Failed => Exit::Failed,
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}
