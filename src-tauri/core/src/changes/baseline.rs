//! One folder as a turn found it. Everything here blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tiller_checkpoints::{
    Account, AgentWork, Change, CheckpointId, Checkpoints, Error, Opening, Progress, ProjectPath, RecordOptions,
    Recorded, Remark, Result, Version, mend,
};

use super::attribution::Evidence;
use super::folder::{checkpoints_of, holds_home_folder};
use super::gap::{Gap, prepend};
use super::named::{Named, Targets};
use super::step::{count_renames, text};
use super::text_file::normalise;
use crate::Home;
use crate::model::{Doubt, EntryId, FileChange, Step};

/// It ends the notice of a turn that has no checkpoint.
pub(crate) const NOT_RECORDED: &str = "What this turn changes on disk cannot be listed or undone.";
const AT_HOME: &str = "This project holds your home folder, so Tiller records only the files that git tracks or that a \
                       tool call names. Commands may have changed others.";

pub(super) struct Baseline {
    pub id: CheckpointId,
    checkpoints: Checkpoints,
    project: PathBuf,
    /// `None` if the process that recorded the checkpoint has died.
    opening: Option<Opening>,
    /// Where the damaged checkpoints went that this one could not join.
    set_aside: Option<PathBuf>,
    /// Files that tool calls named, as they were then. The checkpoint lacks them if they are ignored.
    named: Mutex<BTreeMap<ProjectPath, Option<Version>>>,
    /// Changes that came before the checkpoint, and yet count.
    missed: Vec<Change>,
}

impl Baseline {
    /// Checkpoints that are damaged are set aside first, and with them the one that `gap` begins at.
    pub fn record(home: &Home, project: PathBuf, gap: Option<Gap>, progress: &Progress) -> Result<Self> {
        let mut set_aside = mend(&home.checkpoints(), &project)?;
        let mut recorded = Self::record_as_is(home, project.clone(), gap.filter(|_| set_aside.is_none()), progress);
        if let Err(Error::Damaged(_)) = recorded {
            set_aside = mend(&home.checkpoints(), &project)?.or(set_aside);
            recorded = Self::record_as_is(home, project, None, progress);
        }
        Ok(Self { set_aside, ..recorded? })
    }

    fn record_as_is(home: &Home, project: PathBuf, gap: Option<Gap>, progress: &Progress) -> Result<Self> {
        let checkpoints = checkpoints_of(home, &project)?;
        let Recorded { id, unreadable, survey } =
            checkpoints.record(RecordOptions { progress: Some(progress), ..Default::default() })?;
        if let Some((_, first)) = unreadable.first() {
            tracing::warn!(count = unreadable.len(), first, "a checkpoint lacks paths that could not be read");
        }
        let missed = gap.map(|gap| gap.missed(&checkpoints, id)).transpose()?.unwrap_or_default();
        let opening = Some(Opening::new(&checkpoints, survey));
        Ok(Self { opening, missed, ..Self::bare(id, checkpoints, project) })
    }

    /// One that an earlier process recorded.
    pub fn reopen(home: &Home, project: PathBuf, id: CheckpointId) -> Result<Self> {
        Ok(Self::bare(id, checkpoints_of(home, &project)?, project))
    }

    fn bare(id: CheckpointId, checkpoints: Checkpoints, project: PathBuf) -> Self {
        Self { id, checkpoints, project, opening: None, missed: Vec::new(), set_aside: None, named: Mutex::default() }
    }

    /// What the user must know of the folder's checkpoints.
    pub fn warning(&self) -> Option<String> {
        Some(format!(
            "This project's checkpoints were damaged, so Tiller started them anew. Some changes of earlier turns may no \
             longer be shown or undone. The damaged file is kept as {}.",
            self.set_aside.as_ref()?.display()
        ))
    }

    /// Looks at what a call names, and copies the files that it may change.
    pub fn cover(&self, call: &Named) {
        let Targets { files: paths, folders, picks } = call.targets();
        if let Some(opening) = &self.opening {
            let targets = paths.iter().chain(&folders).filter_map(|path| crate::os::resolve(path, &self.project).ok());
            targets.for_each(|target| opening.watch(&target.real));
            picks.iter().for_each(|pick| opening.expect(pick));
        }
        if call.only_reads {
            return;
        }
        // Held throughout, so that nobody goes on to write a file that is still being copied.
        let mut named = self.named.lock();
        for path in paths.iter().filter_map(|path| self.inside(path)) {
            if !named.contains_key(&path) && !path.under(&self.project).is_dir() {
                match self.checkpoints.capture(&path) {
                    Ok(version) => drop(named.insert(path, version)),
                    Err(error) => tracing::info!(%error, "a file that a tool call named was not copied"),
                }
            }
        }
    }

