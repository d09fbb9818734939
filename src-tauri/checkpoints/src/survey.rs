//! What a record noticed beside the files' content. It is not stored, and serves to explain a turn's changes.

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use crate::disk;
use crate::path::ProjectPath;

const SECOND: i64 = 1_000_000_000;

#[derive(Debug, Default)]
pub struct Survey {
    pub(crate) ended: Moment,
    pub(crate) inodes: Inodes,
    /// The outermost files and folders that were left out because they are ignored.
    pub(crate) ignored: Vec<ProjectPath>,
    pub(crate) histories: Vec<History>,
    /// The folders that have a `.git`.
    pub(crate) work_trees: Vec<ProjectPath>,
}

/// Each recorded file's inode, where the platform has them.
#[derive(Debug, Default)]
pub(crate) struct Inodes(HashMap<ProjectPath, Vec<(Vec<u8>, u64)>>);

impl Inodes {
    /// `files` are sorted by name.
    pub fn add_folder(&mut self, folder: ProjectPath, files: Vec<(Vec<u8>, u64)>) {
        self.0.insert(folder, files);
    }

    pub fn of(&self, file: &ProjectPath) -> Option<u64> {
        let files = self.0.get(&file.folders().pop().unwrap_or(ProjectPath::ROOT))?;
        let name = file.names().last()?;
        files.binary_search_by(|(other, _)| other[..].cmp(name)).ok().map(|index| files[index].1)
    }

    pub fn has(&self, inode: u64) -> bool {
        self.0.values().flatten().any(|(_, recorded)| *recorded == inode)
    }
}

/// A file or folder of version-control data.
#[derive(Debug)]
pub(crate) struct History {
    /// From the project's root.
    pub path: PathBuf,
    /// The folder whose files it is the history of.
    pub folder: ProjectPath,
    pub inode: Option<u64>,
}

/// A time by the clock that files get theirs from, which runs a little behind the system's.
#[derive(Debug, Default, Clone, Copy)]
pub struct Moment(i64);

impl Moment {
    /// Reads that clock by writing a file in `folder`.
    pub(crate) fn now(folder: &Path) -> Self {
        let file = folder.join("clock");
        let written = std::fs::write(&file, "0").and_then(|()| file.metadata());
        Self(written.map_or_else(|_| disk::now() - SECOND / 50, |metadata| disk::modified(&metadata)))
    }

    pub(crate) fn seconds(self) -> i64 {
        self.0 / SECOND
    }

    /// Whether it existed then, under any name. `None` where the file system does not say.
    pub fn saw_born(self, metadata: &Metadata) -> Option<bool> {
        metadata.created().ok().map(disk::nanoseconds).filter(|time| *time != 0).map(|time| self.is_after(time))
    }

    /// Whether its content was last written before then.
    pub fn saw_written(self, metadata: &Metadata) -> bool {
        self.is_after(disk::modified(metadata))
    }

    /// A time in whole seconds comes from a file system that rounds down, by up to two.
    fn is_after(self, time: i64) -> bool {
        let rounding = if time % SECOND == 0 { 2 * SECOND } else { 0 };
        time.saturating_add(rounding) < self.0
    }
}
