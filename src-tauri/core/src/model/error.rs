use std::path::Path;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Every message is written for the user, and says what to do where there is something to do.
#[derive(Debug, Clone, thiserror::Error, Serialize, Deserialize)]
#[serde(tag = "code", content = "message", rename_all = "camelCase")]
pub enum Error {
    /// The request or the settings are wrong.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
    /// The link to the service broke, so a command may or may not have been carried out.
    #[error("{0}")]
    Disconnected(String),
}

impl Error {
    pub(crate) fn io(verb: &str, path: &Path, error: impl std::fmt::Display) -> Self {
        Self::Failed(format!("Could not {verb} {}: {error}.", path.display()))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Failed(format!("Data could not be converted: {error}."))
    }
}
