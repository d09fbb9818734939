//! The `mcpServers` of a session: those forwarded to the agent, and those published through its connection.

use std::path::Path;

use serde_json::Value;
use tiller_models::ToolServer;

use super::link::Connection;
use super::log::secrets::Secrets;
use super::pool::Pool;
use super::published::Tools;
use super::remote::gateway::MAX_TOOL_SERVERS;
use super::router::Inbox;
use crate::agents::{Agents, Reach, Remote};
use crate::config::McpServer;

pub(crate) struct SessionServers {
    pub entries: Vec<Value>,
    /// A sentence for each server that was left out.
    pub warnings: Vec<String>,
}

/// What is published lasts as long as `inbox`.
pub(crate) async fn session_servers(
    connection: &Connection,
    inbox: &Inbox,
    project: &Path,
    agents: &Agents,
    pool: &Pool,
) -> SessionServers {
    let forwarded = agents.mcp().forward(&connection.launch, project, |capability| connection.offers(capability)).await;
    let mut entries = forwarded.servers;
    let mut warnings = forwarded.warnings;
    connection.log.hide_secrets_of(&entries);
    let Reach::Remote(remote) = &connection.launch.reach else { return SessionServers { entries, warnings } };
    let agent = &connection.launch.title;

    let mut published: Vec<_> = inbox.project_tools(project).filter(|_| remote.publish_project).into_iter().collect();
    for (name, server) in servers_to_publish(connection, remote, project, agents, pool).await {
        match server {
            Ok(_) if published.len() == MAX_TOOL_SERVERS => warnings.push(format!(
                "The MCP server {name} was not published to {agent}: a session can have at most {MAX_TOOL_SERVERS}."
            )),
            Ok(server) => published.push(Tools::Server(server.into())),
            Err(why) => warnings.push(format!("The MCP server {name} was not published to {agent}. {why}")),
        }
    }
    if !published.is_empty() && connection.offers("mcpCapabilities/acp") && !connection.is_gateway() {
        warnings
            .push(format!("Nothing was published to {agent}: it takes MCP over ACP in a form other than OpenAB's."));
        published.clear();
    }
    entries.extend(published.into_iter().map(|tools| inbox.publish(tools)));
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
            let server = agents.mcp().to_publish(name, project).await?.to_acp(name);
            connection.log.hide_secrets_of(std::slice::from_ref(&server));
            tool_server(server, project, agents, pool).await
        };
        servers.push((name.clone(), prepared.await));
    }
    servers
}

/// Connects to the server just to learn the names of its tools. The error is a sentence, with no secret in it.
pub(crate) async fn list_tools(
    name: &str,
    server: &McpServer,
    project: &Path,
    agents: &Agents,
    pool: &Pool,
) -> Result<Vec<String>, String> {
    let server = server.to_acp(name);
    let mut secrets = Secrets::default();
    secrets.learn_server(&server);
    let tools = tool_server(server, project, agents, pool).await?.list().await;
    Ok(tools.map_err(|error| secrets.redact(&error.message))?.into_iter().map(|tool| tool.name.into()).collect())
}

async fn tool_server(server: Value, project: &Path, agents: &Agents, pool: &Pool) -> Result<ToolServer, String> {
    let server = serde_json::from_value(server).map_err(|error| format!("Its entry cannot be read: {error}."))?;
    Ok(ToolServer::new(server, project.into(), agents.environment().await.clone(), pool.tasks()))
}
