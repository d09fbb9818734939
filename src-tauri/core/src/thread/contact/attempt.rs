//! One try at getting a thread its session: the stored one if possible, else a new one. It runs outside the loop.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::replay::LateReplay;
use crate::Result;
use crate::acp::{AgentError, Asides, Connection, Opening, Origin, session_may_have_expired};
use crate::model::{Binding, OptionValue, SessionOption};
use crate::thread::confining::Confining;
use crate::thread::shared::{Seat, Services};

/// How far back a late replay is recognised.
const REPLAY_ENTRIES: u32 = 200;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Continue,
    /// The user wants the lost session back, and no substitute.
    Recover,
}

pub(super) struct Attempt {
    pub seat: Seat,
    pub asides: Asides,
    pub purpose: Purpose,
    pub model: String,
    pub binding: Option<Binding>,
    /// The agent died while restoring this session, and would only die again.
    pub fatal_session: Option<String>,
    pub choices: BTreeMap<String, OptionValue>,
    /// As the thread last knew them.
    pub options: Vec<SessionOption>,
    /// How many entries the thread has.
    pub total: u32,
}

pub(crate) struct Success {
    pub(super) opening: Opening,
    pub(super) late_replay: Option<LateReplay>,
}

pub(crate) struct Failure {
    pub(super) error: AgentError,
    pub(super) agent: String,
    /// The id of the session that was being restored.
    pub(super) while_restoring: Option<String>,
    pub(super) connection: Option<Arc<Connection>>,
}

impl Failure {
    pub(super) fn new(error: impl Into<AgentError>, agent: &str) -> Self {
        Self { error: error.into(), agent: agent.into(), while_restoring: None, connection: None }
    }
}

impl Success {
    /// For when the user set an option while the agent was starting.
    pub(super) async fn configure(mut self, choices: BTreeMap<String, OptionValue>) -> Result<Self, Failure> {
        let agent = self.opening.connection().launch.title.clone();
        self.opening.configure(choices).await.map_err(|error| Failure::new(error, &agent))?;
        Ok(self)
    }
}

impl Attempt {
    pub async fn run(self) -> Result<Success, Failure> {
        let Services { agents, pool, .. } = &*self.seat.services;
        let folder = &self.seat.folder;
        let confining = Confining::new(self.seat.services.clone(), self.seat.workplace.clone(), &self.model);
        let launch = confining.launch().await.map_err(|error| Failure::new(error, &self.model))?;
        let agent = launch.title.clone();
        let connection = pool.connect(launch, folder).await.map_err(|error| Failure::new(error, &agent))?;
        let fail = |error: AgentError| Failure { connection: Some(connection.clone()), ..Failure::new(error, &agent) };

        let mut opening = Opening::on(connection.clone(), folder.clone(), self.asides.clone(), agents, pool).await;
        opening.add_folders(&self.seat.workplace.added_folders);
        if let Some(binding) = &self.binding {
            let restored = if self.fatal_session.as_ref() == Some(&binding.session_id) {
                Err("The agent died while restoring it.".into())
            } else if binding.has_moved && connection.profile().is_some_and(|it| it.sessions_stay_in_folder) {
                Err("It would go on working in the folder that the thread has left.".into())
            } else if let Some(cwd) = connection.launch.remote_cwd().filter(|cwd| *cwd != binding.cwd) {
                Err(format!("It works in {}, and the agent's folder is now {cwd}.", binding.cwd))
            } else {
                let fail = |error| Failure { while_restoring: Some(binding.session_id.clone()), ..fail(error) };
                opening.restore(binding).await.map_err(fail)?
            };
            match (restored, self.purpose) {
                (Ok(()), _) => {}
                (Err(why), Purpose::Continue) => opening.create(Origin::Replacement(why)).await.map_err(fail)?,
                (Err(why), Purpose::Recover) => {
                    let refusal = format!("The earlier session still cannot be restored. {why}");
                    return Err(fail(AgentError::Refused(refusal)));
                }
            }
        } else {
            opening.create(Origin::New).await.map_err(fail)?;
        }
        opening.recall_options(self.options.clone());
        opening.configure(self.choices.clone()).await.map_err(fail)?;
        let late_replay = self.check_restore(&mut opening).await.map_err(|error| fail(error.into()))?;
        Ok(Success { opening, late_replay })
    }

    /// A restore that succeeded may still have restored nothing, or not be over.
    async fn check_restore(&self, opening: &mut Opening) -> Result<Option<LateReplay>> {
        let recent = self.seat.stored_entries(self.total.saturating_sub(REPLAY_ENTRIES)..self.total);
        if matches!(opening.origin(), Origin::LoadedEmpty) {
            return Ok(Some(LateReplay::of(recent.await?)));
        }
        if opening.may_be_forgotten() && session_may_have_expired(&recent.await?, crate::now()) {
            opening.doubt_memory();
        }
        Ok(None)
    }
}
