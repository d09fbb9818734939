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
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::events::Events;
use super::failure::Failure;
use super::limits::{FRAMES_AHEAD, TIME_TO_CLOSE};
use super::relay::{Far, Near, Signal, relay};
use crate::acp::frames::{Frame, MAX_FRAME_BYTES, classify};
use crate::model::Lenient;

const CONNECTION_ID: &str = "acp-connection-id";
const SESSION_ID: &str = "acp-session-id";
const JSON: &str = "application/json";
/// A server accepts a POST at once, and answers on a stream.
const TIME_TO_POST: Duration = Duration::from_secs(120);
const TIME_TO_CLOSE_SESSION: Duration = Duration::from_secs(5);
const CONFLICT_PAUSE: Duration = Duration::from_millis(50);

struct Link {
    client: Client,
    url: Url,
    id: OnceLock<HeaderValue>,
    /// By session. `None` is the connection's own.
    streams: Mutex<HashMap<Option<String>, Stream>>,
    /// The session of each open request from the agent, by its id as JSON.
    asked_in: Mutex<HashMap<String, String>>,
    arrived: mpsc::Sender<Result<Signal, Failure>>,
    ended: CancellationToken,
}

/// Dropping it ends the stream.
struct Stream {
    opened: CancellationToken,
    /// Fires when the session is asked to close, after which a server may end its stream.
    closing: CancellationToken,
    /// The id, as JSON, of the request that closes or restores the session.
    decided_by: Option<String>,
    end: DropGuard,
}

#[derive(Deserialize)]
struct Envelope {
    id: Option<Value>,
    method: Option<String>,
    error: Option<IgnoredAny>,
}

