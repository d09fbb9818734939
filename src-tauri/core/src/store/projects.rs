use rusqlite::Connection;

use super::threads::LISTED;
use super::worktrees::WorktreeTable;
use crate::{Error, Result, now};

pub(crate) struct ProjectTable<'a>(pub(super) &'a Connection);

impl ProjectTable<'_> {
    pub fn list(&self) -> Result<Vec<String>> {
        let mut query = self.0.prepare_cached("SELECT path FROM projects ORDER BY opened_at DESC")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// A worktree is no project of its own.
    pub fn add(&self, path: &str) -> Result<()> {
        if WorktreeTable(self.0).get(path)?.is_some() {
            return Ok(());
        }
        // It must come first also within one millisecond, or after the clock was set back.
        let sql = "INSERT INTO projects VALUES (?1, max(?2, (SELECT coalesce(max(opened_at), 0) + 1 FROM projects)))
                   ON CONFLICT DO UPDATE SET opened_at = excluded.opened_at";
        self.0.execute(sql, (path, now()))?;
        Ok(())
    }

    pub fn forget(&self, path: &str) -> Result<()> {
        self.0.execute(&format!("DELETE FROM threads WHERE project = ?1 AND NOT {LISTED}"), [path])?;
        if self.0.prepare("SELECT 1 FROM threads WHERE project = ?1")?.exists([path])? {
            return Err(Error::Usage("This project still has threads. Delete them first.".into()));
        }
        self.0.execute("DELETE FROM worktrees WHERE project = ?1", [path])?;
        self.0.execute("DELETE FROM projects WHERE path = ?1", [path])?;
        Ok(())
    }

    /// Gives the project, and all that belongs to it, another path. If that is a project already, they become one.
    pub fn move_to(&self, from: &str, to: &str) -> Result<()> {
        if self.0.execute("UPDATE OR IGNORE projects SET path = ?2 WHERE path = ?1", (from, to))? == 0 {
            for table in ["threads", "worktrees", "rules"] {
                self.0.execute(&format!("UPDATE {table} SET project = ?2 WHERE project = ?1"), (from, to))?;
            }
            self.0.execute("DELETE FROM projects WHERE path = ?1", [from])?;
        }
        Ok(())
    }

    /// Whether the user has sent a prompt in this folder's project, and so trusts an agent to start there.
    pub fn was_prompted_in(&self, cwd: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM threads
                   WHERE project = coalesce((SELECT project FROM worktrees WHERE path = ?1), ?1) AND total > 0";
        Ok(self.0.prepare_cached(sql)?.exists([cwd])?)
    }
}
