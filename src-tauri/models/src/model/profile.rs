//! What a server says about one model: its limits, its abilities, and the format to speak.

use serde_json::{Value, json};

use crate::Provider;
use crate::api::{Api, SILENCE_LIMIT};
use crate::catalogue::entries;
use crate::fault::Fault;

/// Where Anthropic, LM Studio, llama.cpp, vLLM, OpenRouter and Groq give the size of the context.
const CONTEXT_FIELDS: &[&str] = &[
    "/max_input_tokens",
    "/loaded_context_length",
    "/meta/n_ctx",
    "/max_model_len",
    "/context_length",
    "/context_window",
];

/// OpenAI's API gives no sizes. A name that is not here is taken for a newer model: a guess that is too high is
/// corrected by an error, and one that is too low never is.
const OPENAI_FAMILIES: &[(&str, u64)] = &[
    ("gpt-3", 16_000),
    ("gpt-4.1", 1_000_000),
    ("gpt-4", 128_000),
    ("gpt-oss", 128_000),
    ("gpt-5", 272_000),
    ("o1", 200_000),
    ("o3", 200_000),
    ("o4", 200_000),
];
const OPENAI_NEWEST: u64 = 922_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Messages,
    Responses,
    Completions,
    /// Only Ollama's own API can be told to refuse a long prompt rather than cut it.
    Ollama,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Thinking {
    /// The model decides how much.
    Adaptive,
    Budgeted,
    Unable,
}

#[derive(Clone, Copy)]
pub(crate) struct Profile {
    pub format: Format,
    pub context: Option<u64>,
    /// The server will know the size once a request has made it load the model.
    pub is_unloaded: bool,
    pub max_output: Option<u64>,
    pub thinking: Option<Thinking>,
    pub takes_tools: bool,
    pub takes_images: bool,
}

impl Profile {
    pub fn unknown(provider: Provider) -> Self {
        let format = match provider {
            Provider::Anthropic => Format::Messages,
            Provider::OpenAi => Format::Responses,
            Provider::LmStudio => Format::Completions,
            Provider::Ollama => Format::Ollama,
        };
        Self {
            format,
            context: None,
            is_unloaded: false,
            max_output: None,
            thinking: None,
            takes_tools: true,
            takes_images: true,
        }
    }

    pub(super) async fn look_up(api: &Api, provider: Provider, model: &str) -> Self {
        let unknown = Self::unknown(provider);
        match provider {
            Provider::Anthropic => {
                // This route, unlike the list, also knows a model by its alias.
                told(api.get(&format!("models/{model}")).await).map_or(unknown, |entry| of_anthropic(&entry))
            }
            Provider::OpenAi => {
                let listed = listed(api, "models", model).await.filter(|entry| entry["id"] == model);
                let predates_reasoning = model.starts_with("gpt-3") || model.starts_with("gpt-4");
                Self {
                    context: listed.as_ref().and_then(context_in).or(Some(openai_context(model))),
                    thinking: predates_reasoning.then_some(Thinking::Unable),
                    ..unknown
                }
            }
            Provider::LmStudio => of_compatible_server(api, model).await.unwrap_or(unknown),
            Provider::Ollama => of_ollama(api, model).await.unwrap_or(unknown),
        }
    }

    pub fn context_size(&self) -> u64 {
        self.context.unwrap_or(if self.format == Format::Messages { 200_000 } else { 128_000 })
    }

    /// Such a server's context is a setting: it may change, and the server may cut what exceeds it with no error.
    pub fn may_be_local(&self) -> bool {
        matches!(self.format, Format::Completions | Format::Ollama)
    }
}

/// Many servers do not describe their models, and those still have to work.
fn told<T>(answer: Result<T, Fault>) -> Option<T> {
    answer.inspect_err(|fault| tracing::debug!(kind = ?fault.kind, "a route about the model gave nothing")).ok()
}

fn size(value: &Value) -> Option<u64> {
    value.as_u64().filter(|size| *size > 0)
}

fn context_in(entry: &Value) -> Option<u64> {
    CONTEXT_FIELDS.iter().find_map(|field| size(entry.pointer(field)?))
}

