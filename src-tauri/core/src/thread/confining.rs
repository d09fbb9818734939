//! Whether a thread's work is in the sandbox, and starting it there.

use std::collections::BTreeSet;
use std::sync::Arc;

use tokio::task::spawn_blocking;

use super::shared::Services;
use crate::Result;
use crate::agents::Launch;
use crate::approval::Rules;
use crate::client::sandbox::{Sandbox, bubblewrap, not_here};
use crate::client::{Surroundings, set_aside_new};
use crate::model::{Notice, NoticeLevel, SandboxState, Workplace};
use crate::store::ThreadRow;

#[derive(Clone)]
pub(crate) struct Confining {
    services: Arc<Services>,
    workplace: Workplace,
    model: String,
}

impl Confining {
    pub fn new(services: Arc<Services>, workplace: Workplace, model: &str) -> Self {
        Self { services, workplace, model: model.into() }
    }

    pub fn of(services: &Arc<Services>, row: &ThreadRow) -> Self {
        Self::new(services.clone(), row.workplace(), row.record.model.as_deref().unwrap_or_default())
    }

    pub fn is_on(&self) -> bool {
        self.workplace.sandboxed || self.is_by_agent()
    }

    pub async fn state(&self) -> Result<Option<SandboxState>> {
        if !self.is_on() {
            return Ok(None);
        }
        let agents = &self.services.agents;
        let environment = agents.environment().await.clone();
        let problem = if agents.is_on_another_machine(&self.model) {
            Some(not_here("This agent"))
        } else {
            spawn_blocking(move || bubblewrap(&environment)).await?.err()
        };
        Ok(Some(SandboxState { by_agent: self.is_by_agent(), problem: problem.map(|error| error.to_string()) }))
    }

    /// How to reach the thread's agent. It fails rather than lead outside a sandbox that is on.
    pub async fn launch(&self) -> Result<Launch> {
        let launch = self.services.agents.launch(&self.model).await?.with_added_folders(&self.workplace.added_folders);
        let Some(sandbox) = self.sandbox().await? else { return Ok(launch) };
        spawn_blocking(move || sandbox.confine(launch)).await?
    }

    /// For the project's setup and check, which run what the agent can edit.
    pub async fn for_project_command(&self) -> Result<Surroundings> {
        let plan = match self.sandbox().await? {
            Some(sandbox) => Some(spawn_blocking(move || sandbox.for_commands()).await??),
            None => None,
        };
        let mut surroundings = Surroundings::new(self.services.agents.environment().await.clone(), plan);
        surroundings.environment.insert("TILLER_PROJECT".into(), self.workplace.project.clone().into());
        Ok(surroundings)
    }

    async fn sandbox(&self) -> Result<Option<Sandbox>> {
        if !self.is_on() {
            return Ok(None);
        }
        let Services { agents, store, home, .. } = &*self.services;
        let rules = Rules::new(&store.read(|db| db.rules().list()).await?, &self.workplace.project);
        let environment = agents.environment().await.clone();
        Ok(Some(Sandbox { home: home.clone(), workplace: self.workplace.clone(), environment, rules }))
    }

    fn is_by_agent(&self) -> bool {
        self.model.starts_with("acp:")
            && self.services.agents.settings_of(&self.model).is_some_and(|agent| agent.sandbox)
    }
}

/// Sets aside the protected paths that are not `known`, and says so.
pub(crate) async fn sweep(workplace: Workplace, known: BTreeSet<String>) -> Vec<Notice> {
    spawn_blocking(move || set_aside_new(&workplace, &known))
        .await
        .unwrap_or_else(|error| vec![Notice::new(NoticeLevel::Error, crate::Error::from(error).to_string())])
}
