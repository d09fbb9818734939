//! What the window asks about an agent, whichever threads use it.

use std::sync::Arc;

use crate::Result;
use crate::acp::{LogLine, Whereabouts};
use crate::thread::Services;

pub struct Connections {
    services: Arc<Services>,
}

impl Connections {
    pub(super) fn new(services: Arc<Services>) -> Self {
        Self { services }
    }

    pub(crate) async fn agent_log(&self, model: String, after: Option<u64>) -> Result<Vec<LogLine>> {
        self.services.pool.log(&model, after.unwrap_or(0)).await
    }

    pub(crate) async fn agent_restart_everywhere(&self, model: String) -> Result<()> {
        self.services.pool.end_all_of(&model);
        Ok(())
    }

    /// It reads only the settings, so that opening a thread does not unlock the keychain.
    pub(crate) async fn agent_whereabouts(&self, model: String) -> Result<Option<Whereabouts>> {
        Ok(self.services.agents.settings_of(&model).and_then(Whereabouts::of))
    }
}
