use rusqlite::OptionalExtension;

use super::Db;
use crate::{Error, Result, now};

impl Db<'_> {
    pub fn projects(&self) -> Result<Vec<String>> {
        let mut query = self.0.prepare_cached("SELECT path FROM projects ORDER BY opened_at DESC")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn add_project(&self, path: &str) -> Result<()> {
        self.0
            .execute("INSERT INTO projects VALUES (?1, ?2) ON CONFLICT DO UPDATE SET opened_at = ?2", (path, now()))?;
        Ok(())
    }

    pub fn forget_project(&self, path: &str) -> Result<()> {
        self.0.execute("DELETE FROM threads WHERE cwd = ?1 AND total = 0 AND draft = ''", [path])?;
        if self.0.prepare("SELECT 1 FROM threads WHERE cwd = ?1")?.exists([path])? {
            return Err(Error::Usage("This project still has threads. Delete them first.".into()));
        }
        self.0.execute("DELETE FROM projects WHERE path = ?1", [path])?;
        Ok(())
    }

    /// Whether the user has sent a prompt in this project, and so trusts an agent to start there.
    pub fn was_prompted_in(&self, path: &str) -> Result<bool> {
        Ok(self.0.prepare_cached("SELECT 1 FROM threads WHERE cwd = ?1 AND total > 0")?.exists([path])?)
    }

    /// The thread opened last, else the one that changed last.
    pub fn last_thread(&self) -> Result<Option<String>> {
        let opened = "SELECT id FROM threads WHERE id = (SELECT value FROM preferences WHERE name = 'lastThread')";
        let newest = "SELECT id FROM threads ORDER BY updated_at DESC LIMIT 1";
        let id = self.0.query_row(&format!("SELECT coalesce(({opened}), ({newest}))"), [], |row| row.get(0));
        Ok(id.optional()?.flatten())
    }

    pub fn set_last_thread(&self, id: &str) -> Result<()> {
        self.0.execute("INSERT OR REPLACE INTO preferences VALUES ('lastThread', ?1)", [id])?;
        Ok(())
    }
}
