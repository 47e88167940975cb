//! One command's hold on the host. Looking and acting are in `browser`, and pass through `guard`.

use super::{Host, locked};
use crate::guard::Memory;
use crate::store::{Home, Settings};
use anyhow::Result;
use lopper_protocol::action::TabId;
use lopper_protocol::command::{Caller, Command, Interface, Progress, ToClient};
use lopper_protocol::popup::Ask;
use std::sync::Arc;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

/// Callers beyond this many are forgotten, along with what they were granted.
const MOST_MEMORIES: usize = 64;

pub struct Session {
    pub host: Arc<Host>,
    pub home: Home,
    pub settings: Settings,
    pub caller: Caller,
    pub stop: CancellationToken,
    /// The user's own words, if a model is working towards them.
    pub goal: Option<String>,
    /// Lasts for the task: one `run`, or a caller's series of commands.
    pub memory: Arc<Memory>,
    /// The command acts only as a means of reading, such as to turn a page.
    pub only_reads: bool,
    /// The tab that the popup is inspecting, which does not become anyone's working tab.
    pub inspected: Option<TabId>,
    out: mpsc::UnboundedSender<ToClient>,
    number: u32,
}

impl Session {
    pub(super) async fn begin(
        host: Arc<Host>,
        caller: Caller,
        command: &Command,
        out: mpsc::UnboundedSender<ToClient>,
        stop: CancellationToken,
    ) -> Result<Self> {
        let (home, settings) = (host.home.clone(), Settings::load(&host.home)?);
        let goal = match command {
            Command::Run(task) | Command::Step(task) => Some(task.goal.clone()),
            _ => None,
        };
        let memory = if caller.interface == Interface::Popup
            || (goal.is_some() && caller.interface == Interface::Cli)
        {
            Arc::default()
        } else {
            let mut memories = locked(&host.memories);
            if memories.len() > MOST_MEMORIES {
                memories.retain(|_, memory| Arc::strong_count(memory) > 1);
            }
            memories.entry(caller.name.clone()).or_default().clone()
        };
        let number = {
            let mut activity = locked(&host.activity);
            activity.last += 1;
            let number = activity.last;
            if !matches!(command, Command::Popup(ask) if !ask.is_work()) {
                activity.commands.insert(number, stop.clone());
            }
            number
        };
        // Redrawing the toolbar would take as long as the snapshot.
        if !matches!(command, Command::Snapshot(view) if !view.scroll) {
            host.show_activity();
        }
        let only_reads =
            matches!(command, Command::Snapshot(_) | Command::Read(_) | Command::Table(_));
        let inspected = caller.tab.filter(|_| matches!(command, Command::Popup(Ask::Page { .. })));
        let session = Self {
            host,
            home,
            settings,
            caller,
            stop,
            goal,
            memory,
            only_reads,
            inspected,
            out,
            number,
        };
        if let Some(tab) = session.caller.tab {
            session.choose_tab(tab).await?;
        }
        Ok(session)
    }

    pub fn progress(&self, progress: Progress) {
        self.tell(ToClient::Progress(progress));
    }

    pub(super) fn tell(&self, message: ToClient) {
        let _ = self.out.send(message);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let mut activity = locked(&self.host.activity);
        activity.commands.remove(&self.number);
        let counted = activity.shown_busy > activity.commands.len();
        drop(activity);
        if counted {
            self.host.show_activity();
        }
    }
}
