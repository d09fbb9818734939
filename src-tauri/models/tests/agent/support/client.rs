//! An ACP client in plain JSON, with an agent, a project and a stand-in of its own.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tempfile::TempDir;
use tiller_models::{Config, Endpoint, Error, Provider, serve};
use tokio::task::JoinHandle;

use super::{Says, StandIn};

pub const KEY: &str = "sk-test-0123456789";
/// Turns a hang into a failure. No test waits for it.
const PATIENCE: Duration = Duration::from_secs(60);

struct Link {
    to_agent: UnboundedSender<String>,
    from_agent: UnboundedReceiver<String>,
    agent: JoinHandle<Result<(), Error>>,
}

pub struct Bench {
    pub model: StandIn,
    pub config: Config,
    pub capabilities: Value,
    pub mcp_servers: Value,
    pub project: PathBuf,
    pub session: Value,
    /// The kind of option that permission requests are answered with.
    pub choice: &'static str,
    /// Replaces the usual result or error, by method.
    pub answers: HashMap<&'static str, Value>,
    /// All that the agent has sent.
    pub heard: Vec<Value>,
    pub folder: TempDir,
    link: Option<Link>,
    last_id: u64,
}

impl Bench {
    pub async fn new(provider: Provider) -> Self {
        let model = StandIn::start(provider).await;
        let folder = TempDir::new().unwrap();
        let project = folder.path().join("project");
        fs::create_dir(&project).unwrap();
        let config = Config {
            endpoint: Endpoint {
                provider,
                base_url: model.address.clone(),
                api_key: Some(KEY.into()),
                workspace: None,
                network: Default::default(),
            },
            model: "test-medium".into(),
            history_folder: folder.path().join("history"),
            environment: std::env::vars_os().filter(|(name, _)| name == "PATH").collect(),
        };
        let files = json!({ "readTextFile": true, "writeTextFile": true });
        Self {
            capabilities: json!({ "fs": files, "terminal": true, "session": { "notices": {}, "compaction": {} } }),
            mcp_servers: json!([]),
            session: Value::Null,
            choice: "allow_once",
            answers: HashMap::new(),
            heard: Vec::new(),
            link: None,
            last_id: 0,
            model,
            config,
            project,
            folder,
        }
    }

    pub async fn ready(provider: Provider) -> Self {
        let mut bench = Self::new(provider).await;
        bench.start("session/new").await.unwrap();
        bench
    }

    /// Starts an agent in place of the running one, and opens the session with `method`.
    pub async fn start(&mut self, method: &str) -> Result<(), Value> {
        self.quit().await;
        let (to_agent, incoming) = unbounded();
        let (outgoing, from_agent) = unbounded();
        let agent = tokio::spawn(serve(self.config.clone(), outgoing.sink_map_err(io::Error::other), incoming.map(Ok)));
        self.link = Some(Link { to_agent, from_agent, agent });
        self.request("initialize", json!({ "protocolVersion": 1, "clientCapabilities": self.capabilities })).await?;
        self.open(method).await
    }

    pub async fn open(&mut self, method: &str) -> Result<(), Value> {
        let params = json!({ "sessionId": self.session, "cwd": self.project, "mcpServers": self.mcp_servers });
        if let Some(session) = self.request(method, params).await?.get("sessionId") {
            self.session = session.clone();
        }
        Ok(())
    }

    pub async fn quit(&mut self) {
        if let Some(link) = self.link.take() {
            drop(link.to_agent);
            tokio::time::timeout(PATIENCE, link.agent).await.unwrap().unwrap().unwrap();
        }
    }

    pub fn send(&self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.link.as_ref().unwrap().to_agent.unbounded_send(message.to_string()).unwrap();
    }

    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    pub async fn finish(&mut self, id: u64) -> Result<Value, Value> {
        let response = self.until(|message| message["id"] == id).await;
        response.get("result").cloned().ok_or_else(|| response["error"].clone())
    }

