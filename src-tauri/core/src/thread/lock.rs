//! Which process may write a thread. The OS frees the lock the moment that process dies.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::{Error, Home, Result};

/// Outside a turn the lock is held for one commit, which is worth waiting for.
const ATTEMPTS: u32 = 20;
const PAUSE: Duration = Duration::from_millis(10);

pub(super) struct ThreadLock(File);

impl ThreadLock {
    pub fn path(home: &Home, thread_id: &str) -> PathBuf {
        home.locks().join(thread_id)
    }

    /// `None` if another process has it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let file = crate::store::private_file(path).map_err(|error| Error::io("open", path, error))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::io("lock", path, error)),
        }
    }

    pub async fn take(path: &Path) -> Result<Option<Self>> {
        for _ in 1..ATTEMPTS {
            if let Some(lock) = Self::try_take(path)? {
                return Ok(Some(lock));
            }
            tokio::time::sleep(PAUSE).await;
        }
        Self::try_take(path)
    }
}

impl Drop for ThreadLock {
    /// Closing is not enough while a child that was just forked still has the file open.
    fn drop(&mut self) {
        if let Err(error) = self.0.unlock() {
            tracing::warn!(%error, "a thread's lock was not released");
        }
    }
}
