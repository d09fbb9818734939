//! What bringing a worktree's changes back would write, and writing it. The project's branch and index stay as they are.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use tiller_checkpoints::{Checkpoints, Item, Outcome, ProjectPath, Restored, Status, Version, some_of};
use ts_rs::TS;

use super::brought::{Arrival, Brought, Crossing};
use super::layout::Layout;
use crate::config::{digest, load_json, save_json};
use crate::model::{FileChange, FileDiff};
use crate::{Error, Result, now};

const MAX_DIFF_BYTES: u64 = 2 << 20;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// Ids for the project's files as they are, and as they would be.
    pub from: String,
    pub to: String,
    pub files: Vec<IncomingFile>,
    /// For each path that is left behind, why.
    pub reasons: BTreeMap<String, String>,
    /// The files that got the worktree's changes, and were then edited so that they may have lost some.
    pub edited_since: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct IncomingFile {
    /// From the top of the repository.
    pub path: String,
    pub change: IncomingChange,
    /// Both sides changed it. Text gets conflict markers.
    pub conflict: bool,
    /// The new name of a deleted file. It cannot be chosen without that one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub renamed_to: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum IncomingChange {
    Added,
    Changed,
    Deleted,
    /// The worktree's version cannot be brought back, as when both sides changed a binary file.
    LeftBehind,
}

