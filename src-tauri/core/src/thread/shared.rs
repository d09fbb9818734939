//! What all threads share, as one caller has it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use super::attention::Notification;
use super::audience::Audience;
use super::board::{Board, Hold};
use crate::acp::Pool;
use crate::agents::Agents;
use crate::client::Setups;
use crate::model::{Entry, EntryId, Workplace};
use crate::store::{Store, ThreadKey, ThreadRow};
use crate::wire::Role;
use crate::{Home, Result};

#[derive(Clone)]
pub(crate) struct Services {
    pub caller: Caller,
    /// With the caller's environment.
    pub agents: Agents,
    /// A `tiller run` has a part of its own.
    pub pool: Pool,
    pub home: Home,
    /// The program that is the supervisor and the demo agent.
    pub executable: PathBuf,
    /// How long an unused session stays open. An agent's process ends with its last session.
    pub idle: Duration,
    pub store: Store,
    pub setups: Arc<Setups>,
    pub audience: Audience,
    pub board: Board,
    pub notifications: UnboundedSender<Notification>,
    pub turn_ends: UnboundedSender<TurnEnd>,
}

/// A turn has been closed and stored.
pub(crate) struct TurnEnd {
    pub thread_id: String,
    /// Those of the caller that the thread works for.
    pub services: Arc<Services>,
    pub began_by: Role,
    /// It keeps the service from ending before what follows the turn has begun.
    pub hold: Hold,
}

/// One connection of a client.
#[derive(Clone, Copy)]
pub(crate) struct Caller {
    pub id: u64,
    pub role: Role,
    /// It descends from an agent, so its word is not the user's.
    pub is_agents: bool,
    /// It is in another container or namespace than the service.
    pub is_apart: bool,
}

impl Caller {
    pub fn new(role: Role) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self { id: COUNT.fetch_add(1, Ordering::Relaxed), role, is_agents: false, is_apart: false }
    }

    /// A client that does not name its composer has one for each connection.
    pub fn composer(self, name: Option<String>) -> String {
        name.unwrap_or_else(|| format!("connection {}", self.id))
    }
}

impl Services {
    /// Whether an agent that was started for one of them would do for the other.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let is_shared = self.caller.role != Role::Run && other.caller.role != Role::Run;
        self.caller.id == other.caller.id
            || (is_shared && self.agents.given_environment() == other.agents.given_environment())
    }
}

/// Which thread a part belongs to, and where that thread works.
#[derive(Clone)]
pub(super) struct Seat {
    pub services: Arc<Services>,
    pub id: String,
    pub key: ThreadKey,
    /// The project, or the thread's worktree. A real path.
    pub folder: PathBuf,
    pub workplace: Workplace,
}

impl Seat {
    pub fn new(services: Arc<Services>, row: &ThreadRow) -> Self {
        Self { services, id: row.id.clone(), key: row.key, folder: PathBuf::from(&row.cwd), workplace: row.workplace() }
    }

    pub async fn stored_entries(&self, range: Range<EntryId>) -> Result<Vec<Entry>> {
        let key = self.key;
        self.services.store.read(move |db| db.entries().range(key, range)).await
    }
}
