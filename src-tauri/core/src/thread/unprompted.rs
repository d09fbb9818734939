//! Work that an agent takes up between turns, as when a command in the background ends. It is shown as a turn of its own.
//!
//! The protocol marks neither its beginning nor its end. It begins with the first sign of work, and ends with silence.

use std::time::Duration;

use tokio::time::Instant;

use super::transcript::Transcript;
use crate::acp::{Incoming, Update};
use crate::model::EntryId;

/// Words that come this soon after a turn are the end of its reply.
const STRAGGLERS: Duration = Duration::from_secs(1);
const SILENCE_AFTER_WORDS: Duration = Duration::from_secs(3);
/// The model has yet to answer the call's result.
const SILENCE_AFTER_CALL: Duration = Duration::from_secs(10);
const SILENCE_AFTER_STOP: Duration = Duration::from_secs(1);

pub(super) struct Unprompted {
    /// The user's last message, to which the work belongs.
    prompt: Option<EntryId>,
    state: State,
}

enum State {
    /// Since the last turn closed. `None` during one.
    Asleep(Option<Instant>),
    /// These wait for the checkpoint.
    Waking(Vec<Incoming>),
    Awake {
        last_heard: Instant,
        is_in_reply: bool,
    },
}

impl Default for Unprompted {
    fn default() -> Self {
        Self { prompt: None, state: State::Asleep(None) }
    }
}

impl Unprompted {
    /// While it is awake, the message that its work goes back to.
    pub fn prompt(&self) -> Option<EntryId> {
        self.prompt.filter(|_| self.is_awake())
    }

    pub fn is_waking(&self) -> bool {
        matches!(self.state, State::Waking(_))
    }

    pub fn is_awake(&self) -> bool {
        matches!(self.state, State::Awake { .. })
    }

    pub fn begin_prompted_turn(&mut self, prompt: EntryId) {
        *self = Self { prompt: Some(prompt), state: State::Asleep(None) };
    }

    /// For a message that comes when the agent is done with its turn. It is handed back unless it is new work.
    pub fn intercept(&mut self, message: Incoming, transcript: &Transcript) -> Option<Incoming> {
        if let State::Waking(held) = &mut self.state {
            held.push(message);
            return None;
        }
        let has_rested = matches!(self.state, State::Asleep(Some(since)) if since.elapsed() > STRAGGLERS);
        let is_work = match &message {
            Incoming::Request(request) => request.wish.may_change_files(),
            Incoming::Updates(series) => match series.first().itself() {
                Update::Call(_) => true,
                Update::CallProgress(report) => !transcript.calls().is_known(report),
                update => has_rested && !update.is_from_user() && update.text().is_some_and(|it| !it.trim().is_empty()),
            },
            Incoming::PageDone(_) | Incoming::Dropped(_) | Incoming::Steered(_) => false,
        };
        if !is_work {
            return Some(message);
        }
        self.state = State::Waking(vec![message]);
        None
    }

    /// Returns what was held.
    pub fn wake(&mut self) -> Vec<Incoming> {
        let awake = State::Awake { last_heard: Instant::now(), is_in_reply: false };
        if let State::Waking(held) = std::mem::replace(&mut self.state, awake) { held } else { Vec::new() }
    }

    pub fn hear(&mut self, is_words: bool) {
        if self.is_awake() {
            self.state = State::Awake { last_heard: Instant::now(), is_in_reply: is_words };
        }
    }

    /// When the work counts as over, if nothing more is heard and no call is open.
    pub fn deadline(&self, is_stopping: bool) -> Option<Instant> {
        let State::Awake { last_heard, is_in_reply } = self.state else { return None };
        let silence = match (is_stopping, is_in_reply) {
            (true, _) => SILENCE_AFTER_STOP,
            (false, true) => SILENCE_AFTER_WORDS,
            (false, false) => SILENCE_AFTER_CALL,
        };
        Some(last_heard + silence)
    }

    pub fn end_turn(&mut self) {
        if !self.is_waking() {
            self.state = State::Asleep(Some(Instant::now()));
        }
    }
}
