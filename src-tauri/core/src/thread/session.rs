//! A thread's hold on a session of its agent: getting one, binding it to the thread, and letting go.

mod binding;

use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::v1::schema::CloseSessionRequest;
use tokio::task::AbortHandle;

use super::opening::{Opening, Origin};
use super::reconnect::{ConnectionStatus, Outage};
use super::replay::LateReplay;
use super::task::Task;
use super::turn::Phase;
use crate::connection::{AgentError, Cause, Connection, Inbox, Incoming, session_may_have_expired};
use crate::transcript::{Notice, NoticeLevel};
use crate::{Error, Result};

/// An agent that cannot restore a session forgets the conversation when it ends, so it is kept this much longer.
const PATIENCE_WITHOUT_RESTORE: u32 = 8;
const TIME_TO_CLOSE: Duration = Duration::from_secs(2);
/// How far back a late replay is recognised.
const REPLAY_ENTRIES: u32 = 200;

#[derive(Default)]
pub(super) struct Link {
    state: State,
    /// Counts openings, so that the result of an aborted one is known for what it is.
    attempt: u64,
    /// Typing does not start the agent again after a failure; sending does.
    failed_unasked: bool,
    /// The agent died while restoring this session, and would only die again.
    fatal_session: Option<String>,
    /// Of the settings that the session was opened with.
    fingerprint: Option<String>,
    pub outage: Outage,
}

#[derive(Default)]
enum State {
    #[default]
    Closed,
    Opening(AbortHandle),
    Open(Box<Session>),
}

pub(super) struct Session {
    pub connection: Arc<Connection>,
    pub id: String,
    pub inbox: Inbox,
    /// Until the first prompt goes to it.
    pub origin: Option<Origin>,
    pub late_replay: Option<LateReplay>,
    /// Shown with the first prompt: a session opened while the user types leaves no trace.
    warnings: Vec<Notice>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Continue,
    /// The user wants the lost session back, and no substitute.
    Recover,
}

struct Failure {
    error: AgentError,
    agent: String,
    while_restoring: Option<String>,
    connection: Option<Arc<Connection>>,
}

type Opened = Result<(Opening, Option<LateReplay>), Failure>;

impl Link {
    pub fn session(&mut self) -> Option<&mut Session> {
        match &mut self.state {
            State::Open(session) => Some(session),
            _ => None,
        }
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.state, State::Closed)
    }

    /// `None` unless the agent is remote, and has been dialled.
    pub fn status(&self) -> Option<ConnectionStatus> {
        match &self.state {
            State::Open(session) => session.connection.is_remote().then_some(ConnectionStatus::Connected),
            State::Opening(_) => self.outage.status(true),
            State::Closed => self.outage.status(false),
        }
    }

    pub fn forget_failures(&mut self) {
        (self.failed_unasked, self.fatal_session) = (false, None);
    }

    /// `None` when the agent has gone. With no session it waits for ever.
    pub async fn next(&mut self) -> Option<Incoming> {
        match self.session() {
            Some(session) => session.inbox.messages.recv().await,
            None => std::future::pending().await,
        }
    }

    fn take(&mut self) -> Option<Box<Session>> {
        self.attempt += 1;
        match std::mem::take(&mut self.state) {
            State::Open(session) => return Some(session),
            State::Opening(opening) => opening.abort(),
            State::Closed => {}
        }
        None
    }
}

impl Task {
    pub fn open_session(&mut self) {
        if self.link.is_closed() {
            self.start_opening(Purpose::Continue);
        }
    }

    /// Starts the agent while the user types, so that it is ready when they send.
    pub fn warm_up(&mut self) {
        if matches!(self.phase, Phase::Idle(_)) && self.journal.record.model.is_some() && !self.link.failed_unasked {
            self.open_session();
        }
    }

    /// Changed settings apply from the next turn, unless starting a local agent again would cost it its memory.
    /// Those of a remote one say what it may reach here, so they never wait.
    pub fn follow_settings(&mut self) {
        let Some(session) = self.link.session() else { return };
        let (connection, is_unused) = (session.connection.clone(), matches!(session.origin, Some(Origin::New)));
        let now = self.services.agents.fingerprint(&connection.launch.model, &self.project);
        let may_restart = is_unused || connection.can_restore() || connection.launch.remote_cwd().is_some();
        if now.is_some() && now != self.link.fingerprint && may_restart {
            self.services.pool.retire(&connection);
            self.release_session();
        }
    }

