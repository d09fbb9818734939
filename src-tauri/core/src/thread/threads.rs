//! All threads: making, listing and moving them, and the way to each.

use std::collections::HashSet;
use std::sync::Arc;

use tiller_checkpoints::Checkpoints;

use super::command::{Command, Instruction, Sender};
use super::confining::Confining;
use super::handle::Handle;
use super::live::LiveThreads;
use super::shared::Services;
use crate::acp::Connection;
use crate::model::{
    Activity, Bookmark, Entry, EntryId, Notice, Reading, Step, ThreadSnapshot, ThreadSummary, first_line,
};
use crate::repo::Layout;
use crate::store::{Db, ThreadRow, Worktree};
use crate::wire::Role;
use crate::{Error, Result};

/// A cheap handle.
#[derive(Clone)]
pub struct Threads {
    services: Arc<Services>,
    live: Arc<LiveThreads>,
}

impl Threads {
    pub(crate) fn new(services: Arc<Services>) -> Self {
        Self { services, live: Arc::default() }
    }

    pub(crate) fn for_caller(&self, services: Arc<Services>) -> Self {
        Self { services, live: self.live.clone() }
    }

    /// Starts the thread's task if it has none.
    pub(crate) async fn get(&self, thread_id: &str) -> Result<Handle> {
        self.live.get(&self.services, thread_id).await
    }

    pub(crate) async fn instruct(&self, thread_id: &str, instruction: Instruction) -> Result<()> {
        self.get(thread_id).await?.instruct(instruction).await
    }

    pub(crate) async fn row(&self, thread_id: &str) -> Result<ThreadRow> {
        let thread_id = thread_id.to_owned();
        self.services.store.read(move |db| db.threads().get(&thread_id)).await
    }

    /// The thread's agent, started if need be, for a request that is about no open session.
    pub(crate) async fn agent_of(&self, thread_id: &str) -> Result<Arc<Connection>> {
        let row = self.row(thread_id).await?;
        row.record.model.as_ref().ok_or_else(|| Error::Usage("Choose an agent first.".into()))?;
        let launch = Confining::of(&self.services, &row).launch().await?;
        let agent = launch.title.clone();
        self.services.pool.connect(launch, row.cwd.as_ref()).await.map_err(|error| error.failure(&agent))
    }

    /// `thread_open` with excerpts, without making it the thread that the window shows next.
    pub async fn snapshot(&self, thread_id: &str) -> Result<ThreadSnapshot> {
        self.get(thread_id).await?.send(Command::Snapshot).await
    }

    /// Every entry of a thread.
    pub(crate) async fn transcript(&self, thread_id: &str) -> Result<Vec<Entry>> {
        self.snapshot(thread_id).await?;
        Ok(self.get(thread_id).await?.send(|done| Command::Page(0..EntryId::MAX, Reading::Whole, done)).await?.entries)
    }

    pub(crate) async fn check_may_revert(&self, thread_id: &str) -> Result<()> {
        self.instruct(thread_id, Instruction::CheckMayRevert).await
    }

    /// Adds a `restore` entry. The agent is told `note` with the next prompt.
    pub(crate) async fn add_restore(
        &self,
        thread_id: &str,
        text: String,
        step: Step,
        note: Option<String>,
    ) -> Result<()> {
        self.instruct(thread_id, Instruction::AddRestore { text, step, note }).await
    }

    pub(crate) async fn add_notice(&self, thread_id: &str, notice: Notice) -> Result<()> {
        self.instruct(thread_id, Instruction::AddNotice(notice)).await
    }

    /// Sends or queues a message, and leaves the composer's draft alone.
    pub(crate) async fn tell(&self, thread_id: &str, text: String) -> Result<Bookmark> {
        self.get(thread_id).await?.send(|done| Command::Prompt { text, sender: Sender::Tiller, done }).await
    }

