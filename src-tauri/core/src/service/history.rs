//! Reading a thread, and branching it.

use std::sync::Arc;

use super::branch::branch;
use crate::Result;
use crate::model::{EntryDetail, EntryId, Page, Reading, ThreadSnapshot, ThreadSummary};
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

    pub(crate) async fn thread_open(
        &self,
        thread_id: String,
        composer: Option<String>,
        excerpts: Option<bool>,
    ) -> Result<ThreadSnapshot> {
        let caller = self.services.caller;
        self.services.audience.turn_to(caller.id, &thread_id);
        let composer = caller.composer(composer);
        let thread = self.threads.get(&thread_id).await?;
        let open = || thread.send(|done| Command::Open(composer.clone(), reading(excerpts), done));
        let mut snapshot = open().await?;
        let has_worktree = snapshot.state.summary.branch.is_some();
        if has_worktree && self.threads.follow_branches(&[self.threads.row(&thread_id).await?]).await {
            snapshot = open().await?;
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

    pub async fn thread_page(
        &self,
        thread_id: String,
        from: EntryId,
        count: u32,
        excerpts: Option<bool>,
    ) -> Result<Page> {
        let range = from..from.saturating_add(count.min(MAX_PAGE));
        self.threads.get(&thread_id).await?.send(|done| Command::Page(range, reading(excerpts), done)).await
    }

    pub(crate) async fn thread_prompts(&self, thread_id: String) -> Result<Vec<String>> {
        self.services.store.read(move |db| db.entries().recent_prompts(&db.threads().get(&thread_id)?)).await
    }

    pub async fn entry_detail(&self, thread_id: String, entry_id: EntryId, whole: Option<bool>) -> Result<EntryDetail> {
        let whole = whole.unwrap_or(false);
        let read = self.services.store.read(move |db| {
            let key = db.threads().get(&thread_id)?.key;
            if whole { Ok((db.entries().parts(key, entry_id)?, false)) } else { db.entries().previews(key, entry_id) }
        });
        let (parts, is_cut) = read.await?;
        let mut detail = tokio::task::spawn_blocking(move || EntryDetail::assemble(parts, whole)).await?;
        detail.truncated |= is_cut;
        Ok(detail)
    }

    pub(crate) async fn thread_branch(&self, thread_id: String, entry_id: EntryId) -> Result<ThreadSummary> {
        self.services.store.write(move |db| branch(db, &thread_id, entry_id)).await
    }
}

fn reading(excerpts: Option<bool>) -> Reading {
    if excerpts == Some(true) { Reading::Excerpts } else { Reading::Whole }
}
