//! SQLite holds everything that must outlive the process. Several Tiller processes may share it.

mod entries;
mod memory;
mod news;
mod opening;
mod preferences;
mod projects;
pub(crate) mod review;
mod salvage;
mod schema;
mod search;
mod threads;

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
pub(crate) use projects::Worktree;
use rusqlite::{Connection, TransactionBehavior};
pub(crate) use search::{Candidate, Indexed};
pub(crate) use threads::{ThreadKey, ThreadRecord, ThreadRow};

use crate::Result;

pub(crate) struct Store {
    path: PathBuf,
    writer: Arc<Mutex<Connection>>,
    /// Reads have a connection of their own, so that opening a thread never waits for a commit.
    reader: Arc<Mutex<Connection>>,
    /// Locked, shared, for as long as the database is open.
    _in_use: std::fs::File,
    /// What to tell the user, if opening found the database damaged.
    pub damage: Option<String>,
}

/// One transaction.
pub(crate) struct Db<'a>(&'a Connection);

impl Store {
    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        let result = transact(self.reader.clone(), TransactionBehavior::Deferred, work).await;
        result.map_err(|error| self.note_damage(error))
    }

    pub async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        let result = transact(self.writer.clone(), TransactionBehavior::Immediate, work).await;
        result.map_err(|error| self.note_damage(error))
    }
}

async fn transact<T: Send + 'static>(
    connection: Arc<Mutex<Connection>>,
    behavior: TransactionBehavior,
    work: impl FnOnce(&Db) -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(move || {
        let mut connection = connection.lock();
        let transaction = connection.transaction_with_behavior(behavior)?;
        let value = work(&Db(&transaction))?;
        transaction.commit()?;
        Ok(value)
    })
    .await?
}

fn json_column<T: serde::de::DeserializeOwned>(row: &rusqlite::Row, column: &str) -> rusqlite::Result<T> {
    let value = row.get_ref(column)?;
    serde_json::from_str(value.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, value.data_type(), error.into()))
}

impl From<rusqlite::Error> for crate::Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Failed(format!("Tiller's database failed: {error}."))
    }
}
