//! What changed just before a checkpoint that came too late, since the agent was at work before Tiller heard of it.

use tiller_checkpoints::{Change, CheckpointId, Checkpoints, Result, Traced};

use super::attribution::changed_at;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Gap<Earlier = CheckpointId> {
    /// The last checkpoint before the late one.
    pub earlier: Earlier,
    /// What changed before this time is the user's.
    pub since: i64,
}

impl Gap {
    pub(super) fn missed(self, checkpoints: &Checkpoints, late: CheckpointId) -> Result<Vec<Change>> {
        let mut changes = checkpoints.compare(self.earlier, late)?;
        changes.retain(|change| {
            // A file that is gone has no time, but taking it away changed its folder.
            let path = change.path.under(checkpoints.root());
            path.ancestors().find_map(changed_at).is_some_and(|at| at >= self.since)
        });
        Ok(changes)
    }
}

/// Lets `changes`, which are sorted by path, begin where the `missed` ones did.
pub(super) fn prepend(missed: &[Change], changes: &mut Vec<Traced>) {
    for early in missed {
        match changes.binary_search_by(|later| later.change.path.cmp(&early.path)) {
            Ok(index) => changes[index].change.before = early.before,
            Err(index) => changes.insert(index, early.clone().into()),
        }
    }
    changes.retain(|traced| traced.change.before != traced.change.after);
}
