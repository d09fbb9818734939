//! The checkpoints around a turn. The first is recorded while the agent starts, and the prompt waits for it.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tiller_checkpoints::Progress;

use super::checkpointing::{Closing, record_baseline};
use super::moment::Moment;
use super::pruning::prune;
use crate::changes::{Baselines, Checkpoint, Closed, Evidence, Gap, NOT_RECORDED, Named};
use crate::model::{AgentMemory, ChangeSize, EntryId, FileChange, Notice, NoticeLevel, ToolKind};
use crate::thread::contact::Contact;
use crate::thread::jobs::Jobs;
use crate::thread::shared::Seat;
use crate::thread::transcript::{Call, Transcript};
use crate::{Result, now};

/// A checkpoint that takes longer shows its progress, this often.
const PROGRESS_EVERY: Duration = Duration::from_millis(500);

pub(crate) struct Recording {
    seat: Seat,
    /// The project as the open turn found it. It is stored, so that the turn can be closed after a crash.
    checkpoint: Option<Checkpoint>,
    /// The agent has reported a tool call in this thread.
    reports_calls: bool,
    /// Of all the thread's changes.
    size: Option<ChangeSize>,
    turn: TurnRecord,
}

#[derive(Default)]
struct TurnRecord {
    stage: Stage,
    began: i64,
    baseline: Option<Arc<Baselines>>,
    evidence: Evidence,
    /// What has been handed to the baseline.
    covered: HashSet<Named>,
    files_seen: Option<u64>,
    jobs: Jobs<Job>,
}

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    /// What a worktree's setup writes is not the turn's work.
    AwaitingSetup,
    Busy(Arc<Progress>),
    /// The prompt may go.
    Ready,
    /// The turn may close.
    Done(Option<Box<Closed>>),
}

pub(crate) enum Job {
    SetupEnded,
    Opened(Result<Option<Arc<Baselines>>>),
    Closed(Result<Box<Closed>>),
    Covered,
    ProgressIsDue(Arc<Progress>),
}

/// A turn whose prompt went out with a checkpoint.
pub(super) struct Recorded {
    /// `None` if the closing checkpoint failed.
    pub closed: Option<Closed>,
}

/// Copies the files that a call may be about to change, since ignored ones are in no checkpoint.
pub(super) struct Cover {
    baseline: Option<Arc<Baselines>>,
    named: Named,
}

impl Cover {
    /// This blocks.
    pub fn take_copies(&self) {
        self.baseline.iter().for_each(|baseline| baseline.cover(&self.named));
    }
}

impl Recording {
    pub(super) fn new(seat: Seat) -> Self {
        Self { seat, checkpoint: None, reports_calls: false, size: None, turn: TurnRecord::default() }
    }

    pub(super) fn restore(&mut self, memory: &AgentMemory) {
        self.checkpoint = memory.checkpoint.map(|own| Checkpoint { own, added: memory.added_checkpoints.clone() });
        self.reports_calls = memory.reports_calls;
        self.size = memory.changed;
    }

    pub(super) fn store(&self, memory: &mut AgentMemory) {
        memory.checkpoint = self.checkpoint.as_ref().map(|checkpoint| checkpoint.own);
        memory.added_checkpoints = self.checkpoint.as_ref().map(|it| it.added.clone()).unwrap_or_default();
        memory.reports_calls = self.reports_calls;
        memory.changed = self.size;
    }

    pub(super) fn files_seen(&self) -> Option<u64> {
        self.turn.files_seen
    }

    /// A checkpoint is being recorded, or the turn's last one has been.
    pub(super) fn is_closing(&self) -> bool {
        matches!(self.turn.stage, Stage::Busy(_) | Stage::Done(_))
    }

    pub(super) fn baseline(&self) -> Option<Arc<Baselines>> {
        self.turn.baseline.clone()
    }

    pub(super) fn has_disk_work(&self) -> bool {
        self.turn.jobs.has_disk_work()
    }

    pub(super) async fn next(&mut self) -> Result<Job> {
        self.turn.jobs.next().await
    }

