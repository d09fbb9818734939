//! How published tools reach the thread whose session they belong to.

use agent_client_protocol::Error;
use serde_json::Value;
use tokio::sync::mpsc::WeakSender;

use crate::acp::reply::Reply;
use crate::acp::request::{Asker, Incoming, Request, Wish};
use crate::acp::series::Series;

/// It does not keep the thread's inbox open.
#[derive(Clone)]
pub(crate) struct ThreadLine(WeakSender<Incoming>);

impl ThreadLine {
    pub(in crate::acp) fn to(inbox: WeakSender<Incoming>) -> Self {
        Self(inbox)
    }

    /// A request as an agent would spell it. Here and below, dropping the future withdraws it.
    pub(super) async fn request(&self, method: &str, params: &Value) -> Result<Value, Error> {
        let (reply, answer) = Reply::to_project_tools();
        if let Some(request) = Incoming::request(method, params, Asker::PROJECT_TOOLS, reply) {
            self.send(request).await;
        }
        answer.await
    }

    pub(super) async fn ask(&self, wish: Wish) -> Result<Value, Error> {
        let (reply, answer) = Reply::to_project_tools();
        self.send(Incoming::Request(Box::new(Request { wish, asker: Asker::PROJECT_TOOLS, reply }))).await;
        answer.await
    }

    /// The `update` of a `session/update`.
    pub(super) async fn update(&self, update: Value) {
        self.send(Incoming::Updates(Series { first: update, later_texts: Vec::new(), subagent: None })).await;
    }

    /// If the thread is gone, dropping a request answers it.
    async fn send(&self, message: Incoming) {
        if let Some(inbox) = self.0.upgrade() {
            inbox.send(message).await.ok();
        }
    }
}
