//! Cursor's Cloud Agents: their names in the dropdown, their key and address, and how to reach one.

use tiller_cursor::{ADDRESS_VARIABLE, KEY_VARIABLE, USUAL_ADDRESS};
use tiller_models::Network;

use super::catalogue;
use super::form::FormValue;
use super::launch::{Cloud, Launch, Reach};
use super::providers::ProviderForm;
use crate::config::{Settings, WritePolicy, variable};
use crate::os::Environment;
use crate::{Error, Result};

pub(super) const PREFIX: &str = "remote-agent:cursor";
pub(super) const TITLE: &str = "Cursor Cloud Agents";
const MAX_NAME_BYTES: usize = 200;

/// `remote-agent:cursor:NAME`, or `remote-agent:cursor` for the account's usual model.
pub(super) struct CloudModel(Option<String>);

impl CloudModel {
    /// `None` if it does not begin with `remote-agent:`.
    pub fn parse(model: &str) -> Result<Option<Self>> {
        let mut parts = model.splitn(3, ':').map(str::trim);
        if !parts.next().is_some_and(|kind| kind.eq_ignore_ascii_case("remote-agent")) {
            return Ok(None);
        }
        let is_cursor = parts.next().is_some_and(|service| service.eq_ignore_ascii_case("cursor"));
        let name = parts.next();
        let is_name = |name: &str| (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control);
        if !is_cursor || !name.is_none_or(is_name) {
            let advice =
                format!("Write {PREFIX}, or {PREFIX}:NAME with a name of at most {MAX_NAME_BYTES} characters.");
            return Err(Error::Usage(advice));
        }
        Ok(Some(Self(name.map(str::to_owned))))
    }

    pub fn model(&self) -> String {
        self.0.as_ref().map_or_else(|| PREFIX.into(), |name| format!("{PREFIX}:{name}"))
    }

    pub async fn launch(&self, settings: &Settings, environment: &Environment) -> Result<Launch> {
        Ok(Launch {
            model: self.model(),
            title: catalogue::CLOUD.title.into(),
            write_policy: WritePolicy::Direct,
            auth_method_id: None,
            profile: Some(&catalogue::CLOUD),
            reach: Reach::Cloud(Cloud { model: self.0.clone(), ..account(settings, environment).await? }),
        })
    }
}

/// The settings win over the usual variables.
pub(super) async fn account(settings: &Settings, environment: &Environment) -> Result<Cloud> {
    if let Some(problem) = settings.problem_with_providers() {
        return Err(Error::Usage(problem.message.clone()));
    }
    let key = match &settings.cursor.api_key {
        Some(key) => key.resolve(environment, "The API key for Cursor").await?,
        None => {
            variable(environment, KEY_VARIABLE).ok_or_else(|| Error::Usage(tiller_cursor::Error::NoKey.to_string()))?
        }
    };
    Ok(Cloud { address: address(settings, environment), network: Network::of(environment), model: None, key })
}

pub(super) fn address(settings: &Settings, environment: &Environment) -> String {
    let given = settings.cursor.base_url.clone().or_else(|| variable(environment, ADDRESS_VARIABLE));
    given.unwrap_or_else(|| USUAL_ADDRESS.into())
}

pub(super) fn has_key(settings: &Settings, environment: &Environment) -> bool {
    settings.cursor.api_key.is_some() || variable(environment, KEY_VARIABLE).is_some()
}

pub(super) fn form(settings: &Settings, environment: &Environment) -> ProviderForm {
    let from_variable = variable(environment, ADDRESS_VARIABLE).map(|_| format!("${ADDRESS_VARIABLE}"));
    ProviderForm {
        provider: PREFIX.into(),
        title: TITLE.into(),
        base_url: settings.cursor.base_url.clone().unwrap_or_default(),
        usual_url: from_variable.unwrap_or_else(|| USUAL_ADDRESS.into()),
        api_key: settings.cursor.api_key.as_ref().map(|key| FormValue::of(key, true)),
        needs_key: true,
        key_variable: KEY_VARIABLE.into(),
        key_variable_is_set: variable(environment, KEY_VARIABLE).is_some(),
    }
}
