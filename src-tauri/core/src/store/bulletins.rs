//! Which threads have changed, for clients to be told. Triggers number each change in the `news` table.

use rusqlite::Connection;

use crate::Result;

pub(crate) struct BulletinTable<'a>(pub(super) &'a Connection);

impl BulletinTable<'_> {
    pub fn latest(&self) -> Result<i64> {
        Ok(self.0.prepare_cached("SELECT coalesce(max(number), 0) FROM news")?.query_row([], |row| row.get(0))?)
    }

    /// The ids of the threads that have changed since `latest` was `number`.
    pub fn threads_since(&self, number: i64) -> Result<Vec<String>> {
        let mut query = self.0.prepare_cached("SELECT thread FROM news WHERE number > ?1")?;
        Ok(query.query_map([number], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }
}
