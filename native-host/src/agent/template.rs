//! The prompts, in one text that the user may edit.

use crate::fail;
use crate::model::{Branch, Prompt, Speaker};
use crate::store::{self, Home};
use anyhow::{Context, Result};
use regex::{Captures, Regex};
use std::collections::HashMap;
use std::sync::LazyLock;

const FILE: &str = "prompts.template";
const MOST_BYTES: usize = 20_000;
/// Each section with the placeholders that it must have, and those that it may.
const SECTIONS: [(&str, &[&str], &[&str]); 5] = [
    ("score", &["element", "goal"], &[]),
    ("direct", &["elements", "goal"], &["history"]),
    ("extract", &["goal", "field"], &[]),
    ("answer", &["text", "goal"], &[]),
    ("compose", &["goal"], &["text"]),
];

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([a-z_]+)\}").expect("the pattern is valid"));

type Turns = Vec<(Speaker, String)>;

#[derive(Debug, Clone)]
pub struct Template {
    sections: HashMap<&'static str, Turns>,
}

impl Template {
    pub const DEFAULT: &str = include_str!("default.template");

    /// A section that the text lacks keeps its default. An error names its line.
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MOST_BYTES {
            fail!(Usage, "the template is over {MOST_BYTES} bytes; shorten it");
        }
        let mut sections = sections(Self::DEFAULT)?;
        sections.extend(self::sections(text)?);
        Ok(Self { sections })
    }

    /// The text of the user's template, or of the default.
    pub fn current(home: &Home) -> Result<String> {
        let path = home.join(FILE);
        if path.exists() { store::read_text(&path) } else { Ok(Self::DEFAULT.into()) }
    }

    pub fn load(home: &Home) -> Result<Self> {
        Self::parse(&Self::current(home)?).with_context(|| home.join(FILE).display().to_string())
    }

    pub fn save(home: &Home, text: &str) -> Result<()> {
        Self::parse(text)?;
        store::write(&home.join(FILE), text.as_bytes())
    }

    pub fn reset(home: &Home) -> Result<()> {
        let path = home.join(FILE);
        if path.exists() {
            std::fs::remove_file(path)?;
        }
        Ok(())
    }

    pub(super) fn fill(&self, section: &str, values: &[(&str, &str)]) -> Prompt {
        let turns = &self.sections[section];
        let varying = turns.iter().enumerate().find_map(|(at, (_, text))| {
            let before = &text[..PLACEHOLDER.find(text)?.start()];
            Some((at, before.rfind('\n').map_or(0, |end| end + 1)))
        });
        let turns = turns.iter().map(|(speaker, text)| (*speaker, fill(text, values))).collect();
        Prompt { turns, fixed: varying.unwrap_or_default() }
    }

    /// The prompt of `[score]` without its last line, and that line for each element.
    pub(super) fn branches(&self, goal: &str, elements: &[String]) -> (Prompt, Vec<Branch>) {
        let mut prompt = self.fill("score", &[]);
        let line = prompt.turns[prompt.fixed.0].1.split_off(prompt.fixed.1);
        let given = line.trim_end_matches("{goal}");
        let branch = |element: &String| Branch {
            given: fill(given.trim_end(), &[("element", element)]),
            scored: format!("{}{goal}", &given[given.trim_end().len()..]),
        };
        (prompt, elements.iter().map(branch).collect())
    }
}

/// In one pass, so that a value which spells a placeholder stays as it is.
fn fill(text: &str, values: &[(&str, &str)]) -> String {
    let value = |found: &Captures| {
        values.iter().find(|(name, _)| *name == &found[1]).map_or(&found[0], |it| it.1).to_owned()
    };
    PLACEHOLDER.replace_all(text, value).into_owned()
}

fn sections(text: &str) -> Result<HashMap<&'static str, Turns>> {
    let mut found: Vec<(usize, usize, Turns)> = Vec::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim_end)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if let Some(name) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            let Some(section) = SECTIONS.iter().position(|section| section.0 == name) else {
                let names = SECTIONS.map(|section| section.0).join(", ");
                fail!(Usage, "line {number}: there is no section [{name}]; use one of {names}");
            };
            found.push((number, section, Vec::new()));
            continue;
        }
        let Some((_, section, turns)) = found.last_mut() else {
            fail!(Usage, "line {number}: this is in no section; begin with one, such as [score]");
        };
        let speakers = [Speaker::System, Speaker::User, Speaker::Assistant];
        if let Some(speaker) = speakers.iter().find(|it| line.strip_prefix('@') == Some(it.name()))
        {
            turns.push((*speaker, String::new()));
            continue;
        }
        let Some((_, turn)) = turns.last_mut().filter(|_| !line.starts_with('@')) else {
            fail!(Usage, "line {number}: begin a turn with @system, @user or @assistant");
        };
        let (name, needed, allowed) = SECTIONS[*section];
        let known = [needed, allowed].concat();
        if let Some(odd) = PLACEHOLDER.captures_iter(line).find(|it| !known.contains(&&it[1])) {
            fail!(
                Usage,
                "line {number}: [{name}] has no {}; use {{{}}}",
                &odd[0],
                known.join("}, {")
            );
        }
        *turn += &format!("{}{line}", if turn.is_empty() { "" } else { "\n" });
    }
    for (number, section, turns) in &found {
        let (name, needed, _) = SECTIONS[*section];
        let all = turns.iter().map(|turn| turn.1.as_str()).collect::<Vec<_>>().join("\n");
        if let Some(missing) = needed.iter().find(|it| !all.contains(&format!("{{{it}}}"))) {
            fail!(Usage, "line {number}: [{name}] lacks {{{missing}}}; add it");
        }
        let last = turns.last().and_then(|turn| turn.1.lines().last()).unwrap_or_default();
        let scorable = last.contains("{element}") && last.ends_with("{goal}");
        if name == "score" && !(scorable && PLACEHOLDER.find_iter(&all).count() == 2) {
            fail!(
                Usage,
                "line {number}: put {{element}} and then {{goal}} once, at the end of [score]"
            );
        }
    }
    Ok(found.into_iter().map(|(_, section, turns)| (SECTIONS[section].0, turns)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_template_names_its_line() {
        let error = |text: &str| Template::parse(text).unwrap_err().to_string();
        assert!(
            error("[answer]\n@user\n{text} {gaol}").starts_with("line 3: [answer] has no {gaol}")
        );
        assert!(
            error("# note\n[answer]\n@user\n{text}").starts_with("line 2: [answer] lacks {goal}")
        );
        assert!(error("[score]\r\nhello").starts_with("line 2: begin a turn"));
    }

    #[test]
    fn page_text_is_never_a_placeholder() {
        let (_, branches) = Template::parse("").unwrap().branches("Go", &["link {goal}".into()]);
        assert_eq!((&*branches[0].given, &*branches[0].scored), ("link {goal} =>", " Go"));
    }
}
