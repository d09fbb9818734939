//! The repository that a thread works in.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tiller_checkpoints::Git;
use tokio::task::spawn_blocking;
use ts_rs::TS;

use crate::config::digest;
use crate::model::{RemoteBranch, ending};
use crate::os::FileLock;
use crate::repo::{Exchange, Position, Ran, Snapshot, Tool, check_is_repository, fetch_remote_branch, git_in};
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

pub(super) fn branch_of(thread: &ThreadRow) -> Result<&RemoteBranch> {
    let none = || Error::Usage("No agent has pushed a branch in this thread.".into());
    thread.record.memory.remote_branch.as_ref().ok_or_else(none)
}

pub(super) async fn fetch_branch(services: &Services, thread: &ThreadRow) -> Result<()> {
    let branch = branch_of(thread)?;
    // Of two fetches that move one reference, git fails the second.
    let _alone = FileLock::wait_for(services.home.locks().join(format!("fetch-{}", digest(&thread.project)))).await?;
    fetch_remote_branch(&services.executable, &git_in(&services.agents, &thread.cwd).await?, branch).await
}

/// Whether the session that pushed the branch is still the thread's, so that a turn may have added to it.
pub(super) fn may_have_grown(thread: &ThreadRow) -> bool {
    let memory = &thread.record.memory;
    let sessions = memory.remote_work.as_ref().zip(memory.binding.as_ref());
    memory.remote_branch.is_some() && sessions.is_some_and(|(work, binding)| work.session_id == binding.session_id)
}
