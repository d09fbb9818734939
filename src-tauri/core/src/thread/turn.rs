//! A turn, from the prompt to its outcome.

use agent_client_protocol::v1::schema::{CancelNotification, PromptRequest};
use serde_json::Value;

use super::lock::ThreadLock;
use super::task::{Task, busy_elsewhere};
use super::{Outcome, Turn};
use crate::connection::AgentError;
use crate::json::Lenient;
use crate::transcript::{Body, EntryId, Image, Notice, NoticeLevel, ToolStatus, first_line};
use crate::{Error, Result, now};

const TITLE_CHARACTERS: usize = 80;

pub(super) enum Phase {
    Idle(Option<Outcome>),
    Elsewhere,
    /// The prompt is stored, and waits for a session.
    Starting(OpenTurn),
    Running(OpenTurn),
    Stopping(OpenTurn),
    /// The agent is done with it; disk work may not be.
    Settling(OpenTurn, Ending),
}

#[derive(Clone)]
pub(super) struct OpenTurn {
    pub prompt: EntryId,
    pub text: String,
    pub images: Vec<Image>,
    since: i64,
    /// The agent has sent something to show.
    pub answered: bool,
    pub had_rejection: bool,
}

pub(super) enum Ending {
    Reason(String),
    Stopped { prompt_went_out: bool },
    Failed(Notice),
}

impl Phase {
    pub fn turn(&mut self) -> Option<&mut OpenTurn> {
        match self {
            Self::Starting(turn) | Self::Running(turn) | Self::Stopping(turn) | Self::Settling(turn, _) => Some(turn),
            Self::Idle(_) | Self::Elsewhere => None,
        }
    }

    /// This process is driving a turn.
    pub fn is_ours(&self) -> bool {
        !matches!(self, Self::Idle(_) | Self::Elsewhere)
    }

    pub fn is_ending(&self) -> bool {
        matches!(self, Self::Stopping(_) | Self::Settling(..))
    }

    pub fn view(&self) -> Turn {
        match self {
            Self::Idle(outcome) => Turn::Idle { outcome: outcome.clone() },
            Self::Elsewhere => Turn::Elsewhere,
            Self::Starting(turn) => Turn::Starting { since: turn.since },
            Self::Running(turn) | Self::Settling(turn, Ending::Reason(_)) => Turn::Running { since: turn.since },
            Self::Stopping(turn) | Self::Settling(turn, _) => Turn::Stopping { since: turn.since },
        }
    }
}

impl Task {
    /// Takes every step that needs no news from outside. It runs after each event.
    pub async fn advance(&mut self) -> Result<()> {
        while !self.ended {
            match &self.phase {
                Phase::Starting(_) if self.sign_in.is_running() => break,
                Phase::Starting(turn) => {
                    let turn = turn.clone();
                    self.open_session();
                    if !self.record_before() || self.link.session().is_none() {
                        break;
                    }
                    self.dispatch(turn).await?;
                }
                Phase::Idle(_) if std::mem::take(&mut self.sign_in.retry_is_due) => self.retry().await?,
                Phase::Settling(turn, _) => {
                    let prompt = turn.prompt;
                    self.wind_down().await;
                    if !self.record_after(prompt) {
                        break;
                    }
                    self.settle().await?;
                }
                Phase::Idle(_) if std::mem::take(&mut self.queue_is_due) => self.send_queue().await?,
                _ => break,
            }
        }
        Ok(())
    }

    /// Makes this process the thread's driver. The next flush gives that up unless a turn has begun.
    pub async fn take_the_wheel(&mut self) -> Result<()> {
        self.catch_up().await?;
        if self.journal.record.model.is_none() {
            return Err(Error::Usage("Choose an agent first.".into()));
        }
        self.journal.lock = Some(ThreadLock::take(&self.journal.lock_path()).await?.ok_or_else(busy_elsewhere)?);
        self.load_rules().await?;
        self.reload().await
    }

    /// Adds the user's entry and begins its turn.
    pub fn begin_turn(&mut self, text: String, images: Vec<Image>) {
        self.title_after(images.first().filter(|_| text.trim().is_empty()).map_or(&text, |image| &image.name));
        let prompt = self.journal.batch.add(Body::User { text: text.clone(), images: images.clone() });
        self.open_turn(prompt, text, images);
    }

