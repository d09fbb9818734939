//! Offers a local agent at `/acp`, over WebSocket and Streamable HTTP. Each client gets a process of its own.

mod gate;
mod guest;
mod meter;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol_http::{AcpHttpServer, ServerOptions};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::gate::Gate;
use self::guest::{Guest, Host};
use crate::agents::{Agents, Reach};
use crate::os::door::{Door, listen};
use crate::{Error, Result};

const SHORTEST_TOKEN: usize = 16;
const TIME_TO_SHOW_TOKEN: Duration = Duration::from_secs(10);

/// An agent on offer. It takes clients once it runs.
pub struct Server {
    listener: TcpListener,
    pub address: SocketAddr,
    pub title: String,
    /// Where the agent's processes start.
    pub folder: PathBuf,
    /// The token, if the user gave none and so does not know it.
    pub made_token: Option<String>,
    gate: Arc<Gate>,
    host: Arc<Host>,
}

impl Server {
    pub const TOKEN_VARIABLE: &str = "TILLER_SERVE_TOKEN";

    pub(crate) async fn bind(
        agents: &Agents,
        executable: PathBuf,
        id: &str,
        address: &str,
        max_clients: u16,
        report: fn(&str),
    ) -> Result<Self> {
        let mut launch = agents.launch(&format!("acp:{}", id.strip_prefix("acp:").unwrap_or(id))).await?;
        let Reach::Process(program) = &mut launch.reach else {
            return Err(Error::Usage(format!("Only an agent with a command can be served, and \"{id}\" has none.")));
        };
        program.inherited.remove(std::ffi::OsStr::new(Self::TOKEN_VARIABLE));
        let program = program.clone();
        let given = given_token()?;
        let token =
            given.clone().unwrap_or_else(|| [(); 2].map(|()| uuid::Uuid::new_v4().simple().to_string()).concat());
        let folder = std::env::current_dir().map_err(|error| Error::io("use", ".".as_ref(), error))?;
        let listener = listen(address).await?;
        let seats = Arc::new(Semaphore::new(max_clients.into()));
        Ok(Self {
            address: listener.local_addr().map_err(|error| Error::Failed(format!("Tiller cannot listen: {error}.")))?,
            title: launch.title.clone(),
            folder: folder.clone(),
            gate: Arc::new(Gate::new(&token, seats.clone())),
            made_token: given.is_none().then_some(token),
            host: Arc::new(Host {
                executable,
                agents: TaskTracker::new(),
                closing: CancellationToken::new(),
                launch,
                program,
                folder,
                seats,
                report,
            }),
            listener,
        })
    }

    /// Returns once `stop` has, and every agent has ended.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let host = self.host.clone();
        let router = AcpHttpServer::new(move || Guest { host: host.clone(), meter: meter::current() })
            .with_options(ServerOptions::default().with_health_endpoint(false))
            .into_router()
            .layer(axum::middleware::from_fn_with_state(Arc::default(), meter::measure))
            .layer(axum::middleware::from_fn_with_state(self.host.clone(), guest::take_websocket))
            .layer(axum::middleware::from_fn_with_state(self.gate, gate::admit));
        let door = Door { router, time_to_show_token: TIME_TO_SHOW_TOKEN, tls: None };
        tokio::select! {
            _ = door.take_connections(self.listener) => {}
            () = stop => {}
        }
        self.host.closing.cancel();
        self.host.agents.close();
        self.host.agents.wait().await;
    }
}

fn given_token() -> Result<Option<String>> {
    let Some(token) = std::env::var_os(Server::TOKEN_VARIABLE) else { return Ok(None) };
    let token = token.to_string_lossy().trim().to_owned();
    if token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Error::Usage(format!(
            "{} must be at least {SHORTEST_TOKEN} ASCII characters, without spaces. Unset it to have a token made.",
            Server::TOKEN_VARIABLE
        )));
    }
    Ok(Some(token))
}
