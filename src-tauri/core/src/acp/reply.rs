//! The one answer to a request. Dropping it answers with an internal error.

use std::sync::Arc;

use agent_client_protocol::v1::Responder;
use agent_client_protocol::{Error, ErrorCode, RequestCancellation};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, oneshot};
use tokio_util::sync::CancellationToken;

use super::backlog::Backlog;

pub(crate) struct Reply {
    asker: Asker,
    /// Its place among the connection's open requests.
    _place: Option<OwnedSemaphorePermit>,
    turn: Option<OwnedSemaphorePermit>,
}

enum Asker {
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
    pub async fn cancelled(&self) {
        match self {
            Self::ByAgent(cancellation) => cancellation.cancelled().await,
            Self::ByProjectTools(token) => token.cancelled().await,
        }
    }
}

impl Reply {
    pub(super) fn to_agent(responder: Responder, place: Option<OwnedSemaphorePermit>, backlog: Arc<Backlog>) -> Self {
        Self { asker: Asker::Agent(Box::new(responder), backlog), _place: place, turn: None }
    }

    /// Dropping the future withdraws the request.
    pub(super) fn to_project_tools() -> (Self, impl Future<Output = Result<Value, Error>>) {
        let ((answer, answered), withdrawn) = (oneshot::channel(), CancellationToken::new());
        let withdraw = withdrawn.clone().drop_guard();
        let answered = async move {
            let answer = answered.await;
            withdraw.disarm();
            answer.unwrap_or_else(|_| Err(Error::new(ErrorCode::INTERNAL_ERROR, "The thread was closed.")))
        };
        (Self { asker: Asker::ProjectTools(answer, withdrawn), _place: None, turn: None }, answered)
    }

    /// The user published the project to this agent, which is leave to read and write it without local access.
    pub fn is_for_project_tools(&self) -> bool {
        matches!(self.asker, Asker::ProjectTools(..))
    }

    /// Await this before the work for an answer that may be large. `None` once the agent is gone.
    pub async fn in_turn(mut self) -> Option<Self> {
        if let Asker::Agent(_, backlog) = &self.asker {
            self.turn = Some(backlog.turn().await?);
        }
        Some(self)
    }

    pub fn ok(self, result: impl Serialize) {
        self.send(serde_json::to_value(result).map_err(Error::into_internal_error));
    }

    pub fn fail(self, code: ErrorCode, message: impl Into<String>) {
        self.send(Err(Error::new(code, message)));
    }

    pub fn unknown_method(self) {
        if let Asker::Agent(responder, _) = &self.asker {
            tracing::info!(method = responder.method(), "an agent asked for a method that Tiller does not have");
        }
        self.send(Err(Error::method_not_found()));
    }

    pub fn cancellation(&self) -> Withdrawal {
        match &self.asker {
            Asker::Agent(responder, _) => Withdrawal::ByAgent(responder.cancellation()),
            Asker::ProjectTools(_, token) => Withdrawal::ByProjectTools(token.clone()),
        }
    }

    pub(super) fn send(self, result: Result<Value, Error>) {
        let was_heard = match self.asker {
            Asker::Agent(responder, backlog) => {
                if let (Some(turn), Ok(result)) = (self.turn, &result) {
                    backlog.answered(turn, result);
                }
                responder.respond_with_result(result).is_ok()
            }
            Asker::ProjectTools(answer, _) => answer.send(result).is_ok(),
        };
        if !was_heard {
            tracing::info!("an agent was gone before its answer");
        }
    }
}
