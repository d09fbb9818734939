//! What one turn, or one restore, did to the project. It is stored with that entry.

use std::collections::HashSet;
use std::ops::Not;

use serde::{Deserialize, Serialize};
use tiller_checkpoints::{Change, Kind, Origin, ProjectPath, Remark};
use ts_rs::TS;

use super::diff::FileChange;
use super::entry::{ChangeCounts, EntryId};
use super::text::plural;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Step {
    /// The entries whose changes this is part of: a turn's prompt, or the steps that a restore takes back.
    pub of: Vec<EntryId>,
    pub is_restore: bool,
    pub files: Vec<StepFile>,
    /// The folder that the files are in, where that is not the thread's: a worktree's changes go to its project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// Set if the files are in a folder that was added to the thread. A turn has a step for each folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub added_folder: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    /// The names of the unrecorded files and folders that went in it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub vanished: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StepFile {
    pub change: Change,
    pub added: u32,
    pub removed: u32,
    pub doubt: Option<Doubt>,
    /// The user allowed this very change on a card.
    pub approved: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// Set if the step renamed the file: its lines, counted against what the old path held.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since_move: Option<LineCounts>,
    /// Tiller saw the agent write this very text.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_authored: bool,
    /// It was made in a worktree that is removed, and was not brought back.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_stranded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct LineCounts {
    pub added: u32,
    pub removed: u32,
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
    Git,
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
            Self::Git => "Git changed it during the turn, and its part cannot be told from the rest.",
            Self::EditedBetween => "It includes edits made between turns that cannot be told apart from the agent's.",
        }
    }
}

impl StepFile {
    /// Its lines are counted in `texts`.
    pub fn new(change: Change, texts: Option<&FileChange>) -> Self {
        let (added, removed) = texts.map(FileChange::stat).map_or((0, 0), |stat| (stat.added, stat.removed));
        Self {
            change,
            added,
            removed,
            doubt: None,
            approved: false,
            origin: None,
            since_move: None,
            is_authored: false,
            is_stranded: false,
        }
    }

    fn is_empty_folder(&self) -> bool {
        self.change.before.iter().chain(&self.change.after).all(|version| version.kind == Kind::Folder)
    }

    fn old_path(&self) -> Option<&ProjectPath> {
        if let Some(Origin::Moved(source)) = &self.origin { self.since_move.map(|_| source) } else { None }
    }

    fn lines(&self) -> LineCounts {
        self.since_move.unwrap_or(LineCounts { added: self.added, removed: self.removed })
    }
}

impl Step {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.remarks.is_empty()
    }

    /// "src/main.rs" or "3 files".
    pub fn named_files(&self) -> Option<String> {
        match &self.files[..] {
            [] => None,
            [only] => Some(only.change.path.to_string()),
            several => Some(plural(several.len(), "file")),
        }
    }

    /// A renamed file counts once.
    pub fn counts(&self) -> ChangeCounts {
        let old_paths: HashSet<_> = self.files.iter().filter_map(StepFile::old_path).collect();
        let files = || self.files.iter().filter(|file| !old_paths.contains(&file.change.path));
        ChangeCounts {
            files: files().count(),
            folders: Some(files().filter(|file| file.is_empty_folder()).count()).filter(|count| *count > 0),
            added: files().map(|file| file.lines().added).sum(),
            removed: files().map(|file| file.lines().removed).sum(),
            doubtful: files().filter(|file| file.doubt.is_some()).count(),
            remarks: self.remarks.iter().map(|remark| remark.text.clone()).collect(),
            added_folder: self.added_folder.clone(),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Mark {
    #[default]
    Unseen,
    Seen,
    /// Allowed on a card before it was written.
    Approved,
    Kept,
}
