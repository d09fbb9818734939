//! The check after a turn, and sending the agent back until it passes.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::checks::Checks;
use super::run::CheckOutcome;
use crate::Result;
use crate::model::{EntryId, Notice, NoticeLevel, Outcome, ThreadState, Turn, ending, plural};
use crate::store::ThreadRow;
use crate::thread::{Services, Threads};

const KEPT_IN_THREAD_BYTES: usize = 16 << 10;

/// By thread: the last failure that was sent back.
#[derive(Clone, Default)]
pub(in crate::service) struct Rounds(Arc<Mutex<HashMap<String, Round>>>);

#[derive(Clone, Copy)]
struct Round {
    /// Counted from 1.
    number: u32,
    prompt: EntryId,
}

impl Rounds {
    pub async fn follow_turn(
        &self,
        services: &Services,
        threads: &Threads,
        checks: &Checks,
        thread: ThreadRow,
    ) -> Result<()> {
        let settings = checks.settings(&thread.project).await?;
        if !settings.after_turns {
            return Ok(());
        }
        let key = thread.key;
        let last_turn = || services.store.read(move |db| db.review().last_turn(key));
        let Some((prompt, has_changes)) = last_turn().await? else { return Ok(()) };
        let used =
            self.0.lock().remove(&thread.id).filter(|round| round.prompt == prompt).map_or(0, |round| round.number);
        let say = |level, text: String| threads.add_notice(&thread.id, Notice::new(level, text));
        if !has_ended_well(&threads.snapshot(&thread.id).await?.state) {
            return Ok(());
        }
        if !has_changes {
            let stuck = "The agent changed no file, so the check would still fail. It is not sent back again.";
            return if used > 0 { say(NoticeLevel::Warning, stuck.into()).await } else { Ok(()) };
        }
        let result = match async { checks.restart(thread.clone()).await?.result().await }.await {
            Ok(result) => result,
            Err(error) => return say(NoticeLevel::Warning, error.to_string()).await,
        };
        // The user has gone on, and the next turn gets a check of its own.
        let state = threads.snapshot(&thread.id).await?.state;
        if !has_ended_well(&state) || last_turn().await?.is_none_or(|(latest, _)| latest != prompt) {
            return Ok(());
        }
        // They may have turned it off while it ran.
        let settings = checks.settings(&thread.project).await?;
        let allowed = if settings.after_turns { settings.rounds } else { 0 };
        match result.outcome {
            CheckOutcome::Stopped => Ok(()),
            CheckOutcome::Passed => say(NoticeLevel::Info, format!("{}.", result.sentence())).await,
            CheckOutcome::Failed if used < allowed => {
                let number = used + 1;
                let sent =
                    checks.send(thread.clone(), result, &format!(" This is round {number} of {allowed}.")).await?;
                self.0.lock().insert(thread.id, Round { number, prompt: sent.total });
                Ok(())
            }
            CheckOutcome::Failed => {
                let after = if used > 0 {
                    format!(", after {} of fixing", plural(used as usize, "round"))
                } else {
                    String::new()
                };
                let notice = Notice::new(NoticeLevel::Error, format!("{}{after}.", result.sentence()));
                threads.add_notice(&thread.id, notice.with_detail(ending(&result.output, KEPT_IN_THREAD_BYTES))).await
            }
        }
    }
}

/// Not stopped, not failed, and with no message about to follow.
fn has_ended_well(ThreadState { turn, queue, held, .. }: &ThreadState) -> bool {
    queue.len() == held.len()
        && matches!(turn, Turn::Idle { outcome: Some(Outcome::Ended { stop_reason }) } if stop_reason != "cancelled")
}
