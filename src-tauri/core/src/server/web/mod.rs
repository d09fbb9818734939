//! The browser's way in: the page, pairing, and the API over a WebSocket.

mod guard;
mod socket;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::WebSocketUpgrade;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, CONTENT_TYPE, SEC_WEBSOCKET_PROTOCOL};
use axum::http::{HeaderMap, HeaderName, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Router, middleware};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::session::Sessions;
use crate::os::door::Door;
use crate::service::{Opening, Refusal, Tiller};
use crate::thread::Caller;
use crate::wire::{MAX_CALL_BYTES, Role};

/// Nothing but a WebSocket shows a token, so this is how long the page has for one file over a slow link.
const TIME_FOR_FILES: Duration = Duration::from_secs(120);
const MAX_BODY_BYTES: usize = 4096;
/// A browser can send no header with a WebSocket, so the token comes as the subprotocol after this one.
const SUBPROTOCOL: &str = "tiller";

/// A file of the UI, by its path.
pub type WebFiles = fn(&str) -> Option<WebFile>;

pub struct WebFile {
    pub media_type: String,
    pub content: Cow<'static, [u8]>,
}

#[derive(Clone)]
struct Web {
    tiller: Tiller,
    sessions: Sessions,
    closing: CancellationToken,
    pages: WebFiles,
}

#[derive(Deserialize)]
struct Pair {
    code: String,
    #[serde(default)]
    name: String,
}

pub(super) async fn serve(
    Opening { site, environment, closing, port }: Opening,
    tiller: Tiller,
    sessions: Sessions,
    pages: WebFiles,
) {
    let tiller = tiller.for_caller(Caller::new(Role::Browser), Some(environment));
    let router = Router::new()
        .route("/pair", post(pair))
        .route("/session", post(check_session))
        .route("/api", get(connect))
        .fallback(get(page))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::<[String]>::from(site.origins), guard::guard))
        .with_state(Web { tiller, sessions, closing: closing.clone(), pages });
    let door = Door { router, time_to_show_token: TIME_FOR_FILES, tls: site.tls };
    closing.run_until_cancelled(door.take_connections(site.listener)).await;
    drop(port);
}

async fn page(State(web): State<Web>, address: Uri) -> Response {
    let name = Some(address.path().trim_start_matches('/')).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let Some(WebFile { media_type, content }) = Some(name).filter(|name| !name.contains("..")).and_then(web.pages)
    else {
        return (StatusCode::NOT_FOUND, "There is no such page.\n").into_response();
    };
    // The names of assets change with their content.
    let kept = if name.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    let worker_scope = (HeaderName::from_static("service-worker-allowed"), "/");
    ([(CONTENT_TYPE, &*media_type), (CACHE_CONTROL, kept), worker_scope], content).into_response()
}

/// Answers with the device's token.
async fn pair(State(web): State<Web>, body: String) -> Response {
    let Ok(Pair { code, name }) = serde_json::from_str(&body) else {
        return (StatusCode::BAD_REQUEST, "Send a JSON object with \"code\" and \"name\".\n").into_response();
    };
    match web.tiller.devices().pair(&code, &name).await {
        Ok(token) => ([(CACHE_CONTROL, "no-store")], token).into_response(),
        Err(refusal) => refused(refusal, "This link has been used, or has expired. Make a new one."),
    }
}

/// A page is not told why its WebSocket was refused, so it asks here.
async fn check_session(State(web): State<Web>, headers: HeaderMap) -> Result<StatusCode, Response> {
    let token = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    admit(&web, token).await.map(|_| StatusCode::NO_CONTENT)
}

async fn connect(State(web): State<Web>, headers: HeaderMap, upgrade: WebSocketUpgrade) -> Result<Response, Response> {
    let token = headers.get(SEC_WEBSOCKET_PROTOCOL).and_then(|value| value.to_str().ok()?.rsplit(',').next());
    let revoked = admit(&web, token).await?;
    let upgrade = upgrade.protocols([SUBPROTOCOL]).max_frame_size(MAX_CALL_BYTES).max_message_size(MAX_CALL_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        let session = web.sessions.open(web.tiller.for_caller(Caller::new(Role::Browser), None));
        let cut_off = web.closing.child_token();
        let revoking = cut_off.clone();
        tokio::spawn(cut_off.clone().run_until_cancelled_owned(async move {
            revoked.cancelled().await;
            revoking.cancel();
        }));
        let _over = cut_off.clone().drop_guard();
        let (calls, lines) = socket::split(socket, cut_off.clone());
        session.run(calls, lines, cut_off).await;
    }))
}

async fn admit(web: &Web, token: Option<&str>) -> Result<CancellationToken, Response> {
    let admitted = web.tiller.devices().admit(token.unwrap_or_default().trim()).await;
    admitted.map_err(|refusal| refused(refusal, "This browser is not paired, or its pairing was revoked."))
}

fn refused(refusal: Refusal, if_unknown: &'static str) -> Response {
    match refusal {
        Refusal::Unknown => (StatusCode::UNAUTHORIZED, if_unknown).into_response(),
        Refusal::TooManyGuesses => {
            (StatusCode::TOO_MANY_REQUESTS, "There have been too many wrong tries. Wait a minute.").into_response()
        }
        Refusal::Failed(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}
