//! What a sandbox has at each path.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Whatever no mount covers is as it is outside, and read-only.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Plan {
    pub(crate) bubblewrap: PathBuf,
    /// It stands in for a hidden file, since git gives up on one that it cannot read.
    pub(crate) empty_file: PathBuf,
    /// Each comes after those that it lies in, and wins over them.
    pub(crate) mounts: Vec<(PathBuf, Mount)>,
    /// They lead tools to caches that can be written.
    pub(crate) variables: Vec<(String, PathBuf)>,
    #[serde(skip)]
    pub(crate) protected: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Mount {
    ReadOnly,
    /// Read-only in a folder that is not.
    Guarded,
    Writable,
    /// This folder stands in its place.
    Private(PathBuf),
    /// So does this copy of a file, which is made anew at each start.
    Copy {
        to: PathBuf,
        without_logins: bool,
    },
    Hidden,
    /// The kernel's, and another inside than outside.
    System,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    None,
    Read,
    /// Only reading, though the folder around it can be written.
    Guarded,
    Write,
}

impl Plan {
    /// The protected paths that there were, each by its [`identity`](crate::identity).
    pub fn protected(&self) -> &BTreeSet<String> {
        &self.protected
    }

    /// Where the file is that a program inside knows by this absolute path.
    pub fn outside(&self, path: &Path) -> PathBuf {
        match self.mount_of(path) {
            Some((at, Mount::Private(folder))) => folder.join(path.strip_prefix(at).unwrap_or(path)),
            _ => path.into(),
        }
    }

    /// What a program inside can do with the file that has this real path outside.
    pub fn access(&self, real: &Path) -> Access {
        let is_private = |(_, mount): &(_, Mount)| matches!(mount, Mount::Private(folder) if real.starts_with(folder));
        match self.mount_of(real).map(|(_, mount)| mount) {
            _ if self.mounts.iter().any(is_private) => Access::Write,
            None | Some(Mount::ReadOnly) => Access::Read,
            Some(Mount::Guarded) => Access::Guarded,
            Some(Mount::Writable) => Access::Write,
            Some(Mount::Private(_) | Mount::Copy { .. } | Mount::Hidden | Mount::System) => Access::None,
        }
    }

    pub(crate) fn mount_of(&self, path: &Path) -> Option<&(PathBuf, Mount)> {
        self.mounts.iter().filter(|(at, _)| path.starts_with(at)).max_by_key(|(at, _)| at.components().count())
    }

    pub(crate) fn add(&mut self, at: PathBuf, mount: Mount) {
        self.mounts.retain(|(other, _)| *other != at);
        let place = self.mounts.partition_point(|(other, _)| *other < at);
        self.mounts.insert(place, (at, mount));
    }
}
