//! Local servers, as they really answer.

use serde_json::{Value, json};
use tiller_models::Provider;

use crate::support::{Bench, Response, Says};

fn completion(deltas: &[Value], prompt_tokens: u64) -> Response {
    let end = json!({ "choices": [{ "finish_reason": "stop" }], "usage": { "prompt_tokens": prompt_tokens } });
    Response::Events(deltas.iter().map(|delta| json!({ "choices": [{ "delta": delta }] })).chain([end]).collect())
}

#[tokio::test]
async fn calls_with_one_index_or_none_and_arguments_as_an_object_all_run() {
    for index in [json!(0), Value::Null] {
        let mut bench = Bench::ready(Provider::LmStudio).await;
        let calls = ["a", "b"].map(|name| {
            bench.write(name, name);
            json!({ "tool_calls": [{ "index": index, "function": { "name": "read_file", "arguments": { "path": name } } }] })
        });
        bench.model.then(completion(&calls, 700)).then(Says::text("Done."));
        bench.prompt("Go").await;
        assert_eq!(bench.model.results(), ["a", "b"]);
        let messages = &bench.model.last_request()["messages"];
        assert_eq!(messages[2]["tool_calls"][1]["function"]["arguments"], r#"{"path":"b"}"#);
        assert_eq!(messages[2]["tool_calls"][1]["id"], messages[4]["tool_call_id"]);
        assert_ne!(messages[3]["tool_call_id"], messages[4]["tool_call_id"]);
    }
}

#[tokio::test]
async fn think_tags_are_shown_as_thought() {
    for provider in [Provider::LmStudio, Provider::Ollama] {
        let mut bench = Bench::ready(provider).await;
        bench.model.then(Says::text("<think>Hmm.</think>\n\nFour."));
        bench.prompt("Go").await;
        assert_eq!([bench.text("agent_thought_chunk"), bench.text("agent_message_chunk")], ["Hmm.", "Four."]);
    }
}

#[tokio::test]
async fn ollama_is_recognised_at_any_address_and_is_not_sent_what_it_would_cut() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    let facts = json!({ "general.architecture": "llama", "llama.context_length": 131_072 });
    bench.model.page("/api/show", json!({ "model_info": facts }));
    let load = |bench: &Bench, size: u64| {
        bench.model.page("/api/ps", json!({ "models": [{ "name": "test-medium", "context_length": size }] }));
    };
    let long = "word ".repeat(8000);
    load(&bench, 4096);
    assert!(bench.failing_prompt(&long).await.contains("with room for 4096"));
    assert!(bench.model.requests().is_empty());
    load(&bench, 32_768);
    bench.model.then(Says::text("Hello."));
    assert_eq!(bench.prompt(&long).await, "end_turn");
    assert_eq!(bench.model.last_request()["truncate"], false);
    assert!(bench.notices().is_empty());
}

#[tokio::test]
async fn a_server_that_tells_no_size_and_counts_far_too_little_is_suspected() {
    for (counted, notices) in [(2050, 1), (8000, 0)] {
        let mut bench = Bench::ready(Provider::LmStudio).await;
        bench.model.then(completion(&[json!({ "content": "Hello." })], counted));
        bench.prompt(&"word ".repeat(8000)).await;
        assert_eq!(bench.notices().iter().filter(|notice| notice.contains("probably cut")).count(), notices);
    }
}

#[tokio::test]
async fn a_size_that_is_known_only_after_loading_counts_within_the_turn() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.model.page("/api/v0/models", json!({ "data": [{ "state": "not-loaded", "max_context_length": 131_072 }] }));
    bench.model.then(Says::call("shell", json!({ "command": "ls" }))).then(Says::text("Done."));
    let prompt = bench.begin_prompt("Go");
    bench.until_update("usage_update").await;
    bench.model.page("/api/v0/models", json!({ "data": [{ "state": "loaded", "loaded_context_length": 4096 }] }));
    bench.finish(prompt).await.unwrap();
    assert_eq!(bench.updates("usage_update")[1]["size"], 4096);
}

#[tokio::test]
async fn a_model_without_tools_or_sight_still_chats_and_the_user_is_told() {
    let mut bench = Bench::ready(Provider::Ollama).await;
    bench.model.page("/api/show", json!({ "capabilities": ["completion"] }));
    bench.model.then(Says::text("Hello.")).then(Says::text("Hello."));
    let prompt = json!([{ "type": "image", "mimeType": "image/png", "data": "aW1hZ2U=" }]);
    bench.request("session/prompt", json!({ "sessionId": bench.session, "prompt": prompt })).await.unwrap();
    bench.prompt("Again").await;
    let request = bench.model.last_request();
    assert!(request["tools"].is_null() && request["think"].is_null() && !request.to_string().contains("aW1hZ2U="));
    assert!(matches!(bench.notices()[..], [images, tools] if images.contains("images") && tools.contains("tools")));
}

#[tokio::test]
async fn ollama_gives_the_size_in_use_also_for_a_model_that_runs_under_another_name() {
    let mut bench = Bench::ready(Provider::Ollama).await;
    let facts = json!({ "general.architecture": "llama", "llama.context_length": 65_536 });
    let running = [("qwen", 2048), ("llama", 4096)]
        .map(|(family, size)| json!({ "name": "base", "details": { "family": family }, "context_length": size }));
    bench.model.page("/api/ps", json!({ "models": running }));
    for (host, size) in [(None, 4096), (Some("https://cloud.test"), 65_536)] {
        bench
            .model
            .page("/api/show", json!({ "details": { "family": "llama" }, "model_info": facts, "remote_host": host }));
        bench.model.then(Says::text("Hello."));
        bench.prompt("Go").await;
        assert_eq!(bench.updates("usage_update").pop().unwrap()["size"], size);
    }
}