    /// Follows again the turns that have gone on without Tiller, if this caller has what their agents need.
    pub(crate) async fn pick_up(&self) -> Result<()> {
        for ThreadRow { id, record, .. } in self.services.store.read(|db| db.threads().with_loose_turn()).await? {
            let goes_on =
                (record.remote_turn().is_some() || record.has_left_turn()) && !self.services.board.has_turn(&id);
            if goes_on && self.services.agents.launch(record.model.as_deref().unwrap_or_default()).await.is_ok() {
                self.instruct(&id, Instruction::CatchUp).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn follow_rules(&self) {
        self.live.send_to_all(&self.services, Command::FollowRules).await;
    }

    /// Interrupts the threads that work for this caller.
    pub(crate) async fn leave(&self) {
        self.live.send_to_all(&self.services, Command::Leave).await;
    }

    pub(crate) async fn quit(&self) {
        self.live.send_to_all(&self.services, Command::Quit).await;
    }

    pub async fn threads_list(&self) -> Result<Vec<ThreadSummary>> {
        let listed = || self.services.store.read(|db| db.threads().listed());
        let mut rows = listed().await?;
        if self.follow_branches(&rows).await {
            rows = listed().await?;
        }
        // A wait for a limit goes on in its thread's task, which a restart has ended.
        if matches!(self.services.caller.role, Role::Window | Role::Browser | Role::Program)
            && !self.services.caller.is_agents
        {
            for row in rows.iter().filter(|row| row.record.memory.resumes_at.is_some()) {
                self.get(&row.id).await?;
            }
        }
        let live = self.live.activities().await;
        Ok(rows.iter().map(|row| row.summary(live.get(&row.id).copied().unwrap_or(Activity::Idle))).collect())
    }

    /// Stores the branches that these threads' worktrees are on now. True if one was renamed or switched.
    pub(crate) async fn follow_branches(&self, rows: &[ThreadRow]) -> bool {
        let folders: HashSet<_> = rows.iter().filter(|row| row.branch.is_some()).map(|row| &row.cwd).collect();
        let mut has_changed = false;
        for folder in folders {
            match self.follow_branch(folder.clone()).await {
                Ok(is_new) => has_changed |= is_new,
                Err(error) => tracing::warn!(%error, "a worktree's branch was not followed"),
            }
        }
        has_changed
    }

    async fn follow_branch(&self, folder: String) -> Result<bool> {
        let read = self.services.store.read(move |db| {
            let Some(Worktree { root, branch, .. }) = db.worktrees().get(&folder)? else { return Ok(None) };
            let renamed = Layout::of(root).current_branch().filter(|now| *now != branch);
            renamed.map(|branch| Ok((db.threads().in_folder(&folder)?, folder, branch))).transpose()
        });
        // Writing would overtake a running turn, so the name waits for the next look.
        let Some((rows, folder, branch)) = read.await?.filter(|(rows, ..)| self.check_at_rest(rows).is_ok()) else {
            return Ok(false);
        };
        self.services.store.write(move |db| db.worktrees().set_branch(&folder, &branch)).await?;
        self.follow(&rows).await.map(|_| true)
    }

    /// The summaries of those of `rows` that have no task. The others' tasks catch up, and tell of it themselves.
    pub(crate) async fn follow(&self, rows: &[ThreadRow]) -> Result<Vec<ThreadSummary>> {
        let live = self.live.activities().await;
        let (with_task, without): (Vec<_>, Vec<_>) = rows.iter().partition(|row| live.contains_key(&row.id));
        for row in with_task {
            if let Err(error) = self.instruct(&row.id, Instruction::CatchUp).await {
                tracing::warn!(%error, "a thread could not be brought up to date");
            }
        }
        Ok(without.into_iter().map(|row| row.summary(Activity::Idle)).collect())
    }

    pub async fn threads_running(&self) -> Result<Vec<ThreadSummary>> {
        Ok(self.threads_at_work().await?.into_iter().filter(|thread| thread.activity != Activity::Idle).collect())
    }

    pub async fn threads_at_work(&self) -> Result<Vec<ThreadSummary>> {
        let mut at_work = Vec::new();
        for (id, busy) in self.services.board.busy_threads() {
            if let (Role::Window | Role::Program, Ok(thread)) = (busy.started_by, self.get(&id).await) {
                at_work.push(thread.send(Command::Summary).await?);
            }
        }
        Ok(at_work)
    }

    pub async fn thread_interrupt(&self, thread_id: String) -> Result<()> {
        self.get(&thread_id).await?.send(Command::Interrupt).await
    }

    pub(crate) async fn is_working(&self) -> bool {
        self.live.activities().await.values().any(|activity| *activity == Activity::Working)
    }

    /// Fails if a turn runs in one of these threads.
    pub(crate) fn check_at_rest(&self, rows: &[ThreadRow]) -> Result<()> {
        for row in rows {
            if self.services.board.has_turn(&row.id) {
                let title = row.summary(Activity::Working).title;
                return Err(Error::Usage(format!("A turn is running in “{title}”. Stop it, or wait for it to end.")));
            }
        }
        Ok(())
    }

    /// Fails if a turn runs in any thread of this one's folder.
    pub(crate) async fn check_folder_at_rest(&self, thread_id: &str) -> Result<()> {
        let cwd = self.row(thread_id).await?.cwd;
        self.check_at_rest(&self.services.store.read(move |db| db.threads().in_folder(&cwd)).await?)
    }

    /// Has one folder's threads work in another, in one transaction with `first`.
    pub(crate) async fn move_threads(
        &self,
        rows: Vec<ThreadRow>,
        cwd: String,
        first: impl FnOnce(&Db) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.check_at_rest(&rows)?;
        if let Some(row) = rows.iter().find(|row| row.total > 0) {
            let storage = self.services.home.checkpoints();
            let from = row.cwd.clone();
            let to = cwd.clone();
            tokio::task::spawn_blocking(move || Checkpoints::open(&storage, to.as_ref())?.adopt(from.as_ref()))
                .await??;
        }
        let ids: Vec<_> = rows.iter().map(|row| row.id.clone()).collect();
        let moved = self.services.store.write(move |db| {
            first(db)?;
            ids.iter().try_for_each(|id| db.threads().move_to(id, &cwd))
        });
        moved.await?;
        self.follow(&rows).await.map(drop)
    }

    /// Stores a change to where or how the thread's agent works, which then starts anew. `change` says whether it made one.
    pub(crate) async fn rearrange(
        &self,
        thread_id: &str,
        change: impl FnOnce(&Db, &ThreadRow) -> Result<bool> + Send + 'static,
    ) -> Result<bool> {
        // It closes a turn that a crash left open, as that turn was arranged.
        self.instruct(thread_id, Instruction::CatchUp).await?;
        let id = thread_id.to_owned();
        let changed = self.services.store.write(move |db| {
            let row = db.threads().get(&id)?;
            let is_changed = change(db, &row)?;
            let title = row.summary(Activity::Working).title;
            let refusal = || Error::Usage(format!("A turn is running in “{title}”. Stop it, or wait for it to end."));
            // A failure takes the change back.
            if is_changed && row.record.open_turn.is_some() { Err(refusal()) } else { Ok(is_changed) }
        });
        let changed = changed.await?;
        self.instruct(thread_id, Instruction::CatchUp).await.map(|()| changed)
    }

    pub(crate) async fn add_project(&self, path: String) -> Result<String> {
        let path = crate::project_path(&path)?;
        self.services.store.write(move |db| db.projects().add(&path).map(|()| path)).await
    }

    pub(crate) async fn thread_create(&self, cwd: String, model: Option<String>) -> Result<ThreadSummary> {
        let cwd = self.add_project(cwd).await?;
        let folder = cwd.clone();
        let Some(blank) = self.services.store.read(move |db| db.threads().blank(&folder)).await? else {
            return self.new_thread(cwd, model).await;
        };
        if let Some(model) = model {
            self.thread_set_model(blank.id.clone(), model).await?;
        } else if blank.record.model.as_ref().is_some_and(|model| !self.services.agents.is_offered(model)) {
            let model = self.last_model(cwd).await?;
            self.services.store.write(move |db| db.threads().reset_model(blank.key, model.as_deref())).await?;
        }
        Ok(self.snapshot(&blank.id).await?.state.summary)
    }

    /// Unlike `thread_create`, it never hands out a thread that a window may be showing.
    pub async fn new_thread(&self, cwd: String, model: Option<String>) -> Result<ThreadSummary> {
        let model = model.map(|model| self.services.agents.canonical(&model)).transpose()?;
        let cwd = self.add_project(cwd).await?;
        let model = if model.is_some() { model } else { self.last_model(cwd.clone()).await? };
        let created = self.services.store.write(move |db| db.threads().create(&cwd, model.as_deref()));
        Ok(created.await?.summary(Activity::Idle))
    }

    /// The id of the thread that the user means by the start of one.
    pub async fn thread_resolve(&self, start: String) -> Result<String> {
        self.services.store.read(move |db| db.threads().whole_id(&start)).await
    }

    /// The thread that was last at work in this folder, unless it is archived.
    pub async fn latest_in(&self, cwd: String) -> Result<Option<String>> {
        let rows = self.services.store.read(move |db| db.threads().in_folder(&cwd)).await?;
        Ok(rows.into_iter().find(|row| row.total > 0 && !row.archived).map(|row| row.id))
    }

    /// The model that a new thread in `cwd` would get: the one prompted last that is still there.
    pub async fn last_model(&self, cwd: String) -> Result<Option<String>> {
        let recent = self.services.store.read(move |db| db.threads().recent_models(&cwd)).await?;
        Ok(recent.into_iter().find(|model| self.services.agents.is_offered(model)))
    }

    pub async fn thread_set_model(&self, thread_id: String, model: String) -> Result<()> {
        self.instruct(&thread_id, Instruction::SetModel(self.services.agents.canonical(&model)?)).await
    }

    pub(crate) async fn thread_rename(&self, thread_id: String, title: String) -> Result<()> {
        let title = first_line(&title, 200);
        if title.is_empty() {
            return Err(Error::Usage("A thread's title cannot be empty.".into()));
        }
        self.get(&thread_id).await?.send(|done| Command::Rename(title, done)).await
    }

    pub(crate) async fn thread_set_pinned(&self, thread_id: String, pinned: bool) -> Result<()> {
        self.get(&thread_id).await?.send(|done| Command::Shelve { pinned, archived: false, done }).await
    }

    pub(crate) async fn thread_set_archived(&self, thread_id: String, archived: bool) -> Result<()> {
        self.get(&thread_id).await?.send(|done| Command::Shelve { pinned: false, archived, done }).await
    }

    pub async fn thread_mark_read(&self, thread_id: String) -> Result<()> {
        self.get(&thread_id).await?.send(Command::MarkRead).await
    }
}
