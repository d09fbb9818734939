//! The files that a repository tracks, which are recorded even where an ignore pattern matches them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::command::Git;
use super::directory::GitDirectory;
use crate::error::Result;
use crate::path::ProjectPath;
use crate::stat_cache::Stat;
use crate::store::locked;

/// What git has listed so far, by folder. Most turns leave the index alone, and then one listing serves both ends.
#[derive(Default)]
pub(crate) struct TrackedLists(Mutex<HashMap<PathBuf, Arc<Tracked>>>);

impl TrackedLists {
    /// `folder` is in the work tree whose top is `top`, and is `prefix` in the project.
    pub fn get(&self, top: &Path, folder: &Path, prefix: &ProjectPath) -> Arc<Tracked> {
        // Git replaces its index whole, so a new one has another inode or time.
        let index = GitDirectory::of(top).own.join("index").metadata().ok().as_ref().map(Stat::of);
        let mut lists = locked(&self.0);
        if let Some(known) = lists.get(folder).filter(|known| known.index == index && known.failure().is_none()) {
            return known.clone();
        }
        let fresh = Tracked { folder: folder.into(), prefix: prefix.clone(), index, listing: OnceLock::new() };
        lists.entry(folder.into()).insert_entry(Arc::new(fresh)).get().clone()
    }
}

pub(crate) struct Tracked {
    folder: PathBuf,
    /// Where `folder` is in the project.
    prefix: ProjectPath,
    index: Option<Stat>,
    /// Git is asked only once an ignored file is met. Sorted, as the index is.
    listing: OnceLock<Result<Vec<Box<[u8]>>>>,
}

impl Tracked {
    pub fn begins_at(&self, folder: &ProjectPath) -> bool {
        self.prefix == *folder
    }

    /// A file, or a submodule.
    pub fn has(&self, path: &ProjectPath) -> bool {
        self.first_from(self.relative(path)) == Some(self.relative(path))
    }

    pub fn has_any_in(&self, folder: &ProjectPath) -> bool {
        let start = [self.relative(folder), b"/"].concat();
        self.first_from(&start).is_some_and(|first| first.starts_with(&start))
    }

    /// Why git could not say, if it was asked.
    pub fn failure(&self) -> Option<String> {
        self.listing.get()?.as_ref().err().map(ToString::to_string)
    }

    fn relative<'a>(&self, path: &'a ProjectPath) -> &'a [u8] {
        let rest = &path.bytes()[self.prefix.bytes().len()..];
        rest.strip_prefix(b"/").unwrap_or(rest)
    }

    fn first_from(&self, start: &[u8]) -> Option<&[u8]> {
        let listing = self.listing.get_or_init(|| {
            let printed = Git::offline(&self.folder).bytes(&["ls-files", "-z"], &[])?;
            Ok(printed.split(|byte| *byte == 0).filter(|path| !path.is_empty()).map(Box::from).collect())
        });
        let listing = listing.as_ref().ok()?;
        listing.get(listing.partition_point(|path| **path < *start)).map(|path| &**path)
    }
}
