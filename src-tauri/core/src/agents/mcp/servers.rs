//! Which MCP servers go to which agent. Tiller only passes them on; the agent connects to them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::Home;
use crate::agents::environment::UserEnvironment;
use crate::agents::launch::{Launch, Reach};
use crate::config::{McpEntry, McpFile, McpServer, expand_tilde, load_json, project_of_worktree};

pub(super) const PROJECT_FILE: &str = ".mcp.json";
const IGNORED: &str = "The agent is known to ignore stdio servers from a client. Add it to the agent's own settings.";

pub(crate) struct Forwarded {
    /// ACP's `mcpServers`.
    pub servers: Vec<Value>,
    /// What the user has to put right, as opposed to what this agent cannot take.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct McpDelivery {
    pub server: String,
    pub agent: String,
    /// Why it was not forwarded.
    pub skipped: Option<String>,
}

pub(super) struct Files {
    pub user: McpFile,
    pub project: McpFile,
    pub trusted: bool,
}

impl Files {
    /// A trusted project's server replaces the user's of the same name.
    fn in_force(&self) -> impl Iterator<Item = &McpEntry> {
        let own = self.user.entries.iter().filter(|entry| !self.replaces(&entry.name));
        own.chain(self.project.entries.iter().filter(|_| self.trusted))
    }

    pub fn replaces(&self, name: &str) -> bool {
        self.trusted && self.project.entries.iter().any(|entry| entry.name == name)
    }
}

#[derive(Clone)]
pub(crate) struct McpServers {
    home: Home,
    environment: UserEnvironment,
    /// By model.
    deliveries: Arc<Mutex<BTreeMap<String, Vec<McpDelivery>>>>,
}

impl McpServers {
    pub(in crate::agents) fn new(home: Home, environment: UserEnvironment) -> Self {
        Self { home, environment, deliveries: Arc::default() }
    }

    /// `offers` tells the agent's capabilities, by their path under `agentCapabilities`.
    pub async fn forward(&self, launch: &Launch, project: &Path, offers: impl Fn(&str) -> bool) -> Forwarded {
        let files = self.files(project).await;
        let mut warnings: Vec<_> = files.user.problem.iter().chain(&files.project.problem).cloned().collect();
        if !files.trusted && files.project.entries.iter().any(|entry| entry.enabled) {
            warnings.push(format!(
                "The MCP servers in this project's {PROJECT_FILE} were left out, because you have not trusted the \
                 file as it is now. Review it in Settings, under MCP Servers."
            ));
        }
        let mut servers = Vec::new();
        let mut deliveries = Vec::new();
        for McpEntry { name, server, .. } in files.in_force().filter(|entry| entry.enabled) {
            let skipped = match server {
                Ok(server) => obstacle(name, server, launch, &offers).map(str::to_owned),
                Err(why) => {
                    warnings.push(format!("The MCP server \"{name}\" was left out. {why}"));
                    Some(why.clone())
                }
            };
            // Such a server is still sent, since a later release of the agent may accept it.
            let is_ignored = matches!(server, Ok(McpServer::Stdio { .. }))
                && launch.profile.is_some_and(|it| it.ignores_stdio_servers);
            if let (Ok(server), None) = (server, &skipped) {
                let located = if launch.remote_cwd().is_none() { self.locate(server, project).await } else { None };
                servers.push(located.as_ref().unwrap_or(server).to_acp(name));
            }
            let skipped = skipped.or(is_ignored.then(|| IGNORED.into()));
            deliveries.push(McpDelivery { server: name.clone(), agent: launch.title.clone(), skipped });
        }
        self.deliveries.lock().insert(launch.model.clone(), deliveries);
        Forwarded { servers, warnings }
    }

