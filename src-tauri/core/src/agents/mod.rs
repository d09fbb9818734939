//! Which agents exist, and how to reach each.

mod asking;
mod candidate;
mod catalogue;
mod cloud;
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
mod program;
mod providers;
mod reads;
mod registry;
mod roster;
mod settings_file;
mod state;
mod withdrawal;

use std::path::{Path, PathBuf};

use self::candidate::Candidate;
pub(crate) use self::catalogue::{AGENT_SETTINGS, ANY_KEY, Profile, STATE_IN_PROJECTS, Writer, all_state};
use self::cloud::CloudModel;
pub(crate) use self::editing::{SettingsEditor, SettingsView};
use self::environment::UserEnvironment;
pub use self::environment::{inherited_environment, set_for_webview};
pub(crate) use self::exposure::{cleartext_warning, is_exposed, is_loopback};
pub(crate) use self::form::{AgentForm, FormValue};
pub(crate) use self::import::AgentImport;
pub(crate) use self::jobs::{Jobs, Progress};
pub(crate) use self::launch::{BuiltIn, Cloud, Launch, Program, Reach, Remote};
pub use self::listing::{AgentList, AgentListing};
pub use self::mcp::McpOverview;
pub(crate) use self::mcp::{McpDelivery, McpEditor, McpForm, McpQuestion, McpQuestions, McpServers, McpSettings};
pub(crate) use self::model_lists::{ModelGroup, ModelLists};
use self::native::NativeModel;
pub(crate) use self::reads::AgentReadReach;
use self::reads::ReadReach;
pub(crate) use self::registry::{Registry, RegistryList};
use self::roster::Roster;
use self::settings_file::SettingsFile;
use self::withdrawal::Withdrawal;
use crate::config::{AgentSettings, WritePolicy, digest};
pub(crate) use crate::os::Environment;
use crate::{Error, Home, Result};

/// As one caller has them: with its variables, keys, proxies and PATH.
#[derive(Clone)]
pub(crate) struct Agents {
    home: Home,
    executable: PathBuf,
    roster: Roster,
    environment: UserEnvironment,
    mcp: McpServers,
    file: SettingsFile,
    installs: Jobs,
}

impl Agents {
    pub fn new(home: Home, executable: PathBuf, environment: Environment) -> Self {
        let environment = UserEnvironment::new(executable.clone(), environment);
        Self {
            roster: Roster::new(home.clone(), executable.clone()),
            mcp: McpServers::new(home.clone(), environment.clone()),
            file: SettingsFile::new(home.clone()),
            installs: Jobs::default(),
            home,
            executable,
            environment,
        }
    }

    pub fn with_environment(&self, environment: Environment) -> Self {
        let environment = UserEnvironment::new(self.executable.clone(), environment);
        Self { mcp: self.mcp.with_environment(environment.clone()), environment, ..self.clone() }
    }

    /// What the caller has set, without what its login shell adds.
    pub fn given_environment(&self) -> &Environment {
        self.environment.given()
    }

    pub async fn environment(&self) -> &Environment {
        self.environment.get().await
    }

    pub fn mcp(&self) -> &McpServers {
        &self.mcp
    }

    pub fn mcp_settings(&self) -> McpSettings {
        McpSettings::new(self.home.clone(), self.mcp.clone(), self.file.clone())
    }

    pub fn mcp_editor(&self) -> McpEditor {
        McpEditor::new(self.home.clone(), self.file.clone())
    }

    pub fn mcp_questions(&self) -> McpQuestions {
        McpQuestions::new(self.home.clone(), self.mcp.clone(), self.roster.clone(), self.file.clone())
    }

    pub fn settings_editor(&self) -> SettingsEditor {
        SettingsEditor::new(self.home.clone(), self.roster.clone(), self.environment.clone(), self.file.clone())
    }

    pub fn agent_import(&self) -> AgentImport {
        AgentImport::new(self.roster.clone(), self.settings_editor())
    }

    pub fn model_lists(&self) -> ModelLists {
        ModelLists::new(self.home.clone(), self.roster.clone(), self.environment.clone())
    }

    pub fn registry(&self) -> Registry {
        Registry::new(
            self.home.clone(),
            self.executable.clone(),
            self.roster.clone(),
            self.environment.clone(),
            self.file.clone(),
            self.installs.clone(),
        )
    }

    pub fn withdrawal_of(&self, launch: &Launch) -> Withdrawal {
        Withdrawal::new(self.home.clone(), self.roster.clone(), self.file.clone(), launch.clone())
    }

    /// False for an agent that is disabled, removed or uninstalled. A mistake in its entry is for its thread to report.
    pub fn is_offered(&self, model: &str) -> bool {
        let Some(id) = model.strip_prefix("acp:") else { return true };
        let settings = self.roster.settings();
        let is_there = |candidate: &Candidate| self.environment.if_loaded().is_none_or(|it| candidate.is_available(it));
        let mut candidates = self.roster.candidates(&settings).into_iter();
        settings.problem_with(id).is_some()
            || candidates.any(|it| it.has_id(id) && it.settings.enabled && is_there(&it))
    }

