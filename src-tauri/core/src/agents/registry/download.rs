//! Fetching the index and archives.

use std::error::Error as _;
use std::io::Write;
use std::time::Duration;

use reqwest::redirect::Policy;
use sha2::{Digest, Sha256};
use tiller_models::Network;
use url::Url;

use crate::agents::{is_exposed, is_loopback};
use crate::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 10;

/// What is fetched gets run, so nobody on the way may be able to change it.
pub(super) fn safe_address(address: &str) -> Result<Url> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https") && !is_exposed(url));
    url.ok_or_else(|| Error::Usage(format!("\"{address}\" cannot be used. The address must start with https://.")))
}

/// Returns the SHA-256 of what it wrote. `progress` gets the bytes so far and the total.
pub(super) async fn download(
    network: &Network,
    address: &str,
    limit: u64,
    target: &mut (impl Write + Send),
    progress: impl Fn(u64, Option<u64>),
) -> Result<String> {
    let url = safe_address(address)?;
    let host = url.host_str().unwrap_or_default().to_owned();
    let failed = |why: String| Error::Failed(format!("The download from {host} failed: {why}."));
    let broke = |error: reqwest::Error| {
        let causes = std::iter::successors(error.source(), |cause| (*cause).source());
        failed(causes.last().map_or_else(|| "the connection broke".into(), ToString::to_string))
    };
    let redirects = Policy::custom(|attempt| match attempt.previous().len() {
        _ if is_exposed(attempt.url()) => attempt.error("it was redirected to an unencrypted address"),
        MAX_REDIRECTS.. => attempt.error("it was redirected too often"),
        _ => attempt.follow(),
    });
    let client = network
        .client(is_loopback(&url))
        .map_err(broke)?
        .user_agent(concat!("tiller/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(SILENCE_TIMEOUT)
        .redirect(redirects);
    let mut response = client.build().map_err(broke)?.get(url).send().await.map_err(broke)?;
    if !response.status().is_success() {
        return Err(failed(format!("the server answered {}", response.status())));
    }
    let total = response.content_length();
    let mut done = 0;
    let mut hash = Sha256::new();
    while let Some(piece) = response.chunk().await.map_err(broke)? {
        done += piece.len() as u64;
        if done.max(total.unwrap_or(0)) > limit {
            return Err(failed(format!("it is larger than the limit of {} MiB", limit >> 20)));
        }
        hash.update(&piece);
        target.write_all(&piece).map_err(|error| failed(format!("it could not be saved ({error})")))?;
        progress(done, total);
    }
    Ok(hex::encode(hash.finalize()))
}
