//! ACP over WebSocket. The SDK's client fails when a subprotocol is echoed, tungstenite's when it is not, and neither
//! sends pings. So reqwest makes the handshake, which also gives both transports the same trust and proxies.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use futures::{SinkExt, StreamExt};
use reqwest::header::{
    CONNECTION, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_PROTOCOL, SEC_WEBSOCKET_VERSION, UPGRADE,
};
use reqwest::{Client, StatusCode, Upgraded};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};
use url::Url;

use super::failure::Failure;
use super::limits::TIME_TO_CONNECT;
use super::relay::{Far, Near, Signal, relay};
use crate::acp::frames::MAX_FRAME_BYTES;
use crate::model::first_line;

const SUBPROTOCOL: &str = "acp.v1";

pub(super) async fn talk(client: Client, url: &Url, near: Near) -> Failure {
    let (send, signals) = match open(client, url).await {
        Ok(socket) => socket.split(),
        Err(failure) => return failure,
    };
    let send = send.sink_map_err(io::Error::other).with(|signal| {
        std::future::ready(Ok(match signal {
            Signal::Message(text) => Message::text(text),
            Signal::Pulse => Message::Ping(Default::default()),
        }))
    });
    let was_too_large = Arc::new(AtomicBool::new(false));
    let note_too_large = was_too_large.clone();
    let signals = signals.map(move |message| {
        note_too_large.store(matches!(message, Err(Error::Capacity(_))), Relaxed);
        signal(message).map_err(io::Error::other)
    });
    let stop = relay(near, Far { signals: signals.boxed(), send: Box::pin(send), has_pulse: true }).await;
    if was_too_large.load(Relaxed) { Failure::TooLarge } else { stop.into() }
}

fn signal(message: Result<Message, Error>) -> Result<Signal, String> {
    match message {
        Ok(Message::Text(text)) => Ok(Signal::Message(text.as_str().into())),
        Ok(Message::Binary(bytes)) => Ok(Signal::Message(String::from_utf8_lossy(&bytes).into())),
        Ok(Message::Close(Some(close))) if !close.reason.is_empty() => {
            Err(format!("the other side closed it ({})", first_line(&close.reason, 200)))
        }
        Ok(Message::Close(_)) => Err("the other side closed it".into()),
        Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_)) => Ok(Signal::Pulse),
        Err(Error::Io(_) | Error::Protocol(_)) => Err("the link was cut".into()),
        Err(error) => Err(error.to_string()),
    }
}

async fn open(client: Client, url: &Url) -> Result<WebSocketStream<Upgraded>, Failure> {
    let key = generate_key();
    let request = client
        .get(url.as_str().replacen("ws", "http", 1))
        .header(CONNECTION, "Upgrade")
        .header(UPGRADE, "websocket")
        .header(SEC_WEBSOCKET_VERSION, "13")
        .header(SEC_WEBSOCKET_KEY, &key)
        .header(SEC_WEBSOCKET_PROTOCOL, SUBPROTOCOL)
        .timeout(TIME_TO_CONNECT);
    let response = request.send().await.map_err(Failure::Request)?;
    let proof = derive_accept_key(key.as_bytes());
    match response.status() {
        StatusCode::SWITCHING_PROTOCOLS
            if response.headers().get(SEC_WEBSOCKET_ACCEPT).is_some_and(|it| *it == proof) => {}
        status if status.is_success() || status.is_informational() => return Err(Failure::NotAcp),
        status => return Err(Failure::Status(status)),
    }
    let limits =
        WebSocketConfig::default().max_frame_size(Some(MAX_FRAME_BYTES)).max_message_size(Some(MAX_FRAME_BYTES));
    let stream = response.upgrade().await.map_err(Failure::Request)?;
    Ok(WebSocketStream::from_raw_socket(stream, Role::Client, Some(limits)).await)
}
