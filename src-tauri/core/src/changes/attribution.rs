//! Whose work a change is. A checkpoint cannot say, so the file's time is held against what the agent was doing.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::normalise;
use crate::model::{Doubt, FileChange, StepFile};

/// A file's time comes from a coarser clock than ours.
const CLOCK_SLACK_MS: i64 = 50;

/// A tool call that could change files.
#[derive(Debug, Clone)]
pub(crate) struct Activity {
    pub from: i64,
    pub until: i64,
    /// Empty for a command, which may change any.
    pub paths: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Evidence {
    pub activities: Vec<Activity>,
    /// Files that changed while a card about them was open.
    pub also_edited: HashSet<String>,
    pub other_thread: bool,
    pub command_outlived: bool,
    pub interrupted: bool,
    /// The agent reports no tool calls, so there is nothing to hold a change against.
    pub agent_is_silent: bool,
    edits: HashMap<String, Edits>,
}

/// The edits to one file whose texts Tiller saw.
#[derive(Debug, Clone)]
struct Edits {
    first_before: String,
    last: FileChange,
    /// Each began where the one before it ended.
    unbroken: bool,
    approved: bool,
}

impl Evidence {
    pub fn edited(&mut self, change: FileChange, approved: bool) {
        let before = change.before.clone().unwrap_or_default();
        let edits = self.edits.entry(change.path.clone());
        let edits = edits.or_insert_with(|| Edits {
            first_before: before.clone(),
            last: change.clone(),
            unbroken: true,
            approved,
        });
        // An edit is told twice, as allowed and as written, and one that was allowed may not have been made.
        let is_repeat = edits.last.before == change.before;
        edits.unbroken &= is_repeat || edits.last.after == before;
        edits.approved &= approved || edits.last == change;
        edits.last = change;
    }

    pub(super) fn resolve_paths(&mut self, project: &Path) {
        for path in self.activities.iter_mut().flat_map(|activity| &mut activity.paths) {
            if let Ok(target) = crate::os::resolve(path.as_ref(), project) {
                *path = target.shown;
            }
        }
    }

    pub(super) fn judge(&self, file: &mut StepFile, texts: Option<&FileChange>, project: &Path) {
        let shown = file.change.path.under(Path::new(""));
        let name = shown.to_string_lossy();
        let edits = self.edits.get(name.as_ref()).zip(texts);
        let began_there = |(edits, texts): &(&Edits, &FileChange)| {
            edits.unbroken && edits.first_before == normalise(texts.before.as_deref().unwrap_or_default())
        };
        let modes = [file.change.before, file.change.after].map(|version| version.map(|version| version.mode));
        let only_text = modes[0].is_none() || modes[0] == modes[1];
        let is_exact = only_text
            && edits.filter(began_there).is_some_and(|(edits, texts)| edits.last.after == normalise(&texts.after));
        file.approved = is_exact && edits.is_some_and(|(edits, _)| edits.approved);

        // A file that is gone has no time, and then any moment will do.
        let at = changed_at(&project.join(&shown));
        let spans = |activity: &&Activity| {
            at.is_none_or(|at| (activity.from - CLOCK_SLACK_MS..=activity.until + CLOCK_SLACK_MS).contains(&at))
        };
        let is_command = |activity: &Activity| activity.paths.is_empty();
        let named = self
            .activities
            .iter()
            .filter(spans)
            .any(|activity| activity.paths.iter().any(|path| shown.starts_with(path)));
        let by_command = self.agent_is_silent || self.activities.iter().filter(spans).any(is_command);
        let only_we_know_of = !self.agent_is_silent && !self.activities.iter().any(is_command);
        file.doubt = match () {
            () if self.interrupted => Some(Doubt::Interrupted),
            () if is_exact => None,
            () if self.also_edited.contains(name.as_ref()) => Some(Doubt::AlsoEdited),
            () if only_we_know_of && edits.is_some_and(|edits| !began_there(&edits)) => Some(Doubt::AlsoEdited),
            () if named => None,
            () if self.other_thread => Some(Doubt::OtherThread),
            () if by_command => None,
            () if self.command_outlived => Some(Doubt::CommandOutlived),
            () if edits.is_some() => Some(Doubt::AlsoEdited),
            () => Some(Doubt::Unexplained),
        };
    }
}

/// In milliseconds. On Unix this is the inode's time, which a move or `cp -p` cannot set back.
fn changed_at(path: &Path) -> Option<i64> {
    let metadata = path.symlink_metadata().ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Some(metadata.ctime() * 1000 + metadata.ctime_nsec() / 1_000_000)
    }
    #[cfg(not(unix))]
    Some(metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis() as i64)
}
