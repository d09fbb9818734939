//! SQLite holds everything that must outlive the process.

mod authorship;
mod bulletins;
mod column;
mod entries;
mod failure;
#[cfg(test)]
mod first_release;
mod flusher;
mod images;
mod opening;
mod preferences;
mod projects;
mod races;
mod rescue;
pub(crate) mod review;
mod room;
mod rules;
mod salvage;
mod schema;
mod search;
mod texts;
mod threads;
mod unsent;
mod worktrees;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use authorship::{LineNote, NotedFile};
use rusqlite::{Connection, TransactionBehavior};
pub(crate) use search::{Among, Candidate, Indexed};
pub(crate) use threads::{ThreadKey, ThreadRecord, ThreadRow};
pub(crate) use worktrees::Worktree;

use self::opening::Opened;
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct Store(Arc<Database>);

struct Database {
    path: PathBuf,
    /// Empty for as long as the disk has not let the database be opened for writing.
    opened: OnceLock<Opened>,
    written: tokio::sync::Notify,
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

    pub fn races(&self) -> races::RaceTable<'_> {
        races::RaceTable(self.0)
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

    pub fn authorship(&self) -> authorship::AuthorshipTables<'_> {
        authorship::AuthorshipTables(self.0)
    }

    pub fn review(&self) -> review::ReviewTables<'_> {
        review::ReviewTables(self.0)
    }
}

impl Store {
    /// On a full or read-only disk the store can still be read, and each write tries the disk again.
    pub fn open(path: &Path) -> Result<Self> {
        let database = Database { path: path.into(), opened: OnceLock::new(), written: Default::default() };
        if let Err(error) = database.opened() {
            let is_readable = || opening::open_to_read(path).is_ok_and(|it| Db(&it).projects().list().is_ok());
            if opening::is_suspect(path) || !is_readable() {
                return Err(error);
            }
            tracing::warn!(%error, "the database can only be read");
        }
        Ok(Self(Arc::new(database)))
    }

    /// What the user must know at the start: that a damaged database was set aside, or that nothing can be saved.
    pub async fn warning(&self) -> Result<Option<String>> {
        let unsaved =
            |why| format!("{why} You can read your threads, but nothing can be saved until that is put right.");
        self.run(move |database| {
            Ok(match database.opened() {
                Ok(opened) => opened.damage.clone().or_else(|| failure::disk_trouble(&database.path).map(unsaved)),
                Err(error) => Some(unsaved(error.to_string())),
            })
        })
        .await
    }

    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        self.run(|database| match database.opened.get() {
            Some(opened) => transact(&mut opened.reader.lock(), TransactionBehavior::Deferred, work),
            None => transact(&mut opening::open_to_read(&database.path)?, TransactionBehavior::Deferred, work),
        })
        .await
    }

    pub async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        self.run(|database| {
            let opened = database.opened()?;
            let result = transact(&mut opened.writer.lock(), TransactionBehavior::Immediate, work);
            opened.flusher.note_write();
            database.written.notify_one();
            result
        })
        .await
    }

    /// Returns once there has been a write since it last returned. It serves one listener.
    pub async fn written(&self) {
        self.0.written.notified().await;
    }

    /// That a damaged database was set aside at this start.
    pub fn damage(&self) -> Option<String> {
        self.0.opened.get()?.damage.clone()
    }

    /// A sign of damage has been seen, which the next start looks into.
    pub fn is_suspect(&self) -> bool {
        opening::is_suspect(&self.0.path)
    }

    /// Folds the log into the database, which is then one file. Nothing can be read or written after it.
    pub async fn close(&self) -> Result<()> {
        self.run(|database| {
            for connection in database.opened.get().into_iter().flat_map(|opened| [&opened.reader, &opened.writer]) {
                // Indexing may have it, which the next start can do again.
                let busy = || Error::Failed("The database is busy.".into());
                *connection.try_lock_for(Duration::from_secs(1)).ok_or_else(busy)? = Connection::open_in_memory()?;
            }
            Ok(())
        })
        .await
    }

    /// Shrinks the file by what has been deleted.
    pub async fn give_room_back(&self) -> Result<()> {
        self.run(|database| room::give_back(&database.opened()?.writer.lock())).await
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce(&Database) -> Result<T> + Send + 'static) -> Result<T> {
        let database = self.0.clone();
        let explain = |path: &Path, error| opening::note_damage(path, failure::blame_disk(path, error));
        tokio::task::spawn_blocking(move || work(&database).map_err(|error| explain(&database.path, error))).await?
    }
}

impl Database {
    fn opened(&self) -> Result<&Opened> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        let opened = opening::open(&self.path).map_err(|error| failure::blame_disk(&self.path, error))?;
        Ok(self.opened.get_or_init(|| opened))
    }
}

fn transact<T>(
    connection: &mut Connection,
    behavior: TransactionBehavior,
    work: impl FnOnce(&Db) -> Result<T>,
) -> Result<T> {
    let transaction = connection.transaction_with_behavior(behavior)?;
    let value = work(&Db(&transaction))?;
    transaction.commit()?;
    Ok(value)
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Failed(format!("Tiller's database failed: {error}."))
    }
}
