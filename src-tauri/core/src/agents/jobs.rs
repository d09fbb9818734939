//! Slow work that the user can watch and cancel: one job at a time for each name.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::{Error, Result};

#[derive(Clone, Default)]
pub(crate) struct Jobs(Arc<Mutex<BTreeMap<String, (CancellationToken, Progress)>>>);

#[derive(Debug, Clone, Default, Serialize, TS)]
#[ts(rename = "InstallProgress")]
pub struct Progress {
    /// What is going on, in a few words.
    pub step: String,
    /// Bytes downloaded.
    pub done: u64,
    pub total: Option<u64>,
}

/// The job is over when this is dropped.
pub(crate) struct Job {
    jobs: Jobs,
    name: String,
    pub cancel: CancellationToken,
}

impl Jobs {
    /// `None` if that job is already running.
    pub fn start(&self, name: &str) -> Option<Job> {
        let mut jobs = self.0.lock();
        let cancel = CancellationToken::new();
        if jobs.contains_key(name) {
            return None;
        }
        jobs.insert(name.into(), (cancel.clone(), Progress { step: "Starting".into(), ..Progress::default() }));
        Some(Job { jobs: self.clone(), name: name.into(), cancel })
    }

    pub fn cancel(&self, name: &str) {
        if let Some((cancel, _)) = self.0.lock().get(name) {
            cancel.cancel();
        }
    }

    pub fn progress(&self) -> BTreeMap<String, Progress> {
        self.0.lock().iter().map(|(name, (_, progress))| (name.clone(), progress.clone())).collect()
    }
}

impl Job {
    pub fn report(&self, step: &str, done: u64, total: Option<u64>) {
        if let Some((_, progress)) = self.jobs.0.lock().get_mut(&self.name) {
            *progress = Progress { step: step.into(), done, total };
        }
    }

    /// Drops `work` on a cancel.
    pub async fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancel.run_until_cancelled(work).await.unwrap_or_else(|| Err(cancelled()))
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.jobs.0.lock().remove(&self.name);
    }
}

pub(super) fn cancelled() -> Error {
    Error::Failed("Cancelled.".into())
}
