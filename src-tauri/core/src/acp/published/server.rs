//! The MCP server that a remote agent sees. It has tools and nothing else.

use agent_client_protocol::{Error, ErrorCode};
use serde_json::{Value, json};
use tiller_models::ToolServer;

use super::ProjectTools;
use crate::model::Lenient;

/// Oldest first. Tools are listed and called alike in all of them.
const VERSIONS: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];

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

    pub(super) async fn answer(&self, method: &str, params: Value) -> Result<Value, Error> {
        match (method, self) {
            ("initialize", _) => {
                let known = VERSIONS.into_iter().find(|version| params.str_at("protocolVersion") == Some(version));
                Ok(json!({
                    "protocolVersion": known.or(VERSIONS.last().copied()),
                    "capabilities": { "tools": {} },
                    "serverInfo": { "name": self.name(), "version": env!("CARGO_PKG_VERSION") },
                }))
            }
            ("ping" | "notifications/initialized", _) => Ok(json!({})),
            ("tools/list", Self::Project(_)) => Ok(json!({ "tools": ProjectTools::list() })),
            ("tools/list", Self::Server(server)) => Ok(json!({ "tools": server.list().await? })),
            ("tools/call", Self::Project(project)) => {
                let name = params.str_at("name").unwrap_or_default();
                let unknown = || Error::new(ErrorCode::INVALID_PARAMS, format!("There is no tool called {name}."));
                let result = project.call(name, &params["arguments"]).await.ok_or_else(unknown)?;
                let (Ok(text) | Err(text)) = &result;
                Ok(json!({ "content": [{ "type": "text", "text": text }], "isError": result.is_err() }))
            }
            ("tools/call", Self::Server(server)) => server.call(params).await,
            _ => Err(Error::method_not_found()),
        }
    }
}
