//! The running core: what all threads share, and how it starts and stops.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::agents::{AgentList, Agents};
use crate::connection::Pool;
use crate::store::Store;
use crate::thread::{AgentUpdate, LiveThreads};
use crate::{Home, Result};

pub struct Options {
    pub home: Home,
    /// How long an unused session stays open. An agent's process ends with its last session.
    pub idle: Duration,
    /// Called with each batch once it is stored, in order for each thread. It may block: that thread then waits.
    pub on_update: Box<dyn Fn(AgentUpdate) + Send + Sync>,
}

impl Options {
    pub fn new(home: Home, on_update: impl Fn(AgentUpdate) + Send + Sync + 'static) -> Self {
        Self { home, idle: Duration::from_secs(15 * 60), on_update: Box::new(on_update) }
    }
}

pub(crate) struct Services {
    pub home: Home,
    /// The program that is the supervisor and the demo agent.
    pub executable: PathBuf,
    pub idle: Duration,
    pub store: Store,
    pub agents: Agents,
    pub pool: Pool,
    /// The id of the thread that the window last opened.
    pub on_screen: parking_lot::Mutex<Option<String>>,
    pub on_update: Box<dyn Fn(AgentUpdate) + Send + Sync>,
}

/// A cheap handle on the core. Its commands are listed in `api`, and need a tokio runtime.
#[derive(Clone)]
pub struct Tiller {
    pub(crate) services: Arc<Services>,
    pub(crate) live: Arc<LiveThreads>,
}

impl Tiller {
    /// The executable must call [`crate::run_helper`] first thing.
    pub fn open(Options { home, idle, on_update }: Options) -> Result<Self> {
        let executable = crate::helper::program()?;
        let services = Services {
            store: Store::open(&home.database())?,
            agents: Agents::new(home.clone(), executable.clone()),
            pool: Pool::new(executable.clone()),
            on_screen: Default::default(),
            executable,
            home,
            idle,
            on_update,
        };
        Ok(Self { services: Arc::new(services), live: Arc::default() })
    }

    pub async fn agents_list(&self) -> Result<AgentList> {
        Ok(self.services.agents.list().await)
    }

    /// Fails unless `model` could be started now.
    pub async fn check_model(&self, model: &str) -> Result<()> {
        self.services.agents.launch(model).await.map(drop)
    }

    /// Stores what is pending, marks running turns as interrupted, and waits for every agent to end.
    pub async fn quit(&self) {
        self.live.quit().await;
        self.services.pool.end_all().await;
    }
}
