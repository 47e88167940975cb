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
    /// Answers [`Rest`]. `answered` says that a request which the action set off has just ended,
    /// which explains a late change.
    Rest { answered: bool },
    /// Answers whether something is sliding or fading into place.
    Animating,
    /// Answers [`Place`].
    Place,
    /// Brings the inner frame with this index into view, and answers what is in its way, if anything.
    Expose { index: u32 },
    /// Ends the action, and answers [`Verified`].
    Verify,
    /// For the popup.
    Inspect(crate::popup::Inspect),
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
}

/// Where a frame stands among the others, by indices into `window.frames`.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Place {
    pub index: Option<u32>,
    /// The keyboard focus is in an inner frame, which has no index if it is in a shadow root.
    pub focus_inside: bool,
    pub focused_index: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Rest {
    /// The milliseconds that the page still needs to come to rest; 0 if it has.
    pub ms: u32,
    /// The action is still at work, so a request that starts now may be its own.
    pub active: bool,
    /// The action's own code awaits a request.
    pub fetching: bool,
    /// All so far, in case the page is replaced before it is verified.
    pub notices: Vec<Notice>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Deed {
    /// Its refs are element numbers of the frame's document.
    pub action: Action,
    pub files: Vec<File>,
    /// The event type on which the page's main world reports dialogs, windows and timers.
    pub channel: String,
    /// How often the content script has answered [`Performed::Next`] or [`Performed::Again`] to this deed.
    pub attempt: u32,
    /// The host will not ask again, so whatever is half done should be tidied away.
    pub last: bool,
    /// The content script has answered [`Performed::Scrolled`] to this deed.
    pub scrolled: bool,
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
    /// The element had to be scrolled into view, and what that sets off is no effect of the deed.
    Scrolled,
    /// A part is done, and the next needs a task of its own.
    Next,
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
    /// Some of the marked and removed nodes are the action's doing.
    pub effect: bool,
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
    /// An `alert`, `confirm`, `prompt` or `print`.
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
    /// A change showed and was undone again, with this text, if any.
    Undone {
        text: Option<String>,
    },
    /// The page changed, but nothing ties that to the action.
    Unexplained,
    /// The page asked for a file.
    FileChooser,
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
