//! What a transcript is made of. These types are stored, and printed by `tiller show --json`.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::FileStat;

/// An entry's position in its thread, counted from 0 with no gaps.
pub type EntryId = u32;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Entry {
    pub id: EntryId,
    /// Milliseconds since the Unix epoch.
    pub at: i64,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Body {
    User {
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<Image>,
        /// It joined a running turn, and began none.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        steers: bool,
    },
    Agent {
        text: String,
        /// The dropdown value of whoever wrote it, such as `acp:gemini`.
        model: String,
    },
    Thought {
        text: String,
    },
    /// What a subagent was told, said or thought.
    Aside {
        /// The subagent's card.
        within: EntryId,
        voice: AsideVoice,
        text: String,
    },
    /// An image, sound, link or resource in a reply. The content is the entry's detail.
    Media {
        name: String,
    },
    Tool(Tool),
    Plan {
        items: Vec<PlanItem>,
    },
    Notice(Notice),
    /// What a turn changed on disk.
    Changes(ChangeCounts),
    /// Files that the user brought back to an earlier state.
    Restore {
        text: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum AsideVoice {
    Task,
    Reply,
    Thought,
}

/// An image in a prompt. `image_read` gives its content.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Image {
    pub id: String,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ChangeCounts {
    pub files: usize,
    /// How many of those are empty folders.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub folders: Option<usize>,
    pub added: u32,
    pub removed: u32,
    /// How many of the files may be someone else's work.
    pub doubtful: usize,
    /// What happened that the files cannot show, such as what git did.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    /// Set if the files are in a folder that was added to the thread.
    #[serde(default, rename = "addedFolder", skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub added_folder: Option<String>,
}

impl std::fmt::Display for ChangeCounts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let files = super::plural(self.files - self.folders.unwrap_or_default(), "file");
        let what = match self.folders {
            None => files,
            Some(folders) if folders == self.files => super::plural(folders, "empty folder"),
            Some(folders) => format!("{files} and {}", super::plural(folders, "empty folder")),
        };
        let place = self.added_folder.as_ref().map(|folder| format!(" in {folder}")).unwrap_or_default();
        write!(formatter, "{what} changed{place}, +{} −{}", self.added, self.removed)?;
        if self.doubtful > 0 {
            write!(formatter, " ({} may not be the agent's work)", self.doubtful)?;
        }
        if !self.remarks.is_empty() {
            write!(formatter, ". {}", self.remarks.join(" "))?;
        }
        Ok(())
    }
}

impl Body {
    /// Whether it is a message of the user's with which a turn began.
    pub fn is_prompt(&self) -> bool {
        matches!(self, Self::User { steers: false, .. })
    }

    /// The card of the subagent that it belongs to.
    pub fn within(&self) -> Option<EntryId> {
        match self {
            Self::Aside { within, .. } => Some(*within),
            Self::Tool(tool) => tool.within,
            _ => None,
        }
    }

    /// The text that later chunks are appended to.
    pub(crate) fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::User { text, .. }
            | Self::Agent { text, .. }
            | Self::Thought { text }
            | Self::Aside { text, .. }
            | Self::Restore { text } => Some(text),
            Self::Notice(notice) => Some(&mut notice.text),
            Self::Media { .. } | Self::Tool(_) | Self::Plan { .. } | Self::Changes(_) => None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Tool {
    pub call_id: String,
    pub tool_kind: ToolKind,
    /// One line for a person, such as "Read src/main.rs".
    pub label: String,
    pub status: ToolStatus,
    /// The whole command line, for a call that runs one.
    pub command: Option<String>,
    /// Where the command runs, if that is known and is not the thread's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub folder: Option<String>,
    /// Paths are relative to the project when they are inside it.
    pub locations: Vec<Location>,
    /// The files it changes. Their diffs are in the entry's detail.
    pub files: Vec<FileStat>,
    /// How its latest request for approval ended.
    pub verdict: Option<Verdict>,
    /// Grows whenever the entry's detail changes; 0 means that it has none.
    pub revision: u32,
    /// Set for a command whose output is in the detail's `screen`.
    pub terminal: Option<Terminal>,
    /// Set if the card stands for a subagent, whose name is the label.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub subagent: Option<Subagent>,
    /// The card of the subagent that made the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub within: Option<EntryId>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Subagent {
    pub calls: u32,
    /// Its entries lie among others, after its card and up to this one.
    pub last: EntryId,
    /// Its latest call, or step of its plan.
    pub doing: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Terminal {
    /// Null until the command is seen to end.
    pub exit: Option<TerminalExit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct TerminalExit {
    pub code: Option<i64>,
    pub signal: Option<String>,
}

/// What a command printed, with its colour codes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Screen {
    pub text: String,
    /// The beginning was dropped.
    pub cut: bool,
}

impl Tool {
    /// Such as "Edit src/main.rs +3 −1 (rejected: wrong file)".
    pub fn summary(&self) -> String {
        let mut summary = self.label.clone();
        if self.subagent.is_some() {
            summary = format!("Subagent: {summary}");
        }
        if !self.files.is_empty() {
            let (added, removed) =
                self.files.iter().fold((0, 0), |sum, file| (sum.0 + file.added, sum.1 + file.removed));
            summary += &format!(" +{added} −{removed}");
        }
        if let Some(verdict) = self.verdict.as_ref().filter(|verdict| verdict.notable) {
            summary += &format!(" [{}]", verdict.label);
        }
        let rejection = self.verdict.as_ref().filter(|verdict| verdict.outcome == VerdictOutcome::Rejected);
        match (rejection.map(|verdict| &verdict.reason), self.status) {
            (Some(Some(reason)), _) => format!("{summary} (rejected: {reason})"),
            (Some(None), _) => format!("{summary} (rejected)"),
            (None, ToolStatus::Completed) => summary,
            (None, ToolStatus::Failed) => format!("{summary} (failed)"),
            (None, ToolStatus::Stopped) => format!("{summary} (not finished)"),
            (None, ToolStatus::Pending | ToolStatus::InProgress) => format!("{summary} (in progress)"),
        }
    }

    pub fn was_rejected(&self) -> bool {
        self.verdict.as_ref().is_some_and(|verdict| verdict.outcome == VerdictOutcome::Rejected)
    }

    pub(crate) fn creates_files(&self) -> bool {
        !self.files.is_empty() && self.files.iter().all(|file| file.created)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    Read,
    Edit,
    Delete,
    Move,
    Search,
    Execute,
    Think,
    Fetch,
    SwitchMode,
    #[default]
    Other,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    #[default]
    Pending,
    InProgress,
    Completed,
    Failed,
    /// The turn ended while the call was still open.
    Stopped,
}

impl ToolStatus {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::InProgress)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Location {
    pub path: String,
    pub line: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    pub outcome: VerdictOutcome,
    /// The option's name, or why nobody was asked.
    pub label: String,
    /// What the user gave as the reason for a rejection.
    pub reason: Option<String>,
    /// The label says what the card could not: that a rule decided, or that the user altered the edit.
    #[serde(default)]
    pub notable: bool,
    /// The user answered, and so has seen what the card shows.
    #[serde(default)]
    pub by_user: bool,
}

impl Verdict {
    /// One that the user did not give, and that needs no remark.
    pub(crate) fn new(outcome: VerdictOutcome, label: String) -> Self {
        Self { outcome, label, reason: None, notable: false, by_user: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum VerdictOutcome {
    Allowed,
    Rejected,
    /// Nobody answered: the turn was stopped, or the agent withdrew the request.
    Withdrawn,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct PlanItem {
    pub text: String,
    pub status: PlanStatus,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PlanStatus {
    #[default]
    Pending,
    InProgress,
    Completed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Notice {
    pub level: NoticeLevel,
    pub text: String,
    /// Plain text that backs the notice up, such as the agent's last stderr.
    pub detail: Option<String>,
}

impl Notice {
    pub(crate) fn new(level: NoticeLevel, text: impl Into<String>) -> Self {
        Self { level, text: text.into(), detail: None }
    }

    pub(crate) fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()).filter(|detail| !detail.trim().is_empty()), ..self }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum NoticeLevel {
    #[default]
    Info,
    Warning,
    Error,
}

/// One argument of a tool call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Field {
    pub name: String,
    pub value: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Block {
    Text {
        text: String,
    },
    /// `data` is base64.
    Image {
        mime_type: String,
        data: String,
    },
    Audio {
        mime_type: String,
        data: String,
    },
    Link {
        uri: String,
        name: String,
    },
    /// `text` is null for a binary resource.
    Resource {
        uri: String,
        text: Option<String>,
    },
}
