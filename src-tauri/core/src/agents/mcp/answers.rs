//! What the user has answered for `${input:…}`. The answers are in the keychain; a file here says under which accounts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::{McpFile, keychain, load_json, save_json};
use crate::os::FileLock;
use crate::{Home, Result};

/// By the path of the file that asks, and the input's id.
type Index = BTreeMap<PathBuf, BTreeMap<String, Answer>>;

#[derive(Serialize, Deserialize)]
struct Answer {
    account: String,
    /// The servers that it was given for.
    recipients: BTreeSet<String>,
}

#[derive(Clone)]
pub(super) struct Answers {
    home: Home,
}

impl Answers {
    pub fn new(home: Home) -> Self {
        Self { home }
    }

    /// Tells the file at `path` where its answers are. Others write a project's file, so an answer does not hold for
    /// a server that they have added or pointed elsewhere since.
    pub fn fill_in(&self, path: &Path, file: &mut McpFile) {
        let is_own = path == self.home.mcp();
        let answers = self.index().remove(path).unwrap_or_default().into_iter();
        let valid = answers.filter(|(id, answer)| is_own || recipients(file, id).is_subset(&answer.recipients));
        let accounts = valid.map(|(id, answer)| (id, answer.account)).collect();
        file.set_accounts(&accounts);
    }

    /// It changes with each answer for these files.
    pub fn fingerprint(&self, paths: &[PathBuf]) -> String {
        let index = self.index();
        paths.iter().filter_map(|path| index.get(path)).flatten().map(|(_, answer)| answer.account.as_str()).collect()
    }

    /// `lock` is awaited only once the keychain has taken the text, for which it may want a password.
    pub async fn keep(
        &self,
        (path, file): (&Path, &McpFile),
        id: &str,
        text: String,
        lock: impl Future<Output = Result<FileLock>>,
    ) -> Result<()> {
        let account = crate::new_id();
        keychain::store(&account, text).await?;
        let answer = Answer { account: account.clone(), recipients: recipients(file, id) };
        let replaced = lock.await.and_then(|_lock| {
            let mut index = self.index();
            let replaced = index.entry(path.into()).or_default().insert(id.into(), answer);
            save_json(&self.home.mcp_answers(), &index).map(|()| replaced)
        });
        match &replaced {
            Ok(None) => {}
            Ok(Some(old)) => keychain::delete(&old.account).await,
            Err(_) => keychain::delete(&account).await,
        }
        replaced.map(drop)
    }

    pub async fn forget(&self, path: &Path, is_meant: impl Fn(&str) -> bool, lock: FileLock) -> Result<()> {
        let mut index = self.index();
        let answers = index.remove(path).unwrap_or_default();
        let (forgotten, kept): (BTreeMap<_, _>, _) = answers.into_iter().partition(|(id, _)| is_meant(id));
        if forgotten.is_empty() {
            return Ok(());
        }
        index.extend((!kept.is_empty()).then(|| (path.into(), kept)));
        save_json(&self.home.mcp_answers(), &index)?;
        drop(lock);
        for answer in forgotten.values() {
            keychain::delete(&answer.account).await;
        }
        Ok(())
    }

    fn index(&self) -> Index {
        load_json(&self.home.mcp_answers()).unwrap_or_default()
    }
}

fn recipients(file: &McpFile, id: &str) -> BTreeSet<String> {
    file.users_of(id).map(|entry| format!("{} {}", entry.name, entry.outline())).collect()
}
