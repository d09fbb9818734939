//! A turn, from the prompt to the agent's answer.

mod ending;
mod phase;

use agent_client_protocol::v1::schema::PromptRequest;
use serde_json::Value;

pub(super) use self::phase::{Ending, OpenTurn, Phase};
use super::lock::ThreadLock;
use super::task::{Task, busy_elsewhere};
use crate::acp::AgentError;
use crate::model::{Body, EntryId, Image, Lenient, Notice, NoticeLevel, first_line};
use crate::{Error, Result, now};

const TITLE_CHARACTERS: usize = 80;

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
}
