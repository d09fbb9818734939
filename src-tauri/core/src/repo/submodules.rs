//! A worktree's submodules. Git gives each a repository of its own, which goes when the worktree does.

use tiller_checkpoints::{Git, ProjectPath, TreeEntry};

use super::git::is_work_tree;
use crate::Result;

/// The submodules that are checked out in git's folder, without those within them.
pub(super) fn checked_out(git: &Git) -> Result<Vec<ProjectPath>> {
    let mut paths = TreeEntry::submodules_in_index(git)?;
    paths.retain(|path| is_work_tree(&path.under(git.folder())));
    Ok(paths)
}

/// Checks out the submodules that the project has checked out, at any depth. They are cloned from the project's,
/// which needs no network and finds commits that were never pushed.
pub(super) fn check_out(project: &Git, worktree: &Git) -> Result<()> {
    let listed = worktree.find(&["config", "--file", ".gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$"])?;
    let in_index = TreeEntry::submodules_in_index(worktree)?;
    for (key, name) in listed.unwrap_or_default().split('\0').filter_map(|entry| entry.split_once('\n')) {
        let Some(path) = ProjectPath::new(name).ok().filter(|path| in_index.contains(path)) else { continue };
        let source = project.at(path.under(project.folder()));
        if !is_work_tree(source.folder()) {
            continue;
        }
        let section = key.strip_suffix(".path").unwrap_or(key);
        let url = format!("{section}.url={}", source.folder().display());
        let active = format!("{section}.active=true");
        let settings = ["-c", "protocol.file.allow=always", "-c", &url, "-c", &active, "--literal-pathspecs"];
        worktree.run(&[&settings[..], &["submodule", "update", "--checkout", "--", name]].concat())?;
        let clone = worktree.at(path.under(worktree.folder()));
        if let Some(origin) = source.find(&["config", "remote.origin.url"])? {
            clone.run(&["config", "--", "remote.origin.url", &origin])?;
        }
        check_out(&source, &clone)?;
    }
    Ok(())
}

/// Whether `submodule` has a commit or a stash that neither its remotes nor the project's copy of it have.
pub(super) fn has_own_commits(submodule: &Git, in_project: Option<&Git>) -> Result<bool> {
    let own = submodule.run(&["rev-list", "--branches", "--glob=refs/stas[h]", "HEAD", "--not", "--remotes"])?;
    let Some(in_project) = in_project.filter(|_| !own.is_empty()) else { return Ok(!own.is_empty()) };
    let found = in_project.bytes(&["cat-file", "--batch-check"], format!("{own}\n").as_bytes())?;
    Ok(String::from_utf8_lossy(&found).lines().any(|line| line.ends_with(" missing")))
}
