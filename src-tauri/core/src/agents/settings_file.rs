//! Changes to the settings files, and to the secrets in the keychain that they refer to.

use std::collections::BTreeSet;
use std::path::Path;

use tokio::sync::watch;

use super::form::NewSecrets;
use crate::config::{Editor, Patch, keychain, keychain_accounts};
use crate::os::FileLock;
use crate::{Home, Result};

#[derive(Clone)]
pub(super) struct SettingsFile {
    home: Home,
    edits: watch::Sender<()>,
}

impl SettingsFile {
    pub fn new(home: Home) -> Self {
        Self { home, edits: watch::Sender::new(()) }
    }

    /// One process at a time changes the settings.
    pub async fn lock(&self) -> Result<FileLock> {
        FileLock::wait_for(self.home.locks().join("settings")).await
    }

    /// It changes whenever this process has changed which agents there are, or how they are set up.
    pub fn edits(&self) -> watch::Receiver<()> {
        self.edits.subscribe()
    }

    pub fn announce_edit(&self) {
        self.edits.send_replace(());
    }

    pub async fn edit(&self, secrets: NewSecrets, edit: impl Fn(&Editor) -> Result<()> + Sync) -> Result<()> {
        self.edit_file(&self.home.settings(), secrets, edit).await.inspect(|()| self.announce_edit())
    }

    pub async fn edit_mcp(&self, secrets: NewSecrets, edit: impl Fn(&Editor) -> Result<()> + Sync) -> Result<()> {
        self.edit_file(&self.home.mcp(), secrets, edit).await
    }

    /// The keychain ends up with the secrets that the files refer to, whether or not the edit succeeds.
    async fn edit_file(
        &self,
        path: &Path,
        secrets: NewSecrets,
        edit: impl Fn(&Editor) -> Result<()> + Sync,
    ) -> Result<()> {
        let mut accounts = BTreeSet::new();
        let saved = async {
            // The edit is tried first, so that an invalid one fails before the keychain asks for a password.
            edit(&Editor::open(path)?)?;
            for (account, secret) in secrets.0 {
                keychain::store(&account, secret).await?;
                accounts.insert(account);
            }
            let _lock = self.lock().await?;
            let editor = Editor::open(path)?;
            let before = editor.text();
            edit(&editor)?;
            editor.save()?;
            accounts.extend(keychain_accounts(&before));
            Ok(())
        };
        let result = saved.await;
        // The text is searched, because an entry that does not parse must keep its secrets too.
        let lacks = |file: &Path, account: &str| match std::fs::read_to_string(file) {
            Ok(text) => !text.contains(account),
            Err(error) => error.kind() == std::io::ErrorKind::NotFound,
        };
        for account in accounts {
            if lacks(&self.home.settings(), &account) && lacks(&self.home.mcp(), &account) {
                keychain::delete(&account).await;
            }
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
