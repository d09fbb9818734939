//! Having an agent to talk to: which one it is, the session with it, and signing in to it.

mod agent;
mod attempt;
mod memory;
mod outage;
mod replay;
mod session;
mod sign_in;
mod wishes;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tiller_sandbox::Plan;
use tokio::sync::{mpsc, watch};

pub(super) use self::agent::Agent;
use self::agent::Chosen;
use self::attempt::{Failure, Purpose};
pub(super) use self::session::Heard;
use self::session::{Development, Session};
use self::sign_in::{Outcome, SignIn, Tried};
pub use self::wishes::OptionWish;
use self::wishes::{Granted, Wishes};
use super::shared::Seat;
use super::transcript::Transcript;
use super::turn::{Circumstances, Ending, Failed, Stage, Turn};
use crate::acp::{AgentError, Asides, Awaited, Connection, Incoming, SessionChange, Update, offer_of, works_remotely};
use crate::client::Printed;
use crate::model::{
    AgentOffer, Binding, Block, ConnectionStatus, EntryId, Notice, NoticeLevel, OptionValue, SessionInfo, SignInState,
};
use crate::store::ThreadRecord;
use crate::{Error, Result};

pub(super) struct Contact {
    seat: Seat,
    agent: Agent,
    session: Session,
    sign_in: SignIn,
    wishes: Wishes,
    expected_sandbox: Option<Result<Option<Arc<Plan>>>>,
    asides: Asides,
    /// The agent's questions from while the session opens or the user signs in.
    early_messages: mpsc::UnboundedReceiver<Incoming>,
}

pub(crate) enum AgentInstruction {
    NoteOffer(AgentOffer),
    /// What the agent offered in a session elsewhere. It shows until this thread has one.
    Preview {
        model: String,
        info: Box<SessionInfo>,
    },
    /// For the next prompt.
    Wish(Vec<OptionWish>),
    /// The user's usual choices, for a thread that has made none with this agent.
    Preset {
        model: String,
        choices: BTreeMap<String, OptionValue>,
    },
    WarmUp,
    SignIn(String),
    TypeInSignIn(String),
    ResizeSignIn {
        columns: u16,
        rows: u16,
    },
    RestoreSession,
    Reconnect,
}

pub(super) enum Job {
    Session(session::Job),
    SignIn(sign_in::Job),
    Wish(Granted),
}

impl Contact {
    pub fn new(seat: Seat) -> Self {
        let (asides, early_messages) = mpsc::unbounded_channel();
        let session = Session::new(seat.clone(), asides.clone());
        Self {
            agent: Agent::default(),
            sign_in: SignIn::default(),
            wishes: Wishes::default(),
            expected_sandbox: None,
            seat,
            session,
            asides,
            early_messages,
        }
    }

    pub fn restore(&mut self, record: &ThreadRecord, info: SessionInfo) {
        self.agent.restore(record, info);
        self.session.memory_mut().restore(&record.memory);
        self.recognise_agent();
    }

    pub fn store(&self, record: &mut ThreadRecord) {
        self.agent.store(record);
        self.session.memory().store(&mut record.memory);
    }

    pub fn agent(&self) -> &Agent {
        &self.agent
    }

    /// Of the open session.
    pub fn connection(&self) -> Option<&Arc<Connection>> {
        self.session.connection()
    }

    /// The id of the open session, if its agent works remotely.
    pub fn remote_session(&self) -> Option<&str> {
        self.session.open().filter(|session| works_remotely(session.connection())).map(|session| session.id())
    }

    pub fn is_closed(&self) -> bool {
        self.session.is_closed()
    }

    /// Whether the agent may go on with something that it was asked.
    pub fn is_in_use(&self) -> bool {
        self.session.is_in_use()
    }

    pub fn is_irreplaceable(&self) -> bool {
        self.session.is_irreplaceable()
    }

    pub fn is_signing_in(&self) -> bool {
        self.sign_in.is_running()
    }

    /// Whether there is anyone to take the answer to a question.
    pub fn can_be_answered(&self) -> bool {
        !self.is_closed() || self.is_signing_in()
    }

    pub fn status(&self) -> Option<ConnectionStatus> {
        self.session.status()
    }

    pub fn idle_limit(&self) -> Option<Duration> {
        self.session.idle_limit()
    }

    pub fn has_lost_session(&self) -> bool {
        self.session.memory().lost().is_some()
    }

    pub fn unaware_from(&self) -> Option<EntryId> {
        self.session.memory().bound()?.unaware_from
    }

