//! JSON-RPC with one agent, over any transport. The link ends when its last user lets go of it.

use std::io;
use std::pin::Pin;
use std::sync::Arc;

use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{
    Agent, Client, JsonRpcMessage, Lines, UntypedMessage, is_connection_terminated, is_incoming_transport_closed,
    on_receive_notification, on_receive_request,
};
use futures::future::{BoxFuture, Shared};
use futures::stream::BoxStream;
use futures::{FutureExt, Sink, SinkExt};
use serde_json::Value;
use tokio::sync::{OnceCell, oneshot};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::error::{AgentError, Cause, Ended, Exit};
use super::frames::Frame;
use super::handshake::{self, Handshake};
use super::intake::Intake;
use super::log::AgentLog;
use super::remote::gateway;
use super::request::Asker;
use super::router::{Inbox, Router};
use crate::agents::{Launch, Profile, Reach};

pub(super) struct Transport<End = String> {
    pub outgoing: Pin<Box<dyn Sink<String, Error = io::Error> + Send>>,
    pub incoming: BoxStream<'static, io::Result<Frame>>,
    /// Awaited after both halves are dropped. It says how the agent ended: "exited with status 1".
    pub ended: BoxFuture<'static, End>,
    /// The id of the child process that it leads to, if any.
    pub process: Option<u32>,
}

impl Transport {
    /// One on this machine, where an end has no cause but the agent's own.
    pub fn local(self) -> Transport<Ended> {
        let Self { outgoing, incoming, ended, process } = self;
        Transport { outgoing, incoming, ended: ended.map(Ended::from).boxed(), process }
    }
}

pub(crate) struct Connection {
    pub launch: Launch,
    pub log: Arc<AgentLog>,
    /// The id of the child process that runs the agent, if one does.
    pub process: Option<u32>,
    peer: Peer,
    router: Arc<Router>,
    /// Shared, so that `initialize` goes out once however many threads wait for it or give up on it.
    initialized: Shared<BoxFuture<'static, Result<Value, AgentError>>>,
    handshake: OnceCell<Handshake>,
    stop: CancellationToken,
}

#[derive(Clone)]
struct Peer {
    sdk: Shared<oneshot::Receiver<ConnectionTo<Agent>>>,
    exit: Shared<oneshot::Receiver<Exit>>,
    log: Arc<AgentLog>,
}

impl Connection {
    pub(super) fn start(launch: Launch, transport: Transport<Ended>, log: Arc<AgentLog>, tasks: &TaskTracker) -> Self {
        let asker = Asker { has_local_access: launch.has_local_access(), is_remote: launch.remote_cwd().is_some() };
        let router = Arc::new(Router::new(asker));
        let stop = CancellationToken::new();
        let (give_sdk, sdk) = oneshot::channel();
        let (give_exit, exit) = oneshot::channel();
        let process = transport.process;
        let running = run(transport, router.clone(), log.clone(), stop.clone(), give_sdk);
        let model = launch.model.clone();
        let title = launch.title.clone();
        let events = log.clone();
        tasks.spawn(async move {
            let exit = running.await;
            tracing::info!(model, how = exit.how, cause = ?exit.cause, "an agent ended");
            let how = if exit.cause == Cause::OnPurpose { "was ended by Tiller" } else { &exit.how };
            events.event(&format!("{title} {how}."));
            give_exit.send(exit).ok();
        });
        let peer = Peer { sdk: sdk.shared(), exit: exit.shared(), log: log.clone() };
        let initializing = peer.clone();
        let offer = handshake::offer(&launch);
        let initialized = async move { initializing.request(offer).await }.boxed().shared();
        Self { launch, log, process, peer, router, initialized, handshake: OnceCell::new(), stop }
    }

    /// Waits for the answer to `initialize`, however long it takes.
    pub async fn ready(&self) -> Result<&Handshake, AgentError> {
        let agent = &self.launch.title;
        let accept = async || match self.initialized.clone().await {
            Ok(result) => Handshake::accept(result, agent),
            Err(error) => Err(handshake::explain(error, agent)),
        };
        self.handshake.get_or_try_init(accept).await
    }

    /// False before the handshake.
    pub fn offers(&self, capability: &str) -> bool {
        self.handshake.get().is_some_and(|handshake| handshake.offers(capability))
    }

    /// It takes a message during a turn.
    pub fn steers(&self) -> bool {
        self.handshake.get().is_some_and(Handshake::steers)
    }

    pub fn agent_version(&self) -> Option<&str> {
        self.handshake.get().and_then(Handshake::agent_version)
    }

    pub(super) fn auth_methods(&self) -> &[Value] {
        self.handshake.get().map_or(&[], Handshake::auth_methods)
    }

    pub fn can_restore(&self) -> bool {
        self.handshake.get().is_some_and(Handshake::can_restore)
    }

