//! Remembers which version a file had at which size and times, so that an unchanged file is not read again.

use std::collections::HashMap;
use std::fs::Metadata;

use serde::{Deserialize, Serialize};

use crate::store::Store;
use crate::version::Hash;
use crate::{ProjectPath, Result, Version, disk};

const SECOND: i64 = 1_000_000_000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stat {
    size: u64,
    mode: u32,
    inode: u64,
    modified: i64,
    /// On Unix no program can set this time, so it gives away a write that put `modified` back.
    changed: i64,
}

impl Stat {
    pub fn of(metadata: &Metadata) -> Self {
        let modified = disk::modified(metadata);
        let inode = disk::inode(metadata).unwrap_or(0);
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            metadata.ctime().saturating_mul(SECOND).saturating_add(metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed = modified;
        Self { size: metadata.len(), mode: disk::mode(metadata), inode, modified, changed }
    }

    /// Unlike `==`, this still holds after a rename.
    pub fn is_same_content(&self, other: &Self) -> bool {
        Self { changed: other.changed, ..*self } == *other
    }

    /// Whether any write from `now` on would give the file other times. Within one tick of the file system's clock
    /// it would not, and the file must be read again next time. Times in whole seconds point to a coarse clock.
    pub fn is_settled(&self, now: i64) -> bool {
        let tick = |time| if time % SECOND == 0 { 3 * SECOND } else { SECOND / 10 };
        let past = |time: i64| time != 0 && time.saturating_add(tick(time)) < now;
        past(self.changed) && now.abs_diff(self.modified) > tick(self.modified).unsigned_abs()
    }
}

/// A folder's files, sorted by name.
pub(crate) type Files<'a> = Vec<(&'a [u8], Stat, Version)>;

/// Every version in `files` is also in `tree`, so the entry is good for as long as that tree is stored.
pub(crate) struct CachedFolder {
    pub tree: Hash,
    files: Vec<u8>,
}

impl CachedFolder {
    pub fn files(&self) -> Result<Files<'_>> {
        Ok(postcard::from_bytes(&self.files)?)
    }
}

pub(crate) struct StatCache(HashMap<Vec<u8>, CachedFolder>);

impl StatCache {
    pub fn load(store: &Store) -> Result<Self> {
        let database = store.database();
        let mut query = database.prepare("SELECT folder, tree, files FROM stat_cache")?;
        let rows = query
            .query_map([], |row| Ok((row.get(0)?, CachedFolder { tree: Hash(row.get(1)?), files: row.get(2)? })))?;
        Ok(Self(rows.collect::<Result<_, _>>()?))
    }

    pub fn get(&self, folder: &ProjectPath) -> Option<&CachedFolder> {
        self.0.get(folder.bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_written_within_a_clock_tick_is_not_trusted() {
        let written = |time| Stat { size: 1, mode: 0, inode: 1, modified: time, changed: time };
        let coarse = 100 * SECOND;
        let fine = coarse + 5;
        assert!(!written(fine).is_settled(fine + SECOND / 100));
        assert!(written(fine).is_settled(fine + SECOND));
        assert!(!written(coarse).is_settled(coarse + 2 * SECOND));
        assert!(written(coarse).is_settled(coarse + 4 * SECOND));
        assert!(!written(fine).is_settled(fine - 10 * SECOND));
    }
}
