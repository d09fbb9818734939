//! Taking over the remote agents of OAB Studio, and the agents in Zed's settings.

use std::path::Path;

use super::editing::SettingsEditor;
use super::exposure::cleartext_warning;
use super::form::{AgentForm, FormVariable, brought_secret, variable_for};
use super::roster::Roster;
use crate::config::{
    AgentSettings, Reference, Settings, StudioAgent, expand_tilde, keychain, looks_secret, read_studio, studio_file,
};
use crate::{Error, Result};

pub struct AgentImport {
    roster: Roster,
    editor: SettingsEditor,
}

impl AgentImport {
    pub(super) fn new(roster: Roster, editor: SettingsEditor) -> Self {
        Self { roster, editor }
    }

    /// Returns a sentence on what became of each agent.
    pub async fn settings_import_studio(&self, path: Option<String>) -> Result<Vec<String>> {
        let path = path.as_deref().map(str::trim).filter(|path| !path.is_empty());
        let path = path.map_or_else(studio_file, expand_tilde);
        let mut notes = Vec::new();
        if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json") || it.eq_ignore_ascii_case("jsonc")) {
            for agent in zeds_agents(&path)? {
                notes.push(self.import_local(agent).await?);
            }
        } else {
            for agent in read_studio(&path).map_err(Error::Usage)? {
                notes.push(self.import_remote(agent).await?);
            }
        }
        Ok(notes)
    }

    async fn import_local(&self, agent: AgentSettings) -> Result<String> {
        if let Some(note) = self.already_there(|known| (&known.command, &known.args) == (&agent.command, &agent.args)) {
            return Ok(note);
        }
        let mut form = AgentForm { id: self.free_id(&agent.id, "agent"), ..AgentForm::of(&agent) };
        let mut note = format!("Added acp:{}.", form.id);
        for FormVariable { name, value } in form.env.iter_mut().filter(|variable| looks_secret(&variable.name)) {
            if let Some(Reference::Text(text)) = agent.env.get(name) {
                let (kept, fate) =
                    brought_secret(name, text.clone(), variable_for(name), keychain::problem().await?.is_none());
                *value = kept;
                note += &fate;
            }
        }
        self.editor.settings_save_agent(form, None).await.map(|()| note)
    }

    async fn import_remote(&self, StudioAgent { name, url, token, cwd }: StudioAgent) -> Result<String> {
        let cwd = cwd.unwrap_or_else(|| "/".into());
        let is_same = |agent: &AgentSettings| {
            agent.url.as_ref() == Some(&url)
                && agent.cwd.as_ref() == Some(&cwd)
                && (name.is_none() || agent.title == name)
        };
        if let Some(note) = self.already_there(is_same) {
            return Ok(note);
        }
        let id = self.free_id(name.as_deref().unwrap_or_default(), "openab");
        let mut note = format!("Added acp:{id}.");
        let warning = cleartext_warning(&url).filter(|_| token.is_some());
        let has_keychain = token.is_some() && keychain::problem().await?.is_none();
        let token = token.map(|text| {
            let (value, fate) =
                brought_secret("token", text, variable_for(&format!("tiller_{id}_token")), has_keychain);
            note += &fate;
            value
        });
        let title = name.unwrap_or_else(|| "OpenAB".into());
        self.editor.settings_save_agent(AgentForm { id, title, url, token, cwd, ..AgentForm::default() }, None).await?;
        Ok([note].into_iter().chain(warning).collect::<Vec<_>>().join(" "))
    }

    fn already_there(&self, is_same: impl Fn(&AgentSettings) -> bool) -> Option<String> {
        let same =
            self.roster.candidates(&self.roster.settings()).into_iter().find(|known| is_same(&known.settings))?;
        Some(format!("{} is already there, and was left as it is.", same.model()))
    }

    /// One that no agent has, made from `name`, or from `fallback` if that has no letters that an id can have.
    fn free_id(&self, name: &str, fallback: &str) -> String {
        let known = self.roster.candidates(&self.roster.settings());
        let lowercase = name.to_lowercase();
        let words: Vec<_> =
            lowercase.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let stem: String = if words.is_empty() { fallback.into() } else { words.join("-").chars().take(40).collect() };
        let mut id = stem.clone();
        for number in 2.. {
            if !known.iter().any(|candidate| candidate.has_id(&id)) {
                break;
            }
            id = format!("{stem}-{number}");
        }
        id
    }
}

/// Those with a command. The others are Zed's own installs.
fn zeds_agents(path: &Path) -> Result<Vec<AgentSettings>> {
    let Settings { mut agents, problems, .. } = Settings::load(path, &|_| true);
    if let Some(problem) = problems.into_iter().next() {
        return Err(Error::Usage(problem.message));
    }
    agents.retain(|agent| agent.command.is_some());
    if agents.is_empty() {
        let what = if path.exists() { "has no \"agent_servers\" with a command" } else { "does not exist" };
        return Err(Error::Usage(format!("{} {what}.", path.display())));
    }
    Ok(agents)
}
