//! An MCP server's entry as Settings shows and edits it. A secret can be put in, and never comes back out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::agents::form::{FormValue, FormVariable, NewSecrets, changed_fields, changed_variables, list, word};
use crate::config::{Patch, Reference, Transport, WrittenServer};
use crate::{Error, Result};

const MAX_NAME_BYTES: usize = 64;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct McpForm {
    pub name: String,
    pub transport: Transport,
    /// Here and below, `${…}` is as it is written in the file.
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<FormVariable>,
    pub url: String,
    pub headers: Vec<FormVariable>,
    pub disabled: bool,
}

impl McpForm {
    pub(super) fn of(name: &str, written: &WrittenServer, enabled: bool) -> Self {
        let variable = |(name, text): (&String, &String)| FormVariable {
            name: name.clone(),
            value: FormValue::of(&Reference::parse(text.clone()), WrittenServer::is_plain_secret(name, text)),
        };
        let variables = |table: &BTreeMap<_, _>| table.iter().map(variable).collect();
        let url = written.url.clone().unwrap_or_default();
        Self {
            name: name.into(),
            transport: written.transport_to(&url),
            command: written.command.clone().unwrap_or_default(),
            args: written.args.clone(),
            env: variables(&written.env),
            headers: variables(&written.headers),
            disabled: !enabled,
            url,
        }
    }

    /// Only what the user changed, so that an edit made in the file meanwhile survives.
    pub(super) fn changes_since(&self, was: &Self, secrets: &mut NewSecrets) -> Result<Patch> {
        self.check_changes(was)?;
        let mut patch = changed_fields(self.plain_fields(), was.plain_fields());
        // A file may have the command and its arguments in one list, and may leave the transport to the address.
        for together in [["command", "args"], ["type", "url"]] {
            if together.iter().any(|key| patch.contains_key(*key)) {
                let fields = self.plain_fields().into_iter().filter(|(key, _)| together.contains(key));
                patch.extend(fields.map(|(key, value)| (key.into(), value)));
            }
        }
        if patch.contains_key("disabled") {
            patch.insert("enabled".into(), Value::Null);
        }
        let is_secret = WrittenServer::is_plain_secret;
        patch.insert("env".into(), changed_variables(&self.env, &was.env, is_secret, secrets)?);
        patch.insert("headers".into(), changed_variables(&self.headers, &was.headers, is_secret, secrets)?);
        Ok(patch)
    }

    fn check_changes(&self, was: &Self) -> Result<()> {
        let refuse = |why: &str| Err(Error::Usage(why.into()));
        let name = self.name.trim();
        // Agents put the name into their tools' names, which providers restrict.
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if name.is_empty() || (name != was.name && (!is_plain || name.len() > MAX_NAME_BYTES)) {
            return refuse(&format!(
                "Give the server a name of 1 to {MAX_NAME_BYTES} letters, digits, dashes or underscores."
            ));
        }
        // An entry with a mistake can still be turned off.
        if (self.transport, &self.command, &self.url) == (was.transport, &was.command, &was.url) && !was.name.is_empty()
        {
            return Ok(());
        }
        let url = self.url.trim();
        match (self.transport, url::Url::parse(url)) {
            (Transport::Stdio, _) if self.command.trim().is_empty() => {
                refuse("Give the command that starts the server.")
            }
            (Transport::Stdio, _) => Ok(()),
            (_, Ok(url)) if url.password().is_some() => {
                refuse("The address holds a password. Send it in a header instead.")
            }
            (_, Ok(url)) if matches!(url.scheme(), "http" | "https") => Ok(()),
            _ if url.contains("${") => Ok(()),
            _ => refuse("The address must start with https:// or http://."),
        }
    }

    /// A default is `null`, which keeps it out of the file.
    fn plain_fields(&self) -> [(&'static str, Value); 5] {
        [
            ("type", json!(Some(self.transport).filter(|transport| *transport != Transport::Stdio))),
            ("command", word(&self.command)),
            ("args", list(&self.args)),
            ("url", word(&self.url)),
            ("disabled", json!(self.disabled.then_some(true))),
        ]
    }
}
