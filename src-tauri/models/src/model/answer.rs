//! A reply while it streams in, and how it ended.

use serde_json::{Value, json};

use crate::history::{Call, Reply};

pub(crate) enum Delta<'a> {
    Text(&'a str),
    Thought(&'a str),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Ending {
    #[default]
    Complete,
    MaxTokens,
    Refusal,
}

#[derive(Default)]
pub(crate) struct Answer {
    pub ending: Ending,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    /// How many earlier thoughts the provider was sent and did not show to the model.
    pub dropped_thoughts: usize,
}

pub(super) struct Draft<'a> {
    pub reply: &'a mut Reply,
    pub answer: Answer,
    pub show: &'a mut (dyn FnMut(Delta) + Send),
}

impl Draft<'_> {
    pub fn say(&mut self, text: &str) {
        if !text.is_empty() {
            self.reply.text.push_str(text);
            (self.show)(Delta::Text(text));
        }
    }

    pub fn think(&mut self, text: &str) {
        if !text.is_empty() {
            self.reply.thought.push_str(text);
            (self.show)(Delta::Thought(text));
        }
    }

    pub fn add(&mut self, delta: Delta) {
        match delta {
            Delta::Text(text) => self.say(text),
            Delta::Thought(text) => self.think(text),
        }
    }

    /// `arguments` may be JSON, or the text of it.
    pub fn call(&mut self, id: &str, name: &str, arguments: &Value) {
        let arguments = match arguments {
            Value::Null => json!({}),
            Value::String(text) if text.trim().is_empty() => json!({}),
            Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| arguments.clone()),
            _ => arguments.clone(),
        };
        self.reply.calls.push(Call { id: id.into(), given_id: None, name: name.into(), arguments });
    }
}
