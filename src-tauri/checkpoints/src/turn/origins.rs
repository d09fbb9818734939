//! Finds the files that a turn moved and did not make. A checkpoint shows such a file as new.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::Metadata;

use super::account::{Account, Origin, Remark, some_of};
use crate::checkpoints::Checkpoints;
use crate::compare::Change;
use crate::disk;
use crate::error::Result;
use crate::likeness::Likeness;
use crate::path::ProjectPath;
use crate::survey::{Moment, Survey};
use crate::tree::{Node, Tree};
use crate::version::{CheckpointId, Hash, Kind, Version};

pub(super) fn trace(
    checkpoints: &Checkpoints,
    opening: &Survey,
    [before, after]: [CheckpointId; 2],
    account: &mut Account,
) -> Result<()> {
    let changes: Vec<_> = account.changes.iter().map(|traced| &traced.change).collect();
    let mut tracer = Tracer::new(checkpoints, opening, before, &changes);
    let mut origins = changes.iter().map(|change| tracer.origin(change)).collect::<Result<Vec<_>>>()?;
    tracer.pair_rewritten(&changes, &mut origins)?;

    let is_moved = |origin: &Option<Origin>| matches!(origin, Some(Origin::Moved(_)));
    let moved = changes.iter().zip(&origins).filter(|(_, origin)| is_moved(origin));
    let renamed: BTreeSet<_> = moved.flat_map(|(change, _)| change.new_folders()).collect();
    for (change, origin) in changes.iter().zip(&mut origins).filter(|(_, origin)| origin.is_none()) {
        // Editing a file can make it look new, and the folder that it came in still does not.
        if change.new_folders().iter().any(|folder| !renamed.contains(folder) && tracer.is_old(folder)) {
            *origin = Some(Origin::Unseen);
        }
    }
    let outermost = renamed.iter().filter(|folder| folder.folders().iter().all(|outer| !renamed.contains(outer)));
    for folder in outermost {
        account.remarks.extend(tracer.carried_along(after, folder)?);
    }
    account
        .changes
        .iter_mut()
        .zip(origins)
        .for_each(|(traced, origin)| traced.origin = traced.origin.take().or(origin));
    Ok(())
}

struct Tracer<'a> {
    checkpoints: &'a Checkpoints,
    began: Moment,
    before: CheckpointId,
    by_inode: HashMap<u64, &'a ProjectPath>,
    surveyed: HashSet<&'a ProjectPath>,
    changed: HashSet<&'a ProjectPath>,
    deleted_by_content: HashMap<Hash, &'a ProjectPath>,
    /// All that the project held before. It is read only if it is needed.
    known_content: Option<HashSet<Hash>>,
}

