//! One client's calls, answers and events, over a socket or a WebSocket.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{FutureExt, Sink, SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::descent::check_open_to_agents;
use crate::service::Tiller;
use crate::wire::{END_OF_CALLS, MAX_CALL_BYTES, Outbox, Role};
use crate::{Error, Result};

const CALLS_AT_ONCE: usize = 256;
/// They change nothing, and may wait for ever. So they end with their caller, where any other call is seen through.
const WAITS: &[&str] = &[
    "agent_prepare",
    "agent_sessions",
    "agents_test",
    "thread_fork_preview",
    "check_narrate",
    "check_read",
    "mcp_test",
    "race_check",
    "settings_wait",
    "setup_narrate",
    "setup_read",
    "shell_read",
    "sign_in_read",
];
const TIME_FOR_LAST_LINES: Duration = Duration::from_secs(1);

pub(super) type Lines = Pin<Box<dyn Sink<Arc<str>, Error = io::Error> + Send>>;

/// All sessions.
#[derive(Clone, Default)]
pub(super) struct Sessions {
    connections: TaskTracker,
    calls: TaskTracker,
    takes_no_more: CancellationToken,
    is_ending: CancellationToken,
}

pub(super) struct Session {
    all: Sessions,
    tiller: Tiller,
    outbox: Arc<Outbox>,
    calls: TaskTracker,
    has_left: CancellationToken,
}

#[derive(Deserialize)]
struct Call {
    #[serde(default)]
    id: Value,
    command: Option<String>,
    args: Option<Value>,
}

impl Sessions {
    pub fn spawn(&self, connection: impl Future<Output = ()> + Send + 'static) {
        self.connections.spawn(connection);
    }

    pub fn open(&self, tiller: Tiller) -> Session {
        let has_left = self.takes_no_more.child_token();
        Session { all: self.clone(), tiller, outbox: Arc::default(), calls: TaskTracker::new(), has_left }
    }

    /// Waits this long for the calls that are under way. Events still go out.
    pub async fn take_no_more(&self, patience: Duration) {
        self.takes_no_more.cancel();
        self.calls.close();
        tokio::time::timeout(patience, self.calls.wait()).await.ok();
    }

    /// Waits for the agents of runs, but not for a client that has yet to greet.
    pub async fn end(&self) {
        self.is_ending.cancel();
        self.connections.close();
        tokio::time::timeout(Duration::from_secs(10), self.connections.wait()).await.ok();
    }
}

impl Session {
    pub fn say_first(&self, line: String) {
        self.outbox.answer(line);
    }

    /// Returns once the client has gone or has been `cut_off`, and all that was its alone has ended.
    pub async fn run(self, calls: BoxStream<'static, io::Result<String>>, lines: Lines, cut_off: CancellationToken) {
        let services = self.tiller.services();
        services.audience.join(services.caller.id, services.caller.role, self.outbox.clone());
        let read = async {
            self.all.takes_no_more.run_until_cancelled(self.read(calls)).await;
            if self.all.takes_no_more.is_cancelled() {
                return std::future::pending().await;
            }
            // A client that has no more to say may still want its answers.
            self.has_left.cancel();
            self.calls.close();
            // The next window must open while this one's push or commit is still seen through.
            if services.caller.role == Role::Window {
                services.audience.leave(services.caller.id);
            }
            if services.caller.role != Role::Run {
                self.calls.wait().await;
                self.outbox.close();
                std::future::pending().await
            }
        };
        let ending = async {
            self.all.is_ending.cancelled().await;
            self.outbox.close();
            tokio::time::sleep(TIME_FOR_LAST_LINES).await;
        };
        tokio::select! {
            biased;
            () = cut_off.cancelled() => {}
            () = read => {}
            _ = self.write(lines) => {}
            () = ending => {}
        }
        self.has_left.cancel();
        services.audience.leave(services.caller.id);
        if services.caller.role == Role::Run {
            self.calls.close();
            // A prompt that is under way must not begin its turn after this.
            self.tiller.runs().leave(self.calls.wait()).await;
        }
    }

    async fn write(&self, mut lines: Lines) -> io::Result<()> {
        while let Some(line) = self.outbox.next().await {
            lines.feed(line).await?;
            while let Some(line) = self.outbox.try_next() {
                lines.feed(line).await?;
            }
            lines.flush().await?;
        }
        lines.close().await
    }

    async fn read(&self, mut calls: BoxStream<'static, io::Result<String>>) {
        let seats = Arc::new(Semaphore::new(CALLS_AT_ONCE));
        while let Ok(seat) = seats.clone().acquire_owned().await {
            self.outbox.has_room_for_answers().await;
            let line = match calls.next().await {
                Some(Ok(line)) if line == END_OF_CALLS => return,
                Some(Ok(line)) => line,
                Some(Err(error)) => {
                    let limit = MAX_CALL_BYTES >> 20;
                    let why = format!("A call must be one line of UTF-8, of at most {limit} MiB: {error}.");
                    return self.outbox.answer(answer(Value::Null, Err(Error::Usage(why))));
                }
                None => return,
            };
            match serde_json::from_str(line.trim_start_matches('\u{feff}')) {
                Ok(call) => {
                    let call = self.answer(call).map(|()| drop(seat));
                    self.all.calls.spawn(self.calls.track_future(call));
                }
                Err(_) if line.trim().is_empty() => {}
                Err(error) => {
                    let why = format!("A call must be a JSON object with \"id\", \"command\" and \"args\": {error}.");
                    self.outbox.answer(answer(Value::Null, Err(Error::Usage(why))));
                }
            }
        }
    }

    fn answer(&self, Call { id, command, args }: Call) -> impl Future<Output = ()> + use<> {
        let (tiller, outbox, has_left) = (self.tiller.clone(), self.outbox.clone(), self.has_left.clone());
        let is_wait = command.as_deref().is_some_and(|command| WAITS.contains(&command));
        let caller = tiller.services().caller;
        let hold = (!is_wait && caller.role != Role::Onlooker).then(|| tiller.services().board.hold_at_work());
        async move {
            let _hold = hold;
            let call = Box::pin(async {
                let command = command.ok_or_else(|| Error::Usage("A call needs a \"command\".".into()))?;
                if caller.is_agents {
                    check_open_to_agents(&command)?;
                }
                crate::api::call(&tiller, &command, args.unwrap_or_else(|| json!({}))).await
            });
            let result = if is_wait { has_left.run_until_cancelled(call).await } else { Some(call.await) };
            result.into_iter().for_each(|result| outbox.answer(answer(id.clone(), result)));
        }
    }
}

fn answer(id: Value, result: Result<Value>) -> String {
    match result {
        Ok(result) => format!(r#"{{"id":{id},"result":{result}}}"#),
        Err(error) => json!({ "id": id, "error": error }).to_string(),
    }
}
