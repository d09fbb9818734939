//! A lock that Tiller's processes share. The OS frees it the moment its holder dies.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

pub(crate) struct FileLock(File);

impl FileLock {
    /// `None` if another has it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::io("lock", path, error)),
        }
    }

    pub async fn wait_for(path: PathBuf) -> Result<Self> {
        let take = move || {
            let file = open(&path)?;
            file.lock().map_err(|error| Error::io("lock", &path, error))?;
            Ok(Self(file))
        };
        tokio::task::spawn_blocking(take).await?
    }
}

impl Drop for FileLock {
    /// Closing is not enough while a child that was just forked still has the file open.
    fn drop(&mut self) {
        if let Err(error) = self.0.unlock() {
            tracing::warn!(%error, "a lock was not released");
        }
    }
}

/// For writing, since Windows cannot lock a file that is open only to append. On a read-only disk, reading will do.
fn open(path: &Path) -> Result<File> {
    crate::os::private_file(path)
        .or_else(|error| File::open(path).map_err(|_| error))
        .map_err(|error| Error::io("open", path, error))
}
