use std::ops::{ControlFlow, RangeInclusive};

use rusqlite::{Connection, OptionalExtension, Row};

use super::entries::EntryTable;
use super::threads::ThreadKey;
use crate::Result;
use crate::model::{Body, Entry, EntryId, Part};

/// Where the keys of titles begin. They are below all entries' keys.
const TITLES: i64 = -(1 << 40);

/// Something that may match.
pub(crate) enum Candidate {
    /// A call comes with its parts.
    Entry(ThreadKey, Box<Entry>, Vec<Part>),
    Title(ThreadKey, String),
}

#[derive(Clone, Copy)]
pub(crate) enum Among {
    Entries,
    Titles,
}

impl Among {
    fn keys(self) -> RangeInclusive<i64> {
        match self {
            Self::Entries => 0..=i64::MAX,
            Self::Titles => TITLES..=-1,
        }
    }
}

/// A text on its way into the index: first as read, then as cut into pieces. It has no content once deleted.
pub(crate) struct Indexed<Content> {
    pub key: i64,
    pub stamp: i64,
    pub content: Option<Content>,
}

pub(crate) struct SearchIndex<'a>(pub(super) &'a Connection);

impl SearchIndex<'_> {
    /// The next unindexed text after `key`. The end of a running turn is left out, since it is still changing.
    pub fn next_unindexed(&self, key: i64) -> Result<Option<Indexed<Candidate>>> {
        let mut query = self.0.prepare_cached(
            "SELECT unindexed.key, stamp FROM unindexed
             LEFT JOIN entries ON entries.key = unindexed.key LEFT JOIN threads ON threads.key = entries.thread
             WHERE unindexed.key > ?1 AND (open_turn IS NULL OR entries.id < total - 1)
             ORDER BY unindexed.key LIMIT 1",
        )?;
        let next = query.query_row([key], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
        next.map(|(key, stamp)| Ok(Indexed { key, stamp, content: self.candidate(key)? })).transpose()
    }

    /// Does nothing if the text has changed since it was read.
    pub fn index(&self, Indexed { key, stamp, content }: &Indexed<String>) -> Result<()> {
        if self.0.prepare_cached("DELETE FROM unindexed WHERE key = ?1 AND stamp = ?2")?.execute((key, stamp))? == 0 {
            return Ok(());
        }
        self.0.prepare_cached("DELETE FROM search WHERE rowid = ?1")?.execute([key])?;
        if let Some(pieces) = content {
            self.0.prepare_cached("INSERT INTO search (rowid, pieces) VALUES (?1, ?2)")?.execute((key, pieces))?;
        }
        Ok(())
    }

    /// Visits, newest first, the texts that match the FTS5 `expression` and those not yet indexed.
    /// Both lists are read only as far as `visit` goes, so a common word costs no more in a large store.
    pub fn candidates(
        &self,
        among: Among,
        expression: &str,
        mut visit: impl FnMut(Candidate) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let key = |row: Option<&Row>| row.map(|row| row.get::<_, i64>(0)).transpose();
        let mut matching =
            self.0.prepare_cached("SELECT rowid FROM search(?3) WHERE rowid BETWEEN ?1 AND ?2 ORDER BY rowid DESC")?;
        let mut waiting =
            self.0.prepare_cached("SELECT key FROM unindexed WHERE key BETWEEN ?1 AND ?2 ORDER BY key DESC")?;
        let (first, last) = among.keys().into_inner();
        let mut lists = [matching.query((first, last, expression))?, waiting.query((first, last))?];
        let mut heads = [key(lists[0].next()?)?, key(lists[1].next()?)?];
        while let Some(newest) = heads[0].max(heads[1]) {
            for (list, head) in lists.iter_mut().zip(&mut heads).filter(|(_, head)| **head == Some(newest)) {
                *head = key(list.next()?)?;
            }
            if let Some(candidate) = self.candidate(newest)?
                && visit(candidate)?.is_break()
            {
                break;
            }
        }
        Ok(())
    }

    fn candidate(&self, key: i64) -> Result<Option<Candidate>> {
        if key < 0 {
            let mut query = self.0.prepare_cached("SELECT coalesce(user_title, title) FROM threads WHERE key = ?1")?;
            let title = query.query_row([key - TITLES], |row| row.get(0)).optional()?;
            return Ok(title.map(|title| Candidate::Title(key - TITLES, title)));
        }
        let mut query = self.0.prepare_cached("SELECT thread, id FROM entries WHERE key = ?1")?;
        let place: Option<(ThreadKey, EntryId)> =
            query.query_row([key], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
        let Some((thread, id)) = place else { return Ok(None) };
        let entries = EntryTable(self.0);
        let Some(entry) = entries.range(thread, id..id + 1)?.pop() else { return Ok(None) };
        let parts = if matches!(entry.body, Body::Tool(_)) { entries.parts(thread, id)? } else { Vec::new() };
        Ok(Some(Candidate::Entry(thread, entry.into(), parts)))
    }
}
