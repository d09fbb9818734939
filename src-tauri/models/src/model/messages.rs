//! The conversation in the form that providers accept: roles alternate, and every call has its result.

use agent_client_protocol::v1::schema::{ContentBlock, EmbeddedResourceResource};
use genai::chat::{ChatMessage, ChatRole, ContentPart, MessageContent, ToolCall, ToolResponse};
use serde_json::json;

use crate::history::{Context, Entry, Reply, Seal, Step};

const NO_REPLY: &str = "[This turn ended before a reply.]";
const NO_RESULT: &str = "The turn was interrupted before this call returned. It may or may not have taken effect.";
const RESULT_REMOVED: &str = "[This output was removed to fit the context. If you need it, ask for a smaller part.]";
const IMAGE_REMOVED: &str = "[An image was removed to fit the context.]";
/// Anthropic refuses a request with more, if any of them is over 2,000 px.
const MAX_IMAGES: usize = 20;

/// Reasoning is sent back only to the model named by `thinker`, since no other can verify it.
pub(super) fn from_context(context: &Context, thinker: Option<&str>) -> Vec<ChatMessage> {
    let mut messages: Vec<ChatMessage> = Vec::new();
    for (entry, shortened) in context.visible() {
        match entry {
            Entry::Prompt(blocks) => {
                // The chat templates of many local models fail unless the roles alternate.
                if messages.last().is_some_and(|last| last.role != ChatRole::Assistant) {
                    messages.push(ChatMessage::assistant(NO_REPLY));
                }
                let parts: Vec<_> = blocks.iter().map(|block| prompt_part(block, shortened)).collect();
                messages.push(ChatMessage::user(MessageContent::from_parts(parts)));
            }
            Entry::Step(step) => {
                messages.push(assistant(&step.reply, thinker == Some(&step.reply.model)));
                messages.extend((!step.reply.calls.is_empty()).then(|| results(step, shortened)));
            }
        }
    }
    let parts = messages.iter_mut().flat_map(|message| message.content.iter_mut());
    let images = parts.filter(|part| matches!(part, ContentPart::Binary(_)));
    images.rev().skip(MAX_IMAGES).for_each(|image| *image = IMAGE_REMOVED.into());
    messages
}

fn prompt_part(block: &ContentBlock, shortened: bool) -> ContentPart {
    let image = |mime_type: &str, data: &str| {
        if shortened { IMAGE_REMOVED.into() } else { ContentPart::from_binary_base64(mime_type, data, None) }
    };
    let attached = |uri: &str, text: &str| format!("<context>\nAttached: {uri}\n{text}\n</context>").into();
    match block {
        ContentBlock::Text(content) => content.text.as_str().into(),
        ContentBlock::Image(content) => image(&content.mime_type, &content.data),
        ContentBlock::ResourceLink(link) => attached(&link.uri, "Only the address is given."),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            EmbeddedResourceResource::TextResourceContents(file) => attached(&file.uri, &file.text),
            EmbeddedResourceResource::BlobResourceContents(file) => match file.mime_type.as_deref() {
                Some(mime_type) if mime_type.starts_with("image/") => image(mime_type, &file.blob),
                _ => attached(&file.uri, "It is a binary file, which you cannot be shown."),
            },
            _ => attached("a resource", "You cannot be shown this kind."),
        },
        _ => attached("content", "You cannot be shown this kind."),
    }
}

fn assistant(reply: &Reply, with_reasoning: bool) -> ChatMessage {
    let mut parts = Vec::new();
    for seal in reply.seals.iter().filter(|_| with_reasoning) {
        match seal {
            Seal::Signed { signature, thought } => {
                parts.push(ContentPart::ThoughtSignature(signature.clone()));
                parts.extend(thought.clone().map(ContentPart::ReasoningContent));
            }
            Seal::Redacted { block } => parts.push(ContentPart::from_custom(block.clone(), None)),
        }
    }
    // Open models sign nothing, but some need the reasoning that led to a call.
    if with_reasoning && reply.seals.is_empty() && !reply.calls.is_empty() && !reply.thought.is_empty() {
        parts.push(ContentPart::ReasoningContent(reply.thought.clone()));
    }
    if !reply.text.trim().is_empty() {
        parts.push(reply.text.as_str().into());
    }
    parts.extend(reply.calls.iter().map(|call| {
        // Providers refuse a history with the malformed arguments that their own model wrote.
        let fn_arguments = if call.arguments.is_object() { call.arguments.clone() } else { json!({}) };
        ToolCall { call_id: call.id.clone(), fn_name: call.name.clone(), fn_arguments, thought_signatures: None }.into()
    }));
    ChatMessage::assistant(MessageContent::from_parts(parts))
}

fn results(step: &Step, shortened: bool) -> ChatMessage {
    let results = step.reply.calls.iter().map(|call| {
        let text = match step.outcome_of(call) {
            None => NO_RESULT,
            Some(outcome) if shortened && outcome.is_bulky() => RESULT_REMOVED,
            Some(outcome) => &outcome.text,
        };
        ContentPart::from(ToolResponse::new(&call.id, text))
    });
    ChatMessage::tool(MessageContent::from_parts(results.collect::<Vec<_>>()))
}