    pub async fn agents_list(&self) -> Result<AgentList> {
        let environment = self.environment().await;
        let settings = self.roster.settings();
        let enabled = self.roster.candidates(&settings).into_iter().filter(|candidate| candidate.settings.enabled);
        Ok(AgentList {
            agents: enabled.map(|candidate| AgentListing::of(&candidate, environment)).collect(),
            warnings: self.roster.warnings(&settings),
            problems: settings.problems.into_iter().map(|problem| problem.message).collect(),
            settings_path: self.home.settings().to_string_lossy().into(),
        })
    }

    pub async fn rules_read_reach(&self) -> Result<Vec<AgentReadReach>> {
        let environment = self.environment().await;
        let mut reaches = vec![AgentReadReach::local(None, "Built-in agent".into(), catalogue::BUILT_IN.read_reach)];
        for agent in self.roster.candidates(&self.roster.settings()) {
            if !agent.settings.enabled || !AgentListing::of(&agent, environment).available {
                continue;
            }
            reaches.push(if agent.settings.url.is_some() || agent.settings.cwd.is_some() {
                AgentReadReach::remote(agent.model(), agent.title())
            } else {
                let reach = agent.profile.map_or(ReadReach::Unknown, |profile| profile.read_reach);
                AgentReadReach::local(Some(agent.model()), agent.title(), reach)
            });
        }
        Ok(reaches)
    }

    /// The agent's entry in the settings and the catalogue, without looking for its program.
    pub fn recognise(&self, model: &str) -> Option<(WritePolicy, Option<&'static Profile>)> {
        if CloudModel::parse(model).ok()?.is_some() {
            return Some((WritePolicy::Direct, Some(&catalogue::CLOUD)));
        }
        if NativeModel::parse(model).ok()?.is_some() {
            return Some((WritePolicy::Approve, Some(&catalogue::BUILT_IN)));
        }
        self.roster.candidate(model).ok().map(|candidate| (candidate.settings.write_policy, candidate.profile))
    }

    pub fn is_on_another_machine(&self, model: &str) -> bool {
        let is_remote = |agent: AgentSettings| agent.url.is_some() || agent.cwd.is_some();
        matches!(CloudModel::parse(model), Ok(Some(_))) || self.settings_of(model).is_some_and(is_remote)
    }

    /// An external agent's entry, with its secrets left unresolved.
    pub fn settings_of(&self, model: &str) -> Option<AgentSettings> {
        self.roster.candidate(model).ok().map(|candidate| candidate.settings)
    }

    /// Changes when a session opened now would be set up differently. `None` if the settings would open none.
    pub fn fingerprint(&self, model: &str, project: &Path) -> Option<String> {
        let entry = match NativeModel::parse(model).ok()? {
            Some(native) => {
                let settings =
                    Some(self.roster.settings()).filter(|settings| settings.problem_with_providers().is_none())?;
                format!("{:?}", settings.providers.get(&native.provider))
            }
            None if CloudModel::parse(model).ok()?.is_some() => {
                let settings = self.roster.settings();
                settings.problem_with_providers().is_none().then(|| format!("{:?}", settings.cursor))?
            }
            None => format!("{:?}", AgentSettings { title: None, ..self.settings_of(model)? }),
        };
        Some(digest(&(entry + &self.mcp.fingerprint(project))))
    }

    /// `model` as the dropdown spells it. Its program need not be installed.
    pub fn canonical(&self, model: &str) -> Result<String> {
        if let Some(cloud) = CloudModel::parse(model)? {
            return Ok(cloud.model());
        }
        match NativeModel::parse(model)? {
            Some(native) => Ok(native.model()),
            None => self.roster.candidate(model).map(|candidate| candidate.model()),
        }
    }

    pub async fn launch(&self, model: &str) -> Result<Launch> {
        let launch = match (CloudModel::parse(model)?, NativeModel::parse(model)?) {
            (Some(cloud), _) => cloud.launch(&self.roster.settings(), self.environment().await).await?,
            (_, Some(native)) => native.launch(self.built_in_for(&native).await?),
            (None, None) => {
                self.roster.candidate(model)?.launch(self.environment().await, &self.home.settings()).await?
            }
        };
        let is_adopted = self.given_environment().contains_key(std::ffi::OsStr::new(crate::os::ADOPTER));
        if is_adopted { launch.into_process(&self.executable) } else { Ok(launch) }
    }

    /// As `launch`, but by the agent's id, and for a disabled agent too.
    pub async fn launch_to_test(&self, id: &str) -> Result<Launch> {
        self.roster.find(id)?.launch(self.environment().await, &self.home.settings()).await
    }

    pub async fn built_in(&self, model: &str) -> Result<BuiltIn> {
        let native = NativeModel::parse(model)?.ok_or_else(|| {
            Error::Usage(format!(
                "\"{model}\" is not a native model. Write it as anthropic:NAME, openai:NAME, lmstudio:NAME or \
                 ollama:NAME."
            ))
        })?;
        self.built_in_for(&native).await
    }

    async fn built_in_for(&self, native: &NativeModel) -> Result<BuiltIn> {
        native.agent(&self.roster.settings(), self.environment().await, &self.home).await
    }

    /// Deletes what the built-in agent remembers of a session. Other agents keep their own.
    pub fn forget_session(&self, model: &str, session_id: &str) {
        if matches!(NativeModel::parse(model), Ok(Some(_)))
            && let Err(error) = tiller_models::delete_history(&self.home.histories(), session_id)
        {
            tracing::warn!(%error, "a session's history was left");
        }
    }
}
