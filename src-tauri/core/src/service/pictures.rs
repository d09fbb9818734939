//! The window's picture of its first screen, which is given out only for as long as it is true.

use std::io::ErrorKind;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::projects::Projects;
use crate::config::{digest, load_json, save_json};
use crate::model::{ThreadSnapshot, Turn};
use crate::thread::{Services, Threads};
use crate::wire::Role;
use crate::{Error, Home, Result};

const MAX_BYTES: usize = 2 << 20;

/// Held from a check of the stamp until the file is written, so that a deletion cannot come between.
static FILE: Mutex<()> = Mutex::const_new(());

#[derive(Serialize, Deserialize)]
struct Stored {
    stamp: String,
    picture: String,
}

pub struct Pictures {
    services: Arc<Services>,
    threads: Threads,
    projects: Projects,
}

impl Pictures {
    pub(super) fn new(services: Arc<Services>, threads: Threads, projects: Projects) -> Self {
        Self { services, threads, projects }
    }

    /// A digest of the answers that a launch would draw its first screen from.
    pub(crate) async fn picture_stamp(&self) -> Result<Option<String>> {
        let startup = self.projects.app_start().await?;
        let Some(id) = startup.last_thread_id.clone() else { return Ok(None) };
        let ThreadSnapshot { mut state, session, draft, .. } = self.threads.snapshot(&id).await?;
        let Turn::Idle { outcome } = &mut state.turn else { return Ok(None) };
        // A restart forgets it, and it shows only beside the offer to retry.
        outcome.take_if(|_| !state.can_retry);
        let stored = self.services.store.read(move |db| {
            let row = db.threads().get(&id)?;
            // Every change to an entry raises the revision.
            Ok((row.revision, db.unsent().of(row.key)?))
        });
        let (stored, threads) = (stored.await?, self.threads.threads_list().await?);
        // They name the agents, and their mistakes are shown.
        let settings = tokio::fs::read_to_string(self.services.home.settings()).await.ok();
        Ok(Some(digest(&serde_json::to_string(&(startup, state, session, draft, stored, threads, settings))?)))
    }

    pub(crate) async fn picture_save(&self, stamp: String, picture: String) -> Result<bool> {
        if self.services.caller.role != Role::Window {
            return Err(Error::Usage("Only the window keeps a picture of itself.".into()));
        }
        let _file = FILE.lock().await;
        if picture.len() > MAX_BYTES || self.picture_stamp().await?.as_ref() != Some(&stamp) {
            return Ok(false);
        }
        let path = self.services.home.picture();
        tokio::task::spawn_blocking(move || save_json(&path, &Stored { stamp, picture })).await?.map(|()| true)
    }

    pub(crate) async fn picture_read(&self) -> Result<Option<String>> {
        let _file = FILE.lock().await;
        let Some(Stored { stamp, picture }) = load_json(&self.services.home.picture()) else { return Ok(None) };
        if self.picture_stamp().await? == Some(stamp) {
            return Ok(Some(picture));
        }
        remove(&self.services.home);
        Ok(None)
    }
}

/// Call it after deleting a thread, whose text or title the picture may hold.
pub(super) async fn forget_picture(home: &Home) {
    let _file = FILE.lock().await;
    remove(home);
}

fn remove(home: &Home) {
    if let Err(error) = std::fs::remove_file(home.picture())
        && error.kind() != ErrorKind::NotFound
    {
        tracing::warn!(%error, "the picture of the first screen was not removed");
    }
}
