//! The wire formats. Each writes a request's body, and has a reader for the events that answer it.

mod call_pieces;
mod completions;
mod json;
mod messages;
mod ollama;
mod reader;
mod responses;
mod think_tags;

use reqwest::Method;
use serde_json::Value;

use self::reader::read;
use super::answer::Draft;
use super::profile::Format;
use super::request::Request;
use crate::api::{Api, json_lines, server_sent_events};
use crate::fault::Fault;

pub(super) async fn exchange(
    api: &Api,
    model: &str,
    request: &Request<'_>,
    draft: &mut Draft<'_>,
) -> Result<(), Fault> {
    let post = |route: &str, body: Value| api.request(Method::POST, route).map(|post| post.json(&body));
    match request.profile.format {
        Format::Messages => {
            let post = post("messages", messages::body(model, request))?;
            let post = messages::beta(request).into_iter().fold(post, |post, beta| post.header("anthropic-beta", beta));
            read(messages::Blocks::default(), server_sent_events(post).await?, draft).await
        }
        Format::Responses => {
            let events = server_sent_events(post("responses", responses::body(model, request))?).await?;
            read(responses::Items::default(), events, draft).await
        }
        Format::Completions => {
            let events = server_sent_events(post("chat/completions", completions::body(model, request))?).await?;
            read(completions::Chunks::default(), events, draft).await
        }
        Format::Ollama => {
            let events = json_lines(post("../api/chat", ollama::body(model, request))?).await?;
            read(ollama::Lines::default(), events, draft).await
        }
    }
}
