//! What only the popup asks of the host, and what the host then asks of the content script.

use crate::action::TabId;
use crate::command::View;
use crate::page::Node;
use crate::report::{Snapshot, Status};
use crate::trace::{Options, Trace};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(tag = "for", rename_all = "snake_case")]
pub enum Ask {
    /// Something to do with the caller's tab, provided that it still shows the site of `url`.
    Page {
        url: String,
        want: PageAsk,
    },
    /// The last popup has closed: its marks leave the page, and the page it read is forgotten.
    Leave,
    /// Makes the change, if any, and answers [`Preferences`].
    Preferences {
        change: Option<Preference>,
    },
    /// Downloads a preset and chooses it, or with `None` downloads the sentence encoder.
    Download {
        preset: Option<String>,
    },
    /// Answers [`ShownRun`]: this run, or else the tab's latest, or else the latest of all.
    Run {
        id: Option<String>,
        tab: Option<TabId>,
    },
    /// Answers a list of [`ListedRun`], latest first.
    Runs,
    /// Answers how many were deleted.
    ClearRuns,
    /// Begins a run, which if `stepping` pauses after each step. Answers as `run` does.
    Start {
        goal: String,
        stepping: bool,
    },
    Pace {
        pace: Pace,
    },
    /// Answers a list of [`Control`]: those found in the recorded page, or with no search, the
    /// step's candidates.
    Controls {
        step: StepId,
        search: String,
    },
    /// Answers [`crate::trace::Decision`], and touches no page.
    Retry {
        step: StepId,
        goal: String,
        template: String,
        options: Options,
    },
    /// Saves the text, if any, and answers [`Template`].
    Template {
        save: Option<String>,
    },
    /// Saves the step as a case in which this node, or none, is right, and answers with its file.
    Teach {
        step: StepId,
        node: Option<usize>,
    },
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Pace {
    Go,
    Pause,
    Step,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct StepId {
    pub run: String,
    pub step: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct ShownRun {
    pub trace: Option<Trace>,
    /// The id of the run that goes on, which may be another.
    pub live: Option<String>,
    /// Runs are to wait before their next step.
    pub paused: bool,
    /// One does wait there.
    pub waiting: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct ListedRun {
    pub id: String,
    pub goal: String,
    pub status: Option<Status>,
}

/// A control of a recorded page.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Control {
    pub node: usize,
    pub label: String,
    pub mark: Mark,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Template {
    pub text: String,
    pub default: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum PageAsk {
    /// Answers [`Inspection`]. Unless `fresh`, it is a new view of the page as last read.
    Inspect {
        view: View,
        fresh: bool,
    },
    Draw {
        drawing: Drawing,
    },
    /// Lets the user pick an element, and answers [`Picking`]. Asked again until they have.
    Pick,
    StopPicking,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Inspection {
    pub snapshot: Snapshot,
    /// One for each of the snapshot's nodes.
    pub places: Vec<Place>,
    /// An estimate of the tokens in the page's HTML.
    pub markup_tokens: u32,
}

/// A shown node's line in the text, its index in the page, its document and its element.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Place(pub u32, pub u32, pub u32, pub u32);

/// Each kind replaces the last of its kind, so an empty list erases.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Drawing {
    Boxes(Vec<Mark>),
    Light(Vec<Mark>),
    /// Lights the marks up, and scrolls the first into view.
    Reveal(Vec<Mark>),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Mark {
    pub document: u32,
    /// 0 for text, which is found by its box.
    pub element: u32,
    #[serde(rename = "box")]
    pub bounds: [i32; 4],
    pub label: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Picking {
    Waiting,
    Cancelled,
    Picked(Picked),
}

/// What the pruner made of an element.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Picked {
    /// As a selector: `div#cart.open`.
    pub element: String,
    pub kept: bool,
    pub reason: String,
    /// The node that stands for the element, if one does.
    pub mark: Option<Mark>,
    /// That node's index in the page. The host sets it.
    pub node: Option<u32>,
}

/// What the host asks of the content script in each frame.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Inspect {
    /// Answers with the length of the document's HTML.
    Measure,
    Draw(Drawing),
    /// Answers [`Picking`]. `sealed` are the frames that are not read, which must get no click.
    Pick {
        sealed: Vec<Mark>,
    },
    StopPicking,
    Clear,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Preference {
    Model(String),
    ConfirmCli(bool),
    Site(SiteRule),
    ForgetSite(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Preferences {
    /// A preset or a GGUF file.
    pub model: String,
    /// Why that model cannot be used, with the cure.
    pub model_problem: Option<String>,
    pub presets: Vec<ModelPreset>,
    pub has_encoder: bool,
    pub download: Option<Download>,
    pub confirm_cli: bool,
    pub sites: Vec<SiteRule>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct ModelPreset {
    pub name: String,
    pub title: String,
    pub bytes: u64,
    pub licence: String,
    pub downloaded: bool,
}

/// The download under way, or the last one if it failed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Download {
    pub preset: Option<String>,
    pub done: f64,
    pub total: f64,
    pub failure: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct SiteRule {
    pub name: String,
    /// `act`, `read` or `never`.
    pub allow: String,
    pub subdomains: bool,
}

impl Ask {
    /// Whether it takes long enough to show on the toolbar, and to be stopped.
    pub fn is_work(&self) -> bool {
        matches!(self, Self::Start { .. } | Self::Download { .. } | Self::Retry { .. })
    }
}

impl Mark {
    pub fn of(node: &Node) -> Self {
        let (document, element, bounds) = (node.document, node.element, node.bounds);
        Self { document, element, bounds, label: String::new() }
    }
}
