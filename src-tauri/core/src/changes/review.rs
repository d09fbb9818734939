//! Some of a thread's steps, to be looked at, kept or reverted. Everything here blocks.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};
use similar::DiffTag;
use tiller_checkpoints::{Checkpoints, Item, Kind, ProjectPath, Remark, Version, apply_hunks, line_diff};
use ts_rs::TS;

use super::folder::checkpoints_of;
use super::listing::{Basis, ChangedFile, Listing, NetFile, change_id, short_id};
use super::losses::Losses;
use super::naming::Naming;
use super::parts::Parts;
use super::step::{text, texts};
use crate::model::{ChangeSize, EntryId, FileChange, FileDiff, Mark, Step};
use crate::{Error, Home, Result};

#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Scope {
    /// The changes of one prompt, `changes` entry or `restore` entry.
    Entry { entry_id: EntryId },
    /// All from this entry on. From 0, that is the whole thread.
    Since { entry_id: EntryId },
    /// The changes of the latest prompt, which may be none, and may still be growing.
    LastTurn,
    /// All that differs from the last commit, whoever changed it. It cannot be reverted.
    Uncommitted,
    /// The same, from where the branch left its base.
    Branch,
    /// What an agent that works remotely has pushed, as it was last fetched. The folder need not have it.
    Remote,
}

impl Scope {
    pub(crate) fn is_of_git(self) -> bool {
        matches!(self, Self::Uncommitted | Self::Branch | Self::Remote)
    }
}

/// A [`Scope`] once the latest prompt is known.
#[derive(Clone, Copy)]
pub(crate) enum Span {
    Entry(EntryId),
    Since(EntryId),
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

pub(crate) struct Review {
    pub checkpoints: Checkpoints,
    pub(super) parts: Parts,
    /// The whole thread's, if the scope is one entry's.
    all_parts: Parts,
    /// The whole thread's.
    pub(super) losses: Losses,
    marks: HashMap<String, Mark>,
    pub remarks: Vec<Remark>,
    /// What a restore within this scope is part of.
    pub of: Vec<EntryId>,
    /// As in [`Step::folder`].
    pub folder: Option<String>,
    /// The scope is that of one restore.
    pub is_of_restore: bool,
    /// The steps did not happen in the folder, so the disk says nothing about them.
    pub is_elsewhere: bool,
    pub naming: Naming,
}

impl Review {
    /// The thread's own folder's, and then one for each added folder that has steps and is still there.
    pub fn of_all_folders(
        home: &Home,
        cwd: &str,
        steps: Vec<(EntryId, Step)>,
        marks: &HashMap<String, Mark>,
        span: Span,
    ) -> Result<Vec<Self>> {
        let mut by_folder = BTreeMap::from([(None, Vec::new())]);
        for (entry, step) in steps {
            by_folder.entry(step.added_folder.clone()).or_default().push((entry, step));
        }
        by_folder.retain(|added, _| added.as_ref().is_none_or(|folder| Path::new(folder).is_dir()));
        let open = |(added, steps): (Option<String>, Vec<_>)| {
            let naming = added.map(Naming::of_added).unwrap_or_default();
            let review = Self::open(home, naming.added_folder().unwrap_or(cwd), &steps, naming.own_marks(marks), span)?;
            Ok(Self { naming, ..review })
        };
        by_folder.into_iter().map(open).collect()
    }

    /// `steps` are all that a thread has in `cwd`.
    pub fn open(
        home: &Home,
        cwd: &str,
        steps: &[(EntryId, Step)],
        marks: HashMap<String, Mark>,
        span: Span,
    ) -> Result<Self> {
        let is_within = |(entry, step): &&(EntryId, Step)| match span {
            Span::Entry(entry_id) => *entry == entry_id || step.of.contains(&entry_id),
            Span::Since(entry_id) => *entry >= entry_id && step.folder.is_none(),
        };
        let within = || steps.iter().filter(is_within);
        let first = within().next().filter(|_| matches!(span, Span::Entry(_)));
        let folder = first.and_then(|(_, step)| step.folder.clone());
        let mut remarks = Vec::new();
        for remark in within().flat_map(|(_, step)| &step.remarks) {
            if !remarks.contains(remark) {
                remarks.push(remark.clone());
            }
        }
        Ok(Self {
            checkpoints: checkpoints_of(home, Path::new(folder.as_deref().unwrap_or(cwd)))?,
            parts: Parts::new(within()),
            all_parts: Parts::new(steps.iter().filter(|(_, step)| first.is_some() && step.folder == folder)),
            of: first.map(|(entry, step)| [&step.of[..], &[*entry]].concat()).unwrap_or_default(),
            is_of_restore: first.is_some() && within().all(|(_, step)| step.is_restore),
            is_elsewhere: false,
            losses: Losses::of_unrecorded(steps),
            remarks,
            marks,
            folder,
            naming: Naming::default(),
        })
    }

    /// Sorted by path. `wanted` narrows it by path, before any work is spent on a file.
    pub fn files(&self, basis: Basis, wanted: impl Fn(&str) -> bool) -> Result<Vec<NetFile>> {
        let basis = if self.is_elsewhere { Basis::Recorded } else { basis };
        let Self { checkpoints, parts, all_parts, marks, naming, .. } = self;
        let mut files =
            Listing { checkpoints, parts, all_parts, marks, basis }.files(|path| wanted(&naming.path(path)))?;
        for ChangedFile { id, path, old_path, .. } in files.iter_mut().map(|file| &mut file.listed) {
            (*id, *path, *old_path) =
                (naming.id(id), naming.path(&path), old_path.as_ref().map(|old| naming.path(old)));
        }
        Ok(files)
    }

