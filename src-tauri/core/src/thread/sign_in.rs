//! Signing in when the agent demands it, or the user asks. The prompt that met the demand then goes again.

use std::collections::BTreeMap;
use std::sync::Arc;

use agent_client_protocol::v1::schema::{AuthenticateRequest, LogoutRequest};
use serde::Serialize;
use serde_json::Value;
use tokio::task::AbortHandle;
use ts_rs::TS;

use super::Threads;
use super::live::Handle;
use super::task::Task;
use super::turn::{Ending, Phase};
use crate::acp::{AgentError, Connection, Incoming};
use crate::client::{Invocation, Pty};
use crate::model::{Lenient, Notice, NoticeLevel, SignInMethod, SignInState};
use crate::{Error, Result};

#[derive(Debug, Clone, Serialize, TS)]
pub struct SignInOutput {
    pub text: String,
    /// Where to read from next.
    pub next: u64,
    pub ended: bool,
}

#[derive(Default)]
pub(super) struct SignIn {
    pub state: SignInState,
    /// Keeps the process that was signed in, or is about to be, until the prompt has reached it.
    connection: Option<Arc<Connection>>,
    tried: Tried,
    wait: Option<AbortHandle>,
    /// It stays after a failure, so that its last words can be read.
    terminal: Option<Pty>,
    pub retry_is_due: bool,
}

/// What has been done about the demands that the current prompt met.
#[derive(Default, PartialEq)]
enum Tried {
    #[default]
    Nothing,
    SigningIn,
    Restarting,
}

impl SignIn {
    pub fn is_running(&self) -> bool {
        self.state.running.is_some()
    }

    pub fn cancel(&mut self) {
        self.wait.take().iter().for_each(AbortHandle::abort);
        *self =
            Self { state: SignInState { demanded: self.state.demanded, ..SignInState::default() }, ..Self::default() };
    }

    pub fn end_turn(&mut self) {
        (self.connection, self.tried) = (None, Tried::Nothing);
    }

    fn terminal(&self) -> Result<&Pty> {
        self.terminal.as_ref().ok_or_else(|| Error::Usage("No sign-in is running.".into()))
    }
}

impl Threads {
    pub(crate) async fn sign_in_methods(&self, thread_id: String) -> Result<()> {
        let connection = self.agent_of(&thread_id).await?;
        self.thread(&thread_id).await?.apply(move |task| task.note_agent(&connection)).await
    }

    pub(crate) async fn sign_in(&self, thread_id: String, method_id: String) -> Result<()> {
        self.thread(&thread_id).await?.apply(|task| task.start_sign_in(method_id)).await
    }

    pub(crate) async fn sign_in_cancel(&self, thread_id: String) -> Result<()> {
        self.thread(&thread_id).await?.apply(Task::cancel_sign_in).await
    }

    pub(crate) async fn sign_in_read(&self, thread_id: String, from: u64) -> Result<SignInOutput> {
        let mut printed =
            self.thread(&thread_id).await?.change(|task| Ok(task.sign_in.terminal()?.printed.clone())).await?;
        // An error means that it has ended, which the last look below tells.
        printed.wait_for(|printed| printed.exit.is_some() || printed.tail.end() > from).await.ok();
        let printed = printed.borrow();
        Ok(SignInOutput {
            text: printed.tail.since(from).into(),
            next: printed.tail.end(),
            ended: printed.exit.is_some(),
        })
    }

    pub(crate) async fn sign_in_write(&self, thread_id: String, text: String) -> Result<()> {
        self.thread(&thread_id).await?.change(|task| task.sign_in.terminal()?.type_in(text)).await
    }

    pub(crate) async fn sign_in_resize(&self, thread_id: String, columns: u16, rows: u16) -> Result<()> {
        self.thread(&thread_id).await?.change(move |task| task.sign_in.terminal()?.resize(columns, rows)).await
    }

    pub(crate) async fn sign_out(&self, thread_id: String) -> Result<()> {
        let connection = self.agent_of(&thread_id).await?;
        let agent = connection.launch.title.clone();
        if !connection.offers("auth/logout") {
            return Err(Error::Usage(format!("{agent} cannot be signed out from here. Use its own command line.")));
        }
        connection.request(LogoutRequest::new()).await.map_err(|error| error.failure(&agent))?;
        let notice = Notice::new(NoticeLevel::Info, format!("You signed out of {agent}."));
        self.thread(&thread_id).await?.apply(|task| task.notice(notice)).await
    }
}

