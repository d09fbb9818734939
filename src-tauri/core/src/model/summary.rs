//! A thread as lists show it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Cost;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadSummary {
    pub id: String,
    /// Empty until the first prompt or a rename.
    pub title: String,
    /// The dropdown value, such as `acp:gemini`. Null until one is chosen.
    pub model: Option<String>,
    /// The folder that the thread is listed under.
    pub project: String,
    /// Where its agent works: the project, or the thread's worktree.
    pub cwd: String,
    /// The worktree's branch, if it has a worktree.
    pub branch: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub activity: Activity,
    /// A turn has ended since `thread_mark_read`.
    pub unread: bool,
    pub pinned: bool,
    pub archived: bool,
    /// What its turns have changed, less reverts, as of the last of them. Null until one has changed a file.
    pub changed: Option<ChangeSize>,
    /// Its open turn runs elsewhere, and goes on when Tiller quits.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub goes_on: bool,
    /// The further folders that its agent works in, as real paths.
    #[serde(default)]
    pub added_folders: Vec<String>,
    /// What its agents have reported, with one amount for each currency.
    #[serde(default)]
    pub cost: Vec<Cost>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub race: Option<Lane>,
}

/// A thread's place in a race.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Lane {
    /// The race's.
    pub id: String,
    pub title: String,
    /// Counted from 1.
    pub number: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct ChangeSize {
    pub files: usize,
    pub added: u32,
    pub removed: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Activity {
    Idle,
    Working,
    /// A decision is open.
    Waiting,
}
