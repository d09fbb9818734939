//! A provider gets its reasoning back as it sent it, and the user hears of any that is given up.

use serde_json::{Value, json};
use tiller_models::Provider;

use crate::support::{Bench, Response, Says};

/// What the request after a restart holds, when the first reply was `events`.
async fn sent_back(bench: &mut Bench, events: Vec<Value>) -> Value {
    bench.model.then(Response::Events(events)).then(Says::text("Done.")).then(Says::text("Hello."));
    bench.prompt("Go").await;
    bench.start("session/resume").await.unwrap();
    bench.prompt("Again").await;
    bench.model.last_request()
}

async fn with_a_thought(provider: Provider) -> Bench {
    let mut bench = Bench::ready(provider).await;
    bench.model.then(Says { thought: "Hmm.".into(), ..Says::text("Yes.") });
    bench.prompt("First").await;
    bench
}

#[tokio::test]
async fn anthropic_gets_its_blocks_in_their_order() {
    let blocks = json!([
        { "type": "thinking", "thinking": "One.", "signature": "s1" },
        { "type": "text", "text": "First" },
        { "type": "tool_use", "id": "a", "name": "list_files", "input": { "path": ".", "depth": 1 } },
        { "type": "redacted_thinking", "data": "secret" },
        { "type": "thinking", "thinking": "", "signature": "s2" },
        { "type": "text", "text": "Second" },
        { "type": "tool_use", "id": "b", "name": "list_files", "input": {} },
    ]);
    let mut events = Vec::new();
    for (index, block) in blocks.as_array().unwrap().iter().enumerate() {
        let (mut start, mut deltas) = (block.clone(), Vec::new());
        for key in ["thinking", "signature", "text"].into_iter().filter(|key| block.get(key).is_some()) {
            start[key] = "".into();
            deltas.push(json!({ key: block[key] }));
        }
        if let Some(input) = block.get("input") {
            start["input"] = json!({});
            deltas.push(json!({ "partial_json": input.to_string() }));
        }
        events.push(json!({ "type": "content_block_start", "index": index, "content_block": start }));
        events.extend(deltas.iter().map(|it| json!({ "type": "content_block_delta", "index": index, "delta": it })));
    }
    events.push(json!({ "type": "message_stop" }));
    let mut bench = Bench::ready(Provider::Anthropic).await;
    let request = sent_back(&mut bench, events).await;
    assert_eq!(request["messages"][1]["content"].to_string(), blocks.to_string());
    assert_eq!(request["thinking"]["block_binding"]["prefix_mismatch_behavior"], "drop_block");
    assert_eq!(bench.model.script.lock().latest_headers["anthropic-beta"], "thinking-binding-controls-2026-08-01");
}

#[tokio::test]
async fn openai_gets_its_items_with_their_phase() {
    let said = json!([{ "type": "output_text", "text": "Looking.", "annotations": [] }]);
    let output = [
        json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "e1" }),
        json!({ "type": "message", "id": "msg_1", "role": "assistant", "phase": "commentary", "content": said }),
        json!({ "type": "reasoning", "id": "rs_2", "summary": [], "encrypted_content": "e2" }),
        json!({ "type": "function_call", "id": "fc_1", "call_id": "a", "name": "list_files", "arguments": "{ }" }),
    ];
    let items = output.iter().enumerate().flat_map(|(index, item)| {
        let begun = json!({ "type": item["type"], "id": item["id"] });
        [("added", begun), ("done", item.clone())].map(|(stage, item)| {
            json!({ "type": format!("response.output_item.{stage}"), "output_index": index, "item": item })
        })
    });
    let events = items.chain([json!({ "type": "response.completed" })]).collect();
    let mut bench = Bench::ready(Provider::OpenAi).await;
    assert_eq!(sent_back(&mut bench, events).await["input"].as_array().unwrap()[1..5], output);

    let stale = Response::failure(400, "The encrypted content for item rs_1 could not be verified.");
    bench.model.then(stale).then(Says::text("Hello."));
    bench.prompt("Once more").await;
    let request = bench.model.last_request();
    assert_eq!([&request["input"][1]["phase"], &request["input"][1]["id"]], [&json!("commentary"), &Value::Null]);
    assert!(!request.to_string().contains("rs_1") && request["reasoning"]["summary"] == "auto");
}

