use std::ops::Range;

use rusqlite::{Connection, Row};

use super::column::json_column;
use super::texts::TextTable;
use super::threads::{ThreadKey, ThreadRow};
use crate::Result;
use crate::model::{Batch, Block, Entry, EntryChange, EntryId, Part};

const DIFF_LOST: &str = "This diff was lost when the database was damaged.";

pub(crate) struct EntryTable<'a>(pub(super) &'a Connection);

impl EntryTable<'_> {
    pub fn range(&self, thread: ThreadKey, range: Range<EntryId>) -> Result<Vec<Entry>> {
        let bounds = (thread, range.start, range.end);
        let mut query =
            self.0.prepare_cached("SELECT * FROM entries WHERE thread = ?1 AND id >= ?2 AND id < ?3 ORDER BY id")?;
        let rows = query.query_map(bounds, |row| {
            Ok(Entry { id: row.get("id")?, at: row.get("at")?, body: json_column(row, "body")? })
        });
        let mut entries: Vec<Entry> = rows?.collect::<Result<_, _>>()?;

        let mut query = self.0.prepare_cached(
            "SELECT entry, text FROM appends WHERE thread = ?1 AND entry >= ?2 AND entry < ?3 ORDER BY entry, rowid",
        )?;
        let mut appends = query.query(bounds)?;
        while let Some(row) = appends.next()? {
            let index = (row.get::<_, EntryId>(0)? - range.start) as usize;
            if let Some(text) = entries.get_mut(index).and_then(|entry| entry.body.text_mut()) {
                text.push_str(&row.get::<_, String>(1)?);
            }
        }
        Ok(entries)
    }

    pub fn save_batch(&self, thread: ThreadKey, batch: &Batch) -> Result<()> {
        for change in &batch.changes {
            match change {
                EntryChange::Add(entry) => {
                    let sql = "INSERT INTO entries (thread, id, at, body) VALUES (?1, ?2, ?3, ?4)";
                    let mut insert = self.0.prepare_cached(sql)?;
                    insert.execute((thread, entry.id, entry.at, serde_json::to_string(&entry.body)?))?;
                }
                EntryChange::Append(entry, text) => {
                    self.0.prepare_cached("INSERT INTO appends VALUES (?1, ?2, ?3)")?.execute((thread, entry, text))?;
                }
                EntryChange::Replace(entry) => self.replace_entry(thread, entry)?,
            }
        }
        for ((entry, name), part) in &batch.parts {
            let mut put = self.0.prepare_cached("INSERT OR REPLACE INTO details VALUES (?1, ?2, ?3, ?4)")?;
            let json = match part {
                Part::Changes(changes) => serde_json::to_string(&self.texts(thread).store(changes)?)?,
                part => serde_json::to_string(part)?,
            };
            put.execute((thread, entry, name, json))?;
        }
        Ok(())
    }

    fn replace_entry(&self, thread: ThreadKey, entry: &Entry) -> Result<()> {
        let mut update = self.0.prepare_cached("UPDATE entries SET body = ?3 WHERE thread = ?1 AND id = ?2")?;
        update.execute((thread, entry.id, serde_json::to_string(&entry.body)?))?;
        self.0.prepare_cached("DELETE FROM appends WHERE thread = ?1 AND entry = ?2")?.execute((thread, entry.id))?;
        Ok(())
    }

    /// Joins appended text to its entries, so that reading them is one row each.
    pub fn join_appends(&self, thread: ThreadKey) -> Result<()> {
        let mut query = self.0.prepare_cached("SELECT DISTINCT entry FROM appends WHERE thread = ?1")?;
        let ids: Vec<EntryId> = query.query_map([thread], |row| row.get(0))?.collect::<Result<_, _>>()?;
        for id in ids {
            for entry in self.range(thread, id..id + 1)? {
                self.replace_entry(thread, &entry)?;
            }
        }
        Ok(())
    }

    pub fn parts(&self, thread: ThreadKey, entry: EntryId) -> Result<Vec<Part>> {
        let mut query = self.0.prepare_cached("SELECT part, json FROM details WHERE thread = ?1 AND entry = ?2")?;
        let read = |row: &Row| {
            if row.get::<_, String>("part")? != "changes" {
                return Ok(json_column(row, "json")?);
            }
            let lost = || Part::Output(vec![Block::Text { text: DIFF_LOST.into() }]);
            Ok(self.texts(thread).load(json_column(row, "json")?)?.map_or_else(lost, Part::Changes))
        };
        query.query_and_then((thread, entry), read)?.collect()
    }

    fn texts(&self, thread: ThreadKey) -> TextTable<'_> {
        TextTable { connection: self.0, thread }
    }

    /// This thread's first, then those of the latest others in its folder.
    pub fn recent_prompts(&self, thread: &ThreadRow) -> Result<Vec<String>> {
        let sql = "SELECT body ->> 'text' FROM
                (SELECT key, total, updated_at FROM threads WHERE cwd = ?2 ORDER BY key = ?1 DESC, updated_at DESC LIMIT 10) AS recent
            JOIN entries ON thread = recent.key AND id >= total - 2000 WHERE body ->> 'kind' = 'user'
            ORDER BY thread = ?1 DESC, updated_at DESC, id DESC LIMIT 100";
        let mut prompts: Vec<String> =
            self.0.prepare(sql)?.query_map((thread.key, &thread.cwd), |row| row.get(0))?.collect::<Result<_, _>>()?;
        prompts.retain(|prompt| !prompt.is_empty());
        prompts.dedup();
        Ok(prompts)
    }
}
