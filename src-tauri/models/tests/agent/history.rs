//! What survives a restart.

use std::fs;

use serde_json::{Value, json};
use tiller_models::Provider;

use crate::support::{Bench, KEY, Says};

/// One turn with a signed thought and a call.
async fn with_a_turn(provider: Provider) -> Bench {
    let mut bench = Bench::ready(provider).await;
    bench.write("a.txt", "alpha");
    bench.model.then(Says { thought: "Hmm.".into(), ..Says::call("read_file", json!({ "path": "a.txt" })) });
    bench.model.then(Says::text("Done."));
    bench.prompt("First words").await;
    bench.heard.clear();
    bench
}

async fn next_request(bench: &mut Bench) -> String {
    bench.model.then(Says::text("Hello."));
    assert_eq!(bench.prompt("Again").await, "end_turn");
    bench.model.last_request().to_string()
}

#[tokio::test]
async fn a_resumed_session_remembers_and_its_file_only_grows() {
    let mut bench = with_a_turn(Provider::Anthropic).await;
    let before = fs::read_to_string(bench.history_file()).unwrap();
    bench.start("session/resume").await.unwrap();
    assert!(bench.updates("user_message_chunk").is_empty());
    let request = next_request(&mut bench).await;
    assert!(["First words", "seal", "alpha", "Done."].iter().all(|part| request.contains(part)));
    let after = fs::read_to_string(bench.history_file()).unwrap();
    assert!(after.starts_with(&before) && !after.contains(KEY));
    #[cfg(unix)]
    for path in [bench.history_file(), bench.config.history_folder.clone()] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
    }
}

#[tokio::test]
async fn another_model_gets_the_conversation_without_the_reasoning() {
    let mut bench = with_a_turn(Provider::Anthropic).await;
    bench.config.model = "other".into();
    bench.start("session/resume").await.unwrap();
    let request = next_request(&mut bench).await;
    assert!(request.contains("alpha") && !request.contains("seal"));
}

#[tokio::test]
async fn loading_replays() {
    let mut bench = with_a_turn(Provider::OpenAi).await;
    bench.start("session/load").await.unwrap();
    assert_eq!(bench.text("user_message_chunk"), "First words");
    assert_eq!(bench.text("agent_message_chunk"), "Done.");
    let card = bench.updates("tool_call")[0];
    assert_eq!([&card["title"], &card["status"]], ["Read a.txt", "completed"]);
}

#[tokio::test]
async fn a_history_that_ends_anywhere_can_be_continued() {
    let mut bench = with_a_turn(Provider::LmStudio).await;
    let whole = fs::read_to_string(bench.history_file()).unwrap();
    let line_ends = whole.match_indices('\n').map(|(index, _)| index + 1);
    for length in line_ends.flat_map(|end| [end, end + 9]).filter(|length| *length < whole.len()) {
        fs::write(bench.history_file(), &whole[..length]).unwrap();
        bench.start("session/resume").await.unwrap();
        let request = next_request(&mut bench).await;
        assert_eq!(request.matches(r#""tool_calls""#).count(), bench.model.results().len());
        assert_eq!(request.contains("interrupted"), whole[..length].matches('\n').count() == 3);
        bench.open("session/resume").await.unwrap();
    }
}

#[tokio::test]
async fn what_another_agent_added_is_picked_up() {
    let mut bench = with_a_turn(Provider::LmStudio).await;
    let line = json!({ "type": "prompt", "content": [{ "type": "text", "text": "Elsewhere" }] });
    fs::write(bench.history_file(), format!("{}{line}\n", fs::read_to_string(bench.history_file()).unwrap())).unwrap();
    assert!(next_request(&mut bench).await.contains("Elsewhere"));
}

#[tokio::test]
async fn an_unreadable_history_is_refused_and_left_alone() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    for (text, advice) in [("{\"version\":2}\n", "Update Tiller"), ("{\"version\":1}\nnonsense\n", "Line 2")] {
        fs::write(bench.history_file(), text).unwrap();
        assert!(bench.open("session/resume").await.unwrap_err()["message"].as_str().unwrap().contains(advice));
        assert_eq!(fs::read_to_string(bench.history_file()).unwrap(), text);
    }
}

#[tokio::test]
async fn a_deleted_session_is_gone_and_an_id_is_never_a_path() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.request("session/delete", json!({ "sessionId": bench.session })).await.unwrap();
    assert!(!bench.history_file().exists());
    assert_eq!(bench.open("session/resume").await.unwrap_err()["code"], -32002);
    bench.write("data.jsonl", "kept");
    bench.request("session/delete", json!({ "sessionId": "../project/data" })).await.unwrap();
    assert_eq!(bench.read("data.jsonl"), "kept");
}

/// The fixture is as Tiller wrote it before replies were kept verbatim. The first release also had no `saw`.
#[tokio::test]
async fn histories_of_earlier_releases_open_whole() {
    let sealed = include_str!("fixtures/sealed-history.jsonl");
    let without_sightings = sealed.lines().map(|line| {
        let mut record: Value = line.parse().unwrap();
        record.as_object_mut().unwrap().remove("saw");
        format!("{record}\n")
    });
    for history in [without_sightings.collect(), sealed.to_owned()] {
        let mut bench = Bench::ready(Provider::Anthropic).await;
        fs::write(bench.history_file(), history).unwrap();
        bench.start("session/load").await.unwrap();
        assert_eq!(bench.text("agent_message_chunk"), "Noted.Thought.Bye.");
        assert_eq!((bench.updates("user_message_chunk").len(), bench.updates("tool_call").len()), (4, 1));
        let request = next_request(&mut bench).await;
        assert!(request.contains("remember plum") && !request.contains(r#""fail""#));
        let messages = &bench.model.last_request()["messages"];
        assert_eq!(messages[3]["content"][0]["input"], json!({ "path": "a.txt" }));
        assert_eq!(messages[4]["content"][0]["content"], "alpha\n");
        let thought = json!({ "type": "thinking", "thinking": "Hmm.", "signature": "scripted" });
        assert_eq!(messages[5]["content"], json!([thought, { "type": "text", "text": "Thought." }]));

        let trimmed =
            fs::read_to_string(bench.history_file()).unwrap() + "{\"type\":\"trim\",\"dropped\":2,\"shortened\":2}\n";
        fs::write(bench.history_file(), trimmed).unwrap();
        let request = next_request(&mut bench).await;
        assert!(request.contains("alpha") && !request.contains("remember plum"));
    }
}

#[tokio::test]
async fn a_fork_has_the_whole_memory_and_then_goes_its_own_way() {
    let mut bench = with_a_turn(Provider::Anthropic).await;
    let (source, source_file) = (bench.session.clone(), bench.history_file());
    let before = fs::read_to_string(&source_file).unwrap();
    bench.open("session/fork").await.unwrap();
    assert_ne!(bench.session, source);
    let request = next_request(&mut bench).await;
    assert!(["First words", "seal", "alpha", "Done."].iter().all(|part| request.contains(part)));
    assert_eq!(fs::read_to_string(&source_file).unwrap(), before);
    bench.session = source;
    assert!(!next_request(&mut bench).await.contains("Hello."));
    bench.session = json!("00000000-0000-0000-0000-000000000000");
    assert_eq!(bench.open("session/fork").await.unwrap_err()["code"], -32002);
    assert_eq!(fs::read_dir(&bench.config.history_folder).unwrap().count(), 2);
}
