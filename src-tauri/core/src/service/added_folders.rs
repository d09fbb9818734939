//! The folders that a thread works in beside its own.

use std::path::Path;
use std::sync::Arc;

use crate::model::Activity;
use crate::store::ThreadRow;
use crate::thread::{Instruction, Services, Threads};
use crate::{Error, Result, project_path};

/// Each costs two checkpoints in every turn.
const MAX_FOLDERS: usize = 8;

pub(crate) struct AddedFolders {
    services: Arc<Services>,
    threads: Threads,
}

impl AddedFolders {
    pub(super) fn new(services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads }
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
        // It closes a turn that a crash left open, with the folders that the turn had.
        self.threads.instruct(&thread_id, Instruction::CatchUp).await?;
        let id = thread_id.clone();
        let changed = self.services.store.write(move |db| {
            let row = db.threads().get(&id)?;
            let folders = change(&row)?;
            if folders == row.added_folders {
                return Ok(false);
            }
            if row.record.open_turn.is_some() {
                let title = row.summary(Activity::Working).title;
                return Err(Error::Usage(format!(
                    "A turn is running in “{title}”. Change its folders once that has ended."
                )));
            }
            db.threads().set_added_folders(row.key, &folders).map(|()| true)
        });
        let changed = changed.await?;
        self.threads.instruct(&thread_id, Instruction::CatchUp).await.map(|()| changed)
    }
}
