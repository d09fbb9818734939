//! The checkpoints around a turn. The first is recorded while the agent starts, and the prompt waits for it.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tiller_checkpoints::Progress;

use super::lock::ThreadLock;
use super::task::Task;
use crate::agents::{Launch, Reach};
use crate::changes::{Activity, Baseline, Evidence};
use crate::model::{Body, EntryId, Notice, NoticeLevel, Part, Step, ToolKind, VerdictOutcome};
use crate::transcript::Call;
use crate::{Error, Result, now};

/// A checkpoint that takes longer shows its progress, this often.
const PROGRESS_EVERY: Duration = Duration::from_millis(500);
const MAX_WORDS_AS_PATHS: usize = 40;

#[derive(Default)]
pub(super) struct Recording {
    stage: Stage,
    began: i64,
    pub baseline: Option<Arc<Baseline>>,
    pub evidence: Evidence,
    /// The paths that have been handed to the baseline.
    covered: HashSet<String>,
    pub files_seen: Option<u64>,
}

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    Busy(Arc<Progress>),
    /// The prompt may go.
    Ready,
    /// The turn may close.
    Done(Option<Step>),
}

impl Recording {
    pub fn skip(&self) {
        if let Stage::Busy(progress) = &self.stage {
            progress.cancel();
        }
    }

    pub fn reset(&mut self) {
        self.skip();
        *self = Self::default();
    }

    fn runs(&self, progress: &Arc<Progress>) -> bool {
        matches!(&self.stage, Stage::Busy(running) if Arc::ptr_eq(running, progress))
    }
}

impl Task {
    /// True once the prompt need not wait any more.
    pub fn record_before(&mut self) -> bool {
        if !matches!(self.recording.stage, Stage::Idle) {
            return matches!(self.recording.stage, Stage::Ready);
        }
        self.recording.began = now();
        let (services, project) = (self.services.clone(), self.project.clone());
        let model = self.journal.record.model.clone().unwrap_or_default();
        let known = self.link.session().map(|session| can_change_this_disk(&session.connection.launch));
        let record = async move |progress: Arc<Progress>| {
            let is_wanted = match known {
                Some(known) => known,
                // The session reports an agent that cannot start.
                None => services.agents.launch(&model).await.is_ok_and(|launch| can_change_this_disk(&launch)),
            };
            if !is_wanted || !project.is_dir() {
                return Ok(None);
            }
            let record = move || Baseline::record(&services.home, project, &progress);
            Ok(Some(Arc::new(tokio::task::spawn_blocking(record).await??)))
        };
        let progress = self.begin_recording();
        self.await_recording(record(progress.clone()), progress, |task, baseline| {
            (task.recording.stage, task.recording.baseline) = (Stage::Ready, baseline.flatten());
        });
        false
    }

    /// True once the turn may close.
    pub fn record_after(&mut self, prompt: EntryId) -> bool {
        match self.recording.stage {
            // The prompt never went out, or there is nothing to compare with.
            _ if self.journal.record.memory.checkpoint.is_none() => true,
            Stage::Done(_) => true,
            Stage::Busy(_) => false,
            Stage::Idle | Stage::Ready => {
                let progress = self.begin_recording();
                let step = self.step(prompt, progress.clone());
                self.await_recording(step, progress, |task, step| task.recording.stage = Stage::Done(step.flatten()));
                false
            }
        }
    }

    /// For a turn that is cut short, when the task cannot wait in its loop.
    pub async fn record_after_now(&mut self, prompt: EntryId) {
        self.recording.skip();
        let step = self.step(prompt, Arc::default()).await;
        self.recording.stage = Stage::Done(self.unless_failed(step).flatten());
    }

    /// Ends the turn with what it changed.
    pub fn close_recording(&mut self) {
        self.recording.skip();
        if let Stage::Done(Some(step)) = std::mem::take(&mut self.recording.stage)
            && !step.files.is_empty()
        {
            let entry = self.journal.batch.add(Body::Changes(step.counts()));
            self.journal.batch.set_part(entry, Part::Step(step));
        }
        if self.journal.record.memory.checkpoint.take().is_some() {
            self.services.pool.finish(super::pruning::prune(self.services.clone(), self.journal.stored.cwd.clone()));
            if !self.terminals.running().is_empty() {
                let text = "A command is still running. What it changes between turns is not recorded.";
                self.notice(Notice::new(NoticeLevel::Info, text));
            }
        }
    }

    fn begin_recording(&mut self) -> Arc<Progress> {
        let progress = Arc::<Progress>::default();
        self.recording.stage = Stage::Busy(progress.clone());
        self.report_progress(progress.clone());
        progress
    }

