//! Where a worktree and what belongs to it are.
//!
//! `worktrees/ID/NAME` is the checkout, and `worktrees/ID.state` holds what Tiller remembers of it.

use std::path::{Path, PathBuf};

use tiller_checkpoints::GitDirectory;

use crate::config::worktree_state;
use crate::{Home, new_id};

const BASE_BRANCH: &str = "base-branch";
const BORROWS: &str = "borrows-changes";

#[derive(Clone)]
pub(crate) struct Layout {
    pub root: PathBuf,
}

impl Layout {
    /// For a new worktree of the repository whose top is `top`.
    pub fn fresh(home: &Home, top: &Path) -> Self {
        Self { root: home.worktrees().join(new_id()).join(top.file_name().unwrap_or("project".as_ref())) }
    }

    pub fn of(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// The branch that it is on now. `None` if that is none, or the worktree is gone.
    pub fn current_branch(&self) -> Option<String> {
        let head = std::fs::read_to_string(GitDirectory::of(&self.root).own.join("HEAD")).ok()?;
        // Where references are kept in tables, the file names a placeholder.
        head.trim_end().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid").map(Into::into)
    }

    /// The full name of the branch that it was made from, if it was made from one.
    pub(super) fn base_branch(&self) -> Option<String> {
        std::fs::read_to_string(self.state().join(BASE_BRANCH)).ok()
    }

    pub(super) fn note_base_branch(&self, reference: &str) -> std::io::Result<()> {
        std::fs::create_dir_all(self.state())?;
        std::fs::write(self.state().join(BASE_BRANCH), reference)
    }

    /// The uncommitted changes that it began with stay the project's, so they never come back.
    pub(super) fn borrows_changes(&self) -> bool {
        self.state().join(BORROWS).exists()
    }

    pub(super) fn note_borrows_changes(&self) -> std::io::Result<()> {
        std::fs::create_dir_all(self.state())?;
        std::fs::write(self.state().join(BORROWS), "")
    }

    pub(super) fn holder(&self) -> &Path {
        self.root.parent().unwrap_or(&self.root)
    }

    pub(super) fn id(&self) -> String {
        self.holder().file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub(super) fn state(&self) -> PathBuf {
        worktree_state(self.holder())
    }

    /// The branch's name, unless the user gives one.
    pub(super) fn own_branch(&self) -> String {
        format!("tiller/{}", self.id().chars().take(8).collect::<String>())
    }

    /// Names the commit that the worktree began at, and keeps it from being collected.
    pub(super) fn base_reference(&self) -> String {
        format!("refs/{}/base", self.own_branch())
    }
}
