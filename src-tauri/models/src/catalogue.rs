//! The models that a provider lists.

use serde_json::Value;

use crate::api::Api;
use crate::fault::Fault;
use crate::{Endpoint, Error, Provider};

/// OpenAI's list does not say what a model is for, so its name has to.
const NOT_FOR_CHAT: &[&str] = &[
    "embedding",
    "moderation",
    "whisper",
    "tts",
    "transcribe",
    "audio",
    "realtime",
    "image",
    "dall-e",
    "sora",
    "davinci",
    "babbage",
    "turbo-instruct",
    "search",
    "computer-use",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedModel {
    pub id: String,
    pub name: String,
}

/// The provider's chat models, newest first where it gives dates.
pub async fn list_models(endpoint: &Endpoint) -> Result<Vec<ListedModel>, Error> {
    let route = if endpoint.provider == Provider::Anthropic { "models?limit=1000" } else { "models" };
    let mut entries = entries(&Api::new(endpoint)?, route).await.map_err(|fault| fault.into_error(endpoint))?;
    entries.sort_by_key(|entry| std::cmp::Reverse(entry["created"].as_u64()));
    let models = entries.iter().filter_map(|entry| {
        let id = entry["id"].as_str().filter(|id| is_for_chat(endpoint.provider, id))?;
        Some(ListedModel { id: id.into(), name: entry["display_name"].as_str().unwrap_or(id).into() })
    });
    Ok(models.collect())
}

fn is_for_chat(provider: Provider, id: &str) -> bool {
    match provider {
        Provider::Anthropic => true,
        Provider::OpenAi => !NOT_FOR_CHAT.iter().any(|word| id.contains(word)),
        Provider::LmStudio | Provider::Ollama => !id.to_lowercase().contains("embed"),
    }
}

pub(crate) async fn entries(api: &Api, route: &str) -> Result<Vec<Value>, Fault> {
    match api.get(route).await?.get_mut("data").map(Value::take) {
        Some(Value::Array(entries)) => Ok(entries),
        // Ollama, before any model is pulled.
        Some(Value::Null) => Ok(Vec::new()),
        _ => Err(Fault::unintelligible()),
    }
}