impl Task {
    /// Ends the turn with `error`, unless it is a demand for sign-in that Tiller can meet by itself.
    pub fn on_turn_error(&mut self, error: &AgentError, agent: &str, connection: Option<Arc<Connection>>) {
        if let (Some(connection), Some(turn)) =
            (connection.filter(|_| error.wants_sign_in()), self.phase.turn().cloned())
        {
            self.note_agent(&connection);
            let unattended = |id: &String| {
                self.journal.session.agent.sign_in.iter().any(|method| method.id == *id && method.command.is_none())
            };
            let configured = connection.launch.auth_method_id.clone().filter(unattended);
            // Once the agent has acted on the prompt, only the user may send it again.
            match (&self.sign_in.tried, configured) {
                (Tried::Nothing, Some(method)) if !turn.answered => {
                    self.start_sign_in(method);
                    (self.sign_in.connection, self.phase) = (Some(connection), Phase::Starting(turn));
                    return;
                }
                // Some agents read their credentials only when they start.
                (Tried::SigningIn, _) if !turn.answered => {
                    self.restart_for_sign_in(&connection);
                    return self.phase = Phase::Starting(turn);
                }
                _ => self.sign_in.state.demanded = !self.journal.session.agent.sign_in.is_empty(),
            }
        }
        self.end_turn(Ending::Failed(self.explain(error, agent)));
    }

    pub fn explain(&self, error: &AgentError, agent: &str) -> Notice {
        let mut notice = error.notice(agent);
        if error.wants_sign_in() {
            let how = match self.agent.1.map(|profile| profile.sign_in).filter(|command| !command.is_empty()) {
                Some(command) => format!("`{command}` in a terminal"),
                None => "the agent's own command line".into(),
            };
            let here = if self.sign_in.state.demanded { "Tiller's window or " } else { "" };
            notice.text = format!("{agent} needs you to sign in, with {here}{how}. Your message is kept.");
            notice.level = NoticeLevel::Warning;
        }
        notice
    }

    fn restart_for_sign_in(&mut self, connection: &Arc<Connection>) {
        self.services.pool.retire(connection);
        self.release_session();
        (self.sign_in.connection, self.sign_in.tried) = (None, Tried::Restarting);
    }

    fn start_sign_in(&mut self, method_id: String) {
        self.sign_in.cancel();
        self.sign_in.state.running = Some(method_id.clone());
        let (services, thread, cwd) = (self.services.clone(), self.handle.clone(), self.project.clone());
        let model = self.journal.record.model.clone().unwrap_or_default();
        let attempt = async move {
            let connection = services.pool.connect(services.agents.launch(&model).await?, &cwd).await?;
            let method = connection.auth_methods().iter().find(|method| method["id"] == *method_id);
            let method =
                method.ok_or_else(|| AgentError::Refused("The agent does not offer that way to sign in.".into()))?;
            let terminal = match terminal_sign_in(method, &connection, &cwd) {
                Some(invocation) => Some(Pty::spawn(&services.executable, invocation)?),
                None => authenticate(&connection, method_id, &thread).await.map(|()| None)?,
            };
            Ok((connection, terminal))
        };
        self.await_sign_in(attempt, |task, (connection, terminal)| match terminal {
            Some(terminal) => task.follow_sign_in(terminal, connection),
            None => {
                (task.sign_in.connection, task.sign_in.tried) = (Some(connection), Tried::SigningIn);
                task.signed_in();
            }
        });
    }

    fn follow_sign_in(&mut self, terminal: Pty, connection: Arc<Connection>) {
        let ended = terminal.ended();
        (self.sign_in.terminal, self.sign_in.state.terminal) = (Some(terminal), true);
        let outcome = async move {
            let failed = AgentError::Refused("The sign-in did not succeed. Its last output is above.".into());
            ended.await.filter(|exit| exit.code == Some(0)).ok_or(failed)
        };
        self.await_sign_in(outcome, move |task, _| {
            if !matches!(task.phase, Phase::Running(_) | Phase::Stopping(_)) {
                task.restart_for_sign_in(&connection);
            }
            task.signed_in();
        });
    }

