//! Notices the unrecorded files that left their places in a turn. One that was moved in and then written anew, or
//! copied or packed and then deleted, looks like a new file. Only its absence from where it was gives it away.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::account::{Account, Origin, Remark, some_of};
use super::origins::stored;
use super::watchlist::{Watched, Watchlist};
use crate::checkpoints::Checkpoints;
use crate::compare::Change;
use crate::disk;
use crate::error::Result;
use crate::likeness::Likeness;
use crate::path::ProjectPath;
use crate::survey::Survey;
use crate::version::Kind;

/// So many names are stored with a turn.
const MAX_NAMES: usize = 200;

pub(super) struct Departures {
    root: PathBuf,
    /// Every file counts as ignored.
    is_named_only: bool,
    list: Watchlist,
    /// The recorded paths that have got a file which is older than the turn, and was not recorded before it.
    arrivals: HashSet<PathBuf>,
}

impl Departures {
    pub fn new(checkpoints: &Checkpoints, opening: &Survey) -> Self {
        let root = &checkpoints.root;
        let list = Watchlist::of_ignored(root, &opening.ignored, opening.ended);
        Self { root: root.clone(), is_named_only: checkpoints.bounds.named_only, list, arrivals: HashSet::new() }
    }

    /// `path` is real.
    pub fn watch(&mut self, opening: &Survey, path: &Path) {
        let Ok(found) = path.symlink_metadata() else { return };
        let inode = disk::inode(&found);
        // Other programs' files come and go in the folders around the project.
        if self.root.starts_with(path) || inode.is_some_and(|inode| opening.inodes.has(inode)) {
            return;
        }
        let inside = path.strip_prefix(&self.root).ok().map(ProjectPath::new);
        match inside {
            Some(Err(_)) => {}
            Some(Ok(inside)) if !self.is_named_only && !opening.ignored.iter().any(|ignored| inside.is_in(ignored)) => {
                if inode.is_some() && found.is_file() && self.list.is_old(&found) && !disk::has_other_names(&found) {
                    self.arrivals.insert(path.into());
                    self.list.add_named(path);
                }
            }
            _ => self.list.add_named(path),
        }
    }

    /// What is gone, and is neither in a checkpoint nor found again elsewhere. `changes` are all that the turn has.
    pub fn missing(&mut self, changes: &[Change], closing: &Survey) -> Vec<(PathBuf, Watched)> {
        let mut gone: Vec<_> = (self.list.watched.iter())
            .filter(|(path, _)| path.symlink_metadata().is_err())
            .map(|(path, watched)| (path.clone(), *watched))
            .collect();
        let deleted = || changes.iter().filter(|change| change.after.is_none());
        let copied = deleted().filter(|change| stored(change.before).is_some());
        let copied: HashSet<_> = copied.map(|change| change.path.under(&self.root)).collect();
        gone.retain(|(path, _)| !copied.contains(path) || self.arrivals.contains(path));
        if !gone.is_empty() {
            let changed: HashSet<_> = changes.iter().map(|change| change.path.under(&self.root)).collect();
            let found = self.old_inodes(changes, closing);
            gone.retain(|(_, watched)| {
                let place = watched.inode.and_then(|inode| found.get(&inode));
                self.arrivals.extend(place.filter(|place| changed.contains(*place)).cloned());
                place.is_none()
            });
        }
        for change in deleted() {
            if let Some(large) = change.before.filter(|before| before.kind == Kind::TooLarge)
                && changes.iter().all(|other| other.after != change.before)
            {
                gone.push((change.path.under(&self.root), Watched { inode: None, size: Some(large.size) }));
            }
        }
        gone
    }

