//! Stored before shown: a thread's changes are committed together, and only then are emitted.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::shared::Services;
use crate::model::{
    AgentUpdate, Batch, Bookmark, Change, EntryChange, EntryId, Page, Reading, SessionInfo, ThreadSnapshot, ThreadState,
};
use crate::store::{ThreadRecord, ThreadRow};
use crate::{Error, Result};

const FIRST_PAGE: u32 = 50;

pub(super) struct Journal {
    services: Arc<Services>,
    /// These two are as last read or written.
    row: ThreadRow,
    session: SessionInfo,
    shown_state: Option<ThreadState>,
    seq: u64,
}

/// The thread as it stands in memory, ahead of the store.
pub(super) struct Commit {
    pub record: ThreadRecord,
    pub batch: Batch,
    pub session: SessionInfo,
    /// What is left of the draft after a message has gone from it.
    pub draft: Option<String>,
    pub ends_turn: bool,
}

pub(super) enum Unsaved {
    /// The row has been changed since we read it, as by a move of its project.
    Overtaken,
    Failed(Error),
}

impl From<Error> for Unsaved {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Journal {
    pub async fn load(services: Arc<Services>, thread_id: String) -> Result<Self> {
        let (row, session) = read(&services, thread_id).await?;
        Ok(Self { services, row, session, shown_state: None, seq: 0 })
    }

    pub fn row(&self) -> &ThreadRow {
        &self.row
    }

    pub fn session(&self) -> &SessionInfo {
        &self.session
    }

    /// Reads the thread again. If it has been changed, this returns the row as it was.
    pub async fn reload(&mut self) -> Result<Option<ThreadRow>> {
        let (row, session) = read(&self.services, self.row.id.clone()).await?;
        let earlier = std::mem::replace(&mut self.row, row);
        if earlier.revision == self.row.revision {
            return Ok(None);
        }
        self.session = session;
        self.shown_state = None;
        // Skipping a number makes the UI read the thread again.
        self.seq += 1;
        Ok(Some(earlier))
    }

    /// Returns the changes to show for it.
    pub async fn commit(&mut self, commit: Commit) -> Result<Vec<Change>, Unsaved> {
        let Commit { record, batch, session, draft, ends_turn } = commit;
        let session = Some(session).filter(|session| *session != self.session);
        if batch.is_empty() && session.is_none() && record == self.row.record && draft.is_none() && !ends_turn {
            return Ok(Vec::new());
        }
        let ThreadRow { key, revision, .. } = self.row;
        let begins_turn = record.open_turn.is_some() && record.open_turn != self.row.record.open_turn;
        let leaves_archive = begins_turn && self.row.archived;
        let written = self.services.store.write(move |db| {
            if !db.threads().save(key, revision, batch.total, &record)? {
                return Ok(None);
            }
            db.entries().save_batch(key, &batch)?;
            if let Some(session) = &session {
                db.threads().set_session_info(key, session)?;
            }
            if let Some(draft) = &draft {
                db.threads().set_draft(key, draft)?;
            }
            if leaves_archive {
                db.threads().set_shelf(key, false, false)?;
            }
            if ends_turn {
                db.entries().join_appends(key)?;
                db.threads().set_unread(key, true)?;
            }
            Ok(Some((batch, record, session)))
        });
        let (batch, record, session) = written.await?.ok_or(Unsaved::Overtaken)?;
        self.row.revision += 1;
        self.row.total = batch.total;
        self.row.record = record;
        self.row.unread |= ends_turn;
        self.row.archived &= !leaves_archive;
        let mut changes: Vec<_> = batch.changes.into_iter().map(Change::from).collect();
        if let Some(session) = session {
            self.session = session.clone();
            changes.push(Change::Session { session });
        }
        Ok(changes)
    }

    /// The state that clients get from a snapshot, so that no batch need tell of it.
    pub fn begin_with(&mut self, state: ThreadState) {
        self.shown_state = Some(state);
    }

    pub fn shown_state(&self) -> Option<&ThreadState> {
        self.shown_state.as_ref()
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { seq: self.seq, total: self.row.total }
    }

