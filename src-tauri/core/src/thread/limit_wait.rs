//! The wait for a plan's limit to reset, after which the turn that met it is tried again.

use std::time::Duration;

use tokio::time::Instant;

use super::board::{Board, Hold};
use crate::model::{AgentMemory, LimitStatus, PlanLimit};
use crate::{Error, Result, now};

/// The provider's clock may be behind ours.
const MARGIN_MS: i64 = 5000;
/// Timers stand still while the machine sleeps, so the clock is read this often.
const LOOK_EVERY_MS: i64 = 30_000;
/// A wait that ran out this long before the service was started again is given up, since nobody expects the turn.
const TOO_LATE_MS: i64 = 10 * 60 * 1000;

/// It keeps the service running.
#[derive(Default)]
pub(super) struct LimitWait(Option<(i64, Hold)>);

impl LimitWait {
    pub fn restore(&mut self, memory: &AgentMemory, board: &Board) {
        if memory.resumes_at != self.until() {
            self.0 = memory.resumes_at.filter(|at| now() < at + TOO_LATE_MS).map(|at| (at, board.hold_in_use()));
        }
    }

    pub fn store(&self, memory: &mut AgentMemory) {
        memory.resumes_at = self.until();
    }

    pub fn until(&self) -> Option<i64> {
        self.0.as_ref().map(|(at, _)| *at)
    }

    pub fn begin(&mut self, limit: Option<&PlanLimit>, can_retry: bool, board: &Board) -> Result<()> {
        let reached = limit.filter(|limit| can_retry && limit.status == LimitStatus::Reached);
        let nothing = || Error::Usage("No turn is held up by a limit whose end is known.".into());
        self.0 =
            Some((reached.and_then(|limit| limit.resets_at).ok_or_else(nothing)? + MARGIN_MS, board.hold_in_use()));
        Ok(())
    }

    pub fn end(&mut self) {
        self.0 = None;
    }

    pub fn next_look(&self) -> Option<Instant> {
        let left = (self.until()? - now()).clamp(0, LOOK_EVERY_MS);
        Some(Instant::now() + Duration::from_millis(left.unsigned_abs()))
    }

    pub fn take_is_over(&mut self) -> bool {
        self.0.take_if(|(at, _)| *at <= now()).is_some()
    }
}
