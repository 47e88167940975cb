//! Turns what was typed during a recording into `{{parameters}}`, and back.

use super::Recipe;
use crate::fail;
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::recipe::Step;
use regex::{Captures, Regex};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

/// Leaves `{{secret:NAME}}` to the host.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{\s*([\w-]+)\s*\}\}").expect("a valid pattern"));
/// A shorter value could turn up on a page by chance.
const FEWEST_CHARS_TO_FOLLOW: usize = 3;
const MOST_WORDS_IN_A_NAME: usize = 3;

impl Recipe {
    /// Each typed or chosen value becomes a parameter, also where later steps meet it on the page.
    pub fn from_steps(about: Option<String>, mut steps: Vec<Step>) -> Self {
        let mut parameters = BTreeMap::<String, String>::new();
        for step in &mut steps {
            let awaited = match &mut step.action {
                Action::Wait { text, .. } => Some(text),
                _ => None,
            };
            let is_choice = step.targets.first().is_some_and(|target| target.role.is_field());
            let named = step.targets.iter_mut().filter(|_| !is_choice);
            for text in named.flat_map(|target| target.texts_mut()).chain(awaited) {
                *text = follow(text, &parameters);
            }
            let field = step.targets.first().map_or("", |target| &target.name);
            let value = match &mut step.action {
                Action::Fill { text, .. } | Action::Type { text, .. } => text,
                Action::Select { options, .. } if options.len() == 1 => &mut options[0],
                _ => continue,
            };
            if !value.is_empty() && !value.contains("{{secret:") {
                let stem = name_for(field);
                let numbered = (2..).map(|number| format!("{stem}_{number}"));
                let mut names = std::iter::once(stem.clone()).chain(numbered);
                let name = names.find(|name| parameters.get(name).is_none_or(|old| old == value));
                let name = name.unwrap_or_default();
                parameters
                    .insert(name.clone(), std::mem::replace(value, format!("{{{{{name}}}}}")));
            }
        }
        Self { about, parameters, steps }
    }

    /// The steps with every parameter filled in.
    pub fn steps_with(&self, given: &[(String, String)]) -> Result<Vec<Step>> {
        let mut values = self.parameters.clone();
        values.extend(given.iter().cloned());
        let mut used = BTreeSet::new();
        let mut steps = self.steps.clone();
        for step in &mut steps {
            let mut fill = |text: &mut String| {
                let value = |found: &Captures| {
                    used.insert(found[1].to_owned());
                    values.get(&found[1]).cloned().unwrap_or_default()
                };
                *text = PLACEHOLDER.replace_all(text, value).into_owned();
            };
            step.targets.iter_mut().flat_map(|target| target.texts_mut()).for_each(&mut fill);
            step.accept.iter_mut().for_each(&mut fill);
            match &mut step.action {
                Action::Open { url: text }
                | Action::NewTab { url: text, .. }
                | Action::Wait { text, .. } => fill(text),
                Action::Select { options, .. } => options.iter_mut().for_each(fill),
                Action::Upload { files, .. } => files.iter_mut().for_each(|file| {
                    let mut text = file.to_string_lossy().into_owned();
                    fill(&mut text);
                    *file = text.into();
                }),
                action => action.texts_mut().into_iter().for_each(fill),
            }
        }
        if let Some((name, _)) = given.iter().find(|(name, _)| !used.contains(name)) {
            let known = used.into_iter().collect::<Vec<_>>().join(", ");
            let known = if known.is_empty() { "none" } else { &known };
            fail!(Usage, "the recipe has no parameter {name:?}; it has {known}");
        }
        if let Some(name) = used.iter().find(|name| !values.contains_key(*name)) {
            fail!(Usage, "the recipe needs a value for {name}; add {name}=VALUE");
        }
        Ok(steps)
    }
}

/// A name for what goes into the field with this label.
pub fn name_for(label: &str) -> String {
    let words = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.take(MOST_WORDS_IN_A_NAME).collect::<Vec<_>>().join("_").to_lowercase();
    if name.is_empty() { "text".into() } else { name }
}

/// Puts a placeholder wherever the text repeats a parameter's value as whole words.
fn follow(text: &str, parameters: &BTreeMap<String, String>) -> String {
    let mut known: Vec<_> = parameters.iter().collect();
    known.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    let is_edge = |beside: Option<char>| !beside.is_some_and(char::is_alphanumeric);
    for (name, value) in known {
        let Some((before, after)) = text.split_once(value.as_str()) else { continue };
        if value.chars().count() >= FEWEST_CHARS_TO_FOLLOW
            && is_edge(before.chars().next_back())
            && is_edge(after.chars().next())
        {
            let (before, after) = (follow(before, parameters), follow(after, parameters));
            return format!("{before}{{{{{name}}}}}{after}");
        }
    }
    text.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use lopper_protocol::action::Ref;
    use lopper_protocol::page::Role;
    use lopper_protocol::recipe::Target;

    fn step(role: Role, name: &str, text: Option<&str>) -> Step {
        let action = match text {
            Some(text) => Action::Fill { r#ref: Ref(0), text: text.into() },
            None => Action::Click { r#ref: Ref(0) },
        };
        let targets = vec![Target { role, name: name.into(), ..Target::default() }];
        Step { action, targets, accept: None }
    }

    fn search(name: &str) -> Vec<Step> {
        vec![
            step(Role::Searchbox, "Find a customer:", Some(name)),
            step(Role::Textbox, "Password", Some("{{secret:password}}")),
            step(Role::Link, &format!("Open {name}"), None),
            step(Role::Link, "Annual report", None),
        ]
    }

    #[test]
    fn a_parameter_reaches_the_steps_that_depend_on_it() {
        let recipe = Recipe::from_steps(None, search("Ann"));
        assert_eq!(recipe.parameters, [("find_a_customer".into(), "Ann".into())].into());
        assert_eq!(recipe.steps_with(&[]).unwrap(), search("Ann"));
        let given = [("find_a_customer".into(), "{{Bob}}".into())];
        assert_eq!(recipe.steps_with(&given).unwrap(), search("{{Bob}}"));
    }

    #[test]
    fn an_unknown_or_missing_parameter_is_refused() {
        let mut recipe = Recipe::from_steps(None, search("Ann"));
        let error = recipe.steps_with(&[("who".into(), "Bob".into())]).unwrap_err();
        assert!(error.to_string().ends_with("it has find_a_customer"));
        recipe.parameters.clear();
        assert!(recipe.steps_with(&[]).unwrap_err().to_string().contains("needs a value"));
    }
}
