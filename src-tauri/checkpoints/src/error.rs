use std::path::Path;

use rusqlite::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Every message is written for the user.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("The checkpoint was skipped.")]
    Cancelled,
    #[error("This checkpoint or version of the file is no longer stored.")]
    Pruned,
    #[error("The stored checkpoints are damaged: {0}. The next turn starts them anew.")]
    Damaged(String),
    #[error("The disk that holds Tiller's data has no room for a copy of the project's files.")]
    DiskFull,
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
        Self::Damaged(detail.to_string())
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::damaged(error),
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            // A damaged row may hold a value of any type.
            None if matches!(
                error,
                rusqlite::Error::InvalidColumnType(..) | rusqlite::Error::FromSqlConversionFailure(..)
            ) =>
            {
                Self::damaged(error)
            }
            _ => Self::Failed(format!("The checkpoint database failed: {error}.")),
        }
    }
}

impl From<postcard::Error> for Error {
    fn from(error: postcard::Error) -> Self {
        Self::damaged(error)
    }
}