    /// A thread with no title is named after its first message.
    pub fn title_after(&mut self, text: &str) {
        if self.journal.record.title.is_empty() {
            self.journal.record.title = first_line(text, TITLE_CHARACTERS);
        }
    }

    pub async fn retry(&mut self) -> Result<()> {
        let nothing = || Error::Usage("There is no failed turn to retry.".into());
        if self.phase.is_ours() {
            return Err(nothing());
        }
        self.take_the_wheel().await?;
        let prompt = self.journal.record.retry.ok_or_else(nothing)?;
        let Some(Body::User { text, images }) = self.entries(prompt..prompt + 1).await?.pop().map(|entry| entry.body)
        else {
            return Err(nothing());
        };
        self.open_turn(prompt, text, images);
        self.flush().await
    }

    fn open_turn(&mut self, prompt: EntryId, text: String, images: Vec<Image>) {
        self.follow_settings();
        let record = &mut self.journal.record;
        (record.open_turn, record.retry, record.updated_at) = (Some(prompt), None, now());
        self.fold.begin_turn();
        self.sign_in.state.demanded = false;
        self.phase =
            Phase::Starting(OpenTurn { prompt, text, images, since: now(), answered: false, had_rejection: false });
    }

    async fn dispatch(&mut self, turn: OpenTurn) -> Result<()> {
        self.bind_session(turn.prompt);
        let blocks = match self.prompt_blocks(&turn).await {
            Ok(blocks) => blocks,
            Err(error) => {
                self.end_turn(Ending::Failed(Notice::new(NoticeLevel::Error, error.to_string())));
                return Ok(());
            }
        };
        self.journal.record.memory.checkpoint = self.recording.baseline.as_ref().map(|baseline| baseline.id);
        self.journal.record.memory.turns += 1;
        self.phase = Phase::Running(OpenTurn { since: now(), ..turn });
        self.flush().await?;

        let Some(session) = self.link.session() else { return Ok(()) };
        let answer = session.connection.request(PromptRequest::new(session.id.clone(), blocks));
        let agent = session.connection.launch.title.clone();
        self.wait(answer, move |task, answer| task.on_prompt_answered(answer, &agent));
        Ok(())
    }

    fn on_prompt_answered(&mut self, answer: Result<Value, AgentError>, agent: &str) {
        self.take_waiting_messages();
        let ending = match answer {
            // A stopped turn may report anything, an error included.
            _ if matches!(self.phase, Phase::Stopping(_)) => Ending::Stopped { prompt_went_out: true },
            Ok(result) => Ending::Reason(result.string_at("stopReason").unwrap_or_else(|| "end_turn".into())),
            Err(error) => {
                let connection = self.link.session().map(|session| session.connection.clone());
                return self.on_turn_error(&error, agent, connection);
            }
        };
        self.end_turn(ending);
    }

    pub fn end_turn(&mut self, ending: Ending) {
        if let Some(turn) = self.phase.turn() {
            self.phase = Phase::Settling(turn.clone(), ending);
        }
    }

    pub fn stop(&mut self) {
        match &self.phase {
            Phase::Starting(_) => {
                self.sign_in.cancel();
                self.release_session();
                self.end_turn(Ending::Stopped { prompt_went_out: false });
            }
            Phase::Running(turn) => {
                let stopping = Phase::Stopping(OpenTurn { since: now(), ..turn.clone() });
                self.cancel_at_agent();
                self.phase = stopping;
            }
            Phase::Idle(_) => self.withdraw_all(),
            Phase::Elsewhere | Phase::Stopping(_) | Phase::Settling(..) => {}
        }
        self.queue_is_due = false;
    }

    /// Only while a prompt is open: a cancel names no turn, so a late one would end the next.
    pub fn cancel_at_agent(&mut self) {
        if let (Phase::Running(_), Some(session)) = (&self.phase, self.link.session()) {
            session.connection.notify(CancelNotification::new(session.id.clone()));
        }
        self.kill_commands_of_turn();
        self.withdraw_all();
    }

    async fn wind_down(&mut self) {
        self.finish_jobs().await;
        self.withdraw_all();
        self.release_held_replay();
        self.fold.calls.stop_open(&mut self.journal.batch);
    }

