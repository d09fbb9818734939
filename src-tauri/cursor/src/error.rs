//! What can go wrong, in sentences for the user.

use std::time::Duration;

use agent_client_protocol::ErrorCode;

use crate::{ADDRESS_VARIABLE, KEY_VARIABLE};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("The address for Cursor is not an http or https URL. Correct it in Settings or in {ADDRESS_VARIABLE}.")]
    Address,
    #[error("There is no API key for Cursor. Add one in Settings or set {KEY_VARIABLE}.")]
    NoKey,
    #[error("The API key for Cursor has characters that no key has. Enter it again in Settings or in {KEY_VARIABLE}.")]
    UnusableKey,
    #[error("The API key was refused. Enter a valid one for Cursor in Settings or in {KEY_VARIABLE}.")]
    KeyRefused,
    #[error("The HTTP client could not be set up ({0}). Check the system's certificates and proxy settings.")]
    Http(String),
    #[error("Cursor could not be reached ({0}). Check the connection, and try again.")]
    Unreachable(String),
    #[error("Cursor's answer could not be read ({0}). Check the address in Settings.")]
    Unreadable(String),
    #[error("{}", advise(*.status, .code, .message))]
    Answered { status: u16, code: String, message: String, retry_after: Option<Duration> },
    #[error("This conversation is no longer at Cursor, or belongs to another key. Start a new thread.")]
    Forgotten,
    #[error("The run failed: {0}")]
    RunFailed(String),
    #[error("The run expired before it was done. Send the message again.")]
    RunExpired,
    #[error("Cursor works on a repository, and the client named none.")]
    NoRepository,
    #[error("The message is empty. Write something and send it again.")]
    EmptyPrompt,
    #[error("This session is not open. Resume it or start a new one.")]
    UnknownSession,
    #[error("This session is still answering. Wait for it or cancel it first.")]
    Busy,
    #[error("The request could not be read ({0}).")]
    Request(#[from] serde_json::Error),
    #[error("The connection to the client failed ({0}). Start the agent again.")]
    Connection(#[from] agent_client_protocol::Error),
}

impl Error {
    /// The same request may yet succeed. It may also have been carried out already.
    pub(crate) fn is_passing(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Answered { status: 408 | 429 | 500.., .. })
    }

    pub(crate) fn has_status(&self, wanted: u16) -> bool {
        matches!(self, Self::Answered { status, .. } if *status == wanted)
    }

    pub(crate) fn has_code(&self, wanted: &str) -> bool {
        matches!(self, Self::Answered { code, .. } if code == wanted)
    }

    pub(crate) fn retry_after(&self) -> Option<Duration> {
        if let Self::Answered { retry_after, .. } = self { *retry_after } else { None }
    }
}

fn advise(status: u16, code: &str, message: &str) -> String {
    let message = message.trim_end_matches('.');
    match (code, status) {
        ("agent_busy", _) => "Another run is at work in this conversation, so the message was not sent. Wait for it \
                              or stop it on Cursor's site, then retry."
            .into(),
        ("integration_not_connected", _) => {
            format!("{message}. Connect the repository's host to your account on Cursor's site.")
        }
        (_, 429) => format!("{message}. That is a limit of your account. Try again later."),
        (_, 500..) => format!("Cursor failed with status {status} ({message}). Try again later."),
        _ => format!("Cursor refused with status {status}: {message}."),
    }
}

/// The innermost one says what happened, and holds no address.
pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        Self::Unreachable(root_cause(&error.without_url()))
    }
}

impl From<Error> for agent_client_protocol::Error {
    fn from(error: Error) -> Self {
        // Never "authentication required": that starts a sign-in, and this agent has none.
        let code = match error {
            Error::UnknownSession => ErrorCode::RESOURCE_NOT_FOUND,
            Error::Busy | Error::EmptyPrompt | Error::NoRepository | Error::Request(_) => ErrorCode::INVALID_PARAMS,
            _ => ErrorCode::INTERNAL_ERROR,
        };
        Self::new(code, error.to_string())
    }
}
