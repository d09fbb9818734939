//! Several changes to one path as one, without what others did to it in between.

use crate::merge::merge_bytes;
use crate::{Change, Checkpoints, Error, Kind, Result, Version};

#[derive(Debug, Clone, PartialEq)]
pub struct Composed {
    pub change: Change,
    /// Edits made in between could not be told apart, so they are part of the change.
    pub mixed: bool,
}

impl Checkpoints {
    /// It ends where `last` ends, and begins at that version with all the changes taken out again, latest first.
    pub fn compose(&self, earlier: &[&Change], last: &Change) -> Result<Composed> {
        let mut change = last.clone();
        let mut mixed = false;
        for step in earlier.iter().rev() {
            change.folders[0] = step.folders[0];
            let without = if change.before == step.after {
                Some(step.before)
            } else {
                self.take_out(step, change.before)?.map(Some)
            };
            mixed |= without.is_none();
            change.before = without.unwrap_or(step.before);
        }
        Ok(Composed { change, mixed })
    }

    fn take_out(&self, step: &Change, from: Option<Version>) -> Result<Option<Version>> {
        let file = |version: Option<Version>| version.filter(|version| version.kind == Kind::File);
        let (Some(before), Some(after), Some(from)) = (file(step.before), file(step.after), file(from)) else {
            return Ok(None);
        };
        let merged = match [after, from, before].iter().map(|version| self.read(version)).collect::<Result<Vec<_>>>() {
            Err(Error::Pruned) => None,
            contents => contents.map(|contents| merge_bytes(&contents[0], &contents[1], &contents[2]))?,
        };
        let mode = if from.mode == after.mode { before } else { from };
        merged.map(|content| self.store(&content, Some(&mode))).transpose()
    }
}
