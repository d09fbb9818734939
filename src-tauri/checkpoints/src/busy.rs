//! On Windows a file cannot be renamed or removed while a virus scanner or an indexer has it open.

use std::io;
use std::path::Path;
use std::time::Duration;

const ACCESS_DENIED: i32 = 5;
const SHARING_VIOLATION: i32 = 32;

/// As [`std::fs::rename`], but it waits a little for a file that is busy.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    when_free(|| std::fs::rename(from, to))
}

/// As [`std::fs::remove_dir_all`]. A process that has just been ended may still work in the folder.
pub fn remove_folder(folder: &Path) -> io::Result<()> {
    when_free(|| std::fs::remove_dir_all(folder))
}

/// The pauses add up to two seconds.
pub(crate) fn when_free(change: impl Fn() -> io::Result<()>) -> io::Result<()> {
    for round in 0..11 {
        match change() {
            Err(error) if cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION)) => {
                std::thread::sleep(Duration::from_millis(1 << round));
            }
            ended => return ended,
        }
    }
    change()
}
