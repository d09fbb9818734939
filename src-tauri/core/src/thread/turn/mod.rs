//! Where a thread stands in its turn, and how the turn ends: with an answer, a failure, a stop, a quit or a crash.

use super::jobs::Jobs;
use crate::acp::{AgentError, Awaited};
use crate::model::{self, Effort, EntryId, Image, Notice, NoticeLevel, Outcome};
use crate::store::ThreadRecord;
use crate::{Result, now};

#[derive(Default)]
pub(super) struct Turn {
    phase: Phase,
    answer: Jobs<Answer>,
    /// The prompt of the open turn, also of one that a crash left open.
    open: Option<EntryId>,
    retry: Option<EntryId>,
    /// Stored so that a crash during the closing checkpoint is not taken for an interruption.
    stop_reason: Option<String>,
    updated_at: i64,
    effort: Effort,
    has_closed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Idle,
    /// The prompt is stored, and waits for a session and the opening checkpoint.
    Starting,
    Running,
    Stopping,
    /// The agent is done with it; disk work may not be.
    Settling,
}

#[derive(Clone)]
pub(super) struct Prompt {
    pub entry: EntryId,
    pub text: String,
    pub images: Vec<Image>,
}

pub(super) enum Ending {
    Reason(String),
    Stopped {
        prompt_went_out: bool,
    },
    Failed(Notice),
    /// The prompt came with a wish that cannot be met.
    Refused(String),
    Interrupted,
    /// It was stopped because the store failed, and is closed now that the store works again.
    Unsaved,
}

/// The agent's answer to the prompt.
pub(super) struct Answer {
    stop_reason: Result<String, AgentError>,
    agent: String,
}

pub(super) struct Failed {
    pub error: AgentError,
    pub agent: String,
}

/// What the words for an ending depend on.
#[derive(Default)]
pub(super) struct Circumstances {
    pub is_slash_command: bool,
    pub is_gateway: bool,
    pub leaves_commands: bool,
    pub stderr: String,
}

pub(super) struct Closed {
    pub prompt: EntryId,
    pub notice: Option<Notice>,
    /// The agent has read the prompt.
    pub got_through: bool,
    /// The agent ended the turn by itself.
    pub is_complete: bool,
    pub has_failed: bool,
}

enum Phase {
    Idle(Option<Outcome>),
    Open(Open, Progress),
}

enum Progress {
    Starting,
    Running,
    Stopping,
    Settling(Ending),
}

struct Open {
    prompt: Prompt,
    began_at: i64,
    /// When it came as far as it is.
    since: i64,
    /// The agent has sent something to show.
    has_reply: bool,
    had_rejection: bool,
    /// A process that has died drove it.
    is_inherited: bool,
    /// The agent went on by itself, so there is no message to send again.
    is_unprompted: bool,
}

impl Default for Phase {
    fn default() -> Self {
        Self::Idle(None)
    }
}

impl Stage {
    pub fn is_in_turn(self) -> bool {
        self != Self::Idle
    }

    pub fn is_ending(self) -> bool {
        matches!(self, Self::Stopping | Self::Settling)
    }
}

impl Turn {
    pub fn restore(&mut self, record: &ThreadRecord) {
        self.open = record.open_turn;
        self.retry = record.retry;
        self.stop_reason.clone_from(&record.memory.stop_reason);
        self.updated_at = record.updated_at;
        self.effort.clone_from(&record.memory.effort);
        self.has_closed = false;
    }

    pub fn store(&self, record: &mut ThreadRecord) {
        record.open_turn = self.open;
        record.retry = self.retry;
        record.memory.stop_reason.clone_from(&self.stop_reason);
        record.updated_at = self.updated_at;
        record.memory.effort.clone_from(&self.effort);
    }

    pub fn stage(&self) -> Stage {
        match &self.phase {
            Phase::Idle(_) => Stage::Idle,
            Phase::Open(_, Progress::Starting) => Stage::Starting,
            Phase::Open(_, Progress::Running) => Stage::Running,
            Phase::Open(_, Progress::Stopping) => Stage::Stopping,
            Phase::Open(_, Progress::Settling(_)) => Stage::Settling,
        }
    }

    pub fn view(&self) -> model::Turn {
        match &self.phase {
            Phase::Idle(outcome) => model::Turn::Idle { outcome: outcome.clone() },
            &Phase::Open(Open { since, .. }, ref progress) => match progress {
                Progress::Starting => model::Turn::Starting { since },
                Progress::Running | Progress::Settling(Ending::Reason(_)) => model::Turn::Running { since },
                Progress::Stopping | Progress::Settling(_) => model::Turn::Stopping { since },
            },
        }
    }