    pub fn recover_session(&mut self) -> Result<()> {
        if !matches!(self.phase, Phase::Idle(_)) || self.journal.record.memory.lost_binding.is_none() {
            return Err(Error::Usage("There is no session to restore now.".into()));
        }
        self.release_session();
        self.start_opening(Purpose::Recover);
        Ok(())
    }

    fn start_opening(&mut self, purpose: Purpose) {
        let (record, services, thread) = (&self.journal.record, self.services.clone(), self.handle.clone());
        let model = record.model.clone().unwrap_or_default();
        let binding = if purpose == Purpose::Recover { &record.memory.lost_binding } else { &record.memory.binding };
        let binding = binding.clone().filter(|binding| binding.model == model);
        let fatal = self.link.fatal_session.clone().filter(|_| purpose == Purpose::Continue);
        let (cwd, choices) = (self.project.clone(), record.memory.choices.clone());
        let (key, total) = (self.journal.stored.key, self.journal.stored.total);
        self.link.fingerprint = services.agents.fingerprint(&model, &cwd);
        let opening = async move {
            let launch = services.agents.launch(&model).await;
            let agent = launch.as_ref().map_or(model, |launch| launch.title.clone());
            let unreached = |error| Failure { error, agent: agent.clone(), while_restoring: None, connection: None };
            let connection = services
                .pool
                .connect(launch.map_err(|error| unreached(error.into()))?, &cwd)
                .await
                .map_err(unreached)?;
            let reached = Some(connection.clone());
            let failure =
                |error, while_restoring| Failure { while_restoring, connection: reached.clone(), ..unreached(error) };
            let fail = |error| failure(error, None);
            let mut opening = Opening::on(connection, thread, cwd);
            opening.gather_servers(&services).await;
            let lost = match &binding {
                Some(binding) if fatal.as_ref() == Some(&binding.session_id) => {
                    Some("The agent died while restoring it.".into())
                }
                Some(binding) => opening
                    .restore(binding)
                    .await
                    .map_err(|error| failure(error, Some(binding.session_id.clone())))?
                    .err(),
                None => None,
            };
            match (lost, &binding) {
                (Some(why), _) if purpose == Purpose::Recover => {
                    return Err(fail(AgentError::Refused(format!(
                        "The earlier session still cannot be restored. {why}"
                    ))));
                }
                (Some(why), _) => opening.create(Origin::Replacement(why)).await.map_err(fail)?,
                (None, None) => opening.create(Origin::New).await.map_err(fail)?,
                (None, Some(_)) => {}
            }
            opening.configure(choices).await.map_err(fail)?;
            let can_expire = matches!(opening.origin, Origin::Resumed) && opening.connection.is_gateway();
            if !can_expire && !matches!(opening.origin, Origin::LoadedEmpty) {
                return Ok((opening, None));
            }
            let recent =
                services.store.read(move |db| db.entries(key, total.saturating_sub(REPLAY_ENTRIES)..total)).await;
            let recent = recent.map_err(|error| fail(error.into()))?;
            if can_expire && session_may_have_expired(&recent, crate::now()) {
                opening.origin = Origin::MayHaveExpired;
            }
            Ok((opening, (!can_expire).then(|| LateReplay::of(recent))))
        };
        self.await_opening(opening, purpose);
    }

    fn await_opening(&mut self, opening: impl Future<Output = Opened> + Send + 'static, purpose: Purpose) {
        self.link.outage.stop_waiting();
        self.link.attempt += 1;
        let attempt = self.link.attempt;
        self.link.state = State::Opening(self.wait(opening, move |task, opened| {
            if task.link.attempt == attempt {
                task.link.state = State::Closed;
                match opened {
                    Ok((opening, late_replay)) => task.on_opened(opening, late_replay, purpose),
                    Err(failure) => task.on_opening_failed(failure, purpose),
                }
            }
        }));
    }

