//! Which MCP servers go to which agent. Tiller only passes them on; the agent connects to them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::answers::Answers;
use crate::Home;
use crate::agents::catalogue::BUILT_IN;
use crate::agents::environment::UserEnvironment;
use crate::agents::launch::{Launch, Reach};
use crate::agents::program::{Absence, locate};
use crate::config::{
    McpEntry, McpFile, McpServer, Transport, UnlockedServer, expand_arguments, keychain, load_json, project_of_worktree,
};

pub(super) const PROJECT_FILE: &str = ".mcp.json";
const NO_SUCH_SERVER: &str = "There is none of that name in mcp.json.";
const DISABLED: &str = "It is disabled in the file.";
const IGNORED: &str = "The agent is known to ignore stdio servers from a client. Add it to the agent's own settings.";
const NO_KEYCHAIN: &str = " No keychain is running on this machine, so only the variable will do.";

pub(crate) struct Forwarded {
    /// ACP's `mcpServers`.
    pub servers: Vec<Value>,
    /// What they hold from the keychain.
    pub secrets: Vec<String>,
    /// What the user has to put right, as opposed to what this agent cannot take.
    pub warnings: Vec<String>,
    pub deliveries: Vec<McpDelivery>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct McpDelivery {
    pub server: String,
    pub agent: String,
    /// Why it was not forwarded.
    pub skipped: Option<String>,
    /// Of the server's entry as it was then.
    #[serde(skip)]
    digest: String,
}

pub(super) struct Files {
    pub user: McpFile,
    pub project: McpFile,
    pub trusted: bool,
}

impl Files {
    /// A trusted project's server replaces the user's of the same name.
    pub fn in_force(&self) -> impl Iterator<Item = &McpEntry> {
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
    pub(in crate::agents) fn with_environment(&self, environment: UserEnvironment) -> Self {
        Self { environment, ..self.clone() }
    }

    pub(in crate::agents) fn new(home: Home, environment: UserEnvironment) -> Self {
        Self { home, environment, deliveries: Arc::default() }
    }

    /// For a session. `offers` tells the agent's capabilities, by their path under `agentCapabilities`.
    pub async fn forward(&self, launch: &Launch, project: &Path, offers: impl Fn(&str) -> bool) -> Forwarded {
        let forwarded = self.plan(launch, project, offers).await;
        self.deliveries.lock().insert(launch.model.clone(), forwarded.deliveries.clone());
        forwarded
    }

    /// What `forward` would do.
    pub async fn plan(&self, launch: &Launch, project: &Path, offers: impl Fn(&str) -> bool) -> Forwarded {
        let files = self.files(project).await;
        let mut warnings: Vec<_> = files.user.problem.iter().chain(&files.project.problem).cloned().collect();
        if !files.trusted && files.project.entries.iter().any(|entry| entry.enabled) {
            warnings.push(format!(
                "The MCP servers in this project's {PROJECT_FILE} were left out, because you have not trusted the \
                 file as it is now. Review it in Settings, under MCP Servers."
            ));
        }
        let mut servers = Vec::new();
        let mut secrets = Vec::new();
        let mut deliveries = Vec::new();
        for entry @ McpEntry { name, digest, .. } in files.in_force().filter(|entry| entry.enabled) {
            let obstacle = transport(entry).and_then(|transport| obstacle(name, transport, launch, &offers));
            let skipped = match obstacle {
                Some(why) => Some(why.to_owned()),
                None => match unlock(entry).await {
                    Ok(mut unlocked) => {
                        // Such a server is still sent, since a later release of the agent may accept it.
                        let is_ignored = matches!(unlocked.server, McpServer::Stdio { .. })
                            && launch.profile.is_some_and(|it| it.ignores_stdio_servers);
                        if launch.remote_cwd().is_none() {
                            self.locate(&mut unlocked.server, project).await;
                        }
                        let is_tillers_own = launch.profile == Some(&BUILT_IN);
                        servers.push(if is_tillers_own {
                            unlocked.to_acp_with_secrets(name)
                        } else {
                            unlocked.to_acp(name)
                        });
                        secrets.append(&mut unlocked.secrets);
                        is_ignored.then(|| IGNORED.into())
                    }
                    Err(why) => {
                        warnings.push(format!("The MCP server \"{name}\" was left out. {why}"));
                        Some(why)
                    }
                },
            };
            deliveries.push(McpDelivery {
                server: name.clone(),
                agent: launch.title.clone(),
                digest: digest.clone(),
                skipped,
            });
        }
        Forwarded { servers, secrets, warnings, deliveries }
    }

    /// The server in force that has this name, ready to start on this machine, or why it is not.
    pub async fn to_publish(&self, name: &str, project: &Path) -> Result<UnlockedServer, String> {
        let files = self.files(project).await;
        let entry = files.in_force().find(|entry| entry.name == name).ok_or(NO_SUCH_SERVER)?;
        if !entry.enabled {
            return Err(DISABLED.into());
        }
        let mut unlocked = unlock(entry).await?;
        self.locate(&mut unlocked.server, project).await;
        Ok(unlocked)
    }

    /// A disabled server can be tested too, but none from a file that is not trusted.
    pub async fn to_test(&self, name: &str, project: &Path, of_project: bool) -> Result<UnlockedServer, String> {
        let files = self.files(project).await;
        if of_project && !files.trusted {
            return Err(format!("A test would run it, so trust this project's {PROJECT_FILE} first."));
        }
        let entries = if of_project { &files.project.entries } else { &files.user.entries };
        let entry = entries.iter().find(|entry| entry.name == name).ok_or(NO_SUCH_SERVER)?;
        let mut unlocked = unlock(entry).await?;
        let trouble = self.locate(&mut unlocked.server, project).await;
        // The reason may name the command, and that may be an answer.
        let hide =
            |why: String| unlocked.secrets.iter().filter(|it| !it.is_empty()).fold(why, |why, it| why.replace(it, "…"));
        trouble.map(hide).map_or(Ok(unlocked), Err)
    }

    /// ACP wants a command's absolute path. Returns why it cannot be run from here; the agent may yet find it.
    pub(super) async fn locate(&self, server: &mut McpServer, project: &Path) -> Option<String> {
        let McpServer::Stdio { command, args, env } = server else { return None };
        let inherited = self.environment.get().await.get(OsStr::new("PATH")).map(AsRef::as_ref);
        let search_path = env.get("PATH").map(OsStr::new).or(inherited).unwrap_or_default();
        *args = expand_arguments(command, args);
        match locate(command, search_path, project) {
            Ok(program) => *command = program,
            // The rest of it is still in the keychain.
            Err(_) if command.to_string_lossy().contains("${input:") => {}
            Err(absence) => return Some(explain(&absence, command)),
        }
        None
    }

    pub(super) async fn files(&self, folder: &Path) -> Files {
        let environment = self.environment.get().await;
        let answers = Answers::new(self.home.clone());
        let mut user = McpFile::load(&self.home.mcp(), environment, folder);
        answers.fill_in(&self.home.mcp(), &mut user);
        let mut project = McpFile::load(&folder.join(PROJECT_FILE), environment, folder);
        answers.fill_in(&self.asking_file(folder, &project.digest), &mut project);
        Files { trusted: self.trusted_in(folder, &project.digest).is_some(), user, project }
    }

    /// The file whose answers hold for the one in this folder, which has this digest.
    pub(super) fn asking_file(&self, folder: &Path, digest: &str) -> PathBuf {
        self.trusted_in(folder, digest).as_deref().unwrap_or(folder).join(PROJECT_FILE)
    }

    /// Where the user has trusted this text. A worktree has its project's trust.
    fn trusted_in(&self, folder: &Path, digest: &str) -> Option<PathBuf> {
        let trusted = self.trusted_files();
        let mut folders = project_of_worktree(&self.home, folder).into_iter().chain([folder.into()]);
        folders.find(|folder| trusted.get(folder).is_some_and(|trusted| trusted == digest))
    }

    /// For each project, the digest of the file that the user trusted.
    pub(super) fn trusted_files(&self) -> BTreeMap<PathBuf, String> {
        load_json(&self.home.trusted_mcp()).unwrap_or_default()
    }

    pub fn fingerprint(&self, folder: &Path) -> String {
        let digest = McpFile::digest_of(&folder.join(PROJECT_FILE));
        let asking_file = self.asking_file(folder, &digest);
        let in_force = self.trusted_in(folder, &digest).and(Some(digest));
        let answers = Answers::new(self.home.clone()).fingerprint(&[self.home.mcp(), asking_file]);
        McpFile::digest_of(&self.home.mcp()) + &in_force.unwrap_or_default() + &answers
    }

    /// What became of this server, as it is set up now, for each model that got it.
    pub(super) fn deliveries_of(&self, entry: &McpEntry) -> Vec<McpDelivery> {
        let is_of_entry = |each: &&McpDelivery| each.server == entry.name && each.digest == entry.digest;
        self.deliveries.lock().values().flatten().filter(is_of_entry).cloned().collect()
    }
}

fn explain(absence: &Absence, command: &Path) -> String {
    let has_arguments = command.to_string_lossy().contains(' ');
    let advice = if has_arguments { " The command is the program alone; its arguments go apart." } else { "" };
    absence.explanation().unwrap_or_else(|| format!("Its command was not found on this machine.{advice}"))
}

/// The files that decide which servers are in force.
pub(in crate::agents) fn paths(home: &Home, project: Option<&str>) -> Vec<PathBuf> {
    let in_project = project.map(|project| Path::new(project).join(PROJECT_FILE));
    [home.mcp(), home.trusted_mcp(), home.mcp_answers()].into_iter().chain(in_project).collect()
}

pub(super) fn usable(entry: &McpEntry) -> Result<&McpServer, String> {
    if entry.enabled { entry.server.as_ref().map_err(String::clone) } else { Err(DISABLED.into()) }
}

async fn unlock(entry: &McpEntry) -> Result<UnlockedServer, String> {
    let cannot_answer = entry.unanswered().next().is_some() && matches!(keychain::problem().await, Ok(Some(_)));
    entry.unlock().await.map_err(|why| if cannot_answer { why + NO_KEYCHAIN } else { why })
}

/// `None` for an entry with a mistake, of which the user should hear whatever the agent takes.
fn transport(entry: &McpEntry) -> Option<Transport> {
    match &entry.server {
        Ok(McpServer::Stdio { .. }) => Some(Transport::Stdio),
        Ok(McpServer::Http { .. }) => Some(Transport::Http),
        Ok(McpServer::Sse { .. }) => Some(Transport::Sse),
        Err(_) => entry.unanswered().next().and(entry.transport()),
    }
}

fn obstacle(name: &str, transport: Transport, launch: &Launch, offers: impl Fn(&str) -> bool) -> Option<&'static str> {
    if matches!(&launch.reach, Reach::Remote(remote) if remote.publish_servers.iter().any(|each| each == name)) {
        return Some("It is published through the link instead.");
    }
    match transport {
        Transport::Stdio if !launch.has_local_access() => {
            Some("The agent is on another machine, and has no local access.")
        }
        Transport::Http if !offers("mcpCapabilities/http") => Some("The agent takes no HTTP servers."),
        Transport::Sse if !offers("mcpCapabilities/sse") => Some("The agent takes no SSE servers."),
        _ => None,
    }
}