    pub(super) fn finish(&mut self, job: Job, transcript: &mut Transcript) {
        match job {
            Job::SetupEnded => self.reach(Stage::Idle),
            Job::Opened(baseline) => {
                self.turn.baseline = unless_failed(baseline, transcript).flatten();
                for warning in self.turn.baseline.iter().flat_map(|baseline| baseline.warnings()) {
                    transcript.notice(Notice::new(NoticeLevel::Warning, warning));
                }
                self.reach(Stage::Ready);
            }
            Job::Closed(closed) => self.reach(Stage::Done(unless_failed(closed, transcript))),
            Job::ProgressIsDue(progress) => {
                if matches!(&self.turn.stage, Stage::Busy(running) if Arc::ptr_eq(running, &progress)) {
                    self.turn.files_seen = Some(progress.files_seen());
                    self.report_later(progress);
                }
            }
            Job::Covered => {}
        }
    }

    /// True once the prompt need not wait any more.
    pub(super) fn open(&mut self, contact: &Contact, gap: Option<Gap<Checkpoint>>) -> bool {
        if !matches!(self.turn.stage, Stage::Idle) {
            return matches!(self.turn.stage, Stage::Ready);
        }
        if let Some(setup) = self.seat.services.setups.running_in(&self.seat.folder) {
            self.turn.stage = Stage::AwaitingSetup;
            self.turn.jobs.wait(async move {
                setup.reported().await;
                Job::SetupEnded
            });
            return false;
        }
        self.turn.began = now();
        let is_wanted = contact.connection().map(|connection| connection.launch.can_change_this_disk());
        let model = contact.agent().model().unwrap_or_default().into();
        let record = record_if_wanted(self.seat.clone(), gap, is_wanted, model, self.get_busy());
        self.turn.jobs.wait(async { Job::Opened(record.await) });
        false
    }

    pub(super) fn begin_turn(&mut self) {
        self.checkpoint = self.turn.baseline.as_ref().map(|baseline| baseline.checkpoint());
    }

    /// True once the turn may close. `running` are the cards of the commands that outlive it.
    pub(super) fn close(&mut self, moment: &Moment, running: &[EntryId]) -> bool {
        // Without either, the prompt never went out, or there is nothing to compare with.
        let Some((checkpoint, prompt)) = self.checkpoint.clone().zip(moment.prompt) else { return true };
        if let Stage::Done(_) | Stage::Busy(_) = self.turn.stage {
            return matches!(self.turn.stage, Stage::Done(_));
        }
        let calls = moment.transcript.calls();
        let is_unfinished = |card: &EntryId| {
            let call = calls.get(*card).filter(|_| running.contains(card));
            call.is_some_and(|call| call.terminal_id().is_some() || call.tool().status.is_open())
        };
        let finished = calls.opportunities_since(prompt).filter(|(card, _)| !is_unfinished(card));
        let mut closing = self.closing(checkpoint, prompt, moment);
        closing.evidence.opportunities = finished.map(|(_, opportunity)| opportunity).collect();
        closing.evidence.command_outlived = !running.is_empty();
        closing.evidence.interrupted = self.turn.baseline.is_none();
        closing.progress = self.get_busy();
        self.turn.jobs.wait(async { Job::Closed(closing.step_and_size().await.map(Box::new)) });
        false
    }

    /// For a look at the turn that began at `prompt` and has not ended. `running` are the cards of living commands.
    pub(super) fn so_far(&self, prompt: EntryId, moment: &Moment, running: &[EntryId]) -> Option<Closing> {
        let mut closing = self.closing(self.checkpoint.clone()?, prompt, moment);
        let calls = moment.transcript.calls();
        for (card, mut opportunity) in calls.opportunities_since(prompt) {
            let is_open = calls.get(card).is_some_and(|call| call.tool().status.is_open() && !call.awaits_verdict());
            if is_open || running.contains(&card) {
                opportunity.until = i64::MAX;
            }
            closing.evidence.opportunities.push(opportunity);
        }
        // Only the process that drives the turn knows what its calls did.
        if closing.baseline.is_none() {
            closing.evidence.agent_is_silent = true;
            closing.began = now();
        }
        Some(closing)
    }

    pub(super) fn note_size(&mut self, size: Option<ChangeSize>) {
        self.size = size.or(self.size);
    }

    pub(super) fn end_turn(&mut self) -> Option<Recorded> {
        let closed =
            if let Stage::Done(closed) = &mut self.turn.stage { closed.take().map(|closed| *closed) } else { None };
        self.reset();
        self.checkpoint.take()?;
        let Seat { services, folder, workplace, .. } = &self.seat;
        let folders = [vec![folder.to_string_lossy().into()], workplace.added_folders.clone()].concat();
        services.pool.finish(prune(services.clone(), folders));
        self.note_size(closed.as_ref().and_then(|closed| closed.size));
        Some(Recorded { closed })
    }

