//! The flags of `tiller run` that give its thread a worktree.

use serde_json::json;
use tiller_core::{Result, TerminalOutput, WorktreeStart};

use super::client::Client;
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
    pub fn is_asked_for(&self) -> bool {
        self.worktree
    }

    /// If it `follows` the project's setup, it returns once that has ended.
    pub async fn create_if_asked(&self, client: &Client, thread: &str, follows: bool) -> Result<()> {
        if !self.worktree {
            return Ok(());
        }
        let start = WorktreeStart {
            base: self.base.clone(),
            branch: self.branch.clone(),
            with_changes: Some(self.with_changes),
        };
        client.call::<()>("worktree_create", json!({ "threadId": thread, "start": start })).await?;
        let mut from = None;
        loop {
            let output: TerminalOutput =
                client.call("setup_narrate", json!({ "threadId": thread, "from": from })).await?;
            output.text.lines().for_each(say);
            if output.ended || !follows {
                return Ok(());
            }
            from = Some(output.next);
        }
    }
}
