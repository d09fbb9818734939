//! A browser's WebSocket as lines. A phone that sleeps or changes its network leaves without a word, so silence ends it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures::stream::BoxStream;
use futures::{SinkExt, StreamExt};
use tokio_util::sync::CancellationToken;

use crate::server::session::Lines;

/// The page calls every 15 seconds, or every minute from a tab that is hidden.
const LONGEST_SILENCE: Duration = Duration::from_secs(150);

pub(super) fn split(socket: WebSocket, cut_off: CancellationToken) -> (BoxStream<'static, io::Result<String>>, Lines) {
    let (lines, messages) = socket.split();
    let calls = futures::stream::unfold((messages, cut_off), async |(mut messages, cut_off)| {
        loop {
            match tokio::time::timeout(LONGEST_SILENCE, messages.next()).await {
                Ok(Some(Ok(Message::Text(text)))) => return Some((Ok(text.as_str().into()), (messages, cut_off))),
                Ok(Some(Ok(Message::Ping(_) | Message::Pong(_) | Message::Binary(_)))) => {}
                _ => {
                    cut_off.cancel();
                    return None;
                }
            }
        }
    });
    let lines =
        lines.sink_map_err(io::Error::other).with(|line: Arc<str>| std::future::ready(Ok(Message::text(&*line))));
    (calls.boxed(), Box::pin(lines))
}
