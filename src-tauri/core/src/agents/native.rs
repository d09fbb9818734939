//! The models that the built-in agent runs.

use tiller_models::Provider;

use super::catalogue;
use super::launch::{BuiltIn, Launch, Reach};
use super::providers::endpoint;
use crate::config::{Settings, WritePolicy};
use crate::os::Environment;
use crate::{Error, Home, Result};

const MAX_NAME_BYTES: usize = 200;

/// `anthropic:NAME`, `openai:NAME`, `lmstudio:NAME` or `ollama:NAME`.
pub(super) struct NativeModel {
    pub provider: Provider,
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

    pub async fn agent(&self, settings: &Settings, environment: &Environment, home: &Home) -> Result<BuiltIn> {
        let endpoint = endpoint(settings, environment, self.provider).await?;
        if self.provider.needs_key() && endpoint.api_key.is_none() {
            return Err(Error::Usage(tiller_models::Error::NoKey(self.provider).to_string()));
        }
        Ok(BuiltIn {
            endpoint,
            model: self.name.clone(),
            history_folder: home.histories(),
            inherited: environment.clone(),
        })
    }

    pub fn launch(&self, agent: BuiltIn) -> Launch {
        Launch {
            model: self.model(),
            title: self.name.clone(),
            write_policy: WritePolicy::Approve,
            auth_method_id: None,
            profile: Some(&catalogue::BUILT_IN),
            reach: Reach::BuiltIn(agent),
        }
    }
}
