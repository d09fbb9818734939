//! The one answer to a request. Dropping it answers with an internal error.

use std::sync::Arc;

use agent_client_protocol::v1::Responder;
use agent_client_protocol::{Error, ErrorCode, RequestCancellation};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, oneshot};
use tokio_util::sync::CancellationToken;

use super::backlog::Backlog;
use super::response::Response;

pub(crate) struct Reply {
    recipient: Recipient,
    /// Its place among the connection's open requests.
    _place: Option<OwnedSemaphorePermit>,
    turn: Option<OwnedSemaphorePermit>,
    subagent: Option<String>,
}

enum Recipient {
    Agent(Box<Responder>, Arc<Backlog>),
    /// Tiller's project tools, on behalf of a remote agent.
    ProjectTools(oneshot::Sender<Result<Value, Error>>, CancellationToken),
}

/// Fires when the request is withdrawn.
pub(crate) enum Withdrawal {
    ByAgent(RequestCancellation),
    ByProjectTools(CancellationToken),
}

impl Withdrawal {
    pub async fn happens(self) {
        match self {
            Self::ByAgent(cancellation) => cancellation.cancelled().await,
            Self::ByProjectTools(token) => token.cancelled().await,
        }
    }
}

impl Reply {
    pub(super) fn to_agent(responder: Responder, place: Option<OwnedSemaphorePermit>, backlog: Arc<Backlog>) -> Self {
        Self { recipient: Recipient::Agent(Box::new(responder), backlog), _place: place, turn: None, subagent: None }
    }

    /// Dropping the future withdraws the request.
    pub(super) fn to_project_tools() -> (Self, impl Future<Output = Result<Value, Error>>) {
        let (answer, answered) = oneshot::channel();
        let withdrawn = CancellationToken::new();
        let withdraw = withdrawn.clone().drop_guard();
        let answered = async move {
            let answer = answered.await;
            withdraw.disarm();
            answer.unwrap_or_else(|_| Err(Error::new(ErrorCode::INTERNAL_ERROR, "The thread was closed.")))
        };
        (
            Self { recipient: Recipient::ProjectTools(answer, withdrawn), _place: None, turn: None, subagent: None },
            answered,
        )
    }

    pub(super) fn for_subagent(self, subagent: Option<String>) -> Self {
        Self { subagent, ..self }
    }

    /// The session of the subagent that asked.
    pub fn subagent(&self) -> Option<&str> {
        self.subagent.as_deref()
    }

    /// Await this before the work for an answer that may be large. `None` once the agent is gone.
    pub async fn in_turn(mut self) -> Option<Self> {
        if let Recipient::Agent(_, backlog) = &self.recipient {
            self.turn = Some(backlog.turn().await?);
        }
        Some(self)
    }

    /// A request that comes from no agent. The error is the message.
    #[cfg(all(test, unix))]
    pub fn for_test() -> (Self, impl Future<Output = Result<Value, String>>) {
        let (reply, answer) = Self::to_project_tools();
        (reply, async { answer.await.map_err(|error| error.message) })
    }

    pub fn respond(self, response: Response) {
        self.send(response.into_wire());
    }

    pub(super) fn ok(self, result: impl Serialize) {
        self.send(serde_json::to_value(result).map_err(Error::into_internal_error));
    }

    pub(super) fn fail(self, code: ErrorCode, message: impl Into<String>) {
        self.send(Err(Error::new(code, message)));
    }

    pub(super) fn unknown_method(self) {
        if let Recipient::Agent(responder, _) = &self.recipient {
            tracing::info!(method = responder.method(), "an agent asked for a method that Tiller does not have");
        }
        self.send(Err(Error::method_not_found()));
    }

    pub fn withdrawal(&self) -> Withdrawal {
        match &self.recipient {
            Recipient::Agent(responder, _) => Withdrawal::ByAgent(responder.cancellation()),
            Recipient::ProjectTools(_, token) => Withdrawal::ByProjectTools(token.clone()),
        }
    }

    pub(super) fn send(self, result: Result<Value, Error>) {
        let was_heard = match self.recipient {
            Recipient::Agent(responder, backlog) => {
                if let (Some(turn), Ok(result)) = (self.turn, &result) {
                    backlog.answered(turn, result);
                }
                responder.respond_with_result(result).is_ok()
            }
            Recipient::ProjectTools(answer, _) => answer.send(result).is_ok(),
        };
        if !was_heard {
            tracing::info!("an agent was gone before its answer");
        }
    }
}
