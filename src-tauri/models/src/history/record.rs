//! The lines of a history file. A change that an older Tiller would misread needs a new `VERSION`.

use agent_client_protocol::v1::schema::ContentBlock;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::seen::Sighting;

pub(super) const VERSION: u32 = 1;

/// Output shorter than this is worth more than the room that removing it would make.
const BULKY_BYTES: usize = 400;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub version: u32,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Record {
    Prompt {
        content: Vec<ContentBlock>,
        /// It came during a turn, and does not begin one.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        steers: bool,
    },
    Reply(Reply),
    Outcome(Outcome),
    Trim {
        #[serde(flatten)]
        trim: Trim,
        /// Of all that is left out. Without one, the earlier one stays.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        summary: Option<String>,
    },
    /// The latest turn is no longer sent to the model.
    Withdrawal,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Reply {
    /// With its provider's prefix.
    pub model: String,
    pub text: String,
    pub thought: String,
    pub seals: Vec<Seal>,
    pub calls: Vec<Call>,
    /// The blocks, items or message as the provider sent them, in order, to go back to the same model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verbatim: Vec<Value>,
}

/// Signed reasoning as earlier releases stored it, without its place in the reply.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Seal {
    Signed { signature: String, thought: Option<String> },
    Redacted { block: Value },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Call {
    pub id: String,
    /// The model's own id for it, where `id` had to be another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given_id: Option<String>,
    pub name: String,
    /// A string if the model wrote something other than JSON.
    pub arguments: Value,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub call: String,
    pub text: String,
    pub failed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saw: Option<Saw>,
}

/// What a call told the model about a file.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Saw {
    pub file: String,
    #[serde(flatten)]
    pub sighting: Sighting,
}

impl Outcome {
    pub fn is_bulky(&self) -> bool {
        self.text.len() > BULKY_BYTES
    }
}

/// How many prompts and replies, from the start, are left out or have lost their output and images.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Trim {
    pub dropped: usize,
    pub shortened: usize,
}
