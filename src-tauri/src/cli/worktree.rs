//! The flags of `tiller run` that give its thread a worktree.

use tiller_core::{Result, Tiller, WorktreeStart};

use super::output::say;

#[derive(clap::Args)]
#[group(skip)]
pub struct Worktree {
    /// Start the new thread in a git worktree and branch of its own
    #[arg(long, conflicts_with = "thread")]
    worktree: bool,
    /// The branch, tag or commit that the worktree starts from [default: the project's last commit]
    #[arg(long, value_name = "REF", requires = "worktree", conflicts_with = "thread")]
    base: Option<String>,
    /// The name of the worktree's new branch
    #[arg(long, value_name = "NAME", requires = "worktree", conflicts_with = "thread")]
    branch: Option<String>,
    /// Copy the project's uncommitted changes into the worktree
    #[arg(long, requires = "worktree", conflicts_with = "thread")]
    with_changes: bool,
}

impl Worktree {
    /// Returns once the project's setup has ended there.
    pub fn is_asked_for(&self) -> bool {
        self.worktree
    }

    pub async fn create_if_asked(&self, tiller: &Tiller, thread: &str) -> Result<()> {
        if !self.worktree {
            return Ok(());
        }
        let start = WorktreeStart {
            base: self.base.clone(),
            branch: self.branch.clone(),
            with_changes: Some(self.with_changes),
        };
        tiller.worktrees().worktree_create(thread.into(), Some(start)).await?;
        tiller.setup().narrate(thread, say).await
    }
}
