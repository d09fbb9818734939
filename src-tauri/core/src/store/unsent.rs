use std::collections::BTreeMap;

use rusqlite::Connection;

use super::threads::ThreadKey;
use crate::Result;

/// A question that was withdrawn leaves its half-written answer behind, so only a thread's latest are kept.
const MOST_IN_A_THREAD: u32 = 200;

pub(crate) struct UnsentTable<'a>(pub(super) &'a Connection);

impl UnsentTable<'_> {
    pub fn of(&self, thread: ThreadKey) -> Result<BTreeMap<String, String>> {
        let mut query = self.0.prepare_cached("SELECT name, text FROM unsent WHERE thread = ?1")?;
        Ok(query.query_map([thread], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    pub fn set(&self, thread: ThreadKey, name: &str, text: &str) -> Result<()> {
        self.0.prepare_cached("REPLACE INTO unsent VALUES (?1, ?2, ?3)")?.execute((thread, name, text))?;
        let oldest = "SELECT rowid FROM unsent WHERE thread = ?1 ORDER BY rowid DESC LIMIT -1 OFFSET ?2";
        self.0.execute(&format!("DELETE FROM unsent WHERE rowid IN ({oldest})"), (thread, MOST_IN_A_THREAD))?;
        Ok(())
    }

    pub fn delete(&self, thread: ThreadKey, name: &str) -> Result<()> {
        Ok(self.0.execute("DELETE FROM unsent WHERE thread = ?1 AND name = ?2", (thread, name)).map(drop)?)
    }
}
