//! A context that fills up.

use serde_json::{Value, json};
use tiller_models::Provider;

use crate::support::{Bench, Response, Says};

async fn say(bench: &mut Bench, text: &str) -> String {
    bench.model.then(Says::text("Noted."));
    assert_eq!(bench.prompt(text).await, "end_turn");
    bench.model.last_request().to_string()
}

/// A context of 8,000 tokens that the next prompt will fill.
async fn nearly_full() -> Bench {
    let mut bench = Bench::ready(Provider::Anthropic).await;
    bench.model.page("/v1/models/test-medium", json!({ "max_input_tokens": 8000 }));
    say(&mut bench, &"ancient ".repeat(4500)).await;
    bench
}

fn compactions(bench: &Bench) -> Vec<&Value> {
    bench.updates("compaction_update").into_iter().map(|update| &update["status"]).collect()
}

#[tokio::test]
async fn a_summary_makes_room_is_shown_and_stays_after_a_restart() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.model.page("/v1/models", json!({ "data": [{ "id": "test-medium", "meta": { "n_ctx": 8000 } }] }));
    for name in ["older", "newer"] {
        bench.write(name, &format!("{name} text\n").repeat(1700));
        bench.model.then(Says::call("read_file", json!({ "path": name })));
    }
    let request = say(&mut bench, "Read both").await;
    assert!(
        ["Read both", "The gist.", "newer text"].iter().all(|it| request.contains(it))
            && !request.contains("older text")
    );
    assert!(bench.model.script.lock().summary_requests[0].contains("older text"));
    assert_eq!(compactions(&bench), ["in_progress", "completed"]);
    assert_eq!(bench.updates("compaction_update")[1]["summary"][0]["text"], "The gist.");
    assert_eq!(bench.text("agent_message_chunk"), "Noted.");
    bench.start("session/resume").await.unwrap();
    let request = say(&mut bench, "Again").await;
    assert!(request.contains("The gist.") && !request.contains("older text"));
}

#[tokio::test]
async fn all_that_goes_is_summarised_in_parts_that_fit_and_an_endless_summary_is_cut() {
    let mut bench = nearly_full().await;
    bench.model.script.lock().summary = Some(Response::Stalled(Says::text(&"gist ".repeat(5000))));
    assert!(say(&mut bench, "current").await.len() < 12_000);
    let parts = bench.model.script.lock().summary_requests.clone();
    assert!(parts.iter().all(|part| part.len() < 8000 * 4) && parts[1].contains("<notes>\\ngist"));
    assert!(parts.concat().matches("ancient").count() > 4500 - parts.len());
}

#[tokio::test]
async fn a_summary_that_is_refused_gives_way_to_a_trim() {
    let mut bench = nearly_full().await;
    bench.model.script.lock().summary = Some(Response::failure(400, "No"));
    assert!(!say(&mut bench, "current").await.contains("ancient"));
    assert_eq!(compactions(&bench), ["in_progress", "failed"]);
    assert!(bench.notices()[0].contains("no longer sees"));
}

#[tokio::test]
async fn nothing_is_lost_to_a_summary_that_is_cancelled_or_meets_an_outage() {
    let mut bench = nearly_full().await;
    bench.model.script.lock().summary = Some(Response::Stalled(Says::text("Half")));
    let prompt = bench.begin_prompt("first");
    bench.until_update("compaction_update").await;
    bench.cancel(prompt).await;
    bench.model.script.lock().summary = Some(Response::failure(503, "Down"));
    assert!(bench.failing_prompt("second").await.contains("Down"));
    assert_eq!(compactions(&bench), ["in_progress", "cancelled", "in_progress", "failed"]);
    assert!(!std::fs::read_to_string(bench.history_file()).unwrap().contains(r#""trim""#));
}

#[tokio::test]
async fn an_overflow_is_summarised_and_told_in_text_to_a_client_without_notices() {
    let mut bench = Bench::new(Provider::Anthropic).await;
    bench.capabilities = json!({});
    bench.start("session/new").await.unwrap();
    say(&mut bench, &"ancient ".repeat(500)).await;
    say(&mut bench, "recent").await;
    bench.model.then(Response::failure(400, "prompt is too long: 9100 tokens > 9000 maximum"));
    let request = say(&mut bench, "current").await;
    assert!(["The gist.", "recent", "current"].iter().all(|it| request.contains(it)) && !request.contains("ancient"));
    assert!(bench.text("agent_message_chunk").contains("context was full"));
    assert!(bench.notices().is_empty() && compactions(&bench).is_empty());
    assert_eq!(bench.updates("usage_update").last().unwrap()["size"], 9000);
}

#[tokio::test]
async fn a_prompt_that_can_never_fit_costs_nothing_else() {
    let mut bench = Bench::ready(Provider::OpenAi).await;
    say(&mut bench, "precious").await;
    let overflow = Response::failure(400, "Your input exceeds the context window of this model.");
    bench.model.then(overflow.clone()).then(overflow);
    assert!(bench.failing_prompt(&"enormous ".repeat(500)).await.contains("does not fit"));
    let request = say(&mut bench, "Again").await;
    assert!(request.contains("precious") && !request.contains("enormous"));
}

#[tokio::test]
async fn only_the_newest_twenty_images_are_sent() {
    let mut bench = Bench::ready(Provider::Anthropic).await;
    for (data, count) in [("b2xk", 2), ("bmV3", 19)] {
        bench.model.then(Says::text("Seen."));
        let prompt = vec![json!({ "type": "image", "mimeType": "image/png", "data": data }); count];
        bench.request("session/prompt", json!({ "sessionId": bench.session, "prompt": prompt })).await.unwrap();
    }
    let request = bench.model.last_request().to_string();
    assert_eq!(["b2xk", "bmV3", "An image was removed"].map(|part| request.matches(part).count()), [1, 19, 1]);
}
