//! Calls and events over one connection.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::pipe::Pipe;
use crate::wire::{Event, Outbox, Welcome};
use crate::{Error, Result};

const SILENT_HEARTBEATS: u32 = 3;
const HEARTBEAT: &str = "{\"command\":\"service_status\"}\n";

/// A cheap handle. The connection closes with the last one.
#[derive(Clone)]
pub struct Link {
    shared: Arc<Shared>,
    _open: Arc<DropGuard>,
}

struct Shared {
    welcome: Welcome,
    /// Unbounded, since each caller waits for its answer.
    outgoing: mpsc::UnboundedSender<String>,
    last_id: AtomicU64,
    /// `None` once the connection has ended.
    waiting: Mutex<Option<HashMap<u64, oneshot::Sender<Answer>>>>,
    events: Outbox,
}

#[derive(Deserialize)]
struct Answer {
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    error: Option<Error>,
}

impl Link {
    /// With a `heartbeat`, a service that is silent for three of them counts as lost.
    pub(super) fn over(Pipe { from_service, to_service, welcome, carrier }: Pipe, heartbeat: Option<Duration>) -> Self {
        let (outgoing, to_write) = mpsc::unbounded_channel();
        let waiting = Mutex::new(Some(HashMap::new()));
        let shared = Arc::new(Shared { welcome, outgoing, waiting, last_id: 0.into(), events: Outbox::default() });
        let closed = CancellationToken::new();
        let link = Self { shared: shared.clone(), _open: Arc::new(closed.clone().drop_guard()) };
        tokio::spawn(closed.run_until_cancelled_owned(async move {
            tokio::select! {
                _ = shared.read(from_service, heartbeat) => {}
                () = write(to_service, to_write) => {}
            }
            drop(carrier);
            shared.waiting.lock().take();
            shared.events.close();
        }));
        link
    }

    pub fn welcome(&self) -> &Welcome {
        &self.shared.welcome
    }

    pub async fn call<T: DeserializeOwned>(&self, command: &str, args: Value) -> Result<T> {
        let id = self.shared.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let (give, answer) = oneshot::channel();
        self.shared.waiting.lock().as_mut().ok_or_else(Self::lost)?.insert(id, give);
        let line = json!({ "id": id, "command": command, "args": args }).to_string() + "\n";
        self.shared.outgoing.send(line).map_err(|_| Self::lost())?;
        match answer.await.map_err(|_| Self::lost())? {
            Answer { error: Some(error), .. } => Err(error),
            Answer { result, .. } => Ok(serde_json::from_str(result.as_deref().map_or("null", RawValue::get))?),
        }
    }

    /// `None` once the connection has ended. It serves one listener, and dropping the future loses nothing.
    pub async fn next_event(&self) -> Option<Event> {
        loop {
            match serde_json::from_str(&self.shared.events.next().await?) {
                Ok(event) => return Some(event),
                Err(error) => tracing::warn!(%error, "an event could not be read"),
            }
        }
    }

    pub fn lost() -> Error {
        Error::Disconnected("The link to Tiller's service was lost.".into())
    }
}

impl Shared {
    async fn read(&self, mut from: impl AsyncBufRead + Unpin, heartbeat: Option<Duration>) -> Option<()> {
        let mut line = Vec::new();
        let mut silent = 0;
        loop {
            let before = line.len();
            match tokio::time::timeout(heartbeat.unwrap_or(Duration::MAX), from.read_until(b'\n', &mut line)).await {
                Ok(_) if line.ends_with(b"\n") => {
                    silent = 0;
                    self.take(&String::from_utf8_lossy(&std::mem::take(&mut line)));
                }
                Ok(_) => return None,
                // A long line over a slow link is no silence.
                Err(_) if line.len() > before => silent = 0,
                Err(_) => {
                    silent = Some(silent + 1).filter(|silent| *silent < SILENT_HEARTBEATS)?;
                    self.outgoing.send(HEARTBEAT.into()).ok()?;
                }
            }
        }
    }

    fn take(&self, line: &str) {
        if line.starts_with("{\"event\"") {
            return self.events.event(line.into(), None);
        }
        match serde_json::from_str::<Answer>(line) {
            Ok(answer) => {
                let caller = answer.id.and_then(|id| self.waiting.lock().as_mut()?.remove(&id));
                // A caller that has stopped waiting needs no answer.
                caller.map(|caller| caller.send(answer));
            }
            Err(error) => tracing::warn!(%error, "an answer could not be read"),
        }
    }
}

/// After a failure it waits for ever, since what the service said before it went is still to be read.
async fn write(mut to: impl AsyncWrite + Unpin, mut lines: mpsc::UnboundedReceiver<String>) {
    while let Some(line) = lines.recv().await
        && to.write_all(line.as_bytes()).await.is_ok()
    {}
    std::future::pending().await
}
