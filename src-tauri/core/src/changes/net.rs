//! What is left of some of a thread's steps, file by file, after reverts. Everything here blocks.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use similar::DiffTag;
use tiller_checkpoints::{Change, Checkpoints, Item, Kind, Version, apply_hunks, line_diff};
use ts_rs::TS;

use super::step::{text, texts};
use crate::config::digest;
use crate::model::{Doubt, EntryId, FileChange, FileDiff, Mark, Step, StepFile};
use crate::{Error, Result};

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

pub(crate) struct Review {
    pub checkpoints: Checkpoints,
    steps: Vec<(EntryId, Step)>,
    marks: HashMap<String, Mark>,
    /// What a restore within this scope is part of.
    pub of: Vec<EntryId>,
}

impl Review {
    pub fn new(
        checkpoints: Checkpoints,
        mut steps: Vec<(EntryId, Step)>,
        marks: HashMap<String, Mark>,
        scope: Scope,
    ) -> Self {
        steps.retain(|(entry, step)| match scope {
            Scope::Entry { entry_id } => *entry == entry_id || step.of.contains(&entry_id),
            Scope::Since { entry_id } => *entry >= entry_id,
        });
        let first = steps.first().filter(|_| matches!(scope, Scope::Entry { .. }));
        let of = first.map(|(entry, step)| [&step.of[..], &[*entry]].concat()).unwrap_or_default();
        Self { checkpoints, steps, marks, of }
    }

    /// The scope is that of one restore.
    pub fn is_of_restore(&self) -> bool {
        !self.of.is_empty() && self.steps.iter().all(|(_, step)| step.is_restore)
    }

    /// Sorted by path. `wanted` narrows it by path, before any work is spent on a file.
    pub fn files(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<NetFile>> {
        let mut by_path = BTreeMap::<_, Vec<_>>::new();
        for (_, step) in &self.steps {
            step.files
                .iter()
                .for_each(|file| by_path.entry(&file.change.path).or_default().push((step.is_restore, file)));
        }
        by_path
            .into_iter()
            .filter(|(path, _)| wanted(&path.to_string()))
            .filter_map(|(_, parts)| self.net(&parts).transpose())
            .collect()
    }

    fn net(&self, parts: &[(bool, &StepFile)]) -> Result<Option<NetFile>> {
        let Some(((_, last), earlier)) = parts.split_last() else { return Ok(None) };
        let earlier: Vec<_> = earlier.iter().map(|(_, file)| &file.change).collect();
        let composed = self.checkpoints.compose(&earlier, &last.change)?;
        let counted =
            if earlier.is_empty() { (*last).clone() } else { StepFile::new(&self.checkpoints, composed.change).0 };
        let (change, turns) =
            (counted.change, || parts.iter().filter(|(is_restore, _)| !is_restore).map(|(_, file)| file));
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
        let ends = |text: &str| (text.contains("\r\n"), text.contains('\n'));
        if let Some(FileChange { before: Some(before), after, .. }) = &texts
            && let ((was_crlf, true), (is_crlf, true)) = (ends(before), ends(after))
            && was_crlf != is_crlf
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
        let (before, after) = (text(&self.checkpoints, before).ok()?, text(&self.checkpoints, after).ok()?);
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
