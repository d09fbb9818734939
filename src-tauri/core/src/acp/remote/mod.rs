//! An agent at a URL, reached over WebSocket or Streamable HTTP.

pub(super) mod address;
mod events;
mod failure;
pub(super) mod gateway;
mod http;
mod limits;
pub(super) mod relay;
mod websocket;

use std::sync::Arc;

use futures::{FutureExt, SinkExt, StreamExt};
use reqwest::cookie::Jar;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use tokio::sync::mpsc;
use url::Url;

use self::address::endpoint;
use self::limits::{FRAMES_AHEAD, TIME_TO_CLOSE, TIME_TO_CONNECT};
use self::relay::Near;
use super::error::{Cause, Ended};
use super::frames::classify;
use super::link::Transport;
use crate::agents::{Remote, is_loopback};

/// Returns at once. Messages wait until the link is up, and a failure to connect ends the transport.
pub(super) fn dial(remote: &Remote, cookies: Arc<Jar>) -> Result<Transport<Ended>, String> {
    let url = endpoint(&remote.url)?;
    let client = client(&url, remote, cookies)?;
    let (send, to_send) = futures::channel::mpsc::channel(0);
    let (deliver, mut delivered) = mpsc::channel(FRAMES_AHEAD);
    let has_token = remote.token.is_some();
    let running = tokio::spawn(async move {
        let deliver = Arc::new(deliver);
        let incoming = futures::sink::unfold(deliver.clone(), async |deliver, text| {
            deliver.send(classify(text)).await.map(|()| deliver).map_err(std::io::Error::other)
        });
        let near = Near { messages: to_send.boxed(), deliver: Box::pin(incoming) };
        let talk = match url.scheme() {
            "ws" | "wss" => websocket::talk(client, &url, near).boxed(),
            _ => http::talk(client, &url, near).boxed(),
        };
        let given_up = deliver.closed().then(|()| tokio::time::sleep(TIME_TO_CLOSE));
        tokio::select! {
            failure = talk => failure.explain(&url, has_token),
            () = given_up => Ended { how: "was disconnected".into(), cause: Cause::Ended },
        }
    });
    // What is sent to a link that has ended is dropped, so that what came before its end is still read.
    let outgoing = futures::sink::unfold(send, async |mut send, line: String| {
        send.send(line).await.ok();
        Ok(send)
    });
    Ok(Transport {
        process: None,
        outgoing: Box::pin(outgoing),
        incoming: futures::stream::poll_fn(move |context| delivered.poll_recv(context)).map(Ok).boxed(),
        ended: running.map(|ended| ended.unwrap_or_else(|error| format!("was lost: {error}").into())).boxed(),
    })
}

fn client(url: &Url, remote: &Remote, cookies: Arc<Jar>) -> Result<reqwest::Client, String> {
    let mut headers = HeaderMap::new();
    if let Some(token) = &remote.token {
        let mut value = HeaderValue::try_from(format!("Bearer {}", token.trim()))
            .map_err(|_| "its token holds a line break or another character that a header cannot")?;
        value.set_sensitive(true);
        headers.insert(AUTHORIZATION, value);
    }
    let unusable = |error| format!("secure connections cannot be set up ({})", failure::innermost(&error));
    // A redirect could lead the token and the conversation to a place that the user never named.
    let mut client = remote
        .network
        .client(is_loopback(url))
        .map_err(unusable)?
        .default_headers(headers)
        .user_agent(concat!("tiller/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .cookie_provider(cookies)
        .connect_timeout(TIME_TO_CONNECT);
    if url.scheme().starts_with("ws") {
        client = client.http1_only();
    }
    client.build().map_err(unusable)
}
