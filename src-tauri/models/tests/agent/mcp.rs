//! The tools of MCP servers.

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tiller_models::Provider;

use crate::support::{Bench, Says, StandIn};

fn greeting() -> Value {
    let server = json!({ "name": "notes", "version": "1" });
    json!({ "protocolVersion": "2025-06-18", "capabilities": { "tools": {} }, "serverInfo": server })
}

fn tools() -> Value {
    json!({ "tools": [{ "name": "look.up", "inputSchema": {} }, { "name": "look up", "inputSchema": {} }] })
}

async fn http_server(headers: HeaderMap, Json(request): Json<Value>) -> Response {
    let result = match request["method"].as_str().unwrap() {
        _ if headers.get("authorization").is_none_or(|token| token != "Bearer token") => {
            return StatusCode::UNAUTHORIZED.into_response();
        }
        "initialize" => greeting(),
        "tools/list" => tools(),
        "tools/call" => {
            let text = format!("{} {}", request["params"]["name"], request["params"]["arguments"]);
            json!({ "content": [{ "type": "text", "text": text }] })
        }
        _ => return StatusCode::ACCEPTED.into_response(),
    };
    Json(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })).into_response()
}

#[tokio::test]
async fn an_address_that_may_hold_a_token_is_never_quoted() {
    async fn hangs_up(headers: HeaderMap, request: Json<Value>) -> Response {
        if request["method"] == "tools/call" {
            // Ends the connection without an answer.
            std::panic::resume_unwind(Box::new(()));
        }
        http_server(headers, request).await
    }
    let server = StandIn::serving(axum::Router::new().route("/", axum::routing::post(hangs_up))).await;
    let mut bench = Bench::new(Provider::LmStudio).await;
    let address = &server.address;
    let headers = json!([{ "name": "Authorization", "value": "Bearer token" }]);
    bench.mcp_servers = json!([
        { "type": "http", "name": "no-tls", "url": format!("{}?key=plum", address.replace("http", "HTTPS")), "headers": [] },
        { "type": "http", "name": "notes", "url": format!("{address}?key=plum"), "headers": headers },
    ]);
    bench.start("session/new").await.unwrap();
    bench.model.then(Says::call("mcp__notes__look_up", "{}")).then(Says::text("Done."));
    bench.prompt("Go").await;
    let said = format!("{:?} {:?}", bench.notices(), bench.model.results());
    assert!(said.contains("no-tls did not start") && said.contains("stopped answering"), "{said}");
    assert!(!said.contains("plum"), "{said}");
}

#[tokio::test]
async fn each_call_asks_and_a_failing_server_costs_only_itself() {
    let server = StandIn::serving(axum::Router::new().route("/", axum::routing::post(http_server))).await;
    let mut bench = Bench::new(Provider::LmStudio).await;
    let headers = json!([{ "name": "Authorization", "value": "Bearer token" }]);
    bench.mcp_servers = json!([
        { "name": "absent", "command": bench.project.join("absent"), "args": [], "env": [] },
        { "type": "http", "name": "locked", "url": server.address, "headers": [] },
        { "type": "http", "name": "notes", "url": server.address, "headers": headers },
    ]);
    bench.start("session/new").await.unwrap();
    for (choice, tool) in [("allow_once", "mcp__notes__look_up_2"), ("reject_once", "mcp__notes__look_up")] {
        bench.choice = choice;
        bench.model.then(Says::call(tool, json!({ "word": 1 }))).then(Says::text("Done."));
        bench.prompt("Go").await;
    }
    assert_eq!(bench.model.results()[0], r#""look up" {"word":1}"#);
    assert!(bench.model.results()[1].contains("rejected"));
    assert_eq!(bench.params("session/request_permission")["toolCall"]["title"], "notes: look.up");
    let notices = bench.notices();
    assert!(notices.len() == 2 && notices[0].contains("absent") && notices[1].contains("locked"), "{notices:?}");
}

#[cfg(unix)]
mod stdio {
    use super::*;

    /// Starts a child that holds a pipe open, so that the pipe's end shows that the child has died.
    const SERVER: &str = r#"
        sleep 600 > alive &
        while read -r line; do
            id=${line#*\"id\":}
            case $line in
                *'"initialize"'*) result=$GREETING ;;
                *'"tools/list"'*) result=$TOOLS ;;
                *'"tools/call"'*) result="{\"content\":[{\"type\":\"text\",\"text\":\"$SHARED $HOME\"}]}" ;;
                *) continue ;;
            esac
            echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%[,\}]*},\"result\":$result}"
        done"#;

    async fn running(script: &str) -> Bench {
        let mut bench = Bench::new(Provider::LmStudio).await;
        bench.config.environment.insert("SHARED".into(), "shared".into());
        let env = [("GREETING", greeting()), ("TOOLS", tools())];
        let env = env.map(|(name, value)| json!({ "name": name, "value": value.to_string() }));
        bench.mcp_servers = json!([{ "name": "notes", "command": "sh", "args": ["-c", script], "env": env }]);
        assert!(std::process::Command::new("mkfifo").arg(bench.project.join("alive")).status().unwrap().success());
        bench.start("session/new").await.unwrap();
        bench
    }

    async fn assert_ends_with_the_agent(mut bench: Bench, alive: tokio::fs::File) {
        bench.quit().await;
        assert_eq!(tokio::io::copy(&mut { alive }, &mut tokio::io::sink()).await.unwrap(), 0);
    }

    #[tokio::test]
    async fn a_server_gets_the_given_environment_and_leaves_nothing_behind() {
        let mut bench = running(SERVER).await;
        let alive = tokio::fs::File::open(bench.project.join("alive")).await.unwrap();
        bench.model.then(Says::call("mcp__notes__look_up", "{}")).then(Says::text("Done."));
        bench.prompt("Go").await;
        assert_eq!(bench.model.results(), ["shared "]);
        assert_ends_with_the_agent(bench, alive).await;
    }

    #[tokio::test]
    async fn a_server_that_never_answers_holds_up_neither_cancel_nor_exit() {
        let mut bench = running("sleep 600 > alive").await;
        let alive = tokio::fs::File::open(bench.project.join("alive")).await.unwrap();
        let prompt = bench.begin_prompt("Go");
        bench.cancel(prompt).await;
        assert_ends_with_the_agent(bench, alive).await;
    }

    #[tokio::test]
    async fn a_server_that_outlasts_its_input_is_asked_to_end_before_it_is_killed() {
        let mut bench = running("trap 'echo tidied >&3; exit' TERM; exec 3> alive; sleep 600 & wait").await;
        let mut alive = tokio::fs::File::open(bench.project.join("alive")).await.unwrap();
        bench.quit().await;
        let mut said = Vec::new();
        tokio::io::copy(&mut alive, &mut said).await.unwrap();
        assert_eq!(said, b"tidied\n");
    }

    #[tokio::test]
    async fn a_server_that_dies_is_quoted() {
        let mut bench = running("echo 'TOKEN is not set' >&2").await;
        bench.model.then(Says::text("Hello."));
        bench.prompt("Go").await;
        assert!(bench.notices()[0].contains("TOKEN is not set"), "{:?}", bench.notices());
    }
}