/// Its versions are stored in the project's checkpoints.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub(super) writes: Vec<PlannedWrite>,
    pub(super) left: Vec<Left>,
    pub(super) edited_since: Vec<ProjectPath>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PlannedWrite {
    pub item: Item,
    pub has_markers: bool,
    /// For a deletion, the file that must be written for it to go ahead.
    pub renamed_to: Option<ProjectPath>,
    /// The worktree's file.
    pub source: ProjectPath,
    pub source_version: Option<Version>,
    pub base: Option<Version>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Left {
    pub path: ProjectPath,
    pub why: Obstacle,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Obstacle {
    BothChanged,
    IgnoredInProject,
    Other(String),
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty() && self.left.is_empty() && self.edited_since.is_empty()
    }

    pub fn preview(&self) -> Result<Preview> {
        let written = self.writes.iter().map(|write| IncomingFile {
            path: write.item.path.to_string(),
            change: match (write.item.from, write.item.to) {
                (None, _) => IncomingChange::Added,
                (_, None) => IncomingChange::Deleted,
                _ => IncomingChange::Changed,
            },
            conflict: write.has_markers,
            renamed_to: write.renamed_to.as_ref().map(ToString::to_string),
        });
        let left = self.left.iter().map(|left| IncomingFile {
            path: left.path.to_string(),
            change: IncomingChange::LeftBehind,
            conflict: !matches!(left.why, Obstacle::Other(_)),
            renamed_to: None,
        });
        let mut files: Vec<_> = written.chain(left).collect();
        files.sort_by_key(|file| !file.conflict);
        let before: Vec<_> = self.writes.iter().map(|write| (&write.item.path, write.item.from)).collect();
        let reasons = self.left.iter().map(|left| (left.path.to_string(), left.why.sentence().into())).collect();
        let edited_since = self.edited_since.iter().map(ToString::to_string).collect();
        Ok(Preview { from: digest(&serde_json::to_string(&before)?), to: self.id()?, files, reasons, edited_since })
    }

    pub fn id(&self) -> Result<String> {
        Ok(digest(&serde_json::to_string(self)?))
    }

    /// Keeps it, so that its files can be shown one by one without working it all out again.
    pub fn remember(&self, layout: &Layout) -> Result<()> {
        save_json(&layout.state().join("preview.json"), self)
    }

    pub fn remembered(layout: &Layout) -> Option<Self> {
        load_json(&layout.state().join("preview.json"))
    }

    /// `None` for a file that is binary or too large to show.
    pub fn diff(&self, project: &Checkpoints, path: String) -> Result<Option<FileDiff>> {
        let Some(write) = self.writes.iter().find(|write| write.item.path.to_string() == path) else { return Ok(None) };
        if write.item.from.iter().chain(&write.item.to).any(|version| version.size > MAX_DIFF_BYTES) {
            return Ok(None);
        }
        let text = |version: Option<Version>| -> Result<Option<String>> {
            let bytes = version.map(|version| project.read(&version)).transpose()?.unwrap_or_default();
            Ok(String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')))
        };
        Ok(text(write.item.from)?.zip(text(write.item.to)?).map(|(before, after)| {
            FileChange { path, before: write.item.from.map(|_| before), after, placed: true }.diff()
        }))
    }

    /// Narrows it to `chosen`. Without a choice, the caller means all, and an ignored file in the way refuses all.
    pub fn choose(&mut self, chosen: Option<Vec<String>>) -> Result<()> {
        let Some(chosen) = chosen else {
            return match self.left.iter().find(|left| matches!(left.why, Obstacle::IgnoredInProject)) {
                None => Ok(()),
                Some(Left { path, .. }) => Err(Error::Usage(format!(
                    "The project has an ignored file {path}, which would be overwritten. Move it first."
                ))),
            };
        };
        let offered: HashSet<_> = self.writes.iter().map(|write| write.item.path.to_string()).collect();
        if let Some(path) = chosen.iter().find(|path| !offered.contains(*path)) {
            return Err(Error::Usage(format!("{path} is not among the files that can be brought back.")));
        }
        let chosen: HashSet<_> = chosen.into_iter().collect();
        self.writes.retain(|write| chosen.contains(&write.item.path.to_string()));
        match self.renames().find(|(_, new)| !chosen.contains(&new.to_string())) {
            None => Ok(()),
            Some((old, new)) => Err(Error::Usage(format!("{old} was renamed to {new}. Bring back both, or neither."))),
        }
    }

    /// A renamed file's new name is written first, and the old one goes only if that worked.
    pub fn apply(&self, project: &Checkpoints) -> Result<Restored> {
        let new_names: HashSet<_> =
            self.renames().filter(|(old, new)| !collide(old, new)).map(|(_, new)| new).collect();
        let mut first = self.items();
        first.retain(|item| new_names.contains(&item.path));
        // One that needs a deletion to make way for it goes with the rest.
        let mut previewed = project.preview(&first)?.into_iter();
        first.retain(|_| previewed.next().is_some_and(|outcome| !matches!(outcome.status, Status::NotRestorable(_))));
        let Restored { outcomes, mut undo } =
            if first.is_empty() { Restored::default() } else { project.restore(&first)? };
        let mut by_path: HashMap<_, _> = outcomes.into_iter().map(|it| (it.path.clone(), it)).collect();
        for PlannedWrite { item, renamed_to, .. } in &self.writes {
            let arrival = renamed_to.as_ref().and_then(|new| by_path.get(new));
            if let Some(failed) = arrival.filter(|it| !it.writes() && it.status != Status::AlreadyThere) {
                let status = Status::NotRestorable(without_new_name(&failed.path));
                let outcome = Outcome { path: item.path.clone(), status, current: item.from, wanted: item.to };
                by_path.insert(item.path.clone(), outcome);
            }
        }
        let mut rest = self.items();
        rest.retain(|item| !by_path.contains_key(&item.path));
        let restored = project.restore(&rest)?;
        by_path.extend(restored.outcomes.into_iter().map(|it| (it.path.clone(), it)));
        undo.extend(restored.undo);
        undo.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Restored {
            outcomes: self.writes.iter().filter_map(|write| by_path.remove(&write.item.path)).collect(),
            undo,
        })
    }

    /// What the user must still see to after `apply`, as sentences.
    pub fn loose_ends(&self, outcomes: &[Outcome]) -> Vec<String> {
        let all = || self.writes.iter().zip(outcomes);
        let marked = all().filter(|(write, outcome)| write.has_markers && outcome.writes());
        let unwritten = all().filter(|(_, outcome)| !outcome.writes() && outcome.status != Status::AlreadyThere);
        let left = self.left.iter().map(|left| &left.path).chain(unwritten.map(|(write, _)| &write.item.path));
        let groups: [(_, Vec<_>); 2] = [
            ("Conflicts to resolve", marked.map(|(write, _)| write.item.path.clone()).collect()),
            ("Left in the worktree", left.cloned().collect()),
        ];
        let groups = groups.into_iter().filter(|(_, paths)| !paths.is_empty());
        groups.map(|(label, paths)| format!("{label}: {}.", some_of(&paths))).collect()
    }

    /// Notes what `apply` wrote, as bases for the next time.
    pub fn note_applied(&self, project: &Checkpoints, layout: &Layout, outcomes: &[Outcome]) -> Result<()> {
        let written = self.writes.iter().zip(outcomes).filter(|(_, outcome)| outcome.writes());
        Brought::load(layout)?.add(written.map(|(write, outcome)| {
            Ok(Crossing {
                path: write.source.clone(),
                content: write.source_version.map(|version| project.content(&version)).transpose()?,
                arrival: Some(Arrival { replaced: outcome.current, base: write.base, at: now() }),
            })
        }))
    }

    /// Leaves behind what the safe writer would refuse, such as a file where the project has a folder with files.
    pub(super) fn drop_refused(&mut self, project: &Checkpoints) -> Result<()> {
        let mut refusals = HashMap::new();
        for outcome in project.preview(&self.items())? {
            if let Status::NotRestorable(why) = outcome.status {
                refusals.insert(outcome.path, why);
            }
        }
        let staying: HashSet<_> = self.left.iter().map(|left| &left.path).chain(refusals.keys()).collect();
        let halves = self.renames().filter(|(_, new)| staying.contains(new));
        let halves: Vec<_> = halves.map(|(old, new)| (old.clone(), without_new_name(new))).collect();
        refusals.extend(halves);
        self.writes.retain(|write| !refusals.contains_key(&write.item.path));
        self.left.extend(refusals.into_iter().map(|(path, why)| Left { path, why: Obstacle::Other(why) }));
        self.writes.sort_by(|a, b| a.item.path.cmp(&b.item.path));
        self.left.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(())
    }

    /// Each with its old name and its new.
    fn renames(&self) -> impl Iterator<Item = (&ProjectPath, &ProjectPath)> {
        self.writes.iter().filter_map(|write| Some((&write.item.path, write.renamed_to.as_ref()?)))
    }

    fn items(&self) -> Vec<Item> {
        self.writes.iter().map(|write| write.item.clone()).collect()
    }
}

fn without_new_name(new: &ProjectPath) -> String {
    format!("It was renamed to {new}, which cannot be brought back.")
}

/// Whether a disk that ignores case takes the two for one file.
fn collide(a: &ProjectPath, b: &ProjectPath) -> bool {
    a.folded() == b.folded()
}

impl Obstacle {
    fn sentence(&self) -> &str {
        match self {
            Self::BothChanged => "Both sides changed it, and it is not text or one of them deleted it.",
            Self::IgnoredInProject => "The project has an ignored file of this name, which would be overwritten.",
            Self::Other(why) => why,
        }
    }
}