    fn report_progress(&mut self, progress: Arc<Progress>) {
        self.wait(tokio::time::sleep(PROGRESS_EVERY), |task, ()| {
            if task.recording.runs(&progress) {
                task.recording.files_seen = Some(progress.files_seen());
                task.report_progress(progress);
            }
        });
    }

    fn await_recording<T: Send + 'static>(
        &mut self,
        work: impl Future<Output = Result<T>> + Send + 'static,
        progress: Arc<Progress>,
        then: impl FnOnce(&mut Self, Option<T>) + Send + 'static,
    ) {
        self.wait(work, move |task, result| {
            if task.recording.runs(&progress) {
                task.recording.files_seen = None;
                let value = task.unless_failed(result);
                then(task, value);
            }
        });
    }

    fn unless_failed<T>(&mut self, result: Result<T>) -> Option<T> {
        let warning = |error: Error| format!("{error} What this turn changes on disk cannot be listed or undone.");
        result.map_err(|error| self.notice(Notice::new(NoticeLevel::Warning, warning(error)))).ok()
    }

    fn step(&self, prompt: EntryId, progress: Arc<Progress>) -> impl Future<Output = Result<Option<Step>>> + use<> {
        let (services, project, began) = (self.services.clone(), self.project.clone(), self.recording.began);
        let (key, cwd) = (self.journal.stored.key, self.journal.stored.cwd.clone());
        let (baseline, id) = (self.recording.baseline.clone(), self.journal.record.memory.checkpoint);
        let mut evidence = self.recording.evidence.clone();
        let running = self.terminals.running();
        let calls = self.fold.calls.since(prompt).filter(|call| !running.contains(&call.id));
        evidence.activities = calls.filter_map(|call| self.activity_of(call)).collect();
        evidence.command_outlived = !running.is_empty();
        evidence.agent_is_silent = self.agent.1.is_none()
            && !self.journal.record.memory.reports_calls
            && self.fold.calls.since(prompt).next().is_none();
        evidence.interrupted = baseline.is_none();
        async move {
            let Some(id) = id else { return Ok(None) };
            let neighbours = services.store.read(move |db| db.review().neighbours(key, &cwd, began)).await?;
            let compare = move || {
                let is_driven = |id| matches!(ThreadLock::is_held(&services.home, id), Ok(true));
                evidence.other_thread = neighbours.iter().any(|(id, was_active)| *was_active || is_driven(id));
                let baseline = match baseline {
                    Some(baseline) => baseline,
                    None => Arc::new(Baseline::reopen(&services.home, project, id)?),
                };
                baseline.step(prompt, evidence, &progress)
            };
            Ok(Some(tokio::task::spawn_blocking(compare).await??))
        }
    }

    fn activity_of(&self, call: &Call) -> Option<Activity> {
        let paths = match call.tool.tool_kind {
            _ if call.tool.verdict.as_ref().is_some_and(|verdict| verdict.outcome != VerdictOutcome::Allowed) => {
                return None;
            }
            ToolKind::Edit | ToolKind::Delete => call.paths(&self.project),
            // A move may not name both ends, and thinking is what agents call the work of a helper.
            ToolKind::Execute | ToolKind::Move | ToolKind::Think | ToolKind::Other => Vec::new(),
            ToolKind::Read | ToolKind::Search | ToolKind::Fetch | ToolKind::SwitchMode => return None,
        };
        Some(Activity { from: call.span.0, until: call.span.1, paths })
    }

    /// Work that copies the files a call may be about to change, since ignored ones are in no checkpoint.
    pub fn covering(&self, entry: EntryId) -> impl FnOnce() + use<> {
        let (baseline, paths) = (self.recording.baseline.clone(), self.paths_at_risk(entry));
        move || baseline.iter().for_each(|baseline| baseline.cover(&paths))
    }

    pub fn cover(&mut self, entry: EntryId) {
        let known = self.recording.covered.len();
        self.recording.covered.extend(self.paths_at_risk(entry));
        if self.recording.covered.len() > known {
            self.job(self.covering(entry), |_, ()| {});
        }
    }

    fn paths_at_risk(&self, entry: EntryId) -> Vec<String> {
        let call = self.fold.calls.get(entry).filter(|_| self.recording.baseline.is_some());
        let Some(call) = call.filter(|call| self.activity_of(call).is_some()) else { return Vec::new() };
        let command = call.tool.command.as_deref().unwrap_or_default();
        let words = command.split(|letter: char| letter.is_whitespace() || "<>|&;()'\"=".contains(letter));
        let words = words.filter(|word| !word.is_empty() && !word.starts_with('-')).take(MAX_WORDS_AS_PATHS);
        call.paths(&self.project).into_iter().chain(words.map(str::to_owned)).collect()
    }
}

fn can_change_this_disk(launch: &Launch) -> bool {
    launch.has_local_access() || matches!(&launch.reach, Reach::Remote(remote) if remote.publish_project)
}
