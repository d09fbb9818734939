//! The MCP servers as Settings lists them, and trusting a project's file.

use std::path::{Path, PathBuf};

use serde::Serialize;
use ts_rs::TS;

use super::{McpDelivery, PROJECT_FILE, usable};
use crate::agents::Agents;
use crate::config::{McpEntry, McpFile, save_json};
use crate::{Error, Result, Tiller, project_path};

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct McpOverview {
    pub user: McpFileListing,
    /// Absent if the project has no `.mcp.json`.
    pub project: Option<McpFileListing>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct McpFileListing {
    pub path: String,
    pub servers: Vec<McpListing>,
    pub problem: Option<String>,
    pub trusted: bool,
    /// Names this content of the file, for `mcp_trust`.
    pub digest: String,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct McpListing {
    pub name: String,
    /// What it runs or calls; in full for a project's server, which the user has to judge.
    pub summary: String,
    /// Why no agent gets it.
    pub skipped: Option<String>,
    /// Something that may keep it from starting.
    pub warning: Option<String>,
    /// What became of it for each agent that was started or tested since Tiller started.
    pub deliveries: Vec<McpDelivery>,
}

impl Agents {
    async fn list_server(
        &self,
        entry: &McpEntry,
        summary: &str,
        held_back: Option<&str>,
        project: &Path,
    ) -> McpListing {
        let found = match usable(entry) {
            Ok(server) => self.locate(server, project).await.is_some(),
            Err(_) => true,
        };
        let skipped = usable(entry).err().or(held_back.map(str::to_owned));
        let deliveries = self.deliveries.lock();
        let own = deliveries.values().flatten().filter(|each| each.server == entry.name && skipped.is_none());
        McpListing {
            name: entry.name.clone(),
            summary: summary.into(),
            warning: (!found).then(|| "Its command was not found on this machine.".into()),
            deliveries: own.cloned().collect(),
            skipped,
        }
    }
}

impl Tiller {
    pub async fn mcp_list(&self, project: Option<String>) -> Result<McpOverview> {
        let agents = &self.services.agents;
        // With no project, any folder that has no such file will do.
        let folder =
            project.as_deref().map(project_path).transpose()?.map_or_else(|| agents.home.logs(), PathBuf::from);
        let files = agents.mcp_files(&folder).await;
        let listing = |path: &Path, file: &McpFile, trusted| McpFileListing {
            path: path.to_string_lossy().into(),
            servers: Vec::new(),
            problem: file.problem.clone(),
            digest: file.digest.clone(),
            trusted,
        };
        let mut user = listing(&agents.home.mcp(), &files.user, true);
        for entry in &files.user.entries {
            let replaced = files.replaces(&entry.name).then_some("The project's server of this name replaces it.");
            user.servers.push(agents.list_server(entry, &entry.outline, replaced, &folder).await);
        }
        let path = folder.join(PROJECT_FILE);
        let mut project = listing(&path, &files.project, files.trusted);
        for entry in &files.project.entries {
            let untrusted = (!files.trusted).then_some("The file is not trusted.");
            project.servers.push(agents.list_server(entry, &entry.spelling, untrusted, &folder).await);
        }
        Ok(McpOverview { user, project: path.exists().then_some(project) })
    }

    pub async fn mcp_trust(&self, project: String, digest: Option<String>) -> Result<()> {
        let agents = &self.services.agents;
        let folder = PathBuf::from(project_path(&project)?);
        let current = agents.mcp_files(&folder).await.project.digest;
        let _lock = agents.lock_settings().await?;
        let mut trusted = agents.trusted_files();
        match digest {
            Some(digest) if digest == current => trusted.insert(folder, digest),
            Some(_) => return Err(Error::Usage(format!("{PROJECT_FILE} has just changed. Review it again."))),
            None => trusted.remove(&folder),
        };
        save_json(&agents.home.trusted_mcp(), &trusted)
    }
}
