//! What can go wrong, in sentences for the user.

use std::io;
use std::path::PathBuf;

use agent_client_protocol::ErrorCode;

use crate::Provider;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("The address for {} is not an http or https URL. Correct it in Settings or in {}.",
        .0.title(), .0.address_variable())]
    Address(Provider),
    #[error("There is no API key for {}. Add one in Settings or set {}.", .0.title(), .0.key_variable())]
    NoKey(Provider),
    #[error("The API key for {} has characters that no key has. Enter it again in Settings or in {}.",
        .0.title(), .0.key_variable())]
    UnusableKey(Provider),
    #[error(
        "The workspace id for Anthropic has characters that no id has. Correct \"workspaceId\" in the settings, \
        or ANTHROPIC_WORKSPACE_ID."
    )]
    UnusableWorkspace,
    /// The provider failed or refused. The text says what to do about it.
    #[error("{0}")]
    Provider(String),
    #[error("The HTTP client could not be set up ({0}). Check the system's certificates and proxy settings.")]
    Http(String),
    #[error("The history in {} could not be read or written ({source}). Check the disk's space and permissions.",
        path.display())]
    Storage { path: PathBuf, source: io::Error },
    #[error("Line {line} of the history in {} is damaged. Start a new conversation.", path.display())]
    DamagedHistory { path: PathBuf, line: usize },
    #[error("A newer Tiller wrote this conversation's history. Update Tiller to continue it.")]
    NewerHistory,
    #[error("This session is not open or no longer exists. Resume it or start a new one.")]
    UnknownSession,
    #[error("This session is still answering. Wait for it or cancel it first.")]
    Busy,
    #[error("The project folder {} cannot be used. Give the absolute path of a folder that exists.", .0.display())]
    Project(PathBuf),
    #[error("The message is empty. Write something and send it again.")]
    EmptyPrompt,
    #[error("The model keeps calling tools with arguments that cannot be used. Try again, or choose another model.")]
    MalformedCalls,
    #[error("The connection to the client failed ({0}). Start the agent again.")]
    Connection(#[from] agent_client_protocol::Error),
    #[error("A background task failed ({0}). Try again.")]
    Task(#[from] tokio::task::JoinError),
}

impl From<Error> for agent_client_protocol::Error {
    fn from(error: Error) -> Self {
        // Never "authentication required": that starts a sign-in, and this agent has none.
        let code = match error {
            Error::UnknownSession => ErrorCode::RESOURCE_NOT_FOUND,
            Error::Busy | Error::Project(_) | Error::EmptyPrompt => ErrorCode::INVALID_PARAMS,
            _ => ErrorCode::INTERNAL_ERROR,
        };
        Self::new(code, error.to_string())
    }
}
