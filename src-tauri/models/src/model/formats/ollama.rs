//! Ollama's own chat format.

use serde_json::{Value, json};

use super::completions::tool;
use super::json::{items, text};
use super::reader::{Progress, Reader};
use super::think_tags::ThinkTags;
use crate::fault::Fault;
use crate::model::answer::{Draft, Ending};
use crate::model::dialogue::{Message, Part, Said};
use crate::model::request::Request;

pub(super) fn body(model: &str, request: &Request) -> Value {
    let mut messages = vec![json!({ "role": "system", "content": request.instructions })];
    for message in &request.messages {
        match message {
            Message::User(parts) => messages.push(user(parts)),
            Message::Assistant(said) => {
                messages.push(assistant(said));
                messages.extend(said.calls.iter().map(|call| {
                    json!({ "role": "tool", "tool_call_id": call.id, "tool_name": call.name, "content": call.result })
                }));
            }
        }
    }
    // By default it drops the start of a long prompt, and more of it as the reply grows, and says nothing.
    let mut body = json!({ "model": model, "stream": true, "truncate": false, "shift": false, "messages": messages });
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if request.profile.thinking.is_some() && request.reasoning.way(&request.profile).is_some() {
        body["think"] = true.into();
    }
    body
}

fn user(parts: &[Part]) -> Value {
    let texts: Vec<&str> = parts.iter().filter_map(Part::text).collect();
    let images = parts.iter().filter_map(|part| match part {
        Part::Image { data, .. } => Some(*data),
        Part::Text(_) => None,
    });
    json!({ "role": "user", "content": texts.join("\n\n"), "images": images.collect::<Value>() })
}

fn assistant(said: &Said) -> Value {
    let mut message = json!({ "role": "assistant", "content": said.text });
    if let Some(reply) = said.reasoned().filter(|reply| !reply.thought.is_empty()) {
        message["thinking"] = reply.thought.as_str().into();
    }
    if !said.calls.is_empty() {
        let calls = said.calls.iter();
        message["tool_calls"] = calls
            .map(|it| json!({ "id": it.id, "function": { "name": it.name, "arguments": it.arguments } }))
            .collect();
    }
    message
}

#[derive(Default)]
pub(super) struct Lines {
    /// Each comes whole.
    calls: Vec<Value>,
    tags: ThinkTags,
}

impl Reader for Lines {
    fn take(&mut self, event: &Value, draft: &mut Draft) -> Result<Progress, Fault> {
        let message = &event["message"];
        draft.think(text(&message["thinking"]));
        self.tags.take(text(&message["content"]), &mut |delta| draft.add(delta));
        self.calls.extend_from_slice(items(&message["tool_calls"]));
        if event["done"] != true {
            return Ok(Progress::Open);
        }
        draft.answer.input_tokens = event["prompt_eval_count"].as_u64();
        draft.answer.output_tokens = event["eval_count"].as_u64();
        if event["done_reason"] == "length" {
            draft.answer.ending = Ending::MaxTokens;
        }
        Ok(Progress::Closed)
    }

    fn finish(self, draft: &mut Draft) {
        self.tags.finish(&mut |delta| draft.add(delta));
        for call in &self.calls {
            draft.call(text(&call["id"]), text(&call["function"]["name"]), &call["function"]["arguments"]);
        }
    }
}
