//! The `mcpServers` of a session: those forwarded to the agent, and those published through its connection.

use std::path::Path;
use std::sync::Arc;

use agent_client_protocol::UntypedMessage;
use serde_json::Value;
use tiller_models::ToolServer;

use super::link::Connection;
use super::log::secrets::Secrets;
use super::pool::Pool;
use super::published::{Asking, ProjectTools, Source, Tools};
use super::remote::gateway::MAX_TOOL_SERVERS;
use super::router::Inbox;
use crate::agents::{Agents, Reach, Remote};
use crate::config::{UnlockedServer, WritePolicy};

pub(crate) struct SessionServers {
    pub entries: Vec<Value>,
    /// A sentence for each server that was left out.
    pub warnings: Vec<String>,
}

/// What is published lasts as long as `inbox`.
pub(crate) async fn session_servers(
    connection: &Arc<Connection>,
    inbox: &Inbox,
    project: &Path,
    agents: &Agents,
    pool: &Pool,
) -> SessionServers {
    let forwarded = agents.mcp().forward(&connection.launch, project, |capability| connection.offers(capability)).await;
    let mut entries = forwarded.servers;
    let mut warnings = forwarded.warnings;
    connection.log.hide_secrets_of(&entries, &forwarded.secrets);
    let Reach::Remote(remote) = &connection.launch.reach else { return SessionServers { entries, warnings } };
    let agent = &connection.launch.title;
    let Some(thread) = inbox.thread_line() else { return SessionServers { entries, warnings } };

    let mut published = Vec::new();
    if remote.publish_project {
        published.push(Source::Project(ProjectTools::new(project.into(), thread.clone())));
    }
    for (name, server) in servers_to_publish(connection, remote, project, agents, pool).await {
        match server {
            Ok(_) if published.len() == MAX_TOOL_SERVERS => warnings.push(format!(
                "The MCP server {name} was not published to {agent}: a session can have at most {MAX_TOOL_SERVERS}."
            )),
            Ok(server) => published.push(Source::Server(server.into())),
            Err(why) => warnings.push(format!("The MCP server {name} was not published to {agent}. {why}")),
        }
    }
    if !published.is_empty() && connection.offers("mcpCapabilities/acp") && !connection.is_gateway() {
        warnings
            .push(format!("Nothing was published to {agent}: it takes MCP over ACP in a form other than OpenAB's."));
        published.clear();
    }
    let asking = match connection.launch.write_policy {
        _ if !remote.publish_asks => Asking::None,
        WritePolicy::Approve => Asking::AllButWrites,
        WritePolicy::Direct => Asking::All,
    };
    // The connection owns what is published through it.
    let link = Arc::downgrade(connection);
    let notify = Arc::new(move |params| {
        if let Some(connection) = link.upgrade() {
            connection.notify(UntypedMessage { method: "mcp/message".into(), params });
        }
    });
    let tools = |source| Tools { source, asking, thread: thread.clone(), notify: notify.clone() };
    entries.extend(published.into_iter().map(|source| inbox.publish(tools(source))));
    SessionServers { entries, warnings }
}

async fn servers_to_publish(
    connection: &Connection,
    remote: &Remote,
    project: &Path,
    agents: &Agents,
    pool: &Pool,
) -> Vec<(String, Result<ToolServer, String>)> {
    let mut servers = Vec::new();
    for name in &remote.publish_servers {
        let prepared = async {
            let server = agents.mcp().to_publish(name, project).await?;
            connection.log.hide_secrets_of(&[server.to_acp(name)], &server.secrets);
            tool_server(server.to_acp_with_secrets(name), project, agents, pool).await
        };
        servers.push((name.clone(), prepared.await));
    }
    servers
}

/// Connects to the server just to learn the names of its tools. The error is a sentence, with no secret in it.
pub(crate) async fn list_tools(
    name: &str,
    server: &UnlockedServer,
    project: &Path,
    agents: &Agents,
    pool: &Pool,
) -> Result<Vec<String>, String> {
    let server = server.to_acp_with_secrets(name);
    let mut secrets = Secrets::default();
    secrets.learn_server(&server, &[]);
    let tools = tool_server(server, project, agents, pool).await?.list().await;
    Ok(tools.map_err(|error| secrets.redact(&error.message))?.into_iter().map(|tool| tool.name.into()).collect())
}

async fn tool_server(server: Value, project: &Path, agents: &Agents, pool: &Pool) -> Result<ToolServer, String> {
    let server = serde_json::from_value(server).map_err(|error| format!("Its entry cannot be read: {error}."))?;
    Ok(ToolServer::new(server, project.into(), agents.environment().await.clone(), pool.tasks()))
}
