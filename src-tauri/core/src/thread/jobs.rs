//! Work that a part of a thread has running outside the loop. Results are plain data, and dropping the set drops them.

use futures::StreamExt;
use futures::stream::FuturesOrdered;
use tokio::task::{AbortHandle, JoinHandle, JoinSet};

use crate::Result;

pub(super) struct Jobs<T> {
    /// In order, so that questions come up as the agent asked them.
    disk: FuturesOrdered<JoinHandle<T>>,
    waits: JoinSet<T>,
}

impl<T> Default for Jobs<T> {
    fn default() -> Self {
        Self { disk: FuturesOrdered::new(), waits: JoinSet::new() }
    }
}

impl<T: Send + 'static> Jobs<T> {
    /// For disk work. It is short, and a turn ends only after it.
    pub fn run(&mut self, work: impl FnOnce() -> T + Send + 'static) {
        self.disk.push_back(tokio::task::spawn_blocking(work));
    }

    /// For what has no deadline. The result may still come after an abort that was too late.
    pub fn wait(&mut self, work: impl Future<Output = T> + Send + 'static) -> AbortHandle {
        self.waits.spawn(work)
    }

    pub fn has_disk_work(&self) -> bool {
        !self.disk.is_empty()
    }

    /// No result of what was running will come.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// With nothing running it waits for ever. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<T> {
        loop {
            let done = tokio::select! {
                Some(done) = self.disk.next() => done,
                Some(done) = self.waits.join_next() => done,
                else => std::future::pending().await,
            };
            if !done.as_ref().is_err_and(|error| error.is_cancelled()) {
                return Ok(done?);
            }
        }
    }
}
