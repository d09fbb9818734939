//! One MCP server's tools, for lending to an agent on another machine.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use agent_client_protocol::v1::schema::McpServer;
use rmcp::model::{CallToolRequestParams, CallToolResult, Tool};
use rmcp::{ErrorData, ServiceError};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard, oneshot, watch};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use super::link::Link;
use super::offer::Offer;
use super::secrets::Secrets;

/// It starts when it is first used, again if it has died, and ends when this is dropped.
pub struct ToolServer {
    link: Link,
    tasks: TaskTracker,
    running: Mutex<Option<Running>>,
}

struct Running {
    offer: Offer,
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
        Self { link: Link::new(server, folder, environment), tasks, running: Mutex::default() }
    }

    pub fn name(&self) -> &str {
        self.link.name()
    }

    /// Marked whenever `list` may have something else to say.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.link.changes.subscribe()
    }

    pub async fn list(&self) -> Result<Vec<Tool>, ErrorData> {
        let mut offer = self.offer().await?;
        if let Err(reason) = offer.refresh().await {
            let reason = Secrets::of(&self.link.server).hide(&reason);
            return Err(self.failure(&format!("did not list its tools ({reason})")));
        }
        Ok(offer.tools().to_vec())
    }

    /// Dropping the future tells the server to stop.
    pub async fn call(&self, request: CallToolRequestParams) -> Result<CallToolResult, ErrorData> {
        let peer = self.offer().await?.peer().clone();
        peer.call_tool(request).await.map_err(|error| match error {
            ServiceError::McpError(mut error) => {
                error.message = Secrets::of(&self.link.server).hide(&error.message).into();
                error
            }
            // The library's message could quote the server's address, which may hold a token.
            _ => self.failure("stopped answering"),
        })
    }

    async fn offer(&self) -> Result<MappedMutexGuard<'_, Offer>, ErrorData> {
        let mut slot = self.running.lock().await;
        let running = match slot.take() {
            Some(running) if !running.offer.peer().is_transport_closed() => running,
            Some(Running { offer: old, _stop }) => {
                drop(_stop);
                let running = self.start().await?;
                self.link.changes.send_if_modified(|()| running.offer.tools() != old.tools());
                running
            }
            None => self.start().await?,
        };
        Ok(MutexGuard::map(slot, |slot| &mut slot.insert(running).offer))
    }

    async fn start(&self) -> Result<Running, ErrorData> {
        let (started, offer) = oneshot::channel();
        let closing = CancellationToken::new();
        let _stop = closing.clone().drop_guard();
        self.tasks.spawn(self.link.clone().run(started, closing));
        let offer = offer.await.unwrap_or_else(|_| Err("it was stopped".into()));
        let offer = offer.map_err(|reason| self.failure(&format!("did not start ({reason})")))?;
        Ok(Running { offer, _stop })
    }

    fn failure(&self, what: &str) -> ErrorData {
        ErrorData::internal_error(format!("The MCP server {} {what}.", self.name()), None)
    }
}