impl<'a> Tracer<'a> {
    fn new(checkpoints: &'a Checkpoints, opening: &'a Survey, before: CheckpointId, changes: &[&'a Change]) -> Self {
        let changed: HashSet<_> = changes.iter().map(|change| &change.path).collect();
        // What has not changed is still there, so it was not moved anywhere.
        let inodes = || changes.iter().filter_map(|change| Some((opening.inodes.of(&change.path)?, &change.path)));
        let deleted = changes.iter().filter(|change| stored(change.after).is_none());
        Self {
            checkpoints,
            began: opening.ended,
            before,
            by_inode: inodes().collect(),
            surveyed: inodes().map(|(_, path)| path).collect(),
            deleted_by_content: deleted
                .filter_map(|change| Some((stored(change.before).filter(|old| old.size > 0)?.hash, &change.path)))
                .collect(),
            known_content: None,
            changed,
        }
    }

    fn origin(&mut self, change: &Change) -> Result<Option<Origin>> {
        let is_new_content = |after: &Version| change.before.is_none_or(|before| before.hash != after.hash);
        let Some(after) = stored(change.after).filter(is_new_content) else { return Ok(None) };
        let Some(found) = self.metadata(&change.path) else { return Ok(None) };
        let was_born = self.began.saw_born(&found);
        let was_written = self.began.saw_written(&found);
        // A deleted file's inode is soon given to a new one.
        let same_file = disk::inode(&found).filter(|_| was_born.unwrap_or(was_written));
        let source = same_file.and_then(|inode| self.by_inode.get(&inode));
        if let Some(source) = source.or(self.deleted_by_content.get(&after.hash)) {
            return Ok((**source != change.path).then(|| Origin::Moved((*source).clone())));
        }
        let took_the_place = stored(change.before).is_none() || self.surveyed.contains(&change.path);
        if was_born == Some(true) && took_the_place && !disk::has_other_names(&found) {
            return Ok(Some(Origin::Unseen));
        }
        // A move from another disk makes a new file with the old time. So does a copy, of which the original may stay.
        Ok((was_written && !self.was_in_project(after.hash)?).then_some(Origin::Unseen))
    }

    /// Pairs new files with the deleted ones whose lines they mostly hold.
    fn pair_rewritten(&self, changes: &[&Change], origins: &mut [Option<Origin>]) -> Result<()> {
        let is_unexplained = |change: &Change, origin: &Option<Origin>| origin.is_none() && change.before.is_none();
        if !changes.iter().zip(&*origins).any(|(change, origin)| is_unexplained(change, origin)) {
            return Ok(());
        }
        let mut claimed = HashSet::new();
        for origin in origins.iter().flatten() {
            if let Origin::Moved(source) = origin {
                claimed.extend(self.changed.get(source).copied());
            }
        }
        let mut deleted = Likeness::default();
        for change in changes.iter().filter(|change| change.after.is_none() && !claimed.contains(&change.path)) {
            if let Some(old) = stored(change.before) {
                deleted.add(change.path.clone(), &self.read(&old)?);
            }
        }
        for (change, origin) in changes.iter().zip(origins).filter(|_| !deleted.is_empty()) {
            if let Some(new) = stored(change.after).filter(|_| is_unexplained(change, origin)) {
                *origin = deleted.source_of(&self.read(&new)?).cloned().map(Origin::Moved);
            }
        }
        Ok(())
    }

    /// A remark on the ignored files that came along when `folder` was renamed, which an undo cannot move back.
    fn carried_along(&self, after: CheckpointId, folder: &ProjectPath) -> Result<Option<Remark>> {
        let mut carried = Vec::new();
        Tree::at(&self.checkpoints.store, after, folder)?.visit(
            &self.checkpoints.store,
            folder,
            &mut |path, node| {
                if matches!(node, Node::UnseenFile | Node::UnseenFolder) && self.is_old(path) {
                    carried.push(path.clone());
                }
            },
        )?;
        let text =
            format!("Moving a folder took along {}, which Tiller does not record or move back.", some_of(&carried));
        Ok((!carried.is_empty()).then(|| Remark { text, beyond_undo: Some(folder.to_string()) }))
    }

    fn was_in_project(&mut self, content: Hash) -> Result<bool> {
        if self.known_content.is_none() {
            let store = &self.checkpoints.store;
            let mut known = HashSet::new();
            Tree::at(store, self.before, &ProjectPath::ROOT)?.visit(store, &ProjectPath::ROOT, &mut |_, node| {
                if let Node::File(version) = node {
                    known.insert(version.hash);
                }
            })?;
            self.known_content = Some(known);
        }
        Ok(self.known_content.as_ref().is_some_and(|known| known.contains(&content)))
    }

    fn is_old(&self, path: &ProjectPath) -> bool {
        self.metadata(path).is_some_and(|found| self.began.saw_born(&found).unwrap_or(self.began.saw_written(&found)))
    }

    fn metadata(&self, path: &ProjectPath) -> Option<Metadata> {
        path.under(&self.checkpoints.root).symlink_metadata().ok()
    }

    fn read(&self, version: &Version) -> Result<Vec<u8>> {
        self.checkpoints.read(version)
    }
}

/// A file or link of which there is a copy. An undo touches no other.
pub(super) fn stored(version: Option<Version>) -> Option<Version> {
    version.filter(|version| matches!(version.kind, Kind::File | Kind::Symlink))
}
