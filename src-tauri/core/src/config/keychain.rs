//! The OS keychain. Each secret has a random account name, which the settings file refers to.

use crate::{Error, Result};

const SERVICE: &str = "tiller";

/// Why secrets cannot be stored on this machine, if they cannot.
pub(crate) async fn problem() -> Result<Option<String>> {
    let status = tokio::task::spawn_blocking(keyring::Entry::store_status).await?;
    let Err(error) = status else { return Ok(None) };
    tracing::info!(%error, "there is no keychain");
    Ok(Some(
        "No keychain is running on this machine, so Tiller cannot store secrets. Put a secret in an environment \
             variable, and give Tiller that variable's name."
            .into(),
    ))
}

/// The error ends a sentence about the secret.
pub(super) async fn read(account: &str) -> Result<Result<String, String>> {
    Ok(with_entry(account, |entry| entry.get_password()).await?.map_err(|error| match error {
        keyring::Error::NoEntry => "is no longer in the keychain. Enter it again in Settings.".into(),
        keyring::Error::NoDefaultStore => {
            "is in the keychain, but none is running. Start it, then run `tiller service stop`.".into()
        }
        error => format!("is in the keychain, which cannot be read ({error}). Unlock it and try again."),
    }))
}

pub(crate) async fn store(account: &str, secret: String) -> Result<()> {
    if let Some(problem) = problem().await? {
        return Err(Error::Usage(problem));
    }
    with_entry(account, move |entry| entry.set_password(&secret)).await?.map_err(|error| {
        Error::Failed(format!(
            "The keychain did not take the secret ({error}). Unlock it, or use an environment variable."
        ))
    })
}

/// Nothing refers to the secret any more, so a failure is no reason to stop.
pub(crate) async fn delete(account: &str) {
    match with_entry(account, |entry| entry.delete_credential()).await {
        Ok(Ok(()) | Err(keyring::Error::NoEntry)) => {}
        _ => tracing::warn!(account, "an unused secret was left in the keychain"),
    }
}

/// The keychain may wait for the user to unlock it.
async fn with_entry<T: Send + 'static>(
    account: &str,
    action: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<keyring::Result<T>> {
    let account = account.to_owned();
    Ok(tokio::task::spawn_blocking(move || action(keyring::Entry::new(SERVICE, &account)?)).await?)
}