    /// Every server in force, ready to start on this machine, or why it is not.
    pub async fn by_name(&self, project: &Path) -> BTreeMap<String, Result<McpServer, String>> {
        let mut servers = BTreeMap::new();
        for entry in self.files(project).await.in_force() {
            let server = match usable(entry) {
                Ok(server) => Ok(self.locate(server, project).await.unwrap_or_else(|| server.clone())),
                Err(why) => Err(why),
            };
            servers.insert(entry.name.clone(), server);
        }
        servers
    }

    /// ACP wants a command's absolute path. `None` if it is not found, though the agent may yet find it.
    pub(super) async fn locate(&self, server: &McpServer, project: &Path) -> Option<McpServer> {
        let mut server = server.clone();
        if let McpServer::Stdio { command, env, .. } = &mut server {
            let inherited = self.environment.get().await.get(OsStr::new("PATH")).map(AsRef::as_ref);
            let search_path = env.get("PATH").map(OsStr::new).or(inherited);
            *command = which::which_in(expand_tilde(&command), search_path, project).ok()?;
        }
        Some(server)
    }

    pub(super) async fn files(&self, folder: &Path) -> Files {
        let environment = self.environment.get().await;
        let project = McpFile::load(&folder.join(PROJECT_FILE), environment, folder);
        let trusted = self.is_trusted(folder, &project.digest);
        Files { user: McpFile::load(&self.home.mcp(), environment, folder), project, trusted }
    }

    /// A worktree has its project's trust, for the same text.
    fn is_trusted(&self, folder: &Path, digest: &str) -> bool {
        let trusted = self.trusted_files();
        let is_trusted_in = |folder: &Path| trusted.get(folder).is_some_and(|trusted| trusted == digest);
        is_trusted_in(folder) || project_of_worktree(&self.home, folder).is_some_and(|project| is_trusted_in(&project))
    }

    /// For each project, the digest of the file that the user trusted.
    pub(super) fn trusted_files(&self) -> BTreeMap<PathBuf, String> {
        load_json(&self.home.trusted_mcp()).unwrap_or_default()
    }

    pub fn fingerprint(&self, folder: &Path) -> String {
        let digest = McpFile::digest_of(&folder.join(PROJECT_FILE));
        let in_force = self.is_trusted(folder, &digest).then_some(digest);
        McpFile::digest_of(&self.home.mcp()) + &in_force.unwrap_or_default()
    }

    /// What became of the servers when this model last got them.
    pub fn deliveries_to(&self, model: &str) -> Vec<McpDelivery> {
        self.deliveries.lock().get(model).cloned().unwrap_or_default()
    }

    /// What became of this server for each model that got it.
    pub(super) fn deliveries_of(&self, server: &str) -> Vec<McpDelivery> {
        self.deliveries.lock().values().flatten().filter(|each| each.server == server).cloned().collect()
    }
}

/// The files that decide which servers are in force.
pub(in crate::agents) fn paths(home: &Home, project: Option<&str>) -> Vec<PathBuf> {
    let in_project = project.map(|project| Path::new(project).join(PROJECT_FILE));
    [home.mcp(), home.trusted_mcp()].into_iter().chain(in_project).collect()
}

pub(super) fn usable(entry: &McpEntry) -> Result<&McpServer, String> {
    if entry.enabled { entry.server.as_ref().map_err(String::clone) } else { Err("It is disabled in the file.".into()) }
}

fn obstacle(name: &str, server: &McpServer, launch: &Launch, offers: impl Fn(&str) -> bool) -> Option<&'static str> {
    if matches!(&launch.reach, Reach::Remote(remote) if remote.publish_servers.iter().any(|each| each == name)) {
        return Some("It is published through the link instead.");
    }
    match server {
        McpServer::Stdio { .. } if !launch.has_local_access() => {
            Some("The agent is on another machine, and has no local access.")
        }
        McpServer::Http { .. } if !offers("mcpCapabilities/http") => Some("The agent takes no HTTP servers."),
        McpServer::Sse { .. } if !offers("mcpCapabilities/sse") => Some("The agent takes no SSE servers."),
        _ => None,
    }
}