    /// An agent that writes unasked can be quicker than our copy. Its own diff then says what the file held.
    pub fn cover_applied(&self, change: &FileChange) {
        let Some(path) = self.inside(change.path.as_ref()).filter(|_| change.placed) else { return };
        let mut named = self.named.lock();
        let copy = named.get(&path).copied();
        let holds_edit = |version| {
            text(&self.checkpoints, version).is_ok_and(|text| text.is_some_and(|text| normalise(&text) == change.after))
        };
        // A diff with no earlier text may hide an overwrite, and undoing that as a creation would delete the file.
        if let Some(before) = change.before.as_ref().filter(|_| copy.is_none_or(holds_edit)) {
            match self.checkpoints.store(before.as_bytes(), copy.flatten().as_ref()) {
                Ok(version) => drop(named.insert(path, Some(version))),
                Err(error) => tracing::info!(%error, "a file's earlier text was not stored"),
            }
        }
    }

    fn inside(&self, path: &Path) -> Option<ProjectPath> {
        ProjectPath::new(crate::os::resolve(path, &self.project).ok().filter(|target| !target.outside)?.shown).ok()
    }

    /// Records the project again, and says what changed since and whose work it is.
    pub fn step(
        &self,
        of: Vec<EntryId>,
        mut evidence: Evidence,
        others: &[&Self],
        progress: &Progress,
    ) -> Result<(Step, CheckpointId)> {
        let named: Vec<_> = self.named.lock().clone().into_iter().collect();
        let extra: Vec<_> = named.iter().map(|(path, _)| path.clone()).collect();
        let before = if named.is_empty() { self.id } else { self.checkpoints.fill_in(self.id, &named)? };
        let after =
            self.checkpoints.record(RecordOptions { extra: &extra, since: Some(before), progress: Some(progress) })?;
        let Account { mut changes, mut remarks, vanished } = self.account(before, &after, &evidence, others)?;
        prepend(&self.missed, &mut changes);
        evidence.resolve_paths(&self.project);
        if evidence.ran_commands() && holds_home_folder(self.checkpoints.root()) {
            remarks.push(Remark { text: AT_HOME.into(), beyond_undo: None });
        }
        let mut files: Vec<_> = changes.into_iter().map(|traced| evidence.judge(&self.checkpoints, traced)).collect();
        count_renames(&self.checkpoints, &mut files);
        // Only the agent's own diff can show that the user had not edited the file since the earlier checkpoint.
        let told: BTreeMap<_, _> = named.into_iter().collect();
        let unsure = self.missed.iter().filter(|early| told.get(&early.path) != Some(&early.before));
        let unsure: BTreeSet<_> = unsure.map(|early| &early.path).collect();
        for file in files.iter_mut().filter(|file| unsure.contains(&file.change.path)) {
            file.doubt.get_or_insert(Doubt::EditedBetween);
        }
        let step = Step { of, files, remarks, vanished, ..Step::default() };
        Ok((step, after.id))
    }

    fn has_copy(&self, path: &Path, inode: Option<u64>) -> bool {
        let is_named = || self.inside(path).is_some_and(|path| matches!(self.named.lock().get(&path), Some(Some(_))));
        self.opening.as_ref().zip(inode).is_some_and(|(opening, inode)| opening.has_recorded(inode)) || is_named()
    }

    fn account(
        &self,
        before: CheckpointId,
        after: &Recorded,
        evidence: &Evidence,
        others: &[&Self],
    ) -> Result<Account> {
        let Some(opening) = &self.opening else {
            let changes = self.checkpoints.compare(before, after.id)?.into_iter().map(Into::into).collect();
            return Ok(Account { changes, ..Account::default() });
        };
        let agent = AgentWork {
            may_have_removed: evidence.may_have_removed(&self.project),
            is_authored: &|change| evidence.is_authored(&self.checkpoints, change),
            is_recorded_elsewhere: &|path, inode| others.iter().any(|other| other.has_copy(path, inode)),
        };
        opening.account(&self.checkpoints, before, after, agent)
    }
}
