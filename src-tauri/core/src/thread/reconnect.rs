//! Getting back to a remote agent once the link to it is down. Only the session comes back: no prompt is sent again.

use std::time::Duration;

use tokio::task::AbortHandle;
use tokio::time::Instant;

use super::Threads;
use super::task::Task;
use super::turn::Phase;
use crate::Result;
use crate::acp::{Cause, Exit};
use crate::model::ConnectionStatus;

const FIRST_DELAY: Duration = Duration::from_secs(1);
const LONGEST_DELAY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Outage {
    /// Why the link is down, if it is.
    reason: Option<String>,
    retry: Option<(i64, AbortHandle)>,
    /// The last wait, when the trouble began, and when the link last came back.
    delay: Duration,
    since: Option<Instant>,
    back_since: Option<Instant>,
}

impl Outage {
    pub fn status(&self, is_dialling: bool) -> Option<ConnectionStatus> {
        let (reason, retry_at) = (self.reason.clone()?, self.retry.as_ref().map(|(at, _)| *at));
        Some(if is_dialling || retry_at.is_some() {
            ConnectionStatus::Reconnecting { reason, retry_at }
        } else {
            ConnectionStatus::Failed { reason }
        })
    }

    pub fn stop_waiting(&mut self) {
        self.retry.take().inspect(|(_, wait)| wait.abort());
    }

    pub fn end(&mut self) {
        (self.reason, self.back_since) = (None, Some(Instant::now()));
    }

    pub fn forget(&mut self) {
        self.stop_waiting();
        *self = Self::default();
    }

    /// An attempt has failed for a reason other than the network.
    pub fn give_up(&mut self, reason: &str) {
        self.reason = self.reason.as_ref().map(|_| reason.into());
    }

    /// `None` once the trouble has lasted for `patience`. A link that came back only to drop again is the same trouble.
    fn next_delay(&mut self, now: Instant, patience: Duration) -> Option<Duration> {
        if self.back_since.take().is_some_and(|back| now - back > LONGEST_DELAY) {
            (self.delay, self.since) = (Duration::ZERO, None);
        }
        if now - *self.since.get_or_insert(now) > patience {
            (self.delay, self.since) = (Duration::ZERO, None);
            return None;
        }
        self.delay = (self.delay * 2).clamp(FIRST_DELAY, LONGEST_DELAY);
        Some(self.delay)
    }
}

impl Task {
    /// Tiller tries for as long as it would have kept an unused session open.
    pub fn on_link_down(&mut self, exit: &Exit, agent: &str) {
        let outage = &mut self.link.outage;
        let delay = match exit.cause {
            Cause::OnPurpose | Cause::Ended => return outage.forget(),
            Cause::Refused => None,
            Cause::Lost | Cause::Unreachable => outage.next_delay(Instant::now(), self.services.idle),
        };
        outage.reason = Some(format!("{agent} {}.", exit.how));
        let Some(delay) = delay else { return };
        let wait = self.wait(tokio::time::sleep(delay), |task, ()| {
            if task.link.outage.retry.take().is_some() {
                task.reconnect();
            }
        });
        self.link.outage.retry = Some((crate::now() + delay.as_millis() as i64, wait));
    }

    fn reconnect(&mut self) {
        if matches!(self.phase, Phase::Elsewhere) {
            self.link.outage.forget();
        } else if self.link.outage.reason.is_some() {
            self.open_session();
        }
    }
}

impl Threads {
    pub(crate) async fn agent_reconnect(&self, thread_id: String) -> Result<()> {
        self.thread(&thread_id).await?.apply(Task::reconnect).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_a_limit_and_start_over_only_after_a_steady_link() {
        let (mut outage, start) = (Outage::default(), Instant::now());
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
