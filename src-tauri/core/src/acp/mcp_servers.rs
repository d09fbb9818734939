//! The `mcpServers` of a session: those forwarded to the agent, and those published through its connection.

use std::path::Path;

use serde_json::Value;
use tiller_models::ToolServer;

use super::published::Tools;
use super::remote::gateway::MAX_TOOL_SERVERS;
use super::{Connection, Inbox};
use crate::agents::{Reach, Remote};
use crate::thread::Services;

impl Connection {
    /// The entries, and a sentence for each server that was left out. What is published lasts as long as `inbox`.
    pub async fn mcp_servers(&self, inbox: &Inbox, project: &Path, services: &Services) -> (Vec<Value>, Vec<String>) {
        let forwarded = services.agents.mcp_servers(&self.launch, project, |capability| self.offers(capability)).await;
        let mut servers = forwarded.servers;
        let mut warnings = forwarded.warnings;
        self.log.hide_secrets_of(&servers);
        let Reach::Remote(remote) = &self.launch.reach else { return (servers, warnings) };
        let agent = &self.launch.title;

        let mut published: Vec<_> =
            inbox.project_tools(project).filter(|_| remote.publish_project).into_iter().collect();
        for (name, server) in self.servers_to_publish(remote, project, services).await {
            match server {
                Ok(_) if published.len() == MAX_TOOL_SERVERS => warnings.push(format!(
                    "The MCP server {name} was not published to {agent}: a session can have at most {MAX_TOOL_SERVERS}."
                )),
                Ok(server) => published.push(Tools::Server(server.into())),
                Err(why) => warnings.push(format!("The MCP server {name} was not published to {agent}. {why}")),
            }
        }
        if !published.is_empty() && self.offers("mcpCapabilities/acp") && !self.is_gateway() {
            warnings.push(format!(
                "Nothing was published to {agent}: it takes MCP over ACP in a form other than OpenAB's."
            ));
            published.clear();
        }
        servers.extend(published.into_iter().map(|tools| inbox.publish(tools)));
        (servers, warnings)
    }

    async fn servers_to_publish(
        &self,
        remote: &Remote,
        project: &Path,
        services: &Services,
    ) -> Vec<(String, Result<ToolServer, String>)> {
        if remote.publish_servers.is_empty() {
            return Vec::new();
        }
        let known = services.agents.mcp_by_name(project).await;
        let environment = services.agents.environment().await;
        let prepare = |name: &str| {
            let server = known.get(name).ok_or("There is none of that name in mcp.json.")?.as_ref()?.to_acp(name);
            self.log.hide_secrets_of(std::slice::from_ref(&server));
            let server =
                serde_json::from_value(server).map_err(|error| format!("Its entry cannot be read: {error}."))?;
            Ok(ToolServer::new(server, project.into(), environment.clone(), services.pool.tasks()))
        };
        remote.publish_servers.iter().map(|name| (name.clone(), prepare(name))).collect()
    }
}
