//! A context that fills up.

use serde_json::json;
use tiller_models::Provider;

use crate::support::{Bench, Response, Says};

async fn say(bench: &mut Bench, text: &str) -> String {
    bench.model.then(Says::text("Noted."));
    assert_eq!(bench.prompt(text).await, "end_turn");
    bench.model.last_request().to_string()
}

#[tokio::test]
async fn old_output_makes_room_and_stays_out_after_a_restart() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.model.page("/v1/models", json!({ "data": [{ "id": "test-medium", "meta": { "n_ctx": 8000 } }] }));
    for name in ["older", "newer"] {
        bench.write(name, &format!("{name} text\n").repeat(1700));
        bench.model.then(Says::call("read_file", json!({ "path": name })));
    }
    let request = say(&mut bench, "Read both").await;
    assert!(request.contains("Read both") && request.contains("newer text") && !request.contains("older text"));
    assert_eq!(bench.notices().len(), 1);
    bench.start("session/resume").await.unwrap();
    assert!(!say(&mut bench, "Again").await.contains("older text"));
}

#[tokio::test]
async fn an_overflow_trims_and_says_so_in_text_to_a_client_without_notices() {
    let mut bench = Bench::new(Provider::Anthropic).await;
    bench.capabilities = json!({});
    bench.start("session/new").await.unwrap();
    say(&mut bench, &"ancient ".repeat(500)).await;
    say(&mut bench, "recent").await;
    bench.model.then(Response::failure(400, "prompt is too long: 9100 tokens > 9000 maximum"));
    let request = say(&mut bench, "current").await;
    assert!(request.contains("current") && request.contains("recent") && !request.contains("ancient"));
    assert!(bench.text("agent_message_chunk").contains("context was full") && bench.notices().is_empty());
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
