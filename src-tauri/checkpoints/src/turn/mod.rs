//! Explains what differs between the checkpoints around a turn: what git did, what a restore did, and what was moved.

mod account;
mod departures;
mod git_work;
mod histories;
mod origins;
mod picks;
mod repository;
mod resolution;
mod restores;
mod watchlist;

use std::path::Path;
use std::sync::Mutex;

pub use self::account::{Account, Origin, Other, Remark, Traced, some_of};
use self::departures::Departures;
pub use self::picks::Pick;
use self::repository::Repository;
use crate::checkpoints::Checkpoints;
use crate::compare::Change;
use crate::error::Result;
use crate::git::GitDirectory;
use crate::path::ProjectPath;
use crate::record::Recorded;
use crate::store::locked;
use crate::survey::{Moment, Survey};
use crate::version::{CheckpointId, MAX_FILE_BYTES};

/// What is known of the project as a turn begins, beyond its checkpoint.
pub struct Opening {
    survey: Survey,
    repositories: Vec<Repository>,
    departures: Mutex<Departures>,
}

/// What the turn's tool calls show.
pub struct AgentWork<'a> {
    /// Otherwise, an unrecorded file that is gone is another program's doing.
    pub may_have_removed: bool,
    /// Whether all of a change is text that the agent is known to have written.
    pub is_authored: &'a dyn Fn(&Change) -> bool,
    /// Whether the checkpoint of another of its folders has the file that had this real path and this inode.
    pub is_recorded_elsewhere: &'a dyn Fn(&Path, Option<u64>) -> bool,
}

impl Opening {
    pub fn new(checkpoints: &Checkpoints, survey: Survey) -> Self {
        let root = &checkpoints.root;
        let around = GitDirectory::top_above(root).filter(|top| top != root);
        let around = around.map(|top| Repository::look(root, ProjectPath::ROOT, top));
        let within = survey.work_trees.iter().map(|path| Repository::look(root, path.clone(), &path.under(root)));
        let departures = Mutex::new(Departures::new(checkpoints, &survey));
        Self { repositories: around.into_iter().chain(within).collect(), departures, survey }
    }

    /// Looks at a file or folder that a tool call names, by its real path, before the call can change it.
    pub fn watch(&self, path: &Path) {
        locked(&self.departures).watch(&self.survey, path);
    }

    pub fn has_recorded(&self, inode: u64) -> bool {
        self.survey.inodes.has(inode)
    }

    /// A command is about to pick this in the project's own repository.
    pub fn expect(&self, pick: &Pick) {
        self.repositories.iter().filter(|it| it.prefix == ProjectPath::ROOT).for_each(|it| it.expect(pick));
    }

    fn moment(&self) -> Moment {
        self.survey.ended
    }

    /// `before` is this opening's checkpoint, with whatever was filled in since.
    pub fn account(
        &self,
        checkpoints: &Checkpoints,
        before: CheckpointId,
        after: &Recorded,
        agent: AgentWork,
    ) -> Result<Account> {
        let changes = checkpoints.compare(before, after.id)?;
        let mut missing =
            if agent.may_have_removed { locked(&self.departures).missing(&changes, &after.survey) } else { Vec::new() };
        missing.retain(|(path, watched)| {
            watched.size.is_none_or(|size| size > MAX_FILE_BYTES) || !(agent.is_recorded_elsewhere)(path, watched.inode)
        });
        let mut account = Account { changes: changes.into_iter().map(Traced::from).collect(), ..Account::default() };
        if !account.changes.is_empty() {
            restores::take_out(checkpoints, self.moment(), &mut account)?;
            for repository in self.repositories.iter().chain(&self.new_repositories(checkpoints, &after.survey)) {
                git_work::take_out(checkpoints, repository, self.moment(), &mut account)?;
            }
            origins::trace(checkpoints, &self.survey, [before, after.id], &mut account)?;
        }
        histories::follow(&checkpoints.root, &self.survey, &after.survey, &mut account);
        locked(&self.departures).mark(checkpoints, &missing, agent.is_authored, &mut account)?;
        Ok(account)
    }

    /// Those that were made during the turn, not moved.
    fn new_repositories(&self, checkpoints: &Checkpoints, closing: &Survey) -> Vec<Repository> {
        let is_new = |path: &&ProjectPath| {
            let link = path.under(&checkpoints.root).join(".git").symlink_metadata();
            !self.survey.work_trees.contains(path) && link.is_ok_and(|link| self.moment().saw_born(&link) != Some(true))
        };
        closing
            .work_trees
            .iter()
            .filter(is_new)
            .map(|path| Repository::unborn(&checkpoints.root, path.clone()))
            .collect()
    }
}
