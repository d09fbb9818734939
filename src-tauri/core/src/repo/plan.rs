//! What bringing a worktree's changes back would write, and writing it. The project's branch and index stay as they are.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use tiller_checkpoints::{Checkpoints, Item, Outcome, ProjectPath, Restored, Version};
use ts_rs::TS;

use super::brought::{Arrival, Brought, Crossing};
use super::layout::Layout;
use crate::config::{digest, load_json, save_json};
use crate::model::{FileChange, FileDiff};
use crate::{Error, Result};

const MAX_DIFF_BYTES: u64 = 2 << 20;

#[derive(Debug, Clone, Serialize, TS)]
pub struct Preview {
    /// Ids for the project's files as they are, and as they would be.
    pub from: String,
    pub to: String,
    pub files: Vec<IncomingFile>,
    /// For each path that is left behind, why.
    pub reasons: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct IncomingFile {
    /// From the top of the repository.
    pub path: String,
    pub change: IncomingChange,
    /// Both sides changed it. Text gets conflict markers.
    pub conflict: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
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
}

#[derive(Serialize, Deserialize)]
pub(super) struct PlannedWrite {
    pub item: Item,
    pub has_markers: bool,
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
        self.writes.is_empty() && self.left.is_empty()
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
        });
        let left = self.left.iter().map(|left| IncomingFile {
            path: left.path.to_string(),
            change: IncomingChange::LeftBehind,
            conflict: !matches!(left.why, Obstacle::Other(_)),
        });
        let mut files: Vec<_> = written.chain(left).collect();
        files.sort_by_key(|file| !file.conflict);
        let before: Vec<_> = self.writes.iter().map(|write| (&write.item.path, write.item.from)).collect();
        let reasons = self.left.iter().map(|left| (left.path.to_string(), left.why.sentence().into())).collect();
        Ok(Preview { from: digest(&serde_json::to_string(&before)?), to: self.id()?, files, reasons })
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
        Ok(())
    }

    pub fn apply(&self, project: &Checkpoints) -> Result<Restored> {
        Ok(project.restore(&self.items())?)
    }

    /// Notes what `apply` wrote, as bases for the next time.
    pub fn note_applied(&self, project: &Checkpoints, layout: &Layout, outcomes: &[Outcome]) -> Result<()> {
        let written = self.writes.iter().zip(outcomes).filter(|(_, outcome)| outcome.writes());
        Brought::load(layout)?.add(written.map(|(write, outcome)| {
            Ok(Crossing {
                path: write.source.clone(),
                content: write.source_version.map(|version| project.content(&version)).transpose()?,
                arrival: Some(Arrival { replaced: outcome.current, base: write.base }),
            })
        }))
    }

    /// Leaves behind what the safe writer would refuse, such as a file where the project has a folder with files.
    pub(super) fn drop_refused(&mut self, project: &Checkpoints) -> Result<()> {
        let mut refusals = HashMap::new();
        for outcome in project.preview(&self.items())? {
            if let tiller_checkpoints::Status::NotRestorable(why) = outcome.status {
                refusals.insert(outcome.path, why);
            }
        }
        self.writes.retain(|write| !refusals.contains_key(&write.item.path));
        self.left.extend(refusals.into_iter().map(|(path, why)| Left { path, why: Obstacle::Other(why) }));
        self.writes.sort_by(|a, b| a.item.path.cmp(&b.item.path));
        self.left.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(())
    }

    fn items(&self) -> Vec<Item> {
        self.writes.iter().map(|write| write.item.clone()).collect()
    }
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
