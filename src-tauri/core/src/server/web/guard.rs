//! Keeps other web pages out. Any page can make a browser ask a server on loopback, also under a name of its own.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN, UPGRADE};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use url::Url;

/// The window's policy, with what it takes to be served.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self'; \
    img-src 'self' data:; media-src data:; connect-src 'self'; manifest-src 'self'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub(super) async fn guard(State(origins): State<Arc<[String]>>, request: Request, next: Next) -> Response {
    let mut response = match refusal(&request, &origins) {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn refusal(request: &Request, origins: &[String]) -> Option<&'static str> {
    let header = |name| request.headers().get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
    if !header(HOST).is_some_and(|host| origins.iter().any(|origin| is_host_of(host, origin))) {
        return Some("Tiller does not answer to this name. If it is a proxy's, give it to `tiller web on --url`.\n");
    }
    let only_reads = matches!(*request.method(), Method::GET | Method::HEAD) && header(UPGRADE).is_none();
    let is_ours = header(ORIGIN).map_or(only_reads, |origin| origins.iter().any(|ours| ours == origin));
    (!is_ours).then_some("Only Tiller's own page may ask this.\n")
}

fn is_host_of(host: &str, origin: &str) -> bool {
    let Some((scheme, _)) = origin.split_once(':') else { return false };
    !host.contains(['@', '/', '\\', '?', '#'])
        && Url::parse(&format!("{scheme}://{host}")).is_ok_and(|url| url.origin().ascii_serialization() == origin)
}
