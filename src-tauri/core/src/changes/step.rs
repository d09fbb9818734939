//! Makes steps from what the checkpoints hold.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use tiller_checkpoints::{Change, Checkpoints, Kind, Origin, ProjectPath, Restored, Version};

use crate::model::{EntryId, FileChange, LineCounts, Step, StepFile};

pub(crate) fn restore_step(checkpoints: &Checkpoints, restored: &Restored, of: Vec<EntryId>) -> Step {
    let files = restored.undo.iter().map(|item| counted(checkpoints, Change::undone_by(item)));
    Step { of, is_restore: true, files: files.collect(), ..Step::default() }
}

/// For changes that no turn made.
pub(crate) fn plain_step(checkpoints: &Checkpoints, changes: Vec<Change>) -> Step {
    let files = changes.into_iter().map(|change| counted(checkpoints, change)).collect();
    Step { files, ..Step::default() }
}

pub(super) fn counted(checkpoints: &Checkpoints, change: Change) -> StepFile {
    let texts = (change.before != change.after).then(|| texts(checkpoints, &change).ok()).flatten();
    StepFile::new(change, texts.as_ref())
}

/// One change for a deletion and a creation that are the two ends of a move. `None` if they are no such pair.
pub(super) fn renaming(departure: &Change, arrival: &Change) -> Option<Change> {
    let [old, new] = [departure.before?, arrival.after?];
    let is_pair = departure.after.is_none() && arrival.before.is_none() && old.kind == new.kind;
    let mut renaming = arrival.clone();
    renaming.before = Some(old);
    (is_pair && matches!(old.kind, Kind::File | Kind::Symlink)).then_some(renaming)
}

/// Counts each renamed file's lines against what its old path held. `files` are sorted by path.
pub(super) fn count_renames(checkpoints: &Checkpoints, files: &mut [StepFile]) {
    let mut taken = HashSet::new();
    for index in 0..files.len() {
        if let Some(Origin::Moved(source)) = &files[index].origin
            && let Ok(departure) = files.binary_search_by(|file| file.change.path.cmp(source))
            && let Some(change) = renaming(&files[departure].change, &files[index].change)
            && taken.insert(departure)
        {
            let StepFile { added, removed, .. } = counted(checkpoints, change);
            files[index].since_move = Some(LineCounts { added, removed });
        }
    }
}

/// Each file that `steps` changed, as it was before the first of them. `prefix` is put before each path.
pub(crate) fn first_versions(steps: &[Step], prefix: &Path) -> BTreeMap<ProjectPath, Option<Version>> {
    let mut versions = BTreeMap::new();
    for change in steps.iter().flat_map(|step| &step.files).map(|file| &file.change) {
        if let Ok(path) = ProjectPath::new(change.path.under(prefix)) {
            versions.entry(path).or_insert(change.before);
        }
    }
    versions
}

/// The exact text of both sides, or a sentence on why there is none.
pub(super) fn texts(checkpoints: &Checkpoints, change: &Change) -> Result<FileChange, String> {
    let before = text(checkpoints, change.before)?;
    let after = text(checkpoints, change.after)?;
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
