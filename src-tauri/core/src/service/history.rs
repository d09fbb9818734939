//! Reading a thread, and branching it.

use std::sync::Arc;

use super::branch::branch;
use crate::Result;
use crate::model::{EntryDetail, EntryId, Page, ThreadSnapshot, ThreadSummary};
use crate::thread::{Command, Services, Threads};
use crate::wire::Role;

const MAX_PAGE: u32 = 1000;

pub struct History {
    services: Arc<Services>,
    threads: Threads,
}

impl History {
    pub(super) fn new(services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads }
    }

    pub(crate) async fn thread_open(&self, thread_id: String, composer: Option<String>) -> Result<ThreadSnapshot> {
        let caller = self.services.caller;
        self.services.audience.turn_to(caller.id, &thread_id);
        let composer = caller.composer(composer);
        let mut snapshot = self.threads.get(&thread_id).await?.send(|done| Command::Open(composer, done)).await?;
        let has_worktree = snapshot.state.summary.branch.is_some();
        if has_worktree && self.threads.follow_branches(&[self.threads.row(&thread_id).await?]).await {
            snapshot = self.threads.snapshot(&thread_id).await?;
        }
        // A browser keeps its own place. The thread can be read even where this cannot be written.
        if caller.role != Role::Browser
            && let Err(error) = self.services.store.write(move |db| db.threads().set_last_opened(&thread_id)).await
        {
            tracing::warn!(%error, "the open thread was not recorded");
        }
        Ok(snapshot)
    }

    pub(crate) async fn thread_follow(&self, thread_id: String, from: Option<EntryId>) -> Result<ThreadSnapshot> {
        // A window goes on showing the thread that it has opened.
        if self.services.caller.role != Role::Window {
            self.services.audience.turn_to(self.services.caller.id, &thread_id);
        }
        self.threads.get(&thread_id).await?.send(|done| Command::Follow(from, done)).await
    }

    pub async fn thread_page(&self, thread_id: String, from: EntryId, count: u32) -> Result<Page> {
        let range = from..from.saturating_add(count.min(MAX_PAGE));
        self.threads.get(&thread_id).await?.send(|done| Command::Page(range, done)).await
    }

    pub(crate) async fn thread_prompts(&self, thread_id: String) -> Result<Vec<String>> {
        self.services.store.read(move |db| db.entries().recent_prompts(&db.threads().get(&thread_id)?)).await
    }

    pub async fn entry_detail(&self, thread_id: String, entry_id: EntryId, whole: Option<bool>) -> Result<EntryDetail> {
        let parts = self.services.store.read(move |db| db.entries().parts(db.threads().get(&thread_id)?.key, entry_id));
        let parts = parts.await?;
        Ok(tokio::task::spawn_blocking(move || EntryDetail::assemble(parts, whole.unwrap_or(false))).await?)
    }

    pub(crate) async fn thread_branch(&self, thread_id: String, entry_id: EntryId) -> Result<ThreadSummary> {
        self.services.store.write(move |db| branch(db, &thread_id, entry_id)).await
    }
}
