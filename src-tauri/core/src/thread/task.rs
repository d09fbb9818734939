//! The task's state and its loop.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::task::{AbortHandle, JoinError, JoinSet};
use tokio::time::{Instant, sleep_until};

use super::Services;
use super::decisions::Pending;
use super::files::FileAccess;
use super::journal::{Journal, Unsaved};
use super::live::{Command, Handle};
use super::lock::ThreadLock;
use super::news::Told;
use super::recording::Recording;
use super::session::Link;
use super::sign_in::SignIn;
use super::terminals::Terminals;
use super::turn::Phase;
use crate::agents::Profile;
use crate::changes::EditPolicy;
use crate::config::WritePolicy;
use crate::model::{Activity, Notice, Outcome, Rule, ThreadState};
use crate::transcript::Fold;
use crate::{Error, Result};

/// Half the window's frame, for which a batch then waits again.
const FRAME: Duration = Duration::from_millis(8);
/// Of such a thread the window shows only a mark.
const FRAME_OFF_SCREEN: Duration = Duration::from_millis(250);
/// How often the store is looked at while another process drives the turn.
const WATCH_INTERVAL: Duration = Duration::from_millis(400);

/// What the task does with the result of work that ran outside it.
type Then = Box<dyn FnOnce(&mut Task) + Send>;

pub(super) struct Task {
    pub services: Arc<Services>,
    pub handle: Handle,
    pub project: PathBuf,
    pub journal: Journal,
    pub fold: Fold,
    pub phase: Phase,
    pub link: Link,
    pub pending: Vec<Pending>,
    pub files: FileAccess,
    pub terminals: Terminals,
    pub sign_in: SignIn,
    pub recording: Recording,
    pub told: Told,
    pub rules: Vec<Rule>,
    /// The URL elicitations that the user has accepted.
    pub opened_pages: HashSet<String>,
    /// The agent as its settings describe it, until its process says more.
    pub agent: (WritePolicy, Option<&'static Profile>),
    /// The queue goes out as soon as no turn is running.
    pub queue_is_due: bool,
    pub ended: bool,
    /// Disk work. It is short, and a turn ends only after it.
    jobs: JoinSet<Then>,
    /// Waiting on the agent, which has no deadline.
    waits: JoinSet<Then>,
    unsaved: Option<String>,
    activity: watch::Sender<Activity>,
    last_flush: Instant,
}

impl Task {
    pub async fn load(
        services: Arc<Services>,
        thread_id: String,
        handle: Handle,
        activity: watch::Sender<Activity>,
    ) -> Result<Self> {
        let journal = Journal::load(services.clone(), thread_id).await?;
        let project = PathBuf::from(&journal.stored.cwd);
        let mut task = Self {
            fold: Fold::new(project.clone()),
            phase: Phase::Idle(None),
            link: Link::default(),
            pending: Vec::new(),
            files: FileAccess::default(),
            terminals: Terminals::default(),
            sign_in: SignIn::default(),
            recording: Recording::default(),
            told: Told::default(),
            rules: Vec::new(),
            opened_pages: HashSet::new(),
            agent: Default::default(),
            queue_is_due: false,
            ended: false,
            jobs: JoinSet::new(),
            waits: JoinSet::new(),
            unsaved: None,
            last_flush: Instant::now(),
            services,
            handle,
            project,
            journal,
            activity,
        };
        task.recognise_agent();
        task.load_rules().await?;
        task.journal.shown_state = Some(task.state());
        Ok(task)
    }

