//! Taking over the remote agents of OAB Studio.

use super::editing::SettingsEditor;
use super::exposure::cleartext_warning;
use super::form::{AgentForm, FormValue};
use super::roster::Roster;
use crate::config::{StudioAgent, expand_tilde, keychain, read_studio, studio_file};
use crate::{Error, Result};

pub struct StudioImport {
    roster: Roster,
    editor: SettingsEditor,
}

impl StudioImport {
    pub(super) fn new(roster: Roster, editor: SettingsEditor) -> Self {
        Self { roster, editor }
    }

    /// Returns a sentence on what became of each agent.
    pub async fn settings_import_studio(&self, path: Option<String>) -> Result<Vec<String>> {
        let path = path.as_deref().map(str::trim).filter(|path| !path.is_empty());
        let path = path.map_or_else(studio_file, expand_tilde);
        let mut notes = Vec::new();
        for agent in read_studio(&path).map_err(Error::Usage)? {
            notes.push(self.import(agent).await?);
        }
        Ok(notes)
    }

    async fn import(&self, StudioAgent { name, url, token, cwd }: StudioAgent) -> Result<String> {
        let known = self.roster.candidates(&self.roster.settings());
        let cwd = cwd.unwrap_or_else(|| "/".into());
        let is_same = |agent: &crate::config::AgentSettings| {
            agent.url.as_ref() == Some(&url)
                && agent.cwd.as_ref() == Some(&cwd)
                && (name.is_none() || agent.title == name)
        };
        if let Some(same) = known.iter().find(|candidate| is_same(&candidate.settings)) {
            return Ok(format!("{} is already there, and was left as it is.", same.model()));
        }
        let lowercase = name.as_deref().unwrap_or_default().to_lowercase();
        let words: Vec<_> =
            lowercase.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let stem: String = if words.is_empty() { "openab".into() } else { words.join("-").chars().take(40).collect() };
        let mut id = stem.clone();
        for number in 2.. {
            if !known.iter().any(|candidate| candidate.has_id(&id)) {
                break;
            }
            id = format!("{stem}-{number}");
        }
        let mut note = format!("Added acp:{id}.");
        let warning = cleartext_warning(&url).filter(|_| token.is_some());
        let token = match token {
            Some(text) if keychain::problem().await?.is_none() => {
                note += " Its token is in the keychain.";
                Some(FormValue::Secret { text })
            }
            Some(_) => {
                let text = format!("TILLER_{}_TOKEN", id.to_uppercase().replace('-', "_"));
                note += &format!(" There is no keychain, so its token was not copied: put it in the variable {text}.");
                Some(FormValue::Variable { text })
            }
            None => None,
        };
        let title = name.unwrap_or_else(|| "OpenAB".into());
        self.editor.settings_save_agent(AgentForm { id, title, url, token, cwd, ..AgentForm::default() }, None).await?;
        Ok([note].into_iter().chain(warning).collect::<Vec<_>>().join(" "))
    }
}
