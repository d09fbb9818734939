use std::ops::Range;

use rusqlite::{Connection, Row};
use serde::Serialize;

use super::column::json_column;
use super::texts::TextTable;
use super::threads::{ThreadKey, ThreadRow};
use crate::Result;
use crate::model::{Batch, Block, Body, Cut, Entry, EntryChange, EntryId, Excerpt, Part};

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

    /// As `range`, with only the ends of a huge text. Those are stored apart, so that the rest is not even read.
    pub fn excerpts(&self, thread: ThreadKey, range: Range<EntryId>) -> Result<(Vec<Entry>, Vec<Cut>)> {
        let mut query = self.0.prepare_cached(
            "SELECT id, at, json FROM excerpts CROSS JOIN entries ON entries.thread = ?1 AND id = entry
             WHERE excerpts.thread = ?1 AND entry >= ?2 AND entry < ?3 AND part = 'body'
               AND NOT EXISTS (SELECT 1 FROM appends WHERE appends.thread = ?1 AND appends.entry = id) ORDER BY entry",
        )?;
        let mut stored = query.query((thread, range.start, range.end))?;
        let (mut entries, mut cuts) = (Vec::new(), Vec::new());
        let mut from = range.start;
        loop {
            let next = stored.next()?;
            let until = next.map_or(Ok(range.end), |row| row.get("id"))?;
            // One that is still growing has none stored, nor has one from an earlier release.
            for mut entry in self.range(thread, from..until)? {
                if let Some(Excerpt { body, cut }) = Excerpt::of(entry.id, &entry.body) {
                    entry.body = body;
                    cuts.push(cut);
                }
                entries.push(entry);
            }
            let Some(row) = next else { return Ok((entries, cuts)) };
            let Excerpt { body, cut } = json_column(row, "json")?;
            entries.push(Entry { id: until, at: row.get("at")?, body });
            cuts.push(cut);
            from = until + 1;
        }
    }

    pub fn save_batch(&self, thread: ThreadKey, batch: &Batch) -> Result<()> {
        for change in &batch.changes {
            match change {
                EntryChange::Add(entry) => {
                    let sql = "INSERT INTO entries (thread, id, at, body) VALUES (?1, ?2, ?3, ?4)";
                    let mut insert = self.0.prepare_cached(sql)?;
                    insert.execute((thread, entry.id, entry.at, serde_json::to_string(&entry.body)?))?;
                    if let Some(excerpt) = Excerpt::of(entry.id, &entry.body) {
                        self.set_excerpt(thread, entry.id, "body", Some(excerpt))?;
                    }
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
            if matches!(part, Part::Input(_) | Part::Output(_)) {
                self.set_excerpt(thread, *entry, name, part.preview())?;
            }
        }
        Ok(())
    }

    fn replace_entry(&self, thread: ThreadKey, entry: &Entry) -> Result<()> {
        let mut update = self.0.prepare_cached("UPDATE entries SET body = ?3 WHERE thread = ?1 AND id = ?2")?;
        update.execute((thread, entry.id, serde_json::to_string(&entry.body)?))?;
        self.0.prepare_cached("DELETE FROM appends WHERE thread = ?1 AND entry = ?2")?.execute((thread, entry.id))?;
        if !matches!(entry.body, Body::Tool(_)) {
            self.set_excerpt(thread, entry.id, "body", Excerpt::of(entry.id, &entry.body))?;
        }
        Ok(())
    }

    fn set_excerpt(
        &self,
        thread: ThreadKey,
        entry: EntryId,
        part: &str,
        excerpt: Option<impl Serialize>,
    ) -> Result<()> {
        if let Some(excerpt) = excerpt {
            let mut put = self.0.prepare_cached("INSERT OR REPLACE INTO excerpts VALUES (?1, ?2, ?3, ?4)")?;
            put.execute((thread, entry, part, serde_json::to_string(&excerpt)?))?;
        } else {
            let mut delete =
                self.0.prepare_cached("DELETE FROM excerpts WHERE thread = ?1 AND entry = ?2 AND part = ?3")?;
            delete.execute((thread, entry, part))?;
        }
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
        self.parts_from("SELECT part, json FROM details WHERE thread = ?1 AND entry = ?2", thread, entry)
    }

    /// As `parts`, with a stored preview in the place of a long one. True if there was one.
    pub fn previews(&self, thread: ThreadKey, entry: EntryId) -> Result<(Vec<Part>, bool)> {
        const CUT: &str = "FROM excerpts WHERE thread = ?1 AND entry = ?2 AND part != 'body'";
        let mut parts = self.parts_from(&format!("SELECT part, json {CUT}"), thread, entry)?;
        let is_cut = !parts.is_empty();
        let whole = format!(
            "SELECT part, json FROM details WHERE thread = ?1 AND entry = ?2 AND part NOT IN (SELECT part {CUT})"
        );
        parts.extend(self.parts_from(&whole, thread, entry)?);
        Ok((parts, is_cut))
    }

    fn parts_from(&self, sql: &str, thread: ThreadKey, entry: EntryId) -> Result<Vec<Part>> {
        let mut query = self.0.prepare_cached(sql)?;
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