    /// Marks the changes that may hold what is `missing`, and says what of the project's cannot come back.
    pub fn mark(
        &self,
        checkpoints: &Checkpoints,
        missing: &[(PathBuf, Watched)],
        is_authored: impl Fn(&Change) -> bool,
        account: &mut Account,
    ) -> Result<()> {
        let mut by_name = HashMap::<&OsStr, Vec<_>>::new();
        for (path, watched) in missing {
            by_name.entry(path.file_name().unwrap_or_default()).or_default().push((path, watched.size));
        }
        let smallest = missing.iter().filter_map(|(_, watched)| watched.size).min().unwrap_or(u64::MAX);
        let may_hold_one = |change: &Change| -> Result<bool> {
            Ok(is_new_content(checkpoints, change)? || added_at_an_end(checkpoints, change)? >= smallest)
        };
        let mut suspects = Vec::new();
        let mut namesakes = HashMap::<&OsStr, usize>::new();
        for traced in account.changes.iter_mut().filter(|traced| matches!(traced.origin, None | Some(Origin::Unseen))) {
            let Some(after) = stored(traced.change.after) else { continue };
            let real = traced.change.path.under(&self.root);
            let alike = real.file_name().and_then(|name| by_name.get_key_value(name));
            let is_its_twin = alike.is_some_and(|(_, all)| all.iter().any(|(_, size)| *size == Some(after.size)));
            if traced.origin.is_some()
                || (self.arrivals.contains(&real) && is_new_content(checkpoints, &traced.change)?)
            {
                traced.origin = Some(Origin::Unseen);
            } else if missing.is_empty() || after.size == 0 {
                continue;
            } else if is_its_twin || (!is_authored(&traced.change) && may_hold_one(&traced.change)?) {
                match alike {
                    Some(_) => traced.origin = Some(Origin::Unseen),
                    None => {
                        suspects.push(traced);
                        continue;
                    }
                }
            }
            if let Some((name, _)) = alike.filter(|_| traced.origin.is_some()) {
                *namesakes.entry(name).or_default() += 1;
            }
        }

        by_name.retain(|name, all| all.len() > namesakes.get(name).copied().unwrap_or_default());
        let places: BTreeSet<_> = by_name.values().flatten().map(|(path, _)| outermost_missing(path)).collect();
        if let Some(first) = places.first() {
            let shown = first.strip_prefix(&self.root).unwrap_or(first).display().to_string();
            suspects.into_iter().for_each(|traced| traced.origin = Some(Origin::Vanished(shown.clone())));
        }
        let inside = places.iter().filter_map(|place| ProjectPath::new(place.strip_prefix(&self.root).ok()?).ok());
        // Where recorded files went too, an undo brings their folder back without these.
        let is_partly_recorded = |place: &ProjectPath| account.changes.iter().any(|it| it.change.path.is_in(place));
        let mut lost = Vec::new();
        for place in inside {
            if is_partly_recorded(&place) {
                let all = by_name.values().flatten().filter_map(|(path, _)| path.strip_prefix(&self.root).ok());
                lost.extend(all.filter_map(|path| ProjectPath::new(path).ok()).filter(|path| path.is_in(&place)));
            } else {
                lost.push(place);
            }
        }
        lost.sort();
        if !lost.is_empty() {
            let text = format!(
                "Deleted or moved away during this turn, with no copy for undo to bring back: {}.",
                some_of(&lost)
            );
            account.remarks.push(Remark { text, beyond_undo: None });
        }
        let names = places.iter().filter_map(|place| place.file_name()).chain(BTreeSet::from_iter(by_name.into_keys()));
        account.vanished = names.take(MAX_NAMES).map(|name| name.to_string_lossy().into()).collect();
        Ok(())
    }

    /// Where each is, of what is older than the turn among its changes and in the ignored places.
    fn old_inodes(&self, changes: &[Change], closing: &Survey) -> HashMap<u64, PathBuf> {
        let paths = changes.iter().flat_map(|change| change.new_folders().into_iter().chain([change.path.clone()]));
        let changed = paths.map(|path| path.under(&self.root)).filter_map(|path| {
            let found = path.symlink_metadata().ok().filter(|found| self.list.is_old(found))?;
            Some((disk::inode(&found)?, path))
        });
        let ignored = self.list.again(&self.root, &closing.ignored).watched.into_iter();
        ignored.filter_map(|(path, watched)| Some((watched.inode?, path))).chain(changed).collect()
    }
}

/// Whether the file is new, or has less than half of the lines that it had.
fn is_new_content(checkpoints: &Checkpoints, change: &Change) -> Result<bool> {
    let Some((before, after)) = stored(change.before).zip(stored(change.after)) else { return Ok(true) };
    let mut likeness = Likeness::default();
    likeness.add(change.path.clone(), &checkpoints.read(&before)?);
    Ok(before.hash != after.hash && likeness.source_of(&checkpoints.read(&after)?).is_none())
}

/// How many bytes were put before or after all that the file had.
fn added_at_an_end(checkpoints: &Checkpoints, change: &Change) -> Result<u64> {
    let versions = stored(change.before).zip(stored(change.after));
    let Some((before, after)) = versions.filter(|(before, after)| after.size > before.size) else { return Ok(0) };
    let old = checkpoints.read(&before)?;
    let new = checkpoints.read(&after)?;
    Ok(if new.starts_with(&old) || new.ends_with(&old) { after.size - before.size } else { 0 })
}

fn outermost_missing(path: &Path) -> &Path {
    path.ancestors().take_while(|folder| folder.symlink_metadata().is_err()).last().unwrap_or(path)
}
