//! What goes over the wire to each provider, and what comes back.

use serde_json::{Value, json};
use tiller_models::Provider;

use crate::support::{Bench, KEY, Response, Says};

/// A prompt with an image, a reply with a thought and two calls, and a last word.
async fn converse(bench: &mut Bench) -> Value {
    bench.write("a.txt", "alpha");
    bench.write("AGENTS.md", "Use tabs.");
    let calls = Says::call("read_file", json!({ "path": "a.txt" })).and_call("list_files", "");
    bench.model.then(Says { thought: "Look first.".into(), ..calls }).then(Says::text("Done."));
    let prompt = json!([
        { "type": "text", "text": "Go" },
        { "type": "image", "mimeType": "image/png", "data": "aW1hZ2U=" },
        { "type": "resource", "resource": { "uri": "file:///b.txt", "text": "beta" } },
    ]);
    let result = bench.request("session/prompt", json!({ "sessionId": bench.session, "prompt": prompt })).await;
    assert_eq!(result.unwrap()["stopReason"], "end_turn");
    assert_eq!(bench.text("agent_thought_chunk"), "Look first.");
    assert_eq!(bench.text("agent_message_chunk"), "Done.");
    assert_eq!(bench.updates("usage_update")[1]["used"], 730);
    let request = bench.model.last_request();
    assert_eq!(request["model"], "test-medium");
    assert!(["Use tabs.", "beta", "aW1hZ2U="].iter().all(|part| request.to_string().contains(part)));
    request
}

fn assert_sent(bench: &Bench, path: &str, header: &str) {
    let sent_to = bench.model.script.lock().latest_path.clone();
    let headers = bench.model.script.lock().latest_headers.clone();
    assert_eq!(sent_to, path);
    assert!(headers[header].to_str().unwrap().ends_with(KEY));
}

#[tokio::test]
async fn anthropic_messages() {
    let mut bench = Bench::ready(Provider::Anthropic).await;
    let thinking = json!({ "thinking": { "types": { "adaptive": { "supported": true } } } });
    let model = json!({ "max_input_tokens": 500_000, "max_tokens": 16_000, "capabilities": thinking });
    bench.model.page("/v1/models/test-medium", model);
    let request = converse(&mut bench).await;
    assert_sent(&bench, "/v1/messages", "x-api-key");
    assert_eq!(bench.updates("usage_update")[0]["size"], 500_000);
    assert_eq!(request["max_tokens"], 16_000);
    assert_eq!(request["thinking"]["type"], "adaptive");
    assert_eq!(request["output_config"], Value::Null);
    let reply = &request["messages"][1]["content"];
    let results = &request["messages"][2]["content"];
    assert_eq!(reply[0], json!({ "type": "thinking", "thinking": "Look first.", "signature": "seal" }));
    assert_eq!(reply[2], json!({ "type": "tool_use", "id": "call_1", "name": "list_files", "input": {} }));
    assert_eq!(results[0], json!({ "type": "tool_result", "tool_use_id": "call_0", "content": "alpha" }));
    assert_eq!(results[1]["cache_control"]["type"], "ephemeral");
}

#[tokio::test]
async fn openai_responses() {
    let mut bench = Bench::ready(Provider::OpenAi).await;
    let request = converse(&mut bench).await;
    assert_sent(&bench, "/v1/responses", "authorization");
    assert_eq!(request["store"], false);
    assert_eq!(request["reasoning"], json!({ "summary": "auto" }));
    assert_eq!(request["tools"][0]["strict"], false);
    assert_eq!(request["input"][1]["encrypted_content"], "seal");
    assert_eq!(request["input"][4], json!({ "type": "function_call_output", "call_id": "call_0", "output": "alpha" }));
}

#[tokio::test]
async fn chat_completions() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.model.page("/v1/models", json!({ "data": [{ "id": "test-medium" }] }));
    let models = json!([{ "id": "other" }, { "id": "test-medium", "loaded_context_length": 16_384 }]);
    bench.model.page("/api/v0/models", json!({ "data": models }));
    let request = converse(&mut bench).await;
    assert_sent(&bench, "/v1/chat/completions", "authorization");
    assert_eq!(bench.updates("usage_update")[0]["size"], 16_384);
    assert_eq!(request["reasoning_effort"], Value::Null);
    assert_eq!(bench.model.results(), ["alpha", "AGENTS.md\na.txt\n"]);
}

#[tokio::test]
async fn ollama_chat() {
    let mut bench = Bench::ready(Provider::Ollama).await;
    bench.model.page("/api/show", json!({ "capabilities": ["completion", "tools", "thinking", "vision"] }));
    bench.model.page("/api/ps", json!({ "models": [{ "name": "test-medium:latest", "context_length": 8192 }] }));
    let request = converse(&mut bench).await;
    assert_sent(&bench, "/api/chat", "authorization");
    assert_eq!(bench.updates("usage_update")[0]["size"], 8192);
    assert_eq!([&request["truncate"], &request["shift"], &request["think"]], [false, false, true]);
    let reply = &request["messages"][2];
    assert_eq!(reply["thinking"], "Look first.");
    assert_eq!(reply["tool_calls"][0]["function"]["arguments"], json!({ "path": "a.txt" }));
    assert_eq!(request["messages"][3]["tool_name"], "read_file");
}

#[tokio::test]
async fn an_unknown_openai_model_is_taken_for_a_new_one_unless_its_server_tells() {
    let mut bench = Bench::new(Provider::OpenAi).await;
    bench.model.page("/v1/models", json!({ "data": [{ "id": "listed", "context_length": 64_000 }] }));
    for (model, size) in [("gpt-4o", 128_000), ("gpt-5.4", 272_000), ("gpt-6.2-sol", 922_000), ("listed", 64_000)] {
        bench.config.model = model.into();
        bench.start("session/new").await.unwrap();
        bench.model.then(Says::text("Hello."));
        bench.prompt("Go").await;
        assert_eq!(bench.updates("usage_update").pop().unwrap()["size"], size, "{model}");
    }
}

#[tokio::test]
async fn either_a_finish_reason_or_the_done_marker_ends_a_completion() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.write("a.txt", "alpha");
    let reply = Says::call("read_file", json!({ "path": "a.txt" })).events(Provider::LmStudio);
    bench.model.then(Response::Events([&reply.content, &reply.end[..1]].concat()));
    bench
        .model
        .then(Response::Events([&Says::text("Done.").events(Provider::LmStudio).content, &reply.end[2..]].concat()));
    assert_eq!(bench.prompt("Go").await, "end_turn");
    assert_eq!(bench.model.results(), ["alpha"]);
}

#[tokio::test]
async fn a_reply_that_runs_out_of_tokens_runs_no_call() {
    for provider in Provider::ALL {
        let mut bench = Bench::ready(provider).await;
        bench.model.then(Says { out_of_tokens: true, ..Says::call("shell", json!({ "command": "ls" })) });
        assert_eq!(bench.prompt("Go").await, "max_tokens");
        assert!(bench.asked().is_empty());
    }
}

#[tokio::test]
async fn a_refused_prompt_is_not_sent_again() {
    for provider in [Provider::Anthropic, Provider::OpenAi, Provider::LmStudio] {
        let mut bench = Bench::ready(provider).await;
        bench.model.then(Says { refuses: true, ..Says::text("No.") }).then(Says::text("Yes."));
        assert_eq!(bench.prompt("Unwelcome").await, "refusal");
        assert_eq!(bench.prompt("Welcome").await, "end_turn");
        assert!(!bench.model.last_request().to_string().contains("Unwelcome"));
    }
}
