//! What the window and the command line see of a thread.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    Comment, Cut, Decision, Entry, EntryId, Image, Outcome, RemoteBranch, SandboxState, SessionInfo, ThreadSummary,
};

/// The payload of the `agent-update` event. It is emitted only after it is stored.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentUpdate {
    pub thread_id: String,
    /// One more than the thread's previous batch. After a gap, open the thread again.
    pub seq: u64,
    pub changes: Vec<Change>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Change {
    Add { entry: Entry },
    Append { entry_id: EntryId, text: String },
    Replace { entry: Entry },
    State { state: Box<ThreadState> },
    Session { session: SessionInfo },
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadSnapshot {
    /// The last batch that this snapshot includes.
    pub seq: u64,
    pub state: ThreadState,
    pub session: SessionInfo,
    pub draft: String,
    /// How many entries the thread has; `entries` are its last ones.
    pub total: u32,
    pub entries: Vec<Entry>,
    /// Only with `excerpts`: one for each entry that holds just the end of its text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Cut>>", optional)]
    pub cuts: Vec<Cut>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Page {
    /// The last batch that this page includes.
    pub seq: u64,
    pub entries: Vec<Entry>,
    /// Only with `excerpts`: one for each entry that holds just the end of its text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Cut>>", optional)]
    pub cuts: Vec<Cut>,
}

/// Where a thread stood before a prompt. The turn is all that comes after.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
pub struct Bookmark {
    pub seq: u64,
    pub total: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadState {
    pub summary: ThreadSummary,
    pub turn: Turn,
    pub queue: Vec<QueuedMessage>,
    /// The ids of the queued messages that go only with `queue_send`, as after a stop, a failure or a restart.
    pub held: Vec<String>,
    /// The ids of those that go into the running turn as soon as its agent can take them.
    #[serde(default)]
    pub steering: Vec<String>,
    /// When the failed turn is tried again by itself, since the plan's limit has reset then.
    #[serde(default)]
    pub resumes_at: Option<i64>,
    /// Null unless the sandbox is on.
    #[serde(default)]
    pub sandbox: Option<SandboxState>,
    /// Oldest first.
    pub decisions: Vec<Decision>,
    pub edits: EditApproval,
    /// Why `edits` is unknown for an agent that should ask.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub edits_note: Option<String>,
    /// The user chose to allow all edits in this thread. `edits_ask_again` takes that back.
    pub allows_all_edits: bool,
    /// Attached to the message in the composer.
    pub images: Vec<Image>,
    /// The cards of the commands that Tiller is running, which can be typed into or ended.
    pub terminals: Vec<EntryId>,
    /// Every command that runs, whoever runs it. `terminal_kill` ends one.
    pub commands: Vec<RunningCommand>,
    pub sign_in: SignInState,
    /// How many files a slow checkpoint has looked at. `checkpoint_skip` gives it up.
    pub checkpointed_files: Option<u64>,
    /// They go with the next prompt.
    pub comments: Vec<Comment>,
    /// The last turn failed or was interrupted, and `agent_retry` would send its prompt again.
    pub can_retry: bool,
    /// A session could not be restored earlier, and `agent_restore` would try again.
    pub can_restore: bool,
    /// Why the thread could not be stored, and so was stopped. It is the one message that is not an entry.
    pub unsaved: Option<String>,
    /// Null unless the agent is reached at a URL and has been dialled.
    pub connection: Option<ConnectionStatus>,
    /// A `tiller run` follows the turn, which ends with it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub from_terminal: bool,
    /// Where an agent that works remotely has pushed its work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub remote_branch: Option<RemoteBranch>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "phase", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Turn {
    /// `outcome` is how the last turn ended, if that was since the service started.
    Idle {
        outcome: Option<Outcome>,
    },
    /// The prompt waits for the agent to start or to restore its session.
    Starting {
        since: i64,
    },
    Running {
        since: i64,
    },
    /// `session/cancel` is out and the agent has not yet ended the turn.
    Stopping {
        since: i64,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunningCommand {
    pub entry_id: EntryId,
    /// Its first line.
    pub line: String,
    /// The turn that started it is over.
    pub outlived_turn: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct QueuedMessage {
    pub id: String,
    pub text: String,
    #[serde(default)]
    pub images: Vec<Image>,
    /// The user has it open for editing, and the queue waits for that.
    #[serde(default)]
    pub editing: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct SignInState {
    /// The agent refused the last prompt until the user signs in.
    pub demanded: bool,
    /// The id of the method that is being tried.
    pub running: Option<String>,
    /// It has a terminal, for `sign_in_read` and `sign_in_write`.
    pub terminal: bool,
    pub error: Option<String>,
}

/// Whether the agent's edits wait for the user.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum EditApproval {
    Asks,
    Direct,
    /// Tiller does not know this agent, or the mode it is in.
    Unknown,
}

/// How the link to a remote agent stands. `reason` is a sentence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "status", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ConnectionStatus {
    Connected,
    /// `retryAt` is null while Tiller is dialling.
    Reconnecting {
        reason: String,
        retry_at: Option<i64>,
    },
    /// Tiller dials again only when asked to.
    Failed {
        reason: String,
    },
}