    pub async fn run(mut self, mut mailbox: mpsc::UnboundedReceiver<Command>) {
        let mut last_event = Instant::now();
        let mut needs_flush = false;
        while !self.ended {
            let (idle_limit, frame) = (self.idle_limit(), self.frame());
            tokio::select! {
                Some(command) = mailbox.recv() => command(&mut self).await,
                message = self.link.next() => self.on_message(message),
                Some(done) = self.jobs.join_next() => self.resume(done),
                Some(done) = self.waits.join_next() => self.resume(done),
                () = sleep_until(self.last_flush + frame), if needs_flush => {
                    // A failure is already in the thread's state.
                    self.flush().await.ok();
                    needs_flush = false;
                    continue;
                }
                () = sleep_until(last_event + idle_limit.unwrap_or_default()), if idle_limit.is_some() => self.release_session(),
                () = sleep_until(last_event + WATCH_INTERVAL), if matches!(self.phase, Phase::Elsewhere) => {
                    self.catch_up_to_read().await;
                }
            }
            if let Err(error) = self.advance().await {
                tracing::warn!(%error, "a turn could not go on");
            }
            (last_event, needs_flush) = (Instant::now(), true);
        }
    }

    fn frame(&self) -> Duration {
        let is_hidden = self.services.on_screen.lock().as_ref().is_some_and(|id| *id != self.journal.stored.id);
        if is_hidden { FRAME_OFF_SCREEN } else { FRAME }
    }

    /// Runs blocking `work` outside the task, then `then` inside it.
    pub fn job<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        self.jobs.spawn_blocking(move || {
            let result = work();
            Box::new(move |task: &mut Self| then(task, result)) as Then
        });
    }