    /// What the agent calls itself counts for more than what its settings suggest.
    pub fn profile(&self) -> Option<&'static Profile> {
        let named = self.handshake.get().and_then(Handshake::agent_name).and_then(Profile::by_agent_name);
        named.or(self.launch.profile).filter(|profile| profile.holds(self.launch.has_local_access()))
    }

    /// It is reached at a URL.
    pub fn is_remote(&self) -> bool {
        matches!(self.launch.reach, Reach::Remote(_))
    }

    pub fn is_gateway(&self) -> bool {
        self.is_remote() && self.handshake.get().is_some_and(gateway::is_announced)
    }

    pub(super) fn may_forget(&self, session_id: &str) -> bool {
        self.is_gateway() || (self.is_remote() && !self.offers("loadSession") && gateway::is_its_session_id(session_id))
    }

    pub fn inbox(&self) -> Inbox {
        self.router.inbox()
    }

    /// The result is left as JSON: the SDK's types refuse values newer than they are, and drop fields that we need.
    /// The request is on its way when this returns, so it stays ahead of whatever is sent next.
    pub fn request<R: JsonRpcMessage>(&self, request: R) -> BoxFuture<'static, Result<Value, AgentError>> {
        let peer = self.peer.clone();
        let is_gateway = self.is_gateway();
        let remote = self.is_remote().then(|| self.launch.title.clone());
        let answer = async move {
            let request = untyped(request)?;
            let Some(agent) = remote else { return peer.request(request).await };
            if is_gateway {
                gateway::check_size(&request, &agent)?;
            }
            peer.request(request).await.map_err(|error| gateway::reword(error, is_gateway, &agent))
        };
        let mut answer = answer.boxed();
        match tokio::task::unconstrained(&mut answer).now_or_never() {
            Some(result) => std::future::ready(result).boxed(),
            None => answer,
        }
    }

    /// `hear` runs before anything that the agent sends after its answer is passed on. If the link ends first, it gets
    /// no result, or does not run.
    pub(super) fn request_in_order(
        &self,
        request: UntypedMessage,
        hear: impl FnOnce(Option<Result<Value, agent_client_protocol::Error>>) -> BoxFuture<'static, ()> + Send + 'static,
    ) {
        let Some(Ok(sdk)) = self.peer.sdk.peek() else { return };
        let is_end = |error: &_| is_incoming_transport_closed(error) || is_connection_terminated(error);
        let sent = sdk.prepare_request(request).on_receiving_result(move |answer| {
            hear(Some(answer).filter(|answer| !answer.as_ref().is_err_and(is_end))).map(Ok)
        });
        if let Err(error) = sent {
            tracing::info!(%error, "a request did not reach its agent");
        }
    }

    pub fn notify(&self, notification: impl JsonRpcMessage) {
        let Some(Ok(sdk)) = self.peer.sdk.peek() else { return };
        if let Err(error) = notification.to_untyped_message().and_then(|message| sdk.send_notification(message)) {
            tracing::info!(%error, "a notification did not reach its agent");
        }
    }

    pub fn is_alive(&self) -> bool {
        !self.stop.is_cancelled()
    }

    pub fn end(&self) {
        self.stop.cancel();
    }

    pub async fn exit(&self) -> Exit {
        self.peer.exit().await
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.end();
    }
}

impl Peer {
    async fn request(&self, request: UntypedMessage) -> Result<Value, AgentError> {
        let Ok(sdk) = self.sdk.clone().await else { return Err(AgentError::Gone(self.exit().await)) };
        let answer = tokio::select! {
            biased;
            answer = sdk.send_request(request).block_task() => answer,
            exit = self.exit() => return Err(AgentError::Gone(exit)),
        };
        match answer {
            Err(error) if is_incoming_transport_closed(&error) || is_connection_terminated(&error) => {
                Err(AgentError::Gone(self.exit().await))
            }
            // It goes into the transcript, and providers quote the key that they refuse.
            other => other.map_err(|mut error| {
                error.message = self.log.redact(&error.message);
                error.data = error.data.map(|data| {
                    let text = self.log.redact(&data.to_string());
                    serde_json::from_str(&text).unwrap_or(Value::String(text))
                });
                AgentError::Answered(error.into())
            }),
        }
    }

    async fn exit(&self) -> Exit {
        let unknown = |_| Exit { how: "ended".into(), stderr: String::new(), cause: Cause::Ended };
        self.exit.clone().await.unwrap_or_else(unknown)
    }
}

fn untyped(message: impl JsonRpcMessage) -> Result<UntypedMessage, AgentError> {
    message
        .to_untyped_message()
        .map_err(|error| AgentError::Refused(format!("A request could not be written: {error}.")))
}

async fn run(
    Transport { outgoing, incoming, ended, .. }: Transport<Ended>,
    router: Arc<Router>,
    log: Arc<AgentLog>,
    stop: CancellationToken,
    give_sdk: oneshot::Sender<ConnectionTo<Agent>>,
) -> Exit {
    let for_requests = router.clone();
    let intake = Intake::new(router.clone(), log.clone());
    let incoming = intake.clone().for_sdk(incoming);
    let tap = log.clone();
    let backlog = router.backlog.clone();
    let outgoing = outgoing.with(move |message: String| {
        tap.sent(&message);
        backlog.sent(&message);
        std::future::ready(io::Result::Ok(message))
    });
    let speaking = Client
        .v1()
        .on_receive_notification(
            async move |message: UntypedMessage, _| {
                intake.on_notification(&message.method).await;
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |message: UntypedMessage, responder: Responder, _| {
                for_requests.request(message.method, message.params, responder).await;
                Ok(())
            },
            on_receive_request!(),
        )
        .connect_with(Lines::new(outgoing, incoming), async |sdk| {
            give_sdk.send(sdk.clone()).ok();
            sdk.incoming_closed().await;
            Ok(())
        });
    let on_purpose = match stop.run_until_cancelled(speaking).await {
        Some(Err(error)) => {
            tracing::warn!(code = error.code.value(), "the link to an agent broke");
            false
        }
        Some(Ok(())) => false,
        None => true,
    };
    stop.cancel();
    router.close();
    let Ended { how, cause } = ended.await;
    if on_purpose {
        return Exit { how: "was restarted".into(), stderr: String::new(), cause: Cause::OnPurpose };
    }
    Exit { how: log.redact(&how), stderr: log.tail(), cause }
}
