use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::column::json_column;
use super::worktrees::WorktreeTable;
use crate::model::{Activity, AgentMemory, EntryId, Lane, QueuedMessage, SessionInfo, ThreadSummary, Workplace};
use crate::{Error, Result, new_id, now};

pub(crate) type ThreadKey = i64;

/// A shorter start of an id is too easily the wrong thread's.
const SHORTEST_ID: u32 = 4;

#[derive(Debug, Clone)]
pub(crate) struct ThreadRow {
    pub key: ThreadKey,
    pub id: String,
    pub project: String,
    pub cwd: String,
    pub branch: Option<String>,
    pub added_folders: Vec<String>,
    /// The thread's own switch. Its agent may have one too.
    pub sandboxed: bool,
    pub race: Option<Lane>,
    pub created_at: i64,
    pub user_title: Option<String>,
    pub unread: bool,
    pub pinned: bool,
    pub archived: bool,
    pub revision: i64,
    pub total: u32,
    pub record: ThreadRecord,
}

/// The part of a thread that its task writes.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ThreadRecord {
    pub title: String,
    pub model: Option<String>,
    pub updated_at: i64,
    pub open_turn: Option<EntryId>,
    pub retry: Option<EntryId>,
    pub queue: Vec<QueuedMessage>,
    pub memory: AgentMemory,
}

impl ThreadRecord {
    /// The prompt of the open turn, if that goes on without Tiller.
    pub fn remote_turn(&self) -> Option<EntryId> {
        let (work, binding) = self.memory.remote_work.as_ref().zip(self.memory.binding.as_ref())?;
        let is_current = work.session_id == binding.session_id && self.model.as_ref() == Some(&binding.model);
        let prompt = work.turn.as_ref()?.prompt;
        self.open_turn.filter(|open| *open == prompt && is_current && self.memory.stop_reason.is_none())
    }

    /// Its last turn goes on remotely, but could not be picked up.
    pub fn has_left_turn(&self) -> bool {
        let turn = self.memory.remote_work.as_ref().and_then(|work| work.turn.as_ref());
        let is_current =
            self.memory.binding.as_ref().is_some_and(|binding| self.model.as_ref() == Some(&binding.model));
        is_current && turn.is_some_and(|turn| turn.is_left && self.retry == Some(turn.prompt))
    }
}

impl ThreadRow {
    pub(super) fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            key: row.get("key")?,
            id: row.get("id")?,
            project: row.get("project")?,
            cwd: row.get("cwd")?,
            branch: row.get("branch")?,
            added_folders: json_column(row, "added_folders")?,
            sandboxed: row.get("sandboxed")?,
            race: row.get_ref("race")?.as_str_or_null()?.map(|_| json_column(row, "race")).transpose()?,
            created_at: row.get("created_at")?,
            user_title: row.get("user_title")?,
            unread: row.get("unread")?,
            pinned: row.get("pinned")?,
            archived: row.get("archived")?,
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

    pub fn workplace(&self) -> Workplace {
        let Self { project, cwd, added_folders, sandboxed, .. } = self;
        Workplace {
            project: project.clone(),
            cwd: cwd.clone(),
            added_folders: added_folders.clone(),
            sandboxed: *sandboxed,
        }
    }

    pub fn summary(&self, activity: Activity) -> ThreadSummary {
        ThreadSummary {
            id: self.id.clone(),
            title: self.user_title.as_ref().unwrap_or(&self.record.title).clone(),
            model: self.record.model.clone(),
            project: self.project.clone(),
            cwd: self.cwd.clone(),
            branch: self.branch.clone(),
            created_at: self.created_at,
            updated_at: self.record.updated_at,
            activity,
            unread: self.unread,
            pinned: self.pinned,
            archived: self.archived,
            changed: self.record.memory.changed,
            goes_on: self.record.remote_turn().is_some(),
            added_folders: self.added_folders.clone(),
            cost: self.record.memory.spending.totals().to_vec(),
            race: self.race.clone(),
        }
    }
}

/// A thread that is not blank.
pub(super) const LISTED: &str =
    "(total > 0 OR draft != '' OR user_title IS NOT NULL OR branch IS NOT NULL OR pinned OR archived
    OR added_folders != '[]')";

pub(crate) struct ThreadTable<'a>(pub(super) &'a Connection);

