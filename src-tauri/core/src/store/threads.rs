use rusqlite::{OptionalExtension, Row, params};

use super::{AgentMemory, Db, json_column};
use crate::thread::{Activity, QueuedMessage, SessionInfo, ThreadSummary};
use crate::transcript::EntryId;
use crate::{Error, Result, new_id, now};

pub(crate) type ThreadKey = i64;

#[derive(Debug, Clone)]
pub(crate) struct ThreadRow {
    pub key: ThreadKey,
    pub id: String,
    pub cwd: String,
    pub created_at: i64,
    pub user_title: Option<String>,
    pub unread: bool,
    pub revision: i64,
    pub total: u32,
    pub record: ThreadRecord,
}

/// The part of a thread that its task writes, under the thread's lock.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ThreadRecord {
    pub title: String,
    pub model: Option<String>,
    pub updated_at: i64,
    pub open_turn: Option<EntryId>,
    pub retry: Option<EntryId>,
    pub queue: Vec<QueuedMessage>,
    pub memory: AgentMemory,
}

impl ThreadRow {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            key: row.get("key")?,
            id: row.get("id")?,
            cwd: row.get("cwd")?,
            created_at: row.get("created_at")?,
            user_title: row.get("user_title")?,
            unread: row.get("unread")?,
            revision: row.get("revision")?,
            total: row.get("total")?,
            record: ThreadRecord {
                title: row.get("title")?,
                model: row.get("model")?,
                updated_at: row.get("updated_at")?,
                open_turn: row.get("open_turn")?,
                retry: row.get("retry")?,
                queue: json_column(row, "queue")?,
                memory: json_column(row, "memory")?,
            },
        })
    }

    pub fn summary(&self, activity: Activity) -> ThreadSummary {
        ThreadSummary {
            id: self.id.clone(),
            title: self.user_title.as_ref().unwrap_or(&self.record.title).clone(),
            model: self.record.model.clone(),
            cwd: self.cwd.clone(),
            created_at: self.created_at,
            updated_at: self.record.updated_at,
            activity,
            unread: self.unread,
        }
    }
}

impl Db<'_> {
    pub fn thread(&self, id: &str) -> Result<ThreadRow> {
        let row = self.0.prepare_cached("SELECT * FROM threads WHERE id = ?1")?.query_row([id], ThreadRow::read);
        row.optional()?
            .ok_or_else(|| Error::Usage(format!("There is no thread \"{id}\". `tiller threads` lists them.")))
    }

    /// Newest first, without the blank ones.
    pub fn threads(&self) -> Result<Vec<ThreadRow>> {
        let mut query = self.0.prepare_cached(
            "SELECT * FROM threads WHERE total > 0 OR draft != '' OR user_title IS NOT NULL
             ORDER BY updated_at DESC, key DESC",
        )?;
        Ok(query.query_map([], ThreadRow::read)?.collect::<Result<_, _>>()?)
    }

    pub fn blank_thread(&self, cwd: &str) -> Result<Option<ThreadRow>> {
        let sql = "SELECT * FROM threads WHERE cwd = ?1 AND total = 0 AND draft = '' AND user_title IS NULL";
        Ok(self.0.query_row(sql, [cwd], ThreadRow::read).optional()?)
    }

    /// The model prompted last in this project, else anywhere.
    pub fn last_model(&self, cwd: &str) -> Result<Option<String>> {
        let sql = "SELECT model FROM threads WHERE total > 0 ORDER BY cwd = ?1 DESC, updated_at DESC LIMIT 1";
        Ok(self.0.query_row(sql, [cwd], |row| row.get(0)).optional()?.flatten())
    }

    pub fn create_thread(&self, cwd: &str, model: Option<&str>) -> Result<ThreadRow> {
        let id = new_id();
        let sql = "INSERT INTO threads (id, cwd, model, created_at, updated_at) VALUES (?1, ?2, ?3, ?4, ?4)";
        self.0.execute(sql, (&id, cwd, model, now()))?;
        self.thread(&id)
    }

    /// False, and nothing is written, if another process has written the thread since `revision`.
    pub fn save_thread(&self, key: ThreadKey, revision: i64, total: u32, record: &ThreadRecord) -> Result<bool> {
        let ThreadRecord { title, model, updated_at, open_turn, retry, queue, memory } = record;
        let (queue, memory) = (serde_json::to_string(queue)?, serde_json::to_string(memory)?);
        let mut update = self.0.prepare_cached(
            "UPDATE threads SET revision = ?2 + 1, total = ?3, title = ?4, model = ?5, updated_at = ?6, open_turn = ?7,
             retry = ?8, queue = ?9, memory = ?10 WHERE key = ?1 AND revision = ?2",
        )?;
        Ok(update.execute(params![key, revision, total, title, model, updated_at, open_turn, retry, queue, memory])?
            == 1)
    }

    pub fn delete_thread(&self, key: ThreadKey) -> Result<()> {
        self.0.execute("DELETE FROM threads WHERE key = ?1", [key])?;
        Ok(())
    }

    pub fn set_user_title(&self, key: ThreadKey, title: &str) -> Result<()> {
        self.0.execute("UPDATE threads SET user_title = ?2 WHERE key = ?1", (key, title))?;
        Ok(())
    }

    pub fn set_unread(&self, key: ThreadKey, unread: bool) -> Result<()> {
        self.0.execute("UPDATE threads SET unread = ?2 WHERE key = ?1", (key, unread))?;
        Ok(())
    }

    pub fn draft(&self, key: ThreadKey) -> Result<String> {
        Ok(self.0.query_row("SELECT draft FROM threads WHERE key = ?1", [key], |row| row.get(0))?)
    }

    pub fn set_draft(&self, key: ThreadKey, text: &str) -> Result<()> {
        self.0.execute("UPDATE threads SET draft = ?2 WHERE key = ?1", (key, text))?;
        Ok(())
    }

    pub fn session_info(&self, key: ThreadKey) -> Result<SessionInfo> {
        let info =
            self.0.query_row("SELECT info FROM sessions WHERE thread = ?1", [key], |row| json_column(row, "info"));
        Ok(info.optional()?.unwrap_or_default())
    }

    pub fn set_session_info(&self, key: ThreadKey, info: &SessionInfo) -> Result<()> {
        self.0.execute("INSERT OR REPLACE INTO sessions VALUES (?1, ?2)", (key, serde_json::to_string(info)?))?;
        Ok(())
    }
}
