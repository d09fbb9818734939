//! SQLite holds everything that must outlive the process. Several Tiller processes may share it.

mod entries;
mod memory;
mod projects;
pub(crate) mod review;
mod schema;
mod threads;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use memory::*;
use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};
pub(crate) use threads::{ThreadKey, ThreadRecord, ThreadRow};

use crate::{Error, Result};

const WAIT_FOR_OTHER_PROCESS: Duration = Duration::from_secs(30);

/// Reads have a connection of their own, so that opening a thread never waits for a commit.
pub(crate) struct Store {
    writer: Arc<Mutex<Connection>>,
    reader: Arc<Mutex<Connection>>,
}

/// One transaction.
pub(crate) struct Db<'a>(&'a Connection);

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let named = |error: Error| Error::Failed(format!("{} cannot be used. {error}", path.display()));
        // Switching to WAL does not wait for a busy database, so processes that start together take turns.
        let _turn = private_file(&path.with_extension("lock"))
            .and_then(|file| file.lock().map(|()| file))
            .and_then(|turn| if path.exists() { Ok(turn) } else { private_file(path).map(|_| turn) })
            .map_err(|error| Error::io("open", path, error))?;
        let mut writer = connect(path).map_err(named)?;
        schema::migrate(&mut writer).map_err(named)?;
        Ok(Self { writer: Arc::new(Mutex::new(writer)), reader: Arc::new(Mutex::new(connect(path).map_err(named)?)) })
    }

    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        transact(self.reader.clone(), TransactionBehavior::Deferred, work).await
    }

    pub async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        transact(self.writer.clone(), TransactionBehavior::Immediate, work).await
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

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(WAIT_FOR_OTHER_PROCESS)?;
    connection.set_prepared_statement_cache_capacity(64);
    // With WAL, NORMAL survives any crash of the process; a power cut can cost the last commits but not the file.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")?;
    Ok(connection)
}

pub(crate) fn private_file(path: &Path) -> std::io::Result<std::fs::File> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false).write(true).open(path)
}

fn json_column<T: serde::de::DeserializeOwned>(row: &rusqlite::Row, column: &str) -> rusqlite::Result<T> {
    let value = row.get_ref(column)?;
    serde_json::from_str(value.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, value.data_type(), error.into()))
}
