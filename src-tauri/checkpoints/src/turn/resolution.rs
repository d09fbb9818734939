//! A commit that concludes a merge, cherry-pick or step of a rebase holds git's work, and whatever else was staged.

use std::collections::HashSet;

use super::git_work::Differences;
use super::repository::Move;
use crate::error::Result;
use crate::git::{Blobs, Git, TreeEntry};
use crate::merge::merge_files;
use crate::path::ProjectPath;

#[derive(Default)]
pub(super) struct Resolution {
    /// The changes to files that the other side had not touched.
    pub own: Differences,
    /// The files that are not what merging them gives.
    pub resolved: HashSet<ProjectPath>,
}

impl Resolution {
    /// `later` are the moves after `step`.
    pub fn of(git: &Git, step: &Move, later: &[Move]) -> Result<Self> {
        let (Some(from), Some(to)) = (step.from.as_deref(), step.to.as_deref()) else { return Ok(Self::default()) };
        let committed = TreeEntry::differences(git, Some(from), Some(to))?;
        let (base, other) = match git.commit_of(&format!("{to}^2"))? {
            Some(other) => (git.find(&["merge-base", from, &other])?, other),
            None => match original_of(git, to, later)? {
                Some(other) => (git.commit_of(&format!("{other}^"))?, other),
                None => return Ok(Self { resolved: committed.into_keys().collect(), ..Self::default() }),
            },
        };
        let theirs = TreeEntry::differences(git, base.as_deref(), Some(&other))?;
        let ours = TreeEntry::differences(git, base.as_deref(), Some(from))?;
        // Git carries an edit over to where our side has renamed the file.
        let has_renamed = ours.iter().any(|(path, [_, now])| now.is_none() && theirs.contains_key(path));
        let mut blobs = Blobs::open(git)?;
        let mut resolution = Self::default();
        for (path, [old, new]) in committed {
            let is_resolved = match theirs.get(&path) {
                Some([base, other]) if *base == old => *other != new,
                Some([base, other]) => {
                    let mut read = |entry: &Option<TreeEntry>| entry.as_ref().map_or(Ok(None), |it| blobs.read(it));
                    merge_files(read(base)?.as_ref(), read(&old)?.as_ref(), read(other)?.as_ref()) != Ok(read(&new)?)
                }
                None if has_renamed && matches!(ours.get(&path), Some([None, _])) => true,
                None => {
                    resolution.own.insert(path, [old, new]);
                    continue;
                }
            };
            resolution.resolved.extend(is_resolved.then_some(path));
        }
        Ok(resolution)
    }
}

/// The commit that `copy` was made from. The reflog does not name it, but it has the same author, date and subject.
fn original_of(git: &Git, copy: &str, later: &[Move]) -> Result<Option<String>> {
    const FORMAT: &str = "--format=%at %ae %s %H";
    let described = git.run(&["rev-list", "--no-commit-header", "--max-count=1", FORMAT, copy, "--"])?;
    let (wanted, _) = described.rsplit_once(' ').unwrap_or_default();
    let since = format!("--max-age={}", wanted.split(' ').next().unwrap_or_default());
    let commits = git.run(&["rev-list", "--no-commit-header", "--all", "--reflog", &since, FORMAT, "--"])?;
    let is_copy = |id: &str| id == copy || later.iter().any(|step| step.made(id));
    let mut commits = commits.lines().filter_map(|line| line.rsplit_once(' '));
    Ok(commits.find(|(description, id)| *description == wanted && !is_copy(id)).map(|(_, id)| id.into()))
}