    pub fn prompt(&self) -> Option<&Prompt> {
        if let Phase::Open(open, _) = &self.phase { Some(&open.prompt) } else { None }
    }

    pub fn can_retry(&self) -> bool {
        self.retry.is_some()
    }

    /// Once the agent has acted on a prompt, only the user may send it again.
    pub fn may_send_again(&self) -> bool {
        matches!(&self.phase, Phase::Open(open, _) if !open.has_reply)
    }

    pub fn take_has_closed(&mut self) -> bool {
        std::mem::take(&mut self.has_closed)
    }

    /// Moves the thread to the top of its list.
    pub fn touch(&mut self) {
        self.updated_at = now();
    }

    pub fn begin(&mut self, prompt: Prompt) {
        self.open = Some(prompt.entry);
        self.retry = None;
        self.touch();
        let open = Open {
            prompt,
            began_at: now(),
            since: now(),
            has_reply: false,
            had_rejection: false,
            is_inherited: false,
            is_unprompted: false,
        };
        self.phase = Phase::Open(open, Progress::Starting);
    }

    /// `entry` marks its beginning.
    pub fn begin_unprompted(&mut self, entry: EntryId) {
        self.begin(Prompt { entry, text: String::new(), images: Vec::new() });
        if let Phase::Open(open, progress) = &mut self.phase {
            open.has_reply = true;
            open.is_unprompted = true;
            *progress = Progress::Running;
        }
    }

    /// No answer ends an unprompted turn.
    pub fn end_in_silence(&mut self) {
        match self.stage() {
            Stage::Running => self.end(Ending::Reason("end_turn".into())),
            Stage::Stopping => self.end(Ending::Stopped { prompt_went_out: true }),
            Stage::Idle | Stage::Starting | Stage::Settling => {}
        }
    }

    pub fn run(&mut self) {
        self.move_on(Progress::Running);
    }

    /// The prompt is to go again, after a sign-in.
    pub fn start_over(&mut self) {
        if let Phase::Open(_, progress) = &mut self.phase {
            *progress = Progress::Starting;
        }
    }

    pub fn await_answer(&mut self, answer: Awaited<String>, agent: String) {
        self.answer.wait(async { Answer { stop_reason: answer.await, agent } });
    }

    pub async fn next(&mut self) -> Result<Answer> {
        self.answer.next().await
    }

    /// A failure is handed back, since it may be a demand for sign-in that can be met.
    pub fn take_answer(&mut self, Answer { stop_reason, agent }: Answer) -> Option<Failed> {
        match stop_reason {
            // A stopped turn may report anything, an error included.
            _ if self.stage() == Stage::Stopping => self.end(Ending::Stopped { prompt_went_out: true }),
            Ok(reason) => self.end(Ending::Reason(reason)),
            Err(error) => return Some(Failed { error, agent }),
        }
        None
    }

    pub fn note_reply(&mut self) {
        if let Phase::Open(open, _) = &mut self.phase {
            open.has_reply = true;
        }
    }

    pub fn note_rejection(&mut self) {
        if let Phase::Open(open, _) = &mut self.phase {
            open.had_rejection = true;
        }
    }

    pub fn stop(&mut self) {
        match self.stage() {
            Stage::Starting => self.end(Ending::Stopped { prompt_went_out: false }),
            Stage::Running => self.move_on(Progress::Stopping),
            Stage::Idle | Stage::Stopping | Stage::Settling => {}
        }
    }

    /// Tiller waits no longer. A turn that has ended already, or that the user has stopped, keeps that ending.
    pub fn interrupt(&mut self) {
        match self.stage() {
            Stage::Settling => {}
            Stage::Stopping => self.end(Ending::Stopped { prompt_went_out: true }),
            Stage::Idle | Stage::Starting | Stage::Running => self.end(Ending::Interrupted),
        }
    }

    pub fn end(&mut self, ending: Ending) {
        if let Phase::Open(_, progress) = &mut self.phase {
            self.stop_reason = if let Ending::Reason(reason) = &ending { Some(reason.clone()) } else { None };
            *progress = Progress::Settling(ending);
        }
    }

    /// Ends the turn without the agent's answer, which is dropped if it still comes.
    pub fn cut_off(&mut self, why: Notice) {
        self.answer.clear();
        self.end(Ending::Failed(why));
    }

