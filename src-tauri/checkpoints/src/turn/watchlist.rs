//! The unrecorded files that are known to be older than a turn. No copy of them is kept, so if one goes, what the turn
//! made of it may be all that is left.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use crate::bounds::is_history_name;
use crate::disk;
use crate::path::ProjectPath;
use crate::survey::Moment;

/// The ignored places are looked over before every turn, and one of them may be `node_modules`.
const MAX_IGNORED: usize = 2000;
const MAX_IN_AN_IGNORED_FOLDER: usize = 200;
const MAX_IN_A_NAMED_FOLDER: usize = 1000;
const MAX_WATCHED: usize = 20_000;

/// A file, or a folder of which not all files are known.
#[derive(Clone, Copy)]
pub(super) struct Watched {
    pub inode: Option<u64>,
    /// `None` for a folder.
    pub size: Option<u64>,
}

pub(super) struct Watchlist {
    began: Moment,
    /// By real path.
    pub watched: BTreeMap<PathBuf, Watched>,
    named_folders: HashSet<PathBuf>,
}

impl Watchlist {
    /// Of the ignored files, and those nearest the top of the ignored folders.
    pub fn of_ignored(root: &Path, ignored: &[ProjectPath], began: Moment) -> Self {
        let mut list = Self { began, watched: BTreeMap::new(), named_folders: HashSet::new() };
        let mut ignored: Vec<_> = ignored.iter().collect();
        ignored.sort_by_cached_key(|path| (path.names().count(), *path));
        let mut allowance = MAX_IGNORED;
        for path in ignored.into_iter().take(MAX_IGNORED) {
            allowance -= list.add(&path.under(root), allowance.min(MAX_IN_AN_IGNORED_FOLDER));
        }
        list
    }

    /// The same look at other ignored places, for what is as old.
    pub fn again(&self, root: &Path, ignored: &[ProjectPath]) -> Self {
        Self::of_ignored(root, ignored, self.began)
    }

    /// Adds a file or folder that a tool call names.
    pub fn add_named(&mut self, path: &Path) {
        if self.watched.len() < MAX_WATCHED && (!path.is_dir() || self.named_folders.insert(path.into())) {
            self.add(path, MAX_IN_A_NAMED_FOLDER);
        }
    }

    pub fn is_old(&self, found: &Metadata) -> bool {
        self.began.saw_born(found).unwrap_or(self.began.saw_written(found))
    }

    /// Reads at most `allowance` names below `top`, and returns how many it read.
    fn add(&mut self, top: &Path, allowance: usize) -> usize {
        let mut read = 0;
        let mut waiting = VecDeque::from([top.to_owned()]);
        while let Some(path) = waiting.pop_front() {
            let Ok(found) = path.symlink_metadata() else { continue };
            let mut is_wanted = found.is_file() && found.len() > 0;
            if found.is_dir() {
                let is_open =
                    read < allowance && !path.file_name().is_some_and(|it| is_history_name(it.as_encoded_bytes()));
                let mut entries = is_open.then(|| path.read_dir().ok()).flatten();
                for entry in entries.iter_mut().flatten().flatten().take(allowance - read) {
                    waiting.push_back(entry.path());
                    read += 1;
                }
                is_wanted = entries.is_none_or(|mut rest| rest.next().is_some());
            }
            if is_wanted && self.is_old(&found) {
                let size = found.is_file().then_some(found.len());
                self.watched.entry(path).or_insert(Watched { inode: disk::inode(&found), size });
            }
        }
        read
    }
}
