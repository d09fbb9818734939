//! The conversation in the shape that all formats share: roles alternate, and every call has its result.

use std::borrow::Cow;
use std::collections::HashSet;

use agent_client_protocol::v1::schema::{ContentBlock, EmbeddedResourceResource};
use serde_json::{Value, json};

use super::profile::Profile;
use super::reasoning::Reasoning;
use crate::history::{Context, Entry, Reply, Step};

const NO_REPLY: &str = "[This turn ended before a reply.]";
const PAUSE: &str = "[The user has sent another message.]";
const NO_RESULT: &str = "The turn was interrupted before this call returned. It may or may not have taken effect.";
const RESULT_REMOVED: &str = "[This output was removed to fit the context. If you need it, ask for a smaller part.]";
const IMAGE_REMOVED: &str = "[An image was removed to fit the context.]";
const IMAGE_UNSEEN: &str = "[Here was an image, which you cannot be shown.]";
/// Anthropic refuses a request with more, if any of them is over 2,000 px.
const MAX_IMAGES: usize = 20;

pub(crate) enum Message<'a> {
    User(Vec<Part<'a>>),
    Assistant(Said<'a>),
}

pub(crate) enum Part<'a> {
    Text(Cow<'a, str>),
    Image { mime_type: &'a str, data: &'a str },
}

#[derive(Default)]
pub(crate) struct Said<'a> {
    pub text: &'a str,
    pub calls: Vec<Exchange<'a>>,
    /// The reply as it came, if this very model gave it. No other could verify its reasoning.
    pub own: Option<&'a Reply>,
    pub with_reasoning: bool,
}

pub(crate) struct Exchange<'a> {
    pub id: &'a str,
    pub name: &'a str,
    /// Always an object: providers refuse a history with the malformed arguments that their own model wrote.
    pub arguments: Cow<'a, Value>,
    pub result: &'a str,
}

impl<'a> Said<'a> {
    /// The reply in its provider's own format. Empty for another model's, an unfinished one, or an old release's.
    pub(super) fn verbatim(&self) -> &'a [Value] {
        self.own.map_or(&[], |reply| &reply.verbatim)
    }

    pub(super) fn reasoned(&self) -> Option<&'a Reply> {
        self.own.filter(|_| self.with_reasoning)
    }
}

impl Exchange<'_> {
    /// The model's own spelling of the arguments, unless they were malformed.
    pub(super) fn spelled_as(&self, written: &Value) -> String {
        let is_sound = |text: &&str| serde_json::from_str::<Value>(text).is_ok_and(|value| value.is_object());
        written.as_str().filter(is_sound).map_or_else(|| self.arguments.to_string(), str::to_owned)
    }
}

pub(crate) fn dialogue<'a>(
    context: &'a Context,
    model: &str,
    profile: &Profile,
    reasoning: Reasoning,
) -> Vec<Message<'a>> {
    let mut messages: Vec<Message> = Vec::new();
    let mut ids = HashSet::new();
    let aside = |text| Message::Assistant(Said { text, ..Said::default() });
    for (index, entry, shortened) in context.visible() {
        let blocks = match entry {
            Entry::Prompt(blocks) | Entry::Steering(blocks) => blocks,
            Entry::Step(step) => {
                let own = Some(&step.reply).filter(|reply| reply.model == model);
                let calls = exchanges(step, own.is_some(), shortened, &mut ids);
                let with_reasoning = reasoning.is_returned_for(index);
                messages.push(Message::Assistant(Said { text: &step.reply.text, calls, own, with_reasoning }));
                continue;
            }
        };
        let parts = blocks.iter().map(|block| match Part::of(block) {
            Part::Image { .. } if !profile.takes_images => Part::Text(IMAGE_UNSEEN.into()),
            Part::Image { .. } if shortened => Part::Text(IMAGE_REMOVED.into()),
            part => part,
        });
        // The chat templates of many local models fail unless the roles alternate.
        match (messages.last_mut(), matches!(entry, Entry::Steering(_))) {
            (Some(Message::User(earlier)), true) => {
                earlier.extend(parts);
                continue;
            }
            (None, _) => {}
            (Some(Message::Assistant(said)), _) if said.calls.is_empty() => {}
            (Some(_), true) => messages.extend(profile.may_be_local().then(|| aside(PAUSE))),
            (Some(_), false) => messages.push(aside(NO_REPLY)),
        }
        messages.push(Message::User(parts.collect()));
    }
    if let (Some(summary), Some(Message::User(parts))) = (context.summary(), messages.first_mut()) {
        let text = format!("<context>\nA summary of what was removed to fit the context:\n{summary}\n</context>");
        parts.insert(0, Part::Text(text.into()));
    }
    let parts = messages.iter_mut().flat_map(|message| match message {
        Message::User(parts) => parts.as_mut_slice(),
        Message::Assistant(_) => &mut [],
    });
    let images = parts.filter(|part| matches!(part, Part::Image { .. }));
    images.rev().skip(MAX_IMAGES).for_each(|image| *image = Part::Text(IMAGE_REMOVED.into()));
    messages
}

fn exchanges<'a>(step: &'a Step, is_own: bool, shortened: bool, ids: &mut HashSet<&'a str>) -> Vec<Exchange<'a>> {
    let exchanges = step.reply.calls.iter().map(|call| {
        let id = call.given_id.as_deref().filter(|id| is_own && !ids.contains(id)).unwrap_or(&call.id);
        ids.insert(id);
        Exchange {
            id,
            name: &call.name,
            arguments: if call.arguments.is_object() { Cow::Borrowed(&call.arguments) } else { Cow::Owned(json!({})) },
            result: match step.outcome_of(call) {
                None => NO_RESULT,
                Some(outcome) if shortened && outcome.is_bulky() => RESULT_REMOVED,
                Some(outcome) => &outcome.text,
            },
        }
    });
    exchanges.collect()
}

impl<'a> Part<'a> {
    pub fn of(block: &'a ContentBlock) -> Self {
        let attached =
            |uri: &str, text: &str| Self::Text(format!("<context>\nAttached: {uri}\n{text}\n</context>").into());
        match block {
            ContentBlock::Text(content) => Self::Text(content.text.as_str().into()),
            ContentBlock::Image(content) => Self::Image { mime_type: &content.mime_type, data: &content.data },
            ContentBlock::ResourceLink(link) => attached(&link.uri, "Only the address is given."),
            ContentBlock::Resource(embedded) => match &embedded.resource {
                EmbeddedResourceResource::TextResourceContents(file) => attached(&file.uri, &file.text),
                EmbeddedResourceResource::BlobResourceContents(file) => match file.mime_type.as_deref() {
                    Some(mime_type) if mime_type.starts_with("image/") => Self::Image { mime_type, data: &file.blob },
                    _ => attached(&file.uri, "It is a binary file, which you cannot be shown."),
                },
                _ => attached("a resource", "You cannot be shown this kind."),
            },
            _ => attached("content", "You cannot be shown this kind."),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Image { .. } => None,
        }
    }
}
