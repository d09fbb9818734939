//! One request to the model, in whichever wire format its provider speaks.

mod fault;
mod messages;
mod stream;

use std::time::Duration;

use genai::adapter::AdapterKind;
use genai::chat::{CacheControl, ChatOptions, ChatRequest, ReasoningEffort, Tool};
use genai::resolver::AuthData;
use genai::{ModelIden, ServiceTarget};
use serde_json::{Value, json};

pub(crate) use self::fault::{Fault, FaultKind, seconds};
pub(crate) use self::stream::{Answer, Delta, Ending};
use crate::catalogue::{self, Profile, Thinking};
use crate::history::{Context, Reply};
use crate::{Endpoint, Error, Provider};

/// A local model can take minutes to read a prompt, and a reasoning model minutes to think.
const SILENCE_LIMIT: Duration = Duration::from_secs(600);
const MAX_OUTPUT_TOKENS: u32 = 32_000;
const THINKING_BUDGET: u32 = 8_000;

/// How much reasoning to ask for. Nothing tells in advance what a model and an account allow, so this steps down.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Reasoning {
    #[default]
    Shown,
    /// OpenAI gives summaries to verified organisations only.
    Hidden,
    Off,
}

pub(crate) struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

pub(crate) struct Request<'a> {
    pub session: &'a str,
    pub instructions: &'a str,
    pub tools: &'a [ToolSpec],
    pub context: &'a Context,
    pub profile: Profile,
    pub reasoning: Reasoning,
}

pub(crate) struct Model {
    pub endpoint: Endpoint,
    http: reqwest::Client,
    client: genai::Client,
    target: ServiceTarget,
    id: String,
}

impl Model {
    pub fn new(endpoint: &Endpoint, id: &str) -> Result<Self, Error> {
        let adapter = match endpoint.provider {
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::OpenAi => AdapterKind::OpenAIResp,
            Provider::LmStudio => AdapterKind::OpenAI,
        };
        let target = ServiceTarget {
            endpoint: genai::resolver::Endpoint::from_owned(endpoint.api_root()?.as_str()),
            // The library insists on a key; a server that wants none ignores it.
            auth: AuthData::from_single(endpoint.key()?.unwrap_or("none")),
            model: ModelIden::new(adapter, id.to_owned()),
        };
        let http = endpoint.http_client()?;
        let client = genai::Client::builder().with_reqwest(http.clone()).build();
        let client = client.map_err(|error| Error::Http(error.to_string()))?;
        Ok(Self { endpoint: endpoint.clone(), http, client, target, id: id.into() })
    }

    pub fn full_name(&self) -> String {
        format!("{}:{}", self.endpoint.provider.prefix(), self.id)
    }

    /// Many servers do not describe their models, and those still have to work.
    pub async fn profile(&self) -> Profile {
        catalogue::profile(&self.endpoint, &self.http, &self.id).await.unwrap_or_else(|error| {
            tracing::debug!(%error, "the model's limits are not known");
            Profile::default()
        })
    }

    pub fn assumed_context(&self) -> u64 {
        if self.endpoint.provider == Provider::Anthropic { 200_000 } else { 128_000 }
    }

    pub fn less_reasoning(&self, reasoning: Reasoning) -> Option<Reasoning> {
        match (self.endpoint.provider, reasoning) {
            (_, Reasoning::Off) => None,
            (Provider::OpenAi, Reasoning::Shown) => Some(Reasoning::Hidden),
            _ => Some(Reasoning::Off),
        }
    }

    /// Fills `reply` as the answer streams in, so that what came before a fault or a cancellation is not lost.
    pub async fn ask(
        &self,
        request: &Request<'_>,
        reply: &mut Reply,
        on_delta: impl FnMut(Delta),
    ) -> Result<Answer, Fault> {
        let provider = self.endpoint.provider;
        let thinker = (request.reasoning != Reasoning::Off).then(|| self.full_name());
        let mut messages = messages::from_context(request.context, thinker.as_deref());
        if provider == Provider::Anthropic {
            // Anthropic caches only up to a mark, and every step of a turn repeats all that came before it.
            let last = messages.pop().map(|message| message.with_options(CacheControl::Ephemeral));
            messages.extend(last);
        }
        let tools = request.tools.iter().map(|spec| {
            let tool =
                Tool::new(spec.name.clone()).with_description(&spec.description).with_schema(spec.schema.clone());
            // Left to itself, the Responses API makes every optional parameter a required one.
            if provider == Provider::OpenAi { tool.with_strict(false) } else { tool }
        });
        let chat = ChatRequest::new(messages).with_system(request.instructions).with_tools(tools);
        let (options, sidelines) = stream::watch_sidelines(self.options(request));
        let response = self.client.exec_chat_stream(self.target.clone(), chat, Some(&options)).await;
        let events = response.map_err(|error| Fault::from_library(&error))?.stream;
        stream::read(events, &sidelines, reply, on_delta).await
    }

    fn options(&self, request: &Request<'_>) -> ChatOptions {
        let options = ChatOptions::default()
            .with_capture_usage(true)
            .with_capture_tool_calls(true)
            .with_capture_reasoning_content(request.reasoning != Reasoning::Off)
            .with_stream_header_timeout(SILENCE_LIMIT)
            .with_stream_read_timeout(SILENCE_LIMIT);
        // Given no effort, the library cuts one off a name like `mistral-medium`. These two prevent that, and
        // add no effort to the request.
        let options = match (ReasoningEffort::from_model_name(&self.id), self.endpoint.provider) {
            ((None, _), _) => options,
            (_, Provider::Anthropic) => options.with_reasoning_effort(ReasoningEffort::Zero),
            _ => options.with_reasoning_effort(ReasoningEffort::Budget(0)),
        };
        match self.endpoint.provider {
            Provider::Anthropic => anthropic_options(options, request),
            Provider::LmStudio => options,
            Provider::OpenAi => {
                let options = options.with_prompt_cache_key(request.session);
                match request.reasoning {
                    Reasoning::Shown => options.with_extra_body(json!({ "reasoning": { "summary": "auto" } })),
                    Reasoning::Hidden => options.with_extra_body(json!({ "reasoning": { "summary": null } })),
                    Reasoning::Off => options,
                }
            }
        }
    }
}

fn anthropic_options(mut options: ChatOptions, request: &Request<'_>) -> ChatOptions {
    let most = request.profile.max_output.and_then(|tokens| u32::try_from(tokens).ok());
    options.max_tokens = most.map(|tokens| tokens.min(MAX_OUTPUT_TOKENS));
    let thinking = match request.profile.thinking.filter(|_| request.reasoning != Reasoning::Off) {
        Some(Thinking::Adaptive) => json!({ "type": "adaptive", "display": "summarized" }),
        Some(Thinking::Budgeted) => json!({ "type": "enabled", "budget_tokens": THINKING_BUDGET }),
        None => return options,
    };
    options.with_extra_body(json!({ "thinking": thinking }))
}
