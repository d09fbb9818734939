//! Why a request to a provider failed, whether to repeat it, and what to tell the user.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;

use crate::text::{clip, root_cause};
use crate::{Endpoint, Error, Provider};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const DETAIL_BYTES: usize = 500;

const OVERFLOW_SIGNS: &[&str] = &[
    "prompt is too long",
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "context limit",
    "request_too_large",
    "exceeds the maximum number of tokens",
];
/// What comes just before the size of the context in such an error.
const CONTEXT_SIZE_LEADS: &[&str] = &[
    " tokens > ",
    "maximum context length is ",
    "context size (",
    "context length of only ",
    "n_ctx: ",
    "tokens allowed (",
    "(TPM): Limit ",
];
const BILLING_SIGNS: &[&str] =
    &["insufficient_quota", "credit balance", "credit_balance", "spend_limit", "usage_limit", "api usage limits"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    WrongKey,
    NoWorkspace,
    Forbidden,
    NoCredit,
    NotFound,
    RateLimit,
    Overloaded,
    Unreachable,
    Cut,
    Overflow,
    /// The provider will not take this request, however often it is sent.
    Rejected,
    Unintelligible,
}

#[derive(Debug)]
pub(crate) struct Fault {
    pub kind: FaultKind,
    /// The provider's own words.
    detail: String,
    retry_after: Option<Duration>,
}

