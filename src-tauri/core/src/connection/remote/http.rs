//! ACP over Streamable HTTP: POST to send, and one event stream for the connection and for each session.
//! The SDK's client does not name the session when it answers a request, which the TypeScript server refuses. Nor does
//! it bound what it reads.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::StreamExt;
use parking_lot::Mutex;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::events::Events;
use super::failure::Failure;
use super::relay::{Far, Near, Signal, relay};
use crate::connection::frames::{Frame, MAX_FRAME_BYTES, classify};
use crate::json::Lenient;

const CONNECTION_ID: &str = "acp-connection-id";
const SESSION_ID: &str = "acp-session-id";
const JSON: &str = "application/json";
/// A server accepts a POST at once, and answers on a stream.
const TIME_TO_POST: Duration = Duration::from_secs(120);

struct Link {
    client: Client,
    url: Url,
    id: OnceLock<HeaderValue>,
    /// By session. `None` is the connection's own.
    streams: Mutex<HashMap<Option<String>, Stream>>,
    /// The session of each open request from the agent, by its id as JSON.
    asked_in: Mutex<HashMap<String, String>>,
    news: mpsc::Sender<Result<Signal, Failure>>,
    ended: CancellationToken,
}

#[derive(Default)]
struct Stream {
    opened: CancellationToken,
    /// A server may end the stream of a session that was closed.
    may_end: bool,
    is_wanted: bool,
}

#[derive(Deserialize)]
struct Envelope {
    id: Option<Value>,
    method: Option<String>,
}

