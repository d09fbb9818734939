//! New content waits beside its file until it is whole. A note says where, so that a crash leaves nothing in the project.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const PREFIX: &str = ".tiller-";

/// Where one thread keeps its note. It has one write under way at a time.
#[derive(Clone)]
pub(crate) struct Staging(pub PathBuf);

impl Staging {
    /// `content` on disk beside `path`, with that file's mode and owner.
    pub(super) fn stage(&self, path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
        let (folder, name) = (path.parent().ok_or(ErrorKind::IsADirectory)?, format!("{PREFIX}{}", crate::new_id()));
        std::fs::create_dir_all(folder)?;
        std::fs::write(&self.0, folder.join(&name).to_string_lossy().as_bytes())?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut staged = builder.prefix(&name).rand_bytes(0).tempfile_in(folder)?;
        if let Ok(old) = std::fs::metadata(path) {
            // A rename would get past the read-only bit.
            if old.permissions().readonly() {
                return Err(std::io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
            }
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                if let Err(error) = fchown(staged.as_file(), Some(old.uid()), Some(old.gid())) {
                    tracing::warn!(?path, %error, "the file's owner could not be kept");
                }
            }
            staged.as_file().set_permissions(old.permissions())?;
        }
        staged.write_all(content)?;
        staged.as_file().sync_all()?;
        Ok(staged)
    }

    /// Removes the note, and what it names if that is still there.
    pub fn clear(&self) {
        let staged = std::fs::read_to_string(&self.0).map(PathBuf::from).ok();
        // The note itself may have been cut short.
        let is_ours = |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX));
        for path in staged.filter(is_ours).iter().chain([&self.0]) {
            if let Some(error) = std::fs::remove_file(path).err().filter(|error| error.kind() != ErrorKind::NotFound) {
                tracing::warn!(?path, %error, "what a write left behind could not be removed");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_that_a_crash_left_staged_is_cleared_away() {
        let folder = tempfile::tempdir().unwrap();
        let staging = Staging(folder.path().join("note"));
        staging.stage(&folder.path().join("a"), b"new").unwrap().keep().unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
        staging.clear();
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
