//! The ignored files that a `.worktreeinclude` names. A new worktree gets copies of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use tiller_checkpoints::{Git, ProjectPath};

use super::copying::mirror;
use super::layout::Layout;
use crate::{Error, Result};

pub(super) fn copy(project: &Git, layout: &Layout) -> Result<()> {
    let mut paths = listed(project)?;
    if paths.is_empty() {
        return Ok(());
    }
    paths.retain(|path| path.under(&layout.root).symlink_metadata().is_err());
    paths.iter().try_for_each(|path| mirror(project.folder(), &layout.root, path))?;
    let noted = fs::create_dir_all(layout.state()).and_then(|()| fs::write(stamp(layout), "\n"));
    noted.map_err(|error| Error::io("write", &stamp(layout), error))
}

/// Those that were written in the worktree since it got its copies.
pub(super) fn edited(project: &Git, layout: &Layout) -> Result<BTreeSet<ProjectPath>> {
    let modified = |path: PathBuf| path.symlink_metadata().and_then(|found| found.modified()).ok();
    let copied = modified(stamp(layout));
    let mut paths = BTreeSet::from_iter([listed(project)?, listed(&project.at(&layout.root))?].concat());
    paths.retain(|path| modified(path.under(&layout.root)) > copied);
    Ok(paths)
}

fn listed(git: &Git) -> Result<Vec<ProjectPath>> {
    // Listing reads every ignored folder, which is worth avoiding.
    let lists = ["ls-files", "--cached", "--others", "--exclude-standard", "-z", ":(glob)**/.worktreeinclude"];
    if !git.folder().join(".worktreeinclude").is_file() && git.paths(&lists)?.is_empty() {
        return Ok(Vec::new());
    }
    let listing = ["ls-files", "--others", "--ignored", "--exclude-per-directory=.worktreeinclude", "-z"];
    Ok(git.ignored(&git.paths(&listing)?)?)
}

/// Its time is that of the copying, by the same clock as the files'.
fn stamp(layout: &Layout) -> PathBuf {
    layout.state().join("included")
}
