//! Where browsers reach Tiller: the address, its encryption, and the names under which it may be asked for.

use std::net::SocketAddr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};
use ts_rs::TS;
use url::Url;

use crate::agents::is_exposed;
use crate::config::expand_tilde;
use crate::os::door::listen;
use crate::{Error, Result};

const USUAL_ADDRESS: &str = "127.0.0.1:7421";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct WebSettings {
    /// HOST:PORT, or a port on loopback.
    pub listen: Option<String>,
    /// What a browser opens, if that is a proxy or the certificate's name.
    pub url: Option<String>,
    /// The paths of PEM files.
    pub certificate: Option<String>,
    pub key: Option<String>,
}

pub(crate) struct Site {
    pub listener: TcpListener,
    pub tls: Option<TlsAcceptor>,
    /// Such as `https://desk.example`. Links are made with the first.
    pub origins: Vec<String>,
}

impl Site {
    /// The settings then name the port that was taken, since a browser's pairing holds for that port alone.
    pub(super) async fn open(settings: &mut WebSettings) -> Result<Self> {
        let tls = match (&settings.certificate, &settings.key) {
            (Some(certificate), Some(key)) => Some(acceptor(certificate, key)?),
            (None, None) => None,
            _ => return Err(Error::Usage("A certificate and its key go together. Give both.".into())),
        };
        let named = settings.url.as_deref().map(origin_of).transpose()?;
        let listener = listen(settings.listen.as_deref().map_or(USUAL_ADDRESS, str::trim)).await?;
        let address =
            listener.local_addr().map_err(|error| Error::Failed(format!("Tiller cannot listen: {error}.")))?;
        if tls.is_none() && !address.ip().is_loopback() {
            return Err(Error::Usage(format!(
                "Other machines can reach {address}, and plain HTTP would let them read and take over a session. \
                 Give a certificate and its key (--cert, --key). Or stay on loopback behind a proxy such as \
                 `tailscale serve`, and give its address (--url)."
            )));
        }
        let origins: Vec<_> = named.into_iter().chain(own_origins(address, tls.is_some())).collect();
        if origins.is_empty() {
            return Err(Error::Usage(
                "Give the address that browsers will open, as the certificate names it (--url).".into(),
            ));
        }
        settings.listen = Some(address.to_string());
        Ok(Self { listener, tls, origins })
    }
}

fn own_origins(address: SocketAddr, is_encrypted: bool) -> Vec<String> {
    let scheme = if is_encrypted { "https" } else { "http" };
    let by_number = (!address.ip().is_unspecified()).then(|| address.to_string());
    let by_name = address.ip().is_loopback().then(|| format!("localhost:{}", address.port()));
    by_number.into_iter().chain(by_name).filter_map(|host| origin_of(&format!("{scheme}://{host}")).ok()).collect()
}

fn origin_of(address: &str) -> Result<String> {
    let is_usable = |url: &Url| matches!(url.scheme(), "http" | "https") && !is_exposed(url) && url.path() == "/";
    let url = Url::parse(address.trim()).ok().filter(is_usable);
    url.map(|url| url.origin().ascii_serialization()).ok_or_else(|| {
        Error::Usage(format!(
            "\"{address}\" cannot be used. Write it as https://NAME or https://NAME:PORT, with no path."
        ))
    })
}

fn acceptor(certificate: &str, key: &str) -> Result<TlsAcceptor> {
    let unusable = |path: &str, error: &dyn std::fmt::Display| Error::Usage(format!("{path} cannot be used: {error}."));
    let read = |path: &str| {
        let bytes = std::fs::read(expand_tilde(path)).map_err(|error| unusable(path, &error))?;
        Ok::<_, Error>(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    };
    let chain: Vec<_> = CertificateDer::pem_slice_iter(read(certificate)?.as_bytes()).flatten().collect();
    if chain.is_empty() {
        return Err(unusable(certificate, &"it holds no certificate in PEM form"));
    }
    let private = PrivateKeyDer::from_pem_slice(read(key)?.as_bytes())
        .map_err(|_| unusable(key, &"it holds no private key in PEM form that is free of a password"))?;
    let config = ServerConfig::builder_with_provider(crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|config| config.with_no_client_auth().with_single_cert(chain, private))
        .map_err(|error| unusable(&format!("{certificate} with {key}"), &error))?;
    Ok(Arc::new(config).into())
}
