//! `write_file` never drops a change that the model has not seen.

use serde_json::{Value, json};
use tiller_models::Provider;

use crate::support::{Bench, Says};

const BEFORE: &str = "one\ntwo\nthree\n";
const WITH_USERS_LINE: &str = "one\ntwo\nthree\nmine\n";
const REPLACEMENT: &str = "ONE\ntwo\nthree\n";

async fn bench_with_file() -> Bench {
    let bench = Bench::ready(Provider::LmStudio).await;
    bench.write("a.txt", BEFORE);
    bench
}

async fn read(bench: &mut Bench, lines: Value) {
    let mut arguments = lines;
    arguments["path"] = json!("a.txt");
    bench.call("read_file", arguments).await;
}

async fn assert_refused(bench: &mut Bench) {
    let held = bench.read("a.txt");
    let result = bench.call("write_file", json!({ "path": "a.txt", "content": REPLACEMENT })).await;
    assert!(result.contains("was not written") && result.contains("Read it again"), "{result}");
    assert_eq!(bench.asked(), ["fs/read_text_file"]);
    assert_eq!(bench.read("a.txt"), held);
}

async fn assert_written(bench: &mut Bench, content: &str) {
    assert_eq!(bench.call("write_file", json!({ "path": "a.txt", "content": content })).await, "Changed a.txt.");
    assert_eq!(bench.read("a.txt"), content);
}

#[tokio::test]
async fn a_file_that_changed_since_the_read_must_be_read_again() {
    let mut bench = bench_with_file().await;
    read(&mut bench, json!({})).await;
    bench.write("a.txt", WITH_USERS_LINE);
    assert_refused(&mut bench).await;
    assert_refused(&mut bench).await;
    read(&mut bench, json!({})).await;
    assert_written(&mut bench, "ONE\nmine\n").await;
}

#[tokio::test]
async fn the_models_own_changes_need_no_read_but_later_ones_by_others_do() {
    let mut bench = bench_with_file().await;
    assert_written(&mut bench, "first\n").await;
    bench.call("edit_file", json!({ "path": "a.txt", "old_text": "first", "new_text": "second" })).await;
    bench.write("a.txt", "\u{feff}second\r\n");
    assert_written(&mut bench, "third\n").await;
    bench.write("a.txt", "third\nmine\n");
    assert_refused(&mut bench).await;
}

#[tokio::test]
async fn reading_parts_of_a_changed_file_counts_once_they_cover_it() {
    let mut bench = bench_with_file().await;
    read(&mut bench, json!({ "limit": 1 })).await;
    bench.write("a.txt", WITH_USERS_LINE);
    read(&mut bench, json!({ "limit": 2 })).await;
    assert_refused(&mut bench).await;
    read(&mut bench, json!({ "line": 4 })).await;
    assert_refused(&mut bench).await;
    read(&mut bench, json!({ "line": 3, "limit": 1 })).await;
    assert_written(&mut bench, "ONE\nmine\n").await;
}

#[tokio::test]
async fn an_edit_keeps_the_users_line_but_does_not_count_as_seeing_it() {
    let mut bench = bench_with_file().await;
    read(&mut bench, json!({})).await;
    bench.write("a.txt", WITH_USERS_LINE);
    bench.call("edit_file", json!({ "path": "a.txt", "old_text": "two", "new_text": "2" })).await;
    assert_eq!(bench.read("a.txt"), "one\n2\nthree\nmine\n");
    assert_refused(&mut bench).await;
}

#[tokio::test]
async fn a_read_in_the_same_reply_as_the_write_comes_too_late() {
    let mut bench = bench_with_file().await;
    read(&mut bench, json!({})).await;
    bench.write("a.txt", WITH_USERS_LINE);
    let both = Says::call("read_file", json!({ "path": "a.txt" }))
        .and_call("write_file", json!({ "path": "a.txt", "content": REPLACEMENT }));
    bench.model.then(both).then(Says::text("Done."));
    bench.prompt("Go").await;
    assert_eq!(bench.read("a.txt"), WITH_USERS_LINE);
}

#[tokio::test]
async fn a_file_that_appeared_since_it_was_missed_is_not_replaced() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    read(&mut bench, json!({})).await;
    bench.write("a.txt", "mine\n");
    assert_refused(&mut bench).await;
}

#[tokio::test]
async fn a_file_attached_to_a_prompt_counts_as_seen() {
    let mut bench = bench_with_file().await;
    let uri = reqwest::Url::from_file_path(bench.project.join("a.txt")).unwrap();
    let prompt = json!([{ "type": "resource", "resource": { "uri": uri.as_str(), "text": BEFORE } }]);
    bench.model.then(Says::text("Noted."));
    bench.request("session/prompt", json!({ "sessionId": bench.session, "prompt": prompt })).await.unwrap();
    bench.write("a.txt", WITH_USERS_LINE);
    assert_refused(&mut bench).await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_file_is_the_same_through_a_link() {
    let mut bench = bench_with_file().await;
    std::os::unix::fs::symlink("a.txt", bench.project.join("link")).unwrap();
    bench.call("read_file", json!({ "path": "link" })).await;
    bench.write("a.txt", WITH_USERS_LINE);
    assert_refused(&mut bench).await;
}

#[tokio::test]
async fn what_was_seen_outlasts_the_agent() {
    let mut bench = bench_with_file().await;
    read(&mut bench, json!({})).await;
    bench.start("session/resume").await.unwrap();
    assert_written(&mut bench, "one\n").await;
    bench.start("session/load").await.unwrap();
    bench.write("a.txt", "one\nmine\n");
    assert_refused(&mut bench).await;
}

#[tokio::test]
async fn a_history_that_does_not_say_what_was_seen_needs_a_new_read() {
    let mut bench = bench_with_file().await;
    read(&mut bench, json!({})).await;
    bench.quit().await;
    let as_first_released = |line: &str| {
        let mut record: Value = line.parse().unwrap();
        record.as_object_mut().unwrap().remove("saw");
        format!("{record}\n")
    };
    let history: String =
        std::fs::read_to_string(bench.history_file()).unwrap().lines().map(as_first_released).collect();
    std::fs::write(bench.history_file(), history).unwrap();
    bench.write("a.txt", WITH_USERS_LINE);
    bench.start("session/resume").await.unwrap();
    assert_refused(&mut bench).await;
    read(&mut bench, json!({})).await;
    assert_written(&mut bench, "ONE\nmine\n").await;
}
