//! Commits that git brings into the files without moving `HEAD`. Once they are committed, only the command tells.

use std::collections::HashSet;

use super::git_work::Differences;
use crate::error::Result;
use crate::git::{Git, TreeEntry};

const MAX_COMMITS: &str = "--max-count=50";

/// As a command names it.
#[derive(Clone, PartialEq)]
pub enum Pick {
    /// All that a branch has and `HEAD` lacks, as in a squash.
    Branch(String),
    /// One commit or a range, as in a cherry-pick.
    Commits(String),
}

impl Pick {
    /// The same by ids, oldest first, since the branch may be deleted next. Empty if it names no commit.
    pub(super) fn pinned(&self, git: &Git) -> Vec<Self> {
        match self {
            Self::Branch(name) => git.commit_of(name).ok().flatten().map(Self::Branch).into_iter().collect(),
            Self::Commits(name) => {
                let listing = ["rev-list", "--reverse", MAX_COMMITS, "--no-walk", "--end-of-options", name, "--"];
                let ids = git.find(&listing).ok().flatten().unwrap_or_default();
                ids.lines().map(|id| Self::Commits(id.into())).collect()
            }
        }
    }

    /// What a pinned one changes, with the word for it. `None` if it is among the commits `made` in the turn.
    pub(super) fn differences(&self, git: &Git, made: &HashSet<&str>) -> Result<Option<(&'static str, Differences)>> {
        let (verb, id, base) = match self {
            Self::Branch(id) => ("merge --squash", id, git.find(&["merge-base", "HEAD", id])?),
            Self::Commits(id) => ("cherry-pick", id, git.commit_of(&format!("{id}^"))?),
        };
        if made.contains(id.as_str()) {
            return Ok(None);
        }
        Ok(Some((verb, TreeEntry::differences(git, base.as_deref(), Some(id))?)))
    }
}
