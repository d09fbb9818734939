//! Opening the database, and what becomes of a damaged one.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;

use super::salvage::salvage;
use super::schema;
use crate::model::plural;
use crate::os::private_file;
use crate::{Error, Result, now};

const WAIT_FOR_OTHER_PROCESS: Duration = Duration::from_secs(30);
/// SQLite's own words for `SQLITE_CORRUPT` and `SQLITE_NOTADB`.
const SIGNS_OF_DAMAGE: [&str; 3] =
    ["database disk image is malformed", "malformed database schema", "file is not a database"];

pub(super) struct Opened {
    pub writer: Connection,
    pub reader: Connection,
    pub in_use: File,
    pub damage: Option<String>,
}

pub(super) fn open(path: &Path) -> Result<Opened> {
    let unopened = |error| Error::io("open", path, error);
    let named = |error: Error| Error::Failed(format!("{} cannot be used. {error}", path.display()));
    // Switching to WAL does not wait for a busy database, so processes that start together take turns.
    let _turn =
        private_file(&path.with_extension("lock")).and_then(|file| file.lock().map(|()| file)).map_err(unopened)?;
    let in_use = private_file(&path.with_extension("users")).map_err(unopened)?;
    let (writer, damage) = match prepare(path) {
        Err(error) if shows_damage(&error) => {
            let aside = set_aside(path, &in_use).map_err(named)?;
            let mut fresh = prepare(path).map_err(named)?;
            let damage = rescue(&aside, &mut fresh);
            (fresh, Some(damage))
        }
        prepared => (prepared.map_err(named)?, None),
    };
    in_use.lock_shared().map_err(unopened)?;
    Ok(Opened { writer, reader: connect(path).map_err(named)?, in_use, damage })
}

/// Checking every page would slow every start, so only a start after a sign of damage does it.
pub(super) fn note_damage(path: &Path, error: Error) -> Error {
    if shows_damage(&error) && private_file(&suspicion(path)).is_ok() {
        return Error::Failed(format!("{error} Start Tiller again, and it rescues what it can."));
    }
    error
}

fn shows_damage(error: &Error) -> bool {
    SIGNS_OF_DAMAGE.iter().any(|sign| error.to_string().contains(sign))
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
    Ok(connection)
}

/// Renames the database and its log, and returns its new path.
fn set_aside(path: &Path, in_use: &File) -> Result<PathBuf> {
    if in_use.try_lock().is_err() {
        return Err(Error::Failed("It is damaged. Quit every other Tiller, so that it can be set aside.".into()));
    }
    in_use.unlock().map_err(|error| Error::io("unlock", path, error))?;
    let aside = path.with_extension(format!("damaged-{}.db", now()));
    for suffix in ["-wal", "-shm", ""] {
        let [from, to] = [path, &aside].map(|path| {
            let mut name = path.as_os_str().to_owned();
            name.push(suffix);
            PathBuf::from(name)
        });
        if from.exists() {
            std::fs::rename(&from, &to).map_err(|error| Error::io("rename", &from, error))?;
        }
    }
    Ok(aside)
}

/// Returns what to tell the user.
fn rescue(aside: &Path, fresh: &mut Connection) -> String {
    let outcome = match salvage(aside, fresh) {
        Ok((0, _)) => "no thread could be rescued".into(),
        Ok((threads, 0)) => format!("{} could be rescued", plural(threads as usize, "thread")),
        Ok((threads, lost)) => {
            format!("{} could be rescued, but for {}", plural(threads as usize, "thread"), plural(lost, "message"))
        }
        Err(error) => {
            tracing::error!(%error, "nothing was rescued from the damaged database");
            "it could not be read".into()
        }
    };
    let damage = format!(
        "Tiller's database was damaged, so a new one was started. The old one is kept as {}; {outcome}.",
        aside.display()
    );
    tracing::error!("{damage}");
    // Any command may be the first to find it. If stderr is closed, the log has it.
    writeln!(std::io::stderr(), "tiller: {damage}").ok();
    damage
}
