//! The tools. Their arguments come from the types of the commands, so the two cannot drift apart.

use crate::fail;
use anyhow::{Context, Result};
use lopper_protocol::action::Action;
use lopper_protocol::command::{Command, Reading, Tabling, Task, View};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::{JsonSchema, schema_for};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// What a tool call comes to.
#[derive(Debug)]
pub enum Call {
    /// Commands to send in turn, for as long as they succeed.
    Send {
        commands: Vec<Command>,
        accept: Option<String>,
    },
    More,
}

struct Definition {
    name: &'static str,
    about: &'static str,
    kind: Kind,
}

enum Kind {
    /// An action, and flags that each turn it into another.
    Act(&'static str, &'static [(&'static str, &'static str)]),
    Snapshot,
    Read,
    Table,
    Tabs,
    Screenshot,
    Run,
    More,
}

const fn tool(name: &'static str, about: &'static str, kind: Kind) -> Definition {
    Definition { name, about, kind }
}

const TOOLS: &[Definition] = &[
    tool("browser_navigate", "Open a URL", Kind::Act("open", &[])),
    tool(
        "browser_navigate_back",
        "Go back, forward or reload",
        Kind::Act("back", &[("forward", "forward"), ("reload", "reload")]),
    ),
    tool(
        "browser_snapshot",
        "List what is on screen; the number before a control is its ref. \
         goal: only what matters for it, from the whole page. budget: tokens",
        Kind::Snapshot,
    ),
    tool("browser_read", "Main content as Markdown. pages: follow Next", Kind::Read),
    tool("browser_table", "A table or list as CSV. which: number or a word in it", Kind::Table),
    tool(
        "browser_click",
        "Click. accept: say OK to its confirm, or this text to its prompt",
        Kind::Act("click", &[("doubleClick", "double_click")]),
    ),
    tool("browser_hover", "Hover", Kind::Act("hover", &[])),
    tool(
        "browser_type",
        "Replace a field's text. slowly: append key by key. submit: then Enter",
        Kind::Act("fill", &[("slowly", "type")]),
    ),
    tool(
        "browser_fill_form",
        "Set many fields. text: a value, an option's label, true or false",
        Kind::Act("fill_form", &[]),
    ),
    tool("browser_select_option", "Choose options by label", Kind::Act("select", &[])),
    tool("browser_check", "Tick a box", Kind::Act("check", &[("uncheck", "uncheck")])),
    tool("browser_press_key", "Press a key: Enter, Control+a", Kind::Act("press", &[])),
    tool("browser_scroll", "Scroll the page, or around ref", Kind::Act("scroll", &[])),
    tool("browser_drag", "Drag ref onto to", Kind::Act("drag", &[])),
    tool("browser_file_upload", "Give files to a file field", Kind::Act("upload", &[])),
    tool("browser_wait_for", "Wait until text shows, or is gone", Kind::Act("wait", &[])),
    tool("browser_tabs", "List, open, select or close tabs", Kind::Tabs),
    tool("browser_take_screenshot", "A picture, for what only pixels show", Kind::Screenshot),
    tool("browser_run", "Hand a whole goal to the small local model", Kind::Run),
    tool("browser_more", "The rest of a long result", Kind::More),
];

/// The actions behind `browser_tabs`.
const TAB_ACTIONS: [(&str, &str); 3] =
    [("new", "new_tab"), ("select", "switch_tab"), ("close", "close_tab")];

/// Playwright's names for our arguments, which models use out of habit.
const ALIASES: [(&str, &str); 5] = [
    ("target", "ref"),
    ("startTarget", "ref"),
    ("endTarget", "to"),
    ("values", "options"),
    ("paths", "files"),
];

pub fn list() -> Vec<Tool> {
    let describe = |tool: &Definition| {
        Tool::new(tool.name, tool.about, tool.schema()).annotate(tool.annotations())
    };
    TOOLS.iter().map(describe).collect()
}

pub fn exists(name: &str) -> bool {
    TOOLS.iter().any(|tool| tool.name == name)
}

