//! Who is let in. Every request passes here, before its body is read.

use std::sync::Arc;

use axum::extract::{Extension, Request, State};
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, ORIGIN, UPGRADE, WWW_AUTHENTICATE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

use crate::os::door::Pass;

pub(super) struct Gate {
    /// Comparing digests takes a time that tells nothing about the token.
    token_digest: [u8; 32],
    seats: Arc<Semaphore>,
}

impl Gate {
    pub fn new(token: &str, seats: Arc<Semaphore>) -> Self {
        Self { token_digest: Sha256::digest(token).into(), seats }
    }

    fn accepts(&self, authorization: &str) -> bool {
        let (scheme, token) = authorization.split_once(' ').unwrap_or_default();
        scheme.eq_ignore_ascii_case("bearer") && <[u8; 32]>::from(Sha256::digest(token.trim())) == self.token_digest
    }
}

pub(super) async fn admit(
    State(gate): State<Arc<Gate>>,
    pass: Extension<Pass>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    if headers.contains_key(ORIGIN) {
        return (StatusCode::FORBIDDEN, "Web pages may not use this agent.\n").into_response();
    }
    if !headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()).is_some_and(|value| gate.accepts(value)) {
        let advice = "Send the server's token as \"Authorization: Bearer TOKEN\".\n";
        return (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], advice).into_response();
    }
    pass.stamp();
    let is_newcomer = headers.contains_key(UPGRADE) || !headers.contains_key("acp-connection-id");
    if is_newcomer && gate.seats.available_permits() == 0 {
        return (StatusCode::SERVICE_UNAVAILABLE, "The server has as many clients as it allows.\n").into_response();
    }
    next.run(request).await
}
