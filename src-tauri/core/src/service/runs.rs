//! The service's side of `tiller run`: its thread, its one turn, and its end.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::added_folders::AddedFolders;
use super::sandboxes::Sandboxes;
use crate::client::sandbox::bubblewrap;
use crate::model::{Approve, Bookmark, EditApproval};
use crate::thread::{Command, OptionWish, Sender, Services, Tally, Terms, Threads};
use crate::wire::Role;
use crate::{Error, Result, project_path};

/// A run that was killed a moment ago may not have been missed yet.
const TIME_TO_BE_MISSED: Duration = Duration::from_millis(250);

#[derive(Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum RunThread {
    New {
        cwd: String,
    },
    /// The one that was last at work in the folder.
    Latest {
        cwd: String,
    },
    /// The start of an id will do. With `cwd`, the thread must be in that folder.
    Named {
        id: String,
        cwd: Option<String>,
    },
}

#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReadyThread {
    pub id: String,
    /// It is an earlier thread, whose mode or settings let edits through.
    pub edits_go_unasked: bool,
}

pub(crate) struct Runs {
    services: Arc<Services>,
    threads: Threads,
    /// The runs that have gone while their agents have not.
    leaving: Tally,
}

impl Runs {
    pub(super) fn new(services: Arc<Services>, threads: Threads, leaving: Tally) -> Self {
        Self { services, threads, leaving }
    }

    pub async fn run_thread(
        &self,
        thread: RunThread,
        model: Option<String>,
        added_folders: Option<Vec<String>>,
        sandbox: Option<bool>,
    ) -> Result<ReadyThread> {
        let added = added_folders.iter().flatten().map(|path| project_path(path)).collect::<Result<Vec<_>>>()?;
        if self.services.caller.is_agents && (!added.is_empty() || sandbox == Some(true)) {
            return Err(Error::Usage(
                "A command that an agent started cannot allow anything. Leave out --add-dir and --sandbox.".into(),
            ));
        }
        if sandbox == Some(true) {
            let environment = self.services.agents.environment().await.clone();
            tokio::task::spawn_blocking(move || bubblewrap(&environment)).await??;
        }
        let mut ready = self.find_or_make(thread, model).await?;
        if sandbox == Some(true) {
            Sandboxes::new(self.threads.clone()).thread_set_sandbox(ready.id.clone(), true).await?;
            ready.edits_go_unasked = false;
        }
        for path in added {
            AddedFolders::new(self.threads.clone()).thread_add_folder(ready.id.clone(), path).await?;
        }
        Ok(ready)
    }

    async fn find_or_make(&self, thread: RunThread, model: Option<String>) -> Result<ReadyThread> {
        let caller = self.services.caller;
        if caller.is_apart && caller.role == Role::Command {
            return Err(Error::Usage(
                "Tiller's service runs outside this container or namespace, so the agent cannot go on without \
                 the command. Leave out --detach, or give the command a TILLER_HOME of its own."
                    .into(),
            ));
        }
        let (id, cwd) = match thread {
            RunThread::New { cwd } => {
                let cwd = project_path(&cwd)?;
                let last = if model.is_some() { model } else { self.threads.last_model(cwd.clone()).await? };
                let thread = self.threads.new_thread(cwd, Some(self.startable(last).await?)).await?;
                return Ok(ReadyThread { id: thread.id, edits_go_unasked: false });
            }
            RunThread::Latest { cwd } => {
                let none = Error::Usage(format!("There is no thread in {cwd} yet. Leave out --continue."));
                (self.threads.latest_in(project_path(&cwd)?).await?.ok_or(none)?, None)
            }
            RunThread::Named { id, cwd } => (self.threads.thread_resolve(id).await?, cwd),
        };
        if self.services.board.has_turn(&id) {
            tokio::time::sleep(TIME_TO_BE_MISSED).await;
        }
        self.leaving.stays_empty(Duration::ZERO).await;
        let state = self.threads.snapshot(&id).await?.state;
        if cwd.as_deref().map(project_path).transpose()?.is_some_and(|cwd| cwd != state.summary.cwd) {
            let own = state.summary.cwd;
            return Err(Error::Usage(format!("This thread belongs to {own}. Leave out --cwd to continue it there.")));
        }
        self.threads.thread_set_model(id.clone(), self.startable(model.or(state.summary.model)).await?).await?;
        Ok(ReadyThread { id, edits_go_unasked: state.edits == EditApproval::Direct })
    }

    pub async fn run_prompt(
        &self,
        thread_id: String,
        text: String,
        approve: Option<Approve>,
        options: Option<Vec<OptionWish>>,
    ) -> Result<Bookmark> {
        let caller = self.services.caller;
        let options = options.unwrap_or_default();
        if caller.is_agents && (approve.unwrap_or_default() != Approve::Nothing || !options.is_empty()) {
            return Err(Error::Usage(
                "A command that an agent started cannot approve anything. Leave out --approve, --mode and --option."
                    .into(),
            ));
        }
        // A run that stays rejects the rest itself, and says why.
        let rejects_the_rest = if caller.role == Role::Run { caller.is_agents } else { approve.is_some() };
        let sender = Sender::Run(Terms { approve: approve.unwrap_or_default(), rejects_the_rest }, options);
        self.leaving.stays_empty(Duration::ZERO).await;
        if !self.services.audience.turn_to(caller.id, &thread_id) && caller.role == Role::Run {
            return Err(Error::Failed("The run has ended.".into()));
        }
        self.threads.get(&thread_id).await?.send(|done| Command::Prompt { text, sender, done }).await
    }

    pub async fn run_end(&self) -> Result<()> {
        self.end().await;
        Ok(())
    }

    /// For a run that has gone. The next one waits for this.
    pub async fn leave(&self, last_calls: impl Future<Output = ()>) {
        let _leaving = self.leaving.hold();
        // Its own calls may be waiting for runs that are leaving.
        tokio::time::timeout(Duration::from_secs(2), last_calls).await.ok();
        self.end().await;
    }

    async fn end(&self) {
        if self.services.caller.role == Role::Run {
            self.threads.leave().await;
            self.services.setups.end_all(Some(self.services.caller.id)).await;
            self.services.pool.end_all().await;
        }
    }

    /// No thread is made or changed for an agent that cannot start.
    async fn startable(&self, model: Option<String>) -> Result<String> {
        let none = || Error::Usage("Choose an agent with --model. `tiller agents` lists them.".into());
        let model = model.ok_or_else(none)?;
        self.services.agents.launch(&model).await.map(|_| model)
    }
}
