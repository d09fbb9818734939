//! A server that is ready to be passed on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;
use tiller_models::SECRETS_KEY;

use super::variables::{Answers, Variables, uses_of_inputs};
use super::written::{Transport, WrittenServer};
use crate::config::Reference;
use crate::config::document::Document;

/// It has no `Debug`, since its variables are filled in.
#[derive(Clone, PartialEq)]
pub(crate) enum McpServer {
    Stdio { command: PathBuf, args: Vec<String>, env: BTreeMap<String, String> },
    Http { url: String, headers: BTreeMap<String, String> },
    Sse { url: String, headers: BTreeMap<String, String> },
}

/// A server with the secrets from the keychain filled in.
pub(crate) struct UnlockedServer {
    pub server: McpServer,
    pub secrets: Vec<String>,
}

impl UnlockedServer {
    pub fn to_acp(&self, name: &str) -> serde_json::Value {
        self.server.to_acp(name)
    }

    /// For Tiller's own MCP client, which then keeps them out of what it says of the server.
    pub fn to_acp_with_secrets(&self, name: &str) -> serde_json::Value {
        let mut entry = self.to_acp(name);
        if !self.secrets.is_empty() {
            entry["_meta"] = json!({ SECRETS_KEY: self.secrets });
        }
        entry
    }
}

impl McpServer {
    /// Secrets in the keychain stay as they are written: listing a server must not unlock it. So an answer may be just
    /// the spelling of its input, and what holds one of those cannot be checked yet.
    pub(super) fn of(written: &WrittenServer, variables: &Variables, answers: &Answers) -> Result<Self, String> {
        let expand = |text: &String| variables.expand(text, answers);
        let is_known = |text: &String| uses_of_inputs(text).next().is_none();
        let table = |table: &BTreeMap<String, String>| -> Result<BTreeMap<_, _>, String> {
            let value = |text: &String| match Reference::parse(text.clone()) {
                Reference::Keychain(_) => Ok(text.clone()),
                Reference::Text(_) | Reference::Variable(_) => expand(text),
            };
            table.iter().map(|(name, text)| Ok((name.clone(), value(text)?))).collect()
        };
        match (written.transport, &written.command, &written.url) {
            (None | Some(Transport::Stdio), Some(command), _) => {
                let cwd = written.cwd.as_ref().map(expand).transpose()?.filter(is_known);
                if cwd.is_some_and(|cwd| variables.project.join(cwd) != variables.project) {
                    return Err("ACP cannot pass on a \"cwd\"; remove it, or start the server from a script".into());
                }
                let mut env = match written.env_file.as_ref().map(expand).transpose()?.filter(is_known) {
                    Some(file) => read_env_file(&variables.folder.join(crate::config::expand_tilde(file)))?,
                    None => BTreeMap::new(),
                };
                env.append(&mut table(&written.env)?);
                let args = written.args.iter().map(expand).collect::<Result<_, _>>()?;
                Ok(Self::Stdio { command: expand(command)?.into(), args, env })
            }
            (None | Some(Transport::Http | Transport::Sse), _, Some(url)) => {
                let url = expand(url)?;
                let headers = table(&written.headers)?;
                if is_known(&url) && !url::Url::parse(&url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
                    return Err("\"url\" must start with https:// or http://".into());
                }
                let is_sse = written.transport_to(&url) == Transport::Sse;
                Ok(if is_sse { Self::Sse { url, headers } } else { Self::Http { url, headers } })
            }
            (Some(Transport::Stdio), ..) => Err("this server needs a \"command\"".into()),
            (Some(_), ..) => Err("this server needs a \"url\"".into()),
            (None, ..) => Err("this server needs a \"command\" or a \"url\"".into()),
        }
    }

    /// Its variables, or its headers.
    pub fn values(&self) -> &BTreeMap<String, String> {
        let (Self::Stdio { env: values, .. } | Self::Http { headers: values, .. } | Self::Sse { headers: values, .. }) =
            self;
        values
    }

    pub(super) fn values_mut(&mut self) -> &mut BTreeMap<String, String> {
        let (Self::Stdio { env: values, .. } | Self::Http { headers: values, .. } | Self::Sse { headers: values, .. }) =
            self;
        values
    }

    /// An item of ACP's `mcpServers`. Strict agents want every list, even an empty one.
    pub fn to_acp(&self, name: &str) -> serde_json::Value {
        let pairs: Vec<_> = self.values().iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
        match self {
            Self::Stdio { command, args, .. } => {
                json!({ "name": name, "command": command.to_string_lossy(), "args": args, "env": pairs })
            }
            Self::Http { url, .. } => json!({ "type": "http", "name": name, "url": url, "headers": pairs }),
            Self::Sse { url, .. } => json!({ "type": "sse", "name": name, "url": url, "headers": pairs }),
        }
    }
}

fn read_env_file(path: &Path) -> Result<BTreeMap<String, String>, String> {
    let text = Document::read(path).map(|file| file.text).ok().filter(|_| path.is_file());
    let text = text.ok_or_else(|| format!("its envFile {} cannot be read as text", path.display()))?;
    // The parser's own error would quote the line, secret and all.
    let pairs: Result<_, _> = dotenvy::from_read_iter(text.replace("\r\n", "\n").as_bytes()).collect();
    pairs.map_err(|_| format!("its envFile {} has a line that is not NAME=value", path.display()))
}
