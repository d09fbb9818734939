//! A reply in each provider's streaming format.

use serde_json::{Value, json};
use tiller_models::Provider;

#[derive(Clone, Default)]
pub struct Says {
    pub thought: String,
    pub text: String,
    /// Names and arguments. Their ids are `call_0`, `call_1` and so on, in every reply.
    pub calls: Vec<(String, String)>,
    pub out_of_tokens: bool,
    pub refuses: bool,
}

pub struct Events {
    pub content: Vec<Value>,
    /// Those that finish the reply.
    pub end: Vec<Value>,
}

impl Says {
    pub fn text(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn call(name: &str, arguments: impl ToString) -> Self {
        Self::default().and_call(name, arguments)
    }

    pub fn and_call(mut self, name: &str, arguments: impl ToString) -> Self {
        self.calls.push((name.into(), arguments.to_string()));
        self
    }

    pub fn events(&self, provider: Provider) -> Events {
        let (content, end) = match provider {
            Provider::Anthropic => self.messages(),
            Provider::OpenAi => self.responses(),
            Provider::LmStudio => self.completions(),
            Provider::Ollama => self.lines(),
        };
        Events { content, end }
    }

    fn reason(&self, [done, calls, tokens, refusal]: [&'static str; 4]) -> &'static str {
        match self {
            Self { refuses: true, .. } => refusal,
            Self { out_of_tokens: true, .. } => tokens,
            _ if self.calls.is_empty() => done,
            _ => calls,
        }
    }

    fn numbered_calls(&self) -> impl Iterator<Item = (usize, String, &str, [&str; 2])> {
        self.calls.iter().enumerate().map(|(index, (name, arguments))| {
            (index, format!("call_{index}"), name.as_str(), arguments.split_at(arguments.len() / 2).into())
        })
    }

    fn messages(&self) -> (Vec<Value>, Vec<Value>) {
        let mut events = vec![json!({ "type": "message_start", "message": { "usage": { "input_tokens": 700 } } })];
        let mut block = |block: Value, deltas: &[Value]| {
            events.push(json!({ "type": "content_block_start", "content_block": block }));
            events.extend(deltas.iter().map(|delta| json!({ "type": "content_block_delta", "delta": delta })));
            events.push(json!({ "type": "content_block_stop" }));
        };
        if !self.thought.is_empty() {
            block(
                json!({ "type": "thinking" }),
                &[json!({ "thinking": self.thought }), json!({ "signature": "seal" })],
            );
        }
        if !self.text.is_empty() {
            block(json!({ "type": "text" }), &[json!({ "text": self.text })]);
        }
        for (_, id, name, halves) in self.numbered_calls() {
            let deltas = halves.map(|half| json!({ "partial_json": half }));
            block(json!({ "type": "tool_use", "id": id, "name": name }), &deltas);
        }
        let delta = json!({ "stop_reason": self.reason(["end_turn", "tool_use", "max_tokens", "refusal"]) });
        let end = json!({ "type": "message_delta", "delta": delta, "usage": { "output_tokens": 30 } });
        (events, vec![end, json!({ "type": "message_stop" })])
    }

    fn responses(&self) -> (Vec<Value>, Vec<Value>) {
        let mut events = Vec::new();
        if !self.thought.is_empty() {
            events.push(json!({ "type": "response.reasoning_summary_text.delta", "delta": self.thought }));
            let item = json!({ "type": "reasoning", "encrypted_content": "seal" });
            events.push(json!({ "type": "response.output_item.done", "item": item }));
        }
        if !self.text.is_empty() {
            events.push(json!({ "type": "response.output_text.delta", "delta": self.text }));
        }
        for (index, id, name, halves) in self.numbered_calls() {
            let item = json!({ "type": "function_call", "call_id": id, "name": name });
            events.push(json!({ "type": "response.output_item.added", "output_index": index, "item": item }));
            let kind = "response.function_call_arguments.delta";
            events.extend(halves.map(|half| json!({ "type": kind, "output_index": index, "delta": half })));
        }
        let reason = self.reason(["", "", "max_output_tokens", "content_filter"]);
        let status = if reason.is_empty() { "completed" } else { "incomplete" };
        let response = json!({
            "id": "response", "model": "model", "status": status, "incomplete_details": { "reason": reason },
            "usage": { "input_tokens": 700, "output_tokens": 30, "total_tokens": 730 },
        });
        (events, vec![json!({ "type": format!("response.{status}"), "response": response })])
    }

    fn lines(&self) -> (Vec<Value>, Vec<Value>) {
        let mut messages = vec![json!({ "thinking": self.thought }), json!({ "content": self.text })];
        for (_, id, name, halves) in self.numbered_calls() {
            let arguments = serde_json::from_str(&halves.concat()).unwrap_or(Value::from(halves.concat()));
            messages
                .push(json!({ "tool_calls": [{ "id": id, "function": { "name": name, "arguments": arguments } }] }));
        }
        let reason = self.reason(["stop", "stop", "length", "stop"]);
        let end = json!({ "done": true, "done_reason": reason, "prompt_eval_count": 700, "eval_count": 30 });
        (messages.into_iter().map(|message| json!({ "message": message, "done": false })).collect(), vec![end])
    }

    fn completions(&self) -> (Vec<Value>, Vec<Value>) {
        let mut deltas = vec![json!({ "reasoning_content": self.thought }), json!({ "content": self.text })];
        for (index, id, name, [first, second]) in self.numbered_calls() {
            let function = json!({ "name": name, "arguments": first });
            deltas.push(json!({ "tool_calls": [{ "index": index, "id": id, "function": function }] }));
            deltas.push(json!({ "tool_calls": [{ "index": index, "function": { "arguments": second } }] }));
        }
        let reason = self.reason(["stop", "tool_calls", "length", "content_filter"]);
        let end = vec![
            json!({ "choices": [{ "delta": {}, "finish_reason": reason }] }),
            json!({ "choices": [], "usage": { "prompt_tokens": 700, "completion_tokens": 30 } }),
            json!("[DONE]"),
        ];
        (deltas.into_iter().map(|delta| json!({ "choices": [{ "delta": delta }] })).collect(), end)
    }
}
