//! Signing in when the agent demands it, or the user asks.

use std::sync::Arc;

use crate::acp::{self, AgentError, Asides, Connection};
use crate::client::{Pty, sign_in_terminal};
use crate::model::{Notice, SignInState};
use crate::thread::jobs::Jobs;
use crate::thread::shared::Seat;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct SignIn {
    state: SignInState,
    /// Keeps the process that was signed in, or is about to be, until the prompt has reached it.
    process: Option<Arc<Connection>>,
    tried: Tried,
    jobs: Jobs<Job>,
    /// It stays after a failure, so that its last words can be read.
    terminal: Option<Pty>,
    retry_is_due: bool,
}

/// What has been done about the demands that the current prompt met.
#[derive(Default, Clone, Copy, PartialEq)]
pub(super) enum Tried {
    #[default]
    Nothing,
    SigningIn,
    Restarting,
}

pub(crate) enum Job {
    Authenticated(Arc<Connection>),
    TerminalStarted(Pty, Arc<Connection>),
    TerminalSucceeded(Arc<Connection>),
    Failed(AgentError),
}

pub(super) enum Outcome {
    /// `stale` is a process that started before the credentials were there.
    SignedIn {
        stale: Option<Arc<Connection>>,
    },
    Failed(Notice),
}

impl SignIn {
    pub fn state(&self) -> &SignInState {
        &self.state
    }

    pub fn is_running(&self) -> bool {
        self.state.running.is_some()
    }

    pub fn tried(&self) -> Tried {
        self.tried
    }

    pub fn terminal(&self) -> Result<&Pty> {
        self.terminal.as_ref().ok_or_else(|| Error::Usage("No sign-in is running.".into()))
    }

    pub fn set_demanded(&mut self, demanded: bool) {
        self.state.demanded = demanded;
    }

    pub fn start(
        &mut self,
        method: String,
        model: String,
        process: Option<Arc<Connection>>,
        seat: Seat,
        asides: Asides,
    ) {
        self.cancel();
        self.process = process;
        self.state.running = Some(method.clone());
        let attempt = async move {
            let Seat { services, folder, .. } = seat;
            let connection = services.pool.connect(services.agents.launch(&model).await?, &folder).await?;
            Ok(match acp::sign_in(&connection, method, asides).await? {
                Some(program) => {
                    Job::TerminalStarted(sign_in_terminal(&services.executable, program, folder)?, connection)
                }
                None => Job::Authenticated(connection),
            })
        };
        self.jobs.wait(async { attempt.await.unwrap_or_else(Job::Failed) });
    }

    pub async fn next(&mut self) -> Result<Job> {
        self.jobs.next().await
    }

    pub fn finish(&mut self, job: Job) -> Option<Outcome> {
        match job {
            Job::Authenticated(connection) => {
                self.process = Some(connection);
                self.tried = Tried::SigningIn;
                Some(Outcome::SignedIn { stale: None })
            }
            Job::TerminalStarted(terminal, connection) => {
                let ended = terminal.ended();
                self.terminal = Some(terminal);
                self.state.terminal = true;
                self.jobs.wait(async {
                    let failure = "The sign-in did not succeed. Its last output is above.";
                    match ended.await.and_then(|exit| exit.code) {
                        Some(0) => Job::TerminalSucceeded(connection),
                        _ => Job::Failed(AgentError::Refused(failure.into())),
                    }
                });
                None
            }
            Job::TerminalSucceeded(connection) => Some(Outcome::SignedIn { stale: Some(connection) }),
            Job::Failed(error) => {
                let notice = error.notice("The agent");
                self.state.running = None;
                self.state.error = Some(notice.text.clone());
                Some(Outcome::Failed(notice))
            }
        }
    }

    /// The prompt that met the demand goes again, if it can.
    pub fn succeed(&mut self, can_retry: bool) {
        self.retry_is_due = can_retry && self.state.demanded;
        self.state = SignInState::default();
        self.terminal = None;
    }

    pub fn take_retry_is_due(&mut self) -> bool {
        std::mem::take(&mut self.retry_is_due)
    }

    pub fn note_restart(&mut self) {
        self.process = None;
        self.tried = Tried::Restarting;
    }

    /// A session holds the process from here on.
    pub fn hand_over_process(&mut self) {
        self.process = None;
    }

    pub fn end_turn(&mut self) {
        self.process = None;
        self.tried = Tried::Nothing;
    }

    pub fn cancel(&mut self) {
        let state = SignInState { demanded: self.state.demanded, ..SignInState::default() };
        *self = Self { state, ..Self::default() };
    }
}
