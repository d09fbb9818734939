//! What a kept thread has brought into the project, and taking that out again.

use std::sync::Arc;

use crate::changes::Scope;
use crate::model::EntryId;
use crate::service::changes::{Changes, Pick};
use crate::service::reverts::{RevertStatus, Reverts};
use crate::store::ThreadRow;
use crate::thread::Services;
use crate::{Error, Result};

pub(in crate::service) struct Kept {
    services: Arc<Services>,
    changes: Changes,
    reverts: Reverts,
}

impl Kept {
    pub fn new(services: Arc<Services>, changes: Changes, reverts: Reverts) -> Self {
        Self { services, changes, reverts }
    }

    /// Whether the user has undone all that it brought, as the thread's own Undo does.
    pub(super) async fn is_undone(&self, thread: &ThreadRow) -> Result<bool> {
        let arrivals = self.arrivals(thread).await?;
        for entry_id in &arrivals {
            if !self.standing(thread, *entry_id).await?.is_empty() {
                return Ok(false);
            }
        }
        Ok(!arrivals.is_empty())
    }

    /// Edits made since stay. It stops before a step that would cost one.
    pub(super) async fn undo(&self, thread: &ThreadRow) -> Result<()> {
        for entry_id in self.arrivals(thread).await?.into_iter().rev() {
            let (scope, files) = (Scope::Entry { entry_id }, self.standing(thread, entry_id).await?);
            if files.is_empty() {
                continue;
            }
            let outcomes = self.reverts.changes_preview(thread.id.clone(), scope, files.clone()).await?;
            if let Some(stuck) =
                outcomes.iter().find(|it| matches!(it.status, RevertStatus::Conflict | RevertStatus::Left))
            {
                return Err(Error::Usage(format!(
                    "What you kept cannot be taken out, since {} has changed in the same place. Open the kept \
                     thread, {}, and choose Undo there to settle that.",
                    stuck.path, thread.id
                )));
            }
            self.reverts.changes_revert(thread.id.clone(), scope, files).await?;
        }
        Ok(())
    }

    /// The entries with which it brought changes back.
    async fn arrivals(&self, thread: &ThreadRow) -> Result<Vec<EntryId>> {
        let key = thread.key;
        let steps = self.services.store.read(move |db| db.review().steps(key)).await?.into_iter();
        Ok(steps.filter(|(_, step)| step.folder.is_some() && step.of.is_empty()).map(|(entry, _)| entry).collect())
    }

    async fn standing(&self, thread: &ThreadRow, entry_id: EntryId) -> Result<Vec<Pick>> {
        let files = self.changes.changes_list(thread.id.clone(), Scope::Entry { entry_id }).await?.into_iter();
        let standing = files.filter(|file| !file.is_reverted());
        Ok(standing.map(|file| Pick { id: file.id, path: file.path, hunks: None, overwrite: None }).collect())
    }
}
