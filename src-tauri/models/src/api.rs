//! Requests to a provider, and their answers, bounded in size and time.

use std::io::{self, Cursor};
use std::time::Duration;

use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt, TryStreamExt};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, Url};
use serde_json::Value;
use sse_stream::SseStream;
use tokio::time::timeout;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use crate::fault::Fault;
use crate::{Endpoint, Error, Provider};

/// A local model can take minutes to load or to read a prompt, and a reasoning model minutes to think.
pub(crate) const SILENCE_LIMIT: Duration = Duration::from_secs(600);
const LOOKUP_LIMIT: Duration = Duration::from_secs(5);
const PAGE_BYTES: usize = 16_000_000;
const STREAM_BYTES: usize = 128_000_000;

/// The event that ends a chat completion. It is the only one that is not JSON.
pub(crate) const DONE: &str = "[DONE]";

pub(crate) type Events = BoxStream<'static, Result<Value, Fault>>;

pub(crate) struct Api {
    root: Url,
    http: reqwest::Client,
    headers: HeaderMap,
}

impl Api {
    pub fn new(endpoint: &Endpoint) -> Result<Self, Error> {
        let secret = |text: &str| {
            let mut value = HeaderValue::from_str(text).map_err(|_| Error::UnusableKey(endpoint.provider))?;
            value.set_sensitive(true);
            Ok::<_, Error>(value)
        };
        let mut headers = HeaderMap::new();
        match (endpoint.provider, endpoint.key()?) {
            (Provider::Anthropic, Some(key)) => {
                headers.insert("x-api-key", secret(key)?);
                headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
            }
            (_, Some(key)) => {
                headers.insert("authorization", secret(&format!("Bearer {key}"))?);
            }
            (_, None) => {}
        }
        if let Some(workspace) = &endpoint.workspace {
            headers.insert("anthropic-workspace-id", workspace.trim().parse().map_err(|_| Error::UnusableWorkspace)?);
        }
        Ok(Self { root: endpoint.api_root()?, http: endpoint.http_client()?, headers })
    }

    /// `route` starts at the address's `/v1/`.
    pub fn request(&self, method: Method, route: &str) -> Result<RequestBuilder, Fault> {
        let url = self.root.join(route).ok().filter(|url| url.origin() == self.root.origin());
        Ok(self.http.request(method, url.ok_or_else(Fault::unintelligible)?).headers(self.headers.clone()))
    }

    pub async fn get(&self, route: &str) -> Result<Value, Fault> {
        page(self.request(Method::GET, route)?.timeout(LOOKUP_LIMIT)).await
    }

    pub async fn post(&self, route: &str, body: &Value, limit: Option<Duration>) -> Result<Value, Fault> {
        page(self.request(Method::POST, route)?.json(body).timeout(limit.unwrap_or(LOOKUP_LIMIT))).await
    }
}

pub(crate) async fn server_sent_events(request: RequestBuilder) -> Result<Events, Fault> {
    // Some servers hang up without the blank line that ends their last event.
    let end = stream::iter([Ok(Cursor::new(b"\n\n".to_vec()))]);
    let events = SseStream::from_bytes_stream(chunks(send(request).await?, STREAM_BYTES).chain(end));
    let texts = events.enumerate().map(|(index, event)| match event {
        Ok(event) => Ok(event.data.unwrap_or_default()),
        Err(sse_stream::Error::InvalidLine) if index == 0 => Err(Fault::unintelligible()),
        Err(error) => Err(Fault::broken(&error)),
    });
    Ok(parsed(texts))
}

pub(crate) async fn json_lines(request: RequestBuilder) -> Result<Events, Fault> {
    let body = StreamReader::new(chunks(send(request).await?, STREAM_BYTES));
    Ok(parsed(FramedRead::new(body, LinesCodec::new()).map_err(|error| Fault::broken(&error))))
}

fn parsed(texts: impl Stream<Item = Result<String, Fault>> + Send + 'static) -> Events {
    let parse = |text: String| match text.trim() {
        "" => Ok(None),
        DONE => Ok(Some(DONE.into())),
        // Half an event is what a stream cut at the wrong byte looks like.
        text => serde_json::from_str(text).map(Some).map_err(|_| Fault::cut()),
    };
    texts.try_filter_map(move |text| std::future::ready(parse(text))).boxed()
}

async fn send(request: RequestBuilder) -> Result<Response, Fault> {
    let response = timeout(SILENCE_LIMIT, request.send()).await.map_err(|_| Fault::broken(&silence()))?;
    let response = response.map_err(|error| Fault::unreachable(&error))?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let headers = response.headers().clone();
    // The status says enough where the rest cannot be read.
    let body = whole(response).await.unwrap_or_default();
    Err(Fault::from_response(status, &headers, &String::from_utf8_lossy(&body)))
}

async fn page(request: RequestBuilder) -> Result<Value, Fault> {
    let body = whole(send(request).await?).await.map_err(|error| Fault::broken(&error))?;
    serde_json::from_slice(&body).map_err(|_| Fault::unintelligible())
}

async fn whole(response: Response) -> io::Result<Vec<u8>> {
    chunks(response, PAGE_BYTES).map_ok(Cursor::into_inner).try_concat().await
}

fn chunks(response: Response, most: usize) -> BoxStream<'static, io::Result<Cursor<Vec<u8>>>> {
    let next = |(mut response, left): (Response, usize)| async move {
        let chunk = timeout(SILENCE_LIMIT, response.chunk()).await.map_err(|_| silence())?;
        let Some(chunk) = chunk.map_err(|error| io::Error::other(error.without_url()))? else { return Ok(None) };
        let left = left.checked_sub(chunk.len()).ok_or_else(|| io::Error::other("the answer is too large"))?;
        Ok(Some((Cursor::new(chunk.to_vec()), (response, left))))
    };
    stream::try_unfold((response, most), next).boxed()
}

fn silence() -> io::Error {
    io::Error::other("nothing came for 10 minutes")
}
