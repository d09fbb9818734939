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

/// A rule as it is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StoredRule {
    #[serde(flatten)]
    pub rule: Rule,
    /// False for the rules of the first release, some of which matched less than they would now.
    #[serde(default)]
    pub is_confirmed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ListedRule {
    #[serde(flatten)]
    pub rule: Rule,
    /// Why the rule has no effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub off: Option<String>,
    /// Adding the rule again turns it on.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub confirmable: Option<bool>,
}

/// What `tiller run --approve` allows unasked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Approve {
    All,
    Edits,
    #[default]
    #[serde(rename = "none")]
    Nothing,
}
