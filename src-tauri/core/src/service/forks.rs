//! Branching a thread at its end, with a copy of the agent's own memory where it can make one.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use super::branch::{Past, handover};
use super::worktrees::Worktrees;
use crate::acp::{AgentError, Opening};
use crate::model::{AgentMemory, Binding, Notice, NoticeLevel, ThreadSummary, Workplace};
use crate::repo::is_in_repository;
use crate::store::ThreadRow;
use crate::thread::{Confining, Services, Threads};
use crate::{Error, Result};

const TIME_TO_FORK: Duration = Duration::from_secs(90);

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ForkPreview {
    /// Otherwise the new thread's agent gets a digest.
    pub keeps_memory: bool,
    pub keeps_memory_in_worktree: bool,
    pub can_have_worktree: bool,
}

pub(crate) struct Forks {
    services: Arc<Services>,
    threads: Threads,
    worktrees: Worktrees,
}

impl Forks {
    pub(super) fn new(services: Arc<Services>, threads: Threads, worktrees: Worktrees) -> Self {
        Self { services, threads, worktrees }
    }

    pub async fn thread_fork_preview(&self, thread_id: String) -> Result<ForkPreview> {
        let row = self.threads.row(&thread_id).await?;
        let source = self.to_copy(&row).await?;
        Ok(ForkPreview {
            keeps_memory: source.is_some(),
            keeps_memory_in_worktree: source.is_some_and(|source| self.can_move(&source)),
            can_have_worktree: is_in_repository(row.cwd.as_ref()),
        })
    }

    pub async fn thread_fork(&self, thread_id: String, worktree: Option<bool>) -> Result<ThreadSummary> {
        // It closes a turn that a crash left open.
        self.threads.snapshot(&thread_id).await?;
        let original = self.threads.row(&thread_id).await?;
        self.threads.check_at_rest(std::slice::from_ref(&original))?;
        if original.total == 0 {
            return Err(Error::Usage("This thread has nothing to fork yet.".into()));
        }
        let source = self.to_copy(&original).await?.filter(|source| worktree != Some(true) || self.can_move(source));
        let cwd = if worktree == Some(true) { self.worktrees.fork(&original).await? } else { original.cwd.clone() };
        let (memory, notice) = self.memory_for(&original, source, &cwd).await?;
        let made = self.services.store.write(move |db| {
            let fork = db.threads().create(&cwd, original.record.model.as_deref())?;
            Past { original: &original, end: original.total, suffix: "fork", memory, notice: Some(notice) }
                .give_to(db, &fork.id)
        });
        let fork = made.await?;
        if worktree == Some(true) {
            self.worktrees.set_up(&fork.id).await?;
        }
        // Its task tells every client of it.
        Ok(self.threads.snapshot(&fork.id).await?.state.summary)
    }

    /// The thread's session, if its agent can copy that.
    async fn to_copy(&self, row: &ThreadRow) -> Result<Option<Binding>> {
        let is_current = |binding: &Binding| binding.answered && Some(&binding.model) == row.record.model.as_ref();
        let Some(binding) = row.record.memory.binding.clone().filter(is_current) else { return Ok(None) };
        let key = row.key;
        let forks = match self.services.store.read(move |db| db.threads().session_info(key)).await?.agent.forks {
            Some(known) => known,
            None => self.threads.agent_of(&row.id).await?.offers("sessionCapabilities/fork"),
        };
        Ok(forks.then_some(binding))
    }

    fn can_move(&self, session: &Binding) -> bool {
        let profile = self.services.agents.recognise(&session.model).and_then(|(_, profile)| profile);
        profile.is_none_or(|profile| !profile.sessions_stay_in_folder)
    }

    /// Also returns what the new thread says of its memory.
    async fn memory_for(
        &self,
        original: &ThreadRow,
        source: Option<Binding>,
        cwd: &str,
    ) -> Result<(AgentMemory, Notice)> {
        let AgentMemory { notes, spending, reports_calls, changed, .. } = original.record.memory.clone();
        let mut memory = AgentMemory { binding: Some(handover()), notes, reports_calls, ..AgentMemory::default() };
        if cwd == original.cwd {
            memory.changed = changed;
        } else {
            let before = &original.cwd;
            memory.notes.push(format!("The working folder is now {cwd}, a copy of {before}. Leave {before} alone."));
        }
        let digest =
            |level, why: &str| Notice::new(level, format!("Forked here. {why}, so it gets a digest of this thread."));
        let Some(source) = source else {
            return Ok((memory, digest(NoticeLevel::Info, "The agent cannot copy its memory")));
        };
        let failed =
            |why: String| digest(NoticeLevel::Warning, "The agent's memory could not be copied").with_detail(why);
        let copy = tokio::time::timeout(
            TIME_TO_FORK,
            self.copy(source, Workplace { cwd: cwd.into(), ..original.workplace() }),
        )
        .await;
        let notice = match copy {
            // The copy may know of a turn that the new thread lacks.
            _ if self.threads.row(&original.id).await?.record.memory.turns != original.record.memory.turns => {
                failed("The original thread went on meanwhile.".into())
            }
            Ok(Ok(binding)) => {
                memory = AgentMemory { binding: Some(binding), spending: spending.for_fork(), ..memory };
                Notice::new(NoticeLevel::Info, "Forked here. The agent remembers all of the above.")
            }
            Ok(Err(error)) => failed(error.notice("The agent").text),
            Err(_) => failed(format!("The agent did not answer within {} seconds.", TIME_TO_FORK.as_secs())),
        };
        Ok((memory, notice))
    }

    async fn copy(&self, source: Binding, workplace: Workplace) -> Result<Binding, AgentError> {
        let Services { agents, pool, .. } = &*self.services;
        let launch = Confining::new(self.services.clone(), workplace.clone(), &source.model).launch().await?;
        let Workplace { cwd, added_folders, .. } = &workplace;
        let connection = pool.connect(launch, cwd.as_ref()).await?;
        let survives_closing = connection.profile().is_some_and(|profile| profile.resumes_after_close);
        // Nobody is there to answer a question, and dropping one answers it.
        let (asides, _) = tokio::sync::mpsc::unbounded_channel();
        let mut opening = Opening::on(connection, cwd.into(), asides, agents, pool).await;
        opening.add_folders(added_folders);
        opening.fork(&source.session_id).await?;
        let cwd: String = opening.cwd().to_string_lossy().into();
        let session = opening.finish().session;
        let session_id = session.id().to_owned();
        session.leave(survives_closing).await;
        if session_id == source.session_id {
            return Err(AgentError::Refused("The agent gave back the same session.".into()));
        }
        Ok(Binding { session_id, has_moved: source.has_moved || cwd != source.cwd, cwd, ..source })
    }
}
