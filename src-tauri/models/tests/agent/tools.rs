//! The built-in tools.

use serde_json::{Value, json};
use tiller_models::Provider;

use crate::support::Bench;

fn kinds(question: &Value) -> Vec<&Value> {
    question["options"].as_array().unwrap().iter().map(|option| &option["kind"]).collect()
}

#[tokio::test]
async fn an_edit_is_shown_whole_and_written_only_if_allowed() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.write("a.txt", "one\ntwo\n");
    let edit = json!({ "path": "a.txt", "old_text": "two", "new_text": "2" });
    bench.choice = "reject_once";
    assert!(bench.call("edit_file", edit.clone()).await.contains("rejected"));
    assert_eq!(bench.read("a.txt"), "one\ntwo\n");

    bench.choice = "allow_once";
    assert_eq!(bench.call("edit_file", edit).await, "Changed a.txt.");
    assert_eq!(bench.read("a.txt"), "one\n2\n");
    assert_eq!(bench.asked(), ["fs/read_text_file", "session/request_permission", "fs/write_text_file"]);
    let path = bench.project.join("a.txt");
    let question = bench.params("session/request_permission");
    let diff = json!({ "type": "diff", "path": path, "oldText": "one\ntwo\n", "newText": "one\n2\n" });
    assert_eq!(question["toolCall"]["content"], json!([diff]));
    assert_eq!(kinds(question), ["allow_once", "allow_always", "reject_once"]);
    assert_eq!(bench.updates("tool_call")[0]["kind"], "edit");
    assert_eq!(bench.updates("tool_call")[0]["locations"], json!([{ "path": path }]));
}

#[tokio::test]
async fn always_covers_later_edits_in_the_project_only() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.choice = "allow_always";
    for (path, asks) in [("../first", true), ("a", true), ("b", false), ("../second", true)] {
        bench.call("write_file", json!({ "path": path, "content": "text" })).await;
        assert_eq!(bench.asked().contains(&"session/request_permission"), asks, "{path}");
    }
}

#[tokio::test]
async fn the_clients_errors_reach_the_model() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    assert!(bench.call("read_file", json!({ "path": "a" })).await.ends_with("does not exist."));
    bench.answers.insert("fs/write_text_file", json!({ "error": { "code": -32603, "message": "The disk is full." } }));
    let result = bench.call("write_file", json!({ "path": "a", "content": "text" })).await;
    assert_eq!(result, "Error: The disk is full.");
    assert_eq!(bench.updates("tool_call_update").last().unwrap()["status"], "failed");
}

#[tokio::test]
async fn a_command_runs_in_the_clients_terminal_only_if_allowed() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    let command = json!({ "command": "make test | tail" });
    assert_eq!(bench.call("shell", command.clone()).await, "printed");
    let terminal = ["terminal/create", "terminal/wait_for_exit", "terminal/output", "terminal/release"];
    assert_eq!(bench.asked()[1..], terminal);
    assert_eq!(bench.params("session/request_permission")["toolCall"]["rawInput"], command);
    assert_eq!(kinds(bench.params("session/request_permission")), ["allow_once", "reject_once"]);
    let creation = bench.params("terminal/create");
    assert!(creation["command"] == command["command"] && creation["outputByteLimit"].is_u64());
    assert!(bench.updates("tool_call_update").iter().any(|update| update["content"][0]["type"] == "terminal"));

    bench.answers.insert("terminal/wait_for_exit", json!({ "result": { "exitCode": 2 } }));
    assert_eq!(bench.call("shell", command.clone()).await, "printed\n[Exit code 2.]");

    bench.choice = "reject_once";
    assert!(bench.call("shell", command).await.contains("rejected"));
    assert_eq!(bench.asked(), ["session/request_permission"]);
}

#[tokio::test]
async fn a_plan_is_sent_as_a_plan() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.call("update_plan", json!({ "plan": [{ "step": "Read", "status": "in_progress" }] })).await;
    let entry = json!({ "content": "Read", "priority": "medium", "status": "in_progress" });
    assert_eq!(bench.updates("plan")[0]["entries"], json!([entry]));
}

#[tokio::test]
async fn tools_that_the_client_cannot_serve_are_not_offered() {
    let mut bench = Bench::new(Provider::LmStudio).await;
    bench.capabilities = json!({});
    bench.start("session/new").await.unwrap();
    assert!(bench.call("shell", json!({ "command": "ls" })).await.contains("no tool named shell"));
    let request = bench.model.last_request();
    let names: Vec<_> = request["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]["name"]).collect();
    assert_eq!(names, ["list_files", "search", "update_plan"]);
}

#[tokio::test]
async fn listing_and_search_skip_ignored_files_and_are_bounded() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    for (path, text) in [(".gitignore", "built.rs"), ("built.rs", "needle"), (".git/config", "needle")] {
        bench.write(path, text);
    }
    bench.write("src/a.rs", "hay\nneedle\n");
    bench.write("straw.txt", &"straw\n".repeat(5000));
    let found = bench.call("search", json!({ "pattern": "ne+dle" })).await;
    assert_eq!(found.replace('\\', "/"), "src/a.rs:2: needle\n");
    for scope in [json!({ "glob": "*.rs" }), json!({ "path": "src", "glob": "src/*.rs" })] {
        assert_eq!(bench.call("list_files", scope).await.replace('\\', "/"), "src/a.rs\n");
    }
    assert_eq!(bench.call("list_files", json!({ "depth": 1 })).await, ".gitignore\nsrc/\nstraw.txt\n");
    let many = bench.call("search", json!({ "pattern": "straw" })).await;
    assert!(many.lines().count() == 501 && many.contains("There is more"));
}

#[tokio::test]
async fn listing_and_search_stay_in_the_project() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.write("../project-next-door/private.txt", "hidden words");
    let outside = bench.folder.path().join("project-next-door");
    for path in [json!(".."), json!("missing/../../project-next-door"), json!(outside)] {
        for tool in ["list_files", "search"] {
            let result = bench.call(tool, json!({ "path": path, "pattern": "." })).await;
            assert!(result.contains("outside the project"), "{result}");
        }
    }
}

#[cfg(unix)]
#[tokio::test]
async fn no_link_leads_out_of_the_project() {
    let mut bench = Bench::ready(Provider::LmStudio).await;
    bench.write("../outside/private.txt", "hidden words");
    for (link, target) in [("folder", "../outside"), ("AGENTS.md", "../outside/private.txt")] {
        std::os::unix::fs::symlink(target, bench.project.join(link)).unwrap();
        let result = bench.call("search", json!({ "path": link, "pattern": "." })).await;
        assert!(result.contains("outside the project"), "{result}");
    }
    let result = bench.call("search", json!({ "path": "missing/../folder", "pattern": "." })).await;
    assert!(result.contains("outside the project"), "{result}");
    assert_eq!(bench.call("search", json!({ "pattern": "." })).await, "Nothing was found.\n");
    assert_eq!(bench.call("list_files", json!({})).await, "AGENTS.md\nfolder\n");
    assert!(!bench.model.last_request().to_string().contains("hidden words"));
}
