//! Takes connections. One that has not yet shown the token gets little time, and there can be few of them.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::Listener;
use axum::{Extension, Router};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto::Builder;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

const MAX_STRANGERS: usize = 64;
const TIME_TO_SHOW_TOKEN: Duration = Duration::from_secs(10);

/// Comes with each request, for the gate to stamp.
#[derive(Clone, Default)]
pub(super) struct Pass(CancellationToken);

impl Pass {
    pub fn stamp(&self) {
        self.0.cancel();
    }
}

pub(super) async fn take_connections(mut listener: TcpListener, router: Router) -> Infallible {
    let strangers = Arc::new(Semaphore::new(MAX_STRANGERS));
    loop {
        let place = strangers.clone().acquire_owned().await.ok();
        let (stream, _) = Listener::accept(&mut listener).await;
        tokio::spawn(serve(stream, router.clone(), place));
    }
}

async fn serve(stream: TcpStream, router: Router, place: Option<OwnedSemaphorePermit>) {
    // Small messages go out at once, rather than wait to fill a packet.
    stream.set_nodelay(true).ok();
    let (pass, http) = (Pass::default(), Builder::new(TokioExecutor::new()));
    let service = TowerToHyperService::new(router.layer(Extension(pass.clone())));
    let turned_away = async {
        if tokio::time::timeout(TIME_TO_SHOW_TOKEN, pass.0.cancelled()).await.is_ok() {
            drop(place);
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