pub fn parse(name: &str, mut arguments: JsonObject) -> Result<Call> {
    let tool = TOOLS.iter().find(|tool| tool.name == name).context("no such tool")?;
    arguments.retain(|key, value| !value.is_null() && key != "element");
    for (alias, key) in ALIASES {
        if let Some(value) = arguments.remove(alias) {
            arguments.insert(key.into(), value);
        }
    }
    let schema = tool.schema();
    let known = schema["properties"].as_object().cloned().unwrap_or_default();
    for (key, value) in &mut arguments {
        let Some(wanted) = known.get(key) else {
            let known: Vec<_> = known.keys().map(String::as_str).collect();
            fail!(Usage, "{name} takes no `{key}`; it takes: {}", known.join(", "));
        };
        if wanted["type"] == "string" && value.is_number() {
            *value = value.to_string().into();
        } else if wanted["type"] == "boolean" && !value.is_boolean() {
            fail!(Usage, "`{key}` is true or false");
        }
    }
    let accept = match arguments.remove("accept") {
        Some(Value::String(text)) => Some(text),
        Some(Value::Bool(true)) => Some(String::new()),
        _ => None,
    };
    let act = |arguments: &JsonObject, action: &str| {
        let mut arguments = arguments.clone();
        arguments.insert("action".into(), action.into());
        read(arguments).map(Command::Act)
    };
    let is_set = |flag: &str| arguments.get(flag) == Some(&Value::Bool(true));
    let mut commands = vec![match tool.kind {
        Kind::Act(usual, flags) => {
            let flagged = flags.iter().find(|(flag, _)| is_set(flag));
            act(&arguments, flagged.map_or(usual, |(_, action)| action))?
        }
        Kind::Tabs => match arguments.get("action").and_then(Value::as_str) {
            None | Some("list") => Command::Tabs,
            Some(asked) => match TAB_ACTIONS.iter().find(|(name, _)| *name == asked) {
                Some((_, action)) => act(&arguments, action)?,
                None => fail!(Usage, "`action` is list, new, select or close"),
            },
        },
        Kind::Snapshot => Command::Snapshot(read(arguments.clone())?),
        Kind::Read => Command::Read(read(arguments.clone())?),
        Kind::Table => Command::Table(read(arguments.clone())?),
        Kind::Run => Command::Run(read(arguments.clone())?),
        Kind::Screenshot => Command::Screenshot,
        Kind::More => return Ok(Call::More),
    }];
    if is_set("submit") {
        arguments.insert("key".into(), "Enter".into());
        commands.push(act(&arguments, "press")?);
    }
    Ok(Call::Send { commands, accept })
}

fn read<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    match serde_json::from_value(arguments.into()) {
        Ok(value) => Ok(value),
        Err(error) => fail!(Usage, "wrong arguments: {error}"),
    }
}

impl Definition {
    fn schema(&self) -> JsonObject {
        fn of<T: JsonSchema>() -> Value {
            schema_for!(T).to_value()
        }
        let mut schema = match self.kind {
            Kind::Act(action, flags) => {
                let mut schema = action_schema(action);
                let more = &mut schema["properties"];
                flags.iter().for_each(|(flag, _)| more[flag] = json!({ "type": "boolean" }));
                match action {
                    "click" => more["accept"] = json!({ "type": "string" }),
                    "fill" => more["submit"] = json!({ "type": "boolean" }),
                    _ => {}
                }
                schema
            }
            Kind::Tabs => {
                let names = ["list"].into_iter().chain(TAB_ACTIONS.map(|(name, _)| name));
                let mut properties = json!({ "action": { "enum": names.collect::<Vec<_>>() } });
                for (_, action) in TAB_ACTIONS {
                    let own = action_schema(action)["properties"].take();
                    for (key, value) in own.as_object().into_iter().flatten() {
                        properties[key] = value.clone();
                    }
                }
                json!({ "type": "object", "properties": properties })
            }
            Kind::Snapshot => of::<View>(),
            Kind::Read => of::<Reading>(),
            Kind::Table => of::<Tabling>(),
            Kind::Run => of::<Task>(),
            Kind::Screenshot | Kind::More => json!({ "type": "object", "properties": {} }),
        };
        trim(&mut schema);
        serde_json::from_value(schema).unwrap_or_default()
    }

