//! The secrets in a server's settings, which it may quote when it fails.

use agent_client_protocol::v1::schema::McpServer;
use reqwest::Url;
use serde_json::Value;

/// The key in a server's `_meta` under which the client lists them.
pub const SECRETS_KEY: &str = "tiller/secrets";

/// Each with what stands in for it. Longest first, so that a secret which holds another goes whole.
#[derive(Clone)]
pub(super) struct Secrets(Vec<(String, &'static str)>);

impl Secrets {
    pub fn of(server: &McpServer) -> Self {
        let (meta, url) = match server {
            McpServer::Stdio(server) => (server.meta.as_ref(), None),
            McpServer::Http(server) => (server.meta.as_ref(), Some(&server.url)),
            _ => (None, None),
        };
        let listed = meta.and_then(|meta| meta.get(SECRETS_KEY)?.as_array()).into_iter().flatten();
        let mut secrets: Vec<_> = listed.filter_map(Value::as_str).map(|it| (it.to_owned(), "[redacted]")).collect();
        // The address may hold a token, and reqwest quotes it in its own spelling.
        let spelled = url.and_then(|url| Url::parse(url).ok()).map(String::from);
        secrets.extend(url.cloned().into_iter().chain(spelled).map(|url| (url, "its address")));
        secrets.retain(|(secret, _)| !secret.is_empty());
        secrets.sort_by_key(|(secret, _)| std::cmp::Reverse(secret.len()));
        Self(secrets)
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text: String, (secret, mask)| text.replace(secret, mask))
    }
}
