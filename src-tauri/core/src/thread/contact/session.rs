//! A thread's hold on a session of its agent: getting it, losing it, and letting go of it.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;

use super::agent::Agent;
use super::attempt::{Attempt, Failure, Purpose, Success};
use super::memory::{Memory, Newcomer};
use super::outage::Outage;
use super::replay::LateReplay;
use crate::Result;
use crate::acp::{self, AgentError, Asides, Cause, Connection, Exit, Incoming, Opened, Origin, Update};
use crate::model::{Binding, ConnectionStatus, EntryId, Notice, NoticeLevel};
use crate::thread::jobs::Jobs;
use crate::thread::shared::Seat;
use crate::thread::turn::Stage;

/// An agent that cannot restore a session forgets the conversation when it ends, so it is kept this much longer.
const PATIENCE_WITHOUT_RESTORE: u32 = 8;

pub(super) struct Session {
    seat: Seat,
    asides: Asides,
    state: State,
    memory: Memory,
    outage: Outage,
    /// These are about the present state, and go with it.
    jobs: Jobs<Job>,
    /// The user hears of an agent's death even if the next one has started by then.
    deaths: Jobs<Job>,
    /// Typing does not start the agent again after a failure; sending does.
    has_failed: bool,
    fatal_session: Option<String>,
    /// Of the settings that the session was opened with.
    fingerprint: Option<String>,
    has_ended: bool,
}

enum State {
    Closed,
    Opening,
    Open(Box<Open>),
}

struct Open {
    session: acp::Session,
    /// Until the first prompt goes to it.
    origin: Option<Origin>,
    late_replay: Option<LateReplay>,
    /// Shown with the first prompt: a session opened while the user types leaves no trace.
    warnings: Vec<Notice>,
}

pub(crate) enum Heard<Job> {
    Message(Incoming),
    Job(Job),
}

pub(crate) enum Job {
    Attempted(Box<Result<Success, Failure>>, Purpose),
    InboxClosed,
    LinkDown { exit: Exit, agent: String },
    Died { exit: Exit, agent: String },
    Withdrawn(String),
    RetryIsDue,
}

pub(super) enum Development {
    Opened {
        backlog: Vec<Update>,
        notice: Option<Notice>,
    },
    NotOpened(Failure, Purpose),
    Died(Notice),
    /// The settings no longer allow the agent, so the session has been let go.
    Withdrawn(Notice),
    RetryIsDue,
}

impl Session {
    pub fn new(seat: Seat, asides: Asides) -> Self {
        Self {
            state: State::Closed,
            memory: Memory::default(),
            outage: Outage::default(),
            jobs: Jobs::default(),
            deaths: Jobs::default(),
            has_failed: false,
            fatal_session: None,
            fingerprint: None,
            has_ended: false,
            seat,
            asides,
        }
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    pub fn open(&self) -> Option<&acp::Session> {
        if let State::Open(open) = &self.state { Some(&open.session) } else { None }
    }

    pub fn connection(&self) -> Option<&Arc<Connection>> {
        self.open().map(acp::Session::connection)
    }

    /// It is open, has had a prompt, and is done repeating its past.
    pub fn is_in_use(&self) -> bool {
        matches!(&self.state, State::Open(open) if open.origin.is_none() && open.late_replay.is_none())
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.state, State::Closed)
    }

