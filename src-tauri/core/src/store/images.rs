use rusqlite::Connection;

use super::threads::ThreadKey;
use crate::Result;

pub(crate) struct ImageTable<'a>(pub(super) &'a Connection);

impl ImageTable<'_> {
    pub fn add(&self, thread: ThreadKey, id: &str, kind: &str, bytes: &[u8]) -> Result<()> {
        Ok(self.0.execute("INSERT INTO images VALUES (?1, ?2, ?3, ?4)", (thread, id, kind, bytes)).map(drop)?)
    }

    /// Its media type and content.
    pub fn get(&self, thread: ThreadKey, id: &str) -> Result<(String, Vec<u8>)> {
        let sql = "SELECT kind, bytes FROM images WHERE thread = ?1 AND id = ?2";
        Ok(self.0.query_row(sql, (thread, id), |row| row.try_into())?)
    }

    pub fn delete(&self, thread: ThreadKey, id: &str) -> Result<()> {
        Ok(self.0.execute("DELETE FROM images WHERE thread = ?1 AND id = ?2", (thread, id)).map(drop)?)
    }
}
