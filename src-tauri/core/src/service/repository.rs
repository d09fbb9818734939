//! The repository that a thread works in.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tiller_checkpoints::Git;
use tokio::task::spawn_blocking;
use ts_rs::TS;

use crate::config::digest;
use crate::model::ending;
use crate::os::FileLock;
use crate::repo::{Exchange, Position, Ran, Snapshot, Tool, check_is_repository, git_in};
use crate::store::ThreadRow;
use crate::thread::{Hold, Services};
use crate::{Error, Result};

const MAX_OUTPUT_BYTES: usize = 64 << 10;

/// Git, or one of its hooks, has said no.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct GitRefusal {
    /// What that means, and what to do.
    pub summary: String,
    pub output: String,
}

impl GitRefusal {
    /// `None` if it went well.
    pub(super) fn of(ran: &Ran, summary: &str) -> Option<Self> {
        (!ran.is_success()).then(|| Self { summary: summary.into(), output: ending(&ran.output(), MAX_OUTPUT_BYTES) })
    }
}

#[derive(Clone)]
pub(super) struct Repository {
    /// In the thread's folder.
    pub git: Git,
    executable: PathBuf,
    /// Set if the folder is a worktree of it.
    project: Option<String>,
}

impl Repository {
    pub async fn of(services: &Services, thread: &ThreadRow) -> Result<Self> {
        Ok(Self {
            git: git_in(&services.agents, &thread.cwd).await?,
            executable: services.executable.clone(),
            project: thread.branch.as_ref().map(|_| thread.project.clone()),
        })
    }

    /// Until it is dropped, no other client writes this folder's history, and the service stays.
    pub async fn alone(&self, services: &Services) -> Result<(FileLock, Hold)> {
        let name = format!("git-{}", digest(&self.git.folder().to_string_lossy()));
        let hold = services.board.hold_at_work();
        Ok((FileLock::wait_for(services.home.locks().join(name)).await?, hold))
    }

    pub fn tool(&self) -> Tool {
        Tool::git(&self.executable, &self.git)
    }

    pub async fn position(&self) -> Result<Position> {
        let repository = self.clone();
        spawn_blocking(move || repository.position_now()).await?
    }

    pub async fn exchange(&self) -> Result<Exchange> {
        let own = self.clone();
        spawn_blocking(move || Exchange::new(&own.executable, &own.git, own.position_now()?)).await?
    }

    /// This blocks.
    pub fn last_commit(&self) -> Result<Snapshot> {
        check_is_repository(&self.git)?;
        Snapshot::of(&self.git, self.git.commit_of("HEAD")?)
    }

    /// Where the branch left its base. This blocks.
    pub fn fork_point(&self) -> Result<Snapshot> {
        let none = || Error::Usage("This branch has no base to be compared with, such as main.".into());
        let base = self.position_now()?.base.ok_or_else(none)?;
        Snapshot::of(&self.git, Some(self.git.find(&["merge-base", "HEAD", &base.reference()])?.ok_or_else(none)?))
    }

    fn position_now(&self) -> Result<Position> {
        check_is_repository(&self.git)?;
        Position::of(&self.git, self.project.as_deref())
    }
}
