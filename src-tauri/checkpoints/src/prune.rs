//! Deletes what nobody wants any more.

use std::collections::HashSet;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use crate::mend::clear_set_aside;
use crate::store::this_minute;
use crate::tree::{Node, Tree};
use crate::version::Hash;
use crate::{CheckpointId, Checkpoints, Error, Result, Version};

const DELETED_AT_ONCE: usize = 128;

impl Checkpoints {
    /// Deletes all but `checkpoints`, `versions` and whatever was recorded, captured or stored within `grace`.
    ///
    /// It waits for running records. `grace` covers those that have ended but that the caller has not heard of.
    pub fn prune(&self, checkpoints: &[CheckpointId], versions: &[Version], grace: Duration) -> Result<()> {
        let _lease = self.lease()?;
        let minutes = i64::try_from(grace.as_secs().div_ceil(60)).unwrap_or(i64::MAX);
        let oldest = if grace.is_zero() { i64::MAX } else { this_minute() - minutes };
        self.store.database().execute("DELETE FROM leases WHERE minute < ?", [oldest])?;
        clear_set_aside(&self.folder, grace)?;

        let wanted = self.wanted(checkpoints, versions)?;
        let mut database = self.store.database();
        let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for hash in hashes(&transaction, "SELECT hash FROM objects")? {
            if !wanted.contains(&hash) {
                transaction.prepare_cached("DELETE FROM objects WHERE hash = ?")?.execute([hash.0])?;
            }
        }
        transaction.execute("DELETE FROM stat_cache WHERE tree NOT IN (SELECT hash FROM objects)", [])?;
        Ok(transaction.commit()?)
    }

    /// Deletes the objects of work that did not fit on the disk, but for those that other work has come to use.
    pub(crate) fn take_back(&self, mut saved: Vec<Hash>) -> Result<()> {
        if saved.is_empty() {
            return Ok(());
        }
        let _lease = self.lease()?;
        let wanted = self.wanted(&[], &[])?;
        saved.retain(|hash| !wanted.contains(hash));
        let mut database = self.store.database();
        database.execute("DELETE FROM stat_cache", [])?;
        // A folder goes before its files. Deleting needs room for a journal, so each step is small.
        for step in saved.rchunks(DELETED_AT_ONCE) {
            let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for hash in step {
                transaction.prepare_cached("DELETE FROM objects WHERE hash = ?")?.execute([hash.0])?;
            }
            transaction.commit()?;
        }
        Ok(())
    }

    /// The objects of these, and of all that is shielded.
    fn wanted(&self, checkpoints: &[CheckpointId], versions: &[Version]) -> Result<HashSet<Hash>> {
        let mut files = hashes(&self.store.database(), "SELECT hash FROM leases WHERE NOT is_tree")?;
        files.extend(versions.iter().chain(&self.recovered_versions()?).map(|version| version.hash));
        let mut files: HashSet<_> = files.into_iter().collect();
        let mut queue = hashes(&self.store.database(), "SELECT hash FROM leases WHERE is_tree")?;
        queue.extend(checkpoints.iter().map(|id| id.0));
        let mut trees = HashSet::new();
        while let Some(hash) = queue.pop() {
            if !trees.insert(hash) {
                continue;
            }
            let tree = match Tree::below(&self.store, Node::Folder(hash)) {
                // An id that is long gone must not stand in the way of every later prune.
                Err(Error::Pruned) => continue,
                tree => tree?,
            };
            for (_, node) in tree.entries {
                match node {
                    Node::Folder(hash) => queue.push(hash),
                    Node::File(version) => files.extend([version.hash]),
                    _ => {}
                }
            }
        }
        files.extend(trees);
        Ok(files)
    }
}

fn hashes(database: &Connection, query: &str) -> Result<Vec<Hash>> {
    Ok(database.prepare(query)?.query_map([], |row| row.get(0).map(Hash))?.collect::<Result<_, _>>()?)
}
