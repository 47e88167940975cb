//! `lopper eval`: recorded steps, decided again without a browser.

use super::terminal::say;
use crate::agent::{Replay, Template, decide};
use crate::model::{Model, Models};
use crate::rank::Ranker;
use crate::store::{self, Home, Settings};
use crate::{fail, trace};
use anyhow::{Context, Result};
use lopper_protocol::command::Exit;
use lopper_protocol::redact::one_line;
use lopper_protocol::trace::{Candidate, Case, Choice, Options, Strategy, VERSION};
use serde::Serialize;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
pub struct Args {
    /// Files of cases, or folders of them; by default those marked in the popup
    cases: Vec<PathBuf>,
    /// A preset or a GGUF file
    #[arg(long, env = "LOPPER_MODEL", hide_env_values = true)]
    model: Option<String>,
    /// How the model chooses; name several to compare them
    #[arg(long, value_delimiter = ',', default_value = "score")]
    strategy: Vec<Strategy>,
    /// About how many tokens a step's candidates may take
    #[arg(long, value_name = "TOKENS")]
    budget: Option<u32>,
    /// A prompt template to use instead of the saved one
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
}

#[derive(Serialize)]
struct Trial {
    goal: String,
    passed: bool,
    right: Vec<usize>,
    choice: Choice,
    candidates: Vec<Candidate>,
    evaluated_tokens: u32,
    ms: u32,
}

pub fn run(home: &Home, args: Args, json: bool) -> Result<Exit> {
    let cases = cases(home, &args.cases)?;
    let template = match &args.template {
        Some(path) => {
            Template::parse(&store::read_text(path)?).with_context(|| path.display().to_string())?
        }
        None => Template::load(home)?,
    };
    let name = args.model.filter(|name| !name.is_empty()).unwrap_or(Settings::load(home)?.model);
    let model =
        Models::default().open(&name, home, Duration::from_secs(600), Default::default())?;
    let (ranker, mut summaries) = (Ranker::default(), Vec::new());
    for strategy in args.strategy {
        let mut trials = Vec::new();
        for (folder, case) in &cases {
            let options = Options { strategy, budget: args.budget, single: case.single };
            let trial = attempt(&ranker, &model, &template, options, folder, case)?;
            if !json && !trial.passed {
                say(&one_line(&format!(
                    "MISS {}: {}",
                    trial.goal,
                    super::traces::choice(&trial.choice)
                )));
            }
            trials.push(trial);
        }
        let median = |of: fn(&Trial) -> u32| {
            let mut all: Vec<u32> = trials.iter().map(of).collect();
            all.sort_unstable();
            all[all.len() / 2]
        };
        let tally = |servable: bool| {
            let group = trials.iter().filter(|trial| trial.right.is_empty() != servable);
            (group.clone().filter(|trial| trial.passed).count(), group.count())
        };
        let ((right, steps), (refused, unservable)) = (tally(true), tally(false));
        let (tokens, ms) = (median(|trial| trial.evaluated_tokens), median(|trial| trial.ms));
        if !json {
            say(&format!(
                "{strategy:?}: right action {right}/{steps} ({:.0}%), not found {refused}/{unservable}; \
                 median step {tokens} tokens, {ms} ms",
                100.0 * right as f64 / steps.max(1) as f64
            ));
        }
        summaries.push(json!({
            "strategy": strategy, "right": right, "steps": steps, "not_found": refused,
            "unservable": unservable, "median_tokens": tokens, "median_ms": ms, "trials": trials,
        }));
    }
    Ok(if json {
        say(&json!({ "model": name, "results": summaries }).to_string())
    } else {
        Exit::Ok
    })
}

fn attempt(
    ranker: &Ranker,
    model: &Model,
    template: &Template,
    options: Options,
    folder: &Path,
    case: &Case,
) -> Result<Trial> {
    let page = match (&case.page, &case.page_file) {
        (Some(page), _) => page.clone(),
        (None, Some(file)) => trace::read(&folder.join(file))?,
        (None, None) => {
            fail!(Usage, "the case {:?} has no page; give it `page` or `page_file`", case.goal)
        }
    };
    let step =
        Replay { page: &page, goal: &case.goal, history: case.history.clone(), template, options };
    let decision = decide(ranker, model, &step)?;
    let typed = trace::text_of(&decision.choice).map(|text| text.to_lowercase());
    let passed = match decision.choice.node() {
        None => {
            case.right.is_empty()
                && matches!(decision.choice, Choice::GiveUp { .. } | Choice::LogIn)
        }
        Some(at) => {
            case.right.contains(&at)
                && case.text.as_ref().is_none_or(|it| typed == Some(it.to_lowercase()))
        }
    };
    Ok(Trial {
        goal: case.goal.clone(),
        passed,
        right: case.right.clone(),
        evaluated_tokens: decision.calls.iter().map(|call| call.evaluated_tokens).sum(),
        ms: decision.timings.iter().filter(|(name, _)| name != "load").map(|(_, ms)| ms).sum(),
        choice: decision.choice,
        candidates: decision.candidates,
    })
}

/// Each case, with the folder in which its page's file is.
fn cases(home: &Home, named: &[PathBuf]) -> Result<Vec<(PathBuf, Case)>> {
    let own = [home.join("cases")];
    let mut files = Vec::new();
    for path in if named.is_empty() && own[0].exists() { &own } else { named } {
        let Ok(entries) = std::fs::read_dir(path) else {
            files.push(path.clone());
            continue;
        };
        let paths = entries.flatten().map(|entry| entry.path());
        files.extend(paths.filter(|path| path.extension().is_some_and(|end| end == "jsonl")));
    }
    files.sort();
    let mut cases = Vec::new();
    for file in files {
        let text = store::read_text(&file)?;
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let case: Case = match serde_json::from_str(line) {
                Ok(case) => case,
                Err(error) => {
                    fail!(Usage, "{}, line {number}: {error}; correct that line", file.display())
                }
            };
            if case.version > VERSION {
                fail!(
                    Usage,
                    "{}, line {number}: this case is from a newer Lopper; upgrade",
                    file.display()
                );
            }
            cases.push((file.parent().unwrap_or(&file).to_owned(), case));
        }
    }
    if cases.is_empty() {
        fail!(
            Usage,
            "there are no cases; mark a step's right element in the popup, or name a .jsonl file"
        );
    }
    Ok(cases)
}
