//! A provider on loopback that gives prepared responses in order.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::Arc;

use axum::body::Body;
use axum::http::{self, HeaderMap, Uri};
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tiller_models::Provider;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use super::Says;

#[derive(Clone)]
pub enum Response {
    Whole(Says),
    /// The content, and then the server hangs up.
    Cut(Says),
    /// The content, and then silence.
    Stalled(Says),
    Events(Vec<Value>),
    Failure {
        status: u16,
        error: Value,
        retry_after: Option<&'static str>,
    },
}

impl From<Says> for Response {
    fn from(says: Says) -> Self {
        Self::Whole(says)
    }
}

impl Response {
    pub fn failure(status: u16, message: &str) -> Self {
        Self::Failure { status, error: json!({ "message": message }), retry_after: Some("0") }
    }
}

#[derive(Default)]
pub struct Script {
    responses: VecDeque<Response>,
    /// What a GET is answered with, by path.
    pub pages: HashMap<String, Value>,
    pub requests: Vec<Value>,
    /// Those for a summary are kept apart, and answered with `summary`, or else with "The gist."
    pub summary_requests: Vec<String>,
    pub summary: Option<Response>,
    pub latest_path: String,
    pub latest_headers: HeaderMap,
}

pub struct StandIn {
    pub address: String,
    pub script: Arc<Mutex<Script>>,
    server: AbortOnDropHandle<io::Result<()>>,
}

impl StandIn {
    pub async fn start(provider: Provider) -> Self {
        let script = Arc::new(Mutex::new(Script::default()));
        let shared = script.clone();
        let handler = move |uri: Uri, headers: HeaderMap, body: String| async move {
            let mut script = shared.lock();
            script.latest_path = uri.path().into();
            script.latest_headers = headers;
            let provider = if uri.path() == "/api/chat" { Provider::Ollama } else { provider };
            let is_chat = ["messages", "responses", "completions", "chat"].iter().any(|end| uri.path().ends_with(end));
            match script.pages.get(uri.path()) {
                Some(page) => http::Response::new(page.to_string().into()),
                None if !is_chat => respond(Response::failure(404, "No such page"), provider),
                None if body.contains("<transcript>") => {
                    script.summary_requests.push(body);
                    respond(script.summary.clone().unwrap_or(Says::text("The gist.").into()), provider)
                }
                None => {
                    script.requests.push(serde_json::from_str(&body).unwrap());
                    respond(script.responses.pop_front().unwrap_or(Response::failure(418, "Unexpected")), provider)
                }
            }
        };
        Self { script, ..Self::serving(axum::Router::new().fallback(handler)).await }
    }

    pub async fn serving(router: axum::Router) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let server = AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, router).into_future()));
        Self { address, script: Arc::default(), server }
    }

    pub async fn stop(&mut self) {
        self.server.abort();
        (&mut self.server).await.unwrap_err();
    }

    pub fn then(&self, response: impl Into<Response>) -> &Self {
        self.script.lock().responses.push_back(response.into());
        self
    }

    pub fn page(&self, path: &str, page: Value) {
        self.script.lock().pages.insert(path.into(), page);
    }

    pub fn requests(&self) -> Vec<Value> {
        self.script.lock().requests.clone()
    }

    pub fn last_request(&self) -> Value {
        self.requests().pop().unwrap()
    }

    /// The tool results in the latest request, in the chat completions format.
    pub fn results(&self) -> Vec<String> {
        let request = self.last_request();
        let results = request["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool");
        results.map(|message| message["content"].as_str().unwrap().into()).collect()
    }
}

fn respond(response: Response, provider: Provider) -> http::Response<Body> {
    let stalls = matches!(response, Response::Stalled(_));
    let events = match response {
        Response::Whole(says) => {
            let events = says.events(provider);
            [events.content, events.end].concat()
        }
        Response::Cut(says) | Response::Stalled(says) => says.events(provider).content,
        Response::Events(events) => events,
        Response::Failure { status, error, retry_after } => {
            let response = http::Response::builder().status(status);
            let response =
                retry_after.into_iter().fold(response, |response, wait| response.header("retry-after", wait));
            return response.body(json!({ "error": error }).to_string().into()).unwrap();
        }
    };
    let frames = events.into_iter().map(move |event| match (event.as_str(), event["type"].as_str()) {
        _ if provider == Provider::Ollama => format!("{event}\n"),
        (Some(text), _) => format!("data: {text}\n\n"),
        (_, Some(kind)) => format!("event: {kind}\ndata: {event}\n\n"),
        _ => format!("data: {event}\n\n"),
    });
    let frames = stream::iter(frames).chain(stream::pending().take(stalls.into())).map(io::Result::Ok);
    http::Response::builder().header("content-type", "text/event-stream").body(Body::from_stream(frames)).unwrap()
}
