//! The folders that are made for a file, and that go again if the file is not written.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

#[must_use]
pub struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    /// Makes those of `folders` that are missing, one at a time. The outermost comes first.
    pub fn make(folders: impl IntoIterator<Item = PathBuf>) -> io::Result<Self> {
        let mut made = Self(Vec::new());
        for folder in folders.into_iter().filter(|folder| !folder.is_dir()) {
            match std::fs::create_dir(&folder) {
                Ok(()) => made.0.push(folder),
                Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(made)
    }

    pub fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for NewFolders {
    /// A folder that someone has put something into meanwhile stays, and so do those around it.
    fn drop(&mut self) {
        while self.0.pop().is_some_and(|folder| std::fs::remove_dir(folder).is_ok()) {}
    }
}
