//! Opening the database, and setting a damaged one aside.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::failure::{SIGNS_OF_DAMAGE, shows_damage};
use super::flusher::{Flusher, flush};
use super::rescue::{log_of, rescue};
use super::schema;
use crate::os::{FileLock, private_file};
use crate::{Error, Result, now};

const WAIT_FOR_OTHER_PROCESS: Duration = Duration::from_secs(30);
/// SQLite's smallest page. It takes an emptied file for a new database.
const SMALLEST_DATABASE: u64 = 512;
/// Writes wait while a full log is folded into the database, so it holds four times SQLite's default.
const LOG_PAGES: u32 = 4000;

pub(super) struct Opened {
    pub writer: Mutex<Connection>,
    /// Reads have a connection of their own, so that opening a thread never waits for a commit.
    pub reader: Mutex<Connection>,
    pub flusher: Flusher,
    /// What to tell the user, if the database was damaged.
    pub damage: Option<String>,
    /// Locked, shared, for as long as the database is open. It is not empty once there has been a database.
    _in_use: File,
}

pub(super) fn open(path: &Path) -> Result<Opened> {
    let unopened = |error| Error::io("open", path, error);
    let named = |error: Error| Error::Failed(format!("{} cannot be used. {error}", path.display()));
    // Switching to WAL does not wait for a busy database, so processes that start together take turns.
    let _turn =
        private_file(&path.with_extension("lock")).and_then(|file| file.lock().map(|()| file)).map_err(unopened)?;
    let in_use = private_file(&path.with_extension("users")).map_err(unopened)?;
    let has_been_used = in_use.metadata().map_err(unopened)?.len() > 0;
    let is_emptied = has_been_used && path.metadata().is_ok_and(|file| file.len() < SMALLEST_DATABASE);
    let prepared = if is_emptied { Err(Error::Failed(SIGNS_OF_DAMAGE[0].into())) } else { prepare(path) };
    let (writer, damage) = match prepared {
        Err(error) if shows_damage(&error) => {
            let aside = set_aside(path).map_err(named)?;
            let mut fresh = prepare(path).map_err(named)?;
            let damage = report(if is_emptied { "emptied" } else { "damaged" }, &aside, &rescue(&aside, &mut fresh));
            (fresh, Some(damage))
        }
        prepared => (prepared.map_err(named)?, None),
    };
    if !has_been_used && let Err(error) = in_use.set_len(1) {
        tracing::warn!(%error, "it was not noted that there is a database");
    }
    in_use.lock_shared().map_err(unopened)?;
    let reader = connect(path).map_err(named)?;
    let log = log_of(path);
    let flusher = Flusher::start(move || flush(&log)).map_err(unopened)?;
    Ok(Opened { writer: writer.into(), reader: reader.into(), flusher, damage, _in_use: in_use })
}

/// For one read on a disk that cannot be written.
pub(super) fn open_to_read(path: &Path) -> Result<Connection> {
    let address = url::Url::from_file_path(path).map_err(|()| Error::io("open", path, "the path is not absolute"))?;
    let open = |parameters: &str, pragmas: &str| -> Result<Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(format!("{address}?{parameters}"), flags)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.execute_batch(pragmas)?;
        if (schema::version(&connection, schema::STEPS)? as usize) < schema::STEPS.len() {
            lend_newer_tables(&connection)?;
        }
        Ok(connection)
    };
    // Sharing a database takes a file for the index of its log. If that cannot be made, no process is writing.
    open("mode=ro", "").or_else(|_| {
        if log_of(path).metadata().is_ok_and(|log| log.len() > 0) {
            open(if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" }, "PRAGMA locking_mode = EXCLUSIVE")
        } else {
            open("immutable=1", "")
        }
    })
}

/// An older format cannot be migrated now. SQLite looks for the tables that it lacks in an attached, empty database.
fn lend_newer_tables(connection: &Connection) -> Result<()> {
    let address = format!("file:/{}?vfs=memdb", crate::new_id());
    let blank = Connection::open(&address)?;
    blank.execute_batch(&schema::STEPS.concat())?;
    connection.execute("ATTACH ?1 AS blank", [address])?;
    // Before either it looks at temporary views, and one of those gives `threads` its newer columns.
    let sql = "SELECT group_concat(', ' || coalesce(dflt_value, 'NULL') || ' AS ' || name, '')
               FROM pragma_table_info('threads', 'blank')
               WHERE name NOT IN (SELECT name FROM pragma_table_info('threads', 'main'))";
    let newer = connection.query_row(sql, [], |row| row.get::<_, Option<String>>(0))?.unwrap_or_default();
    let view = format!("PRAGMA temp_store = MEMORY; CREATE TEMP VIEW threads AS SELECT *{newer} FROM main.threads");
    Ok(connection.execute_batch(&view)?)
}

/// Checking every page would slow every start, so only a start after a sign of damage does it.
pub(super) fn note_damage(path: &Path, error: Error) -> Error {
    if shows_damage(&error) && private_file(&suspicion(path)).is_ok() {
        return Error::Failed(format!(
            "{error} Start Tiller again, after `tiller service stop` if it keeps running, and it rescues what it can."
        ));
    }
    error
}

pub(super) fn is_suspect(path: &Path) -> bool {
    suspicion(path).exists()
}

fn suspicion(path: &Path) -> PathBuf {
    path.with_extension("suspect")
}

fn prepare(path: &Path) -> Result<Connection> {
    if !path.exists() {
        private_file(path).map_err(|error| Error::io("create", path, error))?;
    }
    let mut connection = connect(path)?;
    let suspicion = suspicion(path);
    if suspicion.exists() {
        if connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))? != "ok" {
            return Err(Error::Failed(SIGNS_OF_DAMAGE[0].into()));
        }
        std::fs::remove_file(&suspicion).map_err(|error| Error::io("remove", &suspicion, error))?;
    }
    schema::migrate(&mut connection, path, schema::STEPS)?;
    Ok(connection)
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(WAIT_FOR_OTHER_PROCESS)?;
    connection.set_prepared_statement_cache_capacity(64);
    // With WAL, NORMAL survives any crash of the process; a power cut can cost the last commits but not the file.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")?;
    connection.pragma_update(None, "wal_autocheckpoint", LOG_PAGES)?;
    Ok(connection)
}

/// Renames the database and its log, and returns its new path.
fn set_aside(path: &Path) -> Result<PathBuf> {
    if FileLock::try_take(&path.with_extension("users"))?.is_none() {
        return Err(Error::Failed("It is damaged. Quit every other Tiller, so that it can be set aside.".into()));
    }
    let aside = path.with_extension(format!("damaged-{}.db", now()));
    for extension in ["db-wal", "db-shm", "db"] {
        let from = path.with_extension(extension);
        if from.exists() {
            let renamed = tiller_checkpoints::rename(&from, &aside.with_extension(extension));
            renamed.map_err(|error| Error::io("rename", &from, error))?;
        }
    }
    Ok(aside)
}

fn report(state: &str, aside: &Path, outcome: &str) -> String {
    let damage = format!(
        "Tiller's database was {state}, so a new one was started. The old one is kept as {}; {outcome}.",
        aside.display()
    );
    tracing::error!("{damage}");
    damage
}
