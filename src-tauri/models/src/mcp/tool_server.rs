//! One MCP server's tools, for lending to an agent on another machine.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use agent_client_protocol::v1::schema::McpServer;
use agent_client_protocol::{Error, ErrorCode};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::Value;
use tokio::sync::{Mutex, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use super::link::Link;

/// It starts when it is first used, again if it has died, and ends when this is dropped.
pub struct ToolServer {
    link: Link,
    tasks: TaskTracker,
    running: Mutex<Option<Running>>,
}

struct Running {
    peer: Peer<RoleClient>,
    tools: Value,
    _stop: DropGuard,
}

impl ToolServer {
    /// `tasks` is done once the server has ended.
    pub fn new(
        server: McpServer,
        folder: PathBuf,
        environment: BTreeMap<OsString, OsString>,
        tasks: TaskTracker,
    ) -> Self {
        Self { link: Link { server, folder, environment }, tasks, running: Mutex::default() }
    }

    pub fn name(&self) -> &str {
        self.link.name()
    }

    /// The `tools` of a `tools/list` result.
    pub async fn list(&self) -> Result<Value, Error> {
        self.with(|running| running.tools.clone()).await
    }

    /// From the parameters of `tools/call` to its result. Dropping the future tells the server to stop.
    pub async fn call(&self, params: Value) -> Result<Value, Error> {
        let request =
            serde_json::from_value(params).map_err(|error| Error::new(ErrorCode::INVALID_PARAMS, error.to_string()))?;
        match self.with(|running| running.peer.clone()).await?.call_tool(request).await {
            Ok(result) => serde_json::to_value(result).map_err(Error::into_internal_error),
            Err(ServiceError::McpError(error)) => Err(Error::new(ErrorCode::from(error.code.0), error.message)),
            // Its own words could quote its address, which may hold a token.
            Err(_) => Err(self.failure("stopped answering")),
        }
    }

    async fn with<T>(&self, pick: impl FnOnce(&Running) -> T) -> Result<T, Error> {
        let mut slot = self.running.lock().await;
        let running = match slot.take().filter(|running| !running.peer.is_transport_closed()) {
            Some(running) => running,
            None => self.start().await?,
        };
        Ok(pick(slot.insert(running)))
    }

    async fn start(&self) -> Result<Running, Error> {
        let Link { server, folder, environment } = &self.link;
        let link = Link { server: server.clone(), folder: folder.clone(), environment: environment.clone() };
        let ((started, offer), closing) = (oneshot::channel(), CancellationToken::new());
        let _stop = closing.clone().drop_guard();
        self.tasks.spawn(link.run(started, closing));
        let offer = offer.await.unwrap_or_else(|_| Err("it was stopped".into()));
        let offer = offer.map_err(|reason| self.failure(&format!("did not start ({reason})")))?;
        Ok(Running {
            tools: serde_json::to_value(offer.tools).map_err(Error::into_internal_error)?,
            peer: offer.peer,
            _stop,
        })
    }

    fn failure(&self, what: &str) -> Error {
        Error::new(ErrorCode::INTERNAL_ERROR, format!("The MCP server {} {what}.", self.name()))
    }
}
