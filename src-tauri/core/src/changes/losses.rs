//! Files of the user's that a turn took off the disk and that no revert puts back. A file that a command made in that
//! turn or an earlier one may be all that is left of them.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

use tiller_checkpoints::ProjectPath;

use super::parts::Part;
use crate::model::{EntryId, Step};

#[derive(Default, Clone)]
pub(super) struct Losses {
    /// The names of unrecorded files and folders, each with the last step in which one went.
    unrecorded: HashMap<String, EntryId>,
    /// Those that came into the project and went again, with the steps from the one to the other.
    passed_through: Vec<(RangeInclusive<EntryId>, ProjectPath)>,
}

impl Losses {
    pub fn of_unrecorded(steps: &[(EntryId, Step)]) -> Self {
        let named = steps.iter().flat_map(|(entry, step)| step.vanished.iter().map(|name| (name.clone(), *entry)));
        Self { unrecorded: named.collect(), passed_through: Vec::new() }
    }

    pub fn add(&mut self, steps: RangeInclusive<EntryId>, path: ProjectPath) {
        self.passed_through.push((steps, path));
    }

    /// What the file that `part` made may be the only copy of.
    pub fn held_by(&self, part: &Part) -> Option<String> {
        if part.file.is_authored || part.file.change.before.is_some() {
            return None;
        }
        let path = part.file.change.path.under(Path::new(""));
        let name = path.file_name()?.to_string_lossy();
        // An archive has the name of what it holds, with endings.
        let mut names = name.match_indices('.').map(|(at, _)| &name[..at]).chain([name.as_ref()]);
        let namesake = names.find(|name| self.unrecorded.get(*name).is_some_and(|entry| *entry > part.entry));
        let passed = self.passed_through.iter().find(|(steps, _)| steps.contains(&part.entry));
        namesake.map(Into::into).or(passed.map(|(_, path)| path.to_string()))
    }
}
