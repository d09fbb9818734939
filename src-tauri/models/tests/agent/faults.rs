//! A provider that fails.

use futures::future::join_all;
use serde_json::json;
use tiller_models::Provider;

use crate::support::{Bench, KEY, Response, Says};

async fn with_each_provider(test: impl AsyncFn(Bench)) {
    join_all(Provider::ALL.map(async |provider| test(Bench::ready(provider).await).await)).await;
}

#[tokio::test]
async fn a_wrong_key_is_named_but_not_shown_and_the_prompt_is_kept() {
    with_each_provider(async |mut bench| {
        bench.model.then(Response::failure(401, &format!("Incorrect key: {KEY}"))).then(Says::text("Hello."));
        let message = bench.failing_prompt("First words").await;
        assert!(message.contains(bench.config.endpoint.provider.key_variable()) && !message.contains(KEY), "{message}");
        assert_eq!(bench.model.requests().len(), 1);
        bench.prompt("Again").await;
        assert!(bench.model.last_request().to_string().contains("First words"));
    })
    .await;
}

#[tokio::test]
async fn a_missing_key_sends_nothing() {
    let mut bench = Bench::new(Provider::Anthropic).await;
    bench.config.endpoint.api_key = None;
    bench.start("session/new").await.unwrap();
    assert!(bench.failing_prompt("Go").await.contains("set ANTHROPIC_API_KEY"));
    assert!(bench.model.requests().is_empty());
}

#[tokio::test]
async fn a_rate_limit_and_an_overload_are_waited_out() {
    with_each_provider(async |mut bench| {
        bench.model.then(Response::failure(429, "Slow down")).then(Response::failure(529, "Overloaded"));
        bench.model.then(Says::text("Hello."));
        assert_eq!(bench.prompt("Go").await, "end_turn");
        assert!(bench.notices()[0].ends_with("rate limit was reached. Trying again in 0 s."));
        assert!(bench.notices()[1].contains("overloaded"));
    })
    .await;
}

#[tokio::test]
async fn retries_are_bounded() {
    let mut bench = Bench::ready(Provider::Anthropic).await;
    for _ in 0..10 {
        bench.model.then(Response::failure(503, "Down"));
    }
    assert_eq!(bench.failing_prompt("Go").await, "Anthropic is overloaded or failing (Down). Try again in a moment.");
    assert_eq!(bench.model.requests().len(), 6);
}

#[tokio::test]
async fn what_waiting_would_not_cure_is_not_retried() {
    let mut bench = Bench::ready(Provider::OpenAi).await;
    bench.model.then(Response::Failure { status: 429, error: json!({ "message": "Later" }), retry_after: Some("900") });
    assert!(bench.failing_prompt("Go").await.ends_with("Try again in 900 s."));
    let error = json!({ "message": "You exceeded your quota", "code": "insufficient_quota" });
    bench.model.then(Response::Failure { status: 429, error, retry_after: None });
    assert!(bench.failing_prompt("Go").await.contains("billing"));
    assert_eq!(bench.model.requests().len(), 2);
}

#[tokio::test]
async fn a_stopped_server_is_named() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.model.stop().await;
    let message = bench.failing_prompt("Go").await;
    assert!(message.starts_with(&format!("LM Studio could not be reached at {}", bench.model.address)), "{message}");
}

#[tokio::test]
async fn a_cut_stream_is_asked_for_again_and_its_calls_do_not_run() {
    with_each_provider(async |mut bench| {
        let half = Says::text("Half").and_call("shell", json!({ "command": "ls" }));
        bench.model.then(Response::Cut(half)).then(Says::text("Whole."));
        assert_eq!(bench.prompt("Go").await, "end_turn");
        assert!(bench.notices()[0].contains("broke off") && bench.asked().is_empty());
        assert_eq!(bench.model.requests()[0], bench.model.requests()[1]);
        let chunks = bench.updates("agent_message_chunk");
        assert_ne!(chunks[0]["messageId"], chunks[1]["messageId"]);
    })
    .await;
}

#[tokio::test]
async fn an_error_inside_a_stream_is_understood() {
    with_each_provider(async |mut bench| {
        let error = json!({ "code": "server_error", "message": "Sorry" });
        let failed = json!({ "id": "response", "model": "model", "status": "failed", "error": error });
        let event = match bench.config.endpoint.provider {
            Provider::Anthropic => {
                json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Busy" } })
            }
            Provider::OpenAi => json!({ "type": "response.failed", "response": failed }),
            Provider::LmStudio | Provider::Ollama => json!({ "error": error }),
        };
        bench.model.then(Response::Events(vec![event])).then(Says::text("Hello."));
        assert_eq!(bench.prompt("Go").await, "end_turn");
        assert!(bench.notices()[0].contains("overloaded"));
    })
    .await;
}

#[tokio::test]
async fn malformed_arguments_go_back_to_the_model_three_times_at_most() {
    with_each_provider(async |mut bench| {
        bench.model.then(Says::call("shell", r#"{"command": "#)).then(Says::call("shell", json!({ "cmd": "ls" })));
        bench.model.then(Says::call("no such tool", "{}"));
        assert!(bench.failing_prompt("Go").await.contains("choose another model"));
        let request = bench.model.last_request().to_string();
        assert!(request.contains("not a JSON object") && request.contains("missing field `command`"));
        assert!(bench.asked().is_empty());
        let cards = bench.updates("tool_call");
        assert_ne!(cards[0]["toolCallId"], cards[1]["toolCallId"]);
    })
    .await;
}

#[tokio::test]
async fn a_rejected_prompt_does_not_spoil_the_next() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.model.then(Response::failure(400, "Model does not support images")).then(Says::text("Hello."));
    assert!(bench.failing_prompt("A picture").await.contains("does not support images"));
    bench.prompt("Words").await;
    assert!(!bench.model.last_request().to_string().contains("A picture"));
}

#[tokio::test]
async fn a_key_that_needs_a_workspace_is_told_so_and_then_sends_it() {
    let mut bench = Bench::ready(Provider::Anthropic).await;
    bench.model.then(Response::failure(400, "anthropic-workspace-id is required for this key"));
    assert!(bench.failing_prompt("Go").await.ends_with("or in ANTHROPIC_WORKSPACE_ID."));
    bench.config.endpoint.workspace = Some("wrkspc_1".into());
    bench.start("session/resume").await.unwrap();
    bench.model.then(Says::text("Hello."));
    bench.prompt("Again").await;
    assert_eq!(bench.model.script.lock().latest_headers["anthropic-workspace-id"], "wrkspc_1");
}

#[tokio::test]
async fn events_of_any_shape_end_in_an_answer() {
    with_each_provider(async |mut bench| {
        let odd = [json!(7), json!([1]), json!({ "a": null })];
        let events = odd.iter().flat_map(|odd| {
            let delta = json!({ "tool_calls": [odd], "reasoning_details": [odd, odd], "content": odd });
            let mut event =
                json!({ "choices": [{ "delta": delta }], "message": delta, "item": odd, "content_block": odd });
            ["content_block_start", "message_start", "response.output_item.done"].map(|kind| {
                event["type"] = kind.into();
                event.clone()
            })
        });
        let whole = Says::text("Hello.").events(bench.config.endpoint.provider);
        bench.model.then(Response::Events(events.chain(odd.clone()).chain(whole.content).chain(whole.end).collect()));
        bench.model.then(Says::text("")).then(Says::text(""));
        assert_eq!([bench.prompt("Go").await, bench.prompt("Again").await], ["end_turn"; 2]);
        assert_eq!(bench.text("agent_message_chunk"), "Hello.");
    })
    .await;
}
