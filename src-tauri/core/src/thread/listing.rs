//! The commands that make threads and keep their list.

use futures::FutureExt;

use super::lock::ThreadLock;
use super::task::Task;
use super::{Activity, ThreadSummary};
use crate::transcript::first_line;
use crate::{Error, Result, Tiller};

impl Tiller {
    pub async fn threads_list(&self) -> Result<Vec<ThreadSummary>> {
        let (rows, live) = (self.services.store.read(|db| db.threads()).await?, self.live.activities().await);
        let summaries = rows.iter().map(|row| {
            let is_locked =
                || ThreadLock::try_take(&ThreadLock::path(&self.services.home, &row.id)).map(|lock| lock.is_none());
            Ok(row.summary(match live.get(&row.id) {
                Some(activity @ (Activity::Working | Activity::Waiting)) => *activity,
                _ if row.record.open_turn.is_some() && is_locked()? => Activity::Working,
                _ => Activity::Idle,
            }))
        });
        summaries.collect()
    }

    pub async fn thread_create(&self, cwd: String, model: Option<String>) -> Result<ThreadSummary> {
        let cwd = self.project_open(cwd).await?.path;
        let folder = cwd.clone();
        let Some(blank) = self.services.store.read(move |db| db.blank_thread(&folder)).await? else {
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
        let cwd = self.project_open(cwd).await?.path;
        let created = self.services.store.write(move |db| {
            let model = if model.is_some() { model } else { db.last_model(&cwd)? };
            db.create_thread(&cwd, model.as_deref())
        });
        Ok(created.await?.summary(Activity::Idle))
    }

    /// The model that a new thread in `cwd` would get.
    pub async fn last_model(&self, cwd: String) -> Result<Option<String>> {
        self.services.store.read(move |db| db.last_model(&cwd)).await
    }

    pub async fn thread_rename(&self, thread_id: String, title: String) -> Result<()> {
        let title = first_line(&title, 200);
        if title.is_empty() {
            return Err(Error::Usage("A thread's title cannot be empty.".into()));
        }
        let rename = async move |task: &mut Task| {
            let (key, stored) = (task.journal.stored.key, title.clone());
            task.services.store.write(move |db| db.set_user_title(key, &stored)).await?;
            task.journal.stored.user_title = Some(title);
            task.flush().await
        };
        self.thread(&thread_id).await?.run(|task| rename(task).boxed()).await
    }

    pub async fn thread_mark_read(&self, thread_id: String) -> Result<()> {
        let mark = async |task: &mut Task| {
            let key = task.journal.stored.key;
            task.services.store.write(move |db| db.set_unread(key, false)).await?;
            task.journal.stored.unread = false;
            task.flush().await
        };
        self.thread(&thread_id).await?.run(move |task| mark(task).boxed()).await
    }
}
