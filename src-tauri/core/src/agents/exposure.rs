//! Whether others on the network can read what goes to an address.

use url::Host;

pub(crate) fn cleartext_warning(url: &str) -> Option<String> {
    let url = url::Url::parse(url).ok().filter(is_exposed)?;
    let secure = if url.scheme() == "ws" { "wss" } else { "https" };
    Some(format!("The token would travel unencrypted to {}. Use {secure}:// or an SSH tunnel.", url.host_str()?))
}

/// Whether traffic to this address leaves the machine unencrypted.
pub(crate) fn is_exposed(url: &url::Url) -> bool {
    matches!(url.scheme(), "ws" | "http") && !is_loopback(url)
}

pub(crate) fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::cleartext_warning;

    #[test]
    fn only_an_unencrypted_link_off_this_machine_is_warned_about() {
        for url in ["wss://host.test/acp", "ws://localhost:1", "http://127.0.0.2", "ws://[::1]:1"] {
            assert_eq!(cleartext_warning(url), None);
        }
        assert!(cleartext_warning("WS://127.0.0.1.host.test").unwrap().contains("to 127.0.0.1.host.test. Use wss://"));
    }
}
