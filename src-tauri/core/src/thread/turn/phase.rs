//! Where a thread stands in its turn.

use crate::model::{EntryId, Image, Notice, Outcome, Turn};

pub(in crate::thread) enum Phase {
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
pub(in crate::thread) struct OpenTurn {
    pub prompt: EntryId,
    pub text: String,
    pub images: Vec<Image>,
    pub(super) since: i64,
    /// The agent has sent something to show.
    pub answered: bool,
    pub had_rejection: bool,
}

pub(in crate::thread) enum Ending {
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