    pub fn sign_in_state(&self) -> &SignInState {
        self.sign_in.state()
    }

    pub fn sign_in_output(&self) -> Result<watch::Receiver<Printed>> {
        Ok(self.sign_in.terminal()?.printed().clone())
    }

    pub fn circumstances(&self, is_slash_command: bool) -> Circumstances {
        Circumstances {
            is_gateway: self.connection().is_some_and(|connection| connection.is_gateway()),
            stderr: self.connection().map(|connection| connection.log.tail()).unwrap_or_default(),
            is_slash_command,
            leaves_commands: false,
        }
    }

    pub async fn next(&mut self) -> Result<Heard<Job>> {
        tokio::select! {
            Some(message) = self.early_messages.recv() => Ok(Heard::Message(message)),
            heard = self.session.next() => Ok(match heard? {
                Heard::Message(message) => Heard::Message(message),
                Heard::Job(job) => Heard::Job(Job::Session(job)),
            }),
            job = self.sign_in.next() => Ok(Heard::Job(Job::SignIn(job?))),
            granted = self.wishes.next() => Ok(Heard::Job(Job::Wish(granted?))),
        }
    }

    pub fn take_waiting(&mut self) -> Vec<Incoming> {
        self.session.take_waiting()
    }

    /// Returns the updates that came while a session opened.
    pub fn finish(&mut self, job: Job, turn: &mut Turn, transcript: &mut Transcript) -> Vec<Update> {
        match job {
            Job::Wish(Granted { id, value, answer }) => match answer {
                Ok(change) => {
                    self.agent.keep_choice(id, value, Some(change));
                }
                Err(error) => turn.end(Ending::Failed(error.notice("The agent"))),
            },
            Job::SignIn(job) => match self.sign_in.finish(job) {
                Some(Outcome::SignedIn { stale }) => self.signed_in(stale, turn, transcript),
                Some(Outcome::Failed(notice)) if turn.stage() == Stage::Starting => {
                    self.sign_in.set_demanded(true);
                    turn.end(Ending::Failed(Notice { text: format!("Signing in failed. {}", notice.text), ..notice }));
                }
                Some(Outcome::Failed(_)) | None => {}
            },
            Job::Session(job) => match self.session.finish(job, &mut self.agent, turn.stage()) {
                Some(Development::Opened { backlog, notice }) => {
                    self.sign_in.hand_over_process();
                    notice.into_iter().for_each(|notice| transcript.notice(notice));
                    return backlog;
                }
                Some(Development::NotOpened(failure, purpose)) => self.not_opened(failure, purpose, turn, transcript),
                Some(Development::Died(notice)) => transcript.notice(notice),
                Some(Development::Withdrawn(notice)) if matches!(turn.stage(), Stage::Running | Stage::Stopping) => {
                    turn.cut_off(notice);
                }
                Some(Development::RetryIsDue) => self.session.reconnect(&self.agent, transcript.total()),
                Some(Development::Withdrawn(_)) | None => {}
            },
        }
        Vec::new()
    }

    /// `total` is how many entries the thread has.
    pub fn obey(&mut self, instruction: AgentInstruction, stage: Stage, total: u32) -> Result<()> {
        match instruction {
            AgentInstruction::NoteOffer(offer) => self.agent.note_offer(offer),
            AgentInstruction::Preview { model, info } => self.agent.preview(&model, *info),
            AgentInstruction::Preset { model, choices } if self.is_closed() => self.agent.preset(&model, choices),
            AgentInstruction::Preset { .. } => {}
            AgentInstruction::WarmUp if stage == Stage::Idle => self.warm_up(total),
            AgentInstruction::WarmUp => {}
            AgentInstruction::Wish(wishes) => self.wishes = Wishes::new(wishes),
            AgentInstruction::SignIn(method) => self.start_sign_in(method, None),
            AgentInstruction::TypeInSignIn(text) => self.sign_in.terminal()?.type_in(text)?,
            AgentInstruction::ResizeSignIn { columns, rows } => self.sign_in.terminal()?.resize(columns, rows)?,
            AgentInstruction::RestoreSession if stage != Stage::Idle || !self.has_lost_session() => {
                return Err(Error::Usage("There is no session to restore now.".into()));
            }
            AgentInstruction::RestoreSession => self.session.recover(&self.agent, total),
            AgentInstruction::Reconnect => self.session.reconnect(&self.agent, total),
        }
        Ok(())
    }