    /// Whether letting go of it would cost the agent its memory of the conversation.
    pub fn is_irreplaceable(&self) -> bool {
        matches!(&self.state, State::Open(open) if open.origin.is_none() && !open.session.connection().can_restore())
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// `None` unless the agent is remote, and has been dialled.
    pub fn status(&self) -> Option<ConnectionStatus> {
        match &self.state {
            State::Open(open) => open.session.connection().is_remote().then_some(ConnectionStatus::Connected),
            State::Opening => self.outage.status(true),
            State::Closed => self.outage.status(false),
        }
    }

    pub fn idle_limit(&self) -> Option<Duration> {
        let State::Open(open) = &self.state else { return None };
        let can_go = open.session.connection().can_restore() || open.origin.is_some();
        Some(self.seat.services.idle * if can_go { 1 } else { PATIENCE_WITHOUT_RESTORE })
    }

    pub async fn next(&mut self) -> Result<Heard<Job>> {
        let message = async {
            let State::Open(open) = &mut self.state else { return std::future::pending().await };
            open.session.next().await.map_or(Heard::Job(Job::InboxClosed), Heard::Message)
        };
        tokio::select! {
            message = message => Ok(message),
            job = self.jobs.next() => job.map(Heard::Job),
            job = self.deaths.next() => job.map(Heard::Job),
        }
    }

    pub fn take_waiting(&mut self) -> Vec<Incoming> {
        if let State::Open(open) = &mut self.state { open.session.take_waiting() } else { Vec::new() }
    }

    /// Whether a session, or the attempt at one, has ended since this was last asked.
    pub fn take_has_ended(&mut self) -> bool {
        std::mem::take(&mut self.has_ended)
    }

    pub fn finish(&mut self, job: Job, agent: &mut Agent, stage: Stage) -> Option<Development> {
        match job {
            Job::Attempted(result, purpose) => match *result {
                Ok(success) if success.opening.has_set(agent.choices()) => {
                    return Some(self.take_over(success, purpose, agent));
                }
                Ok(success) => self.await_attempt(success.configure(agent.choices().clone()), purpose),
                Err(failure) => {
                    self.note_failure(&failure);
                    return Some(Development::NotOpened(failure, purpose));
                }
            },
            Job::InboxClosed => self.lose(stage),
            Job::LinkDown { exit, agent } => self.note_link_down(&exit, &agent),
            Job::Died { exit, agent } if exit.cause == Cause::Ended => {
                let notice = AgentError::Gone(exit).notice(&agent);
                let text = format!("{} Your next message starts it again.", notice.text);
                return Some(Development::Died(Notice { level: NoticeLevel::Warning, text, ..notice }));
            }
            Job::Died { .. } => {}
            Job::Withdrawn(why) => {
                self.open().filter(|_| stage == Stage::Running).into_iter().for_each(acp::Session::cancel);
                self.leave_process();
                return Some(Development::Withdrawn(Notice::new(NoticeLevel::Warning, why)));
            }
            Job::RetryIsDue => {
                self.outage.stop_waiting();
                return Some(Development::RetryIsDue);
            }
        }
        None
    }

    pub fn open_if_closed(&mut self, agent: &Agent, total: u32) {
        if self.is_closed() {
            self.attempt(Purpose::Continue, agent, total);
        }
    }

    pub fn recover(&mut self, agent: &Agent, total: u32) {
        self.release();
        self.attempt(Purpose::Recover, agent, total);
    }

    /// Only the session comes back: no prompt is sent again.
    pub fn reconnect(&mut self, agent: &Agent, total: u32) {
        if self.outage.is_on() {
            self.open_if_closed(agent, total);
        }
    }

    pub fn bind(&mut self, prompt: EntryId) -> Vec<Notice> {
        let State::Open(open) = &mut self.state else { return Vec::new() };
        let Some(origin) = open.origin.take() else { return Vec::new() };
        let connection = open.session.connection();
        let launch = &connection.launch;
        if let Some(left) = self.memory.bound().filter(|binding| binding.model != launch.model) {
            self.seat.services.agents.forget_session(&left.model, &left.session_id);
        }
        let binding = Binding {
            model: launch.model.clone(),
            session_id: open.session.id().into(),
            cwd: launch.remote_cwd().map_or_else(|| self.seat.folder.to_string_lossy().into(), str::to_owned),
            ..Binding::default()
        };
        let newcomer = Newcomer { binding, origin, agent: &launch.title, can_restore: connection.can_restore() };
        self.memory.bind(newcomer, prompt).into_iter().chain(open.warnings.drain(..)).collect()
    }

    pub fn is_replay(&mut self, update: &Update) -> bool {
        let State::Open(open) = &mut self.state else { return false };
        if !update.is_content() {
            return false;
        }
        if matches!(open.origin, Some(Origin::Resumed | Origin::Loaded | Origin::LoadedEmpty)) {
            return true;
        }
        open.late_replay.take_if(|replay| !replay.holds_back(update));
        open.late_replay.is_some()
    }

    pub fn take_held_reply(&mut self) -> Option<Update> {
        let State::Open(open) = &mut self.state else { return None };
        open.late_replay.take()?.into_held()
    }

    /// Changed settings apply from the next turn, unless starting a local agent again would cost it its memory.
    /// Those of a remote one say what it may reach here, so they never wait.
    pub fn follow_settings(&mut self) {
        let State::Open(open) = &self.state else { return };
        let connection = open.session.connection();
        let services = &self.seat.services;
        let now = services.agents.fingerprint(&connection.launch.model, &self.seat.folder);
        let is_unused = matches!(open.origin, Some(Origin::New));
        let may_restart = is_unused || connection.can_restore() || connection.launch.remote_cwd().is_some();
        let is_withdrawn = services.agents.withdrawal_of(&connection.launch).reason().is_some();
        if is_withdrawn || (now.is_some() && now != self.fingerprint && may_restart) {
            self.leave_process();
        }
    }

    /// The next turn finds the session as it would after a change of settings.
    pub fn outdate(&mut self) {
        self.fingerprint = None;
    }

    /// The next session gets a new process.
    pub fn leave_process(&mut self) {
        self.connection().into_iter().for_each(|connection| self.seat.services.pool.retire(connection));
        self.release();
    }

    pub fn forget_failures(&mut self) {
        self.has_failed = false;
        self.fatal_session = None;
    }

    /// Lets go of the session so that it can be restored later. The process ends with its last session.
    pub fn release(&mut self) {
        self.outage = Outage::default();
        let Some(open) = self.close() else { return };
        let is_unused = matches!(open.origin, Some(Origin::New | Origin::Replacement(_)));
        let survives = open.session.connection().profile().is_some_and(|profile| profile.resumes_after_close);
        self.seat.services.pool.finish(open.session.leave(is_unused || survives));
    }

    pub fn leave_agent(&mut self) {
        self.release();
        self.forget_failures();
        if let Some(lost) = self.memory.give_up_lost() {
            self.seat.services.agents.forget_session(&lost.model, &lost.session_id);
        }
    }

    pub fn end_for_good(&mut self) {
        if let Some(open) = self.close() {
            self.seat.services.pool.finish(open.session.leave(true));
        }
        for binding in self.memory.bound().into_iter().chain(self.memory.lost()) {
            self.seat.services.agents.forget_session(&binding.model, &binding.session_id);
        }
    }

    fn close(&mut self) -> Option<Box<Open>> {
        self.jobs.clear();
        self.has_ended = true;
        if let State::Open(open) = std::mem::replace(&mut self.state, State::Closed) { Some(open) } else { None }
    }

    fn attempt(&mut self, purpose: Purpose, agent: &Agent, total: u32) {
        let model = agent.model().unwrap_or_default().to_owned();
        let (binding, fatal_session) = match purpose {
            Purpose::Continue => (self.memory.bound(), self.fatal_session.clone()),
            Purpose::Recover => (self.memory.lost(), None),
        };
        self.fingerprint = self.seat.services.agents.fingerprint(&model, &self.seat.folder);
        let attempt = Attempt {
            seat: self.seat.clone(),
            asides: self.asides.clone(),
            binding: binding.filter(|binding| binding.model == model).cloned(),
            choices: agent.choices().clone(),
            options: agent.info().options.clone(),
            purpose,
            model,
            fatal_session,
            total,
        };
        self.await_attempt(attempt.run(), purpose);
    }

    fn await_attempt(
        &mut self,
        attempt: impl Future<Output = Result<Success, Failure>> + Send + 'static,
        purpose: Purpose,
    ) {
        self.outage.stop_waiting();
        self.jobs.clear();
        self.jobs.wait(async move { Job::Attempted(Box::new(attempt.await), purpose) });
        self.state = State::Opening;
    }

    fn take_over(
        &mut self,
        Success { opening, late_replay }: Success,
        purpose: Purpose,
        agent: &mut Agent,
    ) -> Development {
        let Opened { session, origin, info, backlog, warnings } = opening.finish();
        agent.meet(session.connection(), info, matches!(origin, Origin::Resumed | Origin::Loaded));
        self.has_failed = false;
        self.outage.end();
        self.jobs
            .wait(self.seat.services.agents.withdrawal_of(&session.connection().launch).wait().map(Job::Withdrawn));
        self.state = State::Open(Box::new(Open { session, origin: Some(origin), late_replay, warnings }));
        let notice = (purpose == Purpose::Recover).then(|| {
            self.memory.regain_lost();
            Notice::new(NoticeLevel::Info, "The earlier session is back. It will be told what it has missed.")
        });
        Development::Opened { backlog, notice }
    }

    fn note_failure(&mut self, Failure { error, agent, while_restoring, .. }: &Failure) {
        self.close();
        self.has_failed = true;
        let AgentError::Gone(exit) = error else { return self.outage.give_up(&error.notice(agent).text) };
        if exit.cause == Cause::Ended && while_restoring.is_some() {
            self.fatal_session.clone_from(while_restoring);
        }
        self.note_link_down(exit, agent);
    }

    fn lose(&mut self, stage: Stage) {
        let Some(open) = self.close() else { return };
        let exit = || {
            let connection = open.session.connection().clone();
            async move { (connection.exit().await, connection.launch.title.clone()) }
        };
        self.jobs.wait(exit().map(|(exit, agent)| Job::LinkDown { exit, agent }));
        // A running turn reports the exit itself.
        if open.origin.is_none() && !stage.is_in_turn() {
            self.deaths.wait(exit().map(|(exit, agent)| Job::Died { exit, agent }));
        } else {
            self.has_failed = true;
        }
    }

    /// Tiller dials again for as long as it would have kept an unused session open.
    fn note_link_down(&mut self, exit: &Exit, agent: &str) {
        if let Some(delay) = self.outage.begin(exit, agent, self.seat.services.idle) {
            self.jobs.wait(async move {
                tokio::time::sleep(delay).await;
                Job::RetryIsDue
            });
        }
    }
}
