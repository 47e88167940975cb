//! The pruned page: a flat list of nodes in reading order, and the blocks that group them.

use crate::is_default;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    /// With tokens masked.
    pub url: String,
    pub title: String,
    pub nodes: Vec<Node>,
    /// Block 0 is the document. A block comes after its parent and holds a run of nodes.
    pub blocks: Vec<Block>,
    /// Elements before pruning.
    pub elements: u32,
    pub scroll: Scroll,
    /// Only the part near the screen was walked.
    #[serde(skip_serializing_if = "is_default")]
    pub partial: bool,
    /// Controls left out because a dialog or an overlay is in their way.
    #[serde(skip_serializing_if = "is_default")]
    pub blocked: u32,
    /// The limit that cut the walk short, in words.
    #[serde(skip_serializing_if = "is_default")]
    pub cut: Option<String>,
    /// The tab is in the background, where lazy content may not load.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: bool,
    pub engine: Engine,
}

/// A control, a run of text, or something that stands in for what cannot be read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    #[serde(skip_serializing_if = "is_default")]
    pub role: Role,
    /// The text, or a control's accessible name or best stand-in.
    pub name: String,
    /// The element's number within its document; 0 for text.
    #[serde(skip_serializing_if = "is_default")]
    pub element: u32,
    /// Which document of the tab holds the node. The host sets it when it merges frames.
    #[serde(skip_serializing_if = "is_default")]
    pub document: u32,
    /// The innermost block around the node.
    pub block: u32,
    /// x, y, width and height in CSS pixels from its document's origin.
    #[serde(rename = "box")]
    pub bounds: [i32; 4],
    #[serde(skip_serializing_if = "is_default")]
    pub on_screen: bool,
    /// What parts the node from the one before it.
    #[serde(skip_serializing_if = "is_default")]
    pub gap: Gap,
    /// Never set on a secret field, which has the state `filled` instead.
    #[serde(skip_serializing_if = "is_default")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub states: Vec<State>,
    /// The `type` of an input other than plain text: `date`, `email`, `password`, `file`, `submit`.
    #[serde(skip_serializing_if = "is_default")]
    pub input: Option<String>,
    /// The labels of a native select's options.
    #[serde(skip_serializing_if = "is_default")]
    pub options: Vec<String>,
    /// Visible text of a control that its name lacks.
    #[serde(skip_serializing_if = "is_default")]
    pub caption: String,
    /// Words that help to rank a control and are not shown: its icon, title, placeholder.
    #[serde(skip_serializing_if = "is_default")]
    pub hint: String,
    /// A link's or picture's target with tokens masked, if `Look::urls` asked; a frame's source.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// id, class, type and placeholder, if `Look::attrs` asked.
    #[serde(skip_serializing_if = "is_default")]
    pub attrs: Vec<(String, String)>,
    /// A frame's index in its parent's `window.frames`, which leaves out those in shadow roots.
    #[serde(skip_serializing_if = "is_default")]
    pub frame_index: Option<u32>,
    /// Set on the page that an action leaves behind.
    #[serde(skip_serializing_if = "is_default")]
    pub change: Option<Change>,
}

