use serde::Serialize;
use ts_rs::TS;

use super::remote::address;
use crate::agents::is_exposed;
use crate::config::AgentSettings;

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

impl Whereabouts {
    /// `None` for an agent on this machine.
    pub(crate) fn of(agent: AgentSettings) -> Option<Self> {
        if agent.url.is_none() && agent.cwd.is_none() {
            return None;
        }
        let url = agent.url.and_then(|url| address::endpoint(&url).ok());
        Some(Self {
            host: url.as_ref().map(|url| address::host(url).into()),
            cwd: agent.cwd.unwrap_or_else(|| "/".into()),
            exposes_token: agent.token.is_some() && url.as_ref().is_some_and(is_exposed),
            local_access: agent.local_access,
            publishes_project: agent.publish_project && url.is_some(),
            published_servers: url.map(|_| agent.publish_servers).unwrap_or_default(),
        })
    }
}
