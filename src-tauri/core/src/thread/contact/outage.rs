//! When to dial a remote agent again, once the link to it is down.

use std::time::Duration;

use tokio::time::Instant;

use crate::acp::{Cause, Exit};
use crate::model::ConnectionStatus;

const FIRST_DELAY: Duration = Duration::from_secs(1);
const LONGEST_DELAY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Outage {
    /// Why the link is down, if it is.
    reason: Option<String>,
    retry_at: Option<i64>,
    /// The last wait, when the trouble began, and when the link last came back.
    delay: Duration,
    since: Option<Instant>,
    back_since: Option<Instant>,
}

impl Outage {
    pub fn status(&self, is_dialling: bool) -> Option<ConnectionStatus> {
        let reason = self.reason.clone()?;
        let retry_at = self.retry_at;
        Some(if is_dialling || retry_at.is_some() {
            ConnectionStatus::Reconnecting { reason, retry_at }
        } else {
            ConnectionStatus::Failed { reason }
        })
    }

    pub fn is_on(&self) -> bool {
        self.reason.is_some()
    }

    /// The link has gone down, or not come up. Returns how long to wait before the next try, if there is to be one.
    pub fn begin(&mut self, exit: &Exit, agent: &str, patience: Duration) -> Option<Duration> {
        let delay = match exit.cause {
            Cause::OnPurpose | Cause::Ended => {
                *self = Self::default();
                return None;
            }
            Cause::Refused => None,
            Cause::Lost | Cause::Unreachable => self.next_delay(Instant::now(), patience),
        };
        self.reason = Some(format!("{agent} {}.", exit.how));
        self.retry_at = delay.map(|delay| crate::now() + delay.as_millis() as i64);
        delay
    }

    pub fn stop_waiting(&mut self) {
        self.retry_at = None;
    }

    pub fn end(&mut self) {
        self.reason = None;
        self.back_since = Some(Instant::now());
    }

    /// An attempt has failed for a reason other than the network.
    pub fn give_up(&mut self, reason: &str) {
        self.reason = self.reason.as_ref().map(|_| reason.into());
    }

    /// `None` once the trouble has lasted for `patience`. A link that came back only to drop again is the same trouble.
    fn next_delay(&mut self, now: Instant, patience: Duration) -> Option<Duration> {
        if self.back_since.take().is_some_and(|back| now - back > LONGEST_DELAY) {
            self.start_over();
        }
        if now - *self.since.get_or_insert(now) > patience {
            self.start_over();
            return None;
        }
        self.delay = (self.delay * 2).clamp(FIRST_DELAY, LONGEST_DELAY);
        Some(self.delay)
    }

    fn start_over(&mut self) {
        self.delay = Duration::ZERO;
        self.since = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_a_limit_and_start_over_only_after_a_steady_link() {
        let mut outage = Outage::default();
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let next =
            |outage: &mut Outage, now| outage.next_delay(at(now), Duration::from_secs(900)).map(|it| it.as_secs());
        assert_eq!([0; 7].map(|now| next(&mut outage, now)), [1, 2, 4, 8, 16, 30, 30].map(Some));
        outage.back_since = Some(at(100));
        assert_eq!(next(&mut outage, 105), Some(30));
        outage.back_since = Some(at(200));
        assert_eq!(next(&mut outage, 300), Some(1));
        assert_eq!(next(&mut outage, 1201), None);
    }
}
