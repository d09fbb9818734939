//! What Settings does to the settings file.

use std::collections::BTreeSet;

use serde::Serialize;
use ts_rs::TS;

use super::form::{AgentForm, NewSecrets};
use super::providers::ProviderForm;
use super::{AgentListing, AgentSource, Agents};
use crate::config::{AgentSettings, Editor, Settings, keychain, next_revision};
use crate::os::FileLock;
use crate::{Error, Result, Tiller};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SettingsView {
    pub path: String,
    pub problems: Vec<String>,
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

impl Tiller {
    pub(crate) async fn settings_read(&self) -> Result<SettingsView> {
        let agents = &self.services.agents;
        let environment = agents.environment().await;
        let settings = agents.settings();
        let usual = agents.usual();
        let candidates = agents.candidates(&settings);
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
            path: agents.home.settings().to_string_lossy().into(),
            agents: entries.collect(),
            providers: ProviderForm::all(&settings, environment),
            problems: settings.problems.into_iter().map(|problem| problem.message).collect(),
            registry_url: settings.registry_url.unwrap_or_default(),
        })
    }

    pub(crate) async fn settings_wait(&self, revision: Option<String>, project: Option<String>) -> Result<String> {
        let agents = &self.services.agents;
        let mut paths = agents.mcp_paths(project.as_deref());
        paths.push(agents.home.settings());
        Ok(next_revision(&paths, revision.as_deref()).await)
    }

    pub(crate) async fn settings_keychain_problem(&self) -> Result<Option<String>> {
        keychain::problem().await
    }

    pub(crate) async fn settings_save_agent(&self, agent: AgentForm, was: Option<AgentForm>) -> Result<()> {
        let agents = &self.services.agents;
        let mut secrets = NewSecrets::default();
        let patch = agent.changes_since(was.as_ref().unwrap_or(&AgentForm::default()), &mut secrets)?;
        let id = agent.id.trim();
        let old_id = was.as_ref().map(|was| was.id.as_str());
        let usual = agents.usual();
        let is_usual = |id: &str| usual.iter().any(|candidate| candidate.has_id(id));
        let edit = |editor: &Editor| {
            if !old_id.is_some_and(|old| old.eq_ignore_ascii_case(id)) && editor.has_agent(id) {
                return Err(Error::Usage(format!("There already is an agent with the id \"{id}\". Choose another.")));
            }
            if old_id.is_some_and(|old| !editor.has_agent(old) && !is_usual(old)) {
                return Err(Error::Usage("This agent has just been removed from the file. Add it again.".into()));
            }
            editor.patch_agent(old_id.unwrap_or(id), &patch)?;
            editor.settings(&is_usual).problem_with(id).map_or(Ok(()), |problem| Err(Error::Usage(problem.sentence())))
        };
        agents.edit_settings(secrets, edit).await
    }

    pub(crate) async fn settings_remove_agent(&self, id: String) -> Result<()> {
        let remove = |editor: &Editor| {
            editor.remove_agent(&id);
            Ok(())
        };
        self.services.agents.edit_settings(NewSecrets::default(), remove).await
    }
}

impl Agents {
    /// One process at a time changes the settings.
    pub(super) async fn lock_settings(&self) -> Result<FileLock> {
        FileLock::wait_for(self.home.locks().join("settings")).await
    }

    /// The keychain ends up with the secrets that the file refers to, whether or not the edit succeeds.
    pub(super) async fn edit_settings(
        &self,
        secrets: NewSecrets,
        edit: impl Fn(&Editor) -> Result<()> + Sync,
    ) -> Result<()> {
        let mut accounts = BTreeSet::new();
        let saved = async {
            // A refusal comes before the keychain can ask for a password.
            edit(&Editor::open(&self.home.settings())?)?;
            for (account, secret) in secrets.0 {
                keychain::store(&account, secret).await?;
                accounts.insert(account);
            }
            let _lock = self.lock_settings().await?;
            let editor = Editor::open(&self.home.settings())?;
            let before: Settings = editor.settings(&|_| true);
            edit(&editor)?;
            editor.save()?;
            accounts.extend(before.keychain_accounts());
            Ok(())
        };
        let result = saved.await;
        // By text, because an entry with a mistake in it still has a claim on its secrets.
        let is_unused = |account: &&String| match std::fs::read_to_string(self.home.settings()) {
            Ok(text) => !text.contains(account.as_str()),
            Err(error) => error.kind() == std::io::ErrorKind::NotFound,
        };
        for account in accounts.iter().filter(is_unused) {
            keychain::delete(account).await;
        }
        result
    }
}