pub(super) async fn talk(client: Client, url: &Url, near: Near) -> Failure {
    let ((news, mut newsfeed), ended) = (mpsc::channel(super::FRAMES_AHEAD), CancellationToken::new());
    let end_streams = ended.clone().drop_guard();
    let (id, streams, asked_in) = Default::default();
    let link = Arc::new(Link { client, url: url.clone(), id, streams, asked_in, news, ended });
    let failure = Arc::new(Mutex::new(None));
    let note_failure = failure.clone();
    let signals = futures::stream::poll_fn(move |context| newsfeed.poll_recv(context)).map(move |news| {
        news.map_err(|failure| {
            *note_failure.lock() = Some(failure);
            io::Error::other("the link was cut")
        })
    });
    let send = futures::sink::unfold(link.clone(), async |link, signal| {
        if let Signal::Message(message) = signal
            && let Err(failure) = link.send(message).await
        {
            link.news.send(Err(failure)).await.ok();
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        Ok(link)
    });
    let stop = relay(near, Far { signals: signals.boxed(), send: Box::pin(send), has_pulse: false }).await;
    drop(end_streams);
    if link.id.get().is_some() {
        // A server that this does not reach must notice by itself.
        link.request(Method::DELETE, None).timeout(super::TIME_TO_CLOSE).send().await.ok();
    }
    match failure.lock().take() {
        Some(failure @ (Failure::TooLarge | Failure::Status(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN))) => {
            failure
        }
        Some(failure) if !stop.had_heard => failure,
        Some(Failure::Status(status)) => Failure::Lost(format!("the server answered HTTP {status}")),
        _ => stop.into(),
    }
}

impl Link {
    fn request(&self, method: Method, session: Option<&str>) -> RequestBuilder {
        let mut request = self.client.request(method, self.url.clone());
        if let Some(id) = self.id.get() {
            request = request.header(CONNECTION_ID, id);
        }
        if let Some(session) = session {
            request = request.header(SESSION_ID, session);
        }
        request
    }

    fn post(&self, session: Option<&str>, text: String) -> RequestBuilder {
        self.request(Method::POST, session).header(CONTENT_TYPE, JSON).header(ACCEPT, JSON).body(text)
    }

    async fn deliver(&self, signal: Signal) {
        // Once nobody listens, the link is ending.
        self.news.send(Ok(signal)).await.ok();
    }

    async fn send(self: &Arc<Self>, text: String) -> Result<(), Failure> {
        if self.id.get().is_none() {
            return self.initialize(text).await;
        }
        let message: Value = text.parse().unwrap_or_default();
        let method = message.str_at("method");
        let session = match method {
            Some(_) => message["params"].string_at("sessionId"),
            None => self.asked_in.lock().remove(&message["id"].to_string()),
        };
        if method.is_some() && session.is_some() {
            let is_goodbye = matches!(method, Some("session/close" | "session/delete"));
            self.listen(session.clone(), is_goodbye).cancelled().await;
        }
        let response = self.post(session.as_deref(), text).timeout(TIME_TO_POST).send().await;
        match (response.map_err(Failure::Request)?.status(), message.get("id").filter(|_| method.is_some())) {
            (status, _) if status.is_success() => {}
            (status @ (StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE), Some(id)) => {
                let error =
                    json!({ "code": -32600, "message": format!("The server refused the request with HTTP {status}.") });
                self.deliver(Signal::Message(json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string())).await;
            }
            (status, _) => return Err(Failure::Status(status)),
        }
        Ok(())
    }

    /// The one request that is answered in the response to its POST.
    async fn initialize(self: &Arc<Self>, text: String) -> Result<(), Failure> {
        let mut response = accepted(self.post(None, text)).await?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(Failure::Request)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_FRAME_BYTES {
                return Err(Failure::TooLarge);
            }
        }
        let Frame::Message(answer) = classify(String::from_utf8_lossy(&body).into()) else {
            return Err(Failure::NotAcp);
        };
        match response.headers().get(CONNECTION_ID) {
            Some(id) => {
                self.id.get_or_init(|| id.clone());
                self.listen(None, false).cancelled().await;
            }
            None if answer.parse::<Value>().is_ok_and(|answer| answer.get("error").is_some()) => {}
            None => return Err(Failure::NotAcp),
        }
        self.deliver(Signal::Message(answer)).await;
        Ok(())
    }

    /// Opens the stream unless it is open. The token fires once it is.
    fn listen(self: &Arc<Self>, session: Option<String>, is_goodbye: bool) -> CancellationToken {
        let mut streams = self.streams.lock();
        let stream = streams.entry(session.clone()).or_insert_with(|| {
            let (link, stream) = (self.clone(), Stream::default());
            let opened = stream.opened.clone();
            tokio::spawn(self.ended.clone().run_until_cancelled_owned(async move {
                if let Err(failure) = link.follow(session, opened).await {
                    link.news.send(Err(failure)).await.ok();
                }
            }));
            stream
        });
        (stream.may_end, stream.is_wanted) = (stream.may_end || is_goodbye, !is_goodbye);
        stream.opened.clone()
    }

    async fn follow(self: &Arc<Self>, session: Option<String>, opened: CancellationToken) -> Result<(), Failure> {
        loop {
            let request = self.request(Method::GET, session.as_deref()).header(ACCEPT, "text/event-stream");
            let (mut response, mut events) = (accepted(request).await?, Events::new(MAX_FRAME_BYTES));
            opened.cancel();
            while let Some(chunk) = response.chunk().await.map_err(Failure::Request)? {
                self.deliver(Signal::Pulse).await;
                for message in events.push(&chunk).ok_or(Failure::TooLarge)? {
                    self.note(&message, session.as_deref());
                    self.deliver(Signal::Message(message)).await;
                }
            }
            let mut streams = self.streams.lock();
            match streams.get_mut(&session).filter(|stream| stream.may_end) {
                // The session was restored while it was still closing.
                Some(stream) if stream.is_wanted => stream.may_end = false,
                Some(_) => {
                    streams.remove(&session);
                    return Ok(());
                }
                None => return Err(Failure::Unanswered("the server closed the connection".into())),
            }
        }
    }

    /// Learns of a request that must be answered in its session, or of a new session.
    fn note(self: &Arc<Self>, message: &str, session: Option<&str>) {
        let Ok(Envelope { id: Some(id), method }) = serde_json::from_str(message) else { return };
        match (method, session) {
            (Some(_), Some(session)) => drop(self.asked_in.lock().insert(id.to_string(), session.into())),
            (Some(_), None) => {}
            (None, _) => {
                if let Some(new) =
                    message.parse::<Value>().ok().and_then(|answer| answer["result"].string_at("sessionId"))
                {
                    self.listen(Some(new), false);
                }
            }
        }
    }
}

async fn accepted(request: RequestBuilder) -> Result<Response, Failure> {
    let response = request.send().await.map_err(Failure::Request)?;
    if response.status().is_success() { Ok(response) } else { Err(Failure::Status(response.status())) }
}
