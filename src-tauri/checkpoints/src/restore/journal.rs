//! A restore is written down before it starts, so that after a crash it can be carried to its end.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::outcome::{Item, Outcome, Restored, Status};
use super::write::PathWrite;
use crate::{Checkpoints, Error, Kind, Lease, ProjectPath, Result, Version, WriteError, disk};

const KEPT_AFTER_FAILURE: &str = "It was not deleted, because another file could not be written.";

#[derive(Serialize, Deserialize)]
pub(crate) struct Journal {
    /// The name under which new content waits beside its file. Knowing it, recovery can clear it away.
    pub staging_name: String,
    steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
struct Step {
    outcome: Outcome,
    keep_folders: Option<usize>,
    /// How many of the folders that lead to the path existed before the restore.
    had_folders: usize,
}

impl Checkpoints {
    pub(crate) fn begin_restore(&self, items: &[Item]) -> Result<(i64, Journal)> {
        let batch = self.store.batch();
        let outcomes = self.plan(&batch, items)?;
        batch.save()?;
        // Where case is ignored, `a` is found though it is `A` that exists. That matters if the restore names both.
        let folders: HashSet<_> = items.iter().flat_map(|item| item.path.folders()).collect();
        let mut spellings = HashMap::<_, usize>::new();
        folders.iter().for_each(|folder| *spellings.entry(folder.folded()).or_default() += 1);
        let is_folder = |path: &ProjectPath| {
            path.under(&self.root).symlink_metadata().is_ok_and(|found| found.is_dir())
                && (spellings[&path.folded()] == 1 || !disk::is_respelled(&self.root, path))
        };
        let steps = outcomes.into_iter().zip(items).map(|(outcome, item)| {
            let had_folders = item.path.folders().into_iter().take_while(is_folder).count();
            Step { outcome, keep_folders: item.keep_folders, had_folders }
        });
        let staging_name = format!(".tiller-{:x}.tmp", disk::now());
        let journal = Journal { staging_name, steps: steps.collect() };
        let database = self.store.database();
        database.execute("INSERT INTO restores (journal) VALUES (?)", [postcard::to_stdvec(&journal)?])?;
        Ok((database.last_insert_rowid(), journal))
    }

    pub(super) fn end_restore(&self, id: i64) -> Result<()> {
        self.store.database().execute("DELETE FROM restores WHERE id = ?", [id])?;
        Ok(())
    }

    /// Can be repeated from any point: a step that was done already changes nothing.
    pub(crate) fn carry_out(&self, lease: &Lease, journal: &Journal) -> Restored {
        let mut outcomes: Vec<_> = journal.steps.iter().map(|step| step.outcome.clone()).collect();
        let mut undo = Vec::new();
        let mut a_write_failed = false;
        for index in order(&outcomes) {
            let Step { outcome, keep_folders, had_folders } = &journal.steps[index];
            let write = PathWrite { root: &self.root, outcome, staging_name: &journal.staging_name };
            let written = match write.is_done() {
                Ok(true) => Ok(()),
                // It may be the file that could not be written, under another name.
                Ok(false) if a_write_failed && outcome.wanted.is_none() => {
                    outcomes[index].status = Status::NotRestorable(KEPT_AFTER_FAILURE.into());
                    continue;
                }
                Ok(false) => self.content_for(outcome).and_then(|content| write.make(lease, &content)),
                Err(error) => Err(error.into()),
            };
            if let Err(error) = written {
                a_write_failed |= outcome.wanted.is_some();
                outcomes[index].status = Status::NotRestorable(format!("Could not write {}: {error}.", outcome.path));
                continue;
            }
            let item = Item::new(outcome.path.clone(), outcome.wanted, outcome.current);
            undo.push(Item { keep_folders: Some(*had_folders), ..item });
            if let Err(error) = write.tidy(*keep_folders) {
                outcomes[index].status = Status::NotRestorable(format!("It was restored only in part: {error}."));
            }
        }
        Restored { outcomes, undo }
    }

