//! What Settings does to the user's `mcp.json`. A project's file is its authors' to change.

use super::answers::Answers;
use super::form::McpForm;
use crate::agents::form::{NewSecrets, brought_secret, variable_for};
use crate::agents::settings_file::SettingsFile;
use crate::config::{Editor, McpFile, Pasted, PastedServer, ServerList, keychain, read_pasted};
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
        self.file.edit_mcp(secrets, edit).await?;
        self.forget_unused_answers().await
    }

    pub(crate) async fn mcp_remove(&self, name: String) -> Result<()> {
        let remove = |editor: &Editor| {
            ServerList::of(editor).remove(&name);
            Ok(())
        };
        self.file.edit_mcp(NewSecrets::default(), remove).await?;
        self.forget_unused_answers().await
    }

    pub(crate) async fn mcp_paste(&self, text: String) -> Result<Vec<String>> {
        let mut pasted = read_pasted(&text).map_err(Error::Usage)?;
        let mut secrets = NewSecrets::default();
        let mut notes = Vec::new();
        for server in &mut pasted.servers {
            notes.push(take_secrets(server, &mut secrets).await?);
        }
        // A server that was taken out of the file by hand must not leave its answers to a new one.
        self.forget_unused_answers().await?;
        let is_used = self.used_inputs()?;
        notes.extend(pasted.avoid_ids(is_used).into_iter().map(|(old, new)| {
            format!("Another server has an input called {old}, so the pasted one is now called {new}.")
        }));
        self.file.edit_mcp(secrets, |editor| add(&pasted, &ServerList::of(editor))).await.map(|()| notes)
    }

    fn used_inputs(&self) -> Result<impl Fn(&str) -> bool + use<>> {
        let editor = Editor::open(&self.home.mcp())?;
        let used = ServerList::of(&editor).used_inputs();
        Ok(move |id: &str| used.contains(id))
    }

    async fn forget_unused_answers(&self) -> Result<()> {
        let lock = self.file.lock().await?;
        let is_used = self.used_inputs()?;
        Answers::new(self.home.clone()).forget(&self.home.mcp(), |id| !is_used(id), lock).await
    }
}

fn add(pasted: &Pasted, list: &ServerList) -> Result<()> {
    for PastedServer { name, entry } in &pasted.servers {
        if list.has(name) {
            return Err(taken(name));
        }
        list.add(name, entry)?;
    }
    for (id, declaration) in &pasted.inputs {
        if let Some(declaration) = declaration {
            list.remove_input(id);
            list.declare_input(declaration)?;
        }
    }
    Ok(())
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
