//! A `session/update`, read leniently: a field that is missing or of the wrong type costs only that field.

use serde_json::Value;

use super::call_report::CallReport;
use super::content::read_block;
use super::options::SessionChange;
use super::subagent::{Letter, SubagentReport};
use crate::model::{Block, Lenient, Notice, PlanItem, first_line};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Update {
    Chunk(Chunk),
    /// The announcement of a tool call.
    Call(Box<CallReport>),
    CallProgress(Box<CallReport>),
    /// Agents that keep only one plan give it no id.
    Plan {
        id: Option<String>,
        plan: Plan,
    },
    Compaction(Compaction),
    Notice(Notice),
    Session(SessionChange),
    Title(String),
    Subagent(SubagentReport),
    Letter(Letter),
    /// It came under a subagent's session.
    OfSubagent {
        id: String,
        update: Box<Update>,
    },
    Unknown {
        kind: String,
        json: String,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Chunk {
    pub voice: Voice,
    pub message_id: Option<String>,
    pub content: Content,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Voice {
    User,
    Agent,
    Thought,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Content {
    Text(String),
    Media(Block),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Plan {
    Items(Vec<PlanItem>),
    Text(String),
    Removed,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Compaction {
    pub id: String,
    pub status: Option<CompactionStatus>,
    pub summary: String,
    /// `summary` stands in for the earlier one, rather than going on from it.
    pub replaces_summary: bool,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum CompactionStatus {
    InProgress,
    Completed,
    Failed,
    Stopped,
}

impl Update {
    pub fn read(wire: &Value) -> Self {
        let plan_id = |plan: &Value| Some(plan.string_at("planId").unwrap_or_default());
        match wire.str_at("sessionUpdate").unwrap_or("(unnamed)") {
            "agent_message_chunk" => chunk(wire, Voice::Agent),
            "agent_thought_chunk" => chunk(wire, Voice::Thought),
            "user_message_chunk" => chunk(wire, Voice::User),
            "tool_call" => Self::Call(Box::new(CallReport::read(wire))),
            "tool_call_update" => Self::CallProgress(Box::new(CallReport::read(wire))),
            "plan" => Self::Plan { id: None, plan: checklist(wire) },
            "plan_update" => {
                let plan = &wire["plan"];
                Self::Plan {
                    id: plan_id(plan),
                    plan: plan.string_at("content").map_or_else(|| checklist(plan), Plan::Text),
                }
            }
            "plan_removed" => Self::Plan { id: plan_id(wire), plan: Plan::Removed },
            "compaction_update" | "compaction_summary_chunk" => Self::Compaction(compaction(wire)),
            "notice" => Self::Notice(notice(wire)),
            "session_info_update" => Self::Title(wire.string_at("title").unwrap_or_default()),
            SubagentReport::KIND if let Some(report) = SubagentReport::read(wire) => Self::Subagent(report),
            "session_message" | "session_message_chunk" => Self::Letter(Letter::read(wire)),
            kind => SessionChange::read(kind, wire).map_or_else(
                || Self::Unknown { kind: kind.into(), json: first_line(&wire.to_string(), 4000) },
                Self::Session,
            ),
        }
    }

    pub(super) fn of_subagent(mut self, id: &str) -> Self {
        if let Self::Call(report) | Self::CallProgress(report) = &mut self {
            report.ascribe_to(id);
        }
        Self::OfSubagent { id: id.into(), update: Box::new(self) }
    }

    /// Whether it comes from the agent or from a subagent.
    pub fn itself(&self) -> &Self {
        if let Self::OfSubagent { update, .. } = self { update } else { self }
    }

    /// Whether it is part of the conversation, and so would come again in a replay.
    pub fn is_content(&self) -> bool {
        match self {
            Self::Chunk(_) | Self::Call(_) | Self::CallProgress(_) | Self::Plan { .. } | Self::Compaction(_) => true,
            Self::Subagent(_) | Self::Letter(_) | Self::OfSubagent { .. } => true,
            Self::Notice(_) | Self::Session(_) | Self::Title(_) => false,
            Self::Unknown { kind, .. } => {
                ["_chunk", "tool_call", "plan", "compaction"].iter().any(|word| kind.contains(word))
            }
        }
    }

    /// The text of a chunk.
    pub fn text(&self) -> Option<&str> {
        if let Self::Chunk(Chunk { content: Content::Text(text), .. }) = self { Some(text) } else { None }
    }

    pub fn is_from_user(&self) -> bool {
        matches!(self, Self::Chunk(Chunk { voice: Voice::User, .. }))
    }
}

fn text_of(wire: &Value) -> Option<&str> {
    wire.get("content").filter(|content| content.str_at("type") == Some("text"))?.str_at("text")
}

fn chunk(wire: &Value, voice: Voice) -> Update {
    let content = match (text_of(wire), &wire["content"]) {
        (Some(text), _) => Content::Text(text.into()),
        (None, Value::Null) => Content::Text(String::new()),
        (None, content) => Content::Media(read_block(content)),
    };
    Update::Chunk(Chunk { voice, message_id: wire.string_at("messageId"), content })
}

fn checklist(plan: &Value) -> Plan {
    let items = plan.items_at("entries").iter().filter_map(|item| {
        Some(PlanItem { text: item.string_at("content")?, status: item.parse_at("status").unwrap_or_default() })
    });
    Plan::Items(items.collect())
}

fn compaction(wire: &Value) -> Compaction {
    let status = wire.str_at("status").map(|status| match status {
        "in_progress" => CompactionStatus::InProgress,
        "completed" => CompactionStatus::Completed,
        "failed" => CompactionStatus::Failed,
        _ => CompactionStatus::Stopped,
    });
    let blocks = wire.items_at("summary").iter().filter_map(|block| block.str_at("text"));
    Compaction {
        id: wire.string_at("compactionId").unwrap_or_default(),
        summary: blocks.chain(text_of(wire)).collect(),
        replaces_summary: wire.get("summary").is_some(),
        error: wire.string_at("error"),
        status,
    }
}

fn notice(wire: &Value) -> Notice {
    Notice::new(wire.parse_at("severity").unwrap_or_default(), wire.str_at("title").unwrap_or("Notice"))
        .with_detail(wire.str_at("description").unwrap_or_default())
}
