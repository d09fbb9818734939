//! How a call can fail, in words for the model.

use crate::text::clip;

/// The most that one call adds to the context.
pub(super) const OUTPUT_BYTES: usize = 40_000;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("Error: {0} Nothing was done. Correct the call and try again.")]
    Malformed(String),
    #[error("Error: {0}")]
    Failed(String),
    /// A command's output, and how it ended.
    #[error("{0}")]
    Exited(String),
    #[error("The user rejected this, so it was not done. Do not repeat it; go on without it or ask what they want.")]
    Rejected,
    #[error("The user cancelled the turn before this call ran.")]
    Cancelled,
    #[error("The user cancelled the turn before this call returned. It may or may not have taken effect.")]
    Interrupted,
}

impl From<agent_client_protocol::Error> for Failure {
    fn from(error: agent_client_protocol::Error) -> Self {
        let data = error.data.map(|data| format!(" ({data})")).unwrap_or_default();
        Self::Failed(clip(&(error.message + &data), OUTPUT_BYTES).into())
    }
}
