//! When a thread needs the user: it asks a question, or its turn ends.

use crate::model::{Outcome, ThreadState, Turn, first_line};
use crate::os::Environment;

/// For the desktop, while no window is open to show it.
pub(crate) struct Notification {
    pub thread_id: String,
    pub title: String,
    pub body: String,
    /// It says which desktop.
    pub environment: Environment,
}

pub(super) fn reason_to_notify(before: &ThreadState, now: &ThreadState) -> Option<String> {
    if now.from_terminal || before.from_terminal {
        return None;
    }
    match (now.decisions.first(), &before.turn, &now.turn) {
        (Some(decision), ..) => before.decisions.is_empty().then(|| decision.title.clone()),
        (None, Turn::Idle { .. }, _) => None,
        (None, _, Turn::Idle { outcome: Some(Outcome::Failed { message, .. }) }) => {
            Some(format!("Failed: {}", first_line(message, 200)))
        }
        (None, _, Turn::Idle { outcome: Some(Outcome::Ended { stop_reason }) }) => {
            (stop_reason != "cancelled").then(|| "The turn has ended.".into())
        }
        _ => None,
    }
}