impl ThreadTable<'_> {
    pub fn get(&self, id: &str) -> Result<ThreadRow> {
        let row = self.0.prepare_cached("SELECT * FROM threads WHERE id = ?1")?.query_row([id], ThreadRow::read);
        row.optional()?
            .ok_or_else(|| Error::Usage(format!("There is no thread \"{id}\". `tiller threads` lists them.")))
    }

    /// The whole id that `start` begins, in any letter case.
    pub fn whole_id(&self, start: &str) -> Result<String> {
        let mut query = self
            .0
            .prepare("SELECT id FROM threads WHERE id = ?1 OR (length(?1) >= ?2 AND instr(id, lower(?1)) = 1)")?;
        let mut ids: Vec<String> =
            query.query_map((start, SHORTEST_ID), |row| row.get(0))?.collect::<Result<_, _>>()?;
        match ids.len() {
            0 => self.get(start).map(|row| row.id),
            1 => Ok(ids.remove(0)),
            _ => Err(Error::Usage(format!(
                "\"{start}\" begins several threads' ids: {}. Give more of it.",
                ids.join(", ")
            ))),
        }
    }

    /// Newest first, without the blank ones.
    pub fn listed(&self) -> Result<Vec<ThreadRow>> {
        let sql = format!("SELECT * FROM threads WHERE {LISTED} ORDER BY updated_at DESC, key DESC");
        let mut query = self.0.prepare_cached(&sql)?;
        Ok(query.query_map([], ThreadRow::read)?.collect::<Result<_, _>>()?)
    }

    /// Those with a turn that is open, or that goes on remotely with no one following it.
    pub fn with_loose_turn(&self) -> Result<Vec<ThreadRow>> {
        let sql = "SELECT * FROM threads
                   WHERE open_turn IS NOT NULL OR (retry IS NOT NULL AND memory ->> '$.remoteWork.turn.isLeft')";
        let mut query = self.0.prepare_cached(sql)?;
        Ok(query.query_map([], ThreadRow::read)?.collect::<Result<_, _>>()?)
    }

    pub fn blank(&self, cwd: &str) -> Result<Option<ThreadRow>> {
        let sql = format!("SELECT * FROM threads WHERE project = ?1 AND NOT {LISTED}");
        Ok(self.0.query_row(&sql, [cwd], ThreadRow::read).optional()?)
    }

    /// The threads that work in this folder, blank ones too.
    pub fn in_folder(&self, cwd: &str) -> Result<Vec<ThreadRow>> {
        let mut query = self.0.prepare("SELECT * FROM threads WHERE cwd = ?1 ORDER BY updated_at DESC, key DESC")?;
        Ok(query.query_map([cwd], ThreadRow::read)?.collect::<Result<_, _>>()?)
    }

    /// The models that have been prompted: those of this project first, and of those the latest.
    pub fn recent_models(&self, cwd: &str) -> Result<Vec<String>> {
        let sql = "SELECT model FROM threads WHERE total > 0 AND model IS NOT NULL GROUP BY model
                   ORDER BY max(iif(project = ?1, updated_at, NULL)) DESC, max(updated_at) DESC";
        Ok(self.0.prepare(sql)?.query_map([cwd], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Gives a blank thread another model, or none, and forgets the options of the one that it had.
    pub fn reset_model(&self, key: ThreadKey, model: Option<&str>) -> Result<()> {
        let sql = "UPDATE threads SET model = ?2, memory = json_remove(memory, '$.choices'), revision = revision + 1
                   WHERE key = ?1 AND total = 0";
        if self.0.execute(sql, (key, model))? > 0 {
            self.0.execute("DELETE FROM sessions WHERE thread = ?1", [key])?;
        }
        Ok(())
    }

    pub fn create(&self, cwd: &str, model: Option<&str>) -> Result<ThreadRow> {
        let id = new_id();
        let (project, branch) = self.project_and_branch(cwd)?;
        let sql = "INSERT INTO threads (id, project, cwd, branch, model, created_at, updated_at)
                   VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)";
        self.0.execute(sql, (&id, project, cwd, branch, model, now()))?;
        self.get(&id)
    }

    /// Has the thread, and its agent's session, work in another folder from now on.
    pub fn move_to(&self, id: &str, cwd: &str) -> Result<()> {
        let ThreadRow { key, cwd: before, record: ThreadRecord { mut memory, .. }, .. } = self.get(id)?;
        // A remote agent's session has a folder of its own.
        if let Some(binding) = memory.binding.as_mut().filter(|binding| binding.cwd == before) {
            binding.cwd = cwd.into();
            binding.has_moved = true;
            memory.notes.push(format!("The working folder is now {cwd}, and no longer {before}."));
        }
        let (project, branch) = self.project_and_branch(cwd)?;
        let sql = "UPDATE threads SET project = ?2, cwd = ?3, branch = ?4, memory = ?5, revision = revision + 1 WHERE key = ?1";
        self.0.execute(sql, (key, project, cwd, branch, serde_json::to_string(&memory)?))?;
        Ok(())
    }

    pub fn set_added_folders(&self, key: ThreadKey, folders: &[String]) -> Result<()> {
        let sql = "UPDATE threads SET added_folders = ?2, revision = revision + 1 WHERE key = ?1";
        self.0.execute(sql, (key, serde_json::to_string(folders)?))?;
        Ok(())
    }

    pub fn set_sandboxed(&self, key: ThreadKey, sandboxed: bool) -> Result<()> {
        self.0
            .execute("UPDATE threads SET sandboxed = ?2, revision = revision + 1 WHERE key = ?1", (key, sandboxed))?;
        Ok(())
    }

    fn project_and_branch(&self, cwd: &str) -> Result<(String, Option<String>)> {
        Ok(WorktreeTable(self.0)
            .get(cwd)?
            .map_or_else(|| (cwd.into(), None), |worktree| (worktree.project, Some(worktree.branch))))
    }

    /// False, and nothing is written, if the thread has been written since `revision`.
    pub fn save(&self, key: ThreadKey, revision: i64, total: u32, record: &ThreadRecord) -> Result<bool> {
        let ThreadRecord { title, model, updated_at, open_turn, retry, queue, memory } = record;
        let queue = serde_json::to_string(queue)?;
        let memory = serde_json::to_string(memory)?;
        let mut update = self.0.prepare_cached(
            "UPDATE threads SET revision = ?2 + 1, total = ?3, title = ?4, model = ?5, updated_at = ?6, open_turn = ?7,
             retry = ?8, queue = ?9, memory = ?10 WHERE key = ?1 AND revision = ?2",
        )?;
        Ok(update.execute(params![key, revision, total, title, model, updated_at, open_turn, retry, queue, memory])?
            == 1)
    }

    pub fn delete(&self, key: ThreadKey) -> Result<()> {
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

    pub fn set_shelf(&self, key: ThreadKey, pinned: bool, archived: bool) -> Result<()> {
        self.0.execute("UPDATE threads SET pinned = ?2, archived = ?3 WHERE key = ?1", (key, pinned, archived))?;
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

    pub fn id_of(&self, key: ThreadKey) -> Result<String> {
        Ok(self.0.prepare_cached("SELECT id FROM threads WHERE key = ?1")?.query_row([key], |row| row.get(0))?)
    }

    /// The ids of this project's threads, by the session of this agent's that each is bound to.
    pub fn by_session(&self, model: &str, cwd: &str) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT memory ->> '$.binding.sessionId', id FROM threads WHERE cwd = ?1 AND memory ->> '$.binding.model' = ?2";
        Ok(self.0.prepare(sql)?.query_map((cwd, model), |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    /// The thread, and whether lists show it. `None` if it was deleted.
    pub fn find(&self, id: &str) -> Result<Option<(ThreadRow, bool)>> {
        let mut query = self.0.prepare_cached(&format!("SELECT *, {LISTED} AS listed FROM threads WHERE id = ?1"))?;
        Ok(query.query_row([id], |row| Ok((ThreadRow::read(row)?, row.get("listed")?))).optional()?)
    }

    /// The thread opened last, else the one that changed last.
    pub fn last_opened(&self) -> Result<Option<String>> {
        let opened = "SELECT id FROM threads WHERE id = (SELECT value FROM preferences WHERE name = 'lastThread')";
        let newest = "SELECT id FROM threads ORDER BY updated_at DESC LIMIT 1";
        let id = self.0.query_row(&format!("SELECT coalesce(({opened}), ({newest}))"), [], |row| row.get(0));
        Ok(id.optional()?.flatten())
    }

    pub fn set_last_opened(&self, id: &str) -> Result<()> {
        self.0.execute("INSERT OR REPLACE INTO preferences VALUES ('lastThread', ?1)", [id])?;
        Ok(())
    }
}