    pub(super) fn skip(&self) {
        if let Stage::Busy(progress) = &self.turn.stage {
            progress.cancel();
        }
    }

    pub(super) fn reset(&mut self) {
        self.skip();
        self.turn = TurnRecord::default();
    }

    pub(super) fn forget_agent(&mut self) {
        self.reports_calls = false;
    }

    pub(super) fn note_call(&mut self) {
        self.reports_calls = true;
    }

    pub(super) fn follow_call(&mut self, card: EntryId, transcript: &Transcript) {
        self.note_call();
        let cover = self.cover_for_card(card, transcript);
        if cover.named != Named::default() && self.turn.covered.insert(cover.named.clone()) {
            self.turn.jobs.run(move || {
                cover.take_copies();
                Job::Covered
            });
        }
    }

    pub(super) fn cover_for_card(&self, card: EntryId, transcript: &Transcript) -> Cover {
        let call = transcript.calls().get(card).filter(|_| self.turn.baseline.is_some());
        Cover {
            baseline: self.baseline(),
            named: call.map(|call| named_by(call, &self.seat.folder)).unwrap_or_default(),
        }
    }

    pub(super) fn cover_for(&self, paths: Vec<String>) -> Cover {
        Cover { baseline: self.baseline(), named: Named { paths, ..Named::default() } }
    }

    /// Tiller has seen the texts of this edit.
    pub(super) fn note_edit(&mut self, change: FileChange, is_approved: bool) {
        self.turn.evidence.edited(change, is_approved);
    }

    /// The file changed while a card about it was open.
    pub(super) fn note_other_editor(&mut self, path: String) {
        self.turn.evidence.also_edited.insert(path);
    }

    /// Its evidence has no opportunities yet.
    fn closing(&self, checkpoint: Checkpoint, prompt: EntryId, moment: &Moment) -> Closing {
        let mut evidence = self.turn.evidence.clone();
        let has_calls = self.reports_calls || moment.transcript.calls().since(prompt).next().is_some();
        evidence.agent_is_silent = moment.agent.profile().is_none() && !has_calls;
        Closing {
            seat: self.seat.clone(),
            baseline: self.baseline(),
            of: vec![prompt],
            entry: moment.transcript.total(),
            began: self.turn.began,
            progress: Arc::default(),
            checkpoint,
            evidence,
        }
    }

    fn get_busy(&mut self) -> Arc<Progress> {
        let progress = Arc::<Progress>::default();
        self.turn.stage = Stage::Busy(progress.clone());
        self.report_later(progress.clone());
        progress
    }

    fn report_later(&mut self, progress: Arc<Progress>) {
        self.turn.jobs.wait(async {
            tokio::time::sleep(PROGRESS_EVERY).await;
            Job::ProgressIsDue(progress)
        });
    }

    fn reach(&mut self, stage: Stage) {
        self.turn.stage = stage;
        self.turn.files_seen = None;
    }
}

async fn record_if_wanted(
    seat: Seat,
    gap: Option<Gap<Checkpoint>>,
    is_wanted: Option<bool>,
    model: String,
    progress: Arc<Progress>,
) -> Result<Option<Arc<Baselines>>> {
    let is_wanted = match is_wanted {
        Some(known) => known,
        // The session reports an agent that cannot start.
        None => seat.services.agents.launch(&model).await.is_ok_and(|launch| launch.can_change_this_disk()),
    };
    if !is_wanted || !seat.folder.is_dir() {
        return Ok(None);
    }
    record_baseline(seat, gap, progress).await.map(Some)
}

fn unless_failed<T>(result: Result<T>, transcript: &mut Transcript) -> Option<T> {
    let warning = |error| format!("{error} {NOT_RECORDED}");
    result.map_err(|error| transcript.notice(Notice::new(NoticeLevel::Warning, warning(error)))).ok()
}

fn named_by(call: &Call, project: &Path) -> Named {
    let paths = call.paths(project);
    match call.opportunity(project) {
        Some(_) => {
            Named { paths, command: call.tool().command.clone(), folder: call.folder().cloned(), only_reads: false }
        }
        // Agents read a file before they edit it, and their edits hide where it came from.
        None if call.tool().tool_kind == ToolKind::Read => Named { paths, only_reads: true, ..Named::default() },
        None => Named::default(),
    }
}
