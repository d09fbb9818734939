use std::path::Path;

use serde::ser::SerializeStruct;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Every message is written for the user, and says what to do where there is something to do.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The request or the settings are wrong.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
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

impl serde::Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (code, message) = match self {
            Self::Usage(message) => ("usage", message),
            Self::Failed(message) => ("failed", message),
        };
        let mut error = serializer.serialize_struct("Error", 2)?;
        error.serialize_field("code", code)?;
        error.serialize_field("message", message)?;
        error.end()
    }
}
