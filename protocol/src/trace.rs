//! The record of a run: what the agent weighed at each step, what it chose, and what came of it.

use crate::action::{Action, TabId};
use crate::command::Interface;
use crate::is_default;
use crate::page::Page;
use crate::report::{RunReport, StepReport, Verdict};
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Trace {
    pub version: u32,
    /// Sorts by the time of the start.
    pub id: String,
    pub goal: String,
    pub interface: Interface,
    pub tab: TabId,
    pub model: String,
    pub options: Options,
    /// Seconds since 1970.
    pub started: f64,
    /// Each step's page is stored beside the trace. The last step may only say why the run ended.
    pub steps: Vec<Step>,
    /// None while the run goes on.
    pub report: Option<RunReport>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Step {
    pub url: String,
    pub decision: Decision,
    /// Both are set once the decision's action was tried.
    pub report: Option<StepReport>,
    pub past: Option<Past>,
}

/// How steps are decided.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(default)]
pub struct Options {
    pub strategy: Strategy,
    /// About how many tokens the candidates may take.
    pub budget: Option<u32>,
    /// The command is `step`: one action, and no exploring.
    pub single: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(clap::ValueEnum, schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// The model scores how well each candidate explains the goal
    #[default]
    Score,
    /// The model names one candidate, under a grammar
    Direct,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Decision {
    pub choice: Choice,
    /// Best first.
    pub candidates: Vec<Candidate>,
    pub calls: Vec<ModelCall>,
    /// Where the time went: a name and milliseconds.
    pub timings: Vec<(String, u32)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Choice {
    /// The action's refs are indices of the page's nodes. `target` is the first, in notation.
    Act {
        action: Action,
        target: String,
        aim: Aim,
    },
    Done {
        answer: Option<String>,
        evidence: String,
    },
    GiveUp {
        reason: String,
    },
    /// A login is in the way, and only the user can pass it.
    LogIn,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Candidate {
    /// Its index among the page's nodes.
    pub node: usize,
    pub label: String,
    pub ranker: f32,
    /// How much likelier the goal is after this candidate than after none, as a logarithm.
    pub model: Option<f32>,
    /// The two together, by which it is chosen.
    pub score: f32,
    pub chosen: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct ModelCall {
    /// The section of the template.
    pub purpose: String,
    /// The prompt exactly as the model read it is `cached` and then `fresh`.
    pub cached: String,
    pub fresh: String,
    /// When scoring, the lines that each went on from the prompt.
    pub branches: Vec<String>,
    pub output: String,
    pub prompt_tokens: u32,
    pub evaluated_tokens: u32,
    pub ms: u32,
}

/// What an action is for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(default)]
pub struct Aim {
    /// The part of the goal, from 0.
    pub part: usize,
    pub purpose: Purpose,
    /// Which of the part's values it puts in place.
    #[serde(skip_serializing_if = "is_default")]
    pub value: Option<usize>,
    /// The words of the part that it accounts for.
    #[serde(skip_serializing_if = "is_default")]
    pub words: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// Uses a control that the goal asks for.
    #[default]
    Use,
    /// Puts a value into a field or a list.
    Place,
    /// Works a field's suggestions or calendar.
    Assist,
    /// Sends a form, or confirms.
    Commit,
    /// Opens or ticks the entry of a list that the goal is about.
    Open,
    /// Opens something in which the goal's control may be.
    Explore,
    /// Gets a banner or a dialog out of the way.
    Dismiss,
}

/// An earlier step, as far as later ones need it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Past {
    pub action: Action,
    pub aim: Aim,
    /// The target's document and element.
    pub key: (u32, u32),
    /// The target's role, name and context, which outlast a reload.
    pub mark: String,
    pub verdict: Verdict,
    /// A hash of the page before the action.
    pub before: u32,
    /// The elements of the target's document that the action brought up.
    pub added: Vec<u32>,
    /// The text that it brought up, or the reason of its failure.
    pub said: String,
}

/// A recorded step with its right answer, for `lopper eval`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Case {
    pub version: u32,
    pub goal: String,
    pub single: bool,
    pub history: Vec<Past>,
    /// The indices of the nodes that are right. None means that "not found" is.
    pub right: Vec<usize>,
    /// The text to type or the option to choose, if that is part of being right.
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// The page, or else the file beside the case that holds it.
    #[serde(skip_serializing_if = "is_default")]
    pub page: Option<Page>,
    #[serde(skip_serializing_if = "is_default")]
    pub page_file: Option<String>,
}

impl Trace {
    /// What was known of the run when the step with this index was decided.
    pub fn history(&self, step: usize) -> Vec<Past> {
        self.steps.iter().take(step).filter_map(|step| step.past.clone()).collect()
    }
}

impl Choice {
    /// The index of the node that is acted on.
    pub fn node(&self) -> Option<usize> {
        let Self::Act { action, .. } = self else { return None };
        action.refs().first().map(|r#ref| r#ref.0 as usize)
    }
}
