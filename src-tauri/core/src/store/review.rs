//! Each turn's changes, and what the user made of them.

use std::collections::HashMap;

use rusqlite::{Connection, OptionalExtension};
use tiller_checkpoints::ProjectPath;

use super::column::json_column;
use super::threads::ThreadKey;
use crate::model::{EntryId, Mark, Part, Step};
use crate::{Result, now};

/// The part and the index of the steps in a thread's own folder, and of those in added ones.
const OWN: [&str; 2] = ["step", "steps"];
const ADDED: [&str; 2] = ["addedStep", "added_steps"];

pub(crate) struct ReviewTables<'a>(pub(super) &'a Connection);

impl ReviewTables<'_> {
    pub fn steps(&self, thread: ThreadKey) -> Result<Vec<(EntryId, Step)>> {
        self.steps_where("details.thread = ?1 ORDER BY entry", (thread,))
    }

    /// With those in added folders.
    pub fn steps_in_all_folders(&self, thread: ThreadKey) -> Result<Vec<(EntryId, Step)>> {
        let mut steps = self.steps(thread)?;
        steps.extend(self.steps_of(ADDED, "details.thread = ?1", (thread,))?);
        steps.sort_by_key(|(entry, _)| *entry);
        Ok(steps)
    }

    /// Those of the threads to which this folder was added.
    pub fn added_steps_since(&self, folder: &str, at: i64) -> Result<Vec<(EntryId, Step)>> {
        self.steps_of(ADDED, "at >= ?2 AND json ->> '$.step.addedFolder' = ?1", (folder, at))
    }

    pub fn step(&self, thread: ThreadKey, entry: EntryId) -> Result<Option<Step>> {
        Ok(self.steps_where("details.thread = ?1 AND entry = ?2", (thread, entry))?.pop().map(|(_, step)| step))
    }

    /// All that changed files in this folder, of any thread, oldest first.
    pub fn steps_since(&self, folder: &str, at: i64) -> Result<Vec<(EntryId, Step)>> {
        // Only a restore can be in another folder than its thread's, and asking that first spares reading the others.
        let condition = "at >= ?2
             AND (details.thread IN (SELECT key FROM threads WHERE cwd = ?1)
                  OR (body ->> 'kind' = 'restore' AND json ->> '$.step.folder' = ?1))
             ORDER BY at, entry";
        let mut steps = self.steps_where(condition, (folder, at))?;
        steps.retain(|(_, step)| step.folder.as_ref().is_none_or(|other| other == folder));
        Ok(steps)
    }

    fn steps_where(&self, condition: &str, params: impl rusqlite::Params) -> Result<Vec<(EntryId, Step)>> {
        self.steps_of(OWN, condition, params)
    }

    fn steps_of(
        &self,
        [part, index]: [&str; 2],
        condition: &str,
        params: impl rusqlite::Params,
    ) -> Result<Vec<(EntryId, Step)>> {
        let mut query = self.0.prepare_cached(&format!(
            "SELECT entry, json FROM details INDEXED BY {index} CROSS JOIN entries ON entries.thread = details.thread AND id = entry
             WHERE part = '{part}' AND {condition}"
        ))?;
        let parts: Vec<_> =
            query.query_map(params, |row| Ok((row.get(0)?, json_column(row, "json")?)))?.collect::<Result<_, _>>()?;
        Ok(parts
            .into_iter()
            .filter_map(|(entry, part)| if let Part::Step(step) = part { Some((entry, step)) } else { None })
            .collect())
    }

    /// Marks a thread's changes as stranded, unless `was_brought` says otherwise of their path and time.
    pub fn strand(&self, thread: ThreadKey, was_brought: impl Fn(&ProjectPath, i64) -> bool) -> Result<()> {
        let mut time = self.0.prepare("SELECT at FROM entries WHERE thread = ?1 AND id = ?2")?;
        let mut put =
            self.0.prepare("UPDATE details SET json = ?3 WHERE thread = ?1 AND entry = ?2 AND part = 'step'")?;
        for (entry, mut step) in self.steps(thread)?.into_iter().filter(|(_, step)| step.folder.is_none()) {
            let at = time.query_row((thread, entry), |row| row.get(0))?;
            step.files.iter_mut().for_each(|file| file.is_stranded = !was_brought(&file.change.path, at));
            put.execute((thread, entry, serde_json::to_string(&Part::Step(step))?))?;
        }
        Ok(())
    }

    /// Notes that the folder's checkpoints were used, so that they are pruned in time.
    pub fn note_recorded(&self, folder: &str) -> Result<()> {
        let sql = "INSERT INTO recorded_folders VALUES (?1, ?2, ?2) ON CONFLICT DO UPDATE SET used_at = ?2";
        self.0.execute(sql, (folder, now()))?;
        Ok(())
    }

    pub fn last_prompt(&self, thread: ThreadKey) -> Result<Option<EntryId>> {
        let sql = "SELECT id FROM entries WHERE thread = ?1 AND body ->> 'kind' = 'user' AND body ->> 'steers' IS NULL
                   ORDER BY id DESC LIMIT 1";
        Ok(self.0.query_row(sql, [thread], |row| row.get(0)).optional()?)
    }

    /// Its prompt, and whether it changed files.
    pub fn last_turn(&self, thread: ThreadKey) -> Result<Option<(EntryId, bool)>> {
        let Some(prompt) = self.last_prompt(thread)? else { return Ok(None) };
        let steps = self.steps_where("details.thread = ?1 AND entry > ?2", (thread, prompt))?;
        Ok(Some((prompt, steps.iter().any(|(_, step)| !step.is_restore && !step.files.is_empty()))))
    }

    /// The text of the last notice after this entry that ends in `ending`.
    pub fn notice_after(&self, thread: ThreadKey, entry: EntryId, ending: &str) -> Result<Option<String>> {
        let sql = "SELECT body ->> 'text' FROM entries WHERE thread = ?1 AND id > ?2 AND body ->> 'kind' = 'notice'
                   AND substr(body ->> 'text', -length(?3)) = ?3 ORDER BY id DESC LIMIT 1";
        Ok(self.0.query_row(sql, (thread, entry, ending), |row| row.get(0)).optional()?)
    }

    /// The other threads in the folder `cwd` that began or ended a turn since `at` (true), or have one open (false).
    pub fn neighbours(&self, thread: ThreadKey, cwd: &str, at: i64) -> Result<Vec<(String, bool)>> {
        let mut query = self.0.prepare_cached(
            "SELECT id, updated_at > ?3 FROM threads
             WHERE key != ?1 AND total > 0 AND (updated_at > ?3 OR open_turn IS NOT NULL)
               AND (cwd = ?2 OR ?2 IN (SELECT value FROM json_each(added_folders)))",
        )?;
        Ok(query.query_map((thread, cwd, at), |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    pub fn marks(&self, thread: ThreadKey) -> Result<HashMap<String, Mark>> {
        let mut query = self.0.prepare_cached("SELECT id, kept FROM marks WHERE thread = ?1")?;
        let marks =
            query.query_map([thread], |row| Ok((row.get(0)?, if row.get(1)? { Mark::Kept } else { Mark::Seen })));
        Ok(marks?.collect::<Result<_, _>>()?)
    }

    pub fn mark(&self, thread: ThreadKey, ids: &[String], kept: bool) -> Result<()> {
        let mut put = self
            .0
            .prepare_cached("INSERT INTO marks VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET kept = kept OR ?3")?;
        Ok(ids.iter().try_for_each(|id| put.execute((thread, id, kept)).map(drop))?)
    }

    /// Gives a branch the images and marks of the thread that it comes from.
    pub fn copy_belongings(&self, from: ThreadKey, to: ThreadKey) -> Result<()> {
        self.0.execute("INSERT INTO images SELECT ?2, id, kind, bytes FROM images WHERE thread = ?1", (from, to))?;
        self.0.execute("INSERT INTO marks SELECT ?2, id, kept FROM marks WHERE thread = ?1", (from, to))?;
        Ok(())
    }

    /// Returns the folders last pruned before `due`, each with when it was last used, and counts them as pruned.
    pub fn folders_to_prune(&self, due: i64) -> Result<Vec<(String, i64)>> {
        let mut take = self
            .0
            .prepare("UPDATE recorded_folders SET pruned_at = ?2 WHERE pruned_at < ?1 RETURNING path, used_at")?;
        Ok(take.query_map((due, now()), |row| row.try_into())?.collect::<Result<_, _>>()?)
    }
}
