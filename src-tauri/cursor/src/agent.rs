//! The agent's side of ACP.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Agent, Client, Lines, UntypedMessage, on_receive_notification, on_receive_request};
use futures::{Sink, Stream};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::api::Api;
use crate::prompt::prompt_of;
use crate::report::Report;
use crate::start::Terms;
use crate::turn::{Steer, Turn};
use crate::{Error, Result};

/// A client that cancels and leaves at once still means the run to stop.
const TIME_TO_CANCEL: Duration = Duration::from_secs(5);
const MAX_WAITING_STEERS: usize = 32;

struct Sessions {
    api: Api,
    model: Option<String>,
    open: Mutex<HashMap<String, Session>>,
    tasks: TaskTracker,
}

/// Dropping it lets go of its run, which goes on.
struct Session {
    project: PathBuf,
    closed: CancellationToken,
    turn: Option<Running>,
}

struct Running {
    steers: mpsc::Sender<Steer>,
    cancel: CancellationToken,
}

/// What any of the requests has.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    session_id: String,
    cwd: PathBuf,
    prompt: Vec<Value>,
    #[serde(rename = "_meta")]
    meta: Value,
}

/// Speaks ACP v1, a JSON-RPC message to a line, until `incoming` ends. With no `model`, the account's usual one works.
pub async fn serve(
    api: Api,
    model: Option<String>,
    outgoing: impl Sink<String, Error = io::Error> + Send + 'static,
    incoming: impl Stream<Item = io::Result<String>> + Send + 'static,
) -> Result<()> {
    let sessions = Arc::new(Sessions { api, model, open: Mutex::default(), tasks: TaskTracker::new() });
    let (asked, notified) = (sessions.clone(), sessions.clone());
    let served = Agent
        .v1()
        .on_receive_request(
            async move |request: UntypedMessage, responder: Responder, client| asked.take(request, responder, client),
            on_receive_request!(),
        )
        .on_receive_notification(
            async move |message: UntypedMessage, _| {
                if message.method == "session/cancel" {
                    notified.cancel(message.params["sessionId"].as_str().unwrap_or_default());
                }
                Ok(())
            },
            on_receive_notification!(),
        )
        .connect_with(Lines::new(outgoing, incoming), async |client| {
            client.incoming_closed().await;
            Ok(())
        })
        .await;
    sessions.open.lock().clear();
    sessions.tasks.close();
    sessions.tasks.wait().await;
    Ok(served?)
}

fn introduction() -> Value {
    json!({
        "protocolVersion": 1,
        "agentInfo": { "name": "tiller-cursor", "title": "Cursor", "version": env!("CARGO_PKG_VERSION") },
        "agentCapabilities": {
            "promptCapabilities": { "image": true, "embeddedContext": true },
            "sessionCapabilities": { "resume": {}, "close": {} },
            "_meta": { "remoteWork": {} },
        },
        "_meta": { "steering": { "supported": true } },
    })
}

impl Sessions {
    /// The connection handles one message at a time, so nothing here waits.
    fn take(
        &self,
        UntypedMessage { method, params }: UntypedMessage,
        responder: Responder,
        client: ConnectionTo<Client>,
    ) -> Result<(), agent_client_protocol::Error> {
        let params = match Params::deserialize(&params) {
            Ok(params) => params,
            Err(error) => return responder.respond_with_error(Error::from(error).into()),
        };
        match method.as_str() {
            "initialize" => responder.respond(introduction()),
            // Cursor lets a client name its agent, and hears of it only with the first prompt.
            "session/new" => responder.respond(self.open(format!("bc-{}", uuid::Uuid::new_v4()), params.cwd)),
            "session/resume" => responder.respond(self.open(params.session_id, params.cwd)),
            "session/close" => {
                self.open.lock().remove(&params.session_id);
                responder.respond(json!({}))
            }
            "session/prompt" => match self.begin_turn(params, client) {
                Ok(turn) => {
                    self.tasks.spawn(async {
                        let answer = turn.await.map(|reason| json!({ "stopReason": reason }));
                        if let Err(error) = responder.respond_with_result(answer.map_err(Into::into)) {
                            tracing::debug!(%error, "an answer came after the connection ended");
                        }
                    });
                    Ok(())
                }
                Err(error) => responder.respond_with_error(error.into()),
            },
            "_session/steering" => self.steer(params, responder),
            _ => responder.respond_with_error(agent_client_protocol::Error::method_not_found()),
        }
    }

    fn open(&self, id: String, project: PathBuf) -> Value {
        self.open.lock().insert(id.clone(), Session { project, closed: CancellationToken::new(), turn: None });
        json!({ "sessionId": id })
    }

    fn cancel(&self, session: &str) {
        if let Some(turn) = self.open.lock().get(session).and_then(|session| session.turn.as_ref()) {
            turn.cancel.cancel();
        }
    }

    fn steer(&self, params: Params, responder: Responder) -> Result<(), agent_client_protocol::Error> {
        let open = self.open.lock();
        let session = open.get(&params.session_id).ok_or(Error::UnknownSession);
        match session.and_then(|session| Ok((session, prompt_of(&params.prompt, &session.project)?))) {
            Ok((session, prompt)) => {
                let steer = Steer::new(prompt, responder);
                // One that no turn takes is dropped, which answers it.
                if let Some(turn) = &session.turn {
                    turn.steers.try_send(steer).ok();
                }
                Ok(())
            }
            Err(error) => responder.respond_with_error(error.into()),
        }
    }

    fn begin_turn(
        &self,
        Params { session_id: agent, prompt, meta, .. }: Params,
        client: ConnectionTo<Client>,
    ) -> Result<impl Future<Output = Result<&'static str>> + use<>> {
        let terms = Option::<Terms>::deserialize(&meta["remoteWork"])?.unwrap_or_default();
        let mut open = self.open.lock();
        let session = open.get_mut(&agent).ok_or(Error::UnknownSession)?;
        if session.turn.as_ref().is_some_and(|turn| !turn.steers.is_closed()) {
            return Err(Error::Busy);
        }
        let (sender, steers) = mpsc::channel(MAX_WAITING_STEERS);
        let cancel = CancellationToken::new();
        session.turn = Some(Running { steers: sender, cancel: cancel.clone() });
        let id = terms.turn.unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        let turn = Turn {
            report: Report::new(client, agent.clone(), id.clone(), terms.place.unwrap_or_default()),
            api: self.api.clone(),
            model: self.model.clone(),
            repository: terms.repository,
            is_unsure: terms.is_repeat,
            cancel: cancel.clone(),
            agent,
            id,
            steers,
        };
        let running = turn.run(prompt_of(&prompt, &session.project));
        let closed = session.closed.clone();
        let let_go = async move {
            closed.cancelled().await;
            if cancel.is_cancelled() {
                tokio::time::sleep(TIME_TO_CANCEL).await;
            }
        };
        Ok(async {
            tokio::select! {
                ending = running => ending,
                () = let_go => Err(Error::UnknownSession),
            }
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}
