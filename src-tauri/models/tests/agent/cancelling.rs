//! A turn can be stopped wherever it is waiting.

use serde_json::json;
use tiller_models::Provider;

use crate::support::{Bench, Response, Says};

async fn waiting_for(method: &str) -> (Bench, u64, serde_json::Value) {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.model.then(Says::call("shell", json!({ "command": "make" })).and_call("shell", json!({ "command": "ls" })));
    let prompt = bench.begin_prompt("Go");
    let request = bench.until(|message| message["method"] == method).await;
    (bench, prompt, request)
}

#[tokio::test]
async fn in_the_stream_and_what_was_said_is_kept() {
    for provider in Provider::ALL {
        let mut bench = Bench::ready(provider).await;
        bench.model.then(Response::Stalled(Says::text("Once upon"))).then(Says::text("Hello."));
        let prompt = bench.begin_prompt("Go");
        bench.until_update("agent_message_chunk").await;
        bench.cancel(prompt).await;
        assert_eq!(bench.prompt("Again").await, "end_turn");
        assert!(bench.model.last_request().to_string().contains("Once upon"));
    }
}

#[tokio::test]
async fn right_behind_the_prompt() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.model.then(Response::Stalled(Says::default()));
    let prompt = bench.begin_prompt("Go");
    bench.cancel(prompt).await;
}

#[tokio::test]
async fn before_a_retry() {
    let mut bench = Bench::ready(Provider::Anthropic).await;
    bench.model.then(Response::Failure { status: 429, error: json!({}), retry_after: Some("60") });
    let prompt = bench.begin_prompt("Go");
    assert!(bench.until_update("notice").await["title"].as_str().unwrap().ends_with("Trying again in 60 s."));
    bench.cancel(prompt).await;
    assert_eq!(bench.model.requests().len(), 1);
}

#[tokio::test]
async fn at_an_unanswered_question_and_every_call_gets_a_result() {
    let (mut bench, prompt, _) = waiting_for("session/request_permission").await;
    bench.cancel(prompt).await;
    assert_eq!(bench.updates("tool_call_update")[0]["status"], "failed");
    bench.model.then(Says::text("Hello."));
    bench.prompt("Again").await;
    assert_eq!(bench.model.results().iter().filter(|result| result.contains("cancelled")).count(), 2);
    assert_eq!(bench.asked(), ["session/request_permission"]);
}

#[tokio::test]
async fn by_the_answer_to_a_question() {
    let (mut bench, prompt, question) = waiting_for("session/request_permission").await;
    bench.send(json!({ "id": question["id"], "result": { "outcome": { "outcome": "cancelled" } } }));
    assert_eq!(bench.finish(prompt).await.unwrap()["stopReason"], "cancelled");
}

#[tokio::test]
async fn in_a_command_which_is_killed() {
    let (mut bench, prompt, _) = waiting_for("terminal/wait_for_exit").await;
    bench.cancel(prompt).await;
    assert!(bench.asked().ends_with(&["terminal/kill", "terminal/release"]));
}

#[tokio::test]
async fn before_the_terminal_exists_which_is_killed_when_it_does() {
    let (mut bench, prompt, creation) = waiting_for("terminal/create").await;
    bench.cancel(prompt).await;
    bench.answer(&creation);
    bench.until(|message| message["method"] == "terminal/release").await;
    assert!(bench.asked().contains(&"terminal/kill"));
}

#[tokio::test]
async fn by_the_end_of_the_input() {
    let (mut bench, ..) = waiting_for("terminal/wait_for_exit").await;
    bench.quit().await;
    assert_eq!(bench.model.requests().len(), 1);
}

#[tokio::test]
async fn a_waiting_session_takes_no_second_prompt_and_holds_up_no_other() {
    let (mut bench, prompt, _) = waiting_for("session/request_permission").await;
    assert!(bench.failing_prompt("More").await.contains("still answering"));
    let first = bench.session.clone();
    bench.open("session/new").await.unwrap();
    bench.model.then(Says::text("Hello."));
    assert_eq!(bench.prompt("Other").await, "end_turn");
    bench.begin("session/close", json!({ "sessionId": first }));
    assert_eq!(bench.finish(prompt).await.unwrap()["stopReason"], "cancelled");
}
