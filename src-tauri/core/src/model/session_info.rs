//! What an agent offers in a session. These types are stored.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What the agent last offered for this thread. It is stored, so it shows with no agent running.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct SessionInfo {
    pub options: Vec<SessionOption>,
    pub commands: Vec<SlashCommand>,
    pub usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub limit: Option<PlanLimit>,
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
    /// It works on a clone of its own, asks nothing, and goes on without Tiller.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub works_remotely: bool,
    /// It takes a message during a turn.
    pub steers: bool,
    /// It can copy a session. Null until that is known.
    pub forks: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SignInMethod {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    /// What it runs, if it signs in through a terminal.
    pub command: Option<String>,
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

impl SessionOption {
    /// The current mode, if this option is the mode.
    pub(crate) fn mode(&self) -> Option<&str> {
        match &self.value {
            OptionValue::Choice(mode) if self.category.as_deref() == Some("mode") => Some(mode),
            _ => None,
        }
    }

    /// What `value` is now, if it was chosen among `earlier`. An agent may list a choice under another value in a
    /// restored session, such as a model's full id for its alias, while its name stays.
    pub(crate) fn now_spelt(&self, value: &OptionValue, earlier: &[Self]) -> OptionValue {
        let renamed = || {
            let OptionValue::Choice(value) = value else { return None };
            let was =
                earlier.iter().find(|option| option.id == self.id)?.choices.iter().find(|it| it.value == *value)?;
            let mut namesakes = self.choices.iter().filter(|it| it.name == was.name && it.group == was.group);
            let only = namesakes.next().filter(|_| namesakes.next().is_none())?;
            Some(OptionValue::Choice(only.value.clone()))
        };
        renamed().filter(|_| !self.accepts(value)).unwrap_or_else(|| value.clone())
    }

    pub(crate) fn accepts(&self, value: &OptionValue) -> bool {
        match value {
            OptionValue::Switch(_) => matches!(self.value, OptionValue::Switch(_)),
            OptionValue::Choice(value) => self.choices.iter().any(|choice| choice.value == *value),
        }
    }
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

/// How much of the user's plan with the agent's provider is left.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PlanLimit {
    pub status: LimitStatus,
    /// Such as "5-hour limit".
    pub name: String,
    /// Percent.
    pub used: Option<u8>,
    pub resets_at: Option<i64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum LimitStatus {
    Within,
    Near,
    Reached,
}