    pub fn show(&mut self, mut changes: Vec<Change>, state: ThreadState) {
        if self.shown_state.as_ref() != Some(&state) {
            self.shown_state = Some(state.clone());
            changes.push(Change::State { state: Box::new(state) });
        }
        if changes.is_empty() {
            return;
        }
        self.seq += 1;
        self.services.audience.show(&AgentUpdate { thread_id: self.row.id.clone(), seq: self.seq, changes });
    }

    /// As stored, which is as shown up to its `seq`.
    pub async fn page(&self, range: Range<EntryId>, reading: Reading) -> Result<Page> {
        let key = self.row.key;
        let range = range.start..range.end.min(self.row.total);
        let read = self.services.store.read(move |db| match reading {
            Reading::Whole => Ok((db.entries().range(key, range)?, Vec::new())),
            Reading::Excerpts => db.entries().excerpts(key, range),
        });
        let (entries, cuts) = read.await?;
        Ok(Page { entries, cuts, seq: self.seq })
    }

    /// `state` stands in if none has been shown. Without `from`, it has the last entries.
    pub async fn snapshot(
        &self,
        state: ThreadState,
        from: Option<EntryId>,
        reading: Reading,
    ) -> Result<ThreadSnapshot> {
        let ThreadRow { key, total, .. } = self.row;
        let Page { entries, cuts, .. } =
            self.page(from.unwrap_or(total.saturating_sub(FIRST_PAGE))..total, reading).await?;
        Ok(ThreadSnapshot {
            entries,
            cuts,
            draft: self.services.store.read(move |db| db.threads().draft(key)).await?,
            state: self.shown_state.clone().unwrap_or(state),
            session: self.session.clone(),
            seq: self.seq,
            total,
        })
    }

    /// Tells whether the user is typing in a project that they have prompted in before.
    pub async fn set_draft(&self, text: String) -> Result<bool> {
        let key = self.row.key;
        let cwd = self.row.cwd.clone();
        let saved = self.services.store.write(move |db| {
            db.threads().set_draft(key, &text)?;
            Ok(!text.trim().is_empty() && db.projects().was_prompted_in(&cwd)?)
        });
        saved.await
    }

    pub async fn delete_image(&self, id: String) -> Result<()> {
        let key = self.row.key;
        self.services.store.write(move |db| db.images().delete(key, &id)).await
    }

    pub async fn rename(&mut self, title: String) -> Result<()> {
        let key = self.row.key;
        let stored = self.services.store.write(move |db| db.threads().set_user_title(key, &title).map(|()| title));
        self.row.user_title = Some(stored.await?);
        Ok(())
    }

    pub async fn shelve(&mut self, pinned: bool, archived: bool) -> Result<()> {
        let key = self.row.key;
        self.services.store.write(move |db| db.threads().set_shelf(key, pinned, archived)).await?;
        self.row.pinned = pinned;
        self.row.archived = archived;
        Ok(())
    }

    pub async fn mark_read(&mut self) -> Result<()> {
        let key = self.row.key;
        self.services.store.write(move |db| db.threads().set_unread(key, false)).await?;
        self.row.unread = false;
        Ok(())
    }

    pub async fn delete(&mut self) -> Result<()> {
        let key = self.row.key;
        self.services.store.write(move |db| db.threads().delete(key)).await
    }

    /// For whoever closes the open turn later. An empty file fits even on a full disk.
    pub fn mark_failure(&self) {
        if self.row.record.open_turn.is_some()
            && let Err(error) = crate::os::private_file(&self.failure_mark())
        {
            tracing::warn!(%error, "it was not noted why a turn is left open");
        }
    }

    pub fn take_failure_mark(&self) -> bool {
        std::fs::remove_file(self.failure_mark()).is_ok()
    }

    fn failure_mark(&self) -> PathBuf {
        self.services.home.locks().join(&self.row.id).with_extension("unsaved")
    }
}

async fn read(services: &Services, thread_id: String) -> Result<(ThreadRow, SessionInfo)> {
    let read = services.store.read(move |db| {
        let row = db.threads().get(&thread_id)?;
        let session = db.threads().session_info(row.key)?;
        Ok((row, session))
    });
    read.await
}

impl From<EntryChange> for Change {
    fn from(change: EntryChange) -> Self {
        match change {
            EntryChange::Add(entry) => Self::Add { entry },
            EntryChange::Append(entry_id, text) => Self::Append { entry_id, text },
            EntryChange::Replace(entry) => Self::Replace { entry },
        }
    }
}
