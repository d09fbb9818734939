//! Tells clients of the threads that change with no `agent-update`: those that are branched, moved or deleted.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::search::Search;
use crate::model::ThreadSummary;
use crate::thread::{Services, Threads};
use crate::wire::{Event, Role};
use crate::{Result, new_id};

/// Writes gather for this long, since a turn makes many.
const PAUSE: Duration = Duration::from_millis(300);

/// The payload of the `news` event. A thread that has a task tells of itself in `agent-update`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Bulletin {
    pub threads: Vec<ThreadSummary>,
    /// The ids of threads that were deleted.
    pub deleted: Vec<String>,
    /// Tiller was launched again.
    pub summons: Option<Summons>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Summons {
    id: String,
    /// The thread to show, if the launch named one or a folder.
    thread_id: Option<String>,
}

#[derive(Clone)]
pub struct Bulletins {
    services: Arc<Services>,
    threads: Threads,
    search: Search,
}

impl Bulletins {
    pub(super) fn new(services: Arc<Services>, threads: Threads, search: Search) -> Self {
        Self { services, threads, search }
    }

    pub async fn window_summon(&self, thread_id: Option<String>) -> Result<()> {
        if let Some(id) = thread_id.clone() {
            self.services.store.write(move |db| db.threads().set_last_opened(&id)).await?;
        }
        let bulletin = Bulletin { summons: Some(Summons { id: new_id(), thread_id }), ..Bulletin::default() };
        self.services.audience.tell(Event::NEWS, &bulletin, |role| role == Role::Window);
        Ok(())
    }

    /// Tells of all that changes once this has returned, and keeps the search index up while no turn runs.
    pub async fn begin(self) -> Result<()> {
        let mut told = self.services.store.read(|db| db.bulletins().latest()).await?;
        tokio::spawn(async move {
            let mut indexed_to = Some(i64::MIN);
            loop {
                let is_working = self.threads.is_working().await;
                if indexed_to.is_none() || is_working || !self.services.audience.has_viewer() {
                    self.services.store.written().await;
                }
                tokio::time::sleep(PAUSE).await;
                match self.tell_since(told).await {
                    Ok(latest) if std::mem::replace(&mut told, latest) != latest => indexed_to = Some(i64::MIN),
                    Ok(_) => {}
                    Err(error) => tracing::warn!(%error, "changed threads were not told of"),
                }
                if let Some(after) = indexed_to
                    && self.services.audience.has_viewer()
                    && !self.threads.is_working().await
                {
                    // A search tries again, and logs why it fails.
                    indexed_to = self.search.index_some(after).await.unwrap_or_default();
                }
            }
        });
        Ok(())
    }

    /// Returns the number of the latest change.
    async fn tell_since(&self, told: i64) -> Result<i64> {
        let read = self.services.store.read(move |db| {
            let (mut listed, mut deleted) = (Vec::new(), Vec::new());
            for id in db.bulletins().threads_since(told)? {
                match db.threads().find(&id)? {
                    Some((row, is_listed)) => listed.extend(is_listed.then_some(row)),
                    None => deleted.push(id),
                }
            }
            Ok((db.bulletins().latest()?, listed, deleted))
        });
        let (latest, listed, deleted) = read.await?;
        let bulletin = Bulletin { threads: self.threads.follow(&listed).await?, deleted, summons: None };
        if bulletin != Bulletin::default() {
            self.services.audience.tell(Event::NEWS, &bulletin, Role::is_viewer);
        }
        Ok(latest)
    }
}
