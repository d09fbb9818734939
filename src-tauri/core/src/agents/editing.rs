//! What Settings does to the settings file.

use serde::Serialize;
use ts_rs::TS;

use super::candidate::AgentSource;
use super::cloud;
use super::environment::UserEnvironment;
use super::form::{AgentForm, FormValue, NewSecrets};
use super::listing::AgentListing;
use super::mcp;
use super::providers::{ProviderForm, provider_named, provider_patch};
use super::roster::Roster;
use super::settings_file::SettingsFile;
use crate::config::{AgentSettings, CURSOR, Editor, keychain, next_revision};
use crate::{Error, Home, Result};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SettingsView {
    pub path: String,
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
    /// Disabled ones too.
    pub agents: Vec<AgentEntry>,
    pub providers: Vec<ProviderForm>,
    /// Empty for the public registry.
    pub registry_url: String,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentEntry {
    pub listing: AgentListing,
    pub form: AgentForm,
    pub in_file: bool,
    /// The command and arguments that apply if the form names no command or URL.
    pub usual_command: Option<Vec<String>>,
}

pub struct SettingsEditor {
    home: Home,
    roster: Roster,
    environment: UserEnvironment,
    file: SettingsFile,
}

impl SettingsEditor {
    pub(super) fn new(home: Home, roster: Roster, environment: UserEnvironment, file: SettingsFile) -> Self {
        Self { home, roster, environment, file }
    }

    pub(crate) async fn settings_read(&self) -> Result<SettingsView> {
        let environment = self.environment.get().await;
        let settings = self.roster.settings();
        let usual = self.roster.usual();
        let candidates = self.roster.candidates(&settings);
        let entries = candidates.iter().filter(|candidate| candidate.source != AgentSource::Demo).map(|candidate| {
            let id = &candidate.settings.id;
            let base = usual.iter().find(|base| base.has_id(id)).map(|base| &base.settings);
            AgentEntry {
                listing: AgentListing::of(candidate, environment),
                form: AgentForm::of(settings.agent(id).unwrap_or(&AgentSettings::new(id))),
                in_file: settings.agent(id).is_some(),
                usual_command: base.map(|base| base.command.iter().chain(&base.args).cloned().collect()),
            }
        });
        Ok(SettingsView {
            path: self.home.settings().to_string_lossy().into(),
            agents: entries.collect(),
            providers: ProviderForm::all(&settings, environment)
                .into_iter()
                .chain([cloud::form(&settings, environment)])
                .collect(),
            warnings: self.roster.warnings(&settings),
            problems: settings.problems.into_iter().map(|problem| problem.message).collect(),
            registry_url: settings.registry_url.unwrap_or_default(),
        })
    }

    pub(crate) async fn settings_wait(&self, revision: Option<String>, project: Option<String>) -> Result<String> {
        let mut paths = mcp::paths(&self.home, project.as_deref());
        paths.push(self.home.settings());
        Ok(next_revision(&paths, revision.as_deref()).await)
    }

    pub(crate) async fn settings_keychain_problem(&self) -> Result<Option<String>> {
        keychain::problem().await
    }

    pub(crate) async fn settings_save_agent(&self, agent: AgentForm, was: Option<AgentForm>) -> Result<()> {
        let mut secrets = NewSecrets::default();
        let patch = agent.changes_since(was.as_ref().unwrap_or(&AgentForm::default()), &mut secrets)?;
        let id = agent.id.trim();
        let old_id = was.as_ref().map(|was| was.id.as_str());
        let usual = self.roster.usual();
        let is_usual = |id: &str| usual.iter().any(|candidate| candidate.has_id(id));
        let is_new_id = !old_id.is_some_and(|old| old.eq_ignore_ascii_case(id));
        let is_own = !agent.command.trim().is_empty() || !agent.url.trim().is_empty();
        if let Some(namesake) = usual.iter().find(|usual| is_new_id && is_own && usual.has_id(id)) {
            let title = namesake.title();
            return Err(Error::Usage(format!("The id \"{id}\" belongs to {title}. Choose another.")));
        }
        let edit = |editor: &Editor| {
            if is_new_id && editor.has_agent(id) {
                return Err(Error::Usage(format!("There already is an agent with the id \"{id}\". Choose another.")));
            }
            if old_id.is_some_and(|old| !editor.has_agent(old) && !is_usual(old)) {
                return Err(Error::Usage("This agent has just been removed from the file. Add it again.".into()));
            }
            editor.patch_agent(old_id.unwrap_or(id), &patch)?;
            editor.settings(&is_usual).problem_with(id).map_or(Ok(()), |problem| Err(Error::Usage(problem.sentence())))
        };
        self.file.edit(secrets, edit).await
    }

    pub(crate) async fn settings_remove_agent(&self, id: String) -> Result<()> {
        self.file.remove_agent(&id).await
    }

    pub(crate) async fn settings_save_provider(
        &self,
        provider: String,
        base_url: String,
        api_key: Option<FormValue>,
    ) -> Result<()> {
        let mut secrets = NewSecrets::default();
        let name = if provider == cloud::PREFIX { CURSOR } else { provider_named(&provider)?.prefix() };
        let patch = provider_patch(name, &base_url, api_key, &mut secrets)?;
        self.file.patch(secrets, patch).await
    }
}
