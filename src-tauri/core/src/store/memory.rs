//! What a thread keeps beside its transcript in order to go on with its agent.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Db, ThreadKey};
use crate::Result;
use crate::thread::{Comment, OptionValue};
use crate::transcript::{EntryId, Image};

/// What it takes to carry on with the agent where the thread left off.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct AgentMemory {
    pub binding: Option<Binding>,
    /// A session that could not be restored. Agents report that with any error, so it may only have been a hiccup.
    pub lost_binding: Option<Binding>,
    /// The options that the user set, by id.
    pub choices: BTreeMap<String, OptionValue>,
    pub always_allow_edits: bool,
    /// Folders outside the project that the user has opened to this thread.
    pub folders: BTreeMap<PathBuf, FolderAccess>,
    /// Counts prompts, which tells a process that another has driven the thread since.
    pub turns: u32,
    /// For the message in the composer.
    pub draft_images: Vec<Image>,
    /// The project as the open turn found it.
    pub checkpoint: Option<tiller_checkpoints::CheckpointId>,
    /// The agent has reported a tool call in this thread.
    pub reports_calls: bool,
    /// What the user has reverted or altered, for the next prompt.
    pub news: Vec<String>,
    pub comments: Vec<Comment>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum FolderAccess {
    Read,
    Write,
}

/// The agent's session behind a thread. It is stored just before the first prompt goes to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Binding {
    pub model: String,
    pub session_id: String,
    pub cwd: String,
    /// The session knows nothing from this entry on, until a prompt with a digest has got through.
    pub unaware_from: Option<EntryId>,
    /// The agent has replied in it, so there is something to restore.
    pub answered: bool,
}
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
