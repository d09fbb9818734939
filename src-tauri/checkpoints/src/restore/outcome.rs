//! What a restore is asked to do to a path, and what comes of it.

use serde::{Deserialize, Serialize};

use crate::path::ProjectPath;
use crate::version::Version;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub path: ProjectPath,
    /// What is believed to be on disk.
    pub from: Option<Version>,
    pub to: Option<Version>,
    /// Settles a conflict in favour of `to`. Edits that can be merged still are.
    pub overwrite: bool,
    /// How many of the folders that lead to the path exist in the target state. Deeper ones are removed if the
    /// restore empties them. `None` keeps them all.
    pub keep_folders: Option<usize>,
}

impl Item {
    pub fn new(path: ProjectPath, from: Option<Version>, to: Option<Version>) -> Self {
        Self { path, from, to, overwrite: false, keep_folders: None }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    AlreadyThere,
    Clean,
    /// The file was edited since, and keeps those edits.
    Merged,
    /// The file was edited since in a way that cannot be merged, and is left alone.
    Conflict,
    /// A conflict that the item said to overwrite.
    Overwritten,
    /// Left alone, for the reason given.
    NotRestorable(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub path: ProjectPath,
    pub status: Status,
    /// What was found on disk. Its content is stored, so it can be read.
    pub current: Option<Version>,
    /// The item's `to`, or the result of the merge.
    pub wanted: Option<Version>,
}

impl Outcome {
    /// Whether the restore changes this path.
    pub fn writes(&self) -> bool {
        matches!(self.status, Status::Clean | Status::Merged | Status::Overwritten)
    }
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Restored {
    /// One for each item, in order.
    pub outcomes: Vec<Outcome>,
    /// Restoring these undoes the restore.
    pub undo: Vec<Item>,
}
