//! Reads a streamed reply, and tells a finished one from one that broke off.

use std::sync::Arc;

use futures::StreamExt;
use genai::chat::{
    ChatOptions, ChatStream, ChatStreamEvent, ContentPart, MessageContent, RawFrameRef, StopReason, StreamEnd, ToolCall,
};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::Fault;
use crate::history::{Call, Reply, Seal};

pub(crate) enum Delta {
    Text(String),
    Thought(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Complete,
    MaxTokens,
    Refusal,
}

pub(crate) struct Answer {
    pub ending: Ending,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

/// What the library ignores in OpenAI's two formats, taken from the raw frames.
#[derive(Default)]
pub(super) struct Sidelines {
    finish_reason: Option<String>,
    has_done_marker: bool,
    refusal: String,
    filtered: bool,
    failure: Option<Value>,
}

pub(super) fn watch_sidelines(options: ChatOptions) -> (ChatOptions, Arc<Mutex<Sidelines>>) {
    let sidelines = Arc::new(Mutex::new(Sidelines::default()));
    let watcher = sidelines.clone();
    (options.with_raw_frame_fn(move |_, frame| watcher.lock().note(frame)), sidelines)
}

impl Sidelines {
    fn note(&mut self, frame: RawFrameRef<'_>) {
        self.has_done_marker |= frame.data == "[DONE]";
        let event = frame.json().unwrap_or_default();
        let choice = &event["choices"][0];
        let response = &event["response"];
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason.into());
        }
        self.refusal.extend(choice["delta"]["refusal"].as_str());
        match event["type"].as_str() {
            Some("response.refusal.delta") => self.refusal.extend(event["delta"].as_str()),
            Some("response.incomplete") => self.filtered = response["incomplete_details"]["reason"] == "content_filter",
            Some("response.failed") => self.failure = Some(response["error"].clone()),
            _ => {}
        }
    }
}

pub(super) async fn read(
    mut events: ChatStream,
    sidelines: &Mutex<Sidelines>,
    reply: &mut Reply,
    mut on_delta: impl FnMut(Delta),
) -> Result<Answer, Fault> {
    let mut calls: Vec<ToolCall> = Vec::new();
    let end = loop {
        match events.next().await {
            Some(Ok(ChatStreamEvent::Chunk(chunk))) => {
                reply.text.push_str(&chunk.content);
                on_delta(Delta::Text(chunk.content));
            }
            Some(Ok(ChatStreamEvent::ReasoningChunk(chunk))) => {
                reply.thought.push_str(&chunk.content);
                on_delta(Delta::Thought(chunk.content));
            }
            // Each chunk holds all of its call so far.
            Some(Ok(ChatStreamEvent::ToolCallChunk(chunk))) => {
                calls.retain(|call| call.call_id != chunk.tool_call.call_id);
                calls.push(chunk.tool_call);
            }
            Some(Ok(ChatStreamEvent::End(end))) => {
                // The library ends a cut Responses stream like a whole one, but with no reason for stopping.
                if end.captured_stop_reason.is_none() && !sidelines.lock().has_done_marker {
                    return Err(Fault::cut());
                }
                break end;
            }
            Some(Ok(_)) => {}
            Some(Err(error)) => {
                let failure = sidelines.lock().failure.take();
                return Err(failure.map_or_else(|| Fault::from_library(&error), |body| Fault::reported(None, &body)));
            }
            // Some compatible servers give a reason for finishing and then hang up without `[DONE]`.
            None => {
                let reason = sidelines.lock().finish_reason.take().ok_or_else(Fault::cut)?;
                let content = MessageContent::from_tool_calls(calls);
                let captured_stop_reason = Some(reason.into());
                let captured_content = Some(content);
                break StreamEnd { captured_stop_reason, captured_content, ..StreamEnd::default() };
            }
        }
    };
    let Sidelines { refusal, filtered, .. } = std::mem::take(&mut *sidelines.lock());
    let ending = match end.captured_stop_reason {
        _ if filtered || !refusal.is_empty() => Ending::Refusal,
        Some(StopReason::ContentFilter(_)) => Ending::Refusal,
        Some(StopReason::MaxTokens(_)) => Ending::MaxTokens,
        _ => Ending::Complete,
    };
    if !refusal.is_empty() {
        reply.text.push_str(&refusal);
        on_delta(Delta::Text(refusal));
    }
    end.captured_content.into_iter().flatten().for_each(|part| keep(part, reply));
    let usage = end.captured_usage.unwrap_or_default();
    let count = |tokens: Option<i32>| u64::try_from(tokens?).ok();
    Ok(Answer { ending, input_tokens: count(usage.prompt_tokens), output_tokens: count(usage.completion_tokens) })
}

fn keep(part: ContentPart, reply: &mut Reply) {
    match part {
        ContentPart::ThoughtSignature(signature) => reply.seals.push(Seal::Signed { signature, thought: None }),
        // The text of a signed thought follows its signature.
        ContentPart::ReasoningContent(text) => {
            if let Some(Seal::Signed { thought, .. }) = reply.seals.last_mut() {
                *thought = Some(text);
            }
        }
        ContentPart::Custom(part) => reply.seals.push(Seal::Redacted { block: part.data }),
        ContentPart::ToolCall(call) => {
            let arguments = match call.fn_arguments {
                Value::String(text) if text.trim().is_empty() => json!({}),
                Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
                arguments => arguments,
            };
            reply.calls.push(Call { id: call.call_id, name: call.fn_name, arguments });
        }
        _ => {}
    }
}
