//! The tools of a session's MCP servers.

mod failure;
mod link;
mod process;
pub(crate) mod tool_server;

use std::collections::{BTreeMap, VecDeque};
use std::ffi::OsString;
use std::path::Path;

use agent_client_protocol::v1::schema::{McpServer, NoticeSeverity};
use rmcp::model::{CallToolRequestParams, ContentBlock, JsonObject, ResourceContents, Tool};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::json;
use tokio::sync::oneshot;
use tokio::task::{JoinError, JoinHandle};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::link::{Link, Offer};
use crate::client::Client;
use crate::model::ToolSpec;

/// OpenAI's limit, which is the lowest of the providers'.
const NAME_LENGTH: usize = 64;

#[derive(Default)]
pub(crate) struct Servers {
    starting: VecDeque<(String, oneshot::Receiver<Result<Offer, String>>)>,
    links: Vec<JoinHandle<()>>,
    /// By the name that the model knows.
    tools: BTreeMap<String, RemoteTool>,
}

pub(crate) struct RemoteTool {
    server: String,
    peer: Peer<RoleClient>,
    tool: Tool,
}

impl Servers {
    /// Returns at once: the servers start while the user is still typing, and run until `closing`.
    pub fn start(
        servers: Vec<McpServer>,
        folder: &Path,
        environment: &BTreeMap<OsString, OsString>,
        closing: &CancellationToken,
        tasks: &TaskTracker,
    ) -> Self {
        let mut started = Self::default();
        for server in servers {
            let link = Link { server, folder: folder.into(), environment: environment.clone() };
            let (sender, receiver) = oneshot::channel();
            started.starting.push_back((link.name().into(), receiver));
            started.links.push(tasks.spawn(link.run(sender, closing.clone())));
        }
        started
    }

    /// Waits until each server has started or failed. A turn that is cancelled meanwhile leaves the rest to the next.
    pub async fn settle(&mut self, client: &Client) {
        while let Some((server, receiver)) = self.starting.front_mut() {
            let server = server.clone();
            match receiver.await.unwrap_or_else(|_| Err("it was stopped".into())) {
                Ok(Offer { peer, tools }) => {
                    for tool in tools {
                        let name = self.free_name(&server, &tool.name);
                        self.tools.insert(name, RemoteTool { server: server.clone(), peer: peer.clone(), tool });
                    }
                }
                Err(reason) => client.notice(
                    NoticeSeverity::Warning,
                    format!("The MCP server {server} did not start ({reason}). Check its settings to use its tools."),
                ),
            }
            self.starting.pop_front();
        }
    }

    pub async fn stopped(&mut self) -> Result<(), JoinError> {
        futures::future::try_join_all(self.links.drain(..)).await.map(drop)
    }

    pub fn tool(&self, name: &str) -> Option<&RemoteTool> {
        self.tools.get(name)
    }

    pub fn specs(&self) -> impl Iterator<Item = ToolSpec> {
        self.tools.iter().map(|(name, RemoteTool { tool, .. })| spec(name, tool))
    }

    fn free_name(&self, server: &str, tool: &str) -> String {
        let mut wanted =
            format!("mcp__{server}__{tool}").replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        wanted.truncate(NAME_LENGTH);
        let mut name = wanted.clone();
        let mut number = 1;
        while self.tools.contains_key(&name) {
            number += 1;
            let suffix = format!("_{number}");
            name = format!("{}{suffix}", &wanted[..wanted.len().min(NAME_LENGTH - suffix.len())]);
        }
        name
    }
}

impl RemoteTool {
    pub fn title(&self) -> String {
        format!("{}: {}", self.server, self.tool.name)
    }

    /// Dropping the future tells the server to stop.
    pub async fn call(&self, arguments: JsonObject) -> Result<String, String> {
        let request = CallToolRequestParams::new(self.tool.name.clone()).with_arguments(arguments);
        let result = self.peer.call_tool(request).await;
        let result = result.map_err(|error| match error {
            ServiceError::McpError(error) => format!("The MCP server {} failed: {error}", self.server),
            // The library's message could quote the server's address, which may hold a token.
            _ => format!("The MCP server {} stopped answering.", self.server),
        })?;
        let text = result.content.into_iter().map(text_of).collect::<Vec<_>>().join("\n");
        let text = match result.structured_content {
            _ if !text.is_empty() => text,
            Some(structured) => structured.to_string(),
            None => "[No output.]".into(),
        };
        if result.is_error == Some(true) { Err(text) } else { Ok(text) }
    }
}

/// Providers refuse the whole request over one schema that is not a plain object at its top.
fn spec(name: &str, tool: &Tool) -> ToolSpec {
    let mut schema = JsonObject::clone(&tool.input_schema);
    schema.insert("type".into(), json!("object"));
    schema.entry("properties").or_insert(json!({}));
    let mut description = tool.description.as_deref().unwrap_or(&tool.name).to_owned();
    let refused: JsonObject =
        ["oneOf", "anyOf", "allOf", "enum", "not"].iter().filter_map(|key| schema.remove_entry(*key)).collect();
    if !refused.is_empty() {
        description += &format!("\nThe arguments must also match this JSON Schema: {}", json!(refused));
    }
    ToolSpec { name: name.into(), description, schema: schema.into() }
}

fn text_of(block: ContentBlock) -> String {
    match block {
        ContentBlock::Text(content) => content.text,
        ContentBlock::ResourceLink(link) => link.uri,
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => text,
            _ => "[A binary resource, which you cannot be shown.]".into(),
        },
        _ => "[An image or a sound, which you cannot be shown.]".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_at_the_top_of_a_schema_move_to_the_description() {
        let wire = json!({ "name": "find", "inputSchema": { "anyOf": [{ "required": ["id"] }] } });
        let spec = spec("find", &serde_json::from_value(wire).unwrap());
        assert_eq!(spec.schema, json!({ "type": "object", "properties": {} }));
        assert!(spec.description.ends_with(r#"{"anyOf":[{"required":["id"]}]}"#), "{}", spec.description);
    }
}