    /// Goes by the agent's settings, until its process says more.
    pub fn recognise_agent(&mut self) {
        if self.connection().is_none() {
            self.agent.recognise(&self.seat.services.agents);
        }
    }

    pub fn change_agent(&mut self, model: String) {
        self.session.leave_agent();
        self.forget_sign_in();
        self.agent.replace(model);
        self.recognise_agent();
    }

    /// `None` with no session, when the value is only kept for the next.
    pub fn set_option(&self, id: String, value: OptionValue) -> Result<Option<Awaited<SessionChange>>> {
        self.agent.check_choice(&id, &value)?;
        Ok(self.session.open().map(|session| session.set_option(id, value)))
    }

    pub fn keep_choice(&mut self, id: String, value: OptionValue, change: Option<SessionChange>) -> Chosen {
        self.agent.keep_choice(id, value, change)
    }

    pub fn follow(&mut self, change: &SessionChange) {
        self.agent.follow(change);
    }

    /// Whether the update repeats the past, or is the agent's bookkeeping.
    pub fn holds_back(&mut self, update: &Update) -> bool {
        self.session.is_replay(update) || self.agent.is_bookkeeping(update)
    }

    pub fn take_held_reply(&mut self) -> Option<Update> {
        self.session.take_held_reply()
    }

    pub fn open_session(&mut self, total: u32) {
        self.session.open_if_closed(&self.agent, total);
    }

    pub fn warm_up(&mut self, total: u32) {
        if self.agent.model().is_some() && !self.session.has_failed() {
            self.open_session(total);
        }
    }

    /// Continues a session that the agent had stored.
    pub fn adopt_session(&mut self, binding: Binding, offer: AgentOffer) {
        self.session.release();
        self.session.memory_mut().adopt(binding);
        self.agent.note_offer(offer);
    }

    pub fn release_session(&mut self) {
        self.session.release();
    }

    /// The next session gets a new process.
    pub fn leave_process(&mut self) {
        self.session.leave_process();
    }

    /// As `leave_process`, but before the next turn, and only if the agent keeps its memory through that.
    pub fn renew_process(&mut self) {
        self.session.outdate();
    }

    pub fn end_for_good(&mut self) {
        self.session.end_for_good();
    }

    pub fn take_session_has_ended(&mut self) -> bool {
        self.agent.set_sandbox(self.connection().and_then(|connection| connection.launch.sandbox().cloned()));
        self.session.take_has_ended()
    }

    pub fn begin_turn(&mut self) {
        self.session.follow_settings();
        self.sign_in.set_demanded(false);
    }

    /// The next turn is to run in this sandbox, or in none. After a failure, no process that is running will do.
    pub fn expect_sandbox(&mut self, sandbox: Result<Option<Arc<Plan>>>) {
        self.expected_sandbox = Some(sandbox);
    }

    /// True once the session is open and set as the user wished. A wish that cannot be met ends the turn.
    pub fn get_ready(&mut self, turn: &mut Turn, total: u32) -> bool {
        if self.connection().is_some()
            && let Some(expected) = self.expected_sandbox.take()
            && !expected.is_ok_and(|plan| plan.as_ref() == self.agent.sandbox())
        {
            self.session.leave_process();
            self.open_session(total);
        }
        let Some(session) = self.session.open() else { return false };
        self.wishes.pursue(session, &self.agent.info().options).unwrap_or_else(|error| {
            turn.end(Ending::Refused(error.to_string()));
            false
        })
    }

    /// A session that is open already is kept, since its agent may not be able to restore it.
    pub fn give_up_starting(&mut self) {
        self.sign_in.cancel();
        if self.connection().is_none() {
            self.session.release();
        }
    }

    /// Returns what the user must know of the session before the prompt goes to it.
    pub fn bind_session(&mut self, prompt: EntryId) -> Vec<Notice> {
        self.session.bind(prompt)
    }

    pub fn count_prompt(&mut self) {
        self.session.memory_mut().count_prompt();
    }

    /// Also returns the agent's title.
    pub fn prompt(&self, blocks: Vec<Block>, meta: Option<serde_json::Value>) -> Option<(Awaited<String>, String)> {
        self.session.open().map(|session| (session.prompt(blocks, meta), session.connection().launch.title.clone()))
    }

    /// Whether `text` can go into a running turn. A slash command is only recognised in a prompt.
    pub fn can_steer(&self, text: &str) -> bool {
        self.connection().is_some_and(|connection| connection.steers()) && !self.agent.has_command(text)
    }

