//! What follows the end of a turn: fetching its branch, noting its lines for blame, and the check.

use tokio::sync::mpsc::UnboundedReceiver;

use super::check::{CheckRuns, Checks, Rounds};
use super::repository::{fetch_branch, may_have_grown};
use crate::Result;
use crate::changes::note_authorship;
use crate::model::{Notice, NoticeLevel, Outcome, ThreadState, Turn};
use crate::thread::{Threads, TurnEnd};
use crate::wire::Role;

#[derive(Clone)]
pub(super) struct Aftermath {
    threads: Threads,
    runs: CheckRuns,
    rounds: Rounds,
}

impl Aftermath {
    pub fn new(threads: Threads, runs: CheckRuns) -> Self {
        Self { threads, runs, rounds: Rounds::default() }
    }

    pub async fn follow(self, mut ends: UnboundedReceiver<TurnEnd>) {
        while let Some(end) = ends.recv().await {
            let own = self.clone();
            tokio::spawn(async move {
                if let Err(error) = own.follow_one(&end).await {
                    tracing::warn!(%error, "what follows a turn was not done");
                }
                drop(end.hold);
            });
        }
    }

    async fn follow_one(&self, TurnEnd { thread_id, services, began_by, .. }: &TurnEnd) -> Result<()> {
        let threads = self.threads.for_caller(services.clone());
        let thread = threads.row(thread_id).await?;
        if may_have_grown(&thread)
            && let Err(error) = fetch_branch(services, &thread).await
        {
            threads.add_notice(thread_id, Notice::new(NoticeLevel::Warning, error.to_string())).await?;
        }
        let noted = note_authorship(&services.store, &services.home, thread.project.clone());
        // Nothing that a `tiller run` begins may outlive it.
        if *began_by == Role::Run {
            return noted.await;
        }
        let checks = Checks::new(services.clone(), threads.clone(), self.runs.clone());
        let check = async {
            self.rounds.follow_turn(services, &threads, &checks, thread.clone()).await?;
            if thread.race.is_some()
                && thread.branch.is_some()
                && has_finished(&threads.snapshot(thread_id).await?.state)
            {
                checks.verdict(thread).await?;
            }
            Ok(())
        };
        let (noted, checked) = tokio::join!(noted, check);
        noted.and(checked)
    }
}

/// It has come to its end by itself, well or not, and no message is about to follow.
fn has_finished(ThreadState { turn, queue, held, summary, .. }: &ThreadState) -> bool {
    let Turn::Idle { outcome: Some(outcome) } = turn else { return false };
    let was_stopped = matches!(outcome, Outcome::Ended { stop_reason } if stop_reason == "cancelled");
    queue.len() == held.len() && !was_stopped && !summary.archived
}
