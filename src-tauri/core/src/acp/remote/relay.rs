//! Carries messages between this machine and a network peer, and notices when the peer is gone without a word.
//! Both ends of a link use it.

use std::io;
use std::pin::Pin;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{Sink, SinkExt, StreamExt};
use serde_json::{Value, json};

use super::limits::TIME_TO_CLOSE;
use crate::model::Lenient;

/// Any answer proves the link, "method not found" included.
const PING: &str = "_tiller/ping";
const PING_ID: &str = "tiller-ping-";
const PING_BYTES: usize = 1024;
const SILENT_INTERVALS: u32 = 3;

static INTERVAL: LazyLock<Duration> = LazyLock::new(|| {
    let seconds = std::env::var("TILLER_KEEP_ALIVE").ok().and_then(|seconds| seconds.trim().parse::<u16>().ok());
    Duration::from_secs(seconds.filter(|seconds| *seconds > 0).unwrap_or(15).into())
});

pub type BoxSink<T> = Pin<Box<dyn Sink<T, Error = io::Error> + Send>>;

pub struct Near {
    pub messages: BoxStream<'static, String>,
    pub deliver: BoxSink<String>,
}

pub struct Far {
    pub signals: BoxStream<'static, io::Result<Signal>>,
    pub send: BoxSink<Signal>,
    /// The transport has pings of its own.
    pub has_pulse: bool,
}

pub enum Signal {
    Message(String),
    Pulse,
}

pub struct Stop {
    pub why: String,
    /// A message had come from the peer.
    pub had_heard: bool,
}

/// Runs until either side ends.
pub async fn relay(Near { mut messages, mut deliver }: Near, Far { mut signals, mut send, has_pulse }: Far) -> Stop {
    let has_spoken = AtomicBool::new(false);
    let has_heard = AtomicBool::new(false);
    let (interject, mut interjections) = tokio::sync::mpsc::channel(16);
    let speak = async {
        loop {
            let signal = tokio::select! {
                Some(signal) = interjections.recv() => signal,
                message = messages.next() => match message {
                    Some(message) => {
                        has_spoken.store(true, Relaxed);
                        Signal::Message(message)
                    }
                    None => break,
                },
            };
            if send.send(signal).await.is_err() {
                // What the peer sent before it went is still to be read, and that side will tell why.
                return std::future::pending().await;
            }
        }
        tokio::time::timeout(TIME_TO_CLOSE, send.close()).await.ok();
        "this side closed it".to_owned()
    };
    let listen = async {
        let mut silent = 0;
        let mut pings = 0_u64;
        loop {
            let text = match tokio::time::timeout(*INTERVAL, signals.next()).await {
                Ok(Some(Ok(signal))) => {
                    silent = 0;
                    let Signal::Message(text) = signal else { continue };
                    text
                }
                Ok(Some(Err(error))) => return error.to_string(),
                Ok(None) => return "the other side closed it".into(),
                Err(_) => {
                    // No request may come between `initialize` and its answer, which may take any time.
                    let is_greeting = has_spoken.load(Relaxed) != has_heard.load(Relaxed);
                    silent += u32::from(has_pulse || !is_greeting);
                    if silent == SILENT_INTERVALS {
                        return format!("nothing came for {} s", (*INTERVAL * SILENT_INTERVALS).as_secs());
                    }
                    interject.try_send(Signal::Pulse).ok();
                    if has_spoken.load(Relaxed) && has_heard.load(Relaxed) {
                        pings += 1;
                        let ping = json!({ "jsonrpc": "2.0", "id": format!("{PING_ID}{pings}"), "method": PING, "params": {} });
                        interject.try_send(Signal::Message(ping.to_string())).ok();
                    }
                    continue;
                }
            };
            if let Some(ping) = as_ping(&text) {
                if ping.get("method").is_some() {
                    let answer = json!({ "jsonrpc": "2.0", "id": ping["id"], "result": {} });
                    interject.try_send(Signal::Message(answer.to_string())).ok();
                }
                continue;
            }
            has_heard.store(true, Relaxed);
            if deliver.send(text).await.is_err() {
                // The near side's last messages are still to be sent.
                return std::future::pending().await;
            }
        }
    };
    let why = tokio::select! {
        why = speak => why,
        why = listen => why,
    };
    Stop { why, had_heard: has_heard.into_inner() }
}

/// A ping, or the answer to one.
fn as_ping(text: &str) -> Option<Value> {
    let message: Value = (text.len() < PING_BYTES && text.contains(PING_ID)).then(|| text.parse().ok())??;
    message.str_at("id")?.starts_with(PING_ID).then_some(message)
}
