//! The MCP servers as Settings lists them, and trusting a project's file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::servers::{McpDelivery, McpServers, PROJECT_FILE, usable};
use crate::agents::settings_file::SettingsFile;
use crate::config::{Input, InputSource, McpEntry, McpFile, Transport, save_json};
use crate::{Error, Home, Result, project_path};

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct McpOverview {
    pub user: McpFileListing,
    /// Absent if the project has no `.mcp.json`.
    pub project: Option<McpFileListing>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct McpFileListing {
    pub path: String,
    pub servers: Vec<McpListing>,
    pub problem: Option<String>,
    pub trusted: bool,
    /// Names this content of the file, for `mcp_trust`.
    pub digest: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct McpListing {
    pub name: String,
    /// What it runs or calls; in full for a project's server, which the user has to judge.
    pub summary: String,
    /// Why no agent gets it.
    pub skipped: Option<String>,
    /// Something that may keep it from starting.
    pub warning: Option<String>,
    pub enabled: bool,
    /// Null for an entry that cannot be read.
    pub transport: Option<Transport>,
    /// The keys of its entry that Tiller does nothing with.
    pub ignored: Vec<String>,
    /// It changes with the entry.
    pub digest: String,
    /// What became of it, as it is set up now, for each agent that has opened a session since Tiller started.
    pub deliveries: Vec<McpDelivery>,
    /// Its `${input:…}`. Empty while its file is not trusted, or another server replaces it.
    #[serde(default)]
    pub inputs: Vec<McpInputListing>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct McpInputListing {
    pub input: Input,
    pub source: InputSource,
}

pub struct McpSettings {
    home: Home,
    servers: McpServers,
    file: SettingsFile,
}

impl McpSettings {
    pub(in crate::agents) fn new(home: Home, servers: McpServers, file: SettingsFile) -> Self {
        Self { home, servers, file }
    }

    async fn list_server(
        &self,
        entry: &McpEntry,
        summary: &str,
        held_back: Option<&str>,
        project: &Path,
    ) -> McpListing {
        let warning = match usable(entry) {
            Ok(server) => self.servers.locate(&mut server.clone(), project).await,
            Err(_) => None,
        };
        let skipped = usable(entry).err().or(held_back.map(str::to_owned));
        let inputs = entry.inputs().filter(|_| held_back.is_none());
        McpListing {
            name: entry.name.clone(),
            summary: summary.into(),
            enabled: entry.enabled,
            transport: entry.transport(),
            inputs: inputs.map(|(input, source)| McpInputListing { input: input.clone(), source }).collect(),
            ignored: entry.ignored.clone(),
            digest: entry.digest.clone(),
            deliveries: if skipped.is_none() { self.servers.deliveries_of(entry) } else { Vec::new() },
            warning,
            skipped,
        }
    }

    pub async fn mcp_list(&self, project: Option<String>) -> Result<McpOverview> {
        // With no project, or one whose folder is gone, any folder that has no such file will do.
        let folder =
            project.and_then(|project| project_path(&project).ok()).map_or_else(|| self.home.logs(), PathBuf::from);
        let files = self.servers.files(&folder).await;
        let listing = |path: &Path, file: &McpFile, trusted| McpFileListing {
            path: path.to_string_lossy().into(),
            servers: Vec::new(),
            problem: file.problem.clone(),
            digest: file.digest.clone(),
            trusted,
        };
        let mut user = listing(&self.home.mcp(), &files.user, true);
        for entry in &files.user.entries {
            let replaced = files.replaces(&entry.name).then_some("The project's server of this name replaces it.");
            user.servers.push(self.list_server(entry, &entry.outline(), replaced, &folder).await);
        }
        let path = folder.join(PROJECT_FILE);
        let mut project = listing(&path, &files.project, files.trusted);
        for entry in &files.project.entries {
            let untrusted = (!files.trusted).then_some("The file is not trusted.");
            project.servers.push(self.list_server(entry, &entry.spelling(), untrusted, &folder).await);
        }
        Ok(McpOverview { user, project: path.exists().then_some(project) })
    }

    pub async fn mcp_trust(&self, project: String, digest: Option<String>) -> Result<()> {
        let folder = PathBuf::from(project_path(&project)?);
        let current = self.servers.files(&folder).await.project.digest;
        let _lock = self.file.lock().await?;
        let mut trusted = self.servers.trusted_files();
        match digest {
            Some(digest) if digest == current => trusted.insert(folder, digest),
            Some(_) => return Err(Error::Usage(format!("{PROJECT_FILE} has just changed. Review it again."))),
            None => trusted.remove(&folder),
        };
        save_json(&self.home.trusted_mcp(), &trusted)
    }
}
