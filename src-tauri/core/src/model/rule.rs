//! The user's rules: what is always allowed, and what never is, whichever agent asks.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Rule {
    pub effect: Effect,
    pub kind: RuleKind,
    /// The first words of a command, or a line as in `.gitignore`.
    pub pattern: String,
    /// Null for every project.
    pub project: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    Allow,
    Deny,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum RuleKind {
    Command,
    Edit,
    Read,
}