    fn annotations(&self) -> ToolAnnotations {
        let hints = ToolAnnotations::new();
        match self.kind {
            Kind::Snapshot | Kind::Screenshot | Kind::More | Kind::Act("wait", _) => {
                hints.read_only(true)
            }
            // Paging clicks "Next", so reading is harmless without being read-only.
            Kind::Read | Kind::Table | Kind::Act("open" | "back" | "hover" | "scroll", _) => {
                hints.read_only(false).destructive(false)
            }
            _ => hints.read_only(false).destructive(true),
        }
    }
}

/// The variant of [`Action`] with this tag, without the tag.
fn action_schema(action: &str) -> Value {
    static ALL: std::sync::LazyLock<Value> =
        std::sync::LazyLock::new(|| schema_for!(Action).to_value());
    let mut variants = ALL["oneOf"].as_array().into_iter().flatten();
    let variant = variants.find(|variant| variant["properties"]["action"]["const"] == action);
    let mut schema = variant.cloned().unwrap_or_default();
    schema["properties"].as_object_mut().map(|properties| properties.remove("action"));
    if let Some(required) = schema["required"].as_array_mut() {
        required.retain(|name| name != "action");
    }
    schema
}

/// Keeps only what a model needs, since every conversation pays for these tokens.
fn trim(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    fields.retain(|key, value| {
        ["type", "properties", "items", "enum"].contains(&key.as_str())
            || (key == "required" && *value != json!([]))
    });
    if let Some(Value::Array(types)) = fields.get("type") {
        let first = types[0].clone();
        fields.insert("type".into(), first);
    }
    fields.get_mut("items").into_iter().for_each(trim);
    let properties = fields.get_mut("properties").and_then(Value::as_object_mut);
    properties.into_iter().flat_map(|properties| properties.values_mut()).for_each(trim);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(name: &str, arguments: Value, expected: &str) {
        let show = |command: &Command| match command {
            Command::Act(action) => action.to_string(),
            other => format!("{other:?}"),
        };
        let shown = match parse(name, serde_json::from_value(arguments).unwrap()) {
            Ok(Call::Send { commands, .. }) => {
                commands.iter().map(show).collect::<Vec<_>>().join("; ")
            }
            Ok(Call::More) => "more".into(),
            Err(error) => error.to_string(),
        };
        assert_eq!(shown, expected);
    }

    #[test]
    fn calls_become_commands() {
        check("browser_click", json!({"ref": "e7", "element": "Save"}), "click 7");
        check("browser_click", json!({"target": 7, "doubleClick": true}), "double-click 7");
        let typed = json!({"ref": 3, "text": 12, "submit": true});
        check("browser_type", typed, "fill 3 \"12\"; press Enter 3");
        check("browser_tabs", json!({"action": "select", "id": 4}), "switch-tab 4");
        check("browser_press_key", json!({"key": "Tab", "ref": null}), "press Tab");
    }

    #[test]
    fn a_wrong_argument_is_never_ignored() {
        check("browser_hover", json!({"rf": 1}), "browser_hover takes no `rf`; it takes: ref");
        check("browser_hover", json!({}), "wrong arguments: missing field `ref`");
        check("browser_check", json!({"ref": 1, "uncheck": "true"}), "`uncheck` is true or false");
    }

    #[test]
    fn every_action_has_a_tool() {
        let mut offered: Vec<_> = TAB_ACTIONS.iter().map(|(_, action)| *action).collect();
        for tool in TOOLS {
            if let Kind::Act(usual, flags) = tool.kind {
                offered.extend(flags.iter().map(|(_, action)| *action).chain([usual]));
            }
        }
        for variant in schema_for!(Action).as_value()["oneOf"].as_array().unwrap() {
            let action = variant["properties"]["action"]["const"].as_str().unwrap();
            assert!(offered.contains(&action), "{action}");
        }
    }
}
