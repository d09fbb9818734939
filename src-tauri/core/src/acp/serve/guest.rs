//! One client's agent, which lives as long as the client does.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use agent_client_protocol::{Agent, Channel, Client, ConnectTo, Error, TransportFrame};
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::{SinkExt, StreamExt};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::meter::Meter;
use crate::acp::frames::Frame;
use crate::acp::link::Transport;
use crate::acp::log::AgentLog;
use crate::acp::process;
use crate::acp::remote::relay::{Far, Near, Signal, relay};
use crate::agents::{Launch, Program};

/// The SDK's limit for a POST, which holds for a WebSocket too.
const MAX_MESSAGE_BYTES: usize = 16 << 20;

pub(super) struct Host {
    pub executable: PathBuf,
    pub launch: Launch,
    pub program: Program,
    pub folder: PathBuf,
    pub seats: Arc<Semaphore>,
    pub agents: TaskTracker,
    pub closing: CancellationToken,
    pub report: fn(&str),
}

/// A client over Streamable HTTP.
pub(super) struct Guest {
    pub host: Arc<Host>,
    pub meter: Arc<Meter>,
}

impl ConnectTo<Client> for Guest {
    /// The SDK drops this future when the client says goodbye.
    async fn connect_to(self, client: impl ConnectTo<Agent>) -> Result<(), Error> {
        let (channel, driver) = client.into_channel_and_future();
        let _driver = driver.map(|driver| tokio_util::task::AbortOnDropHandle::new(tokio::spawn(driver)));
        self.host.serve(over_http(channel, self.meter)).await
    }
}

/// WebSockets are taken here, since the SDK would read and queue without bound.
pub(super) async fn take_websocket(
    State(host): State<Arc<Host>>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
    request: Request,
    next: Next,
) -> Response {
    let Some(upgrade) = upgrade.ok().filter(|_| request.uri().path() == "/acp") else { return next.run(request).await };
    let upgrade = upgrade.max_frame_size(MAX_MESSAGE_BYTES).max_message_size(MAX_MESSAGE_BYTES);
    // A failure has been reported, and closes the socket.
    let upgraded = upgrade.on_upgrade(async move |socket| drop(host.serve(over_websocket(socket)).await));
    ([("acp-connection-id", crate::new_id())], upgraded).into_response()
}

impl Host {
    async fn serve(&self, client: Far) -> Result<(), Error> {
        // The gate checks the limit without taking a seat, so two clients may both have passed it.
        let seat = self.seats.clone().try_acquire_owned().map_err(Error::into_internal_error)?;
        let log = Arc::new(AgentLog::new(Arc::default(), &self.launch));
        let title = self.launch.title.clone();
        let report = self.report;
        let Transport { outgoing, incoming, ended, .. } =
            process::spawn(&self.executable, &self.launch, &self.program, &self.folder, &log)
                .inspect_err(|error| report(&format!("{title} could not be started: {error}.")))
                .map_err(Error::into_internal_error)?;
        report(&format!("A client connected, and {title} started."));

        let agent_quit = CancellationToken::new();
        let left = CancellationToken::new();
        let _leaving = left.clone().drop_guard();
        let note_quit = agent_quit.clone();
        self.agents.spawn(async move {
            left.cancelled().await;
            let how = ended.await;
            drop(seat);
            if agent_quit.is_cancelled() {
                return report(format!("{title} {how}, so its client was disconnected.\n{}", log.tail()).trim_end());
            }
            report(&format!("A client left, and its {title} was ended."));
        });

        let messages = futures::stream::unfold((incoming, note_quit), async |(mut frames, note_quit)| {
            while let Some(Ok(frame)) = frames.next().await {
                if let Frame::Message(message) = frame {
                    return Some((message, (frames, note_quit)));
                }
            }
            note_quit.cancel();
            None
        });
        // Between tokens JSON may have line breaks, which would end the agent's line.
        let deliver = outgoing.with(|text: String| std::future::ready(Ok(text.replace(['\n', '\r'], " "))));
        let near = Near { messages: messages.boxed(), deliver: Box::pin(deliver) };
        self.closing.run_until_cancelled(relay(near, client)).await;
        Ok(())
    }
}

fn over_websocket(socket: WebSocket) -> Far {
    let (send, messages) = socket.split();
    let send = send.sink_map_err(io::Error::other).with(|signal| {
        std::future::ready(Ok(match signal {
            Signal::Message(text) => Message::text(text),
            Signal::Pulse => Message::Ping(Default::default()),
        }))
    });
    let signals = messages.map(|message| match message.map_err(io::Error::other)? {
        Message::Text(text) => Ok(Signal::Message(text.as_str().into())),
        Message::Close(_) => Err(io::ErrorKind::ConnectionAborted.into()),
        Message::Binary(_) | Message::Ping(_) | Message::Pong(_) => Ok(Signal::Pulse),
    });
    Far { signals: signals.boxed(), send: Box::pin(send), has_pulse: true }
}

fn over_http(Channel { rx, tx, .. }: Channel, meter: Arc<Meter>) -> Far {
    let send = futures::sink::unfold((tx, meter.clone()), async |(tx, meter), signal| {
        if let Signal::Message(text) = signal {
            meter.to_client.has_room().await;
            let frame = TransportFrame::parse_json(&text);
            // As the SDK will spell it, since that is what is taken off.
            meter.to_client.add(frame.to_json().map_err(io::Error::other)?.len());
            tx.unbounded_send(frame).map_err(io::Error::other)?;
        }
        Ok((tx, meter))
    });
    let mut frames = rx;
    let frames = futures::stream::poll_fn(move |context| {
        let frame = frames.poll_next_unpin(context);
        if frame.is_pending() {
            meter.to_agent.clear();
        }
        frame
    });
    let signals = frames.map(|frame| frame.to_json().map(Signal::Message).map_err(io::Error::other));
    Far { signals: signals.boxed(), send: Box::pin(send), has_pulse: false }
}
