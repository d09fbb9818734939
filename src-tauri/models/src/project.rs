//! The folder that a session works in.

use std::io;
use std::path::{Path, PathBuf};

use soft_canonicalize::soft_canonicalize;

use crate::Error;

#[derive(Clone)]
pub(crate) struct Project {
    /// As the client spells it, which is how it expects paths back.
    pub folder: PathBuf,
    real: PathBuf,
}

impl Project {
    pub fn open(folder: PathBuf) -> Result<Self, Error> {
        match soft_canonicalize(&folder) {
            Ok(real) if folder.is_absolute() && real.is_dir() => Ok(Self { folder, real }),
            _ => Err(Error::Project(folder)),
        }
    }

    pub fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.join(path).components().collect()
    }

    /// Where `path` really leads, unless that is outside the project.
    pub fn confine(&self, path: impl AsRef<Path>) -> io::Result<PathBuf> {
        // After a missing folder, `..` is taken by its spelling and can lead back to a link, which takes another round.
        let real = soft_canonicalize(self.folder.join(path)).and_then(soft_canonicalize)?;
        if soft_canonicalize(&real)? != real {
            return Err(io::Error::other("it leads through too many links"));
        }
        if real.starts_with(&self.real) { Ok(real) } else { Err(io::Error::other("it is outside the project")) }
    }

    /// One name for a file, whichever link or spelling leads to it.
    pub fn name_of(&self, path: &Path) -> String {
        let absolute = self.absolute(path);
        let real = soft_canonicalize(&absolute).and_then(soft_canonicalize).unwrap_or(absolute);
        self.relative(&real).to_string_lossy().into_owned()
    }

    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.real).or_else(|_| path.strip_prefix(&self.folder)).unwrap_or(path)
    }
}
