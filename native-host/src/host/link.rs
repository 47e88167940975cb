//! Orders to the extension, and their replies.

use super::locked;
use anyhow::{Result, anyhow, bail};
use lopper_protocol::extension::{Order, ToExtension};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;
use tokio::sync::{mpsc, oneshot};

const PATIENCE: Duration = Duration::from_secs(25);

pub struct Link {
    to_browser: mpsc::UnboundedSender<ToExtension>,
    waiting: Mutex<HashMap<u32, oneshot::Sender<Result<Value, String>>>>,
    last: AtomicU32,
}

impl Link {
    pub fn new(to_browser: mpsc::UnboundedSender<ToExtension>) -> Self {
        Self { to_browser, waiting: Mutex::default(), last: AtomicU32::default() }
    }

    pub fn tell(&self, message: ToExtension) {
        // Sending fails only once the browser has gone, which ends the host.
        let _ = self.to_browser.send(message);
    }

    pub async fn order<T: DeserializeOwned>(&self, order: Order) -> Result<T> {
        let id = self.last.fetch_add(1, Ordering::Relaxed);
        let (reply, replied) = oneshot::channel();
        {
            let mut waiting = locked(&self.waiting);
            waiting.retain(|_, reply| !reply.is_closed());
            waiting.insert(id, reply);
        }
        self.tell(ToExtension::Order { id, order });
        match tokio::time::timeout(PATIENCE, replied).await {
            Ok(Ok(reply)) => Ok(serde_json::from_value(reply.map_err(|error| anyhow!(error))?)?),
            _ => bail!(
                "the page does not answer; it may be showing a dialog or be frozen, so look at the tab or run `lopper reload`"
            ),
        }
    }

    pub fn settle(&self, id: u32, value: Option<Value>, error: Option<String>) {
        if let Some(reply) = locked(&self.waiting).remove(&id) {
            let _ = reply.send(error.map_or(Ok(value.unwrap_or_default()), Err));
        }
    }
}
