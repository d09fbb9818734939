use rusqlite::{Connection, OptionalExtension};

use crate::Result;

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

pub(crate) struct WorktreeTable<'a>(pub(super) &'a Connection);

impl WorktreeTable<'_> {
    pub fn get(&self, path: &str) -> Result<Option<Worktree>> {
        let mut query = self.0.prepare_cached("SELECT * FROM worktrees WHERE path = ?1")?;
        Ok(query.query_row([path], Worktree::read).optional()?)
    }

    pub fn of_project(&self, project: &str) -> Result<Vec<Worktree>> {
        let mut query = self.0.prepare("SELECT * FROM worktrees WHERE project = ?1")?;
        Ok(query.query_map([project], Worktree::read)?.collect::<Result<_, _>>()?)
    }

    pub fn add(&self, Worktree { path, root, project, branch }: &Worktree) -> Result<()> {
        self.0.execute("INSERT INTO worktrees VALUES (?1, ?2, ?3, ?4)", (path, root, project, branch))?;
        Ok(())
    }

    /// For the worktree and its threads.
    pub fn set_branch(&self, path: &str, branch: &str) -> Result<()> {
        self.0.execute("UPDATE worktrees SET branch = ?2 WHERE path = ?1", (path, branch))?;
        self.0.execute("UPDATE threads SET branch = ?2, revision = revision + 1 WHERE cwd = ?1", (path, branch))?;
        Ok(())
    }

    pub fn forget(&self, path: &str) -> Result<()> {
        self.0.execute("DELETE FROM worktrees WHERE path = ?1", [path])?;
        Ok(())
    }
}
