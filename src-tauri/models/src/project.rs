//! The folders that a session works in.

use std::io;
use std::path::{Path, PathBuf};

use soft_canonicalize::soft_canonicalize;

use crate::Error;

#[derive(Clone)]
pub(crate) struct Project {
    /// As the client spells it, which is how it expects paths back.
    pub folder: PathBuf,
    real: PathBuf,
    /// Where the folders that were added to it really are.
    added: Vec<PathBuf>,
}

impl Project {
    pub fn open(folder: PathBuf, added: &[PathBuf]) -> Result<Self, Error> {
        let real = |folder: &PathBuf| match soft_canonicalize(folder) {
            Ok(real) if folder.is_absolute() && real.is_dir() => Ok(real),
            _ => Err(Error::Project(folder.clone())),
        };
        Ok(Self { real: real(&folder)?, added: added.iter().map(real).collect::<Result<_, _>>()?, folder })
    }

    pub fn added(&self) -> &[PathBuf] {
        &self.added
    }

    /// A real path as seen from each of the folders that hold it.
    pub fn within_folders<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a Path> {
        std::iter::once(&self.real).chain(&self.added).filter_map(|folder| real.strip_prefix(folder).ok())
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
        let is_inside = self.within_folders(&real).next().is_some();
        if is_inside { Ok(real) } else { Err(io::Error::other("it is outside the project")) }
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
