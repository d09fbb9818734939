//! The threads that have a task, and how to have that task do something.

use std::collections::HashMap;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::{Mutex, mpsc, oneshot, watch};

use super::Services;
use super::task::Task;
use crate::model::Activity;
use crate::{Error, Result};

pub(super) type Command = Box<dyn for<'a> FnOnce(&'a mut Task) -> BoxFuture<'a, ()> + Send>;

/// A cheap handle on all threads.
#[derive(Clone)]
pub struct Threads {
    pub(crate) services: Arc<Services>,
    pub(crate) live: Arc<LiveThreads>,
}

#[derive(Default)]
pub(crate) struct LiveThreads {
    handles: Mutex<HashMap<String, Handle>>,
    pub(super) files: super::file_search::FileList,
}

/// Unbounded, since commands come at a person's pace and their callers wait.
#[derive(Clone)]
pub(super) struct Handle {
    commands: mpsc::UnboundedSender<Command>,
    activity: watch::Receiver<Activity>,
}

impl LiveThreads {
    pub(super) async fn get(&self, services: &Arc<Services>, thread_id: &str) -> Result<Handle> {
        let mut live = self.handles.lock().await;
        if let Some(handle) = live.get(thread_id).filter(|handle| !handle.commands.is_closed()) {
            return Ok(handle.clone());
        }
        live.retain(|_, handle| !handle.commands.is_closed());
        let ((commands, mailbox), (report, activity)) = (mpsc::unbounded_channel(), watch::channel(Activity::Idle));
        let handle = Handle { commands, activity };
        tokio::spawn(Task::load(services.clone(), thread_id.into(), handle.clone(), report).await?.run(mailbox));
        live.insert(thread_id.into(), handle.clone());
        Ok(handle)
    }

    pub(super) async fn activities(&self) -> HashMap<String, Activity> {
        self.handles.lock().await.iter().map(|(id, handle)| (id.clone(), *handle.activity.borrow())).collect()
    }

    pub(super) async fn post_to_all(&self, work: impl Fn(&mut Task) + Clone + Send + 'static) {
        self.handles.lock().await.values().for_each(|handle| handle.post(work.clone()));
    }

    pub async fn quit(&self) {
        let handles: Vec<_> = self.handles.lock().await.drain().map(|(_, handle)| handle).collect();
        let live = handles.iter().filter(|handle| !handle.commands.is_closed());
        for result in futures::future::join_all(live.map(|handle| handle.run(|task| task.quit().boxed()))).await {
            if let Err(error) = result {
                tracing::error!(%error, "a thread did not close cleanly");
            }
        }
    }
}

impl Handle {
    /// Runs `work` in the thread's task.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl for<'a> FnOnce(&'a mut Task) -> BoxFuture<'a, Result<T>> + Send + 'static,
    ) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let command: Command = Box::new(|task| async move { drop(answer.send(work(task).await)) }.boxed());
        let closed = || Error::Failed("This thread has been closed.".into());
        self.commands.send(command).map_err(|_| closed())?;
        answered.await.map_err(|_| closed())?
    }

    /// Runs `change` on the thread as it is stored now, and returns once the result is stored.
    pub async fn change<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Task) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let work = async move |task: &mut Task| {
            task.catch_up().await?;
            let value = change(task)?;
            task.flush().await?;
            Ok(value)
        };
        self.run(|task| work(task).boxed()).await
    }

    /// [`Self::change`], for one that cannot be refused.
    pub async fn apply(&self, change: impl FnOnce(&mut Task) + Send + 'static) -> Result<()> {
        self.change(|task| {
            change(task);
            Ok(())
        })
        .await
    }

    /// Hands `work` to the task without waiting. If the task has ended, the work is dropped.
    pub fn post(&self, work: impl FnOnce(&mut Task) + Send + 'static) {
        let command: Command = Box::new(|task| async move { work(task) }.boxed());
        self.commands.send(command).ok();
    }
}

impl Threads {
    pub(crate) fn new(services: Arc<Services>) -> Self {
        Self { services, live: Arc::default() }
    }

    pub(crate) async fn add_project(&self, path: String) -> Result<String> {
        let path = crate::project_path(&path)?;
        self.services.store.write(move |db| db.projects().add(&path).map(|()| path)).await
    }

    pub(crate) async fn checkpoint_skip(&self, thread_id: String) -> Result<()> {
        self.thread(&thread_id).await?.apply(|task| task.recording.skip()).await
    }

    /// Fails during a turn.
    pub(crate) async fn check_may_revert(&self, thread_id: &str) -> Result<()> {
        let refusal = || Error::Usage("Stop the running turn before you revert its thread's changes.".into());
        let check =
            move |task: &mut Task| matches!(task.phase, super::turn::Phase::Idle(_)).then_some(()).ok_or_else(refusal);
        self.thread(thread_id).await?.change(check).await
    }

    /// Adds a `restore` entry. The agent is told `note` with the next prompt.
    pub(crate) async fn add_restore(
        &self,
        thread_id: &str,
        text: String,
        step: crate::model::Step,
        note: Option<String>,
    ) -> Result<()> {
        let add = |task: &mut Task| {
            let entry = task.journal.batch.add(crate::model::Body::Restore { text });
            task.journal.batch.set_part(entry, crate::model::Part::Step(step));
            note.into_iter().for_each(|note| task.add_news(note));
        };
        self.thread(thread_id).await?.apply(add).await
    }
}
