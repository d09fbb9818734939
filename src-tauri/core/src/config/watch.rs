//! Waiting for any of a few files to change, appear or go.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use notify::{Event, RecursiveMode, Watcher};
use tokio::sync::Notify;

/// Also catches what a watcher misses, as on a network drive.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const WAIT_WITHOUT_WATCHER: Duration = Duration::from_secs(1);
/// An editor saves in several steps.
const SETTLING: Duration = Duration::from_millis(50);

/// The files' revision, as soon as it is not `known`, or after a while.
pub(crate) async fn next_revision(paths: &[PathBuf], known: Option<&str>) -> String {
    let changed = Arc::new(Notify::new());
    let watcher = watch(paths, changed.clone()).inspect_err(|error| tracing::debug!(%error, "settings are polled"));
    if known == Some(&revision(paths)) {
        let limit = if watcher.is_ok() { LONGEST_WAIT } else { WAIT_WITHOUT_WATCHER };
        tokio::time::timeout(limit, changed.notified()).await.ok();
        tokio::time::sleep(SETTLING).await;
    }
    revision(paths)
}

/// Folders are watched, since saving often replaces the file. For a link, so is its target's.
fn watch(paths: &[PathBuf], changed: Arc<Notify>) -> notify::Result<impl Watcher> {
    let files: Vec<_> =
        paths.iter().flat_map(|path| [Some(path.clone()), path.canonicalize().ok()]).flatten().collect();
    let names: Vec<_> = files.iter().filter_map(|file| file.file_name()).map(ToOwned::to_owned).collect();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        let is_ours = |path: &PathBuf| names.iter().any(|name| path.file_name() == Some(name));
        if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(is_ours)) {
            changed.notify_one();
        }
    })?;
    for folder in files.iter().filter_map(|file| file.parent()) {
        watcher.watch(folder, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}

/// It changes when any of the files does.
pub(crate) fn revision(paths: &[PathBuf]) -> String {
    let mut hasher = DefaultHasher::new();
    for path in paths {
        std::fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok())).hash(&mut hasher);
    }
    format!("{:x}", hasher.finish())
}