    fn content_for(&self, outcome: &Outcome) -> Result<Vec<u8>, WriteError> {
        match outcome.wanted.filter(|wanted| wanted.kind != Kind::Folder) {
            Some(wanted) => Ok(self.read(&wanted).map_err(std::io::Error::other)?),
            None => Ok(Vec::new()),
        }
    }

    pub(crate) fn has_unfinished_restore(&self) -> Result<bool> {
        Ok(self.store.database().prepare_cached("SELECT 1 FROM restores WHERE recovered IS NULL")?.exists([])?)
    }

    pub(crate) fn finish_restores(&self, lease: &Lease) -> Result<()> {
        for (id, journal) in self.rows::<Journal>("SELECT id, journal FROM restores WHERE recovered IS NULL")? {
            let restored = postcard::to_stdvec(&self.carry_out(lease, &journal))?;
            self.store.database().execute("UPDATE restores SET recovered = ? WHERE id = ?", params![restored, id])?;
        }
        Ok(())
    }

    /// The restores that were finished after a crash, so that they too can be undone. Each is handed out once.
    pub fn take_recovered(&self) -> Result<Vec<Restored>> {
        if self.recovered()?.is_empty() {
            return Ok(Vec::new());
        }
        let _lease = self.lease()?;
        let batch = self.store.batch();
        for version in self.recovered_versions()? {
            batch.shield(version.hash, false)?;
        }
        batch.save()?;
        let recovered = self.recovered()?;
        self.store.database().execute("DELETE FROM restores", [])?;
        Ok(recovered)
    }

    pub(crate) fn recovered_versions(&self) -> Result<Vec<Version>> {
        let items = self.recovered()?.into_iter().flat_map(|restored| restored.undo);
        Ok(items.flat_map(|item| [item.from, item.to]).flatten().collect())
    }

    fn recovered(&self) -> Result<Vec<Restored>> {
        let rows = self.rows("SELECT id, recovered FROM restores WHERE recovered IS NOT NULL ORDER BY id")?;
        Ok(rows.into_iter().map(|(_, restored)| restored).collect())
    }

    fn rows<T: serde::de::DeserializeOwned>(&self, query: &str) -> Result<Vec<(i64, T)>> {
        let database = self.store.database();
        let mut query = database.prepare(query)?;
        let rows = query.query_and_then([], |row| {
            Ok::<_, Error>((row.get(0)?, postcard::from_bytes(&row.get::<_, Vec<u8>>(1)?)?))
        })?;
        rows.collect()
    }
}

/// The steps that write, in the order to take them. Removals come last, so that a file that moves is on disk at every
/// moment, unless they make room for something. A folder goes after what is in it, and comes before.
fn order(outcomes: &[Outcome]) -> Vec<usize> {
    let (mut puts, removals): (Vec<_>, Vec<_>) = (0..outcomes.len())
        .filter(|index| outcomes[*index].writes())
        .partition(|index| outcomes[*index].wanted.is_some());
    let put_paths = || puts.iter().map(|index| &outcomes[*index].path);
    let targets: HashSet<_> = put_paths().map(ProjectPath::folded).collect();
    let ways: HashSet<_> = put_paths().flat_map(ProjectPath::folders).map(|folder| folder.folded()).collect();
    let (mut making_room, mut others): (Vec<_>, Vec<_>) = removals.into_iter().partition(|index| {
        let path = &outcomes[*index].path;
        ways.contains(&path.folded())
            || path.folders().iter().chain([path]).any(|part| targets.contains(&part.folded()))
    });
    making_room.sort_by_key(|index| Reverse(&outcomes[*index].path));
    puts.sort_by_key(|index| &outcomes[*index].path);
    others.sort_by_key(|index| Reverse(&outcomes[*index].path));
    [making_room, puts, others].concat()
}
