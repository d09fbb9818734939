//! What a failure of SQLite comes from. Its own words, such as "disk I/O error", name no cause.

use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::Error;

/// SQLite's words for `SQLITE_CORRUPT` and `SQLITE_NOTADB`.
pub(super) const SIGNS_OF_DAMAGE: [&str; 3] =
    ["database disk image is malformed", "malformed database schema", "file is not a database"];
const FULL: &str = "database or disk is full";
const SIGNS_OF_DISK_TROUBLE: [&str; 4] =
    [FULL, "disk I/O error", "attempt to write a readonly database", "unable to open database file"];
/// More than SQLite's index of its log needs.
const TRIAL_BYTES: usize = 64 << 10;

pub(super) fn shows_damage(error: &Error) -> bool {
    says_any(error, &SIGNS_OF_DAMAGE)
}

/// The error, as a sentence on the disk if that is the cause.
pub(super) fn blame_disk(database: &Path, error: Error) -> Error {
    if !says_any(&error, &SIGNS_OF_DISK_TROUBLE) {
        return error;
    }
    // A write that did not fit has been rolled back, so there may be some room again.
    let trouble = disk_trouble(database).or_else(|| says_any(&error, &[FULL]).then(|| is_full(database)));
    trouble.map_or(error, Error::Failed)
}

/// Why nothing can be written beside the database, found by trying.
pub(super) fn disk_trouble(database: &Path) -> Option<String> {
    let folder = database.parent()?;
    let trial = tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&[1; TRIAL_BYTES]));
    let folder = folder.display();
    match trial.err()?.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Some(is_full(database)),
        ErrorKind::ReadOnlyFilesystem => Some(format!("The disk that holds {folder} is read-only.")),
        ErrorKind::PermissionDenied => Some(format!("You have no permission to write in {folder}.")),
        _ => None,
    }
}

fn is_full(database: &Path) -> String {
    format!("The disk that holds {} is full.", database.parent().unwrap_or(database).display())
}

fn says_any(error: &Error, signs: &[&str]) -> bool {
    let message = error.to_string();
    signs.iter().any(|sign| message.contains(sign))
}
