//! Git as the user's shell would run it, so that its filters and helpers are found.

use std::ffi::OsStr;
use std::path::Path;

use tiller_checkpoints::{Git, ProjectPath};

use crate::agents::Agents;
use crate::{Error, Result};

pub(crate) async fn git_in(agents: &Agents, folder: impl AsRef<Path>) -> Result<Git> {
    let environment = agents.environment().await.clone();
    let program = which::which_in("git", environment.get(OsStr::new("PATH")), "/")
        .map_err(|_| Error::Usage("Worktrees need git, which was not found. Install git 2.38 or later.".into()))?;
    Ok(Git::new(folder.as_ref(), program, environment))
}

/// Git at the top of its work tree.
pub(crate) fn top_of(git: &Git) -> Result<Git> {
    Ok(git.at(crate::project_path(&git.run(&["rev-parse", "--show-toplevel"])?)?))
}

/// The tracked files that may differ from `tree`. Unlike `git diff`, this never writes the index.
pub(super) fn changed_since(git: &Git, tree: &str) -> Result<Vec<ProjectPath>> {
    Ok(git.paths(&["diff-index", "--name-only", "-z", "--no-renames", "--ignore-submodules=all", tree, "--"])?)
}

/// The files that git neither tracks nor ignores. A repository among them is listed as one path.
pub(super) fn untracked(git: &Git) -> Result<Vec<ProjectPath>> {
    Ok(git.paths(&["ls-files", "--others", "--exclude-standard", "-z"])?)
}

pub(super) fn is_work_tree(folder: &Path) -> bool {
    folder.join(".git").exists()
}
