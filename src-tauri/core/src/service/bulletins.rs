//! What a window learns from other Tiller processes: their threads, and that the user launched it again.
//!
//! All of it comes through the database, where a look costs two indexed reads.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::search::Search;
use crate::model::{Activity, ThreadSummary};
use crate::os::FileLock;
use crate::store::ThreadRow;
use crate::thread::{Services, Threads};
use crate::{Home, Result, new_id};

const LOOK_EVERY: Duration = Duration::from_millis(300);
const SUMMONS: &str = "summons";

/// The payload of the `news` event. A thread that has a task here tells of itself in `agent-update`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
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
    /// The thread to show, if the launch named a folder.
    thread_id: Option<String>,
}

/// The right to be this home's one window, until it is dropped or the process dies.
pub struct WindowClaim {
    _lock: FileLock,
}

impl WindowClaim {
    /// `None` if another process has the window.
    pub fn take(home: &Home) -> Result<Option<Self>> {
        Ok(FileLock::try_take(&home.locks().join("window"))?.map(|_lock| Self { _lock }))
    }
}

struct Seen {
    number: i64,
    summons: Summons,
    /// Threads that other processes are driving. One that is killed writes nothing, so these are looked at each time.
    driven: Vec<String>,
}

struct Reading {
    number: i64,
    summons: Summons,
    changed: Vec<String>,
    /// By id, each with whether lists show it. `None` for one that was deleted.
    threads: Vec<(String, Option<(ThreadRow, bool)>)>,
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

    /// Asks the window of another process to come forward.
    pub async fn summon_window(&self, thread_id: Option<String>) -> Result<()> {
        self.services.store.write(move |db| db.preferences().set(SUMMONS, &Summons { id: new_id(), thread_id })).await
    }

    /// Tells of all that changes once this has returned, and keeps the search index up while no turn runs.
    pub async fn watch(&self, tell: impl Fn(Bulletin) + Send + 'static) -> Result<()> {
        let read = self.services.store.read(|db| {
            Ok(Seen {
                number: db.bulletins().latest()?,
                summons: db.preferences().get(SUMMONS)?,
                driven: db.threads().with_open_turns()?,
            })
        });
        let mut seen = read.await?;
        let bulletins = self.clone();
        tokio::spawn(async move {
            let mut indexed_to = None;
            let mut is_failing = false;
            loop {
                tokio::time::sleep(LOOK_EVERY).await;
                let number = seen.number;
                match bulletins.look(&mut seen).await {
                    Ok(bulletin) if bulletin == Bulletin::default() => {}
                    Ok(bulletin) => tell(bulletin),
                    Err(_) if is_failing => {}
                    Err(error) => {
                        tracing::warn!(%error, "other processes' threads could not be followed");
                        is_failing = true;
                    }
                }
                if seen.number != number {
                    indexed_to = Some(i64::MIN);
                }
                if let Some(after) = indexed_to
                    && seen.driven.is_empty()
                    && !bulletins.threads.is_working().await
                {
                    // A search tries again, and logs why it fails.
                    indexed_to = bulletins.search.index_some(after).await.unwrap_or_default();
                }
            }
        });
        Ok(())
    }

    async fn look(&self, seen: &mut Seen) -> Result<Bulletin> {
        let since = seen.number;
        let driven = seen.driven.clone();
        let read = self.services.store.read(move |db| {
            let changed = db.bulletins().threads_since(since)?;
            let mut threads = Vec::new();
            for id in changed.iter().chain(driven.iter().filter(|id| !changed.contains(id))) {
                threads.push((id.clone(), db.threads().find(id)?));
            }
            let number = if changed.is_empty() { since } else { db.bulletins().latest()? };
            Ok(Reading { number, summons: db.preferences().get(SUMMONS)?, changed, threads })
        });
        let Reading { number, summons, changed, threads } = read.await?;
        let mut bulletin = Bulletin::default();
        let mut rows = Vec::new();
        for (id, thread) in threads {
            match thread {
                Some((row, true)) => rows.push(row),
                Some((_, false)) => {}
                None => bulletin.deleted.push(id),
            }
        }
        let mut driven = Vec::new();
        if !rows.is_empty() {
            for summary in self.threads.follow(&rows).await? {
                let is_driven = summary.activity == Activity::Working;
                driven.extend(is_driven.then(|| summary.id.clone()));
                if !is_driven || changed.contains(&summary.id) {
                    bulletin.threads.push(summary);
                }
            }
        }
        bulletin.summons = (summons != seen.summons).then(|| summons.clone());
        *seen = Seen { number, summons, driven };
        Ok(bulletin)
    }
}
