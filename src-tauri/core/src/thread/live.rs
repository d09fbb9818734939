//! The threads that have a task.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use tokio::sync::{Mutex, mpsc, watch};

use super::command::{Command, Done};
use super::driver::Driver;
use super::handle::Handle;
use super::main_loop::MainLoop;
use super::shared::Services;
use crate::Result;
use crate::model::Activity;

#[derive(Default)]
pub(super) struct LiveThreads(Mutex<HashMap<String, Handle>>);

impl LiveThreads {
    pub async fn get(&self, services: &Arc<Services>, thread_id: &str) -> Result<Handle> {
        let mut live = self.0.lock().await;
        if let Some(handle) = live.get(thread_id).filter(|handle| handle.is_open()) {
            return Ok(handle.for_caller(services));
        }
        live.retain(|_, handle| handle.is_open());
        let (commands, mailbox) = mpsc::unbounded_channel();
        let (report, activity) = watch::channel(Activity::Idle);
        let driver = Driver::load(services.clone(), thread_id.into(), report).await?;
        tokio::spawn(MainLoop::new(driver, mailbox).run());
        Ok(live.entry(thread_id.into()).insert_entry(Handle::new(services.clone(), commands, activity)).get().clone())
    }

    pub async fn activities(&self) -> HashMap<String, Activity> {
        self.0.lock().await.iter().map(|(id, handle)| (id.clone(), handle.activity())).collect()
    }

    /// One thread's failure is no reason to fail the others, so it goes to the log.
    pub async fn send_to_all(&self, caller: &Arc<Services>, command: fn(Done) -> Command) {
        let handles: Vec<_> = self
            .0
            .lock()
            .await
            .values()
            .filter(|handle| handle.is_open())
            .map(|handle| handle.for_caller(caller))
            .collect();
        for result in join_all(handles.iter().map(|handle| handle.send(command))).await {
            if let Err(error) = result {
                tracing::error!(%error, "a thread did not follow a command for all");
            }
        }
    }
}
