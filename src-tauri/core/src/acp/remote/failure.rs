//! Why a link to a remote agent ended, and whether dialling again can help.

use std::error::Error;

use reqwest::StatusCode;
use url::Url;

use super::address::host;
use super::relay::Stop;
use crate::acp::error::{Cause, Ended};
use crate::acp::frames::MAX_FRAME_BYTES;

pub(super) enum Failure {
    /// No answer came.
    Request(reqwest::Error),
    Status(StatusCode),
    /// Something answered that is no agent.
    NotAcp,
    TooLarge,
    /// The link ended before the agent had said anything.
    Unanswered(String),
    Lost(String),
}

impl From<Stop> for Failure {
    fn from(Stop { why, had_heard }: Stop) -> Self {
        if had_heard { Self::Lost(why) } else { Self::Unanswered(why) }
    }
}

impl Failure {
    pub fn explain(self, url: &Url, has_token: bool) -> Ended {
        let host = host(url);
        let unreachable = |why: &str| (Cause::Unreachable, format!("cannot be reached at {host}: {why}"));
        let refused = |how: String| (Cause::Refused, how);
        let (cause, how) = match self {
            Self::Request(error) => match innermost(&error) {
                why if why.contains("certificate") => refused(format!(
                    "at {host} has a certificate that this machine does not trust ({why}). \
                     Check the URL, or add its authority to the system's trusted certificates"
                )),
                why if why.contains("corrupt message") => refused(format!(
                    "at {host} does not speak TLS. Check the port, and whether the URL needs ws:// or http://"
                )),
                why => unreachable(&why),
            },
            Self::Status(status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)) if has_token => {
                refused(format!("rejected the token (HTTP {status}). Give it the right one in Settings"))
            }
            Self::Status(status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)) => {
                refused(format!("needs a token (HTTP {status}). Give it one in Settings"))
            }
            Self::Status(status) if status.is_server_error() || matches!(status.as_u16(), 408 | 429) => {
                unreachable(&format!("it answered HTTP {status}"))
            }
            Self::Status(status) if status.is_redirection() => refused(format!(
                "has moved (HTTP {status}). Tiller follows no redirect, so put the new URL in Settings"
            )),
            Self::Status(status) => {
                refused(format!("is not at that URL: {host} answered HTTP {status}. Check it in Settings"))
            }
            Self::NotAcp => {
                refused(format!("is not at that URL: {host} does not speak ACP there. Check it in Settings"))
            }
            Self::TooLarge => {
                (Cause::Ended, format!("sent a message larger than the limit of {} MiB", MAX_FRAME_BYTES >> 20))
            }
            Self::Unanswered(why) => unreachable(&why),
            Self::Lost(why) => (Cause::Lost, format!("lost its connection: {why}")),
        };
        Ended { how, cause }
    }
}

/// The outer errors only say that a request failed, and quote its URL.
pub(super) fn innermost(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |error| (*error).source());
    match causes.last() {
        _ if error.is_timeout() => "it did not answer in time".into(),
        Some(cause) => cause.to_string(),
        None => "the request failed".into(),
    }
}
