//! Bounds what waits for an HTTP client, and for its agent. The SDK's own queues take any amount.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method};
use axum::middleware::Next;
use axum::response::Response;
use futures::TryStreamExt;
use parking_lot::Mutex;
use tokio::sync::watch;

const MAX_BYTES: usize = 4 << 20;

tokio::task_local!(static CURRENT: Arc<Meter>);

#[derive(Default)]
pub(super) struct Meter {
    pub to_client: Gauge,
    pub to_agent: Gauge,
}

/// The bytes in one queue.
#[derive(Default)]
pub(super) struct Gauge(watch::Sender<usize>);

impl Gauge {
    pub async fn has_room(&self) {
        self.0.subscribe().wait_for(|bytes| *bytes < MAX_BYTES).await.ok();
    }

    pub fn add(&self, bytes: usize) {
        self.0.send_modify(|held| *held += bytes);
    }

    pub fn take(&self, bytes: usize) {
        self.0.send_modify(|held| *held = held.saturating_sub(bytes));
    }

    pub fn clear(&self) {
        self.0.send_replace(0);
    }
}

/// By connection id.
pub(super) type Meters = Mutex<HashMap<Vec<u8>, Weak<Meter>>>;

/// The meter of the connection that the SDK is making.
pub(super) fn current() -> Arc<Meter> {
    CURRENT.try_with(Arc::clone).unwrap_or_default()
}

pub(super) async fn measure(State(meters): State<Arc<Meters>>, request: Request, next: Next) -> Response {
    let id = |headers: &HeaderMap| headers.get("acp-connection-id").map(|id| id.as_bytes().to_vec());
    let known = id(request.headers()).and_then(|id| meters.lock().get(&id)?.upgrade());
    let Some(meter) = known else {
        let meter = Arc::<Meter>::default();
        let response = CURRENT.scope(meter.clone(), next.run(request)).await;
        let mut meters = meters.lock();
        meters.retain(|_, meter| meter.strong_count() > 0);
        meters.extend(id(response.headers()).map(|id| (id, Arc::downgrade(&meter))));
        return response;
    };
    if request.method() != Method::POST {
        return next.run(request).await.map(|body| counted(body, move |bytes| meter.to_client.take(bytes)));
    }
    meter.to_agent.has_room().await;
    let adding = meter.clone();
    let response = next.run(request.map(|body| counted(body, move |bytes| adding.to_agent.add(bytes)))).await;
    // What is refused never reaches the agent, which would have taken it off.
    if !response.status().is_success() {
        meter.to_agent.clear();
    }
    response
}

fn counted(body: Body, count: impl Fn(usize) + Send + 'static) -> Body {
    Body::from_stream(body.into_data_stream().inspect_ok(move |piece: &Bytes| count(piece.len())))
}
