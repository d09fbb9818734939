//! Makes steps from what the checkpoints hold.

use tiller_checkpoints::{Change, Checkpoints, Kind, Restored, Version};

use crate::model::{EntryId, FileChange, Step, StepFile};

impl Step {
    pub fn of_restore(checkpoints: &Checkpoints, restored: &Restored, of: Vec<EntryId>) -> Self {
        let files = restored.undo.iter().map(|item| StepFile::new(checkpoints, Change::undone_by(item)).0);
        Self { of, is_restore: true, files: files.collect() }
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
