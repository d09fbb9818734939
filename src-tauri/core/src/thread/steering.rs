//! When the agent can take a message into its turn. One that waits for an answer puts it off until the turn is over.

use std::time::Duration;

use tokio::time::Instant;

/// An agent may read an answer and a message together, and take the message first.
const TIME_TO_TAKE_ANSWER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Readiness {
    was_asking: bool,
    /// Unless it shows before then that it has gone on.
    from: Option<Instant>,
}

impl Readiness {
    /// Call this after every event.
    pub fn is_ready(&mut self, is_asking: bool) -> bool {
        if std::mem::replace(&mut self.was_asking, is_asking) && !is_asking {
            self.from = Some(Instant::now() + TIME_TO_TAKE_ANSWER);
        }
        self.from.take_if(|from| *from <= Instant::now());
        !is_asking && self.from.is_none()
    }

    /// It has said something of a call.
    pub fn note_progress(&mut self) {
        self.from = None;
    }

    pub fn next_look(&self) -> Option<Instant> {
        self.from
    }
}