    async fn settle(&mut self) -> Result<()> {
        self.files.end_turn();
        self.terminals.end_turn();
        self.sign_in.end_turn();
        let Phase::Settling(turn, ending) = std::mem::replace(&mut self.phase, Phase::Idle(None)) else {
            return Ok(());
        };
        self.settle_news(turn.answered || matches!(ending, Ending::Reason(_)));
        let ended = |reason: &str| Outcome::Ended { stop_reason: reason.into() };
        let (outcome, notice, can_retry) = match ending {
            Ending::Reason(reason) => {
                self.digest_got_through(&turn);
                let is_empty = !turn.answered && reason == "end_turn" && !self.is_slash_command(&turn.text);
                let notice = if is_empty { Some(self.empty_reply()) } else { stop_notice(&reason, &turn) };
                (ended(&reason), notice, is_empty)
            }
            Ending::Stopped { prompt_went_out } => {
                let text = match self.link.session() {
                    _ if !prompt_went_out => "Stopped before the prompt was sent.",
                    Some(session) if session.connection.is_gateway() => {
                        "Stopped. The agent behind the gateway is not told, and may work on."
                    }
                    _ => "Stopped.",
                };
                (ended("cancelled"), Some(Notice::new(NoticeLevel::Info, text)), !prompt_went_out)
            }
            Ending::Failed(notice) => {
                self.queue_is_due = false;
                (Outcome::Failed { message: notice.text.clone() }, Some(notice), true)
            }
        };
        if let Some(notice) = notice {
            self.notice(notice);
        }
        self.close_turn(can_retry.then_some(turn.prompt), Some(outcome));
        self.flush().await
    }

    fn digest_got_through(&mut self, turn: &OpenTurn) {
        let was_sent = !self.is_slash_command(&turn.text);
        if let Some(binding) = self.journal.record.memory.binding.as_mut().filter(|_| was_sent) {
            binding.unaware_from = None;
        }
    }

    fn empty_reply(&mut self) -> Notice {
        let stderr = self.link.session().map(|session| session.connection.log.tail()).unwrap_or_default();
        let text = "The agent ended the turn and returned nothing. A used-up quota can look like this.";
        Notice::new(NoticeLevel::Warning, text).with_detail(stderr)
    }

    fn close_turn(&mut self, retry: Option<EntryId>, outcome: Option<Outcome>) {
        self.close_recording();
        self.recording.reset();
        let record = &mut self.journal.record;
        (record.open_turn, record.retry) = (None, retry);
        if outcome.is_some() {
            record.updated_at = now();
        }
        self.journal.also.end_turn = true;
        self.phase = Phase::Idle(outcome);
    }

    /// Closes a turn that no process is driving any more. The caller holds the lock.
    pub async fn mark_interrupted(&mut self, prompt: EntryId) -> Result<()> {
        for mut entry in self.entries(prompt..self.journal.stored.total).await? {
            if let Body::Tool(tool) = &mut entry.body
                && tool.status.is_open()
            {
                tool.status = ToolStatus::Stopped;
                self.journal.batch.replace(entry);
            }
        }
        self.notice(Notice::new(NoticeLevel::Warning, "This turn was interrupted: Tiller closed before it ended."));
        self.staging().clear();
        self.record_after_now(prompt).await;
        self.close_turn(Some(prompt), None);
        Ok(())
    }

    pub async fn quit(&mut self) -> Result<()> {
        self.ended = true;
        self.take_waiting_messages();
        self.cancel_at_agent();
        if let Some(turn) = self.phase.turn().cloned() {
            self.phase = Phase::Stopping(turn);
        }
        self.finish_jobs().await;
        self.release_session();
        self.flush().await?;
        if let Some(prompt) = self.phase.turn().map(|turn| turn.prompt) {
            self.mark_interrupted(prompt).await?;
        }
        self.flush().await
    }
}

fn stop_notice(reason: &str, turn: &OpenTurn) -> Option<Notice> {
    let text = match reason {
        "max_tokens" => "The reply was cut off at the model's token limit. Ask the agent to continue.",
        "max_turn_requests" => "The agent reached its limit of steps for one turn. Ask it to continue.",
        "refusal" => "The model refused to go on. It will not see this prompt again; try putting it another way.",
        // Some agents end the turn this way when an edit is rejected.
        "cancelled" if !turn.had_rejection => "The agent cancelled the turn.",
        _ => return None,
    };
    Some(Notice::new(NoticeLevel::Warning, text))
}
