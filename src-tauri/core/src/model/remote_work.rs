//! What a thread keeps of an agent that works on a clone of its own, and goes on without Tiller. These types are stored.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::EntryId;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RemoteWork {
    pub session_id: String,
    pub start: RemoteStart,
    /// A prompt has got through, so `start` is fixed.
    pub has_begun: bool,
    /// The agent's own note of how far it has told, as of the entries that are stored with this.
    pub place: Value,
    pub turn: Option<RemoteTurn>,
    /// The last warning about what the agent does not see.
    pub warned: Option<String>,
}

/// What the agent's clone begins with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RemoteStart {
    /// Git's name for it, such as `origin`.
    pub remote: String,
    /// With no login.
    pub url: String,
    pub branch: String,
    /// Where that branch was, as far as this clone knew.
    pub commit: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RemoteTurn {
    /// The agent knows a prompt that comes again by it.
    pub id: String,
    pub prompt: EntryId,
    /// The agent has begun on the prompt.
    pub is_taken: bool,
    /// The agent has told all that became of it.
    pub is_over: bool,
    /// A caller without the key has failed to pick it up.
    #[serde(default)]
    pub is_left: bool,
}

/// Where the agent has pushed its work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RemoteBranch {
    pub name: String,
    pub start: RemoteStart,
    /// The address of its page.
    pub pull_request: Option<String>,
}

impl RemoteBranch {
    /// As git calls it here, once it is fetched.
    pub(crate) fn tracking_name(&self) -> String {
        format!("{}/{}", self.start.remote, self.name)
    }
}
