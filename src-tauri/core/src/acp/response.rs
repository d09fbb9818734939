//! What Tiller answers an agent's requests with, and how that is spelled on the wire.

use std::path::PathBuf;

use agent_client_protocol::{Error, ErrorCode};
use serde_json::{Map, Value, json};
use tiller_models::DeniedReads;

use crate::model::TerminalExit;

pub(crate) enum Response {
    Done,
    /// The id of the chosen option. `None` cancels the request.
    Permission(Option<String>),
    Content(String),
    Terminal(String),
    Output {
        text: String,
        is_cut: bool,
        exit: Option<TerminalExit>,
    },
    Exit(TerminalExit),
    DeniedReads(Vec<String>),
    FormFilled(Map<String, Value>),
    PageOpened,
    FormDeclined,
    FormCancelled,
    Failed(String),
    Cancelled(&'static str),
    NoSuchFile(PathBuf),
    NoSuchTerminal,
}

impl Response {
    pub(super) fn into_wire(self) -> Result<Value, Error> {
        let status = |exit: TerminalExit| json!({ "exitCode": exit.code, "signal": exit.signal });
        Ok(match self {
            Self::Done => json!({}),
            Self::Permission(Some(id)) => json!({ "outcome": { "outcome": "selected", "optionId": id } }),
            Self::Permission(None) => json!({ "outcome": { "outcome": "cancelled" } }),
            // `json!` would copy the text, which may be large.
            Self::Content(text) => Map::from_iter([("content".into(), text.into())]).into(),
            Self::Terminal(id) => json!({ "terminalId": id }),
            Self::Output { text, is_cut, exit: None } => json!({ "output": text, "truncated": is_cut }),
            Self::Output { text, is_cut, exit: Some(exit) } => {
                json!({ "output": text, "truncated": is_cut, "exitStatus": status(exit) })
            }
            Self::Exit(exit) => status(exit),
            Self::DeniedReads(patterns) => json!(DeniedReads { patterns }),
            Self::FormFilled(values) => json!({ "action": "accept", "content": values }),
            Self::PageOpened => json!({ "action": "accept" }),
            Self::FormDeclined => json!({ "action": "decline" }),
            Self::FormCancelled => json!({ "action": "cancel" }),
            Self::Failed(why) => return Err(Error::new(ErrorCode::INTERNAL_ERROR, why)),
            Self::Cancelled(why) => return Err(Error::new(ErrorCode::REQUEST_CANCELLED, why)),
            Self::NoSuchFile(path) => {
                let message = format!("Resource not found: {}", path.display());
                return Err(Error::new(ErrorCode::RESOURCE_NOT_FOUND, message));
            }
            Self::NoSuchTerminal => return Err(Error::new(ErrorCode::INVALID_PARAMS, "There is no such terminal.")),
        })
    }
}
