//! Messages sent into a running turn.

use serde_json::{Value, json};
use tiller_models::Provider;

use crate::support::{Bench, Response, Says};

fn steer(bench: &mut Bench, text: &str) -> u64 {
    bench
        .begin("_session/steering", json!({ "sessionId": bench.session, "prompt": [{ "type": "text", "text": text }] }))
}

fn outcome(bench: &Bench, id: u64) -> &Value {
    &bench.heard.iter().find(|message| message["id"] == id).unwrap()["result"]["outcome"]
}

/// Steers while a command is asked about. Gives the ids of the prompt and of the steering.
async fn steer_during_a_call(bench: &mut Bench) -> (u64, u64) {
    let prompt = bench.begin_prompt("Rename them");
    let question = bench.until(|message| message["method"] == "session/request_permission").await;
    let steering = steer(bench, "Keep the old names");
    bench.answer(&question);
    (prompt, steering)
}

#[tokio::test]
async fn a_message_follows_the_results_of_the_current_calls_and_is_kept() {
    for provider in Provider::ALL {
        let mut bench = Bench::ready(provider).await;
        assert_eq!(bench.heard[0]["result"]["_meta"]["steering"]["supported"], true);
        bench.model.then(Says::call("shell", json!({ "command": "ls" }))).then(Says::text("Kept."));
        let (prompt, steering) = steer_during_a_call(&mut bench).await;
        assert_eq!(bench.finish(prompt).await.unwrap()["stopReason"], "end_turn");
        assert_eq!(outcome(&bench, steering), "injected");
        let request = bench.model.last_request().to_string();
        assert!(request.find("printed").unwrap() < request.find("Keep the old names").unwrap());
        assert!(!request.contains("This turn ended"));
        bench.start("session/load").await.unwrap();
        assert_eq!(bench.text("user_message_chunk"), "Rename themKeep the old names");
    }
}

#[tokio::test]
async fn a_message_during_the_last_reply_gets_a_reply_of_its_own() {
    let mut bench = Bench::ready(Provider::Anthropic).await;
    bench.model.then(Says::text("Renamed.")).then(Says::text("Undone."));
    let prompt = bench.begin_prompt("Rename them");
    let steering = steer(&mut bench, "Keep the old names");
    bench.finish(prompt).await.unwrap();
    assert_eq!(outcome(&bench, steering), "injected");
    assert_eq!(bench.text("agent_message_chunk"), "Renamed.Undone.");
}

#[tokio::test]
async fn a_message_that_the_model_will_not_get_is_handed_back() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    let idle = steer(&mut bench, "Too early");
    bench.model.then(Response::Stalled(Says::text("Half"))).then(Says::text("Hello."));
    let prompt = bench.begin_prompt("Go");
    bench.until_update("agent_message_chunk").await;
    let cancelled = steer(&mut bench, "Too late");
    bench.cancel(prompt).await;
    bench.prompt("Again").await;
    assert_eq!([outcome(&bench, idle), outcome(&bench, cancelled)], ["promptRequired"; 2]);
    assert!(!bench.model.last_request().to_string().contains("Too "));
}

#[tokio::test]
async fn a_message_that_the_provider_rejects_goes_without_the_turns_work() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.model.then(Says::call("shell", json!({ "command": "ls" }))).then(Response::failure(400, "No"));
    let (prompt, _) = steer_during_a_call(&mut bench).await;
    bench.finish(prompt).await.unwrap_err();
    bench.model.then(Says::text("Hello."));
    bench.prompt("Again").await;
    let request = bench.model.last_request().to_string();
    assert!(request.contains("Rename them") && request.contains("printed") && !request.contains("old names"));
}
