//! The ways that talking to an agent fails, and how each is put to the user.

use agent_client_protocol::ErrorCode;
use serde_json::Value;

use crate::model::{Lenient, Notice, NoticeLevel, first_line, readable};

/// How agents word a failure to reach their provider. They have no error code for it.
const NETWORK_WORDS: &[&str] = &[
    "econnrefused",
    "econnreset",
    "enotfound",
    "etimedout",
    "eai_again",
    "fetch failed",
    "network",
    "connection error",
];

#[derive(Debug, Clone)]
pub(crate) enum AgentError {
    /// The agent answered with an error.
    Answered(Box<agent_client_protocol::Error>),
    /// The link ended first.
    Gone(Exit),
    /// A whole sentence from Tiller.
    Refused(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Exit {
    /// Follows the agent's name: "exited with status 1".
    pub how: String,
    pub stderr: String,
    pub cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Tiller ended it.
    OnPurpose,
    /// The agent died, or broke the link.
    Ended,
    /// The link to a remote agent was up, and went down.
    Lost,
    /// The link never came up, and may yet.
    Unreachable,
    /// The link will not come up until the user changes something, such as the token.
    Refused,
}

/// What a transport says of its end.
pub(super) struct Ended {
    pub how: String,
    pub cause: Cause,
}

impl From<String> for Ended {
    fn from(how: String) -> Self {
        Self { how, cause: Cause::Ended }
    }
}

impl From<crate::Error> for AgentError {
    fn from(error: crate::Error) -> Self {
        Self::Refused(error.to_string())
    }
}

impl AgentError {
    pub fn wants_sign_in(&self) -> bool {
        matches!(self, Self::Answered(error) if error.code == ErrorCode::AUTH_REQUIRED)
    }

    /// Whether this, as the answer to a resume or load, may mean that the agent no longer has the session.
    pub fn may_be_lost_session(&self) -> bool {
        let Self::Answered(error) = self else { return false };
        let words = format!("{} {}", error.message, error.data.as_ref().map(readable).unwrap_or_default());
        !self.wants_sign_in() && !NETWORK_WORDS.iter().any(|word| words.to_lowercase().contains(word))
    }

    /// For a command, whose caller gets a sentence where a turn would get a notice.
    pub fn failure(&self, agent: &str) -> crate::Error {
        crate::Error::Failed(self.notice(agent).text)
    }

    pub fn notice(&self, agent: &str) -> Notice {
        let error = |text: String| Notice::new(NoticeLevel::Error, text);
        match self {
            Self::Refused(message) => error(message.clone()),
            Self::Gone(exit) if exit.cause == Cause::Lost => {
                error(format!("This turn was interrupted. {agent} {}.", exit.how))
            }
            Self::Gone(exit)
                if let Some(why) = exit.stderr.lines().rfind(|line| line.starts_with(crate::os::SANDBOX_ENDED)) =>
            {
                error(format!("{} The next turn is guarded again.", crate::model::first_line(why, 500)))
            }
            Self::Gone(exit) => error(format!("{agent} {}.", exit.how)).with_detail(&exit.stderr),
            Self::Answered(answer) => {
                let mut reason = innermost_message(&answer.message);
                let data = answer.data.as_ref().filter(|data| !data.is_null());
                let more = data.and_then(|data| data.as_str().or(data.str_at("details")).or(data.str_at("message")));
                if let Some(more) = more.map(innermost_message).filter(|more| !reason.contains(more)) {
                    reason = format!("{reason}: {more}");
                }
                let text = format!("{agent} reported an error: {}", first_line(&reason, 500));
                let is_all_said =
                    text.contains(answer.message.trim()) && data.is_none_or(|data| is_told_in(&text, data));
                error(text).with_detail(if is_all_said { String::new() } else { self.agents_words() })
            }
        }
    }

    /// All of the agent's answer. Empty for another kind of failure.
    pub fn agents_words(&self) -> String {
        let Self::Answered(answer) = self else { return String::new() };
        let data = answer.data.as_ref().filter(|data| !data.is_null()).map(|data| format!("\n{}", readable(data)));
        format!("Error {}: {}{}", answer.code.value(), answer.message, data.unwrap_or_default())
    }
}

/// Whether `data` holds nothing but words that `text` has.
fn is_told_in(text: &str, data: &Value) -> bool {
    match data {
        Value::String(words) => text.contains(words.trim()),
        Value::Object(fields) => fields.values().all(|value| is_told_in(text, value)),
        other => other.is_null(),
    }
}

/// Some agents pass their provider's JSON on as the message.
fn innermost_message(message: &str) -> String {
    let json = serde_json::from_str::<Value>(message).unwrap_or_default();
    json.get("error").unwrap_or(&json).str_at("message").unwrap_or(message).to_owned()
}
