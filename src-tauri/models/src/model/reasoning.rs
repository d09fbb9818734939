//! How reasoning is asked for and sent back. Nothing tells in advance what a model, an account and a gateway allow,
//! so this gives way step by step, and as little as it can.

use super::profile::{Format, Profile, Thinking};
use crate::fault::Fault;

const BINDING_SIGNS: &[&str] = &["block_binding", "thinking-binding", "anthropic-beta", "beta flag"];
/// The provider objects to reasoning that it is sent back, not to being asked for more.
const STALE_SIGNS: &[&str] = &[
    "signature",
    "cannot be modified",
    "different conversation",
    "could not be verified",
    "could not be decrypted",
    "provided without its required",
];
const REASONING_SIGNS: &[&str] = &["reasoning", "thinking", "encrypted content", "encrypted_content"];

pub(crate) const FORGOTTEN: &str = "The model's earlier reasoning no longer matches the conversation, so it is left \
    out. The model goes on reasoning.";
const HIDDEN: &str = "The provider will not show this model's reasoning. Trying again with it hidden.";
const NOT_RETURNED: &str = "The server refuses to be sent the model's earlier reasoning. Trying again without it.";
const OFF: &str = "The provider refused the reasoning settings. Trying again without reasoning.";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Level {
    #[default]
    Full,
    /// With a budget for Anthropic. With no summary for OpenAI, which gives them to verified organisations only.
    Plain,
    Off,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Reasoning {
    level: Level,
    lacks_binding_controls: bool,
    /// How many entries, from the start, go without their reasoning.
    forgotten: usize,
}

pub(crate) struct Concession {
    pub reasoning: Reasoning,
    /// `None` only if nothing is lost.
    pub notice: Option<&'static str>,
}

impl Reasoning {
    pub fn off() -> Self {
        Self { level: Level::Off, ..Self::default() }
    }

    /// `entries` counts the new prompt.
    pub fn begin_turn(&mut self, profile: &Profile, entries: usize) {
        self.forgotten = self.forgotten.min(entries);
        // Anthropic may refuse thinking for the rest of one turn only.
        if profile.format == Format::Messages && self.level == Level::Off {
            self.level = Level::Full;
        }
    }

    /// `None` if none is asked for.
    pub(super) fn way(&self, profile: &Profile) -> Option<Thinking> {
        match (self.level, profile.thinking) {
            (Level::Off, _) | (_, Some(Thinking::Unable)) => None,
            (_, Some(way)) => Some(way),
            (Level::Full, None) => Some(Thinking::Adaptive),
            (Level::Plain, None) => Some(Thinking::Budgeted),
        }
    }

    pub(super) fn is_shown(&self) -> bool {
        self.level == Level::Full
    }

    pub(super) fn has_binding_controls(&self) -> bool {
        !self.lacks_binding_controls
    }

    pub(super) fn is_returned_for(&self, entry: usize) -> bool {
        self.level != Level::Off && entry >= self.forgotten
    }

    /// What to try after `fault`, if that is about reasoning. The context has `entries` entries.
    pub fn concede(self, fault: &Fault, profile: &Profile, entries: usize) -> Option<Concession> {
        if profile.format == Format::Messages && !self.lacks_binding_controls && fault.rejects(BINDING_SIGNS) {
            return Some(Concession { reasoning: Self { lacks_binding_controls: true, ..self }, notice: None });
        }
        if fault.rejects(STALE_SIGNS) {
            let reasoning = Self { forgotten: entries, ..self };
            return (self.forgotten < entries).then_some(Concession { reasoning, notice: Some(FORGOTTEN) });
        }
        let (level, notice) = match (self.level, profile.format) {
            _ if !fault.rejects(REASONING_SIGNS) => return None,
            (Level::Off, _) => return None,
            (Level::Full, Format::Responses) => (Level::Plain, Some(HIDDEN)),
            (Level::Full, Format::Messages) if profile.thinking.is_none() => (Level::Plain, None),
            (_, Format::Completions) => (Level::Off, Some(NOT_RETURNED)),
            (_, Format::Messages | Format::Responses | Format::Ollama) => (Level::Off, Some(OFF)),
        };
        Some(Concession { reasoning: Self { level, ..self }, notice })
    }
}
