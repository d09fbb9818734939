//! What the model is asked, in no format yet.

use serde_json::Value;

use super::dialogue::Message;
use super::profile::Profile;
use super::reasoning::Reasoning;

pub(crate) struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

pub(crate) struct Request<'a> {
    pub session: &'a str,
    pub instructions: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: Vec<Message<'a>>,
    pub profile: Profile,
    pub reasoning: Reasoning,
}
