//! Explains what differs between the checkpoints around a turn: what git did, what a restore did, and what was moved.

mod account;
mod git_work;
mod histories;
mod origins;
mod repository;
mod restores;

pub use self::account::{Account, Origin, Other, Remark, Traced};
use self::repository::Repository;
use crate::checkpoints::Checkpoints;
use crate::error::Result;
use crate::git::GitDirectory;
use crate::path::ProjectPath;
use crate::record::Recorded;
use crate::survey::{Moment, Survey};
use crate::version::CheckpointId;

/// What is known of the project as a turn begins, beyond its checkpoint.
pub struct Opening {
    survey: Survey,
    repositories: Vec<Repository>,
}

impl Opening {
    pub fn new(checkpoints: &Checkpoints, survey: Survey) -> Self {
        let root = &checkpoints.root;
        let around = GitDirectory::top_above(root).filter(|top| top != root);
        let around = around.map(|top| Repository::look(root, ProjectPath::ROOT, top));
        let within = survey.work_trees.iter().map(|path| Repository::look(root, path.clone(), &path.under(root)));
        Self { repositories: around.into_iter().chain(within).collect(), survey }
    }

    pub fn moment(&self) -> Moment {
        self.survey.ended
    }

    /// `before` is this opening's checkpoint, with whatever was filled in since.
    pub fn account(&self, checkpoints: &Checkpoints, before: CheckpointId, after: &Recorded) -> Result<Account> {
        let changes = checkpoints.compare(before, after.id)?.into_iter().map(Traced::from).collect();
        let mut account = Account { changes, remarks: Vec::new() };
        if !account.changes.is_empty() {
            restores::take_out(checkpoints, self.moment(), &mut account)?;
            for repository in self.repositories.iter().chain(&self.new_repositories(checkpoints, &after.survey)) {
                git_work::take_out(checkpoints, repository, self.moment(), &mut account)?;
            }
            origins::trace(checkpoints, &self.survey, [before, after.id], &mut account)?;
        }
        histories::follow(&checkpoints.root, &self.survey, &after.survey, &mut account);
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
