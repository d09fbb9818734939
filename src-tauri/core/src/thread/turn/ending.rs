//! How a turn ends: with an answer, a failure, a stop, a quit or a crash.

use agent_client_protocol::v1::schema::CancelNotification;

use super::{Ending, OpenTurn, Phase};
use crate::model::{Body, EntryId, Notice, NoticeLevel, Outcome, ToolStatus};
use crate::thread::task::Task;
use crate::{Result, now};

impl Task {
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

    pub(super) async fn wind_down(&mut self) {
        self.finish_jobs().await;
        self.withdraw_all();
        self.release_held_replay();
        self.fold.calls.stop_open(&mut self.journal.batch);
    }

    pub(super) async fn settle(&mut self) -> Result<()> {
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
