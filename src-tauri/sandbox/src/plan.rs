//! What a sandbox has at each path.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Whatever no mount covers is as it is outside, and read-only.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Plan {
    pub(crate) bubblewrap: PathBuf,
    pub(crate) home: PathBuf,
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
    /// It need not exist.
    Hidden,
    /// Read-only, and with the entries that it has at the start.
    Frozen,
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
            None | Some(Mount::ReadOnly | Mount::Frozen) => Access::Read,
            Some(Mount::Guarded) => Access::Guarded,
            Some(Mount::Writable) => Access::Write,
            Some(Mount::Private(_) | Mount::Copy { .. } | Mount::Hidden | Mount::System) => Access::None,
        }
    }

    /// The kernel drops a mount whose file is replaced outside, as an editor or a shell does when it saves. So the home's
    /// folders that hold something hidden are frozen. That also hides a login that is made later.
    #[cfg(target_os = "linux")]
    pub(crate) fn frozen(&self) -> Self {
        let mut frozen = self.clone();
        for (at, _) in self.mounts.iter().filter(|(_, mount)| matches!(mount, Mount::Hidden | Mount::Copy { .. })) {
            let holder = at.ancestors().skip(1).find(|folder| folder.is_dir());
            if let Some(holder) = holder.filter(|it| it.starts_with(&self.home) && self.access(it) == Access::Read) {
                frozen.add(holder.into(), Mount::Frozen);
            }
        }
        frozen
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
