use rusqlite::OptionalExtension;

use super::Db;
use super::threads::LISTED;
use crate::{Error, Result, now};

#[derive(Debug, Clone)]
pub(crate) struct Worktree {
    /// The folder in it that matches the project's.
    pub path: String,
    pub root: String,
    pub project: String,
    pub branch: String,
}

impl Worktree {
    fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        Ok(Self {
            path: row.get("path")?,
            root: row.get("root")?,
            project: row.get("project")?,
            branch: row.get("branch")?,
        })
    }
}

impl Db<'_> {
    pub fn projects(&self) -> Result<Vec<String>> {
        let mut query = self.0.prepare_cached("SELECT path FROM projects ORDER BY opened_at DESC")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// A worktree is no project of its own.
    pub fn add_project(&self, path: &str) -> Result<()> {
        if self.worktree(path)?.is_some() {
            return Ok(());
        }
        self.0
            .execute("INSERT INTO projects VALUES (?1, ?2) ON CONFLICT DO UPDATE SET opened_at = ?2", (path, now()))?;
        Ok(())
    }

    pub fn forget_project(&self, path: &str) -> Result<()> {
        self.0.execute(&format!("DELETE FROM threads WHERE project = ?1 AND NOT {LISTED}"), [path])?;
        if self.0.prepare("SELECT 1 FROM threads WHERE project = ?1")?.exists([path])? {
            return Err(Error::Usage("This project still has threads. Delete them first.".into()));
        }
        self.0.execute("DELETE FROM worktrees WHERE project = ?1", [path])?;
        self.0.execute("DELETE FROM projects WHERE path = ?1", [path])?;
        Ok(())
    }

    /// Gives the project, and all that belongs to it, another path. If that is a project already, they become one.
    pub fn move_project(&self, from: &str, to: &str) -> Result<()> {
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

    pub fn worktree(&self, path: &str) -> Result<Option<Worktree>> {
        let mut query = self.0.prepare_cached("SELECT * FROM worktrees WHERE path = ?1")?;
        Ok(query.query_row([path], Worktree::read).optional()?)
    }

    pub fn worktrees_of(&self, project: &str) -> Result<Vec<Worktree>> {
        let mut query = self.0.prepare("SELECT * FROM worktrees WHERE project = ?1")?;
        Ok(query.query_map([project], Worktree::read)?.collect::<Result<_, _>>()?)
    }

    pub fn add_worktree(&self, Worktree { path, root, project, branch }: &Worktree) -> Result<()> {
        self.0.execute("INSERT INTO worktrees VALUES (?1, ?2, ?3, ?4)", (path, root, project, branch))?;
        Ok(())
    }

    pub fn forget_worktree(&self, path: &str) -> Result<()> {
        self.0.execute("DELETE FROM worktrees WHERE path = ?1", [path])?;
        Ok(())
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
