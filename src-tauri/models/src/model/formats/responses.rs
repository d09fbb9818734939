//! OpenAI's Responses format, with nothing stored on its side.

use serde_json::{Value, json};

use super::json::{append, items, remove, set, text};
use super::reader::{Progress, Reader};
use crate::fault::Fault;
use crate::history::Seal;
use crate::model::answer::{Draft, Ending};
use crate::model::dialogue::{Message, Part, Said};
use crate::model::request::Request;

pub(super) fn body(model: &str, request: &Request) -> Value {
    let mut input = Vec::new();
    for message in &request.messages {
        match message {
            Message::User(parts) => {
                input.push(json!({ "role": "user", "content": parts.iter().map(part).collect::<Value>() }));
            }
            Message::Assistant(said) => {
                input.extend(assistant(said));
                let calls = said.calls.iter();
                input.extend(
                    calls.map(|it| json!({ "type": "function_call_output", "call_id": it.id, "output": it.result })),
                );
            }
        }
    }
    let mut body = json!({
        "model": model, "stream": true, "store": false, "prompt_cache_key": request.session,
        "instructions": request.instructions, "input": input,
    });
    if !request.tools.is_empty() {
        // Left to itself, this API makes every optional parameter a required one.
        let tools = request.tools.iter().map(|it| {
            json!({
                "type": "function", "name": it.name, "description": it.description, "parameters": it.schema,
                "strict": false,
            })
        });
        body["tools"] = tools.collect();
    }
    if request.reasoning.way(&request.profile).is_some() {
        body["include"] = json!(["reasoning.encrypted_content"]);
        if request.reasoning.is_shown() {
            body["reasoning"] = json!({ "summary": "auto" });
        }
    }
    body
}

fn part(part: &Part) -> Value {
    match part {
        Part::Text(text) => json!({ "type": "input_text", "text": text }),
        Part::Image { mime_type, data } => {
            json!({ "type": "input_image", "detail": "auto", "image_url": format!("data:{mime_type};base64,{data}") })
        }
    }
}

fn message(text: &str) -> Value {
    json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] })
}

fn assistant(said: &Said) -> Vec<Value> {
    let mut output = if said.verbatim().is_empty() { rebuilt(said) } else { said.verbatim().to_vec() };
    let count = output.len();
    // Reasoning that is only an id refers to something that was not stored.
    let is_whole = |item: &Value| item["encrypted_content"].is_string() || !items(&item["content"]).is_empty();
    output.retain(|item| item["type"] != "reasoning" || (said.with_reasoning && is_whole(item)));
    if output.len() < count {
        // An item with an id is refused without the reasoning that came before it.
        output.iter_mut().for_each(|item| remove(item, "id"));
    }
    for (item, call) in output.iter_mut().filter(|item| item["type"] == "function_call").zip(&said.calls) {
        let arguments = call.spelled_as(&item["arguments"]);
        set(item, "call_id", call.id);
        set(item, "name", call.name);
        set(item, "arguments", arguments);
    }
    output
}

fn rebuilt(said: &Said) -> Vec<Value> {
    let thoughts = said.reasoned().into_iter().flat_map(|reply| &reply.seals).map(|seal| match seal {
        Seal::Signed { signature, .. } => json!({ "type": "reasoning", "encrypted_content": signature, "summary": [] }),
        Seal::Redacted { block } => block.clone(),
    });
    let text = (!said.text.trim().is_empty()).then(|| message(said.text));
    thoughts.chain(text).chain(said.calls.iter().map(|_| json!({ "type": "function_call" }))).collect()
}

/// The reply's items, each with its place in the output where the server gives one.
#[derive(Default)]
pub(super) struct Items(Vec<(Option<u64>, Value)>);

impl Items {
    /// The item that an event is about.
    fn item(&mut self, event: &Value) -> Option<&mut Value> {
        let (place, id) = (event["output_index"].as_u64(), event["item"]["id"].as_str().or(event["item_id"].as_str()));
        let is_it = |(known, item): &&mut (Option<u64>, Value)| match place {
            Some(_) => *known == place,
            None => id.is_some() && item["id"].as_str() == id,
        };
        self.0.iter_mut().rfind(is_it).map(|(_, item)| item)
    }

    fn end(&mut self, response: &Value, draft: &mut Draft) {
        if self.0.is_empty() {
            self.0.extend(items(&response["output"]).iter().map(|item| (None, item.clone())));
        }
        draft.answer.input_tokens = response["usage"]["input_tokens"].as_u64();
        draft.answer.output_tokens = response["usage"]["output_tokens"].as_u64();
        if response["status"] == "incomplete" {
            let is_filtered = response["incomplete_details"]["reason"] == "content_filter";
            draft.answer.ending = if is_filtered { Ending::Refusal } else { Ending::MaxTokens };
        }
    }
}

impl Reader for Items {
    fn take(&mut self, event: &Value, draft: &mut Draft) -> Result<Progress, Fault> {
        let delta = text(&event["delta"]);
        match text(&event["type"]) {
            "response.output_item.added" | "response.output_item.done" => match self.item(event) {
                Some(item) => *item = event["item"].clone(),
                None => self.0.push((event["output_index"].as_u64(), event["item"].clone())),
            },
            "response.function_call_arguments.delta" => {
                append(self.item(event).ok_or_else(Fault::unintelligible)?, "arguments", delta);
            }
            "response.output_text.delta" => draft.say(delta),
            "response.reasoning_summary_part.added" if !draft.reply.thought.is_empty() => draft.think("\n\n"),
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => draft.think(delta),
            "response.refusal.delta" => {
                draft.answer.ending = Ending::Refusal;
                draft.say(delta);
            }
            "response.failed" => return Err(Fault::reported(None, &event["response"]["error"])),
            "response.completed" | "response.incomplete" => {
                self.end(&event["response"], draft);
                return Ok(Progress::Closed);
            }
            _ => {}
        }
        Ok(Progress::Open)
    }

    fn finish(self, draft: &mut Draft) {
        let mut output: Vec<Value> = self.0.into_iter().map(|(_, item)| item).filter(Value::is_object).collect();
        let messages = output.iter().filter(|item| item["type"] == "message");
        let written: String =
            messages.flat_map(|item| items(&item["content"])).map(|part| text(&part["text"])).collect();
        // Gateways give the text only in pieces, or only whole.
        if draft.reply.text.is_empty() {
            draft.say(&written);
        } else if written.is_empty() {
            output.retain(|item| item["type"] != "message");
            let place = output.iter().position(|item| item["type"] == "function_call").unwrap_or(output.len());
            output.insert(place, message(&draft.reply.text));
        }
        for call in output.iter().filter(|item| item["type"] == "function_call") {
            draft.call(text(&call["call_id"]), text(&call["name"]), &call["arguments"]);
        }
        draft.reply.verbatim = output;
    }
}
