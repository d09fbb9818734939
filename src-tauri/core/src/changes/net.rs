//! What is left of some of a thread's steps, file by file, after reverts. Everything here blocks.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};
use similar::DiffTag;
use tiller_checkpoints::{
    Change, Checkpoints, Composed, Item, Kind, ProjectPath, Remark, Version, apply_hunks, line_diff,
};
use ts_rs::TS;

use super::folder::checkpoints_of;
use super::step::{counted, text, texts};
use crate::config::digest;
use crate::model::{Doubt, EntryId, FileChange, FileDiff, Mark, Step, StepFile};
use crate::{Error, Home, Result};

#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Scope {
    /// The changes of one prompt, `changes` entry or `restore` entry.
    Entry { entry_id: EntryId },
    /// All from this entry on. From 0, that is the whole thread.
    Since { entry_id: EntryId },
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct ChangedFile {
    /// Names this very change: it is another once the file's change is.
    pub id: String,
    pub path: String,
    pub status: FileStatus,
    pub added: u32,
    pub removed: u32,
    pub mark: Mark,
    /// Why it may not be the agent's work.
    pub doubt: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FileStatus {
    Created,
    Changed,
    Deleted,
    /// It is as it was before.
    Reverted,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// Null where there is no text to compare; a note then says why.
    pub diff: Option<FileDiff>,
    /// What the lines cannot show, such as a change of permissions.
    pub notes: Vec<String>,
    /// Hunks count from 0 in the order of the diff's sections.
    pub kept_hunks: Vec<usize>,
}

impl ChangedFile {
    pub(crate) fn is_reverted(&self) -> bool {
        self.status == FileStatus::Reverted
    }
}

pub(crate) struct NetFile {
    pub change: Change,
    pub listed: ChangedFile,
}

/// One step's change to one path.
pub(super) struct Part {
    /// Counts the review's steps from 0.
    pub step: usize,
    pub is_restore: bool,
    pub file: StepFile,
}

pub(crate) struct Review {
    pub checkpoints: Checkpoints,
    /// Oldest first.
    parts: BTreeMap<ProjectPath, Vec<Part>>,
    marks: HashMap<String, Mark>,
    pub remarks: Vec<Remark>,
    /// What a restore within this scope is part of.
    pub of: Vec<EntryId>,
    /// As in [`Step::folder`].
    pub folder: Option<String>,
    /// The scope is that of one restore.
    pub is_of_restore: bool,
}

impl Review {
    /// `steps` are all those of a thread that works in `cwd`.
    pub fn open(
        home: &Home,
        cwd: &str,
        mut steps: Vec<(EntryId, Step)>,
        marks: HashMap<String, Mark>,
        scope: Scope,
    ) -> Result<Self> {
        steps.retain(|(entry, step)| match scope {
            Scope::Entry { entry_id } => *entry == entry_id || step.of.contains(&entry_id),
            Scope::Since { entry_id } => *entry >= entry_id && step.folder.is_none(),
        });
        let first = steps.first().filter(|_| matches!(scope, Scope::Entry { .. }));
        let folder = first.and_then(|(_, step)| step.folder.clone());
        let mut review = Self {
            checkpoints: checkpoints_of(home, Path::new(folder.as_deref().unwrap_or(cwd)))?,
            parts: BTreeMap::new(),
            remarks: Vec::new(),
            of: first.map(|(entry, step)| [&step.of[..], &[*entry]].concat()).unwrap_or_default(),
            is_of_restore: first.is_some() && steps.iter().all(|(_, step)| step.is_restore),
            marks,
            folder,
        };
        for (step, (_, Step { files, is_restore, remarks, .. })) in steps.into_iter().enumerate() {
            for file in files {
                review.parts.entry(file.change.path.clone()).or_default().push(Part { step, is_restore, file });
            }
            for remark in remarks {
                if !review.remarks.contains(&remark) {
                    review.remarks.push(remark);
                }
            }
        }
        Ok(review)
    }

    /// Sorted by path. `wanted` narrows it by path, before any work is spent on a file.
    pub fn files(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<NetFile>> {
        let paths = self.parts.iter().filter(|(path, _)| wanted(&path.to_string()));
        paths.filter_map(|(path, parts)| self.net(path, parts).transpose()).collect()
    }

    pub(super) fn parts_of(&self, path: &ProjectPath) -> impl DoubleEndedIterator<Item = &Part> + use<'_> {
        self.parts.get(path).into_iter().flatten()
    }

    /// The changes to `path` in the steps before `end`, as one.
    pub(super) fn composed(&self, path: &ProjectPath, end: usize) -> Result<Option<Composed>> {
        let changes: Vec<_> =
            self.parts_of(path).filter(|part| part.step < end).map(|part| &part.file.change).collect();
        Ok(changes.split_last().map(|(last, earlier)| self.checkpoints.compose(earlier, last)).transpose()?)
    }

    fn net(&self, path: &ProjectPath, parts: &[Part]) -> Result<Option<NetFile>> {
        let Some(composed) = self.composed(path, usize::MAX)? else { return Ok(None) };
        let counted = match parts {
            [only] => only.file.clone(),
            _ => counted(&self.checkpoints, composed.change),
        };
        let change = counted.change;
        let turns = || parts.iter().filter(|part| !part.is_restore).map(|part| &part.file);
        let status = match (change.before, change.after) {
            (before, after) if before == after && turns().count() == parts.len() => return Ok(None),
            (before, after) if before == after => FileStatus::Reverted,
            (None, _) => FileStatus::Created,
            (_, None) => FileStatus::Deleted,
            _ => FileStatus::Changed,
        };
        let mark_of = |change: &Change| self.marks.get(&change_id(change)).copied().unwrap_or_default();
        let of_turns =
            turns().map(|file| mark_of(&file.change).max(if file.approved { Mark::Approved } else { Mark::Unseen }));
        let doubt = turns().find_map(|file| file.doubt).or(composed.mixed.then_some(Doubt::EditedBetween));
        let listed = ChangedFile {
            id: change_id(&change),
            path: change.path.to_string(),
            added: counted.added,
            removed: counted.removed,
            mark: mark_of(&change).max(of_turns.min().unwrap_or(Mark::Seen)),
            doubt: doubt.filter(|_| status != FileStatus::Reverted).map(|doubt| doubt.sentence().into()),
            status,
        };
        Ok(Some(NetFile { change, listed }))
    }

    pub fn compare(&self, change: &Change) -> Comparison {
        let mut notes = Vec::new();
        if [change.before, change.after].iter().flatten().any(|version| version.kind == Kind::Symlink) {
            let what = |version: Option<Version>| match version.map(|version| version.kind) {
                Some(Kind::Symlink) => "a symbolic link",
                Some(_) => "a file",
                None => "nothing",
            };
            notes.push(format!(
                "Before there was {}, and now there is {}. A link's text is its target.",
                what(change.before),
                what(change.after)
            ));
        } else if let Some((before, after)) =
            change.before.zip(change.after).filter(|(before, after)| before.mode != after.mode)
        {
            notes.push(format!("Its permissions changed from {:o} to {:o}.", before.mode, after.mode));
        }
        let texts = texts(&self.checkpoints, change).map_err(|why| notes.push(why)).ok();
        if let Some(FileChange { before: Some(before), after, .. }) = &texts
            && before.contains('\n')
            && after.contains('\n')
            && let is_crlf = after.contains("\r\n")
            && before.contains("\r\n") != is_crlf
        {
            notes.push(format!("Line ends changed to {}.", if is_crlf { "CRLF" } else { "LF" }));
        }
        let kept = texts.iter().flat_map(hunk_ids).enumerate().filter(|(_, id)| self.marks.contains_key(id));
        Comparison {
            kept_hunks: kept.map(|(index, _)| index).collect(),
            diff: texts.as_ref().map(FileChange::diff),
            notes,
        }
    }

    /// The ids to mark as kept for these hunks, and the file's own once they are all kept.
    pub fn keeping(&self, file: &NetFile, hunks: &[usize]) -> Result<Vec<String>> {
        let all = hunk_ids(&texts(&self.checkpoints, &file.change).map_err(Error::Usage)?);
        let mut ids: Vec<_> = hunks.iter().filter_map(|index| all.get(*index).cloned()).collect();
        if all.iter().all(|id| ids.contains(id) || self.marks.contains_key(id)) {
            ids.push(file.listed.id.clone());
        }
        Ok(ids)
    }

    /// What takes back the change, or only these hunks of it.
    pub fn reverting(&self, change: &Change, hunks: Option<&[usize]>) -> Result<Item> {
        let Some(hunks) = hunks.filter(|_| change.before.is_some() && change.after.is_some()) else {
            return Ok(change.undo());
        };
        let FileChange { before, after, .. } = texts(&self.checkpoints, change).map_err(Error::Usage)?;
        let before = before.unwrap_or_default();
        let count = line_diff(&before, &after).ops().iter().filter(|op| op.tag() != DiffTag::Equal).count();
        if hunks.iter().any(|index| *index >= count) {
            return Err(Error::Usage(format!("The change to {} has no such hunk.", change.path)));
        }
        let staying: Vec<_> = (0..count).filter(|index| !hunks.contains(index)).collect();
        let to = self.checkpoints.store(apply_hunks(&before, &after, &staying)?.as_bytes(), change.after.as_ref())?;
        Ok(Item::new(change.path.clone(), change.after, Some(to)))
    }

    /// `None` unless both versions are text.
    pub fn between(&self, path: String, before: Option<Version>, after: Option<Version>) -> Option<FileChange> {
        let before = text(&self.checkpoints, before).ok()?;
        let after = text(&self.checkpoints, after).ok()?;
        Some(FileChange { path, before, after: after.unwrap_or_default(), placed: true })
    }
}

fn change_id(change: &Change) -> String {
    id(&serde_json::json!([change.path, change.before, change.after]).to_string())
}

/// By content and first line, so that a hunk keeps its id when another is reverted.
fn hunk_ids(change: &FileChange) -> Vec<String> {
    let diff = line_diff(change.before.as_deref().unwrap_or_default(), &change.after);
    let hunks = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal).map(|op| {
        let lines: String = diff.iter_changes(op).map(|line| format!("{}{}", line.tag(), line.value())).collect();
        id(&format!("{}\0{}\0{lines}", change.path, op.old_range().start))
    });
    hunks.collect()
}

fn id(text: &str) -> String {
    digest(text)[..24].to_owned()
}
