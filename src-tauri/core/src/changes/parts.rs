//! The changes of some steps, path by path.

use std::collections::{BTreeMap, HashMap, HashSet};

use tiller_checkpoints::{Change, Checkpoints, Composed, Origin, ProjectPath};

use crate::Result;
use crate::model::{EntryId, Step, StepFile};

/// One step's change to one path.
pub(super) struct Part {
    /// The step's.
    pub entry: EntryId,
    pub is_restore: bool,
    pub file: StepFile,
}

/// Each path's are oldest first.
#[derive(Default)]
pub(super) struct Parts(BTreeMap<ProjectPath, Vec<Part>>);

impl Parts {
    pub fn new<'a>(steps: impl Iterator<Item = &'a (EntryId, Step)>) -> Self {
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        for &(entry, Step { ref files, is_restore, .. }) in steps {
            for file in files.iter().cloned() {
                parts.entry(file.change.path.clone()).or_default().push(Part { entry, is_restore, file });
            }
        }
        // What stayed in a worktree is no part of what happened to the project's file.
        for parts in parts.values_mut().filter(|parts| parts.iter().any(|part| !part.file.is_stranded)) {
            parts.retain(|part| !part.file.is_stranded);
        }
        Self(parts)
    }

    /// Whether all its changes stayed in a worktree that is removed.
    pub fn is_stranded(&self, path: &ProjectPath) -> bool {
        self.of(path).first().is_some_and(|part| part.file.is_stranded)
    }

    /// Sorted.
    pub fn paths(&self) -> impl Iterator<Item = &ProjectPath> {
        self.0.keys()
    }

    pub fn of(&self, path: &ProjectPath) -> &[Part] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }

    /// The changes to `path` in the steps before the entry `end`, as one.
    pub fn composed(&self, checkpoints: &Checkpoints, path: &ProjectPath, end: EntryId) -> Result<Option<Composed>> {
        compose(checkpoints, self.before(path, end))
    }

    /// For each file that the steps leave at a new path, the path that it had before them.
    pub fn old_paths(&self) -> HashMap<&ProjectPath, &ProjectPath> {
        let is_there = |path| self.of(path).last().is_some_and(|part| part.file.change.after.is_some());
        let mut taken = HashSet::new();
        let moved = self.paths().filter(|path| is_there(*path)).filter_map(|path| Some((path, self.first_path(path)?)));
        moved.filter(|(_, old)| !is_there(*old) && taken.insert(*old)).collect()
    }

    /// Whether a restore has taken the file back to before the step at `entry`, or further.
    pub fn was_rewound(&self, checkpoints: &Checkpoints, path: &ProjectPath, entry: EntryId) -> Result<bool> {
        let parts = self.of(path);
        let Some(last) = parts.iter().rposition(|part| part.is_restore && part.entry > entry) else { return Ok(false) };
        for first in (0..last).rev().filter(|first| parts[*first].entry <= entry) {
            let composed = compose(checkpoints, &parts[first..=last])?;
            if composed.is_some_and(|Composed { change, .. }| change.before == change.after) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn before(&self, path: &ProjectPath, end: EntryId) -> &[Part] {
        let parts = self.of(path);
        &parts[..parts.partition_point(|part| part.entry < end)]
    }

    /// Follows the file at `path` back through its moves. `None` if it was never moved.
    fn first_path(&self, path: &ProjectPath) -> Option<&ProjectPath> {
        let arrival = |path: &ProjectPath, end: EntryId| {
            let made =
                self.before(path, end).iter().rfind(|part| !part.is_restore && part.file.change.before.is_none())?;
            if let Some(Origin::Moved(source)) = &made.file.origin { Some((source, made.entry)) } else { None }
        };
        let moves = std::iter::successors(arrival(path, EntryId::MAX), |(source, entry)| arrival(source, *entry));
        moves.last().map(|(source, _)| source)
    }
}

fn compose(checkpoints: &Checkpoints, parts: &[Part]) -> Result<Option<Composed>> {
    let changes: Vec<&Change> = parts.iter().map(|part| &part.file.change).collect();
    Ok(changes.split_last().map(|(last, earlier)| checkpoints.compose(earlier, last)).transpose()?)
}
