//! What the window and the command line see of a thread.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::ThreadSummary;
use crate::client::Form;
use crate::transcript::{Entry, EntryId, Image};

/// The payload of the `agent-update` event. It is emitted only after it is stored.
#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentUpdate {
    pub thread_id: String,
    /// One more than the thread's previous batch. After a gap, open the thread again.
    pub seq: u64,
    pub changes: Vec<Change>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Change {
    Add { entry: Entry },
    Append { entry_id: EntryId, text: String },
    Replace { entry: Entry },
    State { state: Box<ThreadState> },
    Session { session: SessionInfo },
}

#[derive(Debug, Clone, Serialize, TS)]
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
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Page {
    /// The last batch that this page includes.
    pub seq: u64,
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadState {
    pub summary: ThreadSummary,
    pub turn: Turn,
    pub queue: Vec<QueuedMessage>,
    /// Oldest first.
    pub decisions: Vec<Decision>,
    pub edits: EditApproval,
    /// Attached to the message in the composer.
    pub images: Vec<Image>,
    /// The cards of the commands that Tiller is running, which can be typed into or ended.
    pub terminals: Vec<EntryId>,
    pub sign_in: SignInState,
    /// How many files a slow checkpoint has looked at. `checkpoint_skip` gives it up.
    pub checkpointed_files: Option<u64>,
    /// They go with the next prompt.
    pub comments: Vec<super::Comment>,
    /// The last turn failed or was interrupted, and `agent_retry` would send its prompt again.
    pub can_retry: bool,
    /// A session could not be restored earlier, and `agent_restore` would try again.
    pub can_restore: bool,
    /// Why the thread could not be stored, and so was stopped. It is the one message that is not an entry.
    pub unsaved: Option<String>,
    /// Null unless the agent is reached at a URL and has been dialled.
    pub connection: Option<super::reconnect::ConnectionStatus>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "phase", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Turn {
    /// `outcome` is how the last turn that this process drove ended.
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
    /// Another Tiller process is driving a turn.
    Elsewhere,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Outcome {
    Ended { stop_reason: String },
    Failed { message: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct QueuedMessage {
    pub id: String,
    pub text: String,
    #[serde(default)]
    pub images: Vec<Image>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct SignInState {
    /// The agent refused the last prompt until the user signs in.
    pub demanded: bool,
    /// The id of the method that is being tried.
    pub running: Option<String>,
    /// It has a terminal, for `sign_in_read` and `sign_in_write`.
    pub terminal: bool,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct SignInOutput {
    pub text: String,
    /// Where to read from next.
    pub next: u64,
    pub ended: bool,
}

/// Whether the agent's edits wait for the user.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum EditApproval {
    Asks,
    Direct,
    /// Tiller does not know this agent, or the mode it is in.
    Unknown,
}

/// A question that an agent's request waits on.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    pub id: String,
    /// The tool entry that shows the diff or the command.
    pub entry_id: EntryId,
    pub subject: Subject,
    /// Such as "Wants to change src/main.rs".
    pub title: String,
    /// Something to know before answering, such as that the file changed while the card was open.
    pub warning: Option<String>,
    /// It reads or writes a file outside the project.
    pub outside: bool,
    /// In the order the agent gave them.
    pub options: Vec<DecisionOption>,
    /// What to fill in or open, when the subject is `form`.
    pub form: Option<Form>,
    /// Tiller writes this edit itself, so the answer may take only some hunks, or give other content.
    pub alterable: bool,
    /// A rule that would allow this and its like from now on.
    pub rule: Option<crate::review::Rule>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Subject {
    Edit,
    Read,
    Command,
    Form,
    Other,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct DecisionOption {
    pub id: String,
    pub name: String,
    pub kind: OptionKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum OptionKind {
    AllowOnce,
    AllowAlways,
    RejectOnce,
    RejectAlways,
    /// A kind newer than Tiller. Choosing it grants nothing on our side.
    #[serde(other)]
    Other,
}

impl OptionKind {
    pub fn allows(self) -> bool {
        matches!(self, Self::AllowOnce | Self::AllowAlways)
    }
}

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(optional_fields)]
pub struct Answer {
    /// Without one the request is declined: by its `reject_once` option, else as cancelled.
    pub option_id: Option<String>,
    /// Why it is rejected. The agent is told.
    pub reason: Option<String>,
    /// For an alterable edit: the hunks to take, counted from 0.
    pub hunks: Option<Vec<usize>>,
    /// For an alterable edit: what to write instead.
    pub content: Option<String>,
    /// For a form, by field name.
    pub values: Option<serde_json::Map<String, serde_json::Value>>,
}

/// What the agent last offered for this thread. It is stored, so it shows with no agent running.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct SessionInfo {
    pub options: Vec<SessionOption>,
    pub commands: Vec<SlashCommand>,
    pub usage: Option<Usage>,
    pub agent: AgentOffer,
}

/// What the agent said it can do when it last started.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct AgentOffer {
    /// Null until the agent has started for this thread.
    pub images: Option<bool>,
    pub sign_in: Vec<SignInMethod>,
    pub sign_out: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SignInMethod {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    /// What it runs, if it signs in through a terminal.
    pub command: Option<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct AgentSessions {
    pub sessions: Vec<AgentSession>,
    /// The cursor of the next page.
    pub next: Option<String>,
}

/// A conversation that the agent has stored.
#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentSession {
    pub id: String,
    pub title: String,
    /// In ISO 8601.
    pub updated_at: Option<String>,
    /// The thread that already holds it.
    pub thread_id: Option<String>,
}

/// A mode, a model or another setting of the agent's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionOption {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    /// `mode`, `model`, `model_config`, `thought_level`, or one of the agent's own.
    pub category: Option<String>,
    pub value: OptionValue,
    /// Empty for a switch.
    pub choices: Vec<Choice>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(untagged)]
pub enum OptionValue {
    Switch(bool),
    Choice(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Choice {
    pub value: String,
    pub name: String,
    pub description: Option<String>,
    pub group: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SlashCommand {
    pub name: String,
    pub description: String,
    pub hint: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Usage {
    /// Tokens in the context, out of `size`.
    pub used: u64,
    pub size: u64,
    pub cost: Option<Cost>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Cost {
    pub amount: f64,
    pub currency: String,
}
