//! The process that a browser starts. It serves that browser's popup over the native-messaging
//! pipe, and every other client over a socket.

mod clients;
mod dispatch;
pub mod link;
mod questions;
mod session;

pub use session::Session;

use crate::browser::Browser;
use crate::guard::Memory;
use crate::install::upgrade;
use crate::store::Home;
use crate::wire::{framing, socket};
use anyhow::{Result, bail};
use link::Link;
use lopper_protocol::command::Question;
use lopper_protocol::extension::{FromExtension, Hello, ToExtension};
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tokio::io::{AsyncRead, BufReader};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

/// What lives as long as the browser's connection does.
pub struct Host {
    pub home: Home,
    pub hello: Hello,
    pub link: Link,
    pub browser: Browser,
    pub gate: crate::agent::Gate,
    pub models: crate::model::Models,
    pub ranker: crate::rank::Ranker,
    pub popup: crate::popup::Memory,
    pub recorder: crate::recipe::Recorder,
    /// The browser keeps the extension from some sites, or from all.
    pub sites_withheld: AtomicBool,
    /// What the guards remember of each named caller.
    memories: Mutex<HashMap<String, Arc<Memory>>>,
    activity: Mutex<Activity>,
}

#[derive(Default)]
struct Activity {
    last: u32,
    /// The commands under way that work on a page.
    commands: HashMap<u32, CancellationToken>,
    /// How many commands the toolbar was last told of.
    shown_busy: usize,
    questions: Vec<(Question, oneshot::Sender<lopper_protocol::command::Answer>)>,
}

/// Serves the browser on standard input and output until it hangs up.
pub async fn serve(home: Home) -> Result<()> {
    let mut from_browser = BufReader::with_capacity(1 << 16, tokio::io::stdin());
    let Some(FromExtension::Hello(hello)) = next(&mut from_browser).await? else {
        bail!("the extension did not introduce itself; run `lopper setup` to update it");
    };
    let (to_browser, mut outbox) = mpsc::unbounded_channel::<ToExtension>();
    tokio::spawn(async move {
        let mut stdout = tokio::io::stdout();
        while let Some(message) = outbox.recv().await {
            if framing::write_split(&mut stdout, &message).await.is_err() {
                break;
            }
        }
    });
    let serving = socket::listen(&home, &hello.browser, &hello.profile)?;
    let host = Arc::new(Host {
        browser: Browser::resuming(&hello.working),
        home,
        hello,
        link: Link::new(to_browser),
        popup: Default::default(),
        recorder: Default::default(),
        gate: Default::default(),
        models: Default::default(),
        ranker: Default::default(),
        sites_withheld: AtomicBool::default(),
        memories: Mutex::default(),
        activity: Mutex::default(),
    });
    host.show_activity();
    let ended = tokio::select! {
        ended = hear_browser(&host, &mut from_browser) => ended,
        ended = clients::serve(&host, &serving.listener) => ended,
        () = upgrade::follow(&host) => Ok(()),
    };
    host.stop_all();
    ended
}

/// A poisoned lock only means that another command panicked, which must not take this one along.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn hear_browser(host: &Arc<Host>, from: &mut (impl AsyncRead + Unpin)) -> Result<()> {
    while let Some(message) = next(from).await? {
        match message {
            FromExtension::Hello(_) => {}
            FromExtension::Reply { id, value, error } => host.link.settle(id, value, error),
            FromExtension::Event { tab, event } => host.browser.hear(tab, event),
            FromExtension::Answer { question, answer } => host.answer(question, answer),
            FromExtension::Access { all_sites } => {
                host.sites_withheld.store(!all_sites, Ordering::Relaxed)
            }
            FromExtension::Popup { id, request } => clients::serve_popup(host, id, *request),
        }
    }
    Ok(())
}

/// A frame that holds nonsense is skipped. A broken frame leaves no way to find the next, so it
/// ends the host, and the extension starts another.
async fn next(from: &mut (impl AsyncRead + Unpin)) -> Result<Option<FromExtension>> {
    while let Some(frame) = framing::read_frame(from).await? {
        match serde_json::from_slice(&frame) {
            Ok(message) => return Ok(Some(message)),
            Err(_) => eprintln!(
                "lopper: skipped a message that is not Lopper's; if this goes on, run `lopper setup`"
            ),
        }
    }
    Ok(None)
}

impl Host {
    /// How many commands are under way.
    pub fn busy(&self) -> u32 {
        locked(&self.activity).commands.len() as u32
    }

    pub fn stop_all(&self) -> usize {
        locked(&self.activity).commands.values().map(CancellationToken::cancel).count()
    }

    fn show_activity(&self) {
        let mut activity = locked(&self.activity);
        activity.shown_busy = activity.commands.len();
        let questions = activity.questions.iter().map(|(question, _)| question.clone()).collect();
        self.link.tell(ToExtension::Activity { busy: activity.commands.len() as u32, questions });
    }
}
