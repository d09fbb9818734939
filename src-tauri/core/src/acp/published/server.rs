//! The MCP server that a remote agent sees. It has tools and nothing else.

use std::sync::Arc;

use agent_client_protocol::Error;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonRpcMessage,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, serve_directly};
use rmcp::transport::OneshotTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tiller_models::{ToolServer, lent};

use super::project::ProjectTools;

pub(crate) enum Tools {
    Project(ProjectTools),
    Server(Box<ToolServer>),
}

impl Tools {
    pub fn name(&self) -> &str {
        match self {
            Self::Project(_) => "tiller-project",
            Self::Server(server) => server.name(),
        }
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

    async fn call(&self, request: CallToolRequestParams) -> Result<CallToolResult, ErrorData> {
        let project = match self {
            Self::Project(project) => project,
            Self::Server(server) => return server.call(request).await,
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
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(self.name(), env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(match self {
            Self::Project(_) => lent::tools(),
            Self::Server(server) => server.list().await?,
        }))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let called = context.ct.run_until_cancelled(self.call(request)).await;
        called.unwrap_or_else(|| Err(ErrorData::internal_error("The call was cancelled.", None))).map(Into::into)
    }
}
