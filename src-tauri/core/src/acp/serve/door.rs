//! Takes connections. One that has not yet shown the token gets little time, and there can be few of them.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::time::Duration;

use axum::serve::Listener;
use axum::{Extension, Router};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto::Builder;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

const MAX_STRANGERS: usize = 64;
const TIME_TO_SHOW_TOKEN: Duration = Duration::from_secs(10);

/// Comes with each request of a connection, for the gate to stamp.
#[derive(Clone, Default)]
pub(super) struct Pass {
    stamped: CancellationToken,
    void: CancellationToken,
}

impl Pass {
    pub fn stamp(&self) {
        self.stamped.cancel();
    }
}

pub(super) async fn take_connections(mut listener: TcpListener, router: Router) -> Infallible {
    let mut strangers = VecDeque::<Pass>::new();
    loop {
        let (stream, _) = Listener::accept(&mut listener).await;
        let pass = Pass::default();
        strangers.retain(|pass| !pass.stamped.is_cancelled() && !pass.void.is_cancelled());
        // The oldest makes room, so that silent connections cannot keep out a client that has the token.
        if strangers.len() == MAX_STRANGERS {
            strangers.pop_front().inspect(|oldest| oldest.void.cancel());
        }
        strangers.push_back(pass.clone());
        tokio::spawn(serve(stream, router.clone(), pass));
    }
}

async fn serve(stream: TcpStream, router: Router, pass: Pass) {
    let _gone = pass.void.drop_guard_ref();
    // Small messages go out at once, rather than wait to fill a packet.
    stream.set_nodelay(true).ok();
    let http = Builder::new(TokioExecutor::new());
    let service = TowerToHyperService::new(router.layer(Extension(pass.clone())));
    let turned_away = async {
        let stamped = pass.void.run_until_cancelled(pass.stamped.cancelled());
        if let Ok(Some(())) = tokio::time::timeout(TIME_TO_SHOW_TOKEN, stamped).await {
            std::future::pending().await
        }
    };
    tokio::select! {
        served = http.serve_connection_with_upgrades(TokioIo::new(stream), service) => {
            served.unwrap_or_else(|error| tracing::debug!(%error, "a client's connection broke"));
        }
        () = turned_away => {}
    }
}
