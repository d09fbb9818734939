//! Getting at the pages of a damaged database, which SQLite refuses to read without the start of the file.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::salvage::{Salvaged, salvage};
use super::schema;
use crate::model::plural;
use crate::{Error, Result};

const HEADER_BYTES: usize = 100;
const PAGE_BYTES: usize = 4096;
/// In the header: the size in pages and the list of free pages. With zeros, SQLite goes by the size of the file.
const EXTENT: std::ops::Range<usize> = 28..40;

pub(super) fn log_of(database: &Path) -> PathBuf {
    database.with_extension("db-wal")
}

/// Returns how it went, as the end of a sentence.
pub(super) fn rescue(damaged: &Path, fresh: &mut Connection) -> String {
    match best_effort(damaged, fresh) {
        Ok(Salvaged { threads: 0, .. }) => "no thread could be rescued".into(),
        Ok(Salvaged { threads, lost_entries: 0 }) => format!("{} could be rescued", plural(threads, "thread")),
        Ok(Salvaged { threads, lost_entries }) => {
            format!("{} could be rescued, but for {}", plural(threads, "thread"), plural(lost_entries, "message"))
        }
        Err(error) => {
            tracing::error!(%error, "nothing was rescued from the damaged database");
            "it could not be read".into()
        }
    }
}

fn best_effort(damaged: &Path, fresh: &mut Connection) -> Result<Salvaged> {
    let is_done = |outcome: &Result<Salvaged>| outcome.as_ref().is_ok_and(|salvaged| salvaged.threads > 0);
    // SQLite would delete the log of an empty file.
    let is_whole_page = damaged.metadata().is_ok_and(|file| file.len() >= PAGE_BYTES as u64);
    let mut outcome = if is_whole_page { salvage(damaged, fresh) } else { Ok(Salvaged::default()) };
    // Every database of Tiller's begins alike. Its first page, which lists the tables, fits unless they have moved.
    for length in [HEADER_BYTES, PAGE_BYTES] {
        if is_done(&outcome) {
            break;
        }
        let folder = damaged.parent().unwrap_or(damaged);
        let scratch = tempfile::tempdir_in(folder).map_err(|error| Error::io("write in", folder, error))?;
        let start = first_page(&scratch.path().join("blank.db"))?;
        let mended = scratch.path().join("mended.db");
        copy_with_start(damaged, &mended, &start[..length]).map_err(|error| Error::io("copy", damaged, error))?;
        outcome = salvage(&mended, fresh);
    }
    outcome
}

/// Of a new database, which is made at `path`.
fn first_page(path: &Path) -> Result<[u8; PAGE_BYTES]> {
    schema::migrate(&mut Connection::open(path)?, path, schema::STEPS)?;
    let mut page = [0; PAGE_BYTES];
    File::open(path).and_then(|mut file| file.read_exact(&mut page)).map_err(|error| Error::io("read", path, error))?;
    page[EXTENT].fill(0);
    Ok(page)
}

fn copy_with_start(from: &Path, to: &Path, start: &[u8]) -> io::Result<()> {
    std::fs::copy(from, to)?;
    if log_of(from).exists() {
        std::fs::copy(log_of(from), log_of(to))?;
    }
    File::options().write(true).open(to)?.write_all(start)
}
