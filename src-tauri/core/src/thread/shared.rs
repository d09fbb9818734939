//! What all threads share.

use std::path::PathBuf;
use std::time::Duration;

use crate::Home;
use crate::acp::Pool;
use crate::agents::Agents;
use crate::model::AgentUpdate;
use crate::store::Store;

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
