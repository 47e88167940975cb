//! Printing, progress and questions at a terminal.

use crate::client::Listener;
use crate::output;
use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressStyle};
use lopper_protocol::command::{Answer, Exit, Progress, Question, QuestionKind};
use lopper_protocol::redact;
use std::io::{ErrorKind, Write};
use std::sync::LazyLock;
use tokio::sync::{Mutex, mpsc};

/// Lines typed at the terminal. One thread reads them, since a read cannot be called off.
static TYPED: LazyLock<Mutex<mpsc::UnboundedReceiver<String>>> = LazyLock::new(|| {
    let (line, lines) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|typed| line.send(typed))
    });
    Mutex::new(lines)
});

pub struct Terminal {
    json: bool,
    bar: Option<ProgressBar>,
}

/// Prints a result. A reader that has gone away is no error.
pub fn say(text: &str) -> Exit {
    let written = writeln!(std::io::stdout().lock(), "{text}");
    if let Some(error) = written.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
        complain(&format!("cannot write the result: {error}"), None);
        std::process::exit(Exit::Failed as i32);
    }
    Exit::Ok
}

/// As [`say`], in colour where the terminal and `NO_COLOR` allow.
pub fn show(text: &str) -> Exit {
    match AutoStream::choice(&std::io::stdout()) {
        ColorChoice::Never => say(text),
        _ => say(&super::colour::paint(text)),
    }
}

/// Prints a failure: as its JSON if there is one, and otherwise on standard error.
pub fn complain(message: &str, json: Option<serde_json::Value>) {
    match json {
        Some(json) => drop(say(&json.to_string())),
        None => drop(writeln!(std::io::stderr(), "lopper: {}", redact::one_line(message))),
    }
}

impl Terminal {
    pub fn new(json: bool) -> Self {
        Self { json, bar: None }
    }
}

impl Listener for Terminal {
    fn progress(&mut self, progress: Progress) {
        if let Progress::Download { what, done, total } = progress {
            let style =
                ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {eta}")
                    .expect("the template is valid");
            let bar = self.bar.get_or_insert_with(|| ProgressBar::new(0).with_style(style));
            bar.set_message(what);
            bar.set_length(total as u64);
            return bar.set_position(done as u64);
        }
        self.bar.take().inspect(ProgressBar::finish_and_clear);
        match progress {
            Progress::Step(step) if !self.json => drop(show(&output::step(&step))),
            Progress::Note(note) => complain(&note, None),
            _ => {}
        }
    }

    async fn ask(&mut self, question: &Question) -> Answer {
        let mut typed = TYPED.lock().await;
        while typed.try_recv().is_ok() {}
        let choices = match question.kind {
            QuestionKind::Site => "[o]nce, [a]lways, [n]o, ne[v]er",
            QuestionKind::Confirm => "[y]es, [a]ll like steps of this task, [n]o",
            QuestionKind::HumanCheck => "Enter gives up",
        };
        eprint!("{}\n{}\n{choices}: ", question.title, question.detail);
        match typed.recv().await.unwrap_or_default().trim().to_lowercase().as_str() {
            "o" | "once" | "y" | "yes" => Answer::Once,
            "a" | "always" | "all" => Answer::Always,
            "v" | "never" => Answer::Never,
            _ => Answer::No,
        }
    }
}
