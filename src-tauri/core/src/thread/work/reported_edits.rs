//! Gives a card the best diffs that can be had for an edit that Tiller was not asked about.

use std::path::PathBuf;
use std::sync::Arc;

use crate::Result;
use crate::changes::{Baselines, Edit, applied, claimed};
use crate::model::{EntryId, ToolStatus};
use crate::thread::jobs::Jobs;
use crate::thread::transcript::{Described, Diffs, Transcript};

pub(super) struct ReportedEdits {
    project: PathBuf,
    jobs: Jobs<Job>,
}

pub(crate) struct Job {
    card: EntryId,
    edits: Vec<Edit>,
    diffs: Diffs,
    described: Described,
}

impl ReportedEdits {
    pub fn new(project: PathBuf) -> Self {
        Self { project, jobs: Jobs::default() }
    }

    pub fn has_disk_work(&self) -> bool {
        self.jobs.has_disk_work()
    }

    pub async fn next(&mut self) -> Result<Job> {
        self.jobs.next().await
    }

    pub fn describe(&mut self, card: EntryId, transcript: &mut Transcript, baseline: Option<Arc<Baselines>>) {
        let Some(call) = transcript.calls().get(card).filter(|call| !call.edits().is_empty()) else { return };
        let diffs = if call.tool().status == ToolStatus::Completed { Diffs::Applied } else { Diffs::Claimed };
        if call.diffs() >= diffs {
            return;
        }
        let edits = call.edits().to_vec();
        let project = self.project.clone();
        transcript.expect_changes(card, diffs);
        self.jobs.run(move || {
            let changes = if diffs == Diffs::Applied { applied(&edits, &project) } else { claimed(&edits, &project) };
            if let Some(baseline) = baseline.filter(|_| diffs == Diffs::Applied) {
                changes.iter().for_each(|change| baseline.cover_applied(change));
            }
            Job { card, edits, diffs, described: changes.into() }
        });
    }
}

impl Job {
    /// Unless the card has moved on meanwhile.
    pub(super) fn show(self, transcript: &mut Transcript) {
        let call = transcript.calls().get(self.card);
        if call.is_some_and(|call| call.diffs() == self.diffs && call.edits() == self.edits) {
            transcript.show_changes(self.card, self.described, self.diffs);
        }
    }
}
