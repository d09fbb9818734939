//! The versions of files that the project and its worktree have had in common. Each is a base for the next merge.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tiller_checkpoints::{Checkpoints, Content, ProjectPath, Version, read_content};

use super::layout::Layout;
use crate::Result;
use crate::config::{load_json, save_json};

const KEPT_FOR_A_PATH: usize = 8;

/// A file as it went from one side to the other. `content` is `None` for a deletion.
pub(super) struct Crossing {
    pub path: ProjectPath,
    pub content: Option<Content>,
    /// `None` if it went to the worktree.
    pub arrival: Option<Arrival>,
}

/// How things stood when a file was brought back.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Arrival {
    /// What the project had.
    pub replaced: Option<Version>,
    /// What git's history had.
    pub base: Option<Version>,
    #[serde(default)]
    pub at: i64,
}

#[derive(Serialize, Deserialize)]
struct Shared {
    version: Option<Version>,
    arrival: Option<Arrival>,
}

pub(super) struct Brought {
    /// Unlike the checkpoints of turns, these copies last as long as the worktree.
    copies: Checkpoints,
    file: PathBuf,
    /// Oldest first.
    by_path: BTreeMap<ProjectPath, Vec<Shared>>,
}

/// When each file was last brought back, unless that was undone. The worktree itself need not exist any more.
pub(crate) fn arrival_times(project: &Path, layout: &Layout) -> BTreeMap<ProjectPath, i64> {
    let by_path: BTreeMap<ProjectPath, Vec<Shared>> = load_json(&file_of(layout)).unwrap_or_default();
    let times = by_path.into_iter().filter_map(|(path, all)| {
        let in_project = read_content(project, &path).ok()?.as_ref().map(Content::version);
        Some((path, standing(&all, in_project).last()?.arrival?.at))
    });
    times.collect()
}

fn standing(all: &[Shared], in_project: Option<Version>) -> &[Shared] {
    let undone = all.iter().rposition(|shared| shared.arrival.is_some_and(|it| it.replaced == in_project));
    &all[..undone.unwrap_or(all.len())]
}

fn file_of(layout: &Layout) -> PathBuf {
    layout.state().join("brought.json")
}

impl Brought {
    pub fn load(layout: &Layout) -> Result<Self> {
        let file = file_of(layout);
        let copies = Checkpoints::open(&layout.state(), &layout.root)?;
        Ok(Self { copies, by_path: load_json(&file).unwrap_or_default(), file })
    }

    pub fn paths(&self) -> impl Iterator<Item = &ProjectPath> {
        self.by_path.keys()
    }

    pub fn has(&self, path: &ProjectPath) -> bool {
        self.by_path.contains_key(path)
    }

    /// Latest first, and without those that were undone: the project then has what they replaced.
    pub fn of(&self, path: &ProjectPath, in_project: Option<Version>) -> Result<Vec<Crossing>> {
        let all = self.by_path.get(path).map_or(&[][..], Vec::as_slice);
        let crossing = |shared: &Shared| {
            let content = shared.version.map(|version| self.copies.content(&version)).transpose()?;
            Ok(Crossing { path: path.clone(), content: content.map(Content::as_git_sees), arrival: shared.arrival })
        };
        standing(all, in_project).iter().rev().map(crossing).collect()
    }

    /// Oldest first.
    pub fn all(&self) -> impl Iterator<Item = Result<Crossing>> {
        let all = self.by_path.iter().flat_map(|(path, all)| all.iter().map(move |shared| (path, shared)));
        all.map(|(path, shared)| {
            let content = shared.version.map(|version| self.copies.content(&version)).transpose()?;
            Ok(Crossing { path: path.clone(), content, arrival: shared.arrival })
        })
    }

    pub fn add(mut self, crossings: impl Iterator<Item = Result<Crossing>>) -> Result<()> {
        self.copies.store_many(|store| -> Result<()> {
            for crossing in crossings {
                let Crossing { path, content, arrival } = crossing?;
                let shared = self.by_path.entry(path).or_default();
                shared.push(Shared { version: content.as_ref().map(store).transpose()?, arrival });
                shared.drain(..shared.len().saturating_sub(KEPT_FOR_A_PATH));
            }
            Ok(())
        })?;
        save_json(&self.file, &self.by_path)
    }
}
