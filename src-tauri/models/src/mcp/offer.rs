//! The tools of a running server, which it may change at any time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, CallToolResult, ClientConfig, SubscriptionFilter, Tool};
use rmcp::service::{NotificationContext, Subscription};
use rmcp::{ClientHandler, Peer, RoleClient, ServiceError};
use tokio::sync::watch;
use tokio::time::timeout;

use super::failure;

const LIST_TIMEOUT: Duration = Duration::from_secs(10);
const SUBSCRIBE_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Offer {
    peer: Peer<RoleClient>,
    tools: Vec<Tool>,
    changes: watch::Receiver<()>,
    /// Word of a change that a call has made may come after the call's result, or on another stream.
    is_in_doubt: AtomicBool,
}

/// Tiller's side of the connection.
pub(super) struct Listener {
    pub config: ClientConfig,
    pub changes: watch::Sender<()>,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        self.config.clone()
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.changes.send_replace(());
    }
}

impl Offer {
    /// Here and below, the error ends a sentence about the server.
    pub async fn of(peer: Peer<RoleClient>, changes: watch::Receiver<()>) -> Result<Self, String> {
        let has_tools = peer.peer_info().is_none_or(|server| server.capabilities.tools.is_some());
        let tools = if has_tools { list(&peer).await? } else { Vec::new() };
        Ok(Self { peer, tools, changes, is_in_doubt: AtomicBool::new(false) })
    }

    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    pub fn peer(&self) -> &Peer<RoleClient> {
        &self.peer
    }

    /// Lists the tools again if they may have changed. After a failure the last list stands.
    pub async fn refresh(&mut self) -> Result<(), String> {
        let is_stale = self.is_in_doubt.get_mut();
        *is_stale |= self.changes.borrow_and_update().has_changed();
        if !*is_stale || self.peer.is_transport_closed() {
            return Ok(());
        }
        let listed = timeout(LIST_TIMEOUT, list(&self.peer)).await;
        // Not before, since this future may be dropped.
        *is_stale = false;
        self.tools = listed.map_err(|_| format!("it did not answer within {} s", LIST_TIMEOUT.as_secs()))??;
        Ok(())
    }

    /// Dropping the future tells the server to stop.
    pub async fn call(&self, request: CallToolRequestParams) -> Result<CallToolResult, ServiceError> {
        self.is_in_doubt.fetch_or(announces_changes(&self.peer), Ordering::Relaxed);
        self.peer.call_tool(request).await
    }
}

/// In the protocol that has no `initialize`, a server tells of changes only to those who ask.
pub(super) async fn subscribe(peer: &Peer<RoleClient>) -> Option<Subscription> {
    if !announces_changes(peer) {
        return None;
    }
    let filter = SubscriptionFilter::builder().tools_list_changed().build();
    let subscription = timeout(SUBSCRIBE_TIMEOUT, peer.listen(filter)).await.ok().and_then(Result::ok);
    if subscription.is_none() {
        tracing::warn!("an MCP server took no subscription, so its tools are listed again only after a call");
    }
    subscription
}

fn announces_changes(peer: &Peer<RoleClient>) -> bool {
    peer.peer_info()
        .is_some_and(|server| server.capabilities.tools.as_ref().is_some_and(|it| it.list_changed == Some(true)))
}

async fn list(peer: &Peer<RoleClient>) -> Result<Vec<Tool>, String> {
    peer.list_all_tools().await.map_err(|error| failure::of_request(&error))
}
