//! What is left of some steps, file by file. Everything here blocks.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use tiller_checkpoints::{Change, Checkpoints, Item, ProjectPath};
use ts_rs::TS;

use super::parts::Parts;
use super::step::{counted, renaming};
use crate::Result;
use crate::config::digest;
use crate::model::{Doubt, EntryId, Mark, StepFile};

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChangedFile {
    /// Names this very change: it is another once the file's change is.
    pub id: String,
    pub path: String,
    /// The path that a renamed file had. Its lines are counted against what was there.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub old_path: Option<String>,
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
    Renamed,
    Deleted,
    /// It is as it was before.
    Reverted,
}

impl ChangedFile {
    pub(crate) fn is_reverted(&self) -> bool {
        self.status == FileStatus::Reverted
    }
}

pub(crate) struct NetFile {
    /// For a renamed file, it begins at what the old path held.
    pub change: Change,
    /// The deletion at a renamed file's old path.
    pub departure: Option<Change>,
    /// The file has changed again in the same places.
    pub is_outdated: bool,
    pub listed: ChangedFile,
}

impl NetFile {
    /// What takes all of it back.
    pub fn undo(&self) -> Vec<Item> {
        match &self.departure {
            Some(departure) => vec![Item { to: None, ..self.change.undo() }, departure.undo()],
            None => vec![self.change.undo()],
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Basis {
    /// What the steps did.
    Recorded,
    /// Only as much of that as the files still have.
    Disk,
}

pub(super) struct Listing<'a> {
    pub checkpoints: &'a Checkpoints,
    pub parts: &'a Parts,
    /// The whole thread's, where `parts` lack later restores.
    pub all_parts: &'a Parts,
    pub marks: &'a HashMap<String, Mark>,
    pub basis: Basis,
}

/// A path's changes as one.
struct Net {
    recorded: Change,
    /// On the listing's basis. `None` if the file has changed again in the same places.
    standing: Option<Change>,
    doubt: Option<Doubt>,
    /// What the user made of the turns' own changes.
    mark: Mark,
}

impl Net {
    fn change(&self) -> &Change {
        self.standing.as_ref().unwrap_or(&self.recorded)
    }
}

impl Listing<'_> {
    /// Sorted by path. `wanted` narrows it by path, before any work is spent on a file.
    pub fn files(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<NetFile>> {
        let wanted: Vec<_> = self.parts.paths().filter(|path| wanted(&path.to_string())).collect();
        let old_paths = self.parts.old_paths();
        let mut files = Vec::new();
        let mut paired = HashSet::new();
        for (path, old_path) in wanted.iter().filter_map(|path| Some((*path, *old_paths.get(path)?))) {
            if let Some(renamed) = self.renamed(old_path, path)? {
                paired.extend([old_path, path]);
                files.push(renamed);
            }
        }
        for path in wanted.into_iter().filter(|path| !paired.contains(path)) {
            files.extend(self.net(path)?.map(|net| self.file(net, None)));
        }
        files.sort_by(|a, b| a.change.path.cmp(&b.change.path));
        Ok(files)
    }

    /// `None` if either end of the move has been taken back.
    fn renamed(&self, old_path: &ProjectPath, path: &ProjectPath) -> Result<Option<NetFile>> {
        let Some((left, arrived)) = self.net(old_path)?.zip(self.net(path)?) else { return Ok(None) };
        let Some(departure) = left.standing else { return Ok(None) };
        let Some(recorded) = renaming(&departure, arrived.change()) else { return Ok(None) };
        let net = Net {
            standing: self.standing(&recorded)?,
            doubt: arrived.doubt.or(left.doubt),
            mark: arrived.mark.min(left.mark),
            recorded,
        };
        Ok(Some(self.file(net, Some(departure))))
    }

    /// `None` if the turns themselves left the file as it was.
    fn net(&self, path: &ProjectPath) -> Result<Option<Net>> {
        let Some(composed) = self.parts.composed(self.checkpoints, path, EntryId::MAX)? else { return Ok(None) };
        let parts = self.parts.of(path);
        let recorded = composed.change;
        if recorded.before == recorded.after && parts.iter().all(|part| !part.is_restore) {
            return Ok(None);
        }
        let mut standing = self.standing(&recorded)?;
        if standing.is_none() && self.all_parts.was_rewound(self.checkpoints, path, parts[0].entry)? {
            let mut nothing = recorded.clone();
            nothing.after = nothing.before;
            standing = Some(nothing);
        }
        let turns = || parts.iter().filter(|part| !part.is_restore).map(|part| &part.file);
        let mark_of_turn =
            |file: &StepFile| self.mark_of(&file.change).max(if file.approved { Mark::Approved } else { Mark::Unseen });
        Ok(Some(Net {
            doubt: turns().find_map(|file| file.doubt).or(composed.mixed.then_some(Doubt::EditedBetween)),
            mark: turns().map(mark_of_turn).min().unwrap_or(Mark::Seen),
            recorded,
            standing,
        }))
    }

    fn standing(&self, change: &Change) -> Result<Option<Change>> {
        if self.basis == Basis::Recorded || change.before == change.after || self.parts.is_stranded(&change.path) {
            return Ok(Some(change.clone()));
        }
        Ok(self.checkpoints.standing(change)?)
    }

    fn file(&self, net: Net, departure: Option<Change>) -> NetFile {
        let change = net.change().clone();
        let status = match (change.before, change.after) {
            _ if departure.is_some() => FileStatus::Renamed,
            (before, after) if before == after => FileStatus::Reverted,
            (None, _) => FileStatus::Created,
            (_, None) => FileStatus::Deleted,
            _ => FileStatus::Changed,
        };
        let known = self.parts.of(&change.path).iter().map(|part| &part.file).find(|file| file.change == change);
        let counted = known.cloned().unwrap_or_else(|| counted(self.checkpoints, change.clone()));
        let listed = ChangedFile {
            id: change_id(&change),
            path: change.path.to_string(),
            old_path: departure.as_ref().map(|departure| departure.path.to_string()),
            added: counted.added,
            removed: counted.removed,
            mark: net.mark.max(self.mark_of(&net.recorded)).max(self.mark_of(&change)),
            doubt: net.doubt.filter(|_| status != FileStatus::Reverted).map(|doubt| doubt.sentence().into()),
            status,
        };
        NetFile { change, departure, is_outdated: net.standing.is_none(), listed }
    }

    fn mark_of(&self, change: &Change) -> Mark {
        self.marks.get(&change_id(change)).copied().unwrap_or_default()
    }
}

pub(super) fn change_id(change: &Change) -> String {
    short_id(&serde_json::json!([change.path, change.before, change.after]).to_string())
}

pub(super) fn short_id(text: &str) -> String {
    digest(text)[..24].to_owned()
}
