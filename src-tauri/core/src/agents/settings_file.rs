//! Changes to the settings file, and to the secrets in the keychain that it refers to.

use std::collections::BTreeSet;

use super::form::NewSecrets;
use crate::config::{Editor, Patch, Settings, keychain};
use crate::os::FileLock;
use crate::{Home, Result};

#[derive(Clone)]
pub(super) struct SettingsFile {
    home: Home,
}

impl SettingsFile {
    pub fn new(home: Home) -> Self {
        Self { home }
    }

    /// One process at a time changes the settings.
    pub async fn lock(&self) -> Result<FileLock> {
        FileLock::wait_for(self.home.locks().join("settings")).await
    }

    /// The keychain ends up with the secrets that the file refers to, whether or not the edit succeeds.
    pub async fn edit(&self, secrets: NewSecrets, edit: impl Fn(&Editor) -> Result<()> + Sync) -> Result<()> {
        let mut accounts = BTreeSet::new();
        let saved = async {
            // The edit is tried first, so that an invalid one fails before the keychain asks for a password.
            edit(&Editor::open(&self.home.settings())?)?;
            for (account, secret) in secrets.0 {
                keychain::store(&account, secret).await?;
                accounts.insert(account);
            }
            let _lock = self.lock().await?;
            let editor = Editor::open(&self.home.settings())?;
            let before: Settings = editor.settings(&|_| true);
            edit(&editor)?;
            editor.save()?;
            accounts.extend(before.keychain_accounts());
            Ok(())
        };
        let result = saved.await;
        // The file's text is searched, because an entry that does not parse must keep its secrets too.
        let is_unused = |account: &&String| match std::fs::read_to_string(self.home.settings()) {
            Ok(text) => !text.contains(account.as_str()),
            Err(error) => error.kind() == std::io::ErrorKind::NotFound,
        };
        for account in accounts.iter().filter(is_unused) {
            keychain::delete(account).await;
        }
        result
    }

    pub async fn patch(&self, secrets: NewSecrets, patch: Patch) -> Result<()> {
        let edit = |editor: &Editor| {
            editor.patch(&patch);
            Ok(())
        };
        self.edit(secrets, edit).await
    }

    pub async fn remove_agent(&self, id: &str) -> Result<()> {
        let remove = |editor: &Editor| {
            editor.remove_agent(id);
            Ok(())
        };
        self.edit(NewSecrets::default(), remove).await
    }
}
