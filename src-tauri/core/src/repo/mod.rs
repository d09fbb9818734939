//! Git: worktrees, and what bringing their changes back would do.

mod git;
mod merge;

pub(crate) use git::Git;
pub(crate) use merge::{Merge, Preview, diff, reference};
