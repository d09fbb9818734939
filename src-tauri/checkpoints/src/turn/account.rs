//! A turn's changes, with what is known of each.

use serde::{Deserialize, Serialize};

use crate::compare::Change;
use crate::path::ProjectPath;

const NAMED: usize = 5;

#[derive(Debug, Default)]
pub struct Account {
    /// Sorted by path, and without what git or a restore did.
    pub changes: Vec<Traced>,
    pub remarks: Vec<Remark>,
    /// The names of unrecorded files and folders that are gone without a trace.
    pub vanished: Vec<String>,
}

#[derive(Debug)]
pub struct Traced {
    pub change: Change,
    pub origin: Option<Origin>,
    /// Who else changed the file, in a way that could not be taken out of the change.
    pub shared_with: Option<Other>,
}

impl From<Change> for Traced {
    fn from(change: Change) -> Self {
        Self { change, origin: None, shared_with: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Other {
    Git,
    Restore,
}

/// Where a file's new content came from, if it is not new. Taking the change back could then take the only copy.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// Another path, whose change is in the same turn.
    Moved(ProjectPath),
    /// A place that is not recorded.
    Unseen,
    /// Perhaps this file or folder, which is not recorded and went in the same turn.
    Vanished(String),
    /// The path is at either end of the move of a folder that has its own history.
    Repository,
}

/// Something that happened in a turn and that its list of files cannot show.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Remark {
    pub text: String,
    /// The path that it is about, if an undo should put that back and cannot.
    pub beyond_undo: Option<String>,
}

/// "a, b, c and 4 more".
pub fn some_of(paths: &[ProjectPath]) -> String {
    let named = paths.iter().take(NAMED).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    match paths.len().saturating_sub(NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
