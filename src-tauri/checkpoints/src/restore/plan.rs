//! Decides what a restore does to each path, given the disk as it is.

use std::collections::HashSet;
use std::{fs, io};

use super::outcome::{Item, Outcome, Status};
use crate::disk::{self, Found};
use crate::error::Context;
use crate::merge::{merge_bytes, one_sided};
use crate::store::Batch;
use crate::{Checkpoints, Error, Kind, ProjectPath, Result, Version, as_listed};

impl Checkpoints {
    /// Also stores what is about to be replaced, and the results of merges.
    pub(super) fn plan(&self, batch: &Batch, items: &[Item]) -> Result<Vec<Outcome>> {
        let mut paths = HashSet::new();
        if let Some(item) = items.iter().find(|item| !paths.insert(&item.path)) {
            return Err(Error::Failed(format!("{} is named twice in one restore.", item.path)));
        }
        let mut outcomes = items.iter().map(|item| self.judge(batch, item)).collect::<Result<Vec<_>>>()?;
        // Whether a file and a folder can swap depends on which files the other items take away.
        let leaving: HashSet<_> = outcomes
            .iter()
            .filter(|outcome| outcome.writes() && outcome.wanted.is_none_or(|wanted| wanted == Version::FOLDER))
            .map(|outcome| outcome.path.clone())
            .collect();
        for outcome in outcomes.iter_mut().filter(|outcome| outcome.writes() || outcome.status == Status::Conflict) {
            if let Err(error) = self.check_way(outcome, &leaving) {
                outcome.status = Status::NotRestorable(error.to_string());
            }
        }
        Ok(outcomes)
    }

    fn judge(&self, batch: &Batch, item: &Item) -> Result<Outcome> {
        let outcome = |status, current| Outcome { path: item.path.clone(), status, current, wanted: item.to };
        let refused = |why, current| Ok(outcome(Status::NotRestorable(why), current));
        if let Some(why) = self.bounds.forbids(&self.root, &item.path) {
            return refused(why.into(), None);
        }
        let current = match disk::find(&self.root, &item.path) {
            Err(error) => return refused(format!("The file cannot be read: {error}."), None),
            Ok(Found::Special) => return refused("A socket, pipe or device is in its place.".into(), None),
            Ok(Found::Nothing | Found::Behind) => None,
            // Unless an item is about the folder itself, a folder only means that there is no such file.
            Ok(Found::Folder) => {
                Some(Version::FOLDER).filter(|_| item.to.is_some() || item.from == Some(Version::FOLDER))
            }
            Ok(Found::File(version, content)) => Some(batch.keep(version, content.as_deref())?),
        };
        if current == item.to {
            return Ok(outcome(Status::AlreadyThere, current));
        }
        // Replacing a file of which there is no copy could not be undone.
        if let Some(why) = item.to.iter().chain(&current).find_map(Version::not_stored) {
            return refused(why, current);
        }
        if let Some(to) = item.to.filter(|to| to.kind != Kind::Folder) {
            if !self.store.has(to.hash)? {
                return refused(Error::Pruned.to_string(), current);
            }
            batch.shield(to.hash, false)?;
        }
        let file = |version: Option<Version>| version.filter(|version| version.kind != Kind::Folder);
        if file(current) == file(item.from) {
            return Ok(outcome(Status::Clean, current));
        }
        Ok(match self.merge(batch, item, current)? {
            None if item.overwrite => outcome(Status::Overwritten, current),
            None => outcome(Status::Conflict, current),
            wanted if wanted == current => Outcome { wanted, ..outcome(Status::AlreadyThere, current) },
            wanted => Outcome { wanted, ..outcome(Status::Merged, current) },
        })
    }

    fn merge(&self, batch: &Batch, item: &Item, current: Option<Version>) -> Result<Option<Version>> {
        let file = |version: Option<Version>| version.filter(|version| version.kind == Kind::File);
        let (Some(base), Some(current), Some(to)) = (file(item.from), file(current), file(item.to)) else {
            return Ok(None);
        };
        let Some(mode) = one_sided(base.mode, current.mode, to.mode) else { return Ok(None) };
        if let Some((hash, size)) = one_sided((base.hash, base.size), (current.hash, current.size), (to.hash, to.size))
        {
            return Ok(Some(Version { kind: Kind::File, mode, size, hash }));
        }
        batch.save()?;
        if !self.store.has(base.hash)? {
            return Ok(None);
        }
        let merged = merge_bytes(&self.read(&base)?, &self.read(&current)?, &self.read(&to)?);
        let merged = merged.filter(|merged| merged.len() as u64 <= crate::MAX_FILE_BYTES);
        merged.map(|merged| batch.keep(Version::of(Kind::File, mode, &merged), Some(&merged))).transpose()
    }

    fn check_way(&self, outcome: &Outcome, leaving: &HashSet<ProjectPath>) -> Result<()> {
        let real = outcome.path.under(&self.root);
        let listed = |path: &ProjectPath| {
            let listed = as_listed(&path.under(&self.root), &self.root);
            ProjectPath::new(listed.strip_prefix(&self.root).unwrap_or(&listed))
        };
        if let Some(obstacle) = disk::obstacle(&self.root, &outcome.path).to("read", &real)?
            && !leaving.contains(&listed(&obstacle)?)
        {
            return Err(Error::Failed(format!("{obstacle} is now a file or a link, not a folder.")));
        }
        if outcome.current.is_none()
            && outcome.wanted.is_some()
            && real.symlink_metadata().is_ok_and(|found| !found.is_dir())
            && let other = listed(&outcome.path)?
            && other != outcome.path
            && !leaving.contains(&other)
        {
            return Err(Error::Failed(format!("{other} is in its place, and this disk takes the two for one.")));
        }
        if outcome.current == Some(Version::FOLDER) && !self.empties(&outcome.path, leaving).to("read", &real)? {
            return Err(Error::Failed(format!("{} is a folder with other files in it.", outcome.path)));
        }
        Ok(())
    }

    fn empties(&self, folder: &ProjectPath, leaving: &HashSet<ProjectPath>) -> io::Result<bool> {
        for entry in fs::read_dir(folder.under(&self.root))? {
            let entry = entry?;
            let path = folder.join(entry.file_name().as_encoded_bytes());
            if !if entry.file_type()?.is_dir() { self.empties(&path, leaving)? } else { leaving.contains(&path) } {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
