//! What all threads share.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::acp::Pool;
use crate::agents::Agents;
use crate::client::Setups;
use crate::model::{AgentUpdate, Entry, EntryId};
use crate::store::{Store, ThreadKey, ThreadRow};
use crate::{Home, Result};

pub(crate) struct Services {
    pub home: Home,
    /// The program that is the supervisor and the demo agent.
    pub executable: PathBuf,
    pub idle: Duration,
    pub store: Store,
    pub agents: Agents,
    pub pool: Pool,
    pub setups: Setups,
    /// The id of the thread that the window last opened.
    pub on_screen: parking_lot::Mutex<Option<String>>,
    pub on_update: Box<dyn Fn(AgentUpdate) + Send + Sync>,
}

/// Which thread a part belongs to, and where that thread works.
#[derive(Clone)]
pub(super) struct Seat {
    pub services: Arc<Services>,
    pub id: String,
    pub key: ThreadKey,
    /// The project, or the thread's worktree. A real path.
    pub folder: PathBuf,
}

impl Seat {
    pub fn new(services: Arc<Services>, row: &ThreadRow) -> Self {
        Self { services, id: row.id.clone(), key: row.key, folder: PathBuf::from(&row.cwd) }
    }

    pub async fn stored_entries(&self, range: Range<EntryId>) -> Result<Vec<Entry>> {
        let key = self.key;
        self.services.store.read(move |db| db.entries().range(key, range)).await
    }
}
