//! The agents that are part of Tiller, on a channel inside this process or on its stdio.

use std::fmt::Display;
use std::io;
use std::pin::Pin;

use futures::channel::mpsc;
use futures::stream::BoxStream;
use futures::{FutureExt, Sink, SinkExt, StreamExt, TryStreamExt};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec, LinesCodecError};

use super::frames::{Frame, MAX_FRAME_BYTES};
use super::link::Transport;
use crate::agents::{BuiltIn, Cloud};

const QUEUED_MESSAGES: usize = 64;

type Outgoing = Pin<Box<dyn Sink<String, Error = io::Error> + Send>>;

pub(super) fn start(agent: &BuiltIn) -> Transport {
    on_channel(|outgoing, incoming| tiller_models::serve(agent.clone().into(), outgoing, incoming))
}

pub(super) fn start_cloud(cloud: &Cloud) -> Result<Transport, tiller_cursor::Error> {
    let api = cloud.api()?;
    Ok(on_channel(|outgoing, incoming| tiller_cursor::serve(api, cloud.model.clone(), outgoing, incoming)))
}

fn on_channel<Served, E>(serve: impl FnOnce(Outgoing, BoxStream<'static, io::Result<String>>) -> Served) -> Transport
where
    Served: Future<Output = Result<(), E>> + Send + 'static,
    E: Display + Send + 'static,
{
    let (to_agent, from_client) = mpsc::channel(QUEUED_MESSAGES);
    let (to_client, from_agent) = mpsc::channel(QUEUED_MESSAGES);
    let closed = |_| io::Error::from(io::ErrorKind::BrokenPipe);
    let served = tokio::spawn(serve(Box::pin(to_client.sink_map_err(closed)), from_client.map(Ok).boxed()));
    let ended = served.map(|outcome| match outcome {
        Ok(Ok(())) => "ended".into(),
        Ok(Err(error)) => format!("stopped: {}", error.to_string().trim_end_matches('.')),
        Err(error) => format!("stopped: {error}"),
    });
    Transport {
        process: None,
        outgoing: Box::pin(to_agent.sink_map_err(closed)),
        incoming: from_agent.map(|message| Ok(Frame::Message(message))).boxed(),
        ended: ended.boxed(),
    }
}

/// Speaks ACP as the built-in agent on stdin and stdout, until stdin ends.
pub(crate) async fn serve_on_stdio(agent: BuiltIn) -> crate::Result<()> {
    let broken = |error: LinesCodecError| io::Error::other(error);
    let outgoing = SinkExt::<String>::sink_map_err(FramedWrite::new(tokio::io::stdout(), LinesCodec::new()), broken);
    let incoming = FramedRead::new(tokio::io::stdin(), LinesCodec::new_with_max_length(MAX_FRAME_BYTES));
    let served = tiller_models::serve(agent.into(), outgoing, incoming.map_err(broken)).await;
    served.map_err(|error| crate::Error::Failed(error.to_string()))
}
