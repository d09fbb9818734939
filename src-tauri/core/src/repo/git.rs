//! Git as the user's shell would run it, so that its filters and helpers are found.

use std::ffi::OsStr;
use std::path::Path;

use tiller_checkpoints::{Git, GitDirectory, ProjectPath};

use crate::agents::Agents;
use crate::{Error, Result};

pub(crate) async fn git_in(agents: &Agents, folder: impl AsRef<Path>) -> Result<Git> {
    let environment = agents.environment().await.clone();
    let program = which::which_in("git", environment.get(OsStr::new("PATH")), "/")
        .map_err(|_| Error::Usage("This needs git, which was not found. Install git 2.38 or later.".into()))?;
    Ok(Git::new(folder.as_ref(), program, environment))
}

/// Git at the top of its work tree.
pub(crate) fn top_of(git: &Git) -> Result<Git> {
    Ok(git.at(crate::project_path(&git.run(&["rev-parse", "--show-toplevel"])?)?))
}

/// The tracked files that may differ from `tree`. Unlike `git diff`, this never writes the index.
pub(super) fn changed_since(git: &Git, tree: &str) -> Result<Vec<ProjectPath>> {
    Ok(git.paths(&[
        "diff-index",
        "--name-only",
        "-z",
        "--no-renames",
        "--relative",
        "--ignore-submodules=all",
        tree,
        "--",
    ])?)
}

/// The files that git neither tracks nor ignores. A repository among them is listed as one path.
pub(super) fn untracked(git: &Git) -> Result<Vec<ProjectPath>> {
    Ok(git.paths(&["ls-files", "--others", "--exclude-standard", "-z"])?)
}

pub(super) fn is_work_tree(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Fails, and says what to do, unless git's folder is in a work tree.
pub(crate) fn check_is_repository(git: &Git) -> Result<()> {
    let folder = git.folder().display();
    if !is_in_repository(git.folder()) {
        return Err(Error::Usage(format!("{folder} is not in a git repository. Run `git init` there first.")));
    }
    git.run(&["rev-parse", "--git-dir"]).map(drop).map_err(Error::from)
}

pub(crate) fn is_in_repository(folder: &Path) -> bool {
    folder.is_dir() && GitDirectory::top_above(folder).is_some()
}
