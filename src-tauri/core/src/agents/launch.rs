//! How to reach an agent, with every reference in its settings resolved. None of it has `Debug`: it holds secrets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tiller_models::{Endpoint, Network};
use tiller_sandbox::Plan;

use super::asking::AskingVariable;
use super::catalogue::Profile;
use super::exposure::is_loopback;
use crate::config::{WritePolicy, looks_secret};
use crate::os::Environment;

/// Everything that decides which connection serves a thread. Equal launches in one folder share one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Launch {
    pub model: String,
    pub title: String,
    pub write_policy: WritePolicy,
    pub auth_method_id: Option<String>,
    pub profile: Option<&'static Profile>,
    pub reach: Reach,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    Process(Program),
    BuiltIn(BuiltIn),
    Cloud(Cloud),
    Remote(Remote),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Program {
    pub path: PathBuf,
    pub args: Vec<String>,
    /// The user's environment.
    pub inherited: Environment,
    /// From the agent's settings. These win.
    pub env: BTreeMap<String, String>,
    /// Those of them that came from the keychain, and are secret whatever they are called.
    pub from_keychain: Vec<String>,
    /// Set when the program only relays to another machine, as `ssh host agent` does.
    pub remote_cwd: Option<String>,
    pub local_access: bool,
    pub sandbox: Option<Arc<Plan>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct BuiltIn {
    pub endpoint: Endpoint,
    /// The provider's own name for the model.
    pub model: String,
    pub history_folder: PathBuf,
    pub inherited: Environment,
}

/// Cursor's Cloud Agents.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Cloud {
    pub address: String,
    pub key: String,
    pub network: Network,
    /// Cursor's own name for it. With none, the account's usual one works.
    pub model: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Remote {
    /// Its scheme is `ws`, `wss`, `http` or `https`.
    pub url: String,
    pub token: Option<String>,
    pub network: Network,
    pub cwd: String,
    pub local_access: bool,
    /// The local MCP servers to publish through the link, by name.
    pub publish_servers: Vec<String>,
    /// Publish Tiller's own project tools through the link.
    pub publish_project: bool,
    /// Each call to a published tool waits for the user.
    pub publish_asks: bool,
}

impl Launch {
    /// The agent's folder, if it runs on another machine.
    pub fn remote_cwd(&self) -> Option<&str> {
        match &self.reach {
            Reach::Process(program) => program.remote_cwd.as_deref(),
            Reach::BuiltIn(_) | Reach::Cloud(_) => None,
            Reach::Remote(remote) => Some(&remote.cwd),
        }
    }

    /// Whether it is offered this machine's files, terminals and stdio MCP servers.
    pub fn has_local_access(&self) -> bool {
        match &self.reach {
            Reach::Process(program) => program.local_access,
            Reach::BuiltIn(_) => true,
            Reach::Cloud(_) => false,
            Reach::Remote(remote) => remote.local_access,
        }
    }

    pub fn can_change_this_disk(&self) -> bool {
        self.has_local_access() || matches!(&self.reach, Reach::Remote(remote) if remote.publish_project)
    }

    /// For a caller in another container or namespace, where only a process can be started. `executable` is Tiller's.
    pub(super) fn into_process(self, executable: &Path) -> crate::Result<Self> {
        let program = match self.reach {
            Reach::Process(program) => program,
            Reach::BuiltIn(agent) => agent.into_program(executable)?,
            Reach::Cloud(_) | Reach::Remote(_) => {
                return Err(crate::Error::Usage(format!(
                    "{} would be dialled by Tiller's service, which runs outside this container or namespace. \
                     Run the command beside the service, or give it a TILLER_HOME of its own.",
                    self.title
                )));
            }
        };
        Ok(Self { reach: Reach::Process(program), ..self })
    }

    /// For an agent that takes them on its command line, and so needs a process for each set of them.
    pub fn with_added_folders(mut self, folders: &[String]) -> Self {
        if let (Some(flag), Reach::Process(program)) = (self.profile.and_then(|it| it.folder_flag), &mut self.reach)
            && program.remote_cwd.is_none()
        {
            program.args.extend(folders.iter().map(|folder| format!("{flag}={folder}")));
        }
        self
    }

    pub fn sandbox(&self) -> Option<&Arc<Plan>> {
        self.program()?.sandbox.as_ref()
    }

    pub fn program(&self) -> Option<&Program> {
        if let Reach::Process(program) = &self.reach { Some(program) } else { None }
    }

    /// The variables that Tiller adds to make the agent ask. Only a child process can be given any.
    pub fn asking_env(&self) -> &'static [AskingVariable] {
        let wanted = self.write_policy == WritePolicy::Approve && self.program().is_some();
        self.profile.filter(|_| wanted).map_or(&[], |profile| profile.asking_env)
    }

    /// `environment`, with the variables that make the agent ask. Fails if the user's value of one cannot be kept.
    pub fn asking_environment(&self) -> Result<Environment, String> {
        let mut environment = self.environment();
        for variable in self.asking_env() {
            let value = environment.entry(variable.name.into()).or_default();
            *value = variable.laid_over(&value.to_string_lossy())?.into();
        }
        Ok(environment)
    }

    /// The user's environment, under the variables in the agent's settings. Empty if the agent is no process.
    pub fn environment(&self) -> Environment {
        let Some(program) = self.program() else { return Environment::new() };
        let mut environment = program.inherited.clone();
        environment.extend(program.env.iter().map(|(name, value)| (name.into(), value.into())));
        environment
    }

    /// The values that a log of this agent must not show.
    pub fn secrets(&self) -> Vec<String> {
        match &self.reach {
            Reach::Process(program) => {
                let is_secret = |name: &str| looks_secret(name) || program.from_keychain.iter().any(|it| it == name);
                let secret = self.environment().into_iter().filter(|(name, _)| is_secret(&name.to_string_lossy()));
                secret.filter_map(|(_, value)| value.into_string().ok()).filter(|value| !value.is_empty()).collect()
            }
            Reach::BuiltIn(built_in) => built_in.endpoint.api_key.iter().cloned().collect(),
            Reach::Cloud(cloud) => vec![cloud.key.clone()],
            Reach::Remote(remote) => remote.token.iter().cloned().collect(),
        }
    }
}

