//! The tools of a session's MCP servers.

mod failure;
mod link;
mod offer;
mod process;
pub(crate) mod secrets;
pub(crate) mod tool_server;

use std::collections::{BTreeMap, VecDeque};
use std::ffi::OsString;
use std::path::Path;

use agent_client_protocol::v1::schema::{McpServer, NoticeSeverity};
use rmcp::ServiceError;
use rmcp::model::{CallToolRequestParams, ContentBlock, JsonObject, ResourceContents, Tool};
use serde_json::json;
use tokio::sync::oneshot;
use tokio::task::{JoinError, JoinHandle};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::link::Link;
use self::offer::Offer;
use self::secrets::Secrets;
use crate::client::Client;
use crate::model::ToolSpec;

/// OpenAI's limit, which is the lowest of the providers'.
const NAME_LENGTH: usize = 64;

#[derive(Default)]
pub(crate) struct Servers {
    starting: VecDeque<Starting>,
    links: Vec<JoinHandle<()>>,
    running: Vec<Server>,
    /// By the name that the model knows, each with the index of its server.
    tools: BTreeMap<String, (usize, Tool)>,
}

struct Starting {
    name: String,
    secrets: Secrets,
    offer: oneshot::Receiver<Result<Offer, String>>,
}

struct Server {
    name: String,
    secrets: Secrets,
    offer: Offer,
}

pub(crate) struct RemoteTool<'a> {
    server: &'a Server,
    tool: &'a Tool,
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
            let link = Link::new(server, folder.into(), environment.clone());
            let (sender, offer) = oneshot::channel();
            started.starting.push_back(Starting {
                name: link.name().into(),
                secrets: Secrets::of(&link.server),
                offer,
            });
            started.links.push(tasks.spawn(link.run(sender, closing.clone())));
        }
        started
    }

    /// Waits until each server has started or failed, and follows the changes to their tools. A turn that is
    /// cancelled meanwhile leaves the rest to the next.
    pub async fn settle(&mut self, client: &Client) {
        let warn = |text| client.notice(NoticeSeverity::Warning, text);
        while let Some(Starting { name, secrets, offer }) = self.starting.front_mut() {
            match offer.await.unwrap_or_else(|_| Err("it was stopped".into())) {
                Ok(offer) => self.running.push(Server { name: name.clone(), secrets: secrets.clone(), offer }),
                Err(reason) => {
                    warn(format!(
                        "The MCP server {name} did not start ({reason}). Check its settings to use its tools."
                    ));
                }
            }
            self.starting.pop_front();
        }
        for Server { name, secrets, offer } in &mut self.running {
            if let Err(reason) = offer.refresh().await {
                let reason = secrets.hide(&reason);
                warn(format!(
                    "The MCP server {name} did not list its tools again ({reason}), so its last list is used."
                ));
            }
        }
        self.name_tools();
    }

    pub async fn stopped(&mut self) -> Result<(), JoinError> {
        futures::future::try_join_all(self.links.drain(..)).await.map(drop)
    }

    pub fn tool(&self, name: &str) -> Option<RemoteTool<'_>> {
        self.tools.get(name).map(|(server, tool)| RemoteTool { server: &self.running[*server], tool })
    }

    pub fn specs(&self) -> impl Iterator<Item = ToolSpec> {
        self.tools.iter().map(|(name, (_, tool))| spec(name, tool))
    }

    /// A tool that stays keeps its name, since the model's earlier calls have used it.
    fn name_tools(&mut self) {
        let named = std::mem::take(&mut self.tools).into_iter();
        let mut names: BTreeMap<_, _> = named.map(|(name, (server, tool))| ((server, tool.name), name)).collect();
        let mut new = Vec::new();
        for (index, server) in self.running.iter().enumerate() {
            for tool in server.offer.tools() {
                match names.remove(&(index, tool.name.clone())) {
                    Some(name) => drop(self.tools.insert(name, (index, tool.clone()))),
                    None => new.push((index, tool)),
                }
            }
        }
        for (index, tool) in new {
            let name = self.free_name(&self.running[index].name, &tool.name);
            self.tools.insert(name, (index, tool.clone()));
        }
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

impl RemoteTool<'_> {
    pub fn title(&self) -> String {
        format!("{}: {}", self.server.name, self.tool.name)
    }

    /// Dropping the future tells the server to stop.
    pub async fn call(&self, arguments: JsonObject) -> Result<String, String> {
        let request = CallToolRequestParams::new(self.tool.name.clone()).with_arguments(arguments);
        let result = self.server.offer.call(request).await;
        let Server { name, secrets, .. } = self.server;
        let result = result.map_err(|error| match error {
            ServiceError::McpError(error) => secrets.hide(&format!("The MCP server {name} failed: {error}")),
            // The library's message could quote the server's address, which may hold a token.
            _ => format!("The MCP server {name} stopped answering."),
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
