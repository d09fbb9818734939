//! A thread's images, and looking up threads and prompts.

use std::collections::BTreeMap;

use super::{Db, ThreadKey};
use crate::Result;

impl Db<'_> {
    /// The ids of this project's threads, by the session of this agent's that each is bound to.
    pub fn threads_by_session(&self, model: &str, cwd: &str) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT memory ->> '$.binding.sessionId', id FROM threads WHERE cwd = ?1 AND memory ->> '$.binding.model' = ?2";
        Ok(self.0.prepare(sql)?.query_map((cwd, model), |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    /// This thread's first, then those of the latest others in its folder.
    pub fn recent_prompts(&self, thread: &super::ThreadRow) -> Result<Vec<String>> {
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

    pub fn add_image(&self, thread: ThreadKey, id: &str, kind: &str, bytes: &[u8]) -> Result<()> {
        Ok(self.0.execute("INSERT INTO images VALUES (?1, ?2, ?3, ?4)", (thread, id, kind, bytes)).map(drop)?)
    }

    /// Its media type and content.
    pub fn image(&self, thread: ThreadKey, id: &str) -> Result<(String, Vec<u8>)> {
        let sql = "SELECT kind, bytes FROM images WHERE thread = ?1 AND id = ?2";
        Ok(self.0.query_row(sql, (thread, id), |row| row.try_into())?)
    }

    pub fn delete_image(&self, thread: ThreadKey, id: &str) -> Result<()> {
        Ok(self.0.execute("DELETE FROM images WHERE thread = ?1 AND id = ?2", (thread, id)).map(drop)?)
    }
}
