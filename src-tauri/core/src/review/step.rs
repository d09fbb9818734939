//! What one turn, or one restore, did to the project. It is stored with that entry.

use serde::{Deserialize, Serialize};
use tiller_checkpoints::{Change, Checkpoints, Kind, Restored, Version};

use super::FileChange;
use crate::transcript::{ChangeCounts, EntryId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Step {
    /// The entries whose changes this is part of: a turn's prompt, or the steps that a restore takes back.
    pub of: Vec<EntryId>,
    pub is_restore: bool,
    pub files: Vec<StepFile>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StepFile {
    pub change: Change,
    pub added: u32,
    pub removed: u32,
    pub doubt: Option<Doubt>,
    /// The user allowed this very change on a card.
    pub approved: bool,
}

/// Why a change may not be the agent's.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Doubt {
    Unexplained,
    AlsoEdited,
    OtherThread,
    CommandOutlived,
    Interrupted,
    EditedBetween,
}

impl Doubt {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Unexplained => {
                "It changed during the turn, but not while a tool of the agent's could have changed it."
            }
            Self::AlsoEdited => "Someone else also edited it during the turn.",
            Self::OtherThread => "Another thread was working in this folder at the same time.",
            Self::CommandOutlived => "A command outlived the turn, and may have changed it or may still.",
            Self::Interrupted => {
                "Tiller closed during the turn, so this includes whatever happened until it opened again."
            }
            Self::EditedBetween => "It includes edits made between turns that cannot be told apart from the agent's.",
        }
    }
}

impl Step {
    pub fn of_restore(checkpoints: &Checkpoints, restored: &Restored, of: Vec<EntryId>) -> Self {
        let files = restored.undo.iter().map(|item| StepFile::new(checkpoints, Change::undone_by(item)).0);
        Self { of, is_restore: true, files: files.collect() }
    }

    pub fn counts(&self) -> ChangeCounts {
        ChangeCounts {
            files: self.files.len(),
            added: self.files.iter().map(|file| file.added).sum(),
            removed: self.files.iter().map(|file| file.removed).sum(),
            doubtful: self.files.iter().filter(|file| file.doubt.is_some()).count(),
        }
    }
}

impl StepFile {
    /// Also hands back the texts that the lines were counted in.
    pub fn new(checkpoints: &Checkpoints, change: Change) -> (Self, Option<FileChange>) {
        let texts = texts(checkpoints, &change).ok();
        let (added, removed) = texts.as_ref().map(FileChange::stat).map_or((0, 0), |stat| (stat.added, stat.removed));
        (Self { change, added, removed, doubt: None, approved: false }, texts)
    }
}

/// The exact text of both sides, or a sentence on why there is none.
pub(super) fn texts(checkpoints: &Checkpoints, change: &Change) -> Result<FileChange, String> {
    let (before, after) = (text(checkpoints, change.before)?, text(checkpoints, change.after)?);
    Ok(FileChange { path: change.path.to_string(), before, after: after.unwrap_or_default(), placed: true })
}

pub(super) fn text(checkpoints: &Checkpoints, version: Option<Version>) -> Result<Option<String>, String> {
    let Some(version) = version else { return Ok(None) };
    if version.kind == Kind::Folder {
        return Err("This is an empty folder.".into());
    }
    let text = String::from_utf8(checkpoints.read(&version).map_err(|error| error.to_string())?).ok();
    text.filter(|text| !text.contains('\0'))
        .map(Some)
        .ok_or_else(|| "This is a binary file, or text that is not UTF-8.".into())
}
