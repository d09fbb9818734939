//! One server's entry as it is written, whichever tool's keys it uses. Its variables are not filled in.

use std::collections::BTreeMap;

use jsonc_parser::ast::Value;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::config::document::{Fields, Mistake, same_name};
use crate::config::{Reference, looks_secret};

/// Each group is one setting. Tiller writes the first name.
const KEYS: &[&[&str]] = &[
    &["type", "transport"],
    &["command"],
    &["args"],
    &["env", "environment"],
    &["envFile"],
    &["cwd"],
    &["url", "serverUrl", "httpUrl"],
    &["headers"],
    &["disabled"],
    &["enabled"],
];
const TRANSPORTS: &[(&str, Option<Transport>)] = &[
    ("stdio", Some(Transport::Stdio)),
    ("local", Some(Transport::Stdio)),
    ("http", Some(Transport::Http)),
    ("streamable-http", Some(Transport::Http)),
    ("sse", Some(Transport::Sse)),
    ("remote", None),
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "McpTransport")]
pub enum Transport {
    #[default]
    Stdio,
    Http,
    Sse,
}

#[derive(Clone)]
pub(crate) struct WrittenServer {
    pub transport: Option<Transport>,
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub env_file: Option<String>,
    pub cwd: Option<String>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
}

impl WrittenServer {
    pub(super) fn read(entry: &Value) -> Result<Self, Mistake> {
        let fields = Fields::of(entry, "each server")?;
        let mut words = match fields.get("command")? {
            // OpenCode lists the program with its arguments.
            Some(Value::Array(_)) => fields.texts("command")?,
            Some(nested @ Value::Object(_)) => {
                let advice =
                    "this is Zed's older form; put its \"path\" here, and its \"args\" and \"env\" beside \"command\"";
                return Err(Mistake::new(nested, advice));
            }
            _ => fields.word("command")?.into_iter().collect(),
        };
        let command = (!words.is_empty()).then(|| words.remove(0));
        words.extend(fields.texts("args")?);
        Ok(Self {
            transport: fields.choice(key_in(fields, "type"), TRANSPORTS)?.flatten(),
            command,
            args: words,
            env: fields.table(key_in(fields, "env"))?,
            env_file: fields.word("envFile")?,
            cwd: fields.word("cwd")?,
            url: fields.word(key_in(fields, "url"))?,
            headers: fields.table("headers")?,
        })
    }

    /// `url` is its address, with variables filled in where that can be done.
    pub fn transport_to(&self, url: &str) -> Transport {
        // Cursor's files name no transport; servers of the older kind listen at this path by custom.
        let is_older = url::Url::parse(url).is_ok_and(|url| url.path().trim_end_matches('/').ends_with("/sse"));
        self.transport.unwrap_or(match (&self.command, &self.url) {
            (Some(_), _) | (None, None) => Transport::Stdio,
            _ if is_older => Transport::Sse,
            _ => Transport::Http,
        })
    }

    /// All in which variables are filled in.
    pub(super) fn texts(&self) -> Vec<&String> {
        match self.transport_to("") {
            Transport::Stdio => {
                let words = self.command.iter().chain(&self.args).chain(self.env.values());
                words.chain(&self.env_file).chain(&self.cwd).collect()
            }
            Transport::Http | Transport::Sse => self.url.iter().chain(self.headers.values()).collect(),
        }
    }

    /// By the name of the variable or header.
    pub(super) fn keychain_accounts(&self) -> BTreeMap<String, String> {
        let values = if self.transport_to("") == Transport::Stdio { &self.env } else { &self.headers };
        let accounts = values.iter().filter_map(|(name, value)| match Reference::parse(value.clone()) {
            Reference::Keychain(account) => Some((name.clone(), account)),
            Reference::Text(_) | Reference::Variable(_) => None,
        });
        accounts.collect()
    }

    /// Whether a variable or a header has a secret itself, rather than the way to one.
    pub fn is_plain_secret(name: &str, value: &str) -> bool {
        looks_secret(name) && !value.is_empty() && !value.contains("${") && !value.contains("{env:")
    }

    pub(super) fn outline(&self) -> String {
        let origin = self.url.as_ref().and_then(|url| Some(url::Url::parse(url).ok()?.origin().ascii_serialization()));
        let program = self.command.as_ref().and_then(|command| Some(command.split(" -").next()?.to_owned()));
        program.or(origin).unwrap_or_default()
    }

    pub(super) fn spelling(&self) -> String {
        let pairs =
            self.env.iter().chain(&self.headers).map(|(name, value)| {
                format!("{name}={}", if Self::is_plain_secret(name, value) { "…" } else { value })
            });
        let env_file = self.env_file.as_ref().map(|file| format!("envFile={file}"));
        let words = pairs.chain(env_file).chain(self.command.iter().chain(&self.args).chain(&self.url).cloned());
        let quoted = words.map(|word| if word.contains(char::is_whitespace) { format!("{word:?}") } else { word });
        quoted.collect::<Vec<_>>().join(" ")
    }
}

pub(super) fn is_enabled(fields: Fields) -> bool {
    let says = |key, answer| fields.switch(key).ok().flatten() == Some(answer);
    !says("disabled", true) && !says("enabled", false)
}

pub(super) fn ignored_keys(fields: Fields) -> Vec<String> {
    // Copilot wants this in every entry, and all tools is what agents get.
    let takes_all_tools = fields.texts("tools").is_ok_and(|tools| tools == ["*"]);
    let is_idle = |name: &str| name.starts_with('$') || (name == "tools" && takes_all_tools);
    let names = fields.0.properties.iter().map(|field| field.name.as_str());
    names.filter(|name| group_of(name).is_none() && !is_idle(name)).map(str::to_owned).collect()
}

pub(super) fn same_key(a: &str, b: &str) -> bool {
    same_name(a, b) || group_of(a).is_some_and(|group| group_of(b) == Some(group))
}

/// Whether an object with this key is a server.
pub(super) fn is_server_key(name: &str) -> bool {
    same_key(name, "command") || same_key(name, "url")
}

fn group_of(name: &str) -> Option<&'static [&'static str]> {
    KEYS.iter().copied().find(|group| group.iter().any(|key| same_name(key, name)))
}

/// The name under which this entry has the setting.
fn key_in(fields: Fields, key: &'static str) -> &'static str {
    let is_given = |name: &&str| !matches!(fields.get(name), Ok(None));
    group_of(key).unwrap_or_default().iter().copied().find(is_given).unwrap_or(key)
}