    fn on_opened(&mut self, mut opening: Opening, late_replay: Option<LateReplay>, purpose: Purpose) {
        let choices = self.journal.record.memory.choices.clone();
        if opening.choices != choices {
            // The user set an option while the agent was starting.
            let agent = opening.connection.launch.title.clone();
            let again = async move {
                opening.configure(choices).await.map_err(|error| Failure {
                    error,
                    agent,
                    while_restoring: None,
                    connection: None,
                })?;
                Ok((opening, late_replay))
            };
            return self.await_opening(again, purpose);
        }
        let Opening { connection, inbox, id, origin, mut info, backlog, warnings, .. } = opening;
        self.agent = (connection.launch.write_policy, connection.profile());
        let earlier = std::mem::take(&mut self.journal.session);
        if matches!(origin, Origin::Resumed | Origin::Loaded) {
            info.usage = info.usage.or(earlier.usage);
        }
        if info.commands.is_empty() {
            info.commands = earlier.commands;
        }
        self.journal.session = info;
        self.note_agent(&connection);
        self.hand_over_signed_in_process();
        if purpose == Purpose::Recover {
            let memory = &mut self.journal.record.memory;
            memory.binding = memory.lost_binding.take();
            self.notice(Notice::new(
                NoticeLevel::Info,
                "The earlier session is back. It will be told what it has missed.",
            ));
        }
        self.link.failed_unasked = false;
        self.link.outage.end();
        self.link.state =
            State::Open(Box::new(Session { connection, id, inbox, origin: Some(origin), late_replay, warnings }));
        for update in backlog {
            self.on_update(&update);
        }
    }

    fn on_opening_failed(&mut self, Failure { error, agent, while_restoring, connection }: Failure, purpose: Purpose) {
        self.withdraw_all();
        if matches!(&error, AgentError::Gone(exit) if exit.cause == Cause::Ended) && while_restoring.is_some() {
            self.link.fatal_session = while_restoring;
        }
        self.link.failed_unasked = true;
        match &error {
            AgentError::Gone(exit) => self.on_link_down(exit, &agent),
            _ => self.link.outage.give_up(&error.notice(&agent).text),
        }
        match (purpose, &self.phase) {
            (Purpose::Recover, _) => self.notice(self.explain(&error, &agent)),
            (Purpose::Continue, Phase::Starting(_)) => self.on_turn_error(&error, &agent, connection),
            // Nobody has asked yet. Sending will meet the same failure, and show it.
            (Purpose::Continue, _) => tracing::info!(agent, "an agent did not start ahead of its prompt"),
        }
    }

    /// How long the session may now sit unused, if it is unused.
    pub fn idle_limit(&mut self) -> Option<Duration> {
        let session = self
            .link
            .session()
            .filter(|_| !self.phase.is_ours() && self.pending.is_empty() && self.terminals.running().is_empty())?;
        let can_go = session.connection.can_restore() || session.origin.is_some();
        Some(self.services.idle * if can_go { 1 } else { PATIENCE_WITHOUT_RESTORE })
    }

    /// Lets go of the session so that it can be restored later. The process ends with its last session.
    pub fn release_session(&mut self) {
        self.let_go(|session| {
            matches!(session.origin, Some(Origin::New | Origin::Replacement(_)))
                || session.connection.profile().is_some_and(|profile| profile.resumes_after_close)
        });
    }

    /// Lets go of the session for good.
    pub fn close_session(&mut self) {
        self.let_go(|_| true);
    }

    fn let_go(&mut self, may_close: impl Fn(&Session) -> bool) {
        self.withdraw_all();
        self.files = Default::default();
        self.release_terminals();
        self.link.outage.forget();
        let Some(session) = self.link.take() else { return };
        let connection = session.connection.clone();
        let closed = (connection.offers("sessionCapabilities/close") && may_close(&session))
            .then(|| connection.request(CloseSessionRequest::new(session.id.clone())));
        self.services.pool.finish(async move {
            match closed {
                Some(closed) => {
                    if !matches!(tokio::time::timeout(TIME_TO_CLOSE, closed).await, Ok(Ok(_))) {
                        tracing::info!(model = connection.launch.model, "an agent did not close a session");
                    }
                }
                // A cancel or an answer sent just now needs a moment to leave.
                None => tokio::time::sleep(Duration::from_millis(5)).await,
            }
        });
    }

    pub fn on_disconnect(&mut self) {
        self.withdraw_all();
        self.files = Default::default();
        self.release_terminals();
        let Some(session) = self.link.take() else { return };
        // A running turn reports the exit itself.
        let is_news = session.origin.is_none() && !self.phase.is_ours();
        self.link.failed_unasked |= !is_news;
        let (connection, attempt) = (session.connection.clone(), self.link.attempt);
        let agent = connection.launch.title.clone();
        self.wait(async move { connection.exit().await }, move |task, exit| {
            if task.link.attempt == attempt {
                task.on_link_down(&exit, &agent);
            }
            if is_news && exit.cause == Cause::Ended {
                let notice = AgentError::Gone(exit).notice(&agent);
                let text = format!("{} Your next message starts it again.", notice.text);
                task.notice(Notice { level: NoticeLevel::Warning, text, ..notice });
            }
        });
    }
}
