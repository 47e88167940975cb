//! Everything that can be done to a page or a tab. The CLI's commands, the MCP tools, the
//! model's choices and the steps of a recipe all derive from [`Action`].

use serde::{Deserialize, Deserializer, Serialize};
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

pub type TabId = u32;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(clap::Subcommand, schemars::JsonSchema, ts_rs::TS))]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// Load an address in the working tab
    Open { url: String },
    /// Click an element
    Click { r#ref: Ref },
    /// Double-click an element
    DoubleClick { r#ref: Ref },
    /// Move the pointer over an element
    Hover { r#ref: Ref },
    /// Replace a field's content
    Fill {
        r#ref: Ref,
        #[cfg_attr(feature = "host", arg(allow_hyphen_values = true))]
        text: String,
    },
    /// Fill several fields, lists and checkboxes
    FillForm {
        #[cfg_attr(feature = "host", arg(required = true, value_name = "REF=TEXT"))]
        fields: Vec<Field>,
    },
    /// Type key by key, after what is there
    Type {
        #[cfg_attr(feature = "host", arg(allow_hyphen_values = true))]
        text: String,
        r#ref: Option<Ref>,
    },
    /// Choose options of a list by label
    Select {
        r#ref: Ref,
        #[cfg_attr(feature = "host", arg(required = true))]
        options: Vec<String>,
    },
    /// Tick a checkbox, radio button or switch
    Check { r#ref: Ref },
    /// Untick a checkbox or switch
    Uncheck { r#ref: Ref },
    /// Press a key, such as Enter or Control+a
    Press { key: String, r#ref: Option<Ref> },
    /// Scroll the page, or the pane around an element
    Scroll { direction: Direction, r#ref: Option<Ref> },
    /// Drag an element onto another
    Drag { r#ref: Ref, to: Ref },
    /// Give files to a file field
    Upload {
        r#ref: Ref,
        #[cfg_attr(feature = "host", arg(required = true))]
        files: Vec<PathBuf>,
    },
    /// Wait until a text shows, or is gone
    Wait {
        text: String,
        #[cfg_attr(feature = "host", arg(long))]
        #[serde(default)]
        gone: bool,
        #[cfg_attr(feature = "host", arg(long))]
        seconds: Option<u32>,
    },
    /// Go back
    Back,
    /// Go forward
    Forward,
    /// Load the page again
    Reload,
    /// Open an address in a new working tab
    NewTab {
        url: String,
        /// In a window of its own, for pages that stall when hidden
        #[cfg_attr(feature = "host", arg(long))]
        #[serde(default)]
        window: bool,
    },
    /// Make a tab the working tab
    SwitchTab { id: TabId },
    /// Close a tab, by default the working tab
    CloseTab { id: Option<TabId> },
}

/// The number by which a snapshot names an element. Reads as `7`, `e7` or `@e7`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "host", derive(schemars::JsonSchema, ts_rs::TS), schemars(inline))]
pub struct Ref(pub u32);

/// A field and what it should hold: text, an option's label, or `true` or `false`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(schemars::JsonSchema, ts_rs::TS), schemars(inline))]
pub struct Field {
    pub r#ref: Ref,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(clap::ValueEnum, schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "host", schemars(inline))]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Action {
    /// The elements that the action names, its main target first.
    pub fn refs(&self) -> Vec<Ref> {
        self.clone().refs_mut().into_iter().map(|r#ref| *r#ref).collect()
    }

    pub fn refs_mut(&mut self) -> Vec<&mut Ref> {
        use Action::*;
        match self {
            Click { r#ref }
            | DoubleClick { r#ref }
            | Hover { r#ref }
            | Fill { r#ref, .. }
            | Select { r#ref, .. }
            | Check { r#ref }
            | Uncheck { r#ref }
            | Upload { r#ref, .. } => vec![r#ref],
            Type { r#ref, .. } | Press { r#ref, .. } | Scroll { r#ref, .. } => {
                r#ref.iter_mut().collect()
            }
            Drag { r#ref, to } => vec![r#ref, to],
            FillForm { fields } => fields.iter_mut().map(|field| &mut field.r#ref).collect(),
            _ => Vec::new(),
        }
    }

    /// The texts that the action types, in the order of its refs.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Fill { text, .. } | Self::Type { text, .. } => vec![text],
            Self::FillForm { fields } => fields.iter_mut().map(|field| &mut field.text).collect(),
            _ => Vec::new(),
        }
    }
}

/// The action as it is typed on the command line.
impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Action::*;
        fn each<T>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> String) -> String {
            items.into_iter().map(|item| format!(" {}", show(item))).collect()
        }
        let on = |r#ref: &Option<Ref>| each(r#ref, Ref::to_string);
        match self {
            Open { url } => write!(out, "open {url}"),
            Click { r#ref } => write!(out, "click {ref}"),
            DoubleClick { r#ref } => write!(out, "double-click {ref}"),
            Hover { r#ref } => write!(out, "hover {ref}"),
            Fill { r#ref, text } => write!(out, "fill {ref} {text:?}"),
            FillForm { fields } => {
                write!(out, "fill-form{}", each(fields, |f| format!("{}={:?}", f.r#ref, f.text)))
            }
            Type { text, r#ref } => write!(out, "type {text:?}{}", on(r#ref)),
            Select { r#ref, options } => {
                write!(out, "select {ref}{}", each(options, |option| format!("{option:?}")))
            }
            Check { r#ref } => write!(out, "check {ref}"),
            Uncheck { r#ref } => write!(out, "uncheck {ref}"),
            Press { key, r#ref } => write!(out, "press {key}{}", on(r#ref)),
            Scroll { direction, r#ref } => write!(out, "scroll {direction}{}", on(r#ref)),
            Drag { r#ref, to } => write!(out, "drag {ref} {to}"),
            Upload { r#ref, files } => {
                write!(out, "upload {ref}{}", each(files, |file| format!("{file:?}")))
            }
            Wait { text, gone, .. } => {
                write!(out, "wait {text:?}{}", if *gone { " --gone" } else { "" })
            }
            Back => write!(out, "back"),
            Forward => write!(out, "forward"),
            Reload => write!(out, "reload"),
            NewTab { url, .. } => write!(out, "new-tab {url}"),
            SwitchTab { id } => write!(out, "switch-tab {id}"),
            CloseTab { id } => write!(out, "close-tab{}", each(id, TabId::to_string)),
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl FromStr for Ref {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('@').trim_start_matches(['e', 'E']);
        digits.parse().map(Self).map_err(|_| {
            format!("{text:?} is not a ref; use a number from a snapshot, such as 7, e7 or @e7")
        })
    }
}

impl<'de> Deserialize<'de> for Ref {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a ref from a snapshot, such as 7")]
        enum Written {
            Number(u32),
            Text(String),
        }
        match Written::deserialize(deserializer)? {
            Written::Number(number) => Ok(Self(number)),
            Written::Text(text) => text.parse().map_err(serde::de::Error::custom),
        }
    }
}

impl FromStr for Field {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (r#ref, text) = text.split_once('=').ok_or("write each field as REF=TEXT")?;
        Ok(Self { r#ref: r#ref.parse()?, text: text.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refs_read_as_people_and_other_tools_write_them() {
        for written in ["7", "e7", "@e7", "@7", " E7 "] {
            assert_eq!(written.parse(), Ok(Ref(7)));
        }
        assert!("seven".parse::<Ref>().is_err());
        let action: Action = serde_json::from_str(r#"{"action":"click","ref":"e7"}"#).unwrap();
        assert_eq!(action.to_string(), "click 7");
    }
}
