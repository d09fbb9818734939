//! Stored before shown: a thread's changes gather here, are committed together, and only then are emitted.

use std::path::PathBuf;
use std::sync::Arc;

use super::Services;
use super::lock::ThreadLock;
use crate::model::{AgentUpdate, Batch, Change, EntryChange, SessionInfo, ThreadState};
use crate::store::{ThreadRecord, ThreadRow};
use crate::{Error, Result};

pub(super) struct Journal {
    services: Arc<Services>,
    /// The thread as last read or written.
    pub stored: ThreadRow,
    /// These three run ahead of the store until the next commit.
    pub record: ThreadRecord,
    pub batch: Batch,
    pub session: SessionInfo,
    pub also: Also,
    pub shown_session: SessionInfo,
    pub shown_state: Option<ThreadState>,
    pub seq: u64,
    /// Held for as long as this process drives a turn.
    pub lock: Option<ThreadLock>,
}

/// What else the next commit does.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Also {
    pub clear_draft: bool,
    pub end_turn: bool,
}

pub(super) enum Unsaved {
    /// Another process has the thread, or has changed it since we read it.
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
        let read = services.store.read(move |db| {
            let stored = db.threads().get(&thread_id)?;
            Ok((db.threads().session_info(stored.key)?, stored))
        });
        let (session, stored) = read.await?;
        Ok(Self {
            record: stored.record.clone(),
            batch: Batch::after(stored.total),
            shown_session: session.clone(),
            also: Also::default(),
            shown_state: None,
            seq: 0,
            lock: None,
            services,
            stored,
            session,
        })
    }

    pub fn lock_path(&self) -> PathBuf {
        ThreadLock::path(&self.services.home, &self.stored.id)
    }

    /// Takes on what another process stored. Skipping a number makes the UI read the thread again.
    pub fn adopt(&mut self, fresh: Self) {
        *self = Self { seq: self.seq + 1, lock: self.lock.take(), ..fresh };
    }

    /// Forgets what could not be stored.
    pub fn discard(&mut self) {
        self.record = self.stored.record.clone();
        self.batch = Batch::after(self.stored.total);
        self.session = self.shown_session.clone();
        self.also = Also::default();
        self.lock = None;
    }

    /// Stores what has gathered, and returns the changes to show for it.
    pub async fn commit(&mut self) -> Result<Vec<Change>, Unsaved> {
        let session = (self.session != self.shown_session).then(|| self.session.clone());
        if self.batch.is_empty()
            && session.is_none()
            && self.record == self.stored.record
            && self.also == Also::default()
        {
            return Ok(Vec::new());
        }
        let _just_for_now = match self.lock {
            Some(_) => None,
            None => Some(ThreadLock::take(&self.lock_path()).await?.ok_or(Unsaved::Overtaken)?),
        };
        let (key, revision, record) = (self.stored.key, self.stored.revision, self.record.clone());
        let (batch, also) = (self.batch.take(), std::mem::take(&mut self.also));
        let ends_turn = also.end_turn;
        let written = self.services.store.write(move |db| {
            if !db.threads().save(key, revision, batch.total, &record)? {
                return Ok(None);
            }
            db.entries().save_batch(key, &batch)?;
            if let Some(session) = &session {
                db.threads().set_session_info(key, session)?;
            }
            if also.clear_draft {
                db.threads().set_draft(key, "")?;
            }
            if also.end_turn {
                db.entries().join_appends(key)?;
                db.threads().set_unread(key, true)?;
            }
            Ok(Some((batch, record, session)))
        });
        let (batch, record, session) = written.await?.ok_or(Unsaved::Overtaken)?;
        (self.stored.revision, self.stored.total, self.stored.record) = (revision + 1, batch.total, record);
        self.stored.unread |= ends_turn;
        let mut changes: Vec<_> = batch.changes.into_iter().map(Change::from).collect();
        if let Some(session) = session {
            self.shown_session = session.clone();
            changes.push(Change::Session { session });
        }
        Ok(changes)
    }

    pub async fn show(&mut self, mut changes: Vec<Change>, state: ThreadState) {
        if self.shown_state.as_ref() != Some(&state) {
            self.shown_state = Some(state.clone());
            changes.push(Change::State { state: Box::new(state) });
        }
        if changes.is_empty() {
            return;
        }
        self.seq += 1;
        let update = AgentUpdate { thread_id: self.stored.id.clone(), seq: self.seq, changes };
        let services = self.services.clone();
        if let Err(error) = tokio::task::spawn_blocking(move || (services.on_update)(update)).await {
            tracing::error!(%error, "a batch was stored but not shown");
        }
    }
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
