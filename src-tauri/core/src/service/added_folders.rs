//! The folders that a thread works in beside its own.

use std::path::Path;

use crate::store::{Db, ThreadRow};
use crate::thread::Threads;
use crate::{Error, Result, project_path};

/// Each costs two checkpoints in every turn.
const MAX_FOLDERS: usize = 8;

pub(crate) struct AddedFolders {
    threads: Threads,
}

impl AddedFolders {
    pub(super) fn new(threads: Threads) -> Self {
        Self { threads }
    }

    pub async fn thread_add_folder(&self, thread_id: String, path: String) -> Result<bool> {
        let path = project_path(&path)?;
        self.change(thread_id, move |row| {
            let mut folders = row.added_folders.clone();
            if !folders.iter().chain([&row.cwd]).any(|folder| Path::new(&path).starts_with(folder)) {
                folders.retain(|folder| !Path::new(folder).starts_with(&path));
                folders.push(path);
            }
            let too_many = || Error::Usage(format!("A thread can have {MAX_FOLDERS} added folders. Remove one first."));
            (folders.len() <= MAX_FOLDERS).then_some(folders).ok_or_else(too_many)
        })
        .await
    }

    pub async fn thread_remove_folder(&self, thread_id: String, path: String) -> Result<()> {
        self.change(thread_id, move |row| Ok(row.added_folders.iter().filter(|it| **it != path).cloned().collect()))
            .await
            .map(drop)
    }

    async fn change(
        &self,
        thread_id: String,
        change: impl FnOnce(&ThreadRow) -> Result<Vec<String>> + Send + 'static,
    ) -> Result<bool> {
        let store = |db: &Db, row: &ThreadRow| {
            let folders = change(row)?;
            let is_other = folders != row.added_folders;
            is_other.then(|| db.threads().set_added_folders(row.key, &folders)).transpose().map(|_| is_other)
        };
        self.threads.rearrange(&thread_id, store).await
    }
}
