//! Where an approved write waits until it is whole. A note says where, so that a crash leaves nothing in the project.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use tiller_checkpoints::{Expected, Lease, NewFolders, WriteError};

use crate::Home;
use crate::os::Pinned;

const PREFIX: &str = ".tiller-";

/// One thread's way to the disk. It has one write under way at a time.
#[derive(Clone)]
pub(crate) struct Staging {
    storage: PathBuf,
    folder: PathBuf,
    added_folders: Vec<String>,
    note: PathBuf,
}

impl Staging {
    /// `folder` is the real path of the thread's folder.
    pub fn new(home: &Home, folder: &Path, added_folders: &[String], thread_id: &str) -> Self {
        let note = home.locks().join(thread_id).with_extension("staging");
        Self { storage: home.checkpoints(), folder: folder.into(), added_folders: added_folders.to_vec(), note }
    }

    #[cfg(test)]
    pub(super) fn within(scratch: &Path) -> Self {
        Self { storage: scratch.into(), folder: scratch.into(), added_folders: Vec::new(), note: scratch.join("note") }
    }

    /// Puts `content` at the real path `path`, under the folder's lease.
    pub(super) fn write(&self, path: &Path, content: &[u8], expected: Expected) -> Result<(), WriteError> {
        let mut folders = [&*self.folder].into_iter().chain(self.added_folders.iter().map(Path::new));
        let folder = folders.find(|folder| path.starts_with(folder)).unwrap_or(&self.folder);
        let lease = Lease::take(&self.storage, folder).map_err(std::io::Error::other)?;
        // A link put in the path since it was resolved would lead the write elsewhere.
        if soft_canonicalize::soft_canonicalize(path)? != path {
            return Err(WriteError::Changed);
        }
        // A rename would get past the read-only bit.
        if path.metadata().is_ok_and(|old| old.permissions().readonly()) {
            return Err(std::io::Error::new(ErrorKind::PermissionDenied, "it is read-only").into());
        }
        let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !folder.is_dir()).collect();
        let folders = NewFolders::make(missing.into_iter().rev().map(PathBuf::from))?;
        let staged = self.announce(path)?;
        let written = Pinned::at(path.parent().unwrap_or(path)).map_err(WriteError::from).and_then(|folder| {
            let [path, staged] = [path, &staged].map(|file| folder.path.join(file.file_name().unwrap_or_default()));
            lease.writer(&path, &staged).put_file(content, None, expected)
        });
        remove(&self.note);
        written.map(|()| folders.keep())
    }

    /// A free name beside `path`, which the note holds from now on.
    fn announce(&self, path: &Path) -> std::io::Result<PathBuf> {
        let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
        let staged = folder.join(format!("{PREFIX}{}", crate::new_id()));
        std::fs::write(&self.note, staged.to_string_lossy().as_bytes())?;
        Ok(staged)
    }

    /// Removes the note that a crash left, and what it names if that is still there.
    pub fn clear(&self) {
        let staged = std::fs::read_to_string(&self.note).map(PathBuf::from).ok();
        // The note itself may have been cut short.
        let is_ours = |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX));
        staged.filter(is_ours).iter().chain([&self.note]).for_each(|path| remove(path));
    }
}

fn remove(path: &Path) {
    if let Some(error) = std::fs::remove_file(path).err().filter(|error| error.kind() != ErrorKind::NotFound) {
        tracing::warn!(?path, %error, "what a write left behind could not be removed");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_that_a_crash_left_staged_is_cleared_away() {
        let folder = tempfile::tempdir().unwrap();
        let staging = Staging::within(folder.path());
        std::fs::write(staging.announce(&folder.path().join("a")).unwrap(), "new").unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
        staging.clear();
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