    pub async fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.begin(method, params);
        self.finish(id).await
    }

    pub fn begin_prompt(&mut self, text: &str) -> u64 {
        self.begin("session/prompt", json!({ "sessionId": self.session, "prompt": [{ "type": "text", "text": text }] }))
    }

    /// The stop reason.
    pub async fn prompt(&mut self, text: &str) -> Value {
        let id = self.begin_prompt(text);
        self.finish(id).await.unwrap()["stopReason"].clone()
    }

    /// Runs a turn in which the model makes one call, and gives what it is told of that.
    pub async fn call(&mut self, name: &str, arguments: Value) -> String {
        self.heard.clear();
        self.model.then(Says::call(name, arguments)).then(Says::text("Done."));
        assert_eq!(self.prompt("Go").await, "end_turn");
        self.model.results().pop().unwrap()
    }

    /// The error's message.
    pub async fn failing_prompt(&mut self, text: &str) -> String {
        let id = self.begin_prompt(text);
        let error = self.finish(id).await.unwrap_err();
        assert_ne!(error["code"], -32000);
        error["message"].as_str().unwrap().into()
    }

    pub async fn cancel(&mut self, prompt: u64) {
        self.send(json!({ "method": "session/cancel", "params": { "sessionId": self.session } }));
        assert_eq!(self.finish(prompt).await.unwrap()["stopReason"], "cancelled");
    }

    /// Answers the agent's requests until the wanted message comes, which is left unanswered.
    pub async fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = tokio::time::timeout(PATIENCE, self.link.as_mut().unwrap().from_agent.next()).await;
            let message: Value = serde_json::from_str(&line.unwrap().unwrap()).unwrap();
            self.heard.push(message.clone());
            if is_wanted(&message) {
                return message;
            } else if message.get("id").is_some() && message.get("method").is_some() {
                self.answer(&message);
            }
        }
    }

    pub async fn until_update(&mut self, kind: &str) -> Value {
        self.until(|message| message["params"]["update"]["sessionUpdate"] == kind).await["params"]["update"].clone()
    }

    pub fn answer(&self, request: &Value) {
        let method = request["method"].as_str().unwrap();
        let params = &request["params"];
        let path = params["path"].as_str().unwrap_or_default();
        let mut response = self.answers.get(method).cloned().unwrap_or_else(|| match method {
            "fs/read_text_file" => match fs::read_to_string(path) {
                Ok(content) => json!({ "result": { "content": content } }),
                Err(_) => json!({ "error": { "code": -32002, "message": "Not found" } }),
            },
            "fs/write_text_file" => {
                fs::write(path, params["content"].as_str().unwrap()).unwrap();
                json!({ "result": {} })
            }
            "session/request_permission" => {
                let option = params["options"].as_array().unwrap().iter().find(|option| option["kind"] == self.choice);
                json!({ "result": { "outcome": { "outcome": "selected", "optionId": option.unwrap()["optionId"] } } })
            }
            "terminal/create" => json!({ "result": { "terminalId": "terminal" } }),
            "terminal/wait_for_exit" => json!({ "result": { "exitCode": 0 } }),
            "terminal/output" => json!({ "result": { "output": "printed\n", "truncated": false } }),
            _ => json!({ "result": {} }),
        });
        response["id"] = request["id"].clone();
        self.send(response);
    }

    /// The methods of the agent's requests, in order.
    pub fn asked(&self) -> Vec<&str> {
        let requests = self.heard.iter().filter(|message| message.get("id").is_some());
        requests.filter_map(|message| message["method"].as_str()).collect()
    }

    pub fn params(&self, method: &str) -> &Value {
        &self.heard.iter().rfind(|message| message["method"] == method).unwrap()["params"]
    }

    pub fn updates(&self, kind: &str) -> Vec<&Value> {
        let updates = self.heard.iter().map(|message| &message["params"]["update"]);
        updates.filter(|update| update["sessionUpdate"] == kind).collect()
    }

    pub fn text(&self, kind: &str) -> String {
        self.updates(kind).iter().filter_map(|update| update["content"]["text"].as_str()).collect()
    }

    pub fn notices(&self) -> Vec<&str> {
        self.updates("notice").iter().map(|notice| notice["title"].as_str().unwrap()).collect()
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn history_file(&self) -> PathBuf {
        self.config.history_folder.join(format!("{}.jsonl", self.session.as_str().unwrap()))
    }
}
