//! The files that a repository tracks, which are recorded even where an ignore pattern matches them.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::command::Git;
use super::directory::GitDirectory;
use super::saved_listing::SavedListing;
use crate::disk;
use crate::error::Result;
use crate::path::ProjectPath;
use crate::stat_cache::Stat;
use crate::store::locked;

/// What git has listed so far, by folder. Most turns leave the index alone, and then one listing serves both ends.
pub(crate) struct TrackedLists {
    lists: Mutex<HashMap<PathBuf, Arc<Tracked>>>,
    saved_file: PathBuf,
}

impl TrackedLists {
    /// The listing of the project's own repository is saved in `folder`, for the turns to come.
    pub fn new(folder: &Path) -> Self {
        Self { lists: Mutex::default(), saved_file: folder.join("tracked") }
    }

    /// `folder` is in the work tree whose top is `top`, and is `prefix` in the project.
    pub fn get(&self, top: &Path, folder: &Path, prefix: &ProjectPath) -> Arc<Tracked> {
        // Git replaces its index whole, so a new one has another inode or time.
        let index = GitDirectory::of(top).own.join("index").metadata().ok().as_ref().map(Stat::of);
        let mut lists = locked(&self.lists);
        if let Some(known) = lists.get(folder).filter(|known| known.index == index && known.failure().is_none()) {
            return known.clone();
        }
        let saved = index.filter(|index| *prefix == ProjectPath::ROOT && index.is_settled(disk::now()));
        let saved = saved.map(|index| SavedListing::new(self.saved_file.clone(), index));
        let fresh = Tracked { folder: folder.into(), prefix: prefix.clone(), index, saved, listing: OnceLock::new() };
        lists.entry(folder.into()).insert_entry(Arc::new(fresh)).get().clone()
    }
}

pub(crate) struct Tracked {
    folder: PathBuf,
    /// Where `folder` is in the project.
    prefix: ProjectPath,
    index: Option<Stat>,
    saved: Option<SavedListing>,
    /// Git is asked only once an ignored file is met.
    listing: OnceLock<Result<Listing>>,
}

struct Listing {
    printed: Vec<u8>,
    /// Sorted by path, as the index is.
    paths: Vec<Range<usize>>,
}

impl Tracked {
    pub fn begins_at(&self, folder: &ProjectPath) -> bool {
        self.prefix == *folder
    }

    /// Has the answers ready for the questions below.
    pub fn ask_git(&self) {
        self.listing();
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
        let Listing { printed, paths } = self.listing()?;
        paths.get(paths.partition_point(|path| printed[path.clone()] < *start)).map(|path| &printed[path.clone()])
    }

    fn listing(&self) -> Option<&Listing> {
        let list = || {
            let ask = || Git::offline(&self.folder).bytes(&["ls-files", "-z"], &[]);
            let printed = self.saved.as_ref().map_or_else(ask, |saved| saved.read_or(ask))?;
            let ends = printed.iter().enumerate().filter(|(_, byte)| **byte == 0).map(|(end, _)| end);
            let paths = ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end)).collect();
            Ok(Listing { printed, paths })
        };
        self.listing.get_or_init(list).as_ref().ok()
    }
}
