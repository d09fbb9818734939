//! Takes HTTP connections. One that has not yet shown a token gets little time, and there can be few of them.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::time::Duration;

use axum::serve::Listener;
use axum::{Extension, Router};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto::Builder;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use crate::{Error, Result};

const MAX_STRANGERS: usize = 64;

#[derive(Clone)]
pub(crate) struct Door {
    pub router: Router,
    pub time_to_show_token: Duration,
    pub tls: Option<TlsAcceptor>,
}

/// Comes with each request of a connection, for the gate to stamp.
#[derive(Clone, Default)]
pub(crate) struct Pass {
    stamped: CancellationToken,
    void: CancellationToken,
}

impl Pass {
    pub fn stamp(&self) {
        self.stamped.cancel();
    }
}

impl Door {
    /// Dropping the future closes every connection that has not become a WebSocket.
    pub async fn take_connections(self, mut listener: TcpListener) -> Infallible {
        let mut strangers = VecDeque::<Pass>::new();
        let mut connections = JoinSet::new();
        loop {
            let (stream, _) = Listener::accept(&mut listener).await;
            while connections.try_join_next().is_some() {}
            let pass = Pass::default();
            strangers.retain(|pass| !pass.stamped.is_cancelled() && !pass.void.is_cancelled());
            // The oldest makes room, so that silent connections cannot keep out a client that has the token.
            if strangers.len() == MAX_STRANGERS {
                strangers.pop_front().inspect(|oldest| oldest.void.cancel());
            }
            strangers.push_back(pass.clone());
            connections.spawn(self.clone().serve(stream, pass));
        }
    }

    async fn serve(self, stream: TcpStream, pass: Pass) {
        let _gone = pass.void.drop_guard_ref();
        // Small messages go out at once, rather than wait to fill a packet.
        stream.set_nodelay(true).ok();
        let router = self.router.layer(Extension(pass.clone()));
        let served = async {
            match self.tls {
                Some(tls) => speak_http(Box::new(tls.accept(stream).await?), router).await,
                None => speak_http(Box::new(stream), router).await,
            }
        };
        let turned_away = async {
            let stamped = pass.void.run_until_cancelled(pass.stamped.cancelled());
            if let Ok(Some(())) = tokio::time::timeout(self.time_to_show_token, stamped).await {
                std::future::pending().await
            }
        };
        tokio::select! {
            served = served => served.unwrap_or_else(|error| tracing::debug!(%error, "a client's connection broke")),
            () = turned_away => {}
        }
    }
}

trait Duplex: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Duplex for T {}

async fn speak_http(stream: Box<dyn Duplex>, router: Router) -> Result<(), axum::BoxError> {
    let service = TowerToHyperService::new(router);
    Builder::new(TokioExecutor::new()).serve_connection_with_upgrades(TokioIo::new(stream), service).await
}

/// A port alone means loopback.
pub(crate) async fn listen(address: &str) -> Result<TcpListener> {
    let port = address.strip_prefix(':').unwrap_or(address).parse::<u16>();
    let address = port.map_or_else(|_| address.to_owned(), |port| format!("127.0.0.1:{port}"));
    TcpListener::bind(&address).await.map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidInput => Error::Usage(format!(
            "\"{address}\" is not an address to listen on. Write it as HOST:PORT, or as a port alone."
        )),
        _ => Error::Failed(format!("Tiller cannot listen on {address}: {error}. Choose another with --listen.")),
    })
}
