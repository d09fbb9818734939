//! Cursor's REST API, one request at a time.

use std::time::Duration;

use reqwest::header::{ACCEPT, RETRY_AFTER};
use reqwest::{Client, ClientBuilder, Method, RequestBuilder, Response, Url};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use crate::error::root_cause;
use crate::{Error, Result};

pub(crate) const MAX_ANSWER_BYTES: usize = 16 << 20;
const MAX_MESSAGE_CHARACTERS: usize = 300;
const TIME_TO_CONNECT: Duration = Duration::from_secs(10);
/// A stream has heartbeats, so one that is silent for this long has dropped.
const LONGEST_SILENCE: Duration = Duration::from_secs(90);
const TIME_TO_ANSWER: Duration = Duration::from_secs(20);

/// It has no `Debug`, since it holds the key.
#[derive(Clone)]
pub struct Api {
    client: Client,
    root: Url,
    key: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub id: String,
    pub display_name: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Run {
    pub id: String,
    pub status: Option<Status>,
    result: Option<String>,
    /// The stream's name for `result`.
    text: Option<String>,
    error: Value,
    git: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Status {
    Creating,
    Running,
    Finished,
    Cancelled,
    Expired,
    /// As in Cursor's SDK, an unknown state counts as this one.
    #[serde(other)]
    Error,
}

#[derive(Deserialize)]
#[serde(tag = "delivery", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Delivery {
    Steered,
    /// It came too late for the run, and gets one of its own.
    Queued {
        run_id: Option<String>,
    },
}

impl Run {
    pub fn cancelled() -> Self {
        Self { status: Some(Status::Cancelled), ..Self::default() }
    }

    pub fn has_ended(&self) -> bool {
        !matches!(self.status, None | Some(Status::Creating | Status::Running))
    }

    pub fn last_words(&self) -> &str {
        self.result.as_deref().or(self.text.as_deref()).unwrap_or_default()
    }

    pub fn failure(&self) -> Error {
        let words = self.error["message"].as_str().or(self.error.as_str());
        Error::RunFailed(words.map_or_else(|| "Cursor gave no reason.".into(), shortened))
    }

    /// An agent here has one repository, and so one branch.
    pub fn branch(&self) -> Option<Value> {
        let pushed = self.git["branches"].as_array()?.iter().find(|it| it["branch"].is_string())?;
        Some(json!({ "name": pushed["branch"], "pullRequest": pushed["prUrl"].as_str() }))
    }
}

impl Api {
    /// `client` brings the proxies and certificates.
    pub fn new(client: ClientBuilder, address: &str, key: &str) -> Result<Self> {
        let root = Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut root = root.ok_or(Error::Address)?;
        let path = root.path().trim_end_matches('/').trim_end_matches("/v1").to_owned();
        root.set_path(&format!("{path}/v1"));
        let key = key.trim();
        if key.is_empty() {
            return Err(Error::NoKey);
        }
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::UnusableKey);
        }
        let client = client.connect_timeout(TIME_TO_CONNECT).read_timeout(LONGEST_SILENCE);
        let client = client.redirect(reqwest::redirect::Policy::none()).build();
        Ok(Self { client: client.map_err(|error| Error::Http(root_cause(&error)))?, root, key: key.into() })
    }

    pub async fn models(&self) -> Result<Vec<Model>> {
        #[derive(Deserialize)]
        struct List {
            items: Vec<Model>,
        }
        Ok(self.get::<List>(&["models"]).await?.items)
    }

    /// `None` if there is no such agent.
    pub(crate) async fn latest_run(&self, agent: &str) -> Result<Option<String>> {
        match self.get::<Value>(&["agents", agent]).await {
            Ok(found) => match found["latestRunId"].as_str() {
                Some(run) => Ok(Some(run.into())),
                None => Err(Error::Unreadable("an agent has no run".into())),
            },
            Err(error) if error.has_status(404) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Makes an agent, or with `agent` gives that one a follow-up. Returns the run's id.
    pub(crate) async fn start_run(&self, agent: Option<&str>, body: &Value, key: &str) -> Result<String> {
        let path = agent.map_or_else(|| vec!["agents"], |agent| vec!["agents", agent, "runs"]);
        let request = self.request(Method::POST, &path).header("Idempotency-Key", key).json(body);
        let started: Value = self.answer(request).await?;
        started["run"]["id"].as_str().map(str::to_owned).ok_or_else(|| Error::Unreadable("it names no run".into()))
    }

    pub(crate) async fn run(&self, agent: &str, run: &str) -> Result<Run> {
        self.get(&["agents", agent, "runs", run]).await
    }

    pub(crate) async fn steer(&self, agent: &str, run: &str, prompt: Value) -> Result<Delivery> {
        let body = json!({ "prompt": prompt, "delivery": "steer", "runId": run });
        self.answer(self.request(Method::POST, &["agents", agent, "runs"]).json(&body).timeout(TIME_TO_ANSWER)).await
    }

    pub(crate) async fn cancel(&self, agent: &str, run: &str) -> Result<()> {
        let request = self.request(Method::POST, &["agents", agent, "runs", run, "cancel"]).timeout(TIME_TO_ANSWER);
        self.answer::<IgnoredAny>(request).await.map(drop)
    }

    pub(crate) async fn stream(&self, agent: &str, run: &str, after: Option<&str>) -> Result<Response> {
        let request = self.request(Method::GET, &["agents", agent, "runs", run, "stream"]);
        let request = after.into_iter().fold(request, |request, event| request.header("Last-Event-ID", event));
        self.send(request.header(ACCEPT, "text/event-stream")).await
    }

    async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.answer(self.request(Method::GET, path).timeout(TIME_TO_ANSWER)).await
    }

    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.root.clone();
        // An http address always has segments.
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.extend(path);
        }
        self.client.request(method, url).bearer_auth(&self.key)
    }

    async fn answer<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let body = body_of(self.send(request).await?).await?;
        serde_json::from_slice(if body.is_empty() { b"{}" } else { &body })
            .map_err(|error| Error::Unreadable(self.fit_to_show(&error.to_string())))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        if status == 401 {
            return Err(Error::KeyRefused);
        }
        let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        // A proxy's page says no more than its status does.
        let body: Value = serde_json::from_slice(&body_of(response).await?).unwrap_or_default();
        let error = body.get("error").filter(|error| error.is_object()).unwrap_or(&body);
        let message = error["message"].as_str().or(status.canonical_reason()).unwrap_or("no reason");
        Err(Error::Answered {
            status: status.as_u16(),
            code: error["code"].as_str().unwrap_or_default().into(),
            message: self.fit_to_show(message),
            retry_after: seconds.map(Duration::from_secs),
        })
    }

    fn fit_to_show(&self, text: &str) -> String {
        shortened(&text.replace(&self.key, "[the key]"))
    }
}

