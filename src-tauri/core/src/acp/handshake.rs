//! `initialize`: what Tiller offers, and what the agent says it can do.

use agent_client_protocol::UntypedMessage;
use serde_json::{Value, json};
use tiller_models::DeniedReads;

use super::error::AgentError;
use crate::agents::Launch;
use crate::model::Lenient;

#[derive(Debug)]
pub(crate) struct Handshake(pub Value);

/// As JSON, since the SDK's types lack some stable capabilities.
pub(super) fn offer(launch: &Launch) -> UntypedMessage {
    let local = launch.has_local_access();
    let signs_in_here = launch.program().is_some() && launch.remote_cwd().is_none();
    let params = json!({
        "protocolVersion": 1,
        "clientInfo": { "name": "tiller", "title": "Tiller", "version": env!("CARGO_PKG_VERSION") },
        "clientCapabilities": {
            "fs": { "readTextFile": local, "writeTextFile": local },
            "terminal": local,
            "auth": { "terminal": signs_in_here },
            "elicitation": { "form": {}, "url": {} },
            "plan": {},
            "subagents": {},
            "session": { "notices": {}, "compaction": {}, "configOptions": { "boolean": {} } },
            "_meta": { "terminal_output": true, "terminal-auth": signs_in_here, DeniedReads::METHOD: local },
        },
    });
    UntypedMessage { method: "initialize".into(), params }
}

impl Handshake {
    pub(super) fn accept(result: Value, agent: &str) -> Result<Self, AgentError> {
        match result.get("protocolVersion") {
            Some(version) if version == 1 => Ok(Self(result)),
            Some(version) => Err(unsupported_version(agent, version)),
            None => Err(AgentError::Refused(format!("{agent} named no protocol version. Is it an ACP agent?"))),
        }
    }

    pub fn agent_name(&self) -> Option<&str> {
        self.0.pointer("/agentInfo/name")?.as_str()
    }

    pub fn agent_version(&self) -> Option<&str> {
        self.0.pointer("/agentInfo/version")?.as_str()
    }

    /// `capability` is a path under `agentCapabilities`, such as `sessionCapabilities/resume`.
    pub fn offers(&self, capability: &str) -> bool {
        let value = self.0.pointer(&format!("/agentCapabilities/{capability}"));
        value.is_some_and(|value| value.is_object() || value == true)
    }

    pub fn steers(&self) -> bool {
        self.0.pointer("/_meta/steering/supported").is_some_and(|value| value == true)
    }

    pub fn auth_methods(&self) -> &[Value] {
        self.0.items_at("authMethods")
    }

    pub fn can_restore(&self) -> bool {
        self.offers("sessionCapabilities/resume") || self.offers("loadSession")
    }
}

/// The SDK checks the version before we see the result, and words its refusal for programmers.
pub(super) fn explain(error: AgentError, agent: &str) -> AgentError {
    let AgentError::Answered(answer) = &error else { return error };
    let data = answer.data.as_ref().and_then(Value::as_str).unwrap_or_default();
    let version = ["peer negotiated ", "peer selected ", "unsupported ACP protocol version "]
        .iter()
        .find_map(|words| data.split_once(words)?.1.split(|letter: char| !letter.is_ascii_digit()).next());
    version.map_or_else(|| error.clone(), |version| unsupported_version(agent, version))
}

fn unsupported_version(agent: &str, version: impl std::fmt::Display) -> AgentError {
    AgentError::Refused(format!(
        "{agent} speaks protocol version {version} of ACP, and Tiller speaks version 1. \
         Install a release of the agent that supports version 1."
    ))
}