impl Cloud {
    pub fn api(&self) -> Result<tiller_cursor::Api, tiller_cursor::Error> {
        let is_local = url::Url::parse(self.address.trim()).is_ok_and(|url| is_loopback(&url));
        let client = self.network.client(is_local).map_err(|error| tiller_cursor::Error::Http(error.to_string()))?;
        tiller_cursor::Api::new(client, &self.address, &self.key)
    }
}

/// What a process of the built-in agent is told. It reads no settings, which are out of its sight in the sandbox.
#[derive(serde::Serialize, serde::Deserialize)]
struct Orders {
    provider: String,
    base_url: String,
    workspace: Option<String>,
    model: String,
    history_folder: PathBuf,
}

impl BuiltIn {
    const ORDERS: &str = "TILLER_AGENT";
    const KEY: &str = "TILLER_AGENT_KEY";

    /// `executable` is Tiller's.
    pub fn into_program(self, executable: &Path) -> crate::Result<Program> {
        let Self {
            endpoint: Endpoint { provider, base_url, api_key, workspace, .. },
            model,
            history_folder,
            inherited,
        } = self;
        let orders = Orders { provider: provider.prefix().into(), base_url, workspace, model, history_folder };
        let orders = (Self::ORDERS.into(), serde_json::to_string(&orders)?);
        Ok(Program {
            path: executable.into(),
            args: vec![crate::os::BUILT_IN_AGENT.into()],
            env: api_key.map(|key| (Self::KEY.into(), key)).into_iter().chain([orders]).collect(),
            from_keychain: Vec::new(),
            remote_cwd: None,
            local_access: true,
            sandbox: None,
            inherited,
        })
    }

    /// In that program's process.
    pub fn as_ordered() -> Option<Self> {
        let mut inherited: Environment = std::env::vars_os().collect();
        let mut take = |name: &str| inherited.remove(std::ffi::OsStr::new(name))?.into_string().ok();
        let Orders { provider, base_url, workspace, model, history_folder } =
            serde_json::from_str(&take(Self::ORDERS)?).ok()?;
        let (provider, api_key) = (tiller_models::Provider::from_prefix(&provider)?, take(Self::KEY));
        let endpoint = Endpoint { provider, base_url, api_key, workspace, network: Network::of(&inherited) };
        Some(Self { endpoint, model, history_folder, inherited })
    }
}

impl From<BuiltIn> for tiller_models::Config {
    fn from(BuiltIn { endpoint, model, history_folder, inherited }: BuiltIn) -> Self {
        Self { endpoint, model, history_folder, environment: inherited }
    }
}
