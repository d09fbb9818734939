//! Keeping one thread of a race, and putting the others away.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;

use super::kept::Kept;
use crate::repo::Preview;
use crate::service::check::Checks;
use crate::service::worktrees::Worktrees;
use crate::store::ThreadRow;
use crate::thread::{Instruction, Services, Threads};
use crate::{Error, Result};

/// An agent that has not honoured a cancel by then is ended.
const TIME_TO_STOP: Duration = Duration::from_secs(3);

pub(crate) struct Verdict {
    services: Arc<Services>,
    threads: Threads,
    worktrees: Worktrees,
    checks: Checks,
    kept: Kept,
}

impl Verdict {
    pub(in crate::service) fn new(
        services: Arc<Services>,
        threads: Threads,
        worktrees: Worktrees,
        checks: Checks,
        kept: Kept,
    ) -> Self {
        Self { services, threads, worktrees, checks, kept }
    }

    pub async fn race_keep(
        &self,
        thread_id: String,
        to: Option<String>,
        files: Option<Vec<String>>,
    ) -> Result<Preview> {
        let thread = self.threads.row(&thread_id).await?;
        let ThreadRow { key, race, pinned, branch, .. } = thread.clone();
        let race = race.ok_or_else(|| Error::Usage("That thread is in no race.".into()))?;
        branch.ok_or_else(|| Error::Usage("That thread's worktree was removed, so it has nothing to keep.".into()))?;
        self.threads.check_at_rest(&[thread])?;
        if let Some(other) = self.kept_in(&race.id).await?.filter(|other| other.key != key) {
            self.kept.undo(&other).await?;
        }
        let preview = self.worktrees.worktree_preview(thread_id.clone()).await?;
        self.worktrees.worktree_apply(thread_id.clone(), to.unwrap_or_else(|| preview.to.clone()), files).await?;
        let all = self.services.store.write(move |db| {
            db.races().keep(&race.id, Some(key))?;
            db.races().threads(&race.id)
        });
        let others: Vec<_> = all.await?.into_iter().filter(|(_, is_kept)| !is_kept).map(|(row, _)| row).collect();
        if !pinned {
            self.threads.thread_set_archived(thread_id, false).await?;
        }
        join_all(others.into_iter().map(|row| self.put_away(row))).await.into_iter().collect::<Result<()>>()?;
        Ok(preview)
    }

    pub async fn race_undo(&self, race_id: String) -> Result<()> {
        let kept =
            self.kept_in(&race_id).await?.ok_or_else(|| Error::Usage("No thread of this race is kept.".into()))?;
        self.kept.undo(&kept).await?;
        let all = self
            .services
            .store
            .write(move |db| db.races().keep(&race_id, None).and_then(|()| db.races().threads(&race_id)));
        for (row, _) in all.await?.into_iter().filter(|(row, _)| row.archived) {
            self.threads.thread_set_archived(row.id, false).await?;
        }
        Ok(())
    }

    async fn kept_in(&self, race_id: &str) -> Result<Option<ThreadRow>> {
        let race_id = race_id.to_owned();
        let all = self.services.store.read(move |db| db.races().threads(&race_id)).await?;
        Ok(all.into_iter().find_map(|(row, is_kept)| is_kept.then_some(row)))
    }

    /// Its worktree stays as it is.
    async fn put_away(&self, ThreadRow { id, cwd, .. }: ThreadRow) -> Result<()> {
        self.threads.thread_set_archived(id.clone(), true).await?;
        self.threads.instruct(&id, Instruction::Stop { seen: None }).await?;
        self.services.setups.end_in(cwd.as_ref()).await;
        self.checks.check_stop(id.clone()).await?;
        let stopped = async {
            while self.services.board.has_turn(&id) {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        tokio::time::timeout(TIME_TO_STOP, stopped).await.ok();
        self.threads.thread_interrupt(id.clone()).await?;
        self.threads.thread_mark_read(id).await
    }
}
