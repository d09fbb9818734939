//! Takes a worktree out of its repository. Its folder is set aside for a while, and only then deleted.

use std::fs;
use std::path::{Path, PathBuf};

use tiller_checkpoints::{Git, GitDirectory};

use super::copying::move_folder;
use super::layout::Layout;
use super::submodules;
use crate::model::DAY_MS;
use crate::{Error, Home, Result, now};

pub(crate) const KEPT_DAYS: i64 = 7;

/// `project` is at the top of the repository. Returns where the files are now, unless they were gone already.
pub(crate) fn remove(home: &Home, project: &Git, layout: &Layout) -> Result<Option<PathBuf>> {
    let kept = layout.root.exists().then(|| set_aside(home, project, layout)).transpose()?;
    // Git may already have forgotten one whose folder was deleted.
    if let Err(error) = project.run(&["worktree", "remove", "--force", "--force", &layout.root.to_string_lossy()]) {
        tracing::info!(%error, "git did not know the worktree");
    }
    // A branch that the user named or renamed is theirs. `--delete` keeps one with commits that the project lacks.
    let branch = layout.own_branch();
    let has_no_commits = project.commit_of(&branch)? == project.commit_of(&layout.base_reference())?;
    let is_elsewhere = has_no_commits && is_on_a_branch(project, &branch, 2)?;
    project.find(&["branch", if is_elsewhere { "-D" } else { "--delete" }, &branch])?;
    project.run(&["update-ref", "-d", &layout.base_reference()])?;
    for deleted in [tiller_checkpoints::remove_folder(&layout.state()), fs::remove_dir(layout.holder())] {
        if let Err(error) = deleted {
            tracing::debug!(%error, "a folder beside a worktree was not deleted");
        }
    }
    Ok(kept)
}

fn set_aside(home: &Home, project: &Git, layout: &Layout) -> Result<PathBuf> {
    let worktree = project.at(&layout.root);
    // Commits on no branch would be collected once the worktree's `HEAD` is gone.
    if let Some(head) = worktree.commit_of("HEAD")?
        && !is_on_a_branch(project, &head, 1)?
    {
        project.run(&["branch", "--force", &format!("{}-detached", layout.own_branch()), &head])?;
    }
    let holder = home.removed_worktrees().join(format!("{}-{}", now(), layout.id()));
    fs::create_dir_all(&holder).map_err(|error| Error::io("create", &holder, error))?;
    let link = layout.root.join(".git");
    if link.is_file() {
        embed_submodules(&worktree)?;
        // These are of submodules that are no longer checked out.
        let others = GitDirectory::of(&layout.root).own.join("modules");
        if others.is_dir() {
            move_folder(&others, &holder.join(".modules"))?;
        }
    }
    let kept = holder.join(layout.root.file_name().unwrap_or_default());
    move_folder(&layout.root, &kept)?;
    // It would lead to whichever worktree next gets this one's name.
    if kept.join(".git").is_file() {
        fs::remove_file(kept.join(".git")).map_err(|error| Error::io("delete", &link, error))?;
    }
    Ok(kept)
}

/// Whether at least `count` branches, local or remote, hold the commit.
fn is_on_a_branch(git: &Git, commit: &str, count: usize) -> Result<bool> {
    let limit = format!("--count={count}");
    let holders = git.find(&["for-each-ref", &limit, "--contains", commit, "refs/heads", "refs/remotes"])?;
    Ok(holders.is_some_and(|holders| holders.lines().count() >= count))
}

/// Moves each submodule's repository into its own folder, where it outlasts the worktree's data.
fn embed_submodules(git: &Git) -> Result<()> {
    for path in submodules::checked_out(git)? {
        let submodule = git.at(path.under(git.folder()));
        embed_submodules(&submodule)?;
        let link = submodule.folder().join(".git");
        let repository = GitDirectory::of(submodule.folder()).own;
        if link.is_file() && is_within(&repository, &GitDirectory::of(git.folder()).own) {
            submodule.find(&["config", "--unset", "core.worktree"])?;
            fs::remove_file(&link).map_err(|error| Error::io("delete", &link, error))?;
            move_folder(&repository, &link)?;
        }
    }
    Ok(())
}

fn is_within(path: &Path, folder: &Path) -> bool {
    let real = |path| dunce::canonicalize(path).ok();
    real(path).zip(real(folder)).is_some_and(|(path, folder)| path.starts_with(folder))
}

/// Deletes the removed worktrees whose time is up.
pub(crate) fn clear_expired(home: &Home) {
    for entry in fs::read_dir(home.removed_worktrees()).into_iter().flatten().flatten() {
        let removed_at = entry.file_name().to_str().and_then(|name| name.split('-').next()?.parse::<i64>().ok());
        if removed_at.is_some_and(|at| at < now() - KEPT_DAYS * DAY_MS)
            && let Err(error) = fs::remove_dir_all(entry.path())
        {
            tracing::warn!(%error, "a removed worktree was not deleted");
        }
    }
}
