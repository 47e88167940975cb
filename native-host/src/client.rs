//! Sends one command to a host. The CLI and the MCP server are both built on this.

use crate::fail;
use crate::store::Home;
use crate::wire::{framing, socket};
use anyhow::Result;
use interprocess::local_socket::tokio::Stream;
use lopper_protocol::VERSION;
use lopper_protocol::action::Action;
use lopper_protocol::command::{Answer, Caller, Command, FromClient, Progress, Question};
use lopper_protocol::command::{Request, ToClient};
use lopper_protocol::report::HostStatus;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// The way to a browser's host, and who is calling.
#[derive(Debug, Clone)]
pub struct Client {
    pub home: Home,
    /// A browser's name, a profile's name or `browser:profile`. By default the first to connect.
    pub browser: Option<String>,
    pub caller: Caller,
}

/// Hears what happens while a command runs.
pub trait Listener: Send {
    fn progress(&mut self, _progress: Progress) {}

    /// Only called if the caller is `attended`. The future is dropped if the user answers elsewhere.
    fn ask(&mut self, _question: &Question) -> impl Future<Output = Answer> + Send {
        std::future::pending()
    }
}

impl Listener for () {}

impl Client {
    pub fn new(home: Home) -> Self {
        Self { home, browser: None, caller: Caller::default() }
    }

    /// The command's report. Dropping the future stops the command.
    pub async fn send<T: DeserializeOwned>(
        &self,
        command: Command,
        listener: &mut impl Listener,
    ) -> Result<T> {
        Ok(serde_json::from_str(self.send_raw(command, listener).await?.get())?)
    }

    /// The report as the host wrote it, which spares parsing a large one only to print it.
    pub async fn send_raw(
        &self,
        mut command: Command,
        listener: &mut impl Listener,
    ) -> Result<Box<RawValue>> {
        // The host does not run in this folder.
        if let Command::Act(Action::Upload { files, .. }) = &mut command {
            *files = files.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
        }
        let stream = self.connect().await?;
        let (mut from, mut to) = (&stream, &stream);
        let secrets = crate::guard::secrets::gather(&self.home, &serde_json::to_string(&command)?)?;
        let caller = Caller { version: VERSION.to_owned(), secrets, ..self.caller.clone() };
        framing::write(&mut to, &FromClient::Request(Box::new(Request { command, caller })))
            .await?;
        let mut open: Option<Question> = None;
        loop {
            let mut next = std::pin::pin!(framing::read::<ToClient>(&mut from));
            let message = match open.take() {
                None => next.await,
                Some(question) => tokio::select! {
                    message = &mut next => message,
                    answer = listener.ask(&question) => {
                        let answer = FromClient::Answer { question: question.id, answer };
                        framing::write(&mut to, &answer).await?;
                        next.await
                    }
                },
            };
            match message {
                Ok(Some(ToClient::Progress(progress))) => listener.progress(progress),
                Ok(Some(ToClient::Question(question))) => open = Some(question),
                Ok(Some(ToClient::Done(report))) => return Ok(report),
                Ok(Some(ToClient::Failed(failure))) => return Err(failure.into()),
                Ok(None) | Err(_) => fail!(
                    NoBrowser,
                    "the browser's host went away in mid-command, so an action may or may not have \
                     happened; look with `lopper snapshot` before repeating it"
                ),
            }
        }
    }

    /// Every browser that is connected to this home.
    pub async fn browsers(&self) -> Vec<HostStatus> {
        let mut found = Vec::new();
        for host in socket::announced(&self.home) {
            let browser = Some(format!("{}:{}", host.browser, host.profile));
            found
                .extend(Self { browser, ..self.clone() }.send(Command::Status, &mut ()).await.ok());
        }
        found.dedup_by_key(|status: &mut HostStatus| status.pid);
        found
    }

    async fn connect(&self) -> Result<Stream> {
        let mut others = Vec::new();
        for host in socket::announced(&self.home) {
            let Some(stream) = host.connect().await else { continue };
            let full = format!("{}:{}", host.browser, host.profile);
            let names = [&host.browser, &host.profile, &full];
            match &self.browser {
                Some(wanted) if !names.iter().any(|name| name.eq_ignore_ascii_case(wanted)) => {
                    others.push(full);
                }
                _ => return Ok(stream),
            }
        }
        match &self.browser {
            Some(wanted) if !others.is_empty() => {
                fail!(NoBrowser, "{wanted} is not connected; use --browser {}", others.join(" or "))
            }
            _ => fail!(
                NoBrowser,
                "no browser is connected; start one with `lopper launch`, or connect your own with \
                 `lopper setup`"
            ),
        }
    }
}