    /// Takes over a turn that was left open, in order to close it.
    pub fn inherit(&mut self, entry: EntryId, is_unprompted: bool, ending: Ending) {
        let prompt = Prompt { entry, text: String::new(), images: Vec::new() };
        let open = Open {
            prompt,
            began_at: now(),
            since: now(),
            has_reply: true,
            had_rejection: true,
            is_inherited: true,
            is_unprompted,
        };
        let ending = self.stop_reason.clone().map_or(ending, Ending::Reason);
        self.phase = Phase::Open(open, Progress::Settling(ending));
    }

    /// The turn cannot be stored.
    pub fn abandon(&mut self, message: String) {
        self.answer.clear();
        self.phase = Phase::Idle(Some(Outcome::Failed { message, is_wrong_usage: false }));
    }

    /// `None` unless the turn is settling.
    pub fn close(&mut self, circumstances: &Circumstances) -> Option<Closed> {
        let Phase::Open(open, Progress::Settling(ending)) = &self.phase else { return None };
        let ended = |reason: &str| Some(Outcome::Ended { stop_reason: reason.into() });
        let (outcome, notice, can_retry) = match ending {
            Ending::Reason(reason) if reason == "end_turn" && !open.has_reply && !circumstances.is_slash_command => {
                let text = "The agent ended the turn and returned nothing. A used-up quota can look like this.";
                (ended(reason), Some(Notice::new(NoticeLevel::Warning, text).with_detail(&circumstances.stderr)), true)
            }
            Ending::Reason(reason) => (ended(reason), reason_notice(reason, open.had_rejection), false),
            &Ending::Stopped { prompt_went_out } => {
                (ended("cancelled"), Some(stop_notice(prompt_went_out, circumstances)), !prompt_went_out)
            }
            Ending::Failed(notice) => (
                Some(Outcome::Failed { message: notice.text.clone(), is_wrong_usage: false }),
                Some(notice.clone()),
                true,
            ),
            Ending::Refused(why) => {
                let outcome = Outcome::Failed { message: why.clone(), is_wrong_usage: true };
                (Some(outcome), Some(Notice::new(NoticeLevel::Error, why)), false)
            }
            Ending::Interrupted => {
                let text = "This turn was interrupted: Tiller's service ended before it did.";
                (None, Some(Notice::new(NoticeLevel::Warning, text)), true)
            }
            Ending::Unsaved => {
                let text = "This turn was stopped because it could not be saved: the disk was full, or not writable.";
                (None, Some(Notice::new(NoticeLevel::Warning, text)), true)
            }
        };
        let is_complete = matches!(ending, Ending::Reason(_)) && !open.is_inherited && !open.is_unprompted;
        let closed = Closed {
            prompt: open.prompt.entry,
            got_through: is_complete || (open.has_reply && !matches!(ending, Ending::Interrupted | Ending::Unsaved)),
            has_failed: matches!(ending, Ending::Failed(_)),
            is_complete,
            notice,
        };
        let can_retry = can_retry && !open.is_unprompted;
        let worked_ms = self.effort.worked_ms + (now() - open.began_at).max(0);
        self.effort = Effort { worked_ms, last_outcome: outcome.clone() };
        let outcome = outcome.filter(|_| !open.is_inherited);
        if outcome.is_some() {
            self.touch();
        }
        self.open = None;
        self.retry = can_retry.then_some(closed.prompt);
        self.stop_reason = None;
        self.has_closed = true;
        self.phase = Phase::Idle(outcome);
        Some(closed)
    }

    fn move_on(&mut self, to: Progress) {
        if let Phase::Open(open, progress) = &mut self.phase {
            open.since = now();
            *progress = to;
        }
    }
}

fn reason_notice(reason: &str, had_rejection: bool) -> Option<Notice> {
    let text = match reason {
        "max_tokens" => "The reply was cut off at the model's token limit. Ask the agent to continue.",
        "max_turn_requests" => "The agent reached its limit of steps for one turn. Ask it to continue.",
        "refusal" => "The model refused to go on. It will not see this prompt again; try putting it another way.",
        // Some agents end the turn this way when an edit is rejected.
        "cancelled" if !had_rejection => "The agent cancelled the turn.",
        _ => return None,
    };
    Some(Notice::new(NoticeLevel::Warning, text))
}

fn stop_notice(prompt_went_out: bool, circumstances: &Circumstances) -> Notice {
    let text = match (prompt_went_out, circumstances.is_gateway) {
        (false, _) => "Stopped before the prompt was sent.",
        (true, true) => "Stopped. The agent behind the gateway is not told, and may work on.",
        (true, false) if circumstances.leaves_commands => "The agent has stopped its turn.",
        (true, false) => "Stopped.",
    };
    Notice::new(NoticeLevel::Info, text)
}

#[cfg(test)]
mod tests;
