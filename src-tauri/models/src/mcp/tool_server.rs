//! One MCP server's tools, for lending to an agent on another machine.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use agent_client_protocol::v1::schema::McpServer;
use rmcp::model::{CallToolRequestParams, CallToolResult, Tool};
use rmcp::{ErrorData, Peer, RoleClient, ServiceError};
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
    tools: Vec<Tool>,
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

    pub async fn list(&self) -> Result<Vec<Tool>, ErrorData> {
        self.with(|running| running.tools.clone()).await
    }

    /// Dropping the future tells the server to stop.
    pub async fn call(&self, request: CallToolRequestParams) -> Result<CallToolResult, ErrorData> {
        let peer = self.with(|running| running.peer.clone()).await?;
        peer.call_tool(request).await.map_err(|error| match error {
            ServiceError::McpError(error) => error,
            // The library's message could quote the server's address, which may hold a token.
            _ => self.failure("stopped answering"),
        })
    }

    async fn with<T>(&self, pick: impl FnOnce(&Running) -> T) -> Result<T, ErrorData> {
        let mut slot = self.running.lock().await;
        let running = match slot.take().filter(|running| !running.peer.is_transport_closed()) {
            Some(running) => running,
            None => self.start().await?,
        };
        Ok(pick(slot.insert(running)))
    }

    async fn start(&self) -> Result<Running, ErrorData> {
        let (started, offer) = oneshot::channel();
        let closing = CancellationToken::new();
        let _stop = closing.clone().drop_guard();
        self.tasks.spawn(self.link.clone().run(started, closing));
        let offer = offer.await.unwrap_or_else(|_| Err("it was stopped".into()));
        let offer = offer.map_err(|reason| self.failure(&format!("did not start ({reason})")))?;
        Ok(Running { peer: offer.peer, tools: offer.tools, _stop })
    }

    fn failure(&self, what: &str) -> ErrorData {
        ErrorData::internal_error(format!("The MCP server {} {what}.", self.name()), None)
    }
}
