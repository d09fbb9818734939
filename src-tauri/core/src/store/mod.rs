//! SQLite holds everything that must outlive the process. Several Tiller processes may share it.

mod bulletins;
mod column;
mod entries;
mod images;
mod opening;
mod preferences;
mod projects;
pub(crate) mod review;
mod rules;
mod salvage;
mod schema;
mod search;
mod threads;
mod unsent;
mod worktrees;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};
pub(crate) use search::{Among, Candidate, Indexed};
pub(crate) use threads::{ThreadKey, ThreadRecord, ThreadRow};
pub(crate) use worktrees::Worktree;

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

/// One transaction. Each group of tables has its queries in a type of its own.
pub(crate) struct Db<'a>(&'a Connection);

impl Db<'_> {
    pub fn threads(&self) -> threads::ThreadTable<'_> {
        threads::ThreadTable(self.0)
    }

    pub fn entries(&self) -> entries::EntryTable<'_> {
        entries::EntryTable(self.0)
    }

    pub fn images(&self) -> images::ImageTable<'_> {
        images::ImageTable(self.0)
    }

    pub fn unsent(&self) -> unsent::UnsentTable<'_> {
        unsent::UnsentTable(self.0)
    }

    pub fn projects(&self) -> projects::ProjectTable<'_> {
        projects::ProjectTable(self.0)
    }

    pub fn worktrees(&self) -> worktrees::WorktreeTable<'_> {
        worktrees::WorktreeTable(self.0)
    }

    pub fn preferences(&self) -> preferences::PreferenceTable<'_> {
        preferences::PreferenceTable(self.0)
    }

    pub fn rules(&self) -> rules::RuleTable<'_> {
        rules::RuleTable(self.0)
    }

    pub fn search(&self) -> search::SearchIndex<'_> {
        search::SearchIndex(self.0)
    }

    pub fn bulletins(&self) -> bulletins::BulletinTable<'_> {
        bulletins::BulletinTable(self.0)
    }

    pub fn review(&self) -> review::ReviewTables<'_> {
        review::ReviewTables(self.0)
    }
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let opening::Opened { writer, reader, in_use, damage } = opening::open(path)?;
        Ok(Self {
            path: path.into(),
            writer: Arc::new(Mutex::new(writer)),
            reader: Arc::new(Mutex::new(reader)),
            _in_use: in_use,
            damage,
        })
    }

    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        let result = transact(self.reader.clone(), TransactionBehavior::Deferred, work).await;
        result.map_err(|error| opening::note_damage(&self.path, error))
    }

    pub async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        let result = transact(self.writer.clone(), TransactionBehavior::Immediate, work).await;
        result.map_err(|error| opening::note_damage(&self.path, error))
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

impl From<rusqlite::Error> for crate::Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Failed(format!("Tiller's database failed: {error}."))
    }
}
