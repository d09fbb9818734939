//! What the window asks about an agent, whichever threads use it.

use serde::Serialize;
use ts_rs::TS;

use super::log::LogLine;
use super::remote;
use crate::agents::is_exposed;
use crate::{Result, Tiller};

/// Where an agent on another machine works, and what it may reach on this one.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Whereabouts {
    /// Null for a command that relays, such as `ssh`.
    pub host: Option<String>,
    pub cwd: String,
    /// Its token would leave this machine unencrypted.
    pub exposes_token: bool,
    pub local_access: bool,
    pub publishes_project: bool,
    pub published_servers: Vec<String>,
}

impl Tiller {
    pub(crate) async fn agent_log(&self, model: String, after: Option<u64>) -> Result<Vec<LogLine>> {
        let history = self.services.pool.history(&model);
        Ok(tokio::task::spawn_blocking(move || history.after(after.unwrap_or(0))).await?)
    }

    pub(crate) async fn agent_restart_everywhere(&self, model: String) -> Result<()> {
        self.services.pool.end_all_of(&model);
        Ok(())
    }

    /// From the settings alone: opening a thread must not unlock the keychain.
    pub(crate) async fn agent_whereabouts(&self, model: String) -> Result<Option<Whereabouts>> {
        let agent = self.services.agents.settings_of(&model);
        let Some(agent) = agent.filter(|agent| agent.url.is_some() || agent.cwd.is_some()) else { return Ok(None) };
        let url = agent.url.and_then(|url| remote::endpoint(&url).ok());
        Ok(Some(Whereabouts {
            host: url.as_ref().map(|url| remote::host(url).into()),
            cwd: agent.cwd.unwrap_or_else(|| "/".into()),
            exposes_token: agent.token.is_some() && url.as_ref().is_some_and(is_exposed),
            local_access: agent.local_access,
            publishes_project: agent.publish_project && url.is_some(),
            published_servers: url.map(|_| agent.publish_servers).unwrap_or_default(),
        }))
    }
}
