//! What the window asks about an agent, whichever threads use it.

use serde::Serialize;
use ts_rs::TS;

use super::log::LogLine;
use super::remote;
use crate::agents::Reach;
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
    pub async fn agent_log(&self, model: String, after: Option<u64>) -> Result<Vec<LogLine>> {
        let history = self.services.pool.history(&model);
        Ok(tokio::task::spawn_blocking(move || history.after(after.unwrap_or(0))).await?)
    }

    pub async fn agent_restart_everywhere(&self, model: String) -> Result<()> {
        self.services.pool.end_all_of(&model);
        Ok(())
    }

    pub async fn agent_whereabouts(&self, model: String) -> Result<Option<Whereabouts>> {
        let launch = self.services.agents.launch(&model).await?;
        let Some(cwd) = launch.remote_cwd() else { return Ok(None) };
        let remote = if let Reach::Remote(remote) = &launch.reach { Some(remote) } else { None };
        let url = remote.and_then(|remote| remote::endpoint(&remote.url).ok());
        Ok(Some(Whereabouts {
            host: url.as_ref().map(|url| remote::host(url).into()),
            cwd: cwd.into(),
            exposes_token: remote.is_some_and(|remote| remote.token.is_some())
                && url.as_ref().is_some_and(remote::is_exposed),
            local_access: launch.has_local_access(),
            publishes_project: remote.is_some_and(|remote| remote.publish_project),
            published_servers: remote.map(|remote| remote.publish_servers.clone()).unwrap_or_default(),
        }))
    }
}