    /// As [`Self::job`], for a wait. `then` may still run after an abort that came too late.
    pub fn wait<T: Send + 'static>(
        &mut self,
        work: impl Future<Output = T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) -> AbortHandle {
        self.waits.spawn(async move {
            let result = work.await;
            Box::new(move |task: &mut Self| then(task, result)) as Then
        })
    }

    pub async fn finish_jobs(&mut self) {
        while let Some(done) = self.jobs.join_next().await {
            self.resume(done);
        }
    }

    fn resume(&mut self, done: Result<Then, JoinError>) {
        match done {
            Ok(then) => then(self),
            Err(error) if error.is_cancelled() => {}
            Err(error) => self.notice(Notice::new(crate::NoticeLevel::Error, Error::from(error).to_string())),
        }
    }

    pub fn notice(&mut self, notice: Notice) {
        self.journal.batch.notice(notice);
    }

    pub fn recognise_agent(&mut self) {
        let model = self.journal.record.model.as_deref().unwrap_or_default();
        self.agent = self.services.agents.recognise(model).unwrap_or_default();
        model.clone_into(&mut self.fold.model);
    }

    pub fn edit_policy(&self) -> EditPolicy<'_> {
        let (write_policy, profile) = self.agent;
        EditPolicy {
            write_policy,
            profile,
            options: &self.journal.session.options,
            memory: &self.journal.record.memory,
        }
    }

    pub fn state(&self) -> ThreadState {
        let record = &self.journal.record;
        let activity = match self.phase {
            _ if !self.pending.is_empty() => Activity::Waiting,
            Phase::Idle(_) => Activity::Idle,
            _ => Activity::Working,
        };
        ThreadState {
            summary: self.journal.stored.summary(activity),
            turn: self.phase.view(),
            queue: record.queue.clone(),
            decisions: self.pending.iter().map(|pending| pending.decision.clone()).collect(),
            edits: self.edit_policy().approval(),
            images: record.memory.draft_images.clone(),
            terminals: self.terminals.running(),
            sign_in: self.sign_in.state.clone(),
            checkpointed_files: self.recording.files_seen,
            comments: self.unsent_comments(),
            can_retry: record.retry.is_some() && activity == Activity::Idle,
            can_restore: record.memory.lost_binding.is_some(),
            unsaved: self.unsaved.clone(),
            connection: self.link.status(),
        }
    }

    /// Commits, then emits. What cannot be stored is never shown, and stops the turn.
    pub async fn flush(&mut self) -> Result<()> {
        let result = self.journal.commit().await;
        let (changes, result) = match result {
            Ok(changes) => {
                self.unsaved.take_if(|_| !changes.is_empty());
                (changes, Ok(()))
            }
            Err(unsaved) => (Vec::new(), Err(self.abandon(unsaved))),
        };
        // Whoever sees that the turn is over may start the next, from any process.
        if !self.phase.is_ours() {
            self.journal.lock = None;
        }
        let state = self.state();
        self.activity.send_replace(state.summary.activity);
        self.journal.show(changes, state).await;
        self.last_flush = Instant::now();
        result
    }

    fn abandon(&mut self, unsaved: Unsaved) -> Error {
        self.cancel_at_agent();
        self.release_session();
        self.sign_in.cancel();
        self.recording.reset();
        self.settle_news(false);
        self.journal.discard();
        self.jobs = JoinSet::new();
        self.waits = JoinSet::new();
        self.fold = Fold::new(self.project.clone());
        self.queue_is_due = false;
        self.recognise_agent();
        match unsaved {
            Unsaved::Overtaken => {
                self.phase = Phase::Elsewhere;
                busy_elsewhere()
            }
            Unsaved::Failed(error) => {
                let message = format!(
                    "The thread was stopped because it cannot be saved. {error} Check that the disk has room and can be written to."
                );
                tracing::error!(%error, "a thread could not be saved");
                self.phase = Phase::Idle(Some(Outcome::Failed { message: message.clone() }));
                self.unsaved = Some(message.clone());
                Error::Failed(message)
            }
        }
    }

    /// Learns what other processes have done to the thread, and closes a turn whose process has died.
    pub async fn catch_up(&mut self) -> Result<()> {
        if self.phase.is_ours() {
            return Ok(());
        }
        if self.journal.stored.record.open_turn.is_none() {
            // Late updates are stored first. If another process got in between, the reload below follows it.
            self.flush().await.ok();
        }
        self.reload().await?;
        if self.journal.record.open_turn.is_some() && self.journal.lock.is_none() {
            self.journal.lock = ThreadLock::try_take(&self.journal.lock_path())?;
            // The turn may have ended just before we got the lock.
            self.reload().await?;
        }
        match (self.journal.record.open_turn, &self.journal.lock) {
            (Some(prompt), Some(_)) => self.mark_interrupted(prompt).await?,
            (Some(_), None) => self.phase = Phase::Elsewhere,
            (None, _) if matches!(self.phase, Phase::Elsewhere) => self.phase = Phase::Idle(None),
            (None, _) => {}
        }
        self.flush().await
    }

    /// A thread can still be read when it cannot be written.
    pub async fn catch_up_to_read(&mut self) {
        match self.catch_up().await {
            // Another process has deleted it.
            Err(Error::Usage(_)) => self.ended = true,
            Err(error) => tracing::warn!(%error, "a thread could not be brought up to date"),
            Ok(()) => {}
        }
    }

    pub async fn reload(&mut self) -> Result<()> {
        let fresh = Journal::load(self.services.clone(), self.journal.stored.id.clone()).await?;
        if fresh.stored.revision == self.journal.stored.revision {
            self.journal.stored = fresh.stored;
            return Ok(());
        }
        let (ours, theirs) = (&self.journal.stored.record, &fresh.record);
        // Our session knows nothing of a turn that another process drove.
        if (ours.memory.turns, &ours.model) != (theirs.memory.turns, &theirs.model) {
            self.release_session();
        }
        if fresh.stored.cwd != self.journal.stored.cwd {
            self.release_session();
            self.project = PathBuf::from(&fresh.stored.cwd);
        }
        self.journal.adopt(fresh);
        self.fold = Fold::new(self.project.clone());
        self.recognise_agent();
        Ok(())
    }
}

pub(super) fn busy_elsewhere() -> Error {
    Error::Failed(
        "Another Tiller process is running a turn in this thread. Wait for it to end, or stop it there.".into(),
    )
}
