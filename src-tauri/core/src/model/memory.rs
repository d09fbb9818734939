//! What a thread keeps beside its transcript in order to go on with its agent.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{ChangeSize, Effort, EntryId, Image, OptionValue, RemoteBranch, RemoteWork, Spending};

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
    /// Counts prompts.
    pub turns: u32,
    /// For the message in the composer.
    pub draft_images: Vec<Image>,
    /// The project as the open turn found it.
    pub checkpoint: Option<tiller_checkpoints::CheckpointId>,
    /// The same for each added folder.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub added_checkpoints: BTreeMap<String, tiller_checkpoints::CheckpointId>,
    /// Kept here so that listing threads compares no files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed: Option<ChangeSize>,
    /// The agent has reported a tool call in this thread.
    pub reports_calls: bool,
    /// How the agent ended the open turn, which is then only waiting for its checkpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_reason: Option<String>,
    /// What the user has reverted or altered, for the next prompt.
    #[serde(rename = "news")]
    pub notes: Vec<String>,
    pub comments: Vec<Comment>,
    /// What clients called their latest messages, so that one that comes again is known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub message_ids: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote_work: Option<RemoteWork>,
    /// It outlasts the session that pushed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote_branch: Option<RemoteBranch>,
    pub spending: Spending,
    pub effort: Effort,
    /// While something may be at work in the sandbox: the protected paths that were there before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protected_paths: Option<std::collections::BTreeSet<String>>,
    /// When the failed turn is to be tried again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumes_at: Option<i64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum FolderAccess {
    Read,
    Write,
}

/// The agent's session behind a thread. It is stored just before the first prompt goes to it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Binding {
    pub model: String,
    pub session_id: String,
    pub cwd: String,
    /// The session knows nothing from this entry on, until a prompt with a digest has got through.
    pub unaware_from: Option<EntryId>,
    /// The agent has replied in it, so there is something to restore.
    pub answered: bool,
    /// It began in another folder than `cwd`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_moved: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Comment {
    pub path: String,
    pub line: u32,
    /// The line is one that the change removed, and its number is the old one.
    pub removed: bool,
    /// The line's text.
    pub quote: String,
    pub text: String,
    /// It tells the line from others with the same text, once the file has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub around: Option<Surroundings>,
}

/// The lines on either side of one, nearest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Surroundings {
    pub above: Vec<String>,
    pub below: Vec<String>,
}
