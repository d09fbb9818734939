//! Which project a worktree was made from, for the layers that cannot ask the store.

use std::path::{Path, PathBuf};

use super::files::{load_json, save_json};
use super::home::Home;
use crate::Result;

/// `None` if the folder is in no worktree of Tiller's.
pub(crate) fn project_of_worktree(home: &Home, folder: &Path) -> Option<PathBuf> {
    load_json(&origin_file(home, folder)?)
}

pub(crate) fn note_project_of_worktree(home: &Home, folder: &Path, project: &Path) -> Result<()> {
    origin_file(home, folder).map_or(Ok(()), |file| save_json(&file, &project))
}

fn origin_file(home: &Home, folder: &Path) -> Option<PathBuf> {
    let worktrees = dunce::canonicalize(home.worktrees()).ok()?;
    let holder = worktrees.join(folder.strip_prefix(&worktrees).ok()?.components().next()?);
    Some(worktree_state(&holder).join("project.json"))
}

/// The folder for what Tiller remembers of the worktree in `holder`. It goes when the worktree does.
pub(crate) fn worktree_state(holder: &Path) -> PathBuf {
    holder.with_extension("state")
}