    fn await_sign_in<T: Send + 'static>(
        &mut self,
        work: impl Future<Output = Result<T, AgentError>> + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let method = self.sign_in.state.running.clone();
        self.sign_in.wait = Some(self.wait(work, move |task, result| match result {
            _ if task.sign_in.state.running != method => {}
            Ok(value) => then(task, value),
            Err(error) => {
                let notice = error.notice("The agent");
                (task.sign_in.state.running, task.sign_in.state.error) = (None, Some(notice.text.clone()));
                if matches!(task.phase, Phase::Starting(_)) {
                    task.sign_in.state.demanded = true;
                    task.end_turn(Ending::Failed(Notice {
                        text: format!("Signing in failed. {}", notice.text),
                        ..notice
                    }));
                }
            }
        }));
    }

    fn signed_in(&mut self) {
        let is_idle = matches!(self.phase, Phase::Idle(_));
        self.sign_in.retry_is_due = is_idle && self.sign_in.state.demanded && self.journal.record.retry.is_some();
        (self.sign_in.state, self.sign_in.terminal) = (SignInState::default(), None);
        self.link.forget_failures();
        if is_idle {
            self.notice(Notice::new(NoticeLevel::Info, "You are signed in."));
            // The session takes over the signed-in process, and ends it when idle.
            self.open_session();
        }
    }

    fn cancel_sign_in(&mut self) {
        if matches!(self.phase, Phase::Starting(_) | Phase::Idle(_)) {
            self.stop();
        }
        self.sign_in = SignIn::default();
    }

    /// The session holds the process from here on.
    pub fn hand_over_signed_in_process(&mut self) {
        self.sign_in.connection = None;
    }
}

/// The agent may ask the user something meanwhile, such as to open a page.
async fn authenticate(connection: &Connection, method_id: String, thread: &Handle) -> Result<(), AgentError> {
    let mut inbox = connection.inbox();
    let mut answer = connection.request(AuthenticateRequest::new(method_id));
    loop {
        tokio::select! {
            answer = &mut answer => return answer.map(drop),
            Some(message) = inbox.messages.recv() => match message {
                Incoming::Request(request) => thread.post(|task| task.on_request(*request)),
                Incoming::PageDone(id) => thread.post(move |task| task.on_page_done(&id)),
                // These belong to a session, and there is none yet.
                Incoming::Updates(_) | Incoming::Dropped(_) => {}
            },
        }
    }
}

pub(super) fn methods(connection: &Connection) -> Vec<SignInMethod> {
    let methods = connection.auth_methods().iter().filter_map(|method| {
        let id = method.string_at("id")?;
        let command = terminal_sign_in(method, connection, ".".as_ref()).map(|Invocation { program, args, .. }| {
            [program.to_string_lossy().into_owned()].into_iter().chain(args).collect::<Vec<_>>().join(" ")
        });
        let name = method.string_at("name").unwrap_or_else(|| id.clone());
        let can_run = command.is_some() || method["type"] != "terminal";
        can_run.then(|| SignInMethod { id, name, description: method.string_at("description"), command })
    });
    methods.collect()
}

/// Agents describe a terminal sign-in in three ways. Only one that runs on this machine may name a program.
fn terminal_sign_in(method: &Value, connection: &Connection, cwd: &std::path::Path) -> Option<Invocation> {
    let launch = &connection.launch;
    let own = launch.program().filter(|_| launch.remote_cwd().is_none())?;
    let (meta, older) = (&method["_meta"], &method["_meta"]["terminal-auth"]);
    let (program, mut args, source) = match [method, meta].into_iter().find(|each| each["type"] == "terminal") {
        Some(source) => (own.path.clone().into(), own.args.clone(), source),
        None => (older.str_at("command")?.into(), Vec::new(), older),
    };
    args.extend(source.parse_at::<Vec<String>>("args").unwrap_or_default());
    let mut environment = launch.environment();
    let added = source.parse_at::<BTreeMap<String, String>>("env").unwrap_or_default();
    environment.extend(added.into_iter().map(|(name, value)| (name.into(), value.into())));
    Some(Invocation { program, args, environment, cwd: cwd.into() })
}
