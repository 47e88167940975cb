//! The messages between the host and the extension's background script.

use crate::action::TabId;
use crate::command::{Answer, Question, Request, ToClient};
use serde::{Deserialize, Serialize};

pub const HOST_NAME: &str = "dev.lopper.host";

pub type FrameId = u64;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToExtension {
    /// Answered by [`FromExtension::Reply`] with the same id.
    Order { id: u32, order: Order },
    /// A piece of the JSON of a message that is too long for the browser to take whole.
    Part { text: String, last: bool },
    /// For the popup's request with this id.
    Popup { id: u32, message: ToClient },
    /// What the user should see: how many commands are under way, and the open questions.
    Activity { busy: u32, questions: Vec<Question> },
    /// To be kept until the browser closes, and told to the next host in [`Hello`].
    Working { tabs: Vec<WorkingTab> },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct WorkingTab {
    pub caller: String,
    pub tab: TabId,
    /// Lopper opened it.
    pub own: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Order {
    /// Answers a list of [`Tab`].
    Tabs,
    /// Answers [`TabState`], and from now on reports the tab's events.
    Watch {
        tab: TabId,
    },
    /// Answers with what the content script answers: JSON in a string.
    Call {
        tab: TabId,
        #[cfg_attr(feature = "host", ts(type = "number"))]
        frame: FrameId,
        #[cfg_attr(feature = "host", ts(type = "unknown"))]
        call: crate::content::Call,
    },
    /// Stands in for the frame's dialogs, `window.open` and timers until the action ends.
    Hook {
        tab: TabId,
        #[cfg_attr(feature = "host", ts(type = "number"))]
        frame: FrameId,
        channel: String,
        accept: Option<String>,
    },
    Navigate {
        tab: TabId,
        url: String,
    },
    Back {
        tab: TabId,
    },
    Forward {
        tab: TabId,
    },
    Reload {
        tab: TabId,
    },
    /// Answers the id of a new blank tab, marked as Lopper's and watched.
    Create {
        opener: Option<TabId>,
        active: bool,
        window: bool,
    },
    /// Takes a picture of the tab, which stays in the extension.
    Capture {
        tab: TabId,
    },
    /// Answers that picture as a PNG in base64, with these boxes painted over.
    Develop {
        size: (i32, i32),
        masks: Vec<[i32; 4]>,
    },
    /// Loads the extension again from its files. Every version must understand this order.
    Restart,
    Activate {
        tab: TabId,
    },
    Close {
        tab: TabId,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromExtension {
    Hello(Hello),
    Reply {
        id: u32,
        #[serde(default)]
        #[cfg_attr(feature = "host", ts(type = "unknown", optional))]
        value: Option<serde_json::Value>,
        #[cfg_attr(feature = "host", ts(optional))]
        error: Option<String>,
    },
    Event {
        tab: TabId,
        event: Event,
    },
    /// A request from the popup, answered by [`ToExtension::Popup`] with the same id.
    Popup {
        id: u32,
        request: Box<Request>,
    },
    Answer {
        question: u32,
        answer: Answer,
    },
    /// Sent after [`Hello`], and whenever the user changes which sites the extension may reach.
    Access {
        all_sites: bool,
    },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Hello {
    pub version: String,
    /// `chromium`, `chrome`, `edge`, `brave`, `vivaldi` or `firefox`.
    pub browser: String,
    /// A random name that the extension keeps for its profile.
    pub profile: String,
    /// Started by `lopper launch`, so the first tab is Lopper's.
    pub launched: bool,
    /// Nobody can see the browser, so nobody can be asked in it.
    pub headless: bool,
    /// What an earlier host left, so that its end moves no work into the user's own tab.
    #[serde(default)]
    pub working: Vec<WorkingTab>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Event {
    RequestStarted {
        id: String,
        url: String,
    },
    RequestEnded {
        id: String,
        status: u16,
        retry_after: Option<String>,
    },
    /// A frame began to load another document.
    Navigating {
        top: bool,
    },
    /// The top frame's request was sent on from this address.
    Redirected {
        url: String,
    },
    Committed {
        top: bool,
    },
    /// The document is parsed.
    Parsed {
        top: bool,
    },
    Loaded {
        top: bool,
    },
    NavigationFailed {
        top: bool,
        error: String,
    },
    /// The address changed within one document.
    Moved {
        top: bool,
    },
    /// The tab opened another.
    Opened {
        child: TabId,
    },
    /// The browser does not say which tab a download belongs to, so every watched tab hears.
    Download {
        id: u32,
        path: String,
        state: String,
        referrer: String,
        age_ms: u32,
    },
    Closed,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Tab {
    pub id: TabId,
    pub url: String,
    pub title: String,
    /// The selected tab of the window that was last in front.
    pub active: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct TabState {
    /// The top frame first.
    pub frames: Vec<Frame>,
    /// The browser unloaded the tab to save memory.
    pub discarded: bool,
    /// The HTTP status of the top document, if it loaded while the extension ran.
    pub status: Option<u16>,
    /// The top document came by sending a form, so loading it again would send that again.
    pub posted: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
pub struct Frame {
    #[cfg_attr(feature = "host", ts(type = "number"))]
    pub id: FrameId,
    #[cfg_attr(feature = "host", ts(type = "number | null"))]
    pub parent: Option<FrameId>,
    pub url: String,
}
