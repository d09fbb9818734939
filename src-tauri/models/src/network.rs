//! The way out to the network, as an environment gives it. One process serves callers with different environments,
//! so the HTTP client cannot be left to read its own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use reqwest::{Certificate, ClientBuilder, NoProxy, Proxy};

/// It has no `Debug`, since a proxy's address may hold a password.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Network(BTreeMap<&'static str, String>);

impl Network {
    /// Each counts in lower case too.
    pub const VARIABLES: [&str; 6] =
        ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"];

    pub fn of(environment: &BTreeMap<OsString, OsString>) -> Self {
        let set = |name: &str| environment.get(OsStr::new(name)).filter(|value| !value.is_empty());
        let value = |name: &str| Some(set(name).or(set(&name.to_lowercase()))?.to_string_lossy().into_owned());
        Self(Self::VARIABLES.into_iter().filter_map(|name| Some((name, value(name)?))).collect())
    }

    /// A server on this machine is reached with no proxy.
    pub fn client(&self, is_local: bool) -> reqwest::Result<ClientBuilder> {
        let mut client = reqwest::Client::builder();
        let [file, folder] = ["SSL_CERT_FILE", "SSL_CERT_DIR"].map(|name| self.0.get(name).map(Path::new));
        if file.or(folder).is_some() {
            let found = rustls_native_certs::load_certs_from_paths(file, folder).certs;
            let authorities = found.iter().map(|it| Certificate::from_der(it)).collect::<Result<Vec<_>, _>>()?;
            client = client.tls_certs_only(authorities);
        }
        if is_local {
            return Ok(client.no_proxy());
        }
        let exceptions = self.0.get("NO_PROXY").and_then(|hosts| NoProxy::from_string(hosts));
        let proxies = [
            self.0.get("HTTP_PROXY").map(Proxy::http),
            self.0.get("HTTPS_PROXY").map(Proxy::https),
            self.0.get("ALL_PROXY").map(Proxy::all),
        ];
        for proxy in proxies.into_iter().flatten() {
            client = client.proxy(proxy?.no_proxy(exceptions.clone()));
        }
        Ok(client)
    }
}
