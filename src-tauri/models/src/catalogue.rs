//! What a provider says about its models.

use std::time::Duration;

use serde_json::Value;

use crate::model::Fault;
use crate::{Endpoint, Error, Provider};

const TIMEOUT: Duration = Duration::from_secs(5);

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

/// Where Anthropic, LM Studio, llama.cpp, vLLM and OpenRouter give the size of the context.
const CONTEXT_FIELDS: &[&str] =
    &["/max_input_tokens", "/loaded_context_length", "/meta/n_ctx", "/max_model_len", "/context_length"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedModel {
    pub id: String,
    pub name: String,
}

/// What is known of one model's limits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Profile {
    pub context: Option<u64>,
    pub max_output: Option<u64>,
    pub thinking: Option<Thinking>,
}

/// The ways to ask an Anthropic model to think.
#[derive(Clone, Copy)]
pub(crate) enum Thinking {
    Adaptive,
    Budgeted,
}

/// The provider's chat models, newest first where it gives dates.
pub async fn list_models(endpoint: &Endpoint) -> Result<Vec<ListedModel>, Error> {
    let route = if endpoint.provider == Provider::Anthropic { "models?limit=1000" } else { "models" };
    let mut entries = entries(endpoint, &endpoint.http_client()?, route).await?;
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
        Provider::LmStudio => !id.to_lowercase().contains("embed"),
    }
}

pub(crate) async fn profile(endpoint: &Endpoint, http: &reqwest::Client, model: &str) -> Result<Profile, Error> {
    match endpoint.provider {
        // This route, unlike the list, also knows a model by its alias.
        Provider::Anthropic => Ok(read_profile(&get(endpoint, http, &format!("models/{model}")).await?)),
        Provider::OpenAi => Ok(Profile { context: openai_context(model), ..Profile::default() }),
        Provider::LmStudio => {
            // LM Studio gives the size only in a list of its own.
            for route in ["models", "../api/v0/models"] {
                let entries = entries(endpoint, http, route).await?;
                // A server with one model answers to any name.
                let entry = entries.iter().find(|entry| entry["id"] == model || entries.len() == 1);
                if let Some(profile) = entry.map(read_profile).filter(|profile| profile.context.is_some()) {
                    return Ok(profile);
                }
            }
            Ok(Profile::default())
        }
    }
}

fn read_profile(entry: &Value) -> Profile {
    let number = |pointer: &str| entry.pointer(pointer)?.as_u64().filter(|number| *number > 0);
    let supports = |kind: &str| entry["capabilities"]["thinking"]["types"][kind]["supported"] == true;
    let ways = [("adaptive", Thinking::Adaptive), ("enabled", Thinking::Budgeted)];
    Profile {
        context: CONTEXT_FIELDS.iter().find_map(|field| number(field)),
        max_output: number("/max_tokens"),
        thinking: ways.into_iter().find(|(kind, _)| supports(kind)).map(|(_, way)| way),
    }
}

/// OpenAI's API does not give these.
fn openai_context(model: &str) -> Option<u64> {
    let families = [("gpt-4.1", 1_000_000), ("gpt-5", 272_000), ("o1", 200_000), ("o3", 200_000), ("o4", 200_000)];
    families.into_iter().find(|(family, _)| model.starts_with(family) && !model.contains("chat")).map(|(_, size)| size)
}

async fn entries(endpoint: &Endpoint, http: &reqwest::Client, route: &str) -> Result<Vec<Value>, Error> {
    match get(endpoint, http, route).await?.get_mut("data").map(Value::take) {
        Some(Value::Array(entries)) => Ok(entries),
        _ => Err(Fault::unintelligible().into_error(endpoint)),
    }
}

async fn get(endpoint: &Endpoint, http: &reqwest::Client, route: &str) -> Result<Value, Error> {
    let url = endpoint.api_root()?.join(route).map_err(|_| Error::Address(endpoint.provider))?;
    let request = http.get(url).timeout(TIMEOUT);
    let request = match (endpoint.provider, endpoint.key()?) {
        (Provider::Anthropic, Some(key)) => request.header("x-api-key", key).header("anthropic-version", "2023-06-01"),
        (_, Some(key)) => request.bearer_auth(key),
        (_, None) => request,
    };
    let answer = async {
        let response = request.send().await.map_err(|error| Fault::unreachable(&error))?;
        let status = response.status();
        let headers = response.headers().clone();
        let body = response.text().await.map_err(|error| Fault::unreachable(&error))?;
        if !status.is_success() {
            return Err(Fault::from_response(status, &headers, &body));
        }
        serde_json::from_str(&body).map_err(|_| Fault::unintelligible())
    };
    answer.await.map_err(|fault| fault.into_error(endpoint))
}
