//! How a thread starts: the agent's options before the first prompt, set as the user last had them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::acp::{AgentError, Opened, Opening, Origin, offer_of};
use crate::approval::Stance;
use crate::config::WritePolicy;
use crate::model::{EditApproval, OptionValue, SessionInfo, SessionOption};
use crate::store::{Db, ThreadRow};
use crate::thread::{AgentInstruction, Instruction, Services, Threads};
use crate::{Error, Result};

const PREFERENCE: &str = "agentPresets";

type Choices = BTreeMap<String, OptionValue>;

pub(crate) struct Presets {
    services: Arc<Services>,
    threads: Threads,
}

/// By project, then by model.
#[derive(Default, Serialize, Deserialize)]
struct Stored(BTreeMap<String, BTreeMap<String, Choices>>);

impl Stored {
    fn read(db: &Db) -> Result<Self> {
        db.preferences().get(PREFERENCE)
    }

    fn of(&mut self, project: String, model: String) -> &mut Choices {
        self.0.entry(project).or_default().entry(model).or_default()
    }
}

impl Presets {
    pub(super) fn new(services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads }
    }

    pub async fn agent_prepare(&self, thread_id: String) -> Result<()> {
        let row = self.threads.row(&thread_id).await?;
        let has_begun = |model: &String| row.record.memory.binding.as_ref().is_some_and(|it| it.model == *model);
        let Some(model) = row.record.model.clone().filter(|model| !has_begun(model)) else { return Ok(()) };
        self.preset(&row, model.clone()).await?;
        let stored = self
            .services
            .store
            .read(move |db| Ok((db.projects().was_prompted_in(&row.cwd)?, db.threads().session_info(row.key)?)));
        let (is_trusted, known) = stored.await?;
        let tell = async |instruction| self.threads.instruct(&thread_id, Instruction::Agent(instruction)).await;
        if is_trusted {
            return tell(AgentInstruction::WarmUp).await;
        }
        if known != SessionInfo::default() {
            return Ok(());
        }
        match self.sample(&model, self.threads.row(&thread_id).await?.record.memory.choices).await {
            Ok(info) => tell(AgentInstruction::Preview { model, info: Box::new(info) }).await,
            // Sending will meet the same failure, and show it.
            Err(_) => {
                tracing::info!(model, "an agent did not tell its options ahead of its prompt");
                Ok(())
            }
        }
    }

    /// Sets the remembered options, and starts nothing.
    pub(super) async fn preset(&self, row: &ThreadRow, model: String) -> Result<()> {
        let (project, of_model) = (row.project.clone(), model.clone());
        let choices = self.services.store.read(|db| Ok(std::mem::take(Stored::read(db)?.of(project, of_model))));
        let preset = AgentInstruction::Preset { model, choices: choices.await? };
        self.threads.instruct(&row.id, Instruction::Agent(preset)).await
    }

    pub async fn agent_remember_option(
        &self,
        thread_id: String,
        option_id: String,
        even_if_unasked: Option<bool>,
    ) -> Result<bool> {
        let row = self.threads.row(&thread_id).await?;
        let key = row.key;
        let offered = self.services.store.read(move |db| db.threads().session_info(key)).await?.options;
        let (Some(model), Some(option)) = (row.record.model, offered.into_iter().find(|it| it.id == option_id)) else {
            return Err(Error::Usage("The agent does not offer that option.".into()));
        };
        let may_remember = even_if_unasked == Some(true) || self.keeps_asking(&model, &option);
        let remembered = self.services.store.write(move |db| {
            let mut stored = Stored::read(db)?;
            let choices = stored.of(row.project, model);
            if !may_remember {
                return Ok(choices.get(&option.id) == Some(&option.value));
            }
            choices.insert(option.id, option.value);
            db.preferences().set(PREFERENCE, &stored).map(|()| true)
        });
        remembered.await
    }

    /// A mode that the catalogue does not know may not.
    fn keeps_asking(&self, model: &str, option: &SessionOption) -> bool {
        let stance = Stance {
            write_policy: WritePolicy::Approve,
            profile: self.services.agents.recognise(model).and_then(|(_, profile)| profile),
            options: std::slice::from_ref(option),
            choices: &Choices::new(),
            allows_all_edits: false,
        };
        match stance.edit_approval() {
            EditApproval::Asks => true,
            EditApproval::Direct => false,
            EditApproval::Unknown => option.mode().is_none(),
        }
    }

    /// An agent runs a project's hooks when it starts there. So before the first prompt it is asked in an empty folder.
    async fn sample(&self, model: &str, choices: Choices) -> Result<SessionInfo, AgentError> {
        let Services { agents, pool, home, .. } = &*self.services;
        let folder = home.empty_folder();
        let connection = pool.connect(agents.launch(model).await?, &folder).await?;
        let (asides, _) = tokio::sync::mpsc::unbounded_channel();
        let mut opening = Opening::bare(connection.clone(), folder, asides);
        opening.create(Origin::New).await?;
        opening.configure(choices).await?;
        opening.await_commands().await;
        let Opened { session, info, .. } = opening.finish();
        agents.forget_session(model, session.id());
        pool.finish(session.leave(true));
        Ok(SessionInfo { agent: offer_of(&connection), usage: None, ..info })
    }
}
