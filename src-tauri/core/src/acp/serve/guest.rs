//! One client's agent, which lives as long as the client does.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use agent_client_protocol::{Agent, Channel, Client, ConnectTo, Error, TransportFrame};
use futures::{SinkExt, StreamExt};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::acp::frames::Frame;
use crate::acp::link::Transport;
use crate::acp::log::AgentLog;
use crate::acp::process;
use crate::acp::remote::relay::{Far, Near, Signal, relay};
use crate::agents::{Launch, Program};

/// The SDK's limit for a POST and for one WebSocket frame. This holds a message in several frames to it too.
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

pub(super) struct Guest(pub Arc<Host>);

impl ConnectTo<Client> for Guest {
    /// The SDK drops this future when the client says goodbye.
    async fn connect_to(self, client: impl ConnectTo<Agent>) -> Result<(), Error> {
        let Self(host) = self;
        // The gate checks the limit without taking a seat, so two clients may both have passed it.
        let seat = host.seats.clone().try_acquire_owned().map_err(Error::into_internal_error)?;
        let log = Arc::new(AgentLog::new(Arc::default(), &host.launch));
        let title = host.launch.title.clone();
        let report = host.report;
        let Transport { outgoing, incoming, ended, .. } =
            process::spawn(&host.executable, &host.launch, &host.program, &host.folder, &log)
                .inspect_err(|error| report(&format!("{title} could not be started: {error}.")))
                .map_err(Error::into_internal_error)?;
        report(&format!("A client connected, and {title} started."));

        let agent_quit = CancellationToken::new();
        let left = CancellationToken::new();
        let _leaving = left.clone().drop_guard();
        let note_quit = agent_quit.clone();
        host.agents.spawn(async move {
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
        let (channel, driver) = client.into_channel_and_future();
        let _driver = driver.map(|driver| tokio_util::task::AbortOnDropHandle::new(tokio::spawn(driver)));
        let near = Near { messages: messages.boxed(), deliver: Box::pin(deliver) };
        host.closing.run_until_cancelled(relay(near, far_side(channel))).await;
        Ok(())
    }
}

fn far_side(Channel { rx, tx, .. }: Channel) -> Far {
    let send = tx.sink_map_err(io::Error::other).with_flat_map(|signal| {
        futures::stream::iter(match signal {
            Signal::Message(text) => Some(Ok(TransportFrame::parse_json(&text))),
            Signal::Pulse => None,
        })
    });
    let signals = rx.map(|frame| match frame.to_json().map_err(io::Error::other)? {
        text if text.len() > MAX_MESSAGE_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
        text => Ok(Signal::Message(text)),
    });
    Far { signals: signals.boxed(), send: Box::pin(send), has_pulse: false }
}
