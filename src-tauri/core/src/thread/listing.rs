//! The commands that make threads and keep their list.

use std::collections::HashMap;

use futures::FutureExt;
use tiller_checkpoints::Checkpoints;

use super::Threads;
use super::lock::ThreadLock;
use super::task::Task;
use crate::model::{Activity, ThreadSummary, first_line};
use crate::store::{Db, ThreadRow};
use crate::{Error, Result};

impl Threads {
    pub async fn threads_list(&self) -> Result<Vec<ThreadSummary>> {
        let (rows, live) = (self.services.store.read(|db| db.threads().listed()).await?, self.live.activities().await);
        rows.iter().map(|row| self.summary(row, &live)).collect()
    }

    fn summary(&self, row: &ThreadRow, live: &HashMap<String, Activity>) -> Result<ThreadSummary> {
        Ok(row.summary(match live.get(&row.id) {
            Some(activity @ (Activity::Working | Activity::Waiting)) => *activity,
            _ if self.is_driven(row)? => Activity::Working,
            _ => Activity::Idle,
        }))
    }

    /// Whether a living process, this one or another, has a turn open in the thread.
    fn is_driven(&self, row: &ThreadRow) -> Result<bool> {
        Ok(row.record.open_turn.is_some() && ThreadLock::is_held(&self.services.home, &row.id)?)
    }

    /// The summaries of those of `rows` that have no task. The others' tasks catch up, and tell of it themselves.
    pub(crate) async fn follow(&self, rows: &[ThreadRow]) -> Result<Vec<ThreadSummary>> {
        let live = self.live.activities().await;
        let (with_task, without): (Vec<_>, Vec<_>) = rows.iter().partition(|row| live.contains_key(&row.id));
        for row in with_task {
            let caught_up = async { self.thread(&row.id).await?.change(|_| Ok(())).await };
            if let Err(error) = caught_up.await {
                tracing::warn!(%error, "a thread could not be brought up to date");
            }
        }
        without.into_iter().map(|row| self.summary(row, &live)).collect()
    }

    /// The threads whose turns a quit would interrupt.
    pub async fn threads_running(&self) -> Result<Vec<ThreadSummary>> {
        let mut running = Vec::new();
        for (id, _) in self.live.activities().await.into_iter().filter(|(_, activity)| *activity != Activity::Idle) {
            let ours = async |task: &mut Task| Ok(task.phase.is_ours().then(|| task.state().summary));
            let Ok(thread) = self.thread(&id).await else { continue };
            running.extend(thread.run(move |task| ours(task).boxed()).await?);
        }
        Ok(running)
    }

    pub(crate) async fn is_working(&self) -> bool {
        self.live.activities().await.values().any(|activity| *activity == Activity::Working)
    }

    /// Fails if a turn runs in one of these threads.
    pub(crate) fn check_at_rest(&self, rows: &[ThreadRow]) -> Result<()> {
        for row in rows {
            if self.is_driven(row)? {
                let title = row.summary(Activity::Working).title;
                return Err(Error::Usage(format!("A turn is running in “{title}”. Stop it, or wait for it to end.")));
            }
        }
        Ok(())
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
            let (storage, from, to) = (self.services.home.checkpoints(), row.cwd.clone(), cwd.clone());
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

    pub(crate) async fn thread_create(&self, cwd: String, model: Option<String>) -> Result<ThreadSummary> {
        let cwd = self.add_project(cwd).await?;
        let folder = cwd.clone();
        let Some(blank) = self.services.store.read(move |db| db.threads().blank(&folder)).await? else {
            return self.new_thread(cwd, model).await;
        };
        if let Some(model) = model {
            self.thread_set_model(blank.id.clone(), model).await?;
        }
        self.thread(&blank.id).await?.change(|task| Ok(task.state().summary)).await
    }

    /// Unlike `thread_create`, it never hands out a thread that a window may be showing.
    pub async fn new_thread(&self, cwd: String, model: Option<String>) -> Result<ThreadSummary> {
        let model = model.map(|model| self.services.agents.canonical(&model)).transpose()?;
        let cwd = self.add_project(cwd).await?;
        let created = self.services.store.write(move |db| {
            let model = if model.is_some() { model } else { db.threads().last_model(&cwd)? };
            db.threads().create(&cwd, model.as_deref())
        });
        Ok(created.await?.summary(Activity::Idle))
    }

    /// The model that a new thread in `cwd` would get.
    pub async fn last_model(&self, cwd: String) -> Result<Option<String>> {
        self.services.store.read(move |db| db.threads().last_model(&cwd)).await
    }

    pub(crate) async fn thread_rename(&self, thread_id: String, title: String) -> Result<()> {
        let title = first_line(&title, 200);
        if title.is_empty() {
            return Err(Error::Usage("A thread's title cannot be empty.".into()));
        }
        let rename = async move |task: &mut Task| {
            let (key, stored) = (task.journal.stored.key, title.clone());
            task.services.store.write(move |db| db.threads().set_user_title(key, &stored)).await?;
            task.journal.stored.user_title = Some(title);
            task.flush().await
        };
        self.thread(&thread_id).await?.run(|task| rename(task).boxed()).await
    }

    pub(crate) async fn thread_set_pinned(&self, thread_id: String, pinned: bool) -> Result<()> {
        self.shelve(&thread_id, pinned, false).await
    }

    pub(crate) async fn thread_set_archived(&self, thread_id: String, archived: bool) -> Result<()> {
        self.shelve(&thread_id, false, archived).await
    }

    async fn shelve(&self, thread_id: &str, pinned: bool, archived: bool) -> Result<()> {
        self.thread(thread_id).await?.run(move |task| task.shelve(pinned, archived).boxed()).await
    }

    pub async fn thread_mark_read(&self, thread_id: String) -> Result<()> {
        let mark = async |task: &mut Task| {
            let key = task.journal.stored.key;
            task.services.store.write(move |db| db.threads().set_unread(key, false)).await?;
            task.journal.stored.unread = false;
            task.flush().await
        };
        self.thread(&thread_id).await?.run(move |task| mark(task).boxed()).await
    }
}

impl Task {
    async fn shelve(&mut self, pinned: bool, archived: bool) -> Result<()> {
        let key = self.journal.stored.key;
        self.services.store.write(move |db| db.threads().set_shelf(key, pinned, archived)).await?;
        (self.journal.stored.pinned, self.journal.stored.archived) = (pinned, archived);
        self.flush().await
    }
}
