//! The MCP server that a remote agent sees. It has tools and nothing else.

use std::sync::Arc;

use agent_client_protocol::Error;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonRpcMessage,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, serve_directly};
use rmcp::transport::OneshotTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tiller_models::{ToolServer, lent};
use tokio_util::sync::CancellationToken;

use super::card::Card;
use super::project::ProjectTools;
use super::thread_line::ThreadLine;

pub(crate) struct Tools {
    pub source: Source,
    pub asking: Asking,
    pub thread: ThreadLine,
    /// Sends the agent an `mcp/message` notification with these parameters.
    pub notify: Arc<dyn Fn(Value) + Send + Sync>,
}

pub(crate) enum Source {
    Project(ProjectTools),
    Server(Box<ToolServer>),
}

/// Which calls wait for the thread's gate before they begin.
#[derive(Clone, Copy)]
pub(crate) enum Asking {
    None,
    /// A write to the project asks anyway, and with its diff.
    AllButWrites,
    All,
}

impl Tools {
    pub fn name(&self) -> &str {
        match &self.source {
            Source::Project(_) => "tiller-project",
            Source::Server(server) => server.name(),
        }
    }

    /// Tells the other end of a tunnel of each change to the list of tools. It does not keep the server alive.
    pub(super) fn announce_changes(&self, tunnel: &str) -> Option<impl Future<Output = ()> + use<>> {
        let Source::Server(server) = &self.source else { return None };
        let mut changes = server.changes();
        let notify = self.notify.clone();
        let message = json!({ "connectionId": tunnel, "method": "notifications/tools/list_changed" });
        Some(async move {
            while changes.changed().await.is_ok() {
                notify(message.clone());
            }
        })
    }

    /// The server keeps no state between messages, so each is served on its own. Dropping the future cancels it.
    pub(super) async fn answer(self: Arc<Self>, method: &str, params: Value) -> Result<Value, Error> {
        // A gateway may wrap a notification in a request, and then waits for an answer.
        if method.starts_with("notifications/") {
            return Ok(json!({}));
        }
        let mut request = json!({ "jsonrpc": "2.0", "id": 0, "method": method });
        if !params.is_null() {
            request["params"] = params;
        }
        let request =
            serde_json::from_value(request).map_err(|error| Error::invalid_params().data(error.to_string()))?;
        let (transport, mut sent) = OneshotTransport::<RoleServer>::new(request);
        let _running = serve_directly(self, transport, None);
        while let Some(message) = sent.recv().await {
            match message {
                JsonRpcMessage::Response(response) => {
                    return serde_json::to_value(response.result).map_err(Error::into_internal_error);
                }
                JsonRpcMessage::Error(failure) => {
                    let ErrorData { code, message, data, .. } = failure.error;
                    let mut error = Error::new(code.0, message);
                    error.data = data;
                    return Err(error);
                }
                JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => {}
            }
        }
        Err(Error::invalid_request())
    }

    fn asks_about(&self, tool: &str) -> bool {
        let only_reads = |tool: &Tool| tool.annotations.as_ref().is_some_and(|it| it.read_only_hint == Some(true));
        match (self.asking, &self.source) {
            (Asking::None, _) => false,
            (Asking::AllButWrites, Source::Project(_)) => {
                lent::tools().iter().any(|it| it.name == tool && only_reads(it))
            }
            (Asking::AllButWrites | Asking::All, _) => true,
        }
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        stop: &CancellationToken,
    ) -> Result<CallToolResult, ErrorData> {
        let cancelled = || Err(ErrorData::internal_error("The call was cancelled.", None));
        let mut card = None;
        if self.asks_about(&request.name) {
            match stop.run_until_cancelled(Card::ask(&self.thread, self.name(), &request)).await {
                Some(Ok(allowed)) => card = Some(allowed),
                Some(Err(why)) => return Ok(CallToolResult::error(vec![ContentBlock::text(why)])),
                None => return cancelled(),
            }
        }
        let result = stop.run_until_cancelled(self.carry_out(request)).await.unwrap_or_else(cancelled);
        if let Some(card) = card {
            card.finish(&result).await;
        }
        result
    }

    async fn carry_out(&self, request: CallToolRequestParams) -> Result<CallToolResult, ErrorData> {
        let project = match &self.source {
            Source::Project(project) => project,
            Source::Server(server) => return server.call(request).await,
        };
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        match project.call(&request.name, &arguments).await {
            Some(Ok(text)) => Ok(CallToolResult::success(vec![ContentBlock::text(text)])),
            Some(Err(refusal)) => Ok(CallToolResult::error(vec![ContentBlock::text(refusal.text)])),
            None => Err(ErrorData::invalid_params(format!("There is no tool called {}.", request.name), None)),
        }
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder().enable_tools();
        let tools = if matches!(self.source, Source::Server(_)) { tools.enable_tool_list_changed() } else { tools };
        ServerConfig::new(tools.build()).with_server_info(Implementation::new(self.name(), env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(match &self.source {
            Source::Project(_) => lent::tools(),
            Source::Server(server) => server.list().await?,
        }))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.call(request, &context.ct).await.map(Into::into)
    }
}
