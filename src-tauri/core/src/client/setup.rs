//! The setup commands that run in worktrees. They take no permit, since the user has trusted them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::pty::Pty;
use super::sandbox::Surroundings;
use super::users_own::script_terminal;
use crate::model::Notice;
use crate::{Error, Result};

/// The latest in each folder.
#[derive(Default)]
pub(crate) struct Setups(Mutex<HashMap<PathBuf, Arc<Setup>>>);

pub(crate) struct Setup {
    pub line: String,
    /// The caller that started it.
    owner: u64,
    pub pty: Pty,
    was_stopped: AtomicBool,
    /// How it ended. It is set once the thread has been told.
    report: watch::Sender<Option<Notice>>,
}

impl Setups {
    /// `executable` is Tiller's own, which supervises the command. This blocks.
    pub fn start(
        &self,
        executable: &Path,
        owner: u64,
        line: String,
        surroundings: Surroundings,
        folder: &Path,
    ) -> Result<Arc<Setup>> {
        let mut setups = self.0.lock();
        if setups.get(folder).is_some_and(|setup| setup.is_running()) {
            return Err(Error::Usage("The setup is running already.".into()));
        }
        let pty = script_terminal(executable, &line, surroundings, folder)?;
        let setup = Arc::new(Setup { line, owner, pty, was_stopped: false.into(), report: watch::Sender::default() });
        setups.insert(folder.into(), setup.clone());
        Ok(setup)
    }

    pub fn latest_in(&self, folder: &Path) -> Option<Arc<Setup>> {
        self.0.lock().get(folder).cloned()
    }

    pub fn running_in(&self, folder: &Path) -> Option<Arc<Setup>> {
        self.latest_in(folder).filter(|setup| setup.is_running())
    }

    /// Ends the folder's setup, and waits for that.
    pub async fn end_in(&self, folder: &Path) {
        if let Some(setup) = self.running_in(folder) {
            setup.was_stopped.store(true, Ordering::Relaxed);
            setup.pty.kill();
            setup.reported().await;
        }
    }

    /// With an `owner`, only the setups that it started.
    pub async fn end_all(&self, owner: Option<u64>) {
        let is_meant = |setup: &Setup| owner.is_none_or(|owner| owner == setup.owner);
        let folders: Vec<_> = self.0.lock().iter().filter(|it| is_meant(it.1)).map(|it| it.0.clone()).collect();
        futures::future::join_all(folders.iter().map(|folder| self.end_in(folder))).await;
    }
}

impl Setup {
    fn is_running(&self) -> bool {
        self.report.borrow().is_none()
    }

    pub fn was_stopped(&self) -> bool {
        self.was_stopped.load(Ordering::Relaxed)
    }

    pub fn note_reported(&self, notice: Notice) {
        self.report.send_replace(Some(notice));
    }

    pub async fn reported(&self) -> Option<Notice> {
        self.report.subscribe().wait_for(Option::is_some).await.ok()?.clone()
    }
}
