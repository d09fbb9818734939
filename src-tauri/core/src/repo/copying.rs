//! Copies files that git does not carry over into a new worktree.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use tiller_checkpoints::ProjectPath;

use crate::{Error, Result};

/// Makes `path` in the folder `to` what it is in `from`: a file with its mode, a link, or nothing.
pub(super) fn mirror(from: &Path, to: &Path, path: &ProjectPath) -> Result<()> {
    // Writing through a link of the checkout's would change a file outside it.
    if path.folders().iter().any(|folder| folder.under(to).is_symlink()) {
        return Ok(());
    }
    let source = path.under(from);
    let target = path.under(to);
    let is_behind_link = path.folders().iter().any(|folder| folder.under(from).is_symlink());
    let copy = || -> io::Result<()> {
        match target.symlink_metadata() {
            Ok(old) if !old.is_dir() => fs::remove_file(&target)?,
            Ok(_) if source.is_symlink() || source.is_file() => fs::remove_dir_all(&target)?,
            _ => {}
        }
        match source.symlink_metadata() {
            Ok(found) if !found.is_dir() && !is_behind_link => copy_file(&source, &target),
            Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Err(error),
            _ => Ok(()),
        }
    };
    copy().map_err(|error| Error::io("copy", &source, error))
}

pub(super) fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let copy = if entry.file_type()?.is_dir() { copy_folder } else { copy_file };
        copy(&entry.path(), &to.join(entry.file_name()))?;
    }
    Ok(())
}

/// A repository and Tiller's data folder may be on different disks.
pub(super) fn move_folder(from: &Path, to: &Path) -> Result<()> {
    let moved = match tiller_checkpoints::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            copy_folder(from, to).and_then(|()| fs::remove_dir_all(from))
        }
        renamed => renamed,
    };
    moved.map_err(|error| Error::io("move", from, error))
}

/// A socket or a pipe is passed over.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    #[cfg(unix)]
    if from.is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(from)?, to);
    }
    if from.is_file() { fs::copy(from, to).map(drop) } else { Ok(()) }
}
