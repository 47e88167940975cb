//! Takes requests from the socket and from the popup, and sends back what comes of them.

use super::{Host, dispatch};
use crate::wire::framing;
use anyhow::Result;
use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use lopper_protocol::VERSION;
use lopper_protocol::command::{Exit, Failure, FromClient, Interface, Request, ToClient};
use lopper_protocol::extension::ToExtension;
use std::sync::Arc;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

pub async fn serve(host: &Arc<Host>, listener: &Listener) -> Result<()> {
    loop {
        if let Ok(stream) = listener.accept().await {
            tokio::spawn(serve_client(host.clone(), stream));
        }
    }
}

/// The command goes on when the popup closes.
pub fn serve_popup(host: &Arc<Host>, id: u32, mut request: Request) {
    request.caller.interface = Interface::Popup;
    let mut replies = start(host, request, CancellationToken::new());
    let host = host.clone();
    tokio::spawn(async move {
        while let Some(message) = replies.recv().await {
            host.link.tell(ToExtension::Popup { id, message });
        }
    });
}

async fn serve_client(host: Arc<Host>, stream: Stream) -> Result<()> {
    let (mut from, mut to) = (&stream, &stream);
    let request = match framing::read(&mut from).await {
        Ok(None) => return Ok(()),
        // Only the popup may act with the popup's rights.
        Ok(Some(FromClient::Request(request)))
            if request.caller.version == VERSION
                && request.caller.interface != Interface::Popup =>
        {
            request
        }
        _ => {
            let message = format!(
                "the browser runs Lopper {VERSION}, which does not understand this client; run `lopper setup` and restart the browser"
            );
            return framing::write(&mut to, &ToClient::Failed(Failure::new(Exit::Failed, message)))
                .await;
        }
    };
    let stop = CancellationToken::new();
    let _stop_on_hanging_up = stop.clone().drop_guard();
    let attended = request.caller.attended;
    let mut replies = start(&host, *request, stop);
    let asked = std::sync::Mutex::new(Vec::new());
    let answers = async {
        while let Some(FromClient::Answer { question, answer }) = framing::read(&mut from).await? {
            if attended && super::locked(&asked).contains(&question) {
                host.answer(question, answer);
            }
        }
        Ok(())
    };
    let forward = async {
        while let Some(message) = replies.recv().await {
            if let ToClient::Question(question) = &message {
                super::locked(&asked).push(question.id);
            }
            framing::write(&mut to, &message).await?;
        }
        Ok(())
    };
    tokio::select! {
        ended = answers => ended,
        ended = forward => ended,
    }
}

fn start(
    host: &Arc<Host>,
    request: Request,
    stop: CancellationToken,
) -> mpsc::UnboundedReceiver<ToClient> {
    let (out, replies) = mpsc::unbounded_channel();
    let work = tokio::spawn(dispatch::run(host.clone(), request, out.clone(), stop));
    tokio::spawn(async move {
        let result = work.await.unwrap_or_else(|panic| {
            Err(anyhow::anyhow!("Lopper hit a bug ({panic}); please report it"))
        });
        let _ = out.send(
            result.map_or_else(|error| ToClient::Failed(crate::failure(&error)), ToClient::Done),
        );
    });
    replies
}
