//! Brings files back to stored versions without destroying what was written since.

mod journal;
mod outcome;
mod plan;
mod write;

pub use self::outcome::{Item, Outcome, Restored, Status};
use crate::ledger::{Ledger, Page};
use crate::{Checkpoints, Result};

impl Checkpoints {
    /// What [`Self::restore`] would do now, for each item in order.
    pub fn preview(&self, items: &[Item]) -> Result<Vec<Outcome>> {
        self.storing(|batch| self.plan(batch, items))
    }

    /// A file that cannot be written is reported in its outcome, and does not hold up the others.
    pub fn restore(&self, items: &[Item]) -> Result<Restored> {
        let lease = self.lease()?;
        let (id, journal) = self.begin_restore(items)?;
        let restored = self.carry_out(&lease, &journal);
        // Without the page, a turn that runs now lists these files too. That is no reason to withhold the undo.
        Ledger::within(&self.storage).add(&Page { root: self.root.clone(), undo: restored.undo.clone() }).ok();
        self.end_restore(id)?;
        Ok(restored)
    }
}
