//! Folders that are added to the project.

use std::fs;

use serde_json::json;
use tiller_models::Provider;

use crate::support::Bench;

#[tokio::test]
async fn an_added_folder_is_searched_under_the_users_rules_until_it_is_left_out() {
    let mut bench = Bench::new(Provider::LmStudio).await;
    bench.capabilities["_meta"] = json!({ "_tiller/denied_reads": true });
    bench.answers.insert("_tiller/denied_reads", json!({ "result": { "patterns": ["/key.txt"] } }));
    bench.start("session/new").await.unwrap();
    let added = bench.folder.path().join("library");
    fs::create_dir(&added).unwrap();
    fs::write(added.join("a.txt"), "word shared").unwrap();
    fs::write(added.join("key.txt"), "word secret").unwrap();
    let resume = json!({ "sessionId": bench.session, "cwd": bench.project, "additionalDirectories": [added] });
    bench.request("session/resume", resume).await.unwrap();
    let search = json!({ "pattern": "word", "path": added });
    let found = bench.call("search", search.clone()).await;
    assert!(found.contains("a.txt:1: word shared") && !found.contains("secret"), "{found}");
    assert!(bench.model.last_request()["messages"][0]["content"].as_str().unwrap().contains("library"));
    bench.open("session/resume").await.unwrap();
    assert!(bench.call("search", search).await.contains("outside the project"));
}
