//! Which agents exist, and how to reach each.

mod candidate;
mod catalogue;
mod editing;
mod environment;
mod exposure;
mod form;
mod import;
mod jobs;
mod launch;
mod listing;
#[cfg(unix)]
mod login_shell;
mod mcp;
mod model_lists;
mod native;
mod probe;
mod providers;
mod registry;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use candidate::Candidate;
pub use catalogue::AGENT_SETTINGS;
pub(crate) use catalogue::{Profile, Writer};
pub(crate) use editing::SettingsView;
pub(crate) use environment::Environment;
pub use environment::{inherited_environment, set_for_webview};
pub(crate) use exposure::{is_exposed, is_loopback};
pub(crate) use form::{AgentForm, FormValue};
use jobs::Jobs;
pub(crate) use jobs::Progress;
pub(crate) use launch::{BuiltIn, Launch, Program, Reach, Remote};
pub use listing::{AgentList, AgentListing, AgentSource};
pub(crate) use mcp::McpOverview;
pub(crate) use model_lists::ModelGroup;
use native::NativeModel;
use parking_lot::Mutex;
pub(crate) use probe::AgentReport;
use registry::Installed;
pub(crate) use registry::RegistryList;
use tokio::sync::OnceCell;

use crate::config::{AgentSettings, Settings, WritePolicy, digest};
use crate::{Error, Home, Result, os};

pub(crate) struct Agents {
    home: Home,
    executable: PathBuf,
    environment: OnceCell<Environment>,
    /// For each model, what became of the MCP servers when it last got them.
    deliveries: Mutex<BTreeMap<String, Vec<mcp::McpDelivery>>>,
    tests: Jobs,
    installs: Jobs,
}

impl Agents {
    pub fn new(home: Home, executable: PathBuf) -> Self {
        Self {
            home,
            executable,
            environment: OnceCell::new(),
            deliveries: Mutex::default(),
            tests: Jobs::default(),
            installs: Jobs::default(),
        }
    }

    pub async fn environment(&self) -> &Environment {
        self.environment.get_or_init(|| environment::load(&self.executable)).await
    }

    pub async fn list(&self) -> AgentList {
        let environment = self.environment().await;
        let settings = self.settings();
        let enabled = self.candidates(&settings).into_iter().filter(|candidate| candidate.settings.enabled);
        AgentList {
            agents: enabled.map(|candidate| AgentListing::of(&candidate, environment)).collect(),
            problems: settings.problems.into_iter().map(|problem| problem.message).collect(),
            settings_path: self.home.settings().to_string_lossy().into(),
        }
    }

    /// The agent's entry in the settings and the catalogue, without looking for its program.
    pub fn recognise(&self, model: &str) -> Option<(WritePolicy, Option<&'static Profile>)> {
        if NativeModel::parse(model).ok()?.is_some() {
            return Some((WritePolicy::Approve, Some(&catalogue::BUILT_IN)));
        }
        self.candidate(model).ok().map(|candidate| (candidate.settings.write_policy, candidate.profile))
    }

    /// An external agent's entry, with its secrets left unresolved.
    pub fn settings_of(&self, model: &str) -> Option<AgentSettings> {
        self.candidate(model).ok().map(|candidate| candidate.settings)
    }

    /// Changes when a session opened now would be set up differently. `None` if the settings would open none.
    pub fn fingerprint(&self, model: &str, project: &Path) -> Option<String> {
        let entry = match NativeModel::parse(model).ok()? {
            Some(native) => {
                let settings = Some(self.settings()).filter(|settings| settings.problem_with_providers().is_none())?;
                format!("{:?}", settings.providers.get(&native.provider))
            }
            None => format!("{:?}", AgentSettings { title: None, ..self.settings_of(model)? }),
        };
        Some(digest(&(entry + &self.mcp_fingerprint(project))))
    }

    /// `model` as the dropdown spells it. Its program need not be installed.
    pub fn canonical(&self, model: &str) -> Result<String> {
        match NativeModel::parse(model)? {
            Some(native) => Ok(native.model()),
            None => self.candidate(model).map(|candidate| candidate.model()),
        }
    }

    pub async fn launch(&self, model: &str) -> Result<Launch> {
        match NativeModel::parse(model)? {
            Some(native) => self.launch_native(native).await,
            None => self.candidate(model)?.launch(self.environment().await, &self.home.settings()).await,
        }
    }

    fn settings(&self) -> Settings {
        let usual = self.usual();
        Settings::load(&self.home.settings(), &|id| usual.iter().any(|candidate| candidate.has_id(id)))
    }

    fn candidate(&self, model: &str) -> Result<Candidate> {
        let id = match model.split_once(':') {
            Some((prefix, id)) if prefix.eq_ignore_ascii_case("acp") => id,
            _ => {
                return Err(Error::Usage(format!(
                    "\"{model}\" is not a model. Write it as acp:<agent id>, or as anthropic:, openai: or lmstudio: \
                     and the model's name."
                )));
            }
        };
        let candidate = self.find(id)?;
        if !candidate.settings.enabled {
            let path = self.home.settings();
            let path = path.display();
            return Err(Error::Usage(format!("The agent \"{id}\" is disabled. Enable it in Settings or in {path}.")));
        }
        Ok(candidate)
    }

    fn find(&self, id: &str) -> Result<Candidate> {
        let settings = self.settings();
        if let Some(problem) = settings.problem_with(id).filter(|_| id != catalogue::DEMO.id) {
            return Err(Error::Usage(problem.message.clone()));
        }
        self.candidates(&settings).into_iter().find(|each| each.has_id(id)).ok_or_else(|| {
            Error::Usage(format!(
                "There is no agent \"{id}\". Pick one that `tiller agents` lists, or add it in Settings or to {}.",
                self.home.settings().display()
            ))
        })
    }

    /// The settings' agents, then the usual ones that the settings do not mention.
    fn candidates(&self, settings: &Settings) -> Vec<Candidate> {
        let usual = self.usual();
        let configured = settings.agents.iter().map(|agent| Candidate::configured(agent.clone(), &usual));
        configured.chain(usual.iter().filter(|each| settings.agent(&each.settings.id).is_none()).cloned()).collect()
    }

    /// The agents that need no entry in the settings. One from the registry replaces a known one of the same id.
    fn usual(&self) -> Vec<Candidate> {
        let known = catalogue::KNOWN.iter().map(|profile| {
            let args = profile.args.iter().map(|arg| arg.to_string()).collect();
            Candidate::usual(profile, AgentSource::Known, profile.command.into(), args)
        });
        let demo = Candidate::usual(
            &catalogue::DEMO,
            AgentSource::Demo,
            self.executable.to_string_lossy().into(),
            vec![os::DEMO_AGENT.into(), self.home.demo_sessions().to_string_lossy().into()],
        );
        let mut usual: Vec<_> =
            Installed::all(&self.home).into_iter().map(|it| it.into_candidate(&self.home)).collect();
        for candidate in known.chain([demo]) {
            if !usual.iter().any(|installed| installed.has_id(&candidate.settings.id)) {
                usual.push(candidate);
            }
        }
        usual
    }
}
