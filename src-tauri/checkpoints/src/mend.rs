//! Setting a damaged database aside, and starting anew with the copies in it that are whole.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::disk::if_present;
use crate::error::{Context, Error, Result};
use crate::lease::{Lease, place_of};
use crate::store::{FILE_NAME, Store, decompress};
use crate::version::Hash;

const SET_ASIDE: &str = "checkpoints.damaged.db";

/// What is known of the database in a folder. It is kept in empty files beside it, since it cannot be trusted to say.
pub(crate) struct Marks {
    made: PathBuf,
    damaged: PathBuf,
}

impl Marks {
    pub fn of(folder: &Path) -> Self {
        Self { made: folder.join("made"), damaged: folder.join("damaged") }
    }

    /// SQLite takes an emptied file for a new database.
    pub fn was_made(&self) -> bool {
        self.made.exists()
    }

    pub fn note_made(&self) -> Result<()> {
        if self.was_made() { Ok(()) } else { File::create(&self.made).map(drop).to("create", &self.made) }
    }

    pub fn is_damaged(&self) -> bool {
        self.damaged.exists()
    }

    /// A record reads few of the copies, and would never see what another reader has found.
    pub fn note<T>(&self, result: Result<T>) -> Result<T> {
        if let Err(Error::Damaged(_)) = result {
            // Without the mark, the damage is found again.
            File::create(&self.damaged).ok();
        }
        result
    }
}

/// Returns where the damaged database is kept. `None` if no damage is known, as when another thread has just mended it.
pub fn mend(storage: &Path, project_root: &Path) -> Result<Option<PathBuf>> {
    let root = dunce::canonicalize(project_root).to("open", project_root)?;
    let folder = place_of(storage, &root);
    let marks = Marks::of(&folder);
    if !marks.is_damaged() {
        return Ok(None);
    }
    let _lease = Lease::take(storage, &root)?;
    if !marks.is_damaged() {
        return Ok(None);
    }
    let database = folder.join(FILE_NAME);
    let aside = folder.join(SET_ASIDE);
    if_present(crate::rename(&database, &aside)).to("rename", &database)?;
    for stale in [&database.with_extension("db-journal"), &marks.made, &marks.damaged] {
        if_present(fs::remove_file(stale)).to("delete", stale)?;
    }
    rescue(&aside, &Store::open(&folder)?)?;
    Ok(Some(aside))
}

/// It holds copies of the project's files, which are not kept for ever.
pub(crate) fn clear_set_aside(folder: &Path, age: Duration) -> Result<()> {
    let aside = folder.join(SET_ASIDE);
    let is_old =
        aside.metadata().and_then(|file| file.modified()).is_ok_and(|at| at.elapsed().is_ok_and(|it| it >= age));
    if is_old { fs::remove_file(&aside).to("delete", &aside) } else { Ok(()) }
}

fn rescue(aside: &Path, fresh: &Store) -> Result<()> {
    let batch = fresh.batch();
    let copy = |order: &str| -> Result<()> {
        let damaged = Connection::open_with_flags(aside, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        // This lets a file be read that is shorter than its header says.
        damaged.pragma_update(None, "writable_schema", true)?;
        let mut query = damaged.prepare(&format!("SELECT content FROM objects ORDER BY rowid {order}"))?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            if let Some(content) = row.get::<_, Vec<u8>>(0).ok().and_then(|stored| decompress(&stored).ok()) {
                batch.put(Hash::of(&content), &content)?;
            }
        }
        Ok(())
    };
    // Reading stops at a bad page, so the rest is read from the other end. What neither reaches is lost.
    copy("ASC").or_else(|_| copy("DESC")).ok();
    batch.save()
}
