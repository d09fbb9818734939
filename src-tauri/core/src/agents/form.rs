//! An agent's entry as Settings shows and edits it. A secret can be put in, and never comes back out.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::config::{AgentSettings, Patch, Reference, WritePolicy, looks_secret};
use crate::{Error, Result};

const MAX_ID_BYTES: usize = 64;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct AgentForm {
    pub id: String,
    /// Here and below, empty text means that the entry leaves it out.
    pub title: String,
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<FormVariable>,
    pub disabled: bool,
    pub auth_method_id: String,
    pub write_policy: WritePolicy,
    #[serde(default)]
    pub sandbox: bool,
    pub url: String,
    pub token: Option<FormValue>,
    pub cwd: String,
    pub local_access: bool,
    pub publish_servers: Vec<String>,
    pub publish_project: bool,
    pub publish_asks: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FormVariable {
    pub name: String,
    pub value: FormValue,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FormValue {
    Text {
        text: String,
    },
    /// The name of an environment variable.
    Variable {
        text: String,
    },
    /// A new secret, on its way to the keychain.
    Secret {
        text: String,
    },
    InKeychain,
    /// A secret that the user wrote into the file.
    InFile,
}

/// The secrets that an edit needs in the keychain, by account.
#[derive(Default)]
pub(super) struct NewSecrets(pub Vec<(String, String)>);

impl FormValue {
    pub(super) fn of(reference: &Reference, is_secret: bool) -> Self {
        match reference {
            Reference::Text(_) if is_secret => Self::InFile,
            Reference::Text(text) => Self::Text { text: text.clone() },
            Reference::Variable(name) => Self::Variable { text: name.clone() },
            Reference::Keychain(_) => Self::InKeychain,
        }
    }

    /// What goes into the file for a value that has changed.
    pub(super) fn spell(&self, what: &str, is_secret: bool, secrets: &mut NewSecrets) -> Result<String> {
        let refuse = |why: &str| Err(Error::Usage(format!("{what} {why}")));
        match self {
            Self::Text { text } if text.contains('\0') => refuse("cannot hold a NUL character."),
            Self::Text { text } if is_secret && !text.is_empty() => {
                refuse("looks like a secret. Keep it in the keychain, or take it from an environment variable.")
            }
            Self::Text { text } => Ok(text.clone()),
            Self::Variable { text } => match variable_name(text) {
                Some(name) => Ok(Reference::Variable(name.into()).to_string()),
                None => refuse("needs the name of an environment variable, such as MY_TOKEN, rather than its value."),
            },
            Self::Secret { text } if text.trim().is_empty() => refuse("is empty. Enter it, or remove it."),
            Self::Secret { text } => {
                let account = crate::new_id();
                secrets.0.push((account.clone(), text.trim().into()));
                Ok(Reference::Keychain(account).to_string())
            }
            Self::InKeychain | Self::InFile => refuse("has to be entered again."),
        }
    }
}

impl AgentForm {
    pub(super) fn of(agent: &AgentSettings) -> Self {
        let text = |text: &Option<String>| text.clone().unwrap_or_default();
        let variable = |(name, value): (&String, _)| FormVariable {
            name: name.clone(),
            value: FormValue::of(value, looks_secret(name)),
        };
        Self {
            id: agent.id.clone(),
            title: text(&agent.title),
            command: text(&agent.command),
            args: agent.args.clone(),
            env: agent.env.iter().map(variable).collect(),
            disabled: !agent.enabled,
            auth_method_id: text(&agent.auth_method_id),
            write_policy: agent.write_policy,
            sandbox: agent.sandbox,
            url: text(&agent.url),
            token: agent.token.as_ref().map(|token| FormValue::of(token, true)),
            cwd: text(&agent.cwd),
            local_access: agent.local_access,
            publish_servers: agent.publish_servers.clone(),
            publish_project: agent.publish_project,
            publish_asks: agent.publish_asks,
        }
    }

    /// Only what the user changed, so that an edit made in the file meanwhile survives.
    pub(super) fn changes_since(&self, was: &Self, secrets: &mut NewSecrets) -> Result<Patch> {
        self.check_changes(was)?;
        let mut patch = changed_fields(self.plain_fields(), was.plain_fields());
        patch.insert("env".into(), changed_variables(&self.env, &was.env, |name, _| looks_secret(name), secrets)?);
        if self.token != was.token {
            let spelt = self.token.as_ref().map(|token| token.spell("The token", true, secrets)).transpose()?;
            let (token, variable) = match spelt.map(Reference::parse) {
                Some(Reference::Variable(name)) => (None, Some(name)),
                other => (other.map(|token| token.to_string()), None),
            };
            patch.extend([("token".into(), token.into()), ("tokenEnv".into(), variable.into())]);
        }
        Ok(patch)
    }

    fn check_changes(&self, was: &Self) -> Result<()> {
        let id = self.id.trim();
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        if id.is_empty() || (id != was.id && (!is_plain || id.len() > MAX_ID_BYTES)) {
            return Err(Error::Usage(format!(
                "Give the agent an id of 1 to {MAX_ID_BYTES} letters, digits, dots, dashes or underscores."
            )));
        }
        if self.url != was.url && url::Url::parse(self.url.trim()).is_ok_and(|url| url.password().is_some()) {
            return Err(Error::Usage("The address holds a password. Enter that as the token instead.".into()));
        }
        Ok(())
    }

    /// A default is `null`, which keeps it out of the file.
    fn plain_fields(&self) -> [(&'static str, Value); 14] {
        [
            ("id", word(&self.id)),
            ("title", word(&self.title)),
            ("command", word(&self.command)),
            ("args", list(&self.args)),
            ("url", word(&self.url)),
            ("cwd", word(&self.cwd)),
            ("enabled", json!(self.disabled.then_some(false))),
            ("authMethodId", word(&self.auth_method_id)),
            ("writePolicy", json!(Some(self.write_policy).filter(|policy| *policy != WritePolicy::default()))),
            ("sandbox", json!(self.sandbox.then_some(true))),
            ("localAccess", json!(self.local_access.then_some(true))),
            ("publishServers", list(&self.publish_servers)),
            ("publishProject", json!(self.publish_project.then_some(true))),
            ("publishAsks", json!(self.publish_asks.then_some(true))),
        ]
    }
}

pub(super) fn word(text: &str) -> Value {
    json!(Some(text.trim()).filter(|text| !text.is_empty()))
}

pub(super) fn list(items: &[String]) -> Value {
    json!(Some(items).filter(|items| !items.is_empty()))
}

pub(super) fn changed_fields<const N: usize>(now: [(&str, Value); N], was: [(&str, Value); N]) -> Patch {
    now.into_iter().zip(was).filter(|(now, was)| now != was).map(|((name, value), _)| (name.into(), value)).collect()
}

/// The patch for a table of variables or headers. `is_secret` is given a name, and the text entered for it.
pub(super) fn changed_variables(
    now: &[FormVariable],
    was: &[FormVariable],
    is_secret: fn(&str, &str) -> bool,
    secrets: &mut NewSecrets,
) -> Result<Value> {
    let mut patch: Patch = was.iter().map(|old| (old.name.clone(), Value::Null)).collect();
    for (index, variable) in now.iter().enumerate() {
        let name = variable.name.trim();
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(Error::Usage("Each value needs a name, with no = in it.".into()));
        }
        if now[..index].iter().any(|earlier| earlier.name.trim() == name) {
            return Err(Error::Usage(format!("{name} is given twice. Remove one.")));
        }
        let is_secret = matches!(&variable.value, FormValue::Text { text } if is_secret(name, text));
        match was.contains(variable) {
            true => patch.remove(&variable.name),
            false => patch.insert(name.into(), variable.value.spell(name, is_secret, secrets)?.into()),
        };
    }
    Ok(patch.into())
}

/// Where a secret from another tool's file goes, and a sentence that says so. With no keychain it is left to `variable`.
pub(super) fn brought_secret(what: &str, text: String, variable: String, has_keychain: bool) -> (FormValue, String) {
    if has_keychain {
        return (FormValue::Secret { text }, format!(" Its {what} is in the keychain."));
    }
    let fate = format!(" There is no keychain, so its {what} was not copied: put it in the variable {variable}.");
    (FormValue::Variable { text: variable }, fate)
}

/// A valid name of a variable, made from these words.
pub(super) fn variable_for(words: &str) -> String {
    let name = words.to_ascii_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if name.starts_with(|first: char| first.is_ascii_digit()) { format!("_{name}") } else { name }
}

/// Strict, so that a key pasted by mistake does not end up in the file.
fn variable_name(text: &str) -> Option<&str> {
    let name = text.trim().trim_start_matches(['$', '{']).trim_end_matches('}');
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_one_case = name == name.to_uppercase() || (name == name.to_lowercase() && name.len() < 24);
    (is_word && is_one_case && name.starts_with(|first: char| !first.is_ascii_digit())).then_some(name)
}
