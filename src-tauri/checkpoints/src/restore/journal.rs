//! A restore is written down before it starts, so that after a crash it can be carried to its end.

use std::cmp::Reverse;

use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::{Item, Outcome, Restored, Status};
use crate::{Checkpoints, Error, ProjectPath, Result, Version, disk};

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
        let steps = outcomes.into_iter().zip(items).map(|(outcome, item)| {
            let is_folder =
                |path: &ProjectPath| path.under(&self.root).symlink_metadata().is_ok_and(|found| found.is_dir());
            let had_folders = item.path.folders().into_iter().take_while(is_folder).count();
            Step { outcome, keep_folders: item.keep_folders, had_folders }
        });
        let staging_name = format!(".tiller-{:x}.tmp", disk::nanoseconds(std::time::SystemTime::now()));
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
    pub(crate) fn carry_out(&self, journal: &Journal) -> Restored {
        let steps = &journal.steps;
        let mut outcomes: Vec<_> = steps.iter().map(|step| step.outcome.clone()).collect();
        let mut order: Vec<_> = (0..steps.len()).filter(|index| outcomes[*index].writes()).collect();
        // Removals make room for the rest. A folder goes after what is in it, and comes before.
        order.sort_by_key(|index| {
            let Outcome { path, wanted, .. } = &steps[*index].outcome;
            if wanted.is_none() { (None, Reverse(path)) } else { (Some(path), Reverse(path)) }
        });
        let mut undo = Vec::new();
        for index in order {
            let Step { outcome, keep_folders, had_folders } = &steps[index];
            match self.write(outcome, &journal.staging_name) {
                Ok(()) => {
                    let item = Item::new(outcome.path.clone(), outcome.wanted, outcome.current);
                    undo.push(Item { keep_folders: Some(*had_folders), ..item });
                    if let Err(error) = self.tidy(outcome, *keep_folders) {
                        outcomes[index].status = Status::NotRestorable(format!("Restored only in part. {error}"));
                    }
                }
                Err(error) => outcomes[index].status = Status::NotRestorable(error.to_string()),
            }
        }
        Restored { outcomes, undo }
    }

    pub(crate) fn has_unfinished_restore(&self) -> Result<bool> {
        Ok(self.store.database().prepare_cached("SELECT 1 FROM restores WHERE recovered IS NULL")?.exists([])?)
    }

    pub(crate) fn finish_restores(&self) -> Result<()> {
        for (id, journal) in self.rows::<Journal>("SELECT id, journal FROM restores WHERE recovered IS NULL")? {
            let restored = postcard::to_stdvec(&self.carry_out(&journal))?;
            self.store.database().execute("UPDATE restores SET recovered = ? WHERE id = ?", params![restored, id])?;
        }
        Ok(())
    }

    /// The restores that were finished after a crash, so that they too can be undone. Each is handed out once.
    pub fn take_recovered(&self) -> Result<Vec<Restored>> {
        if self.recovered()?.is_empty() {
            return Ok(Vec::new());
        }
        let _lock = self.lock_alone()?;
        let batch = self.store.batch();
        for version in self.recovered_versions()? {
            batch.lease(version.hash, false)?;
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