pub(super) async fn talk(client: Client, url: &Url, near: Near) -> Failure {
    let (arrived, mut arrivals) = mpsc::channel(FRAMES_AHEAD);
    let ended = CancellationToken::new();
    let end_streams = ended.clone().drop_guard();
    let link = Arc::new(Link {
        client,
        url: url.clone(),
        id: OnceLock::new(),
        streams: Mutex::default(),
        asked_in: Mutex::default(),
        arrived,
        ended,
    });
    let failure = Arc::new(Mutex::new(None));
    let note_failure = failure.clone();
    let signals = futures::stream::poll_fn(move |context| arrivals.poll_recv(context)).map(move |signal| {
        signal.map_err(|failure| {
            *note_failure.lock() = Some(failure);
            io::Error::other("the link was cut")
        })
    });
    let send = futures::sink::unfold(link.clone(), async |link, signal| {
        if let Signal::Message(message) = signal
            && let Err(failure) = link.send(message).await
        {
            link.arrived.send(Err(failure)).await.ok();
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        Ok(link)
    });
    let stop = relay(near, Far { signals: signals.boxed(), send: Box::pin(send), has_pulse: false }).await;
    drop(end_streams);
    if link.id.get().is_some() {
        // A failure is ignored, since the link is over either way.
        link.request(Method::DELETE, None).timeout(TIME_TO_CLOSE).send().await.ok();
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
        // Sending fails only when the link is already ending.
        self.arrived.send(Ok(signal)).await.ok();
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
        let refusal = |why: &str| {
            json!({ "jsonrpc": "2.0", "id": message["id"], "error": { "code": -32600, "message": why } }).to_string()
        };
        if let (Some(method), Some(session)) = (method, &session) {
            if !self.outwait_close(session).await {
                if message.get("id").is_some() {
                    self.receive(refusal("The agent is still closing this session."), None).await;
                }
                return Ok(());
            }
            self.prepare_stream(session, method, &message["id"]).await;
        }
        let post = async |text| match self.post(session.as_deref(), text).timeout(TIME_TO_POST).send().await {
            Ok(response) => Ok(response.status()),
            Err(error) => Err(Failure::Request(error)),
        };
        let status = match post(text).await? {
            status @ (StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE) if message.get("id").is_some() => {
                let refusal = refusal(&format!("The server refused the message with HTTP {status}."));
                // It goes to whichever side waits for the message, or for its answer.
                if method.is_some() {
                    self.receive(refusal, None).await;
                    return Ok(());
                }
                post(refusal).await?
            }
            status => status,
        };
        if status.is_success() { Ok(()) } else { Err(Failure::Status(status)) }
    }

    /// Once a session has closed, some servers leave its stream open but silent. So a restore waits, and gets a new one.
    async fn outwait_close(&self, session: &str) -> bool {
        let end_if_closing = |stream: &Stream| stream.closing.is_cancelled().then(|| stream.end.token().clone());
        let Some(end) = self.streams.lock().get(&Some(session.into())).and_then(end_if_closing) else { return true };
        tokio::time::timeout(TIME_TO_CLOSE_SESSION, end.cancelled()).await.is_ok()
    }

    async fn prepare_stream(self: &Arc<Self>, session: &str, method: &str, request_id: &Value) {
        let session = Some(session.to_owned());
        self.listen(session.clone()).cancelled().await;
        let closes = matches!(method, "session/close" | "session/delete");
        if let Some(stream) = self.streams.lock().get_mut(&session)
            && (closes || matches!(method, "session/load" | "session/resume"))
        {
            stream.decided_by = Some(request_id.to_string());
            if closes {
                stream.closing.cancel();
            }
        }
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
                self.listen(None).cancelled().await;
            }
            None if answer.parse::<Value>().is_ok_and(|answer| answer.get("error").is_some()) => {}
            None => return Err(Failure::NotAcp),
        }
        self.deliver(Signal::Message(answer)).await;
        Ok(())
    }

    /// Opens the stream unless it is open. The token fires once it is.
    fn listen(self: &Arc<Self>, session: Option<String>) -> CancellationToken {
        let mut streams = self.streams.lock();
        let stream = streams.entry(session.clone()).or_insert_with(|| {
            let link = self.clone();
            let end = self.ended.child_token();
            let (opened, closing) = Default::default();
            let stream = Stream { opened, closing, decided_by: None, end: end.clone().drop_guard() };
            let opened = stream.opened.clone();
            let closing = stream.closing.clone();
            tokio::spawn(end.run_until_cancelled_owned(async move {
                let failure = match link.follow(session.as_deref(), opened).await {
                    Ok(()) if closing.is_cancelled() => return,
                    Ok(()) => Failure::Unanswered("the server closed the connection".into()),
                    Err(failure) => failure,
                };
                link.arrived.send(Err(failure)).await.ok();
            }));
            stream
        });
        stream.opened.clone()
    }

    async fn follow(self: &Arc<Self>, session: Option<&str>, opened: CancellationToken) -> Result<(), Failure> {
        let mut response = self.open_stream(session).await?;
        let mut events = Events::new(MAX_FRAME_BYTES);
        opened.cancel();
        while let Some(chunk) = response.chunk().await.map_err(Failure::Request)? {
            self.deliver(Signal::Pulse).await;
            for message in events.push(&chunk).ok_or(Failure::TooLarge)? {
                self.receive(message, session).await;
            }
        }
        Ok(())
    }

    /// A server answers 409 until it has noticed that we ended the session's earlier stream.
    async fn open_stream(&self, session: Option<&str>) -> Result<Response, Failure> {
        let give_up = Instant::now() + TIME_TO_CLOSE_SESSION;
        loop {
            match accepted(self.request(Method::GET, session).header(ACCEPT, "text/event-stream")).await {
                Err(Failure::Status(StatusCode::CONFLICT)) if Instant::now() < give_up => sleep(CONFLICT_PAUSE).await,
                outcome => return outcome,
            }
        }
    }

    async fn receive(self: &Arc<Self>, message: String, session: Option<&str>) {
        // It may be the stream that we are reading, so it ends only after the delivery.
        let _finished = self.note(&message, session);
        self.deliver(Signal::Message(message)).await;
    }

    /// Learns of a request that must be answered in its session, or of a new session. Gives up the stream of one that
    /// was closed or could not be restored, since a server allows only a few of those.
    fn note(self: &Arc<Self>, message: &str, session: Option<&str>) -> Option<Stream> {
        let Ok(Envelope { id: Some(id), method, error }) = serde_json::from_str(message) else { return None };
        let id = id.to_string();
        if method.is_some() {
            self.asked_in.lock().extend(session.map(|session| (id, session.into())));
            return None;
        }
        if let Some(new) = message.parse::<Value>().ok().and_then(|answer| answer["result"].string_at("sessionId")) {
            self.listen(Some(new));
        }
        let is_over = |stream: &Stream| {
            stream.decided_by.as_ref() == Some(&id) && (error.is_some() || stream.closing.is_cancelled())
        };
        self.streams.lock().extract_if(|_, stream| is_over(stream)).next().map(|(_, stream)| stream)
    }
}

async fn accepted(request: RequestBuilder) -> Result<Response, Failure> {
    let response = request.send().await.map_err(Failure::Request)?;
    if response.status().is_success() { Ok(response) } else { Err(Failure::Status(response.status())) }
}
