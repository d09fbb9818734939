//! The `mcpServers` of a session: those forwarded to the agent, and those published through its connection.

use std::path::Path;

use serde_json::Value;
use tiller_models::ToolServer;

use super::link::Connection;
use super::pool::Pool;
use super::published::Tools;
use super::remote::gateway::MAX_TOOL_SERVERS;
use super::router::Inbox;
use crate::agents::{Agents, Reach, Remote};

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
    if remote.publish_servers.is_empty() {
        return Vec::new();
    }
    let known = agents.mcp().by_name(project).await;
    let environment = agents.environment().await;
    let prepare = |name: &str| {
        let server = known.get(name).ok_or("There is none of that name in mcp.json.")?.as_ref()?.to_acp(name);
        connection.log.hide_secrets_of(std::slice::from_ref(&server));
        let server = serde_json::from_value(server).map_err(|error| format!("Its entry cannot be read: {error}."))?;
        Ok(ToolServer::new(server, project.into(), environment.clone(), pool.tasks()))
    };
    remote.publish_servers.iter().map(|name| (name.clone(), prepare(name))).collect()
}
