//! The database: compressed objects under their hashes, and the tables that other modules keep beside them.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use flate2::Compression;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::mend::Marks;
use crate::version::Hash;
use crate::{Error, ProjectPath, Result, Version};

pub(crate) const FILE_NAME: &str = "checkpoints.db";

/// `leases` holds the shields of [`Batch::shield`], and has nothing to do with a folder's lease.
const SCHEMA: &str = "
    PRAGMA auto_vacuum = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS objects (hash BLOB NOT NULL UNIQUE, content BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS stat_cache (folder BLOB NOT NULL UNIQUE, tree BLOB NOT NULL, files BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS leases (hash BLOB NOT NULL, is_tree NOT NULL, minute NOT NULL, UNIQUE (hash, is_tree));
    CREATE TABLE IF NOT EXISTS restores (id INTEGER PRIMARY KEY, journal BLOB NOT NULL, recovered BLOB);
    PRAGMA user_version = 1;
    COMMIT;";

/// Bounds both memory and how long other processes wait for the database.
const BATCH_BYTES: usize = 8 << 20;

/// Left free on the disk, so that threads can still be saved and a checkpoint that does not fit can be deleted again.
const RESERVE_BYTES: u64 = 2 << 20;

pub(crate) struct Store {
    database: Mutex<Connection>,
    folder: PathBuf,
    pub marks: Marks,
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        let marks = Marks::of(folder);
        let database = marks.note(connect(&folder.join(FILE_NAME), marks.was_made()))?;
        marks.note_made()?;
        Ok(Self { database: database.into(), folder: folder.into(), marks })
    }

    pub fn database(&self) -> MutexGuard<'_, Connection> {
        locked(&self.database)
    }

    pub fn has(&self, hash: Hash) -> Result<bool> {
        Ok(self.database().prepare_cached("SELECT 1 FROM objects WHERE hash = ?")?.exists([hash.0])?)
    }

    pub fn get(&self, hash: Hash) -> Result<Vec<u8>> {
        self.marks.note(self.read(hash))
    }

    fn read(&self, hash: Hash) -> Result<Vec<u8>> {
        let compressed: Vec<u8> = self
            .database()
            .prepare_cached("SELECT content FROM objects WHERE hash = ?")?
            .query_row([hash.0], |row| row.get(0))
            .optional()?
            .ok_or(Error::Pruned)?;
        let content = decompress(&compressed)?;
        if Hash::of(&content) != hash {
            return Err(Error::damaged("a copy does not match its checksum"));
        }
        Ok(content)
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch { store: self, pending: Mutex::default() }
    }
}

fn connect(path: &Path, was_made: bool) -> Result<Connection> {
    let database = Connection::open(path)?;
    database.busy_timeout(Duration::from_secs(60))?;
    match database.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 if was_made => return Err(Error::damaged("their file was emptied or deleted")),
        0 => database.execute_batch(SCHEMA)?,
        1 => {}
        _ => return Err(Error::Failed("These checkpoints were made by a newer Tiller. Update Tiller.".into())),
    }
    Ok(database)
}

/// Rows are saved in the order they were added, so nothing stored refers to something that is not.
pub(crate) struct Batch<'a> {
    store: &'a Store,
    pending: Mutex<Pending>,
}

#[derive(Default)]
struct Pending {
    rows: Vec<Row>,
    bytes: usize,
    /// The objects that this batch has saved so far, oldest first.
    saved: Vec<Hash>,
}

enum Row {
    Object(Hash, Vec<u8>),
    Stats { folder: ProjectPath, tree: Hash, files: Vec<u8> },
    Shield { hash: Hash, is_tree: bool },
}

impl Batch<'_> {
    pub fn put(&self, hash: Hash, content: &[u8]) -> Result<()> {
        if self.store.has(hash)? {
            return Ok(());
        }
        let compressed = compress(content)?;
        self.add(compressed.len(), Row::Object(hash, compressed))
    }

    pub fn put_stats(&self, folder: ProjectPath, tree: Hash, files: Vec<u8>) -> Result<()> {
        self.add(files.len(), Row::Stats { folder, tree, files })
    }

    /// Stores a version that is handed to the caller.
    pub fn keep(&self, version: Version, content: Option<&[u8]>) -> Result<Version> {
        if let Some(content) = content {
            self.put(version.hash, content)?;
            self.shield(version.hash, false)?;
        }
        Ok(version)
    }

    /// Shields what was just handed out from a prune whose caller has not heard of it yet.
    pub fn shield(&self, hash: Hash, is_tree: bool) -> Result<()> {
        let query = "SELECT 1 FROM leases WHERE hash = ? AND is_tree = ? AND minute >= ?";
        let fresh = self.store.database().prepare_cached(query)?.exists(params![hash.0, is_tree, this_minute()])?;
        if fresh { Ok(()) } else { self.add(0, Row::Shield { hash, is_tree }) }
    }

    pub fn save(&self) -> Result<()> {
        self.write(&mut locked(&self.pending))
    }

    pub fn into_saved(self) -> Vec<Hash> {
        std::mem::take(&mut locked(&self.pending).saved)
    }

    fn add(&self, bytes: usize, row: Row) -> Result<()> {
        let mut pending = locked(&self.pending);
        pending.rows.push(row);
        pending.bytes += bytes;
        if pending.bytes > BATCH_BYTES { self.write(&mut pending) } else { Ok(()) }
    }

    fn write(&self, pending: &mut Pending) -> Result<()> {
        if pending.rows.is_empty() {
            return Ok(());
        }
        // Pages are not filled to the brim.
        let needed = (pending.bytes + pending.bytes / 2) as u64 + RESERVE_BYTES;
        if crate::disk::free_bytes(&self.store.folder).is_some_and(|free| free < needed) {
            return Err(Error::DiskFull);
        }
        let mut database = self.store.database();
        let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let run = |statement, values: &[&dyn rusqlite::ToSql]| transaction.prepare_cached(statement)?.execute(values);
        for row in &pending.rows {
            match row {
                Row::Object(hash, content) => {
                    run("INSERT OR IGNORE INTO objects VALUES (?, ?)", params![hash.0, content])
                }
                Row::Stats { folder, tree, files } => {
                    run("REPLACE INTO stat_cache VALUES (?, ?, ?)", params![folder.bytes(), tree.0, files])
                }
                Row::Shield { hash, is_tree } => {
                    run("REPLACE INTO leases VALUES (?, ?, ?)", params![hash.0, is_tree, this_minute()])
                }
            }?;
        }
        transaction.commit()?;
        let objects =
            pending.rows.drain(..).filter_map(|row| if let Row::Object(hash, _) = row { Some(hash) } else { None });
        pending.saved.extend(objects);
        pending.bytes = 0;
        Ok(())
    }
}

/// Shields count in minutes so that recording an unchanged project seldom has to write.
pub(crate) fn this_minute() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as i64 / 60)
}

pub(crate) fn compress(content: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Compression::fast());
    let compressed = encoder.write_all(content).and_then(|()| encoder.finish());
    compressed.map_err(|error| Error::Failed(format!("A file could not be compressed: {error}.")))
}

pub(crate) fn decompress(compressed: &[u8]) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    flate2::bufread::ZlibDecoder::new(compressed).read_to_end(&mut content).map_err(Error::damaged)?;
    Ok(content)
}

/// A panic leaves nothing half done behind these locks: an open transaction rolls back as it is dropped.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
