//! The project as a turn found it. Everything here blocks.

use std::collections::BTreeMap;
use std::path::PathBuf;

use parking_lot::Mutex;
use tiller_checkpoints::{CheckpointId, Checkpoints, Progress, ProjectPath, RecordOptions, Recorded, Result, Version};

use super::step::text;
use super::{Evidence, normalise};
use crate::Home;
use crate::model::{EntryId, FileChange, Step, StepFile};

pub(crate) struct Baseline {
    pub id: CheckpointId,
    checkpoints: Checkpoints,
    project: PathBuf,
    /// Files that tool calls named, as they were then. The checkpoint lacks them if they are ignored.
    named: Mutex<BTreeMap<ProjectPath, Option<Version>>>,
}

impl Baseline {
    pub fn record(home: &Home, project: PathBuf, progress: &Progress) -> Result<Self> {
        let checkpoints = Checkpoints::open(&home.checkpoints(), &project)?;
        let Recorded { id, unreadable } =
            checkpoints.record(RecordOptions { progress: Some(progress), ..Default::default() })?;
        if let Some((_, first)) = unreadable.first() {
            tracing::warn!(count = unreadable.len(), first, "a checkpoint lacks paths that could not be read");
        }
        Ok(Self { id, checkpoints, project, named: Mutex::default() })
    }

    /// One that an earlier process recorded.
    pub fn reopen(home: &Home, project: PathBuf, id: CheckpointId) -> Result<Self> {
        Ok(Self {
            id,
            checkpoints: Checkpoints::open(&home.checkpoints(), &project)?,
            project,
            named: Mutex::default(),
        })
    }

    pub fn cover(&self, paths: &[String]) {
        // Held throughout, so that nobody goes on to write a file that is still being copied.
        let mut named = self.named.lock();
        for path in paths.iter().filter_map(|path| self.inside(path)) {
            if !named.contains_key(&path) && !path.under(&self.project).is_dir() {
                match self.checkpoints.capture(&path) {
                    Ok(version) => drop(named.insert(path, version)),
                    Err(error) => tracing::info!(%error, "a file that a tool call named was not copied"),
                }
            }
        }
    }

    /// An agent that writes unasked can be quicker than our copy. Its own diff then says what the file held.
    pub fn cover_applied(&self, change: &FileChange) {
        let Some(path) = self.inside(&change.path).filter(|_| change.placed) else { return };
        let mut named = self.named.lock();
        let copy = named.get(&path).copied();
        let holds_edit = |version| {
            text(&self.checkpoints, version).is_ok_and(|text| text.is_some_and(|text| normalise(&text) == change.after))
        };
        // A diff with no earlier text may hide an overwrite, and undoing that as a creation would delete the file.
        if let Some(before) = change.before.as_ref().filter(|_| copy.is_none_or(holds_edit)) {
            match self.checkpoints.store(before.as_bytes(), copy.flatten().as_ref()) {
                Ok(version) => drop(named.insert(path, Some(version))),
                Err(error) => tracing::info!(%error, "a file's earlier text was not stored"),
            }
        }
    }

    fn inside(&self, path: &str) -> Option<ProjectPath> {
        ProjectPath::new(crate::os::resolve(path.as_ref(), &self.project).ok().filter(|target| !target.outside)?.shown)
            .ok()
    }

    /// Records the project again, and says what changed since and whose work it is.
    pub fn step(&self, prompt: EntryId, mut evidence: Evidence, progress: &Progress) -> Result<Step> {
        let named: Vec<_> = self.named.lock().clone().into_iter().collect();
        let extra: Vec<_> = named.iter().map(|(path, _)| path.clone()).collect();
        let before = if named.is_empty() { self.id } else { self.checkpoints.fill_in(self.id, &named)? };
        let after =
            self.checkpoints.record(RecordOptions { extra: &extra, since: Some(before), progress: Some(progress) })?;
        evidence.resolve_paths(&self.project);
        let files = self.checkpoints.compare(before, after.id)?.into_iter().map(|change| {
            let (mut file, texts) = StepFile::new(&self.checkpoints, change);
            evidence.judge(&mut file, texts.as_ref(), &self.project);
            file
        });
        Ok(Step { of: vec![prompt], is_restore: false, files: files.collect() })
    }
}
