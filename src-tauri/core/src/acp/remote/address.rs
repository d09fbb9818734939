use url::Url;

/// A URL without a path means the usual one.
pub(in crate::acp) fn endpoint(url: &str) -> Result<Url, String> {
    let mut url = Url::parse(url.trim()).map_err(|error| format!("its URL is not valid ({error})"))?;
    if !["ws", "wss", "http", "https"].contains(&url.scheme()) {
        return Err("its URL must start with wss://, ws://, https:// or http://".into());
    }
    if url.path() == "/" {
        url.set_path("/acp");
    }
    Ok(url)
}

/// All of a URL that is fit to show, since the rest can hold a secret.
pub(in crate::acp) fn host(url: &Url) -> &str {
    &url[url::Position::BeforeHost..url::Position::AfterPort]
}
