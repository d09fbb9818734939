//! A thread's switch for the sandbox, and deciding on what was set aside.

use std::path::PathBuf;

use tiller_sandbox::Guards;
use tokio::task::spawn_blocking;

use crate::client::sandbox::{folders_of, guards};
use crate::model::shown_path;
use crate::thread::{Instruction, Threads, WorkInstruction};
use crate::{Error, Result};

pub(crate) struct Sandboxes {
    threads: Threads,
}

impl Sandboxes {
    pub(super) fn new(threads: Threads) -> Self {
        Self { threads }
    }

    pub async fn thread_set_sandbox(&self, thread_id: String, on: bool) -> Result<()> {
        let set = self.threads.rearrange(&thread_id, move |db, row| {
            (row.sandboxed != on).then(|| db.threads().set_sandboxed(row.key, on)).transpose().map(|set| set.is_some())
        });
        set.await.map(drop)
    }

    pub async fn set_aside_list(&self, thread_id: String) -> Result<Vec<String>> {
        Ok(self.all(&thread_id).await?.into_iter().map(|(shown, _)| shown).collect())
    }

    pub async fn set_aside_decide(&self, thread_id: String, path: String, accept: bool) -> Result<()> {
        // The agent could change it between the user's look and this.
        self.threads.check_folder_at_rest(&thread_id).await?;
        let found = self.all(&thread_id).await?.into_iter().find(|(shown, _)| *shown == path);
        let (_, path) = found.ok_or_else(|| Error::Usage(format!("{path} is no longer set aside.")))?;
        if !accept {
            return spawn_blocking(move || {
                Guards::leave_aside(&path).map_err(|error| Error::io("rename", &path, error))
            })
            .await?;
        }
        self.threads.instruct(&thread_id, Instruction::Work(WorkInstruction::PutInPlace(path))).await
    }

    /// Each by the path that it had, as shown and whole.
    async fn all(&self, thread_id: &str) -> Result<Vec<(String, PathBuf)>> {
        let workplace = self.threads.row(thread_id).await?.workplace();
        let list = move || {
            let found = guards().protected_in(&folders_of(&workplace)).set_aside;
            found.into_iter().map(|path| (shown_path(&path, workplace.cwd.as_ref()), path)).collect()
        };
        Ok(spawn_blocking(list).await?)
    }
}
