//! A thread's hold on a session of its agent, and letting go of it.

mod binding;
mod start;

use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::v1::schema::CloseSessionRequest;
use tokio::task::AbortHandle;

use super::opening::Origin;
use super::reconnect::Outage;
use super::replay::LateReplay;
use super::task::Task;
use crate::acp::{AgentError, Cause, Connection, Inbox, Incoming};
use crate::model::{ConnectionStatus, Notice, NoticeLevel};

/// An agent that cannot restore a session forgets the conversation when it ends, so it is kept this much longer.
const PATIENCE_WITHOUT_RESTORE: u32 = 8;
const TIME_TO_CLOSE: Duration = Duration::from_secs(2);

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
        self.drop_agents_work();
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

    /// Questions, grants and terminals last only as long as the session that they came from.
    fn drop_agents_work(&mut self) {
        self.withdraw_all();
        self.files = Default::default();
        self.release_terminals();
    }

    pub fn on_disconnect(&mut self) {
        self.drop_agents_work();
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
