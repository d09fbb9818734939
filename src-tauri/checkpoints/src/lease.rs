//! The right to write in a folder. It is a file lock, so it holds between threads as it does between processes.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::disk;
use crate::error::{Context, Result};
use crate::progress::Progress;
use crate::version::Hash;
use crate::writer::Writer;

const TRY_EVERY: Duration = Duration::from_millis(5);

/// While one is held, nothing else of Tiller's writes in the folder or records it.
pub struct Lease {
    _lock: Lock,
}

impl Lease {
    /// Waits for whoever has it. The holder must not use that folder's checkpoints, which would wait for it in turn.
    pub fn take(storage: &Path, real_root: &Path) -> Result<Self> {
        let place = place_of(storage, real_root);
        disk::create_private_folder(&place).to("create", storage)?;
        let lock = Lock::open(&place)?;
        lock.0.lock().to("lock", &place)?;
        Ok(Self { _lock: lock })
    }

    /// `staged` is a free name beside `real`.
    pub fn writer<'a>(&'a self, real: &'a Path, staged: &'a Path) -> Writer<'a> {
        Writer::new(real, staged)
    }
}

/// Keeps writers out while the folder is read. Any number can be held at once.
pub(crate) struct Reading {
    _lock: Lock,
}

impl Reading {
    pub fn begin(place: &Path, progress: Option<&Progress>) -> Result<Self> {
        let lock = Lock::open(place)?;
        let Some(progress) = progress else {
            lock.0.lock_shared().to("lock", place)?;
            return Ok(Self { _lock: lock });
        };
        // A blocking wait could not be cancelled.
        loop {
            progress.check()?;
            match lock.0.try_lock_shared() {
                Ok(()) => return Ok(Self { _lock: lock }),
                Err(TryLockError::WouldBlock) => std::thread::sleep(TRY_EVERY),
                Err(TryLockError::Error(error)) => return Err(error).to("lock", place),
            }
        }
    }
}

struct Lock(File);

impl Lock {
    /// Each holder opens the file anew, since a lock belongs to an open file and not to a thread.
    fn open(place: &Path) -> Result<Self> {
        let path = place.join("lock");
        File::options().read(true).write(true).create(true).truncate(false).open(&path).to("open", &path).map(Self)
    }
}

impl Drop for Lock {
    /// Closing alone keeps the lock while a child that was just forked has the file open. If this fails, that is all.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

/// Where in `storage` a folder's lock and checkpoints are.
pub(crate) fn place_of(storage: &Path, real_root: &Path) -> PathBuf {
    storage.join(&Hash::of(real_root.as_os_str().as_encoded_bytes()).to_string()[..32])
}