impl Fault {
    fn new(kind: FaultKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), retry_after: None }
    }

    pub fn cut() -> Self {
        Self::new(FaultKind::Cut, "")
    }

    pub fn broken(error: &(dyn std::error::Error + 'static)) -> Self {
        Self::new(FaultKind::Cut, root_cause(error))
    }

    /// For a request that is not sent, because the server might cut it rather than refuse it.
    pub fn too_long(tokens: u64, size: u64) -> Self {
        Self::new(FaultKind::Overflow, format!("about {tokens} tokens, with room for {size}"))
    }

    pub fn unintelligible() -> Self {
        Self::new(FaultKind::Unintelligible, "")
    }

    pub fn unreachable(error: &reqwest::Error) -> Self {
        Self::new(FaultKind::Unreachable, root_cause(error))
    }

    pub fn from_response(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        let body = serde_json::from_str(body).unwrap_or_else(|_| Value::from(status.to_string()));
        let fault = Self::reported(Some(status.as_u16()), &body);
        Self { retry_after: retry_after(headers).or(fault.retry_after), ..fault }
    }

    /// An error inside a stream has no status, so its type or code has to stand in.
    pub fn reported(status: Option<u16>, body: &Value) -> Self {
        // Gemini puts its error in a list.
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").unwrap_or(body);
        let detail = error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), str::to_owned);
        let whole = error.to_string().to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| whole.contains(sign));
        let kind = match status.or_else(|| error["code"].as_u64()?.try_into().ok()) {
            Some(400..=403) if says(&["anthropic-workspace-id"]) => FaultKind::NoWorkspace,
            Some(401) => FaultKind::WrongKey,
            Some(402) => FaultKind::NoCredit,
            // These may come with 429, but waiting does not help.
            _ if says(BILLING_SIGNS) => FaultKind::NoCredit,
            Some(403) => FaultKind::Forbidden,
            Some(404) => FaultKind::NotFound,
            Some(413) => FaultKind::Overflow,
            // A request that is over the limit for a whole minute comes with 429 too, and never gets through.
            _ if says(&["tokens must be reduced"]) => FaultKind::Overflow,
            Some(429) => FaultKind::RateLimit,
            _ if says(OVERFLOW_SIGNS) => FaultKind::Overflow,
            Some(408 | 409 | 500..) => FaultKind::Overloaded,
            Some(..=399) => FaultKind::Unintelligible,
            None if says(&["rate_limit"]) => FaultKind::RateLimit,
            None if says(&["overloaded", "api_error", "server_error", "timeout"]) => FaultKind::Overloaded,
            _ => FaultKind::Rejected,
        };
        Self { retry_after: wait_named_in(&detail), kind, detail }
    }

    /// How long to wait before trying again, if that is worth doing after `retries` earlier ones.
    pub fn wait(&self, retries: u32) -> Option<Duration> {
        let allowed = match self.kind {
            FaultKind::RateLimit | FaultKind::Overloaded => 5,
            FaultKind::Unreachable | FaultKind::Cut => 2,
            _ => 0,
        };
        let wait = (retries < allowed).then(|| self.retry_after.unwrap_or(FIRST_WAIT * 2_u32.pow(retries)));
        wait.filter(|wait| *wait <= LONGEST_WAIT)
    }

    /// Whether the request is refused for something that one of `signs` names.
    pub fn rejects(&self, signs: &[&str]) -> bool {
        let detail = self.detail.to_lowercase();
        self.kind == FaultKind::Rejected && signs.iter().any(|sign| detail.contains(sign))
    }

    /// Whether the request is to blame, rather than the server, the account or the network.
    pub fn lies_in_request(&self) -> bool {
        matches!(self.kind, FaultKind::Rejected | FaultKind::Overflow)
    }

    pub fn context_size(&self) -> Option<u64> {
        CONTEXT_SIZE_LEADS.iter().find_map(|lead| {
            let (_, rest) = self.detail.split_once(lead)?;
            rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok().filter(|size| *size > 0)
        })
    }

    /// What happened, without a full stop.
    pub fn summary(&self, endpoint: &Endpoint) -> String {
        let title = endpoint.provider.title();
        match self.kind {
            FaultKind::WrongKey => format!("{title} did not accept the API key"),
            FaultKind::NoWorkspace => format!("{title} needs to know which workspace the key is for"),
            FaultKind::Forbidden => format!("{title} does not allow this request"),
            FaultKind::NoCredit => format!("The {title} account is out of credit or at its spending limit"),
            FaultKind::NotFound => format!("{title} does not know this model or address"),
            FaultKind::RateLimit => format!("{title}'s rate limit was reached"),
            FaultKind::Overloaded => format!("{title} is overloaded or failing"),
            FaultKind::Unreachable => format!("{title} could not be reached at {}", endpoint.origin()),
            FaultKind::Cut => format!("The reply from {title} broke off"),
            FaultKind::Overflow => "The request does not fit in the model's context".into(),
            FaultKind::Rejected => format!("{title} rejected the request"),
            FaultKind::Unintelligible => format!("The server at {} does not answer as {title} does", endpoint.origin()),
        }
    }

    fn advice(&self, endpoint: &Endpoint) -> String {
        let key = endpoint.provider.key_variable();
        let address = endpoint.provider.address_variable();
        match (self.kind, self.retry_after.filter(|wait| !wait.is_zero())) {
            (FaultKind::WrongKey, _) => format!("Check the key in Settings or in {key}."),
            (FaultKind::NoWorkspace, _) => {
                "Give its id as \"workspaceId\" in the settings, or in ANTHROPIC_WORKSPACE_ID.".into()
            }
            (FaultKind::NotFound, _) if endpoint.provider == Provider::Ollama => {
                format!("Get the model with `ollama pull`, or check the address in Settings or in {address}.")
            }
            (FaultKind::Overflow, _) if endpoint.provider == Provider::Ollama => {
                "Send less, or give Ollama a larger context in its settings or with OLLAMA_CONTEXT_LENGTH.".into()
            }
            (FaultKind::Forbidden, _) => "Check that the key may use this model.".into(),
            (FaultKind::NoCredit, _) => "Check its billing and limits.".into(),
            (FaultKind::NotFound, _) => format!("Check the model's name, and the address in Settings or in {address}."),
            (FaultKind::RateLimit | FaultKind::Overloaded, Some(wait)) => format!("Try again in {}.", seconds(wait)),
            (FaultKind::RateLimit | FaultKind::Overloaded | FaultKind::Cut, _) => "Try again in a moment.".into(),
            (FaultKind::Unreachable, _) => "Check the network, the address and that the server is running.".into(),
            (FaultKind::Overflow, _) => "Send less, or use a model with a larger context.".into(),
            (FaultKind::Rejected, _) => "Change the message or choose another model.".into(),
            (FaultKind::Unintelligible, _) => format!("Check the address in Settings or in {address}."),
        }
    }

    pub fn into_error(self, endpoint: &Endpoint) -> Error {
        // Some servers quote the key back. A very short one is a placeholder, and would match ordinary words.
        let key = endpoint.api_key.as_deref().map(str::trim).filter(|key| key.len() >= 8);
        let detail = key.map_or_else(|| self.detail.clone(), |key| self.detail.replace(key, "[key]"));
        let detail = match clip(detail.trim().trim_end_matches('.'), DETAIL_BYTES) {
            detail if detail.is_empty() => String::new(),
            detail => format!(" ({detail})"),
        };
        Error::Provider(format!("{}{detail}. {}", self.summary(endpoint), self.advice(endpoint)))
    }
}

