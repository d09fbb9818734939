//! How to reach a provider.

use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::Url;

use crate::text::root_cause;
use crate::{Error, Network, Provider};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Endpoint {
    pub provider: Provider,
    /// With or without `/v1` and a trailing slash.
    pub base_url: String,
    pub api_key: Option<String>,
    /// Some of Anthropic's keys work only with the id of a workspace.
    pub workspace: Option<String>,
    pub network: Network,
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Endpoint")
            .field("provider", &self.provider)
            .field("origin", &self.origin())
            .field("has_key", &self.api_key.is_some())
            .finish()
    }
}

impl Endpoint {
    /// The URL that routes such as `models` are joined to.
    pub(crate) fn api_root(&self) -> Result<Url, Error> {
        let url = Url::parse(self.base_url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or(Error::Address(self.provider))?;
        let path = url.path().trim_end_matches('/');
        // Ollama's documentation gives its address with `/api`, which lies beside `/v1`.
        let path = path.strip_suffix("/api").filter(|_| self.provider == Provider::Ollama).unwrap_or(path);
        let is_version = |segment: &str| matches!(segment.as_bytes(), [b'v', b'0'..=b'9', ..]);
        // Anthropic's own clients always add `/v1`; OpenAI-compatible servers also use `/v4` and `/v1beta/openai`.
        let versioned = match self.provider {
            Provider::Anthropic | Provider::Ollama => path.ends_with("/v1"),
            Provider::OpenAi | Provider::LmStudio => path.split('/').any(is_version),
        };
        url.set_path(&format!("{path}{}", if versioned { "/" } else { "/v1/" }));
        Ok(url)
    }

    /// The address without the parts that may hold a secret.
    pub(crate) fn origin(&self) -> String {
        self.api_root().map_or_else(|_| "an invalid address".into(), |url| url.origin().ascii_serialization())
    }

    pub(crate) fn key(&self) -> Result<Option<&str>, Error> {
        match self.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty()) {
            None if self.provider.needs_key() => Err(Error::NoKey(self.provider)),
            Some(key) if !key.bytes().all(|byte| matches!(byte, b' '..=b'~')) => Err(Error::UnusableKey(self.provider)),
            key => Ok(key),
        }
    }

    pub(crate) fn http_client(&self) -> Result<reqwest::Client, Error> {
        http_client(&self.api_root()?, &self.network)
    }
}

pub(crate) fn http_client(url: &Url, network: &Network) -> Result<reqwest::Client, Error> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    // A redirect would carry headers such as `x-api-key` to another host.
    let build = |client: reqwest::ClientBuilder| {
        client.connect_timeout(CONNECT_TIMEOUT).redirect(reqwest::redirect::Policy::none()).build()
    };
    network.client(is_local).and_then(build).map_err(|error| Error::Http(root_cause(&error)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(provider: Provider, base_url: &str) -> Endpoint {
        Endpoint {
            provider,
            base_url: base_url.into(),
            api_key: Some("sk-secret".into()),
            workspace: None,
            network: Network::default(),
        }
    }

    #[test]
    fn addresses_work_with_or_without_a_version() {
        for (provider, given, root) in [
            (Provider::OpenAi, "http://host.test", "http://host.test/v1/"),
            (Provider::OpenAi, " http://host.test/v1/ ", "http://host.test/v1/"),
            (Provider::LmStudio, "http://host.test/v1beta/openai", "http://host.test/v1beta/openai/"),
            (Provider::Ollama, "http://host.test/api/", "http://host.test/v1/"),
            (Provider::Anthropic, "http://host.test/v1", "http://host.test/v1/"),
            (Provider::Anthropic, "http://host.test/v1/team/claude/", "http://host.test/v1/team/claude/v1/"),
        ] {
            assert_eq!(endpoint(provider, given).api_root().unwrap().as_str(), root);
        }
        assert!(matches!(endpoint(Provider::LmStudio, "host.test:1234").api_root(), Err(Error::Address(_))));
    }

    #[test]
    fn debug_shows_no_secret() {
        let shown = format!("{:?}", endpoint(Provider::OpenAi, "http://me:secret@host.test/v1?key=secret"));
        assert!(shown.contains("host.test") && !shown.contains("secret"), "{shown}");
    }
}
