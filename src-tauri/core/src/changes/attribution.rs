//! Whose work a change is. A checkpoint cannot say, so the file's time is held against what the agent was doing.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use tiller_checkpoints::{Change, Checkpoints, Kind, Origin, Other, Traced};

use super::step::texts;
use super::text_file::normalise;
use crate::model::{Doubt, FileChange, StepFile, shown_path};

/// A file's time comes from a coarser clock than ours.
const CLOCK_SLACK_MS: i64 = 50;

/// A tool call that could change files.
#[derive(Debug, Clone)]
pub(crate) struct Opportunity {
    pub from: i64,
    pub until: i64,
    /// Empty for a command, which may change any.
    pub paths: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Evidence {
    pub opportunities: Vec<Opportunity>,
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

impl Edits {
    fn began_at(&self, texts: &FileChange) -> bool {
        self.unbroken && self.first_before == normalise(texts.before.as_deref().unwrap_or_default())
    }

    fn ended_at(&self, texts: &FileChange) -> bool {
        self.last.after == normalise(&texts.after)
    }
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

    /// Its paths count from the project, and those of the result from `folder`.
    pub(super) fn seen_from(&self, folder: &Path, project: &Path) -> Self {
        let from_folder = |path: &String| shown_path(&project.join(path), folder);
        let mut seen = Self {
            also_edited: self.also_edited.iter().map(from_folder).collect(),
            edits: self.edits.iter().map(|(path, edits)| (from_folder(path), edits.clone())).collect(),
            ..self.clone()
        };
        let named = seen.opportunities.iter_mut().flat_map(|opportunity| &mut opportunity.paths);
        named.for_each(|path| *path = from_folder(path));
        seen
    }

    pub(super) fn resolve_paths(&mut self, project: &Path) {
        for path in self.opportunities.iter_mut().flat_map(|opportunity| &mut opportunity.paths) {
            if let Ok(target) = crate::os::resolve(path.as_ref(), project) {
                *path = target.shown;
            }
        }
    }

    pub(super) fn ran_commands(&self) -> bool {
        self.agent_is_silent || self.opportunities.iter().any(Opportunity::is_command)
    }

    /// Whether the agent ran a command, or named something that is gone.
    pub(super) fn may_have_removed(&self, project: &Path) -> bool {
        let mut named = self.opportunities.iter().flat_map(|opportunity| &opportunity.paths);
        self.ran_commands() || named.any(|path| !project.join(path).exists())
    }

    /// Whether Tiller saw the very texts that make up the change.
    pub(super) fn is_authored(&self, checkpoints: &Checkpoints, change: &Change) -> bool {
        let edits = self.edits.get(change.path.under(Path::new("")).to_string_lossy().as_ref());
        edits.is_some_and(|edits| texts(checkpoints, change).is_ok_and(|it| edits.began_at(&it) && edits.ended_at(&it)))
    }

    pub(super) fn judge(&self, checkpoints: &Checkpoints, traced: Traced) -> StepFile {
        let Traced { change, origin, shared_with } = traced;
        let texts = texts(checkpoints, &change).ok();
        let shown = change.path.under(Path::new(""));
        let name = shown.to_string_lossy();
        let edits = self.edits.get(name.as_ref()).filter(|_| texts.is_some());
        let seen = edits.zip(texts.as_ref());
        let began_there = seen.is_some_and(|(edits, texts)| edits.began_at(texts));
        let ended_there = seen.is_some_and(|(edits, texts)| edits.ended_at(texts));
        let keeps_mode = change.before.is_none_or(|before| change.after.is_some_and(|after| after.mode == before.mode));
        let is_exact = began_there && ended_there && keeps_mode;

        // A file that is gone has no time, and then any moment will do.
        let was_moved = !matches!(origin, None | Some(Origin::Vanished(_)));
        let times = times_of(&change, was_moved, checkpoints.root());
        let at_work = || {
            self.opportunities
                .iter()
                .filter(|opportunity| times.is_empty() || times.iter().any(|at| opportunity.spans(*at)))
        };
        let is_named = at_work().any(|opportunity| opportunity.paths.iter().any(|path| shown.starts_with(path)));
        let by_command = self.agent_is_silent || at_work().any(Opportunity::is_command);
        let doubt = match () {
            () if self.interrupted => Some(Doubt::Interrupted),
            () if is_exact => None,
            () if shared_with == Some(Other::Git) => Some(Doubt::Git),
            () if shared_with == Some(Other::Restore) => Some(Doubt::AlsoEdited),
            () if self.also_edited.contains(name.as_ref()) => Some(Doubt::AlsoEdited),
            () if !self.ran_commands() && edits.is_some() && !began_there => Some(Doubt::AlsoEdited),
            () if is_named => None,
            () if self.other_thread => Some(Doubt::OtherThread),
            () if by_command => None,
            () if self.command_outlived => Some(Doubt::CommandOutlived),
            () if edits.is_some() => Some(Doubt::AlsoEdited),
            () => Some(Doubt::Unexplained),
        };
        let approved = is_exact && edits.is_some_and(|edits| edits.approved);
        StepFile { doubt, approved, origin, is_authored: is_exact, ..StepFile::new(change, texts.as_ref()) }
    }
}

impl Opportunity {
    fn is_command(&self) -> bool {
        self.paths.is_empty()
    }

    fn spans(&self, at: i64) -> bool {
        (self.from - CLOCK_SLACK_MS..=self.until.saturating_add(CLOCK_SLACK_MS)).contains(&at)
    }
}

/// When the change may have been made. Moving a folder changes the folder's time, and not those of the files in it.
fn times_of(change: &Change, was_moved: bool, root: &Path) -> Vec<i64> {
    let Some(own) = changed_at(&change.path.under(root)) else { return Vec::new() };
    // An empty folder, or a file of which there is no copy, has no known origin.
    let is_traced = change.after.is_some_and(|after| matches!(after.kind, Kind::File | Kind::Symlink));
    let folders = match (was_moved, is_traced) {
        (true, _) => change.path.folders(),
        (false, false) => change.new_folders(),
        (false, true) => Vec::new(),
    };
    let later = folders.into_iter().filter_map(|folder| changed_at(&folder.under(root))).filter(|at| *at > own);
    later.chain([own]).collect()
}

/// In milliseconds. On Unix this is the inode's time, which a move or `cp -p` cannot set back.
pub(super) fn changed_at(path: &Path) -> Option<i64> {
    let metadata = path.symlink_metadata().ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Some(metadata.ctime() * 1000 + metadata.ctime_nsec() / 1_000_000)
    }
    #[cfg(not(unix))]
    Some(metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis() as i64)
}
