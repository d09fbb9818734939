//! A question for the user, and its answer.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::entry::EntryId;
use super::form::Form;
use super::ids::new_id;
use super::rule::Rule;

/// A question that an agent's request waits on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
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
    pub rule: Option<Rule>,
    /// A rule that would reject them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub deny_rule: Option<Rule>,
    /// Why the user's rules did not settle it, where one came close.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub why: Option<String>,
    /// Why it touches a path that always asks.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub protected: Option<String>,
    /// The name of the subagent that asks.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub subagent: Option<String>,
}

impl Decision {
    /// The title, after the name of who asks where that is a subagent.
    pub fn headline(&self) -> String {
        self.subagent.as_ref().map_or_else(|| self.title.clone(), |name| format!("Subagent “{name}”: {}", self.title))
    }

    pub(crate) fn new(entry_id: EntryId, subject: Subject, title: String, options: Vec<DecisionOption>) -> Self {
        Self {
            id: new_id(),
            warning: None,
            outside: false,
            form: None,
            alterable: false,
            rule: None,
            deny_rule: None,
            why: None,
            protected: None,
            subagent: None,
            entry_id,
            subject,
            title,
            options,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Subject {
    Edit,
    Read,
    Command,
    Form,
    Other,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct DecisionOption {
    pub id: String,
    pub name: String,
    pub kind: OptionKind,
}

impl DecisionOption {
    pub(crate) fn new(id: &str, name: &str, kind: OptionKind) -> Self {
        Self { id: id.into(), name: name.into(), kind }
    }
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

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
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
