//! What Settings does to the user's `mcp.json`. A project's file is its authors' to change.

use super::form::McpForm;
use crate::agents::form::{NewSecrets, brought_secret, variable_for};
use crate::agents::settings_file::SettingsFile;
use crate::config::{Editor, McpFile, PastedServer, ServerList, keychain, read_pasted};
use crate::{Error, Home, Result};

const BEARER: &str = "Bearer ";

pub struct McpEditor {
    home: Home,
    file: SettingsFile,
}

impl McpEditor {
    pub(in crate::agents) fn new(home: Home, file: SettingsFile) -> Self {
        Self { home, file }
    }

    pub(crate) async fn mcp_form(&self, name: String) -> Result<McpForm> {
        let file = McpFile::load(&self.home.mcp(), &Default::default(), "".as_ref());
        let missing = || file.problem.clone().unwrap_or_else(|| format!("There is no MCP server \"{name}\"."));
        let entry = file.entries.iter().find(|entry| entry.name == name).ok_or_else(|| Error::Usage(missing()))?;
        let written = entry.written.as_ref().map_err(|why| Error::Usage(format!("{why} Correct it in the file.")))?;
        Ok(McpForm::of(&name, written, entry.enabled))
    }

    pub(crate) async fn mcp_save(&self, server: McpForm, was: Option<McpForm>) -> Result<()> {
        let mut secrets = NewSecrets::default();
        let patch = server.changes_since(was.as_ref().unwrap_or(&McpForm::default()), &mut secrets)?;
        let name = server.name.trim();
        let old_name = was.as_ref().map(|was| was.name.as_str());
        let edit = |editor: &Editor| {
            let servers = ServerList::of(editor);
            if old_name != Some(name) && servers.has(name) {
                return Err(taken(name));
            }
            old_name.map_or_else(|| servers.add(name, &patch), |old| servers.change(old, name, &patch))
        };
        self.file.edit_mcp(secrets, edit).await
    }

    pub(crate) async fn mcp_remove(&self, name: String) -> Result<()> {
        let remove = |editor: &Editor| {
            ServerList::of(editor).remove(&name);
            Ok(())
        };
        self.file.edit_mcp(NewSecrets::default(), remove).await
    }

    pub(crate) async fn mcp_paste(&self, text: String) -> Result<Vec<String>> {
        let mut pasted = read_pasted(&text).map_err(Error::Usage)?;
        let mut secrets = NewSecrets::default();
        let mut notes = Vec::new();
        for server in &mut pasted {
            notes.push(take_secrets(server, &mut secrets).await?);
        }
        let add = |editor: &Editor| {
            let servers = ServerList::of(editor);
            pasted.iter().try_for_each(|PastedServer { name, entry }| match servers.has(name) {
                true => Err(taken(name)),
                false => servers.add(name, entry),
            })
        };
        self.file.edit_mcp(secrets, add).await.map(|()| notes)
    }
}

/// Leaves references in their place, and returns what to tell the user of the server.
async fn take_secrets(server: &mut PastedServer, secrets: &mut NewSecrets) -> Result<String> {
    let owner = server.name.clone();
    let mut note = format!("Added {owner}.");
    let has_keychain = server.secrets_mut().next().is_some() && keychain::problem().await?.is_none();
    for (name, text, is_header) in server.secrets_mut() {
        let variable = variable_for(&if is_header { format!("{owner}_{name}") } else { name.clone() });
        // A variable holds the token alone, as it does for other tools.
        let scheme = if is_header && !has_keychain && text.starts_with(BEARER) { BEARER } else { "" };
        let (value, fate) = brought_secret(name, text.split_off(scheme.len()), variable, has_keychain);
        *text += &value.spell(name, true, secrets)?;
        note += &fate;
    }
    Ok(note)
}

fn taken(name: &str) -> Error {
    Error::Usage(format!("There already is a server called \"{name}\". Choose another name, or edit that one."))
}
