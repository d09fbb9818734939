//! Each provider's address and key: which apply, and how Settings edits them.

use serde::Serialize;
use serde_json::json;
use tiller_models::{Endpoint, Network, Provider};
use ts_rs::TS;

use super::form::{FormValue, NewSecrets};
use crate::config::{Patch, Settings, variable};
use crate::os::Environment;
use crate::{Error, Result};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProviderForm {
    /// The prefix of its models, without the colon.
    pub provider: String,
    pub title: String,
    /// Empty if the settings give none.
    pub base_url: String,
    /// What applies then: the default, or the name of the variable that is set.
    pub usual_url: String,
    pub api_key: Option<FormValue>,
    pub needs_key: bool,
    /// It gives the key if the settings do not.
    pub key_variable: String,
    pub key_variable_is_set: bool,
}

impl ProviderForm {
    pub(super) fn all(settings: &Settings, environment: &Environment) -> Vec<Self> {
        let form = |provider: Provider| {
            let own = settings.providers.get(&provider).cloned().unwrap_or_default();
            let from_variable = address_in(environment, provider).map(|(name, _)| format!("${name}"));
            Self {
                provider: provider.prefix().into(),
                title: provider.title().into(),
                base_url: own.base_url.unwrap_or_default(),
                usual_url: from_variable.unwrap_or_else(|| provider.default_address().into()),
                api_key: own.api_key.map(|key| FormValue::of(&key, true)),
                needs_key: provider.needs_key(),
                key_variable: provider.key_variable().into(),
                key_variable_is_set: variable(environment, provider.key_variable()).is_some(),
            }
        };
        Provider::ALL.map(form).into()
    }
}

/// The settings win over the provider's usual variables.
pub(super) async fn endpoint(settings: &Settings, environment: &Environment, provider: Provider) -> Result<Endpoint> {
    if let Some(problem) = settings.problem_with_providers() {
        return Err(Error::Usage(problem.message.clone()));
    }
    let own = settings.providers.get(&provider).cloned().unwrap_or_default();
    let api_key = match own.api_key {
        Some(key) => Some(key.resolve(environment, &format!("The API key for {}", provider.title())).await?),
        None => variable(environment, provider.key_variable()),
    };
    let workspace = own.workspace_id.or_else(|| variable(environment, "ANTHROPIC_WORKSPACE_ID"));
    Ok(Endpoint {
        provider,
        base_url: address(settings, environment, provider),
        api_key,
        workspace: workspace.filter(|_| provider == Provider::Anthropic),
        network: Network::of(environment),
    })
}

/// The change to the settings that saves a provider's form. A key that was typed in goes to `secrets`.
pub(super) fn provider_patch(
    name: &str,
    base_url: &str,
    api_key: Option<FormValue>,
    secrets: &mut NewSecrets,
) -> Result<Patch> {
    let base_url = Some(base_url.trim()).filter(|url| !url.is_empty());
    let is_usable = |url: url::Url| matches!(url.scheme(), "http" | "https") && url.password().is_none();
    if base_url.is_some_and(|url| !url::Url::parse(url).is_ok_and(is_usable)) {
        return Err(Error::Usage("The address must start with https:// or http://, and hold no password.".into()));
    }
    let mut fields = json!({ "baseUrl": base_url });
    if !matches!(api_key, Some(FormValue::InKeychain | FormValue::InFile)) {
        fields["apiKey"] = api_key.map(|key| key.spell("The API key", true, secrets)).transpose()?.into();
    }
    Ok(Patch::from_iter([("providers".into(), json!({ name: fields }))]))
}

pub(super) fn address(settings: &Settings, environment: &Environment, provider: Provider) -> String {
    let own = settings.providers.get(&provider).and_then(|own| own.base_url.clone());
    own.or_else(|| address_in(environment, provider).map(|(_, address)| address))
        .unwrap_or_else(|| provider.default_address().into())
}

/// The variable that gives the provider's address, and that address.
pub(super) fn address_in(environment: &Environment, provider: Provider) -> Option<(&'static str, String)> {
    let read = |name| Some((name, variable(environment, name)?));
    read(provider.address_variable()).or_else(|| {
        let (name, host) = read("OLLAMA_HOST").filter(|_| provider == Provider::Ollama)?;
        Some((name, ollama_address(host.trim())))
    })
}

/// Ollama's own variable may lack the scheme, the host or the port, and often says where the server listens.
fn ollama_address(host: &str) -> String {
    let (scheme, rest) = host.split_once("://").unwrap_or(("http", host));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (name, port) = authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).unwrap_or((authority, ""));
    let name = if matches!(name, "" | "0.0.0.0" | "[::]") { "localhost" } else { name };
    match port {
        "" if host.contains("://") => format!("{scheme}://{name}{path}"),
        "" => format!("{scheme}://{name}:11434{path}"),
        port => format!("{scheme}://{name}:{port}{path}"),
    }
}

pub(super) fn provider_named(name: &str) -> Result<Provider> {
    Provider::from_prefix(name)
        .ok_or_else(|| Error::Usage(format!("\"{name}\" is not anthropic, openai, lmstudio or ollama.")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn ollamas_own_variable_is_read_as_ollama_reads_it() {
        for (host, address) in [
            ("0.0.0.0", "http://localhost:11434"),
            (":8080", "http://localhost:8080"),
            ("[::1]", "http://[::1]:11434"),
            ("box.test:1/ollama", "http://box.test:1/ollama"),
            ("https://box.test", "https://box.test"),
        ] {
            assert_eq!(super::ollama_address(host), address);
        }
    }
}
