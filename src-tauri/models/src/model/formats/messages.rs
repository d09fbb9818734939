//! Anthropic's Messages format.

use serde_json::{Value, json};

use super::json::{append, items, set, text};
use super::reader::{Progress, Reader};
use crate::fault::Fault;
use crate::history::Seal;
use crate::model::answer::{Draft, Ending};
use crate::model::dialogue::{Exchange, Message, Part, Said};
use crate::model::profile::Thinking;
use crate::model::request::Request;

const MAX_OUTPUT_TOKENS: u64 = 32_000;
const THINKING_BUDGET: u64 = 8_000;

/// A signature is bound to all that came before it. With this beta, a block whose past has changed can be dropped,
/// where it would otherwise fail the request.
pub(super) fn beta(request: &Request) -> Option<&'static str> {
    let applies = request.reasoning.has_binding_controls() && request.reasoning.way(&request.profile).is_some();
    applies.then_some("thinking-binding-controls-2026-08-01")
}

pub(super) fn body(model: &str, request: &Request) -> Value {
    let max_tokens = request.profile.max_output.map_or(MAX_OUTPUT_TOKENS, |most| most.min(MAX_OUTPUT_TOKENS));
    let mut body = json!({
        "model": model, "stream": true, "max_tokens": max_tokens, "system": request.instructions,
        "messages": messages(&request.messages),
    });
    if !request.tools.is_empty() {
        let tools = request.tools.iter();
        body["tools"] = tools
            .map(|it| json!({ "name": it.name, "description": it.description, "input_schema": it.schema }))
            .collect();
    }
    body["thinking"] = match request.reasoning.way(&request.profile) {
        Some(Thinking::Adaptive) => json!({ "type": "adaptive", "display": "summarized" }),
        Some(Thinking::Budgeted) => json!({ "type": "enabled", "budget_tokens": THINKING_BUDGET.min(max_tokens / 2) }),
        Some(Thinking::Unable) | None => return body,
    };
    if beta(request).is_some() {
        body["thinking"]["block_binding"] = json!({ "prefix_mismatch_behavior": "drop_block" });
    }
    body
}

fn messages(dialogue: &[Message]) -> Vec<Value> {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    let mut add = |role, blocks: Vec<Value>| match turns.last_mut() {
        _ if blocks.is_empty() => {}
        Some((last, earlier)) if *last == role => earlier.extend(blocks),
        _ => turns.push((role, blocks)),
    };
    for message in dialogue {
        match message {
            Message::User(parts) => add("user", parts.iter().map(part).collect()),
            Message::Assistant(said) => {
                add("assistant", assistant(said));
                let result =
                    |it: &Exchange| json!({ "type": "tool_result", "tool_use_id": it.id, "content": it.result });
                add("user", said.calls.iter().map(result).collect());
            }
        }
    }
    // Anthropic caches only up to a mark, and every step of a turn repeats all that came before it.
    if let Some(last) = turns.last_mut().and_then(|(_, blocks)| blocks.last_mut()) {
        set(last, "cache_control", json!({ "type": "ephemeral" }));
    }
    turns.into_iter().map(|(role, content)| json!({ "role": role, "content": content })).collect()
}

fn part(part: &Part) -> Value {
    match part {
        Part::Text(text) => json!({ "type": "text", "text": text }),
        Part::Image { mime_type, data } => {
            json!({ "type": "image", "source": { "type": "base64", "media_type": mime_type, "data": data } })
        }
    }
}

fn assistant(said: &Said) -> Vec<Value> {
    let blocks = if said.verbatim().is_empty() { rebuilt(said) } else { said.verbatim().to_vec() };
    let mut calls = said.calls.iter();
    let checked = blocks.into_iter().filter_map(|mut block| match text(&block["type"]) {
        // Anthropic refuses a blank block, even its own.
        "text" => (!text(&block["text"]).trim().is_empty()).then_some(block),
        "tool_use" => {
            let call = calls.next()?;
            set(&mut block, "id", call.id);
            set(&mut block, "name", call.name);
            set(&mut block, "input", call.arguments.as_ref().clone());
            Some(block)
        }
        _ => said.with_reasoning.then_some(block),
    });
    checked.collect()
}

fn rebuilt(said: &Said) -> Vec<Value> {
    let thoughts = said.reasoned().into_iter().flat_map(|reply| &reply.seals).map(|seal| match seal {
        Seal::Signed { signature, thought } => {
            json!({ "type": "thinking", "thinking": thought.as_deref().unwrap_or_default(), "signature": signature })
        }
        Seal::Redacted { block } => block.clone(),
    });
    let calls = said.calls.iter().map(|_| json!({ "type": "tool_use" }));
    thoughts.chain([json!({ "type": "text", "text": said.text })]).chain(calls).collect()
}

#[derive(Default)]
pub(super) struct Blocks(Vec<Block>);

struct Block {
    index: Option<u64>,
    content: Value,
    input: String,
}

impl Blocks {
    fn start(&mut self, event: &Value, draft: &mut Draft) {
        let content = event["content_block"].clone();
        draft.say(text(&content["text"]));
        draft.think(text(&content["thinking"]));
        if content.is_object() {
            self.0.push(Block { index: event["index"].as_u64(), content, input: String::new() });
        }
    }

    fn extend(&mut self, event: &Value, draft: &mut Draft) -> Result<(), Fault> {
        let block = self.0.iter_mut().rfind(|block| block.index == event["index"].as_u64());
        let (block, delta) = (block.ok_or_else(Fault::unintelligible)?, &event["delta"]);
        for key in ["text", "thinking", "signature"] {
            if let Some(more) = delta[key].as_str() {
                append(&mut block.content, key, more);
            }
        }
        block.input.push_str(text(&delta["partial_json"]));
        draft.say(text(&delta["text"]));
        draft.think(text(&delta["thinking"]));
        Ok(())
    }
}

impl Reader for Blocks {
    fn take(&mut self, event: &Value, draft: &mut Draft) -> Result<Progress, Fault> {
        match text(&event["type"]) {
            "message_start" => note_figures(&event["message"], draft),
            "content_block_start" => self.start(event, draft),
            "content_block_delta" => self.extend(event, draft)?,
            "message_delta" => {
                note_figures(event, draft);
                draft.answer.ending = match event["delta"]["stop_reason"].as_str() {
                    None => return Ok(Progress::Open),
                    Some("max_tokens" | "model_context_window_exceeded") => Ending::MaxTokens,
                    Some("refusal") => Ending::Refusal,
                    Some(_) => Ending::Complete,
                };
                return Ok(Progress::Whole);
            }
            "message_stop" => return Ok(Progress::Closed),
            _ => {}
        }
        Ok(Progress::Open)
    }

    fn finish(self, draft: &mut Draft) {
        for Block { content, input, .. } in self.0 {
            if content["type"] == "tool_use" {
                let input = if input.is_empty() { content["input"].clone() } else { input.into() };
                draft.call(text(&content["id"]), text(&content["name"]), &input);
            }
            draft.reply.verbatim.push(content);
        }
    }
}

fn note_figures(message: &Value, draft: &mut Draft) {
    let (usage, answer) = (&message["usage"], &mut draft.answer);
    let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let input = inputs.iter().filter_map(|key| usage[key].as_u64()).reduce(u64::saturating_add);
    answer.input_tokens = answer.input_tokens.max(input);
    answer.output_tokens = answer.output_tokens.max(usage["output_tokens"].as_u64());
    let dropped = items(&message["input_transformations"]).iter().filter(|it| it["type"] == "thinking_dropped");
    answer.dropped_thoughts = answer.dropped_thoughts.max(dropped.count());
}
