//! Checkpoints are kept for 30 days. Once a day, after a turn, the rest is deleted.

use std::sync::Arc;
use std::time::Duration;

use tiller_checkpoints::Checkpoints;

use crate::changes::note_authorship;
use crate::client::sandbox::clear_unused_sandboxes;
use crate::model::DAY_MS;
use crate::repo::clear_expired;
use crate::thread::shared::Services;
use crate::{Result, now};

const KEPT_MS: i64 = 30 * DAY_MS;
/// Covers the first checkpoints of turns that are still open, which no step names yet.
const GRACE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub(super) async fn prune(services: Arc<Services>, recorded: Vec<String>) {
    let due = services.store.write(move |db| {
        recorded.iter().try_for_each(|folder| db.review().note_recorded(folder))?;
        db.review().folders_to_prune(now() - DAY_MS)
    });
    let due = due.await;
    for folder in due.map_err(|error| tracing::warn!(%error, "checkpoints were not pruned")).into_iter().flatten() {
        if let Err(error) = prune_folder(&services, folder).await {
            tracing::warn!(%error, "a folder's checkpoints were not pruned");
        }
    }
    let clear = move || {
        clear_expired(&services.home);
        clear_unused_sandboxes(&services.home, Duration::from_millis(KEPT_MS.unsigned_abs()));
    };
    if let Err(error) = tokio::task::spawn_blocking(clear).await {
        tracing::warn!(%error, "removed worktrees were not cleared away");
    }
}

async fn prune_folder(services: &Services, (folder, used_at): (String, i64)) -> Result<()> {
    let cwd = folder.clone();
    if let Some(thread) = services.store.read(move |db| db.threads().in_folder(&cwd)).await?.pop() {
        note_authorship(&services.store, &services.home, thread.project).await?;
    }
    let storage = services.home.checkpoints();
    let cwd = folder.clone();
    let oldest = now() - KEPT_MS;
    let steps = services
        .store
        .read(move |db| {
            Ok([db.review().steps_since(&cwd, oldest)?, db.review().added_steps_since(&cwd, oldest)?].concat())
        })
        .await?;
    let prune = move || {
        if steps.is_empty() && used_at < oldest {
            return Checkpoints::delete(&storage, folder.as_ref());
        }
        let files = steps.iter().flat_map(|(_, step)| &step.files);
        let versions: Vec<_> = files.flat_map(|file| [file.change.before, file.change.after]).flatten().collect();
        Checkpoints::open(&storage, folder.as_ref())?.prune(&[], &versions, GRACE)
    };
    Ok(tokio::task::spawn_blocking(prune).await??)
}
