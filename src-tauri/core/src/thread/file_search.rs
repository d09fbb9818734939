//! The `@file` picker's search.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use crate::client::{best_matches, project_files};
use crate::{Result, Tiller};

/// One walk of the project serves the keys typed within this time.
const FRESH_FOR: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct FileList(Mutex<Option<Listed>>);

struct Listed {
    project: String,
    at: Instant,
    paths: Arc<Vec<String>>,
}

impl Tiller {
    pub async fn files_search(&self, thread_id: String, query: String) -> Result<Vec<String>> {
        let project = self.row(&thread_id).await?.cwd;
        let mut listed = self.live.files.0.lock().await;
        let paths = match listed.as_ref().filter(|listed| listed.project == project && listed.at.elapsed() < FRESH_FOR)
        {
            Some(listed) => listed.paths.clone(),
            None => {
                let folder = project.clone();
                let paths = Arc::new(tokio::task::spawn_blocking(move || project_files(folder.as_ref())).await?);
                listed.insert(Listed { project, at: Instant::now(), paths }).paths.clone()
            }
        };
        drop(listed);
        Ok(tokio::task::spawn_blocking(move || best_matches(&paths, &query)).await?)
    }
}
