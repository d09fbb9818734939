//! The dialect of OpenAB gateways: their limits, and error codes that mean something else in ACP.

use agent_client_protocol::UntypedMessage;

use crate::acp::AgentError;
use crate::acp::handshake::Handshake;
use crate::model::{Body, Entry, first_line};

pub const MAX_TOOL_SERVERS: usize = 8;
/// A frame over 8 MiB closes the socket. The rest is room for the envelope.
pub const MAX_RESULT_BYTES: usize = (8 << 20) - 1024;
const MAX_REQUEST_BYTES: usize = 1 << 20;
const ENVELOPE_BYTES: usize = 128;
const SESSION_LIFETIME_MS: i64 = 4 * 60 * 60 * 1000;

/// Older gateways do not say that they are one.
pub fn is_announced(handshake: &Handshake) -> bool {
    handshake.offers("mcpCapabilities/_meta/dev.openab~1acp") || handshake.offers("_meta/dev.openab~1acp")
}

/// All that gives an older gateway away.
pub fn is_its_session_id(id: &str) -> bool {
    id.strip_prefix("sess_").is_some_and(|rest| rest.parse::<uuid::fmt::Hyphenated>().is_ok())
}

/// The gateway would refuse it too, unless it is so large that the socket closes on every thread.
pub fn check_size(request: &UntypedMessage, agent: &str) -> Result<(), AgentError> {
    if request.params.to_string().len() + ENVELOPE_BYTES <= MAX_REQUEST_BYTES {
        return Ok(());
    }
    Err(AgentError::Refused(format!(
        "{agent} takes messages of at most 1 MiB, so this one was not sent. Make it shorter."
    )))
}

/// None of these asks for a sign-in, or says that a session is lost. Where the peer has not announced the dialect,
/// the words must agree with the code.
pub fn reword(error: AgentError, is_announced: bool, agent: &str) -> AgentError {
    let AgentError::Answered(answer) = &error else { return error };
    let words = answer.message.to_lowercase();
    let says = |any: &[&str]| is_announced || any.iter().any(|word| words.contains(word));
    let (what, advice) = match answer.code.value() {
        -32000 if says(&["overload", "too many", "capacity"]) => ("is overloaded", "Try again in a moment."),
        -32001 if says(&["busy"]) => ("is still busy with an earlier prompt", "Try again once that has ended."),
        -32002 if says(&["initialized"]) => ("has lost track of this connection", "Restart the agent."),
        _ => return error,
    };
    AgentError::Refused(format!("{agent} {what} ({}). {advice}", first_line(&answer.message, 200)))
}

/// `recent` are the last entries of the session's thread.
pub fn session_may_have_expired(recent: &[Entry], now: i64) -> bool {
    let last_reply = recent.iter().rfind(|entry| matches!(entry.body, Body::Agent { .. }));
    last_reply.is_some_and(|reply| now - reply.at > SESSION_LIFETIME_MS)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_session_ages_from_its_last_reply_and_not_from_the_new_prompt() {
        let entry = |kind, at| {
            serde_json::from_value(json!({ "id": 0, "at": at, "kind": kind, "text": "", "model": "" })).unwrap()
        };
        let recent = [entry("agent", 0), entry("agent", 10), entry("user", SESSION_LIFETIME_MS)];
        assert!(!session_may_have_expired(&recent, SESSION_LIFETIME_MS + 10));
        assert!(session_may_have_expired(&recent, SESSION_LIFETIME_MS + 11));
    }
}
