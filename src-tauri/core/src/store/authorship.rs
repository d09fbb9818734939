//! Which lines each turn wrote.

use rusqlite::{Connection, OptionalExtension};

use super::threads::ThreadKey;
use crate::Result;
use crate::model::EntryId;

#[derive(Debug, Clone, Copy)]
pub(crate) struct LineNote {
    /// It is even.
    pub fingerprint: u64,
    pub is_written: bool,
}

/// One file of one step.
pub(crate) struct NotedFile {
    pub thread: ThreadKey,
    pub entry: EntryId,
    pub path: String,
    pub folder: String,
    pub at: i64,
}

/// A message of the user's.
pub(crate) struct Prompt {
    pub entry: EntryId,
    /// Counted from 1.
    pub turn: u32,
    pub text: String,
}

pub(crate) struct AuthorshipTables<'a>(pub(super) &'a Connection);

impl AuthorshipTables<'_> {
    /// The steps that have no notes yet, each with its folder.
    pub fn unnoted(&self, project: &str) -> Result<Vec<(ThreadKey, EntryId, String)>> {
        let mut query = self.0.prepare_cached(
            "SELECT key, entry, cwd FROM threads CROSS JOIN details INDEXED BY steps ON thread = key
             WHERE project = ?1 AND part = 'step'
               AND NOT EXISTS (SELECT 1 FROM noted_steps AS noted WHERE noted.thread = key AND noted.entry = details.entry)",
        )?;
        Ok(query.query_map([project], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    /// The thread may have been deleted, or the step noted, meanwhile.
    pub fn note(&self, thread: ThreadKey, entry: EntryId, files: &[(String, Vec<LineNote>)]) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO noted_steps SELECT key, ?2 FROM threads WHERE key = ?1";
        if self.0.execute(sql, (thread, entry))? == 0 {
            return Ok(());
        }
        let mut put = self.0.prepare_cached("REPLACE INTO authorship VALUES (?1, ?2, ?3, ?4)")?;
        for (path, lines) in files {
            let bytes = lines.iter().flat_map(|line| (line.fingerprint | u64::from(line.is_written)).to_le_bytes());
            put.execute((thread, entry, path, bytes.collect::<Vec<_>>()))?;
        }
        Ok(())
    }

    /// Each folder that threads work in, and each project, with its project.
    pub fn folders(&self) -> Result<Vec<(String, String)>> {
        let mut query =
            self.0.prepare("SELECT cwd, project FROM threads UNION SELECT project, project FROM threads")?;
        Ok(query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    /// The project's, oldest first.
    pub fn files(&self, project: &str) -> Result<Vec<NotedFile>> {
        let mut query = self.0.prepare(
            "SELECT threads.key, entry, path, cwd, at FROM threads
             CROSS JOIN authorship ON authorship.thread = threads.key
             CROSS JOIN entries ON entries.thread = threads.key AND entries.id = entry
             WHERE project = ?1 ORDER BY at",
        )?;
        let file = |row: &rusqlite::Row| {
            let (thread, entry, path, folder, at) = row.try_into()?;
            Ok(NotedFile { thread, entry, path, folder, at })
        };
        Ok(query.query_map([project], file)?.collect::<Result<_, _>>()?)
    }

    pub fn lines(&self, file: &NotedFile) -> Result<Vec<LineNote>> {
        let mut query =
            self.0.prepare_cached("SELECT lines FROM authorship WHERE thread = ?1 AND entry = ?2 AND path = ?3")?;
        let bytes: Vec<u8> = query.query_row((file.thread, file.entry, &file.path), |row| row.get(0))?;
        let numbers = bytes.as_chunks().0.iter().map(|line| u64::from_le_bytes(*line));
        Ok(numbers.map(|number| LineNote { fingerprint: number & !1, is_written: number & 1 == 1 }).collect())
    }

    /// The last one at or before this entry.
    pub fn prompt(&self, thread: ThreadKey, entry: EntryId) -> Result<Option<Prompt>> {
        let mut query = self.0.prepare_cached(
            "SELECT max(id), count(*), body ->> 'text' FROM entries
             WHERE thread = ?1 AND id <= ?2 AND body ->> 'kind' = 'user' AND body ->> 'steers' IS NULL
             HAVING count(*) > 0",
        )?;
        let prompt = |row: &rusqlite::Row| Ok(Prompt { entry: row.get(0)?, turn: row.get(1)?, text: row.get(2)? });
        Ok(query.query_row((thread, entry), prompt).optional()?)
    }
}
