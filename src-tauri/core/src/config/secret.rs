//! Values that may be secret. The settings hold a reference; the value is in the OS keychain or the environment.

use std::ffi::OsStr;
use std::fmt;

use crate::agents::Environment;
use crate::{Error, Result};

const SERVICE: &str = "tiller";
const SECRET_WORDS: &[&str] = &["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "AUTHORIZATION"];

/// A value as the settings spell it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Reference {
    Text(String),
    /// `${env:NAME}`
    Variable(String),
    /// `${keychain:ACCOUNT}`
    Keychain(String),
}

impl Reference {
    pub fn parse(text: String) -> Self {
        match text.trim().strip_prefix("${").and_then(|rest| rest.strip_suffix('}')?.split_once(':')) {
            Some((kind, name)) if kind.eq_ignore_ascii_case("env") && !name.contains('}') => {
                Self::Variable(name.trim().into())
            }
            Some((kind, account)) if kind.eq_ignore_ascii_case("keychain") => Self::Keychain(account.trim().into()),
            _ => Self::Text(text),
        }
    }

    /// `what` starts the sentence of an error: "The token of Team".
    pub async fn resolve(&self, environment: &Environment, what: &str) -> Result<String> {
        let why = match self {
            Self::Text(text) => return Ok(text.clone()),
            Self::Variable(name) => match variable(environment, name) {
                Some(value) => return Ok(value),
                None => format!("comes from the variable {name}, which is not set. Set it and start Tiller again."),
            },
            Self::Keychain(account) => match keychain(account, |entry| entry.get_password()).await? {
                Ok(value) => return Ok(value),
                Err(keyring::Error::NoEntry) => "is no longer in the keychain. Enter it again in Settings.".into(),
                Err(error) => format!("is in the keychain, which cannot be read ({error}). Unlock it and try again."),
            },
        };
        Err(Error::Usage(format!("{what} {why}")))
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => formatter.write_str(text),
            Self::Variable(name) => write!(formatter, "${{env:{name}}}"),
            Self::Keychain(account) => write!(formatter, "${{keychain:{account}}}"),
        }
    }
}

/// An empty variable counts as not set.
pub(crate) fn variable(environment: &Environment, name: &str) -> Option<String> {
    environment.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into())
}

/// Whether a variable of this name is likely to hold a secret.
pub(crate) fn looks_secret(name: &str) -> bool {
    let name = name.to_uppercase();
    name.split(['_', '-']).any(|word| SECRET_WORDS.iter().any(|secret| word.ends_with(secret)))
}

/// The keychain may wait for the user to unlock it.
async fn keychain<T: Send + 'static>(
    account: &str,
    action: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<keyring::Result<T>> {
    let account = account.to_owned();
    Ok(tokio::task::spawn_blocking(move || action(keyring::Entry::new(SERVICE, &account)?)).await?)
}