async fn body_of(mut response: Response) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(piece) = response.chunk().await? {
        body.extend_from_slice(&piece);
        if body.len() > MAX_ANSWER_BYTES {
            return Err(Error::Unreadable(format!("it is over {} MiB", MAX_ANSWER_BYTES >> 20)));
        }
    }
    Ok(body)
}

fn shortened(text: &str) -> String {
    text.trim().chars().take(MAX_MESSAGE_CHARACTERS).collect()
}

/// The pauses between tries, which grow.
#[derive(Default)]
pub(crate) struct Backoff {
    failures: u32,
}

impl Backoff {
    const FIRST: Duration = Duration::from_millis(250);
    const LONGEST: Duration = Duration::from_secs(15);
    const LONGEST_ASKED_FOR: Duration = Duration::from_secs(60);

    pub fn failures(&self) -> u32 {
        self.failures
    }

    pub async fn pause(&mut self, asked_for: Option<Duration>) {
        let own = (Self::FIRST * (1 << self.failures.min(8))).min(Self::LONGEST);
        self.failures += 1;
        tokio::time::sleep(own.max(asked_for.unwrap_or_default().min(Self::LONGEST_ASKED_FOR))).await;
    }
}

/// For a request that does no harm if it arrives twice.
pub(crate) async fn persist<T, Try: Future<Output = Result<T>>>(mut request: impl FnMut() -> Try) -> Result<T> {
    const RETRIES: u32 = 3;
    let mut backoff = Backoff::default();
    loop {
        match request().await {
            Err(error) if error.is_passing() && backoff.failures() < RETRIES => {
                backoff.pause(error.retry_after()).await
            }
            answer => return answer,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_works_with_or_without_its_version_and_an_id_stays_one_segment() {
        for address in ["http://localhost:1/api", " http://localhost:1/api/v1/ "] {
            let api = Api::new(Client::builder(), address, "key").unwrap();
            let request = api.request(Method::GET, &["agents", "a/../b?c"]).build().unwrap();
            assert_eq!(request.url().as_str(), "http://localhost:1/api/v1/agents/a%2F..%2Fb%3Fc");
        }
        assert!(matches!(Api::new(Client::builder(), "localhost:1", "key"), Err(Error::Address)));
        assert!(matches!(Api::new(Client::builder(), "http://localhost:1", "a\nb"), Err(Error::UnusableKey)));
    }
}
