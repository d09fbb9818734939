use rusqlite::Connection;

use super::threads::{ThreadKey, ThreadRow};
use crate::model::Lane;
use crate::{Error, Result};

pub(crate) struct RaceTable<'a>(pub(super) &'a Connection);

impl RaceTable<'_> {
    /// For a thread that has no task yet.
    pub fn enter(&self, thread: ThreadKey, lane: &Lane) -> Result<()> {
        let sql = "UPDATE threads SET race = ?2, title = ?3 WHERE key = ?1";
        Ok(self.0.execute(sql, (thread, serde_json::to_string(lane)?, &lane.title)).map(drop)?)
    }

    /// In their order, each with whether it is the one that was kept.
    pub fn threads(&self, race_id: &str) -> Result<Vec<(ThreadRow, bool)>> {
        let sql = "SELECT * FROM threads WHERE race IS NOT NULL AND race ->> 'id' = ?1 ORDER BY key";
        let mut query = self.0.prepare_cached(sql)?;
        let rows = query.query_map([race_id], |row| Ok((ThreadRow::read(row)?, row.get("is_kept")?)))?;
        let threads: Vec<_> = rows.collect::<Result<_, _>>()?;
        if threads.is_empty() {
            return Err(Error::Usage("That race has no threads left.".into()));
        }
        Ok(threads)
    }

    pub fn keep(&self, race_id: &str, thread: Option<ThreadKey>) -> Result<()> {
        let sql = "UPDATE threads SET is_kept = (key IS ?2) WHERE race IS NOT NULL AND race ->> 'id' = ?1";
        Ok(self.0.execute(sql, (race_id, thread)).map(drop)?)
    }
}
