//! The time between two turns. While a command runs on through it, what changes on disk is recorded.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::AbortHandle;

use super::checkpointing::{Closing, record_baseline};
use crate::changes::{Baselines, Checkpoint, Closed, Evidence, Gap};
use crate::model::{EntryId, Notice, NoticeLevel, Step};
use crate::thread::jobs::Jobs;
use crate::thread::shared::Seat;
use crate::thread::transcript::Transcript;
use crate::{Result, now};

/// The pause doubles, so that a server that runs all day costs little.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// An agent may be at work a moment before we hear of it.
const HEARD_LATE_MS: i64 = 2000;

/// Stands for the entry of a step that has none yet.
const AFTER_ALL: EntryId = EntryId::MAX - 1;

pub(super) struct Interlude {
    seat: Seat,
    /// The project as it was last recorded.
    last: Option<Checkpoint>,
    watch: Option<Watch>,
    jobs: Jobs<Job>,
}

struct Watch {
    began: i64,
    baseline: Option<Arc<Baselines>>,
    /// The one entry that lists each folder's changes, and what it says.
    shown: Vec<(EntryId, Step)>,
    pause: Duration,
    /// `None` while a checkpoint is being recorded.
    timer: Option<AbortHandle>,
    is_closing: bool,
}

pub(crate) enum Job {
    Began(Result<Arc<Baselines>>),
    LookIsDue,
    Looked { closed: Result<Box<Closed>>, is_last: bool },
}

impl Interlude {
    pub fn new(seat: Seat) -> Self {
        Self { seat, last: None, watch: None, jobs: Jobs::default() }
    }

    /// A turn has closed with this checkpoint.
    pub fn begin(&mut self, last: Option<Checkpoint>) {
        *self = Self { last, ..Self::new(self.seat.clone()) };
    }

    pub fn is_watching(&self) -> bool {
        self.watch.is_some()
    }

    /// What a checkpoint that begins now would miss of an agent that was first heard at `heard`.
    pub fn gap(&self, heard: i64) -> Option<Gap<Checkpoint>> {
        Some(Gap { earlier: self.last.clone()?, since: heard - HEARD_LATE_MS })
    }

    pub fn watch(&mut self) {
        let (Some(earlier), None) = (self.last.clone(), &self.watch) else { return };
        self.watch = Some(Watch {
            began: now(),
            baseline: None,
            shown: Vec::new(),
            pause: FIRST_PAUSE,
            timer: None,
            is_closing: false,
        });
        let baseline = record_baseline(self.seat.clone(), Some(Gap { earlier, since: 0 }), Arc::default());
        self.jobs.wait(async { Job::Began(baseline.await) });
    }

    /// Takes a last look. True once that is done.
    pub fn close(&mut self) -> bool {
        let Some(watch) = &mut self.watch else { return true };
        watch.is_closing = true;
        self.look_if_pausing();
        false
    }

    pub async fn next(&mut self) -> Result<Job> {
        self.jobs.next().await
    }

    pub fn finish(&mut self, job: Job, transcript: &mut Transcript) {
        let Some(watch) = &mut self.watch else { return };
        match job {
            Job::LookIsDue => return self.look_if_pausing(),
            Job::Began(Ok(baseline)) => watch.baseline = Some(baseline),
            Job::Looked { closed: Ok(closed), is_last } => {
                let Closed { step, added, checkpoint, .. } = *closed;
                [step].into_iter().chain(added).for_each(|step| watch.show(step, transcript));
                self.last = Some(checkpoint);
                if is_last {
                    self.watch = None;
                    return;
                }
            }
            Job::Began(Err(error)) | Job::Looked { closed: Err(error), .. } => {
                let text = format!("{error} What running commands change on disk cannot be listed or undone.");
                transcript.notice(Notice::new(NoticeLevel::Warning, text));
                return self.begin(None);
            }
        }
        let pause = if watch.is_closing { Duration::ZERO } else { watch.pause };
        watch.pause = LONGEST_PAUSE.min(pause * 2);
        watch.timer = Some(self.jobs.wait(async move {
            tokio::time::sleep(pause).await;
            Job::LookIsDue
        }));
    }

    fn look_if_pausing(&mut self) {
        let Some(watch) = &mut self.watch else { return };
        let (Some(timer), Some(baseline)) = (watch.timer.take(), &watch.baseline) else { return };
        timer.abort();
        let mut evidence = Evidence::default();
        evidence.command_outlived = true;
        let closing = Closing {
            seat: self.seat.clone(),
            checkpoint: baseline.checkpoint(),
            baseline: Some(baseline.clone()),
            of: Vec::new(),
            entry: watch.shown.first().map_or(AFTER_ALL, |(entry, _)| *entry),
            began: watch.began,
            progress: Arc::default(),
            evidence,
        };
        let is_last = watch.is_closing;
        self.jobs.wait(async move { Job::Looked { closed: closing.step_and_size().await.map(Box::new), is_last } });
    }
}

impl Watch {
    fn show(&mut self, step: Step, transcript: &mut Transcript) {
        match self.shown.iter_mut().find(|(_, shown)| shown.added_folder == step.added_folder) {
            Some((_, shown)) if *shown == step => {}
            Some((entry, shown)) => {
                transcript.replace_changes(*entry, step.clone());
                *shown = step;
            }
            None if step.files.is_empty() => {}
            None => {
                let text = "Files changed between turns, while a command of the agent's ran.";
                transcript.notice(Notice::new(NoticeLevel::Info, text));
                self.shown.push((transcript.add_changes(step.clone()), step));
            }
        }
    }
}
