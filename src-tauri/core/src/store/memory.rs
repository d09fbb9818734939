use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::thread::OptionValue;
use crate::transcript::EntryId;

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
