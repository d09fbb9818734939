//! Messages that the user sends into a running turn. One is answered `injected` only as it enters the history, right
//! before the next request. If the turn ends first, for whatever reason, it goes back as `promptRequired`.

use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{ContentBlock, SessionId};
use agent_client_protocol::{JsonRpcRequest, JsonRpcResponse};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

const MAX_WAITING: usize = 100;
/// The reason for a rejection follows right behind it, and the model should not go on without it.
const REASON_WAIT: Duration = Duration::from_millis(300);

#[derive(Clone, Debug, Serialize, Deserialize, JsonRpcRequest)]
#[request(method = "_session/steering", response = SteeringResponse)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SteeringRequest {
    pub session_id: SessionId,
    pub prompt: Vec<ContentBlock>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonRpcResponse)]
#[serde(tag = "outcome", rename_all = "camelCase")]
pub(crate) enum SteeringResponse {
    Injected,
    PromptRequired,
}

/// Dropping it hands the message back.
pub(crate) struct Steer {
    content: Vec<ContentBlock>,
    responder: Mutex<Option<Responder<SteeringResponse>>>,
}

impl Steer {
    pub fn new(content: Vec<ContentBlock>, responder: Responder<SteeringResponse>) -> Self {
        Self { content, responder: Some(responder).into() }
    }

    pub(super) fn content(&self) -> &[ContentBlock] {
        &self.content
    }

    pub(super) fn confirm(mut self) {
        self.answer(SteeringResponse::Injected);
    }

    fn answer(&mut self, outcome: SteeringResponse) {
        if let Some(Err(error)) = self.responder.get_mut().take().map(|responder| responder.respond(outcome)) {
            tracing::debug!(%error, "an answer came after the connection ended");
        }
    }
}

impl Drop for Steer {
    fn drop(&mut self) {
        self.answer(SteeringResponse::PromptRequired);
    }
}

/// A session's waiting messages. `None` between turns.
#[derive(Clone, Default)]
pub(crate) struct Steering(Arc<watch::Sender<Option<Vec<Steer>>>>);

/// The running turn's end of it.
pub(crate) struct Inbox(Steering);

impl Steering {
    pub fn open(&self) -> Inbox {
        self.0.send_replace(Some(Vec::new()));
        Inbox(self.clone())
    }

    pub fn offer(&self, steer: Steer) {
        self.0.send_modify(|waiting| {
            if let Some(waiting) = waiting.as_mut().filter(|waiting| waiting.len() < MAX_WAITING) {
                waiting.push(steer);
            }
        });
    }
}

impl Inbox {
    pub(super) fn take(&self) -> Vec<Steer> {
        self.0.0.send_replace(Some(Vec::new())).unwrap_or_default()
    }

    pub(super) async fn wait_for_reason(&self) {
        let mut waiting = self.0.0.subscribe();
        let arrival = async { waiting.wait_for(|all| all.as_ref().is_some_and(|all| !all.is_empty())).await.is_ok() };
        tokio::select! {
            _ = arrival => {}
            () = tokio::time::sleep(REASON_WAIT) => {}
        }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.0.0.send_replace(None);
    }
}
