//! How each thread of a race stands.

use std::sync::Arc;

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::kept::Kept;
use crate::Result;
use crate::model::{Body, Entry, ThreadSnapshot, ThreadSummary, Turn, ending};
use crate::service::check::{CheckResult, CheckStatus, Checks};
use crate::store::ThreadRow;
use crate::thread::{Services, Threads};

const CLOSING_BYTES: usize = 8 << 10;

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Race {
    pub title: String,
    pub contenders: Vec<Contender>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Contender {
    pub thread: ThreadSummary,
    /// Here an idle turn's outcome outlasts the service. It is null for a turn that was interrupted, or none.
    pub turn: Turn,
    /// It has been sent a message.
    pub has_begun: bool,
    pub is_setting_up: bool,
    pub is_sandboxed: bool,
    /// The title of its oldest open question.
    pub question: Option<String>,
    /// The length of its closed turns.
    pub worked_ms: i64,
    /// The last thing that its agent has said since the last message, or the end of that.
    pub closing: Option<String>,
    pub check: CheckStatus,
    pub is_kept: bool,
}

pub(crate) struct Standings {
    services: Arc<Services>,
    threads: Threads,
    checks: Checks,
    kept: Kept,
}

impl Standings {
    pub(in crate::service) fn new(services: Arc<Services>, threads: Threads, checks: Checks, kept: Kept) -> Self {
        Self { services, threads, checks, kept }
    }

    pub async fn race_status(&self, race_id: String) -> Result<Race> {
        let threads = self.services.store.read(move |db| db.races().threads(&race_id)).await?;
        let title = threads.iter().find_map(|(row, _)| Some(row.race.clone()?.title)).unwrap_or_default();
        let contenders = try_join_all(threads.into_iter().map(|(row, is_kept)| self.contender(row, is_kept))).await?;
        Ok(Race { title, contenders })
    }

    pub async fn race_check(&self, thread_id: String) -> Result<Option<CheckResult>> {
        let thread = self.threads.row(&thread_id).await?;
        if thread.archived { Ok(None) } else { self.checks.verdict(thread).await }
    }

    async fn contender(&self, row: ThreadRow, was_kept: bool) -> Result<Contender> {
        let is_kept = was_kept && !self.kept.is_undone(&row).await?;
        let ThreadRow { id, cwd, .. } = row;
        // It closes a turn that a crash left open, so the row is read again after it.
        let ThreadSnapshot { state, entries, .. } = self.threads.snapshot(&id).await?;
        let memory = self.threads.row(&id).await?.record.memory;
        let is_idle = matches!(state.turn, Turn::Idle { .. });
        Ok(Contender {
            has_begun: memory.turns > 0 || entries.iter().any(|entry| entry.body.is_prompt()),
            turn: if is_idle { Turn::Idle { outcome: memory.effort.last_outcome } } else { state.turn },
            is_setting_up: self.services.setups.running_in(cwd.as_ref()).is_some(),
            is_sandboxed: state.sandbox.is_some_and(|sandbox| sandbox.problem.is_none()),
            question: state.decisions.first().map(|decision| decision.headline()),
            worked_ms: memory.effort.worked_ms,
            closing: closing(&entries),
            check: self.checks.check_status(id).await?,
            thread: state.summary,
            is_kept,
        })
    }
}

fn closing(entries: &[Entry]) -> Option<String> {
    entries.iter().rev().take_while(|entry| !entry.body.is_prompt()).find_map(|entry| match &entry.body {
        Body::Agent { text, .. } if !text.trim().is_empty() => Some(ending(text, CLOSING_BYTES)),
        _ => None,
    })
}
