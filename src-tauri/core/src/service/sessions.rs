//! A thread's session at its agent: its options, its process, and the sessions that the agent has stored.

use std::sync::Arc;

use super::pictures::forget_picture;
use super::shells::OpenShells;
use crate::Result;
use crate::acp::{AgentSessions, Connection, StoredSessions, offer_of};
use crate::model::{Binding, OptionValue};
use crate::thread::{AgentInstruction, Command, Import, Instruction, Services, Threads};

pub struct Sessions {
    services: Arc<Services>,
    threads: Threads,
    shells: OpenShells,
}

impl Sessions {
    pub(super) fn new(services: Arc<Services>, threads: Threads, shells: OpenShells) -> Self {
        Self { services, threads, shells }
    }

    pub(crate) async fn agent_set_option(&self, thread_id: String, id: String, value: OptionValue) -> Result<()> {
        let thread = self.threads.get(&thread_id).await?;
        let change = match thread.send(|done| Command::SetOption { id: id.clone(), value: value.clone(), done }).await?
        {
            Some(answer) => Some(answer.await.map_err(|error| error.failure("The agent"))?),
            None => None,
        };
        thread.instruct(Instruction::KeepChoice { id, value, change }).await
    }

    pub(crate) async fn agent_restore(&self, thread_id: String) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::Agent(AgentInstruction::RestoreSession)).await
    }

    pub(crate) async fn agent_reconnect(&self, thread_id: String) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::Agent(AgentInstruction::Reconnect)).await
    }

    pub(crate) async fn agent_restart(&self, thread_id: String) -> Result<()> {
        self.processes(&thread_id).await?.iter().for_each(|connection| connection.end());
        Ok(())
    }

    pub async fn agent_stderr(&self, thread_id: String) -> Result<String> {
        Ok(self.processes(&thread_id).await?.last().map(|connection| connection.log.tail()).unwrap_or_default())
    }

    pub(crate) async fn agent_sessions(&self, thread_id: String, cursor: Option<String>) -> Result<AgentSessions> {
        let connection = self.threads.agent_of(&thread_id).await?;
        let model = connection.launch.model.clone();
        let cwd = self.threads.row(&thread_id).await?.cwd;
        let mut page = StoredSessions::of(connection, &cwd).list(cursor).await?;
        let threads = self.services.store.read(move |db| db.threads().by_session(&model, &cwd)).await?;
        page.sessions.iter_mut().for_each(|session| session.thread_id = threads.get(&session.id).cloned());
        Ok(page)
    }

    pub(crate) async fn thread_import(
        &self,
        thread_id: String,
        session_id: String,
        title: Option<String>,
    ) -> Result<()> {
        let connection = self.threads.agent_of(&thread_id).await?;
        let stored = StoredSessions::of(connection.clone(), &self.threads.row(&thread_id).await?.cwd);
        let updates = stored.replay(&session_id).await?;
        let model = connection.launch.model.clone();
        let binding = Binding {
            model,
            session_id,
            cwd: stored.folder().into(),
            unaware_from: None,
            answered: true,
            has_moved: false,
        };
        let import =
            Import { updates, binding, title, agent: connection.launch.title.clone(), offer: offer_of(&connection) };
        self.threads.instruct(&thread_id, Instruction::Import(Box::new(import))).await
    }

    pub async fn thread_delete(&self, thread_id: String, at_agent: Option<bool>) -> Result<()> {
        if at_agent == Some(true) {
            let row = self.threads.row(&thread_id).await?;
            let model = row.record.model;
            if let Some(binding) = row.record.memory.binding.filter(|binding| Some(&binding.model) == model.as_ref()) {
                StoredSessions::of(self.threads.agent_of(&thread_id).await?, &row.cwd)
                    .delete(binding.session_id)
                    .await?;
            }
        }
        self.threads.get(&thread_id).await?.send(Command::Delete).await?;
        forget_picture(&self.services.home).await;
        self.shells.end(Some(&thread_id)).await;
        if let Err(error) = self.services.store.give_room_back().await {
            tracing::warn!(%error, "a deleted thread's room is kept for later ones");
        }
        Ok(())
    }

    async fn processes(&self, thread_id: &str) -> Result<Vec<Arc<Connection>>> {
        let row = self.threads.row(thread_id).await?;
        Ok(self.services.pool.running(&row.record.model.unwrap_or_default(), row.cwd.as_ref()))
    }
}
