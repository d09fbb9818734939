//! The `@file` picker's search.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};
use tokio::sync::Mutex;

use crate::Result;

/// One walk of the project serves the keys typed within this time.
const FRESH_FOR: Duration = Duration::from_secs(5);
const MAX_LISTED: usize = 200_000;
const MAX_FOUND: usize = 30;

#[derive(Default)]
pub(super) struct FileList(Mutex<Option<Listed>>);

struct Listed {
    project: String,
    at: Instant,
    paths: Arc<Vec<String>>,
}

impl FileList {
    pub async fn search(&self, project: String, query: String) -> Result<Vec<String>> {
        let mut listed = self.0.lock().await;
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

/// The project's files and folders that no ignore file excludes, shallow ones first.
fn project_files(project: &Path) -> Vec<String> {
    let mut walk = ignore::WalkBuilder::new(project);
    walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    // What cannot be read cannot be mentioned either.
    let files = walk.build().flatten().filter(|entry| entry.depth() > 0);
    let relative = |entry: ignore::DirEntry| {
        let path = entry.path().strip_prefix(project).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        Some(if entry.file_type()?.is_dir() { path + "/" } else { path })
    };
    let mut paths: Vec<_> = files.filter_map(relative).take(MAX_LISTED).collect();
    paths.sort_by_cached_key(|path| (path.matches('/').count(), path.clone()));
    paths
}

fn best_matches(paths: &[String], query: &str) -> Vec<String> {
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let found = pattern.match_list(paths, &mut Matcher::new(Config::DEFAULT.match_paths()));
    found.into_iter().take(MAX_FOUND).map(|(path, _)| path.clone()).collect()
}