    pub fn steer(&self, blocks: Vec<Block>) {
        if let Some(session) = self.session.open() {
            session.steer(blocks);
        }
    }

    pub fn cancel_prompt(&self) {
        self.session.open().iter().for_each(|session| session.cancel());
    }

    pub fn note_reply(&mut self) {
        self.session.memory_mut().note_reply();
    }

    pub fn end_turn(&mut self, has_read_digest: bool) {
        self.sign_in.end_turn();
        self.wishes = Wishes::default();
        if has_read_digest {
            self.session.memory_mut().note_digest_read();
        }
    }

    pub fn cancel_sign_in(&mut self) {
        self.sign_in.cancel();
    }

    pub fn forget_sign_in(&mut self) {
        self.sign_in = SignIn::default();
    }

    pub fn take_retry_is_due(&mut self) -> bool {
        self.sign_in.take_retry_is_due()
    }

    pub fn meet_failure(&mut self, Failed { error, agent }: Failed, turn: &mut Turn) {
        self.fail_turn(Failure { connection: self.connection().cloned(), ..Failure::new(error, &agent) }, turn);
    }

    /// Ends the turn, unless the failure is a demand for sign-in that Tiller can meet by itself.
    fn fail_turn(&mut self, Failure { error, agent, connection, .. }: Failure, turn: &mut Turn) {
        if let Some(connection) = connection.filter(|_| error.wants_sign_in()) {
            self.agent.note_offer(offer_of(&connection));
            let configured = connection.launch.auth_method_id.clone().filter(|id| self.agent.signs_in_unattended(id));
            match (self.sign_in.tried(), configured) {
                (Tried::Nothing, Some(method)) if turn.may_send_again() => {
                    self.start_sign_in(method, Some(connection));
                    return turn.start_over();
                }
                (Tried::SigningIn, _) if turn.may_send_again() => {
                    self.restart(&connection);
                    return turn.start_over();
                }
                _ => self.sign_in.set_demanded(!self.agent.info().agent.sign_in.is_empty()),
            }
        }
        turn.end(Ending::Failed(self.explain(&error, &agent)));
    }

    fn not_opened(&mut self, failure: Failure, purpose: Purpose, turn: &mut Turn, transcript: &mut Transcript) {
        match (purpose, turn.stage()) {
            (Purpose::Recover, _) => transcript.notice(self.explain(&failure.error, &failure.agent)),
            (Purpose::Continue, Stage::Starting) => self.fail_turn(failure, turn),
            // Nobody has asked yet. Sending will meet the same failure, and show it.
            (Purpose::Continue, _) => {
                tracing::info!(agent = failure.agent, "an agent did not start ahead of its prompt")
            }
        }
    }

    fn explain(&self, error: &AgentError, agent: &str) -> Notice {
        let notice = error.notice(agent);
        if !error.wants_sign_in() {
            return notice;
        }
        let how = match self.agent.profile().map(|profile| profile.sign_in).filter(|command| !command.is_empty()) {
            Some(command) => format!("`{command}` in a terminal"),
            None => "the agent's own command line".into(),
        };
        let here = if self.sign_in.state().demanded { "Tiller's window or " } else { "" };
        let text = format!("{agent} needs you to sign in, with {here}{how}. Your message is kept.");
        Notice { level: NoticeLevel::Warning, text, ..notice }
    }

    fn start_sign_in(&mut self, method: String, process: Option<Arc<Connection>>) {
        let model = self.agent.model().unwrap_or_default().to_owned();
        self.sign_in.start(method, model, process, self.seat.clone(), self.asides.clone());
    }

    /// Some agents read their credentials only when they start.
    fn restart(&mut self, connection: &Arc<Connection>) {
        self.seat.services.pool.retire(connection);
        self.session.release();
        self.sign_in.note_restart();
    }

    fn signed_in(&mut self, stale: Option<Arc<Connection>>, turn: &Turn, transcript: &mut Transcript) {
        if let Some(connection) = stale.filter(|_| !matches!(turn.stage(), Stage::Running | Stage::Stopping)) {
            self.restart(&connection);
        }
        let is_idle = turn.stage() == Stage::Idle;
        self.sign_in.succeed(is_idle && turn.can_retry());
        self.session.forget_failures();
        if is_idle {
            transcript.notice(Notice::new(NoticeLevel::Info, "You are signed in."));
            // The session takes over the signed-in process, and ends it when idle.
            self.open_session(transcript.total());
        }
    }
}