/// Names one element among all the documents that the host has seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key {
    pub document: u32,
    pub element: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Block {
    pub parent: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub kind: BlockKind,
    /// A hash of the tag and first class. Siblings that share it are rows or cards of one list.
    pub shape: u16,
    /// The label of a dialog, form, group or landmark.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Columns and rows that a cell spans, when more than one.
    #[serde(skip_serializing_if = "is_default")]
    pub span: Option<(u16, u16)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockKind {
    #[default]
    Plain,
    Paragraph,
    Heading(u8),
    Preformatted,
    Quote,
    List,
    OrderedList,
    Item,
    Table,
    Row,
    Cell,
    HeaderCell,
    Form,
    Group,
    Dialog,
    /// An open menu or list of options.
    Menu,
    Alert,
    Main,
    Article,
    Navigation,
    Banner,
    Footer,
    Aside,
    Frame,
}

/// ARIA's roles, as far as an agent needs to tell them apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Text,
    Heading,
    Code,
    Strong,
    Emphasis,
    Img,
    /// Pixels that Lopper cannot read: a canvas, a chart, a picture without a description.
    Graphic,
    Iframe,
    Link,
    Button,
    /// An element with no role that takes clicks or can be dragged.
    Generic,
    Textbox,
    Searchbox,
    Spinbutton,
    Slider,
    Combobox,
    Listbox,
    Option,
    Checkbox,
    Radio,
    Switch,
    Tab,
    Menuitem,
    Menuitemcheckbox,
    Menuitemradio,
    Treeitem,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum State {
    Checked,
    Mixed,
    Pressed,
    Selected,
    Current,
    Expanded,
    Collapsed,
    Ascending,
    Descending,
    Disabled,
    Readonly,
    Required,
    Invalid,
    Multiple,
    Multiline,
    /// The field holds a password, a card number or a code, which never leaves the page.
    Secret,
    /// A secret field that is not empty.
    Filled,
    Focused,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gap {
    None,
    Space,
    #[default]
    Line,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Changed,
}

/// Where the page's main scroller stands, in CSS pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scroll {
    pub above: u32,
    pub below: u32,
    pub screen: u32,
}

/// Which build of the content script ran.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    #[default]
    Wasm,
    Js,
}

impl Page {
    /// The block and those around it, innermost first, ending with the document.
    pub fn ancestors(&self, block: u32) -> impl Iterator<Item = u32> + '_ {
        std::iter::successors(Some(block), |&at| {
            let parent = self.blocks.get(at as usize)?.parent;
            (parent < at).then_some(parent)
        })
    }

    /// The innermost block around a node whose kind is wanted.
    pub fn enclosing(&self, node: &Node, wanted: impl Fn(BlockKind) -> bool) -> Option<u32> {
        self.ancestors(node.block).find(|&at| wanted(self.kind(at)))
    }

    pub fn kind(&self, block: u32) -> BlockKind {
        self.blocks.get(block as usize).map_or(BlockKind::Plain, |block| block.kind)
    }

    /// The controls, with their indices in `nodes`.
    pub fn controls(&self) -> impl Iterator<Item = (usize, &Node)> + Clone {
        self.nodes.iter().enumerate().filter(|(_, node)| node.role.is_control())
    }
}

impl Node {
    pub fn key(&self) -> Key {
        Key { document: self.document, element: self.element }
    }

    pub fn has(&self, state: State) -> bool {
        self.states.contains(&state)
    }

    /// Whether text can be typed into it.
    pub fn is_editable(&self) -> bool {
        let typed = matches!(self.role, Role::Textbox | Role::Searchbox | Role::Spinbutton)
            || (self.role == Role::Combobox && self.input.is_some());
        typed && !self.has(State::Readonly)
    }
}

impl Role {
    /// Whether a node of this role gets a ref.
    pub fn is_control(self) -> bool {
        !self.is_text() && !matches!(self, Self::Img | Self::Graphic | Self::Iframe)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Heading | Self::Code | Self::Strong | Self::Emphasis)
    }

    /// Whether it holds a value that is typed or chosen.
    pub fn is_field(self) -> bool {
        use Role::*;
        matches!(self, Textbox | Searchbox | Spinbutton | Slider | Combobox | Listbox)
    }

    pub fn is_checkable(self) -> bool {
        use Role::*;
        matches!(self, Checkbox | Radio | Switch | Menuitemcheckbox | Menuitemradio)
    }

    /// The role with this ARIA name.
    pub fn parse(word: &str) -> Option<Self> {
        Self::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(word))
            .ok()
    }
}

impl std::fmt::Display for Role {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}

impl std::fmt::Display for State {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}
