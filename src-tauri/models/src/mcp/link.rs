//! The connection to one MCP server, from start to stop.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use agent_client_protocol::v1::schema::{McpServer, McpServerHttp};
use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::RoleClient;
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService, Subscription};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::failure;
use super::offer::{Listener, Offer, subscribe};
use super::process::Process;
use super::secrets::Secrets;
use crate::Network;
use crate::endpoint::http_client;
use crate::text::clip;

const START_TIMEOUT: Duration = Duration::from_secs(30);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
const REASON_BYTES: usize = 300;
const LAST_WORDS_BYTES: usize = 200;

type Service = RunningService<RoleClient, Listener>;

#[derive(Clone)]
pub(super) struct Link {
    pub server: McpServer,
    pub folder: PathBuf,
    pub environment: BTreeMap<OsString, OsString>,
    /// Marked whenever the server says that its tools have changed.
    pub changes: watch::Sender<()>,
}

struct Started {
    service: Service,
    subscription: Option<Subscription>,
    offer: Offer,
}

impl Link {
    pub fn new(server: McpServer, folder: PathBuf, environment: BTreeMap<OsString, OsString>) -> Self {
        Self { server, folder, environment, changes: watch::Sender::new(()) }
    }

    pub fn name(&self) -> &str {
        match &self.server {
            McpServer::Stdio(server) => &server.name,
            McpServer::Http(server) => &server.name,
            McpServer::Sse(server) => &server.name,
            _ => "without a name",
        }
    }

    pub async fn run(self, started: oneshot::Sender<Result<Offer, String>>, closing: CancellationToken) {
        let mut process = None;
        let start = closing.run_until_cancelled(tokio::time::timeout(START_TIMEOUT, self.start(&mut process))).await;
        let reason = match start {
            Some(Ok(Ok(Started { mut service, subscription, offer }))) => {
                if started.send(Ok(offer)).is_ok() {
                    closing.run_until_cancelled(self.follow(subscription)).await;
                    closing.cancelled().await;
                }
                if let Err(error) = service.close_with_timeout(CLOSE_TIMEOUT).await {
                    tracing::warn!(%error, server = self.name(), "an MCP connection did not close cleanly");
                }
                Process::stop(process).await;
                return;
            }
            Some(Ok(Err(reason))) => reason,
            Some(Err(_)) => format!("it did not answer within {} s", START_TIMEOUT.as_secs()),
            None => "the session was closed".into(),
        };
        let secrets = Secrets::of(&self.server);
        let mut reason = secrets.hide(&reason);
        if let Some(printed) = Process::stop(process).await {
            let words = secrets.hide(&printed).split_whitespace().collect::<Vec<_>>().join(" ");
            reason += "; it printed: ";
            reason += &words[words.ceil_char_boundary(words.len().saturating_sub(LAST_WORDS_BYTES))..];
        }
        // Nobody listens once the session is closed.
        drop(started.send(Err(clip(&reason, REASON_BYTES).into())));
    }

    async fn follow(&self, subscription: Option<Subscription>) {
        let Some(mut subscription) = subscription else { return };
        while let Ok(Some(_)) = subscription.next().await {
            self.changes.send_replace(());
        }
        tracing::info!(server = self.name(), "an MCP server has stopped telling of changes to its tools");
    }

    async fn start(&self, process: &mut Option<Process>) -> Result<Started, String> {
        // Most servers expect `initialize`, and some die of anything else; the newest protocol has dropped it.
        let (subscription, service) = match self.connect(ClientLifecycleMode::Initialize, process).await? {
            Ok(service) => (None, service),
            Err(closed @ ClientInitializeError::ConnectionClosed(_)) => return Err(failure::of_handshake(&closed)),
            Err(refusal) => {
                Process::stop(process.take()).await;
                let discover = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
                let service = self.connect(discover, process).await?.map_err(|_| failure::of_handshake(&refusal))?;
                (subscribe(service.peer()).await, service)
            }
        };
        let offer = Offer::of(service.peer().clone(), self.changes.subscribe()).await?;
        Ok(Started { service, subscription, offer })
    }

    /// The outer error is in the server's settings, the inner one in its answer.
    async fn connect(
        &self,
        lifecycle: ClientLifecycleMode,
        process: &mut Option<Process>,
    ) -> Result<Result<Service, ClientInitializeError>, String> {
        let us = Implementation::new("tiller", env!("CARGO_PKG_VERSION"));
        let config = ClientConfig::new(ClientCapabilities::default(), us)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let client = Listener { config, changes: self.changes.clone() };
        match &self.server {
            McpServer::Stdio(server) => {
                let spawned = Process::spawn(server, &self.folder, &self.environment);
                let (child, pipes) =
                    spawned.map_err(|error| format!("{} could not be run: {error}", server.command.display()))?;
                *process = Some(child);
                Ok(client.serve_with_lifecycle(pipes, lifecycle).await)
            }
            McpServer::Http(server) => Ok(client
                .serve_with_lifecycle(http_transport(server, &Network::of(&self.environment))?, lifecycle)
                .await),
            _ => Err("only stdio and HTTP servers are supported".into()),
        }
    }
}

fn http_transport(
    server: &McpServerHttp,
    network: &Network,
) -> Result<StreamableHttpClientTransport<reqwest::Client>, String> {
    let url = Url::parse(&server.url).map_err(|error| format!("its address is not valid: {error}"))?;
    let headers = server.headers.iter().map(|header| {
        let parsed = HeaderName::try_from(&header.name).ok().zip(HeaderValue::try_from(&header.value).ok());
        parsed.ok_or_else(|| format!("the header {} is not valid", header.name))
    });
    let headers = headers.collect::<Result<HashMap<_, _>, _>>()?;
    let config = StreamableHttpClientTransportConfig::with_uri(server.url.as_str()).custom_headers(headers);
    Ok(StreamableHttpClientTransport::with_client(
        http_client(&url, network).map_err(|error| error.to_string())?,
        config,
    ))
}
