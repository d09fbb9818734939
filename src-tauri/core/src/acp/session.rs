//! An open session of an agent.

use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::UntypedMessage;
use agent_client_protocol::v1::schema::{CancelNotification, CloseSessionRequest};
use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Value, json};

use super::content::write_block;
use super::error::AgentError;
use super::link::Connection;
use super::options::{SessionChange, set_request};
use super::request::{Incoming, Steered};
use super::router::Inbox;
use crate::model::{Block, Lenient, OptionValue};

const TIME_TO_CLOSE: Duration = Duration::from_secs(2);
const TIME_TO_SEND: Duration = Duration::from_millis(5);

/// The agent's answer to a request that is already on its way.
pub(crate) type Awaited<T> = BoxFuture<'static, Result<T, AgentError>>;

pub(crate) struct Session {
    connection: Arc<Connection>,
    id: String,
    inbox: Inbox,
}

impl Session {
    pub(super) fn new(connection: Arc<Connection>, id: String, inbox: Inbox) -> Self {
        Self { connection, id, inbox }
    }

    pub fn connection(&self) -> &Arc<Connection> {
        &self.connection
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// `None` when the agent has gone.
    pub async fn next(&mut self) -> Option<Incoming> {
        self.inbox.messages.recv().await
    }

    pub fn take_waiting(&mut self) -> Vec<Incoming> {
        self.inbox.take_waiting()
    }

    /// The answer is the stop reason.
    pub fn prompt(&self, blocks: Vec<Block>, meta: Option<Value>) -> Awaited<String> {
        let mut params = self.with_prompt(blocks);
        meta.into_iter().for_each(|meta| params["_meta"] = meta);
        let answer = self.connection.request(UntypedMessage { method: "session/prompt".into(), params });
        let stop_reason = |result: Value| result.string_at("stopReason").unwrap_or_else(|| "end_turn".into());
        answer.map(move |answer| answer.map(stop_reason)).boxed()
    }

    /// The answer comes as [`Incoming::Steered`], in its place among the updates.
    pub fn steer(&self, blocks: Vec<Block>) {
        let mut params = self.with_prompt(blocks);
        // Otherwise an agent whose turn has just ended begins another, which no answer ends.
        params["_meta"] = json!({ "steering": { "idleBehavior": "promptRequired" } });
        let deliver = self.inbox.deliverer();
        self.connection.request_in_order(UntypedMessage { method: "_session/steering".into(), params }, |answer| {
            deliver(Incoming::Steered(match answer.as_ref().map(|it| it.as_ref().map(|it| it.str_at("outcome"))) {
                Some(Ok(Some("injected" | "startedNewTurn"))) => Steered::Taken,
                Some(Ok(Some("promptRequired" | "failed")) | Err(_)) => Steered::Declined,
                Some(Ok(_)) | None => Steered::Unknown,
            }))
        });
    }

    fn with_prompt(&self, blocks: Vec<Block>) -> Value {
        let mut params = json!({ "sessionId": self.id });
        params["prompt"] = blocks.into_iter().map(write_block).collect();
        params
    }

    pub fn cancel(&self) {
        self.connection.notify(CancelNotification::new(self.id.clone()));
    }

    pub fn set_option(&self, id: String, value: OptionValue) -> Awaited<SessionChange> {
        let answer = self.connection.request(set_request(&self.id, &id, &value));
        answer.map(|answer| answer.map(|result| SessionChange::of_setting(id, value, &result))).boxed()
    }

    /// The agent's process is held until the future ends.
    pub fn leave(self, wants_to_close: bool) -> impl Future<Output = ()> + use<> {
        let connection = self.connection;
        let closed = (wants_to_close && connection.offers("sessionCapabilities/close"))
            .then(|| connection.request(CloseSessionRequest::new(self.id)));
        async move {
            match closed {
                Some(closed) => {
                    if !matches!(tokio::time::timeout(TIME_TO_CLOSE, closed).await, Ok(Ok(_))) {
                        tracing::info!(model = connection.launch.model, "an agent did not close a session");
                    }
                }
                // A cancel or an answer that was sent just now has not left yet.
                None => tokio::time::sleep(TIME_TO_SEND).await,
            }
        }
    }
}