pub(crate) fn seconds(wait: Duration) -> String {
    format!("{} s", wait.as_secs_f64().ceil())
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let number =
        |name, per_second: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? / per_second).ok();
    number("retry-after-ms", 1000.0).or_else(|| number(RETRY_AFTER.as_str(), 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(text(RETRY_AFTER.as_str())?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}

/// Inside a stream there are no headers, and OpenAI says "Please try again in 11.054s" or "in 28ms".
fn wait_named_in(detail: &str) -> Option<Duration> {
    let (_, rest) = detail.split_once("try again in ")?;
    let (amount, _) = rest.split_once('s')?;
    let (amount, per_second) = amount.strip_suffix('m').map_or((amount, 1.0), |amount| (amount, 1000.0));
    Duration::try_from_secs_f64(amount.parse::<f64>().ok()? / per_second).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn limited(name: &'static str, value: &str) -> Fault {
        let mut headers = HeaderMap::new();
        headers.insert(name, value.parse().unwrap());
        Fault::from_response(StatusCode::TOO_MANY_REQUESTS, &headers, "")
    }

    #[test]
    fn the_wait_is_the_one_that_the_provider_asks_for() {
        assert_eq!(limited("retry-after", "7").wait(0), Some(Duration::from_secs(7)));
        assert_eq!(limited("retry-after-ms", "250").wait(3), Some(Duration::from_millis(250)));
        assert_eq!(limited("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT").wait(0), Some(Duration::ZERO));
        assert_eq!(limited("retry-after", "3600").wait(0), None);
        assert_eq!(limited("retry-after", "-1").wait(2), Some(Duration::from_secs(2)));
    }

    fn saying(status: Option<u16>, message: &str) -> Fault {
        Fault::reported(status, &json!({ "error": { "message": message, "code": "rate_limit_exceeded" } }))
    }

    #[test]
    fn a_wait_that_is_named_only_in_the_message_is_kept() {
        assert_eq!(saying(None, "Please try again in 11.5s.").wait(0), Some(Duration::from_millis(11_500)));
        assert_eq!(saying(None, "Please try again in 250ms.").wait(0), Some(Duration::from_millis(250)));
        assert_eq!(saying(None, "Please try again in a few seconds.").wait(0), Some(FIRST_WAIT));
    }

    #[test]
    fn a_limit_that_waiting_cannot_lift_is_not_waited_for() {
        let too_large = "Request too large on tokens per min (TPM): Limit 30000, Requested 41000. \
                         The input or output tokens must be reduced in order to run successfully.";
        let fault = saying(Some(429), too_large);
        assert_eq!((fault.kind, fault.context_size()), (FaultKind::Overflow, Some(30_000)));
        assert_eq!(saying(Some(400), "You have reached your specified API usage limits.").kind, FaultKind::NoCredit);
    }

    #[test]
    fn each_servers_overflow_is_recognised() {
        for (message, size) in [
            ("prompt is too long: 203078 tokens > 200000 maximum", Some(200_000)),
            ("Your input exceeds the context window of this model.", None),
            ("This model's maximum context length is 8192 tokens. However, you requested 9000", Some(8192)),
            ("request (4476 tokens) exceeds the available context size (4096 tokens)", Some(4096)),
            ("the input length exceeds the context length", None),
            (
                "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576).",
                Some(1_048_576),
            ),
            ("The number of tokens to keep from the initial prompt is greater than the context length", None),
        ] {
            let fault = Fault::reported(Some(400), &json!({ "error": { "message": message } }));
            assert_eq!((fault.kind, fault.context_size()), (FaultKind::Overflow, size), "{message}");
        }
    }
}
