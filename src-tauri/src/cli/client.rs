//! A command's link to the service.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tiller_core::{Error, Link, Place, Result, Role};

use super::output::say;

pub struct Client {
    pub place: Place,
    pub link: Link,
}

impl Client {
    pub async fn connect(place: Place, role: Role) -> Result<Self> {
        let link = place.link(role).await?;
        link.welcome().notices.iter().for_each(|notice| say(&format!("tiller: {notice}")));
        Ok(Self { place, link })
    }

    pub async fn call<T: DeserializeOwned>(&self, command: &str, args: Value) -> Result<T> {
        self.link.call(command, args).await
    }

    pub async fn folder(&self, path: &str) -> Result<String> {
        self.place.folder(&self.link, path).await
    }

    /// A file that the user has named, for the service to read. It works in another folder than we do.
    pub fn file(&self, path: &str) -> Result<String> {
        if self.is_remote() || path.starts_with('~') {
            return Ok(path.into());
        }
        let whole =
            std::path::absolute(path).map_err(|error| Error::Usage(format!("{path} cannot be used: {error}.")))?;
        Ok(whole.to_string_lossy().into())
    }

    /// The id of the thread that the user means by the start of one.
    pub async fn thread(&self, start: &str) -> Result<String> {
        self.call("thread_resolve", json!({ "start": start })).await
    }

    /// How a command for the same service begins.
    pub fn program(&self) -> String {
        match &self.place {
            Place::Host(host) => format!("tiller --host {host}"),
            Place::Here(_) => "tiller".into(),
        }
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.place, Place::Host(_))
    }
}