#[tokio::test]
async fn gemini_and_openrouter_get_their_signatures() {
    let function = json!({ "name": "list_files", "arguments": "{ }" });
    let extra = json!({ "google": { "thought_signature": "g" } });
    let call =
        json!({ "id": "functions.list_files:0", "type": "function", "function": function, "extra_content": extra });
    let detail = |text: &str| json!({ "type": "reasoning.text", "index": 0, "text": text });
    let encrypted = json!({ "type": "reasoning.encrypted", "index": 1, "data": "e" });
    let deltas = [
        json!({ "reasoning": "One, ", "reasoning_details": [detail("One, ")] }),
        json!({ "reasoning": "two.", "reasoning_details": [detail("two.")] }),
        json!({ "reasoning_details": [{ "type": "reasoning.text", "index": 0, "signature": "s" }, encrypted] }),
        json!({ "tool_calls": [call] }),
    ];
    let events = deltas.iter().map(|delta| json!({ "choices": [{ "delta": delta }] })).chain([json!("[DONE]")]);
    let mut bench = Bench::new(Provider::LmStudio).await;
    bench.config.model = "anthropic/claude".into();
    bench.start("session/new").await.unwrap();
    let request = sent_back(&mut bench, events.collect()).await;
    let details = json!([{ "type": "reasoning.text", "index": 0, "text": "One, two.", "signature": "s" }, encrypted]);
    let expected = json!({
        "role": "assistant", "content": "", "reasoning": "One, two.", "reasoning_details": details, "tool_calls": [call],
    });
    assert_eq!(request["messages"][2], expected);
    assert_eq!(request["messages"][3]["tool_call_id"], call["id"]);
    assert_eq!(request["cache_control"]["type"], "ephemeral");
    assert_eq!(bench.text("agent_thought_chunk"), "One, two.");

    bench.config.model = "other".into();
    bench.start("session/resume").await.unwrap();
    bench.model.then(Says::text("Hello."));
    bench.prompt("Another").await;
    let request = bench.model.last_request().to_string();
    assert!(["signature", "reasoning", "cache_control", "functions."].iter().all(|part| !request.contains(part)));
}

#[tokio::test]
async fn thoughts_that_anthropic_drops_are_told_of_once() {
    let mut bench = with_a_thought(Provider::Anthropic).await;
    let mut events = Says::text("Yes.").events(Provider::Anthropic);
    events.content[0]["message"]["input_transformations"] = json!([{ "type": "thinking_dropped" }]);
    for _ in 0..2 {
        bench.model.then(Response::Events([&events.content[..], &events.end].concat()));
        bench.prompt("Again").await;
    }
    assert!(matches!(bench.notices()[..], [notice] if notice.contains("earlier reasoning")));
}

#[tokio::test]
async fn a_stale_signature_costs_the_old_reasoning_and_not_the_new() {
    let mut bench = with_a_thought(Provider::Anthropic).await;
    bench.model.then(Response::failure(400, "thinking.adaptive.block_binding: Extra inputs are not permitted"));
    bench.model.then(Response::failure(400, "messages.1.content.0: Invalid `signature` in `thinking` block"));
    bench.model.then(Says { thought: "Anew.".into(), ..Says::call("list_files", "{}") }).then(Says::text("Done."));
    assert_eq!(bench.prompt("Again").await, "end_turn");
    let request = bench.model.last_request();
    assert_eq!(request["thinking"], json!({ "type": "adaptive", "display": "summarized" }));
    assert!(request.to_string().contains("Anew.") && !request.to_string().contains("Hmm."));
    assert!(!bench.model.script.lock().latest_headers.contains_key("anthropic-beta"));
    assert!(matches!(bench.notices()[..], [notice] if notice.contains("earlier reasoning")));
}

#[tokio::test]
async fn a_model_that_is_not_described_is_asked_to_think_either_way_before_it_is_not() {
    let mut bench = Bench::ready(Provider::Anthropic).await;
    let refusal = Response::failure(400, "This thinking type is not supported on this model");
    bench.model.then(refusal.clone()).then(refusal).then(Says::text("Hello.")).then(Says::text("Hello."));
    bench.prompt("Go").await;
    bench.prompt("Again").await;
    let ways: Value = bench.model.requests().iter().map(|request| request["thinking"]["type"].clone()).collect();
    assert_eq!(ways, json!(["adaptive", "enabled", null, "adaptive"]));
    assert!(matches!(bench.notices()[..], [notice] if notice.ends_with("without reasoning.")));
}

#[tokio::test]
async fn less_reasoning_is_asked_of_a_model_that_refuses_it_and_the_user_is_told() {
    let mut bench = Bench::ready(Provider::OpenAi).await;
    bench.model.then(Response::failure(400, "Your organization must be verified to generate reasoning summaries."));
    bench.model.then(Response::failure(400, "Encrypted content is not supported with this model."));
    bench.model.then(Says::text("Hello."));
    assert_eq!(bench.prompt("Go").await, "end_turn");
    let requests = bench.model.requests();
    assert!(requests[1]["reasoning"]["summary"].is_null() && requests[1]["include"].is_array());
    assert_eq!([&requests[2]["reasoning"], &requests[2]["include"]], [&Value::Null; 2]);
    assert!(bench.notices()[0].ends_with("hidden.") && bench.notices()[1].ends_with("without reasoning."));
}
