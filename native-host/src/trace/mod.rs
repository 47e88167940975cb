//! Traces on disk: `traces/ID/trace.json`, with each step's page beside it.

use crate::fail;
use crate::store::{self, Home};
use anyhow::{Context, Result, bail};
use lopper_protocol::page::Page;
use lopper_protocol::trace::{Case, Choice, Trace, VERSION};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const MOST_TRACES: usize = 50;
const MOST_BYTES: u64 = 200 << 20;
const MOST_CASES: usize = 1000;

/// A trace without steps, with a fresh id. Old traces make room for it.
pub fn begin(home: &Home) -> Trace {
    let mut bytes = 0;
    for (count, id) in ids(home).iter().enumerate() {
        let files = std::fs::read_dir(folder(home, id)).into_iter().flatten().flatten();
        bytes += files.filter_map(|file| Some(file.metadata().ok()?.len())).sum::<u64>();
        if count + 1 >= MOST_TRACES || bytes > MOST_BYTES {
            std::fs::remove_dir_all(folder(home, id)).ok();
        }
    }
    let now = SystemTime::now();
    let digits = humantime::format_rfc3339_millis(now).to_string().replace(['-', ':', 'Z'], "");
    let started = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64();
    Trace { version: VERSION, id: digits.replace(['T', '.'], "-"), started, ..Trace::default() }
}

pub fn save(home: &Home, trace: &Trace) -> Result<()> {
    store::write(&folder(home, &trace.id).join("trace.json"), &serde_json::to_vec(trace)?)
}

pub fn save_page(home: &Home, id: &str, step: usize, page: &Page) -> Result<()> {
    store::write(&folder(home, id).join(format!("page-{step}.json")), &serde_json::to_vec(page)?)
}

/// Newest first.
pub fn ids(home: &Home) -> Vec<String> {
    let entries = std::fs::read_dir(home.join("traces")).into_iter().flatten().flatten();
    let mut ids: Vec<String> = entries.filter_map(|it| it.file_name().into_string().ok()).collect();
    ids.sort_by(|a, b| b.cmp(a));
    ids
}

/// The traces that can be read, newest first.
pub fn list(home: &Home) -> impl Iterator<Item = Trace> + '_ {
    ids(home).into_iter().filter_map(|id| load(home, &id).ok())
}

/// The trace with this id, or the newest for `last`.
pub fn load(home: &Home, id: &str) -> Result<Trace> {
    let Some(id) = ids(home).into_iter().find(|known| id == "last" || known == id) else {
        fail!(Usage, "there is no trace {id}; `lopper trace list` shows those that are kept");
    };
    let trace: Trace = read(&folder(home, &id).join("trace.json"))?;
    if trace.version > VERSION {
        bail!("trace {id} has format version {}, from a newer Lopper; upgrade", trace.version);
    }
    Ok(trace)
}

/// The page on which a step, counted from 0, was decided.
pub fn load_page(home: &Home, trace: &Trace, step: usize) -> Result<Page> {
    if step >= trace.steps.len() {
        fail!(Usage, "trace {} has {} steps; name one of them", trace.id, trace.steps.len());
    }
    read(&folder(home, &trace.id).join(format!("page-{step}.json")))
}

/// Removes all traces, and says how many there were.
pub fn clear(home: &Home) -> Result<usize> {
    let ids = ids(home);
    for id in &ids {
        std::fs::remove_dir_all(folder(home, id)).with_context(|| format!("cannot remove {id}"))?;
    }
    Ok(ids.len())
}

/// Makes a step a case for `lopper eval`, with the right node's index or none for "not found".
pub fn save_case(home: &Home, trace: &Trace, step: usize, right: Option<usize>) -> Result<PathBuf> {
    let page = load_page(home, trace, step)?;
    if right.is_some_and(|at| !page.nodes.get(at).is_some_and(|node| node.role.is_control())) {
        fail!(Usage, "that is no control of the step's page; mark a link, a button or a field");
    }
    if std::fs::read_dir(home.join("cases")).is_ok_and(|files| files.count() >= MOST_CASES) {
        bail!("{} holds {MOST_CASES} cases; move some away", home.join("cases").display());
    }
    let choice = &trace.steps[step].decision.choice;
    let case = Case {
        version: VERSION,
        goal: trace.goal.clone(),
        single: trace.options.single,
        history: trace.history(step),
        right: right.into_iter().collect(),
        text: text_of(choice).filter(|_| choice.node() == right),
        page: Some(page),
        page_file: None,
    };
    let path = home.join("cases").join(format!("{}-{}.jsonl", trace.id, step + 1));
    store::write(&path, (serde_json::to_string(&case)? + "\n").as_bytes())?;
    Ok(path)
}

/// The text that a choice types, or the option that it selects.
pub fn text_of(choice: &Choice) -> Option<String> {
    use lopper_protocol::action::Action::{Fill, Select};
    match choice {
        Choice::Act { action: Fill { text, .. }, .. } => Some(text.clone()),
        Choice::Act { action: Select { options, .. }, .. } => Some(options.join(", ")),
        _ => None,
    }
}

pub fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&store::read_text(path)?)
        .with_context(|| format!("{} is damaged; remove it", path.display()))
}

fn folder(home: &Home, id: &str) -> PathBuf {
    home.join("traces").join(id)
}
