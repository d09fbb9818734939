//! What an agent says of its subagents, each of which has a session of its own.

use serde_json::Value;

use crate::model::{Lenient, ToolStatus};

/// A patch: what is `None` stays as it was.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SubagentReport {
    pub id: String,
    pub title: Option<String>,
    pub status: Option<ToolStatus>,
}

/// A message from one session to another, or a further piece of one.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Letter {
    pub id: String,
    pub sender: Option<String>,
    pub recipient: Option<String>,
    pub text: String,
    pub is_piece: bool,
}

impl SubagentReport {
    pub(super) const KIND: &str = "subagent_update";

    pub(super) fn read(wire: &Value) -> Option<Self> {
        let state = &wire["state"];
        let status = match (state.str_at("state"), state.str_at("stopReason")) {
            (Some("running" | "requires_action"), _) => Some(ToolStatus::InProgress),
            (Some("idle"), None | Some("end_turn")) => Some(ToolStatus::Completed),
            (Some("idle"), Some("error" | "refusal")) => Some(ToolStatus::Failed),
            (Some("idle"), _) => Some(ToolStatus::Stopped),
            _ => None,
        };
        Some(Self { id: wire.string_at("sessionId")?, title: wire.string_at("title"), status })
    }
}

impl Letter {
    pub(super) fn read(wire: &Value) -> Self {
        let piece = wire["content"].str_at("text");
        Self {
            id: wire.string_at("messageId").unwrap_or_default(),
            sender: wire.string_at("senderSessionId"),
            recipient: wire.string_at("recipientSessionId"),
            text: wire.items_at("content").iter().filter_map(|block| block.str_at("text")).chain(piece).collect(),
            is_piece: piece.is_some(),
        }
    }
}
