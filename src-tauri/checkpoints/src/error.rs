use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Every message is written for the user.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("The checkpoint was skipped.")]
    Cancelled,
    #[error("This checkpoint or version of the file is no longer stored.")]
    Pruned,
    #[error("{0}")]
    Failed(String),
}

pub(crate) trait Context<T> {
    fn to(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> Context<T> for std::io::Result<T> {
    fn to(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Error::Failed(format!("Could not {verb} {}: {error}.", path.display())))
    }
}

impl Error {
    pub(crate) fn damaged(detail: impl std::fmt::Display) -> Self {
        Self::Failed(format!("The stored checkpoints are damaged: {detail}."))
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Failed(format!("The checkpoint database failed: {error}."))
    }
}

impl From<postcard::Error> for Error {
    fn from(error: postcard::Error) -> Self {
        Self::damaged(error)
    }
}
