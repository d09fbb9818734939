//! All of a thread's folders as a turn found them. Everything here blocks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tiller_checkpoints::{CheckpointId, Progress, Result};

use super::attribution::Evidence;
use super::baseline::Baseline;
use super::gap::Gap;
use super::named::Named;
use crate::Home;
use crate::model::{ChangeSize, EntryId, FileChange, Step};

/// One moment in each folder.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Checkpoint {
    pub own: CheckpointId,
    pub added: BTreeMap<String, CheckpointId>,
}

pub(crate) struct Baselines {
    project: PathBuf,
    own: Baseline,
    added: BTreeMap<String, Baseline>,
    /// A sentence for each added folder that has none. That is no reason to record nothing of the others.
    failures: Vec<String>,
}

pub(crate) struct Closed {
    pub step: Step,
    /// One for each added folder.
    pub added: Vec<Step>,
    /// The folders at the end of the step.
    pub checkpoint: Checkpoint,
    /// Of the whole thread's changes with these steps, once they have been counted.
    pub size: Option<ChangeSize>,
    pub warnings: Vec<String>,
}

impl Closed {
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        [&self.step].into_iter().chain(&self.added)
    }
}

impl Baselines {
    pub fn record(
        home: &Home,
        project: PathBuf,
        added: &[String],
        gap: Option<Gap<Checkpoint>>,
        progress: &Progress,
    ) -> Result<Self> {
        let gap_from = |earlier: Option<CheckpointId>| Some(Gap { earlier: earlier?, since: gap.as_ref()?.since });
        let earlier = gap.as_ref().map(|gap| &gap.earlier);
        let own = Baseline::record(home, project.clone(), gap_from(earlier.map(|it| it.own)), progress)?;
        let record = |folder: &String| {
            let gap = gap_from(earlier.and_then(|it| it.added.get(folder).copied()));
            (folder.clone(), Baseline::record(home, folder.into(), gap, progress))
        };
        Ok(Self::of(project, own, added.iter().map(record)))
    }

    /// Those that an earlier process recorded.
    pub fn reopen(home: &Home, project: PathBuf, Checkpoint { own, added }: Checkpoint) -> Result<Self> {
        let own = Baseline::reopen(home, project.clone(), own)?;
        let reopen = |(folder, id): (String, _)| (folder.clone(), Baseline::reopen(home, folder.into(), id));
        Ok(Self::of(project, own, added.into_iter().map(reopen)))
    }

    fn of(project: PathBuf, own: Baseline, others: impl Iterator<Item = (String, Result<Baseline>)>) -> Self {
        let mut all = Self { project, own, added: BTreeMap::new(), failures: Vec::new() };
        for (folder, baseline) in others {
            match baseline {
                Ok(baseline) => drop(all.added.insert(folder, baseline)),
                Err(error) => all.failures.push(not_recorded(&folder, &error)),
            }
        }
        all
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let added = self.added.iter().map(|(folder, baseline)| (folder.clone(), baseline.id));
        Checkpoint { own: self.own.id, added: added.collect() }
    }

    /// What the user must know of the checkpoints.
    pub fn warnings(&self) -> Vec<String> {
        let damaged = [&self.own].into_iter().chain(self.added.values()).filter_map(Baseline::warning);
        damaged.chain(self.failures.iter().cloned()).collect()
    }

    /// Looks at what a call names, and copies the files that it may change.
    pub fn cover(&self, call: &Named) {
        self.own.cover(call);
        self.added.values().for_each(|baseline| baseline.cover(&call.made_absolute(&self.project)));
    }

    /// A path outside the project is absolute.
    pub fn cover_applied(&self, change: &FileChange) {
        self.own.cover_applied(change);
        if Path::new(&change.path).is_absolute() {
            self.added.values().for_each(|baseline| baseline.cover_applied(change));
        }
    }

    /// Records the folders again. `is_shared` tells whether another thread has been at work in one.
    pub fn steps(
        &self,
        of: Vec<EntryId>,
        evidence: Evidence,
        is_shared: impl Fn(&Path) -> bool,
        progress: &Progress,
    ) -> Result<Closed> {
        let look = |baseline: &Baseline, folder: &Path, mut evidence: Evidence| {
            evidence.other_thread = is_shared(folder);
            let all = [&self.own].into_iter().chain(self.added.values());
            let others: Vec<_> = all.filter(|other| !std::ptr::eq(*other, baseline)).collect();
            baseline.step(of.clone(), evidence, &others, progress)
        };
        let (step, own) = look(&self.own, &self.project, evidence.clone())?;
        let checkpoint = Checkpoint { own, added: BTreeMap::new() };
        let mut closed = Closed { step, checkpoint, added: Vec::new(), size: None, warnings: Vec::new() };
        for (name, baseline) in &self.added {
            let folder = Path::new(name);
            match look(baseline, folder, evidence.seen_from(folder, &self.project)) {
                Ok((mut step, id)) => {
                    // An added folder may hold the project.
                    step.files.retain(|file| !file.change.path.under(folder).starts_with(&self.project));
                    closed.added.push(Step { added_folder: Some(name.clone()), ..step });
                    closed.checkpoint.added.insert(name.clone(), id);
                }
                Err(error) => closed.warnings.push(not_recorded(name, &error)),
            }
        }
        Ok(closed)
    }
}

fn not_recorded(folder: &str, error: &tiller_checkpoints::Error) -> String {
    format!("{error} What this turn changes in {folder} cannot be listed or undone.")
}
