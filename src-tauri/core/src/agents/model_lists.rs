//! The providers' lists of models. The dropdown opens on the last ones fetched.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tiller_models::Provider;
use ts_rs::TS;

use super::cloud;
use super::environment::UserEnvironment;
use super::providers::{address, address_in, endpoint, provider_named};
use super::roster::Roster;
use crate::config::{Settings, digest, load_json, save_json, variable};
use crate::{Error, Home, Result};

const FRESH_FOR_MS: i64 = 6 * 60 * 60 * 1000;

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelGroup {
    /// The prefix of its models, without the colon.
    pub provider: String,
    pub title: String,
    /// The user has set it up. Until then Tiller sends it nothing unasked.
    pub ready: bool,
    /// The list is worth fetching again.
    pub stale: bool,
    pub models: Vec<ModelListing>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct ModelListing {
    /// The dropdown value.
    pub model: String,
    pub title: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cached {
    /// The digest of the address that it came from.
    source: String,
    fetched_at: i64,
    models: Vec<ModelListing>,
}

pub struct ModelLists {
    home: Home,
    roster: Roster,
    environment: UserEnvironment,
}

impl ModelLists {
    pub(super) fn new(home: Home, roster: Roster, environment: UserEnvironment) -> Self {
        Self { home, roster, environment }
    }

    pub(crate) async fn models_list(&self) -> Result<Vec<ModelGroup>> {
        let mut groups = Vec::new();
        let settings = self.roster.settings();
        for provider in Provider::ALL {
            groups.push(self.model_group(&settings, provider).await);
        }
        groups.push(self.cloud_group(&settings).await);
        Ok(groups)
    }

    pub(crate) async fn models_refresh(&self, provider: String) -> Result<ModelGroup> {
        if provider == cloud::PREFIX {
            return self.refresh_cloud().await;
        }
        let provider = provider_named(&provider)?;
        let settings = self.roster.settings();
        let endpoint = endpoint(&settings, self.environment.get().await, provider).await?;
        let listed = tiller_models::list_models(&endpoint).await.map_err(|error| Error::Failed(error.to_string()))?;
        let prefix = provider.prefix();
        let models = listed.into_iter().map(|it| ModelListing { model: format!("{prefix}:{}", it.id), title: it.name });
        let cached = Cached { source: digest(&endpoint.base_url), fetched_at: crate::now(), models: models.collect() };
        save_json(&self.model_cache(provider), &cached)?;
        Ok(self.model_group(&settings, provider).await)
    }

    async fn model_group(&self, settings: &Settings, provider: Provider) -> ModelGroup {
        let environment = self.environment.get().await;
        let own = settings.providers.get(&provider);
        let address = address(settings, environment, provider);
        let cached = load_json::<Cached>(&self.model_cache(provider)).filter(|it| it.source == digest(&address));
        let has_key =
            own.is_some_and(|own| own.api_key.is_some()) || variable(environment, provider.key_variable()).is_some();
        let has_address = own.is_some_and(|own| own.base_url.is_some()) || address_in(environment, provider).is_some();
        let ready = has_key || (!provider.needs_key() && (has_address || cached.is_some()));
        // A local server's models come and go.
        let is_fresh =
            |cached: &Cached| provider.needs_key() && (0..FRESH_FOR_MS).contains(&(crate::now() - cached.fetched_at));
        ModelGroup {
            provider: provider.prefix().into(),
            title: provider.title().into(),
            ready,
            stale: !cached.as_ref().is_some_and(is_fresh),
            models: cached.filter(|_| ready).map(|cached| cached.models).unwrap_or_default(),
        }
    }

    async fn refresh_cloud(&self) -> Result<ModelGroup> {
        let settings = self.roster.settings();
        let account = cloud::account(&settings, self.environment.get().await).await?;
        let listed = async { account.api()?.models().await }.await.map_err(|error| Error::Failed(error.to_string()))?;
        let models = listed.into_iter().map(|it| ModelListing {
            model: format!("{}:{}", cloud::PREFIX, it.id),
            title: it.display_name.unwrap_or(it.id),
        });
        let cached = Cached { source: digest(&account.address), fetched_at: crate::now(), models: models.collect() };
        save_json(&self.cloud_cache(), &cached)?;
        Ok(self.cloud_group(&settings).await)
    }

    async fn cloud_group(&self, settings: &Settings) -> ModelGroup {
        let environment = self.environment.get().await;
        let ready = cloud::has_key(settings, environment);
        let source = digest(&cloud::address(settings, environment));
        let cached = load_json::<Cached>(&self.cloud_cache()).filter(|it| ready && it.source == source);
        ModelGroup {
            provider: cloud::PREFIX.into(),
            title: cloud::TITLE.into(),
            ready,
            stale: cached.as_ref().is_none_or(|it| !(0..FRESH_FOR_MS).contains(&(crate::now() - it.fetched_at))),
            models: cached.map(|cached| cached.models).unwrap_or_default(),
        }
    }

    fn cloud_cache(&self) -> PathBuf {
        self.home.caches().join("cursor-models.json")
    }

    fn model_cache(&self, provider: Provider) -> PathBuf {
        self.home.caches().join(format!("{}-models.json", provider.prefix()))
    }
}
