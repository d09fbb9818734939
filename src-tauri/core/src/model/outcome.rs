//! How turns have ended.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Outcome {
    Ended {
        stop_reason: String,
    },
    Failed {
        message: String,
        /// The agent does not offer an option that was wished for, so the prompt was not sent.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        is_wrong_usage: bool,
    },
}

/// A thread's closed turns, taken together.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Effort {
    pub worked_ms: i64,
    /// `None` if it was interrupted.
    pub last_outcome: Option<Outcome>,
}
