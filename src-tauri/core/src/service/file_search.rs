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
    folders: Vec<String>,
    at: Instant,
    paths: Arc<Vec<Found>>,
}

/// One in an added folder is matched from that folder's name on, since the way there says nothing of the file.
struct Found {
    path: String,
    matched_from: usize,
}

impl AsRef<str> for Found {
    fn as_ref(&self) -> &str {
        &self.path[self.matched_from..]
    }
}

impl FileList {
    /// The first of the `folders` is the thread's own. Paths in the others are absolute.
    pub async fn search(&self, folders: Vec<String>, query: String) -> Result<Vec<String>> {
        let mut listed = self.0.lock().await;
        let paths = match listed.as_ref().filter(|listed| listed.folders == folders && listed.at.elapsed() < FRESH_FOR)
        {
            Some(listed) => listed.paths.clone(),
            None => {
                let walked = folders.clone();
                let paths = Arc::new(tokio::task::spawn_blocking(move || all_files(&walked)).await?);
                listed.insert(Listed { folders, at: Instant::now(), paths }).paths.clone()
            }
        };
        drop(listed);
        Ok(tokio::task::spawn_blocking(move || best_matches(&paths, &query)).await?)
    }
}

fn all_files(folders: &[String]) -> Vec<Found> {
    let Some((own, added)) = folders.split_first() else { return Vec::new() };
    let mut all: Vec<_> = project_files(own.as_ref()).into_iter().map(|path| Found { path, matched_from: 0 }).collect();
    for folder in added {
        let matched_from = folder.rfind(std::path::MAIN_SEPARATOR).map_or(0, |at| at + 1);
        let paths = [String::new()].into_iter().chain(project_files(folder.as_ref()));
        let outside = paths.map(|path| format!("{folder}/{path}")).filter(|path| !Path::new(path).starts_with(own));
        all.extend(outside.map(|path| Found { path, matched_from }));
    }
    all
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

fn best_matches(paths: &[Found], query: &str) -> Vec<String> {
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let found = pattern.match_list(paths, &mut Matcher::new(Config::DEFAULT.match_paths()));
    found.into_iter().take(MAX_FOUND).map(|(found, _)| found.path.clone()).collect()
}
