//! The models that the built-in agent runs.

use tiller_models::{Endpoint, Provider};

use super::launch::{BuiltIn, Launch, Reach};
use super::{Agents, catalogue};
use crate::config::{Settings, WritePolicy, variable};
use crate::{Error, Result};

const MAX_NAME_BYTES: usize = 200;

/// `anthropic:NAME`, `openai:NAME` or `lmstudio:NAME`.
pub(super) struct NativeModel {
    provider: Provider,
    name: String,
}

impl NativeModel {
    /// `None` if the prefix is no provider's.
    pub fn parse(model: &str) -> Result<Option<Self>> {
        let (prefix, name) = model.split_once(':').unwrap_or((model, ""));
        let Some(provider) = Provider::from_prefix(&prefix.trim().to_lowercase()) else { return Ok(None) };
        let name = name.trim();
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            let prefix = provider.prefix();
            return Err(Error::Usage(format!("Name a model of at most {MAX_NAME_BYTES} characters: {prefix}:NAME.")));
        }
        Ok(Some(Self { provider, name: name.into() }))
    }

    pub fn model(&self) -> String {
        format!("{}:{}", self.provider.prefix(), self.name)
    }
}

impl Agents {
    pub(super) async fn launch_native(&self, native: NativeModel) -> Result<Launch> {
        let settings = self.settings();
        if let Some(problem) = settings.problem_with_providers() {
            return Err(Error::Usage(problem.message.clone()));
        }
        let endpoint = self.endpoint(&settings, native.provider).await?;
        if native.provider.needs_key() && endpoint.api_key.is_none() {
            return Err(Error::Usage(tiller_models::Error::NoKey(native.provider).to_string()));
        }
        Ok(Launch {
            model: native.model(),
            title: native.name.clone(),
            write_policy: WritePolicy::Approve,
            auth_method_id: None,
            profile: Some(&catalogue::BUILT_IN),
            reach: Reach::BuiltIn(BuiltIn {
                endpoint,
                model: native.name,
                history_folder: self.home.histories(),
                inherited: self.environment().await.clone(),
            }),
        })
    }

    /// The settings win over the provider's usual variables.
    async fn endpoint(&self, settings: &Settings, provider: Provider) -> Result<Endpoint> {
        let environment = self.environment().await;
        let own = settings.providers.get(&provider).cloned().unwrap_or_default();
        let api_key = match own.api_key {
            Some(key) => Some(key.resolve(environment, &format!("The API key for {}", provider.title())).await?),
            None => variable(environment, provider.key_variable()),
        };
        let base_url = own.base_url.or_else(|| variable(environment, provider.address_variable()));
        Ok(Endpoint { provider, base_url: base_url.unwrap_or_else(|| provider.default_address().into()), api_key })
    }
}
