//! OpenAI's chat completions format, as the many servers that copy it speak it.

use serde_json::{Value, json};

use super::call_pieces::CallPieces;
use super::json::{append, items, set, text};
use super::reader::{Progress, Reader};
use super::think_tags::ThinkTags;
use crate::api::DONE;
use crate::fault::Fault;
use crate::model::answer::{Draft, Ending};
use crate::model::dialogue::{Message, Part, Said};
use crate::model::request::{Request, ToolSpec};

/// Each server wants reasoning back under the name that it used.
const THOUGHT_FIELDS: [&str; 2] = ["reasoning_content", "reasoning"];

pub(super) fn body(model: &str, request: &Request) -> Value {
    let mut messages = vec![json!({ "role": "system", "content": request.instructions })];
    for message in &request.messages {
        match message {
            Message::User(parts) => messages.push(json!({ "role": "user", "content": content(parts) })),
            Message::Assistant(said) => {
                messages.push(assistant(said));
                let calls = said.calls.iter();
                messages.extend(calls.map(|it| json!({ "role": "tool", "tool_call_id": it.id, "content": it.result })));
            }
        }
    }
    let mut body =
        json!({ "model": model, "stream": true, "stream_options": { "include_usage": true }, "messages": messages });
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    // OpenRouter's names for Anthropic's models, which cache only when asked to.
    if model.trim_start_matches('~').starts_with("anthropic/") {
        body["cache_control"] = json!({ "type": "ephemeral" });
    }
    body
}

pub(super) fn tool(spec: &ToolSpec) -> Value {
    let function = json!({ "name": spec.name, "description": spec.description, "parameters": spec.schema });
    json!({ "type": "function", "function": function })
}

/// Plain text where it can be, since not every server takes a list.
fn content(parts: &[Part]) -> Value {
    let part = |part: &Part| match part {
        Part::Text(text) => json!({ "type": "text", "text": text }),
        Part::Image { mime_type, data } => {
            json!({ "type": "image_url", "image_url": { "url": format!("data:{mime_type};base64,{data}") } })
        }
    };
    let texts: Option<Vec<&str>> = parts.iter().map(Part::text).collect();
    texts.map_or_else(|| parts.iter().map(part).collect(), |texts| texts.join("\n\n").into())
}

fn assistant(said: &Said) -> Value {
    let verbatim = said.verbatim().first().filter(|message| message.is_object());
    let mut message = json!({ "role": "assistant", "content": said.text });
    match (verbatim, said.reasoned()) {
        (Some(verbatim), Some(_)) => message = verbatim.clone(),
        // Open models sign nothing, but some need the reasoning that led to a call.
        (None, Some(reply)) if !said.calls.is_empty() && !reply.thought.is_empty() => {
            message["reasoning_content"] = reply.thought.as_str().into();
        }
        _ => {}
    }
    let calls = said.calls.iter().enumerate().map(|(index, call)| {
        let written = &verbatim.unwrap_or(&Value::Null)["tool_calls"][index];
        let function = json!({ "name": call.name, "arguments": call.spelled_as(&written["function"]["arguments"]) });
        let mut sent = json!({ "id": call.id, "type": "function", "function": function });
        if let Some(extra) = written.get("extra_content").filter(|_| said.with_reasoning) {
            sent["extra_content"] = extra.clone();
        }
        sent
    });
    if !said.calls.is_empty() {
        message["tool_calls"] = calls.collect();
    }
    message
}

pub(super) struct Chunks {
    message: Value,
    /// OpenRouter's signed or encrypted reasoning.
    details: Vec<Value>,
    calls: CallPieces,
    tags: ThinkTags,
}

impl Default for Chunks {
    fn default() -> Self {
        Self {
            message: json!({ "role": "assistant", "content": "" }),
            details: Vec::new(),
            calls: CallPieces::default(),
            tags: ThinkTags::default(),
        }
    }
}

impl Chunks {
    fn take_reasoning(&mut self, delta: &Value, draft: &mut Draft) {
        let details = items(&delta["reasoning_details"]);
        // Some servers give the same words in two fields.
        match THOUGHT_FIELDS.into_iter().find(|field| !text(&delta[field]).is_empty()) {
            Some(field) => {
                append(&mut self.message, field, text(&delta[field]));
                draft.think(text(&delta[field]));
            }
            None => details.iter().for_each(|it| draft.think(it["text"].as_str().unwrap_or(text(&it["summary"])))),
        }
        details.iter().for_each(|detail| self.take_detail(detail));
        // Gemini's signature.
        if delta["extra_content"].is_object() {
            self.message["extra_content"] = delta["extra_content"].clone();
        }
    }

    /// A text or a summary comes in pieces, of which the last has the signature.
    fn take_detail(&mut self, piece: &Value) {
        let field = if piece["type"] == "reasoning.summary" { "summary" } else { "text" };
        let goes_on = |last: &&mut Value| {
            ["reasoning.text", "reasoning.summary"].contains(&text(&piece["type"]))
                && (&last["type"], &last["index"]) == (&piece["type"], &piece["index"])
                && text(&last["signature"]).is_empty()
        };
        let Some(last) = self.details.last_mut().filter(goes_on) else { return self.details.push(piece.clone()) };
        for (key, value) in piece.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            if key == field { append(last, key, text(value)) } else { set(last, key, value.clone()) }
        }
    }

    fn take_content(&mut self, content: &Value, draft: &mut Draft) {
        append(&mut self.message, "content", text(content));
        self.tags.take(text(content), &mut |delta| draft.add(delta));
    }
}

impl Reader for Chunks {
    fn take(&mut self, event: &Value, draft: &mut Draft) -> Result<Progress, Fault> {
        if event == DONE {
            return Ok(Progress::Closed);
        }
        let (usage, choice) = (&event["usage"], &event["choices"][0]);
        draft.answer.input_tokens = usage["prompt_tokens"].as_u64().or(draft.answer.input_tokens);
        draft.answer.output_tokens = usage["completion_tokens"].as_u64().or(draft.answer.output_tokens);
        let delta = &choice["delta"];
        self.take_reasoning(delta, draft);
        self.take_content(&delta["content"], draft);
        items(&delta["tool_calls"]).iter().for_each(|piece| self.calls.take(piece));
        if !text(&delta["refusal"]).is_empty() {
            draft.answer.ending = Ending::Refusal;
            draft.say(text(&delta["refusal"]));
        }
        match text(&choice["finish_reason"]) {
            "" => return Ok(Progress::Open),
            "error" if choice["error"].is_null() => return Err(Fault::cut()),
            "error" => return Err(Fault::reported(None, choice)),
            "length" => draft.answer.ending = Ending::MaxTokens,
            "content_filter" => draft.answer.ending = Ending::Refusal,
            _ => {}
        }
        Ok(Progress::Whole)
    }

    fn finish(mut self, draft: &mut Draft) {
        self.tags.finish(&mut |delta| draft.add(delta));
        if !self.details.is_empty() {
            self.message["reasoning_details"] = self.details.into();
        }
        let calls = self.calls.finish();
        for call in &calls {
            draft.call(text(&call["id"]), text(&call["function"]["name"]), &call["function"]["arguments"]);
        }
        if !calls.is_empty() {
            self.message["tool_calls"] = calls.into();
        }
        draft.reply.verbatim = vec![self.message];
    }
}