async fn listed(api: &Api, route: &str, model: &str) -> Option<Value> {
    let entries = told(entries(api, route).await)?;
    // A server with one model answers to any name.
    let is_alone = entries.len() == 1;
    entries.into_iter().find(|entry| entry["id"] == model || is_alone)
}

fn of_anthropic(entry: &Value) -> Profile {
    let thinking = &entry["capabilities"]["thinking"];
    let ways = [("adaptive", Thinking::Adaptive), ("enabled", Thinking::Budgeted)];
    let way = ways.into_iter().find(|(kind, _)| thinking["types"][kind]["supported"] == true);
    Profile {
        context: context_in(entry),
        max_output: size(&entry["max_tokens"]),
        thinking: way.map(|(_, way)| way).or((thinking["supported"] == false).then_some(Thinking::Unable)),
        ..Profile::unknown(Provider::Anthropic)
    }
}

fn openai_context(model: &str) -> u64 {
    let name = model.strip_prefix("ft:").unwrap_or(model);
    let family = OPENAI_FAMILIES.iter().find(|(family, _)| name.starts_with(family));
    if name.contains("chat") { 128_000 } else { family.map_or(OPENAI_NEWEST, |(_, size)| *size) }
}

async fn of_compatible_server(api: &Api, model: &str) -> Option<Profile> {
    let unknown = Profile::unknown(Provider::LmStudio);
    // LM Studio gives the size only in a list of its own.
    for route in ["models", "../api/v0/models"] {
        let Some(entry) = listed(api, route, model).await else { continue };
        let profile = Profile { context: context_in(&entry), is_unloaded: entry["state"] == "not-loaded", ..unknown };
        if profile.context.is_some() || profile.is_unloaded {
            return Some(profile);
        }
    }
    // Older builds of llama.cpp.
    let properties = told(api.get("../props").await).unwrap_or_default();
    if let Some(size) = size(&properties["default_generation_settings"]["n_ctx"]) {
        return Some(Profile { context: Some(size), ..unknown });
    }
    told(api.get("../api/ps").await).filter(|running| running["models"].is_array())?;
    of_ollama(api, model).await
}

async fn of_ollama(api: &Api, model: &str) -> Option<Profile> {
    let naming = json!({ "model": model, "stream": false });
    let shown = told(api.post("../api/show", &naming, None).await)?;
    // The size in use is decided when the model is loaded, which a request with no prompt does.
    told(api.post("../api/generate", &naming, Some(SILENCE_LIMIT)).await);
    let running = told(api.get("../api/ps").await).unwrap_or_default();
    let facts = &shown["model_info"];
    let context = match running["models"].as_array().filter(|_| shown["remote_host"].is_null()) {
        Some(running) => loaded(running, model, &shown).and_then(context_in),
        // A model in Ollama's cloud has all of its context.
        None => facts["general.architecture"].as_str().and_then(|kind| size(&facts[format!("{kind}.context_length")])),
    };
    let can = |ability: &str| shown["capabilities"].as_array().map(|all| all.iter().any(|it| it == ability));
    Some(Profile {
        context,
        thinking: can("thinking").map(|can| if can { Thinking::Adaptive } else { Thinking::Unable }),
        takes_tools: can("tools").unwrap_or(true),
        takes_images: can("vision").unwrap_or(true),
        ..Profile::unknown(Provider::Ollama)
    })
}

/// Models that share their weights run as one, under the name of the first. The one used last is listed first.
fn loaded<'a>(running: &'a [Value], model: &str, shown: &Value) -> Option<&'a Value> {
    let names = [model.to_owned(), format!("{model}:latest")];
    let is_named = |entry: &&Value| {
        names.iter().any(|it| entry["name"].as_str().is_some_and(|name| name.eq_ignore_ascii_case(it)))
    };
    let traits = ["family", "parameter_size", "quantization_level"];
    let is_alike = |entry: &&Value| traits.iter().all(|it| entry["details"][it] == shown["details"][it]);
    running.iter().find(is_named).or_else(|| running.iter().find(is_alike))
}
