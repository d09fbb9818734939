//! Values that may be secret. The settings hold a reference; the value is in the OS keychain or the environment.

use std::ffi::OsStr;
use std::fmt;

use super::keychain;
use crate::os::Environment;
use crate::{Error, Result};

const SECRET_WORDS: &[&str] = &["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "AUTHORIZATION"];
/// With one of these at its end, a name is about a secret and does not hold one.
const HARMLESS_ENDINGS: &[&str] = &["FILE", "PATH", "DIR", "URL", "ID", "NAME", "HELPER", "COMMAND", "LIMIT"];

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
            Self::Keychain(account) => match keychain::read(account).await? {
                Ok(value) => return Ok(value),
                Err(why) => why,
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

/// All that the text of a file refers to.
pub(crate) fn keychain_accounts(text: &str) -> impl Iterator<Item = String> {
    text.split("${").skip(1).filter_map(|rest| {
        let (kind, account) = rest.split_once('}')?.0.split_once(':')?;
        kind.eq_ignore_ascii_case("keychain").then(|| account.trim().into())
    })
}

/// An empty variable counts as not set.
pub(crate) fn variable(environment: &Environment, name: &str) -> Option<String> {
    environment.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into())
}

/// Whether a variable of this name is likely to hold a secret.
pub(crate) fn looks_secret(name: &str) -> bool {
    let name = name.to_uppercase();
    let words: Vec<_> = name.split(['_', '-']).collect();
    !words.last().is_some_and(|last| HARMLESS_ENDINGS.contains(last))
        && words.iter().any(|word| *word == "PAT" || SECRET_WORDS.iter().any(|secret| word.ends_with(secret)))
}