    /// Whether the id is that of a change in this folder.
    pub fn has_id(&self, id: &str) -> bool {
        self.naming.has_id(id)
    }

    /// Sorted, with both paths of a renamed file.
    pub fn paths(&self) -> impl Iterator<Item = &ProjectPath> {
        self.parts.paths()
    }

    /// Whether the user has seen the file's change as one of the turns left it.
    pub fn was_ever_seen(&self, path: &ProjectPath) -> bool {
        self.parts.of(path).iter().any(|part| {
            let so_far = self.parts.composed(&self.checkpoints, path, part.entry + 1).ok().flatten();
            let mut changes = so_far.iter().map(|composed| &composed.change).chain([&part.file.change]);
            part.file.approved || changes.any(|change| self.marks.contains_key(&change_id(change)))
        })
    }

    pub fn compare(&self, NetFile { change, departure, is_outdated, .. }: &NetFile) -> Comparison {
        let mut notes = Vec::new();
        if *is_outdated {
            notes.push("The file has changed again since, so it no longer reads quite like this.".into());
        }
        if departure.is_some() && change.before == change.after {
            notes.push("It was renamed, and is otherwise as it was.".into());
            return Comparison { diff: None, notes, kept_hunks: Vec::new() };
        }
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
            diff: texts.map(|texts| FileChange { path: self.naming.path(&texts.path), ..texts }.diff()),
            notes,
        }
    }

    /// The ids to mark as kept for these hunks, and the file's own once they are all kept.
    pub fn keeping(&self, file: &NetFile, hunks: &[usize]) -> Result<Vec<String>> {
        let all = hunk_ids(&texts(&self.checkpoints, &file.change).map_err(Error::Usage)?);
        let ids: Vec<_> = hunks.iter().filter_map(|index| all.get(*index).cloned()).collect();
        let is_whole = all.iter().all(|id| ids.contains(id) || self.marks.contains_key(id));
        Ok(ids.iter().map(|id| self.naming.id(id)).chain(is_whole.then(|| file.listed.id.clone())).collect())
    }

    /// What takes back the change, or only these hunks of it. A renamed file then keeps its new name.
    pub fn reverting(&self, file: &NetFile, hunks: Option<&[usize]>) -> Result<Vec<Item>> {
        let change = &file.change;
        let Some(hunks) = hunks.filter(|_| change.before.is_some() && change.after.is_some()) else {
            return Ok(file.undo());
        };
        let FileChange { before, after, .. } = texts(&self.checkpoints, change).map_err(Error::Usage)?;
        let before = before.unwrap_or_default();
        let count = line_diff(&before, &after).ops().iter().filter(|op| op.tag() != DiffTag::Equal).count();
        if hunks.iter().any(|index| *index >= count) {
            return Err(Error::Usage(format!("The change to {} has no such hunk.", change.path)));
        }
        let staying: Vec<_> = (0..count).filter(|index| !hunks.contains(index)).collect();
        let to = self.checkpoints.store(apply_hunks(&before, &after, &staying)?.as_bytes(), change.after.as_ref())?;
        Ok(vec![Item::new(change.path.clone(), change.after, Some(to))])
    }

    /// `None` unless both versions are text.
    pub fn between(&self, path: String, before: Option<Version>, after: Option<Version>) -> Option<FileChange> {
        let before = text(&self.checkpoints, before).ok()?;
        let after = text(&self.checkpoints, after).ok()?;
        Some(FileChange { path, before, after: after.unwrap_or_default(), placed: true })
    }
}

/// The net size of all that a thread's `steps` did and the disk still has.
pub(crate) fn size_of_steps(home: &Home, cwd: &str, steps: Vec<(EntryId, Step)>) -> Result<ChangeSize> {
    Ok(size_of_files(listed(&Review::of_all_folders(home, cwd, steps, &HashMap::new(), Span::Since(0))?)?.iter()))
}

/// As much of the reviews' changes as the disk still has.
pub(crate) fn listed(reviews: &[Review]) -> Result<Vec<ChangedFile>> {
    let mut all = Vec::new();
    for review in reviews {
        all.extend(review.files(Basis::Disk, |_| true)?.into_iter().map(|file| file.listed));
    }
    Ok(all)
}

pub(crate) fn size_of_files<'a>(files: impl Iterator<Item = &'a ChangedFile>) -> ChangeSize {
    let standing: Vec<_> = files.filter(|file| !file.is_reverted()).collect();
    ChangeSize {
        files: standing.len(),
        added: standing.iter().map(|file| file.added).sum(),
        removed: standing.iter().map(|file| file.removed).sum(),
    }
}

/// By content and first line, so that a hunk keeps its id when another is reverted.
fn hunk_ids(change: &FileChange) -> Vec<String> {
    let diff = line_diff(change.before.as_deref().unwrap_or_default(), &change.after);
    let hunks = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal).map(|op| {
        let lines: String = diff.iter_changes(op).map(|line| format!("{}{}", line.tag(), line.value())).collect();
        short_id(&format!("{}\0{}\0{lines}", change.path, op.old_range().start))
    });
    hunks.collect()
}
