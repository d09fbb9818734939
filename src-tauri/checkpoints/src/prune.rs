//! Deletes what nobody wants any more.

use std::collections::HashSet;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use crate::store::this_minute;
use crate::tree::{Node, Tree};
use crate::version::Hash;
use crate::{CheckpointId, Checkpoints, Error, Result, Version};

impl Checkpoints {
    /// Deletes all but `checkpoints`, `versions` and whatever was recorded, captured or stored within `grace`.
    ///
    /// It waits for running records. `grace` covers those that have ended but that the caller has not heard of.
    pub fn prune(&self, checkpoints: &[CheckpointId], versions: &[Version], grace: Duration) -> Result<()> {
        let _lease = self.lease()?;
        let minutes = i64::try_from(grace.as_secs().div_ceil(60)).unwrap_or(i64::MAX);
        let oldest = if grace.is_zero() { i64::MAX } else { this_minute() - minutes };
        self.store.database().execute("DELETE FROM leases WHERE minute < ?", [oldest])?;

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

        let mut database = self.store.database();
        let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for hash in hashes(&transaction, "SELECT hash FROM objects")? {
            if !trees.contains(&hash) && !files.contains(&hash) {
                transaction.prepare_cached("DELETE FROM objects WHERE hash = ?")?.execute([hash.0])?;
            }
        }
        transaction.execute("DELETE FROM stat_cache WHERE tree NOT IN (SELECT hash FROM objects)", [])?;
        Ok(transaction.commit()?)
    }
}

fn hashes(database: &Connection, query: &str) -> Result<Vec<Hash>> {
    Ok(database.prepare(query)?.query_map([], |row| row.get(0).map(Hash))?.collect::<Result<_, _>>()?)
}
