//! Which process may write a thread.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::os::FileLock;
use crate::{Error, Home, Result};

/// Outside a turn the lock is held for one commit, which is worth waiting for.
const ATTEMPTS: u32 = 20;
const PAUSE: Duration = Duration::from_millis(10);

pub(super) struct ThreadLock {
    _lock: FileLock,
}

impl ThreadLock {
    pub fn path(home: &Home, thread_id: &str) -> PathBuf {
        home.locks().join(thread_id)
    }

    /// `None` if another process has it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        Ok(FileLock::try_take(path)?.map(|_lock| Self { _lock }))
    }

    pub fn is_held(home: &Home, thread_id: &str) -> Result<bool> {
        Ok(Self::try_take(&Self::path(home, thread_id))?.is_none())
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

pub(super) fn busy_elsewhere() -> Error {
    Error::Failed(
        "Another Tiller process is running a turn in this thread. Wait for it to end, or stop it there.".into(),
    )
}
