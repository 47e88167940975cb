//! What the host asks of the content script in one frame. Every call returns at once: the clocks
//! are the host's, because a background tab's timers cannot be trusted.

use crate::action::Action;
use crate::page::{Node, Page};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Call {
    /// The host name that the guard allowed. A frame that has since moved elsewhere refuses.
    pub site: String,
    /// The document that the call is meant for, if it must be a particular one.
    pub document: Option<u32>,
    pub query: Query,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    /// Answers [`Seen`].
    Look(Look),
    /// Remembers the page as it is before an action in another frame.
    Begin { channel: String },
    /// Answers [`Performed`].
    Perform(Deed),
    /// Answers with the milliseconds that the page still needs to come to rest; 0 if it has.
    /// `requested` says that the action set off a request, which explains a late change.
    Rest { requested: bool },
    /// Ends the action, and answers [`Verified`].
    Verify,
    /// Moves the main scroller to this offset.
    ScrollTo { above: u32 },
    /// Answers [`Exposure`].
    Exposure,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// The whole page, however large. Otherwise a large page is walked only near the screen.
    pub whole: bool,
    /// Only the screen is of interest, so a page of middling size is not walked whole either.
    pub glance: bool,
    pub urls: bool,
    pub attrs: bool,
    /// Keeps what reading needs: code, emphasis and the lines of preformatted text.
    pub prose: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Seen {
    /// A random number that names the document for its life.
    pub document: u32,
    pub page: Page,
    /// This frame's index in its parent's `window.frames`.
    pub frame_index: Option<u32>,
    /// The frame's viewport.
    pub size: (i32, i32),
    /// The keyboard focus is in this frame, and not in a frame inside it.
    pub focused: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Deed {
    /// Its refs are element numbers of the frame's document.
    pub action: Action,
    pub files: Vec<File>,
    /// The event type on which the page's main world reports dialogs, windows and timers.
    pub channel: String,
    /// How often the content script has answered [`Performed::Again`] to this deed.
    pub attempt: u32,
    /// The text to type is a secret, whatever the field.
    pub secret: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub media_type: String,
    pub base64: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Performed {
    Done(Vec<Notice>),
    /// The page must react first. If it never does, this is the reason for failing.
    Again(String),
    Refused(String),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Verified {
    /// The page now, with added and changed nodes marked.
    pub seen: Seen,
    /// False for a document that came after the action began.
    pub compared: bool,
    pub removed: Vec<Node>,
    pub notices: Vec<Notice>,
    /// For an action with a postcondition, whether it holds.
    pub postcondition: Option<Postcondition>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Postcondition {
    Holds,
    /// It held before the action, which so had nothing to do.
    Needless(String),
    Broken(String),
}

/// Something that an action did which is not a node of the page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    /// An `alert`, `confirm` or `prompt`.
    Dialog {
        kind: String,
        text: String,
        accepted: bool,
    },
    /// The page wants a new tab, which a popup blocker would deny to untrusted events.
    Open {
        url: String,
    },
    /// The browser refused to send a form.
    Invalid {
        field: String,
        message: String,
    },
    /// The focus went to this element; 0 if that is no control.
    Focused {
        element: u32,
    },
    Scrolled,
    Reordered,
    /// An element's class or style changed for good, and no text or state with it.
    Restyled,
    /// A change showed and was undone again.
    Undone,
}

/// What a picture of the frame would show that it must not. Boxes are in the viewport's pixels.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Exposure {
    pub document: u32,
    pub frame_index: Option<u32>,
    pub size: (i32, i32),
    pub secrets: Vec<[i32; 4]>,
    /// Each frame inside, with its index in `window.frames`.
    pub frames: Vec<(Option<u32>, [i32; 4])>,
}
