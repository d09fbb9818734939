//! Moving commits between a branch, its base and its remote. Nothing here forces.

use std::path::Path;

use serde::Deserialize;
use tiller_checkpoints::Git;
use tokio::task::spawn_blocking;
use ts_rs::TS;

use super::branch_name;
use super::commit::check_identity;
use super::conflicts::{Conflict, ConflictState, MergeSide, choose};
use super::git::top_of;
use super::operation::Operation;
use super::position::{Distance, Position};
use super::tool::{Ran, Tool};
use crate::{Error, Result};

/// Whose new commits a branch takes in.
#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "CommitSource")]
pub enum Source {
    Base,
    /// The same branch at the remote.
    Remote,
}

impl Source {
    pub(crate) fn of(self, position: &Position) -> Option<&Distance> {
        match self {
            Self::Base => position.base.as_ref(),
            Self::Remote => position.pushed.as_ref(),
        }
    }
}

pub(crate) struct Exchange {
    top: Git,
    tool: Tool,
    position: Position,
}

impl Exchange {
    /// This blocks.
    pub fn new(executable: &Path, git: &Git, position: Position) -> Result<Self> {
        let top = top_of(git)?;
        Ok(Self { tool: Tool::git(executable, &top), top, position })
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub async fn start_branch(&self, name: String) -> Result<Ran> {
        let name = self.blocking(move |git| branch_name::check(git, &name).map(|()| name)).await?;
        self.tool.run(&["switch", "--no-track", "--create", &name]).await
    }

    pub async fn push(&self) -> Result<Ran> {
        let Position { branch, remote, head, .. } = &self.position;
        let branch = branch.as_ref().ok_or_else(|| usage("The head is detached. Start a branch first."))?;
        let remote = remote.as_ref().ok_or_else(|| usage("There is no remote. Add one with `git remote add`."))?;
        head.as_ref().ok_or_else(|| usage("There is no commit to push yet."))?;
        // Naming both ends keeps a forcing rule in the user's settings from applying.
        let both_ends = format!("refs/heads/{branch}:refs/heads/{branch}");
        let key = format!("branch.{branch}.merge");
        let follows = self.blocking(move |git| Ok(git.find(&["config", &key])?.is_some())).await?;
        let upstream = if follows { "--no-set-upstream" } else { "--set-upstream" };
        self.tool.run(&["push", upstream, "--", remote, &both_ends]).await
    }

    /// `None` if there is no remote.
    pub async fn fetch(&self) -> Result<Option<Ran>> {
        let of_base = self.position.base.as_ref().and_then(|base| base.remote.as_deref());
        let mut remotes: Vec<_> = of_base.into_iter().chain(self.position.remote.as_deref()).collect();
        remotes.dedup();
        if remotes.is_empty() {
            return Ok(None);
        }
        self.tool.run(&[&["fetch", "--multiple", "--"], &remotes[..]].concat()).await.map(Some)
    }

    pub async fn merge(&self, source: Source) -> Result<Ran> {
        let base = source.of(&self.position).ok_or_else(|| usage("There is no such branch to take commits from."))?;
        if let Some(operation) = self.position.operation {
            return Err(Error::Usage(format!("A {operation} is in progress. Finish or abort it first.")));
        }
        if base.remote.is_some()
            && let Some(failed) = self.fetch().await?.filter(|ran| !ran.is_success())
        {
            return Ok(failed);
        }
        if base.ahead > 0 {
            self.blocking(check_identity).await?;
        }
        let message = format!("Merge {} into {}", base.name, self.position.branch.as_deref().unwrap_or("HEAD"));
        // A stash that does not apply again, or an ignored file that is overwritten, would be work out of sight.
        let careful = ["merge", "--ff", "--no-edit", "--no-autostash", "--no-overwrite-ignore"];
        self.tool.run(&[&careful[..], &["-m", &message, &base.reference()]].concat()).await
    }

    /// Stages the files that were in conflict, and commits.
    pub async fn finish_merge(&self) -> Result<Ran> {
        self.check_is_merging()?;
        let conflicts = self.position.conflicts.clone();
        let stage = move |git: &Git| {
            for Conflict { path, state } in &conflicts {
                let why = match state {
                    ConflictState::Resolved => continue,
                    ConflictState::Markers => "still has conflict markers. Resolve them first.",
                    _ => "has only one side's version. Choose which to keep first.",
                };
                return Err(Error::Usage(format!("{path} {why}")));
            }
            check_identity(git)?;
            let paths: String = conflicts.iter().flat_map(|conflict| [&conflict.path, "\0"]).collect();
            Ok(git.bytes(&["update-index", "--add", "--remove", "-z", "--stdin"], paths.as_bytes())?)
        };
        self.blocking(stage).await?;
        self.tool.run(&["commit", "--quiet", "--no-edit", "--cleanup=strip"]).await
    }

    pub async fn choose(&self, path: String, side: MergeSide) -> Result<()> {
        self.check_is_merging()?;
        self.blocking(move |git| choose(git, &path, side)).await
    }

    pub async fn abort_merge(&self) -> Result<Ran> {
        self.check_is_merging()?;
        self.tool.run(&["merge", "--abort"]).await
    }

    fn check_is_merging(&self) -> Result<()> {
        (self.position.operation == Some(Operation::Merge))
            .then_some(())
            .ok_or_else(|| usage("No merge is in progress."))
    }

    async fn blocking<T: Send + 'static>(&self, work: impl FnOnce(&Git) -> Result<T> + Send + 'static) -> Result<T> {
        let top = self.top.clone();
        spawn_blocking(move || work(&top)).await?
    }
}

fn usage(text: &str) -> Error {
    Error::Usage(text.into())
}
