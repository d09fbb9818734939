use rusqlite::OptionalExtension;

use super::threads::LISTED;
use super::{Db, ThreadRow};
use crate::Result;

impl Db<'_> {
    pub fn latest_news(&self) -> Result<i64> {
        Ok(self.0.prepare_cached("SELECT coalesce(max(number), 0) FROM news")?.query_row([], |row| row.get(0))?)
    }

    /// The ids of the threads that have changed since `latest_news` was `number`.
    pub fn changed_since(&self, number: i64) -> Result<Vec<String>> {
        let mut query = self.0.prepare_cached("SELECT thread FROM news WHERE number > ?1")?;
        Ok(query.query_map([number], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn with_open_turns(&self) -> Result<Vec<String>> {
        let mut query = self.0.prepare("SELECT id FROM threads WHERE open_turn IS NOT NULL")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The thread, and whether lists show it. `None` if it was deleted.
    pub fn listed_thread(&self, id: &str) -> Result<Option<(ThreadRow, bool)>> {
        let mut query = self.0.prepare_cached(&format!("SELECT *, {LISTED} AS listed FROM threads WHERE id = ?1"))?;
        Ok(query.query_row([id], |row| Ok((ThreadRow::read(row)?, row.get("listed")?))).optional()?)
    }
}
