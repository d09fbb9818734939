//! The part of a history that the model sees, and how to make it smaller.

use std::ops::RangeInclusive;

use agent_client_protocol::v1::schema::{ContentBlock, EmbeddedResourceResource};

use super::record::{Call, Outcome, Record, Reply, Trim};

/// About what providers charge for a large image.
const IMAGE_TOKENS: u64 = 1600;
/// For a role's markers, or for the note that replaces something removed.
const FRAME_TOKENS: u64 = 20;
/// A shorter summary says nothing, and a longer one takes long to write.
const SUMMARY_TOKENS: RangeInclusive<u64> = 50..=4000;

pub(crate) enum Entry {
    Prompt(Vec<ContentBlock>),
    /// What the user added during a turn.
    Steering(Vec<ContentBlock>),
    Step(Step),
}

/// A reply and what its calls returned, which are only ever kept or dropped together.
pub(crate) struct Step {
    pub reply: Reply,
    outcomes: Vec<Outcome>,
}

#[derive(Default)]
pub(crate) struct Context {
    entries: Vec<Entry>,
    trim: Trim,
    /// Of the entries that `trim` drops.
    summary: Option<String>,
    /// Restored when a prompt is withdrawn, which undoes any trim made to fit it.
    before_turn: (Trim, Option<String>),
}

/// The oldest entries, which a summary is to replace.
pub(crate) struct Compaction<'a> {
    pub earlier_summary: Option<&'a str>,
    pub entries: &'a [Entry],
    pub summary_tokens: u64,
    pub trim: Trim,
}

/// A rough count. The provider's own figures correct it.
pub(crate) fn tokens_in(text: &str) -> u64 {
    text.len().div_ceil(4) as u64
}

impl Step {
    pub fn outcome_of(&self, call: &Call) -> Option<&Outcome> {
        self.outcomes.iter().find(|outcome| outcome.call == call.id)
    }
}

impl Entry {
    fn is_prompt(&self) -> bool {
        matches!(self, Self::Prompt(_))
    }

    fn tokens(&self, shortened: bool) -> u64 {
        let image = if shortened { FRAME_TOKENS } else { IMAGE_TOKENS };
        let block = |block: &ContentBlock| match block {
            ContentBlock::Text(content) => tokens_in(&content.text),
            ContentBlock::Image(_) => image,
            ContentBlock::Resource(embedded) => match &embedded.resource {
                EmbeddedResourceResource::TextResourceContents(file) => tokens_in(&file.text),
                _ => image,
            },
            _ => FRAME_TOKENS,
        };
        let content: u64 = match self {
            Self::Prompt(blocks) | Self::Steering(blocks) => blocks.iter().map(block).sum(),
            Self::Step(Step { reply, outcomes }) => {
                let calls = reply.calls.iter().map(|call| FRAME_TOKENS + tokens_in(&call.arguments.to_string()));
                let kept = outcomes.iter().filter(|outcome| !(shortened && outcome.is_bulky()));
                calls.chain(kept.map(|outcome| tokens_in(&outcome.text))).sum::<u64>() + tokens_in(&reply.text)
            }
        };
        FRAME_TOKENS + content
    }
}

impl Context {
    pub(super) fn apply(&mut self, record: Record) {
        match record {
            Record::Prompt { content, steers: true } => self.entries.push(Entry::Steering(content)),
            Record::Prompt { content, steers: false } => {
                self.before_turn = (self.trim, self.summary.clone());
                self.entries.push(Entry::Prompt(content));
            }
            Record::Reply(reply) => self.entries.push(Entry::Step(Step { reply, outcomes: Vec::new() })),
            Record::Outcome(outcome) => {
                if let Some(Entry::Step(step)) = self.entries.last_mut() {
                    step.outcomes.push(outcome);
                }
            }
            Record::Trim { trim, summary } => {
                self.trim = trim;
                self.summary = summary.or(self.summary.take());
            }
            // The work of the turn is not lost for a message that was added to it.
            Record::Withdrawal if matches!(self.entries.last(), Some(Entry::Steering(_))) => {
                while self.entries.pop_if(|entry| matches!(entry, Entry::Steering(_))).is_some() {}
                let left = self.entries.len();
                self.trim = Trim { dropped: self.trim.dropped.min(left), shortened: self.trim.shortened.min(left) };
            }
            Record::Withdrawal => {
                self.entries.truncate(self.prompt_at(self.entries.len()));
                (self.trim, self.summary) = self.before_turn.clone();
            }
        }
    }

    /// Trimmed ones too.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    pub fn has_call(&self, id: &str) -> bool {
        let has =
            |entry: &Entry| matches!(entry, Entry::Step(step) if step.reply.calls.iter().any(|call| call.id == id));
        self.entries.iter().any(has)
    }

    /// Whether the model has yet to answer the user's latest message.
    pub fn awaits_first_reply(&self) -> bool {
        self.entries.last().is_some_and(|entry| !matches!(entry, Entry::Step(_)))
    }

    /// Each entry that is sent, with its place, and whether it is sent without its output and images.
    pub fn visible(&self) -> impl Iterator<Item = (usize, &Entry, bool)> {
        self.visible_with(self.trim)
    }

    pub fn tokens(&self) -> u64 {
        self.tokens_with(self.trim)
    }

    /// What no trim can remove.
    pub fn tokens_of_prompt(&self) -> u64 {
        self.entries.get(self.prompt_at(self.entries.len())).map_or(0, |prompt| prompt.tokens(false))
    }

    /// What to summarise so that `target` is met. `None` if a summary would gain next to nothing.
    pub fn compaction(&self, target: u64) -> Option<Compaction<'_>> {
        let most = (target / 4).min(*SUMMARY_TOKENS.end());
        let earlier = self.summary().map_or(0, tokens_in);
        let with = |dropped| Trim { dropped, ..self.trim };
        let trim = self.first_enough(target - most + earlier, self.trim.dropped, with);
        let gain = self.tokens().saturating_sub(self.tokens_with(trim));
        let summary_tokens = most.min(earlier + gain / 2);
        let entries = self.entries.get(self.trim.dropped..trim.dropped).filter(|_| gain > 0)?;
        let compaction = Compaction { earlier_summary: self.summary(), entries, summary_tokens, trim };
        SUMMARY_TOKENS.contains(&summary_tokens).then_some(compaction)
    }

    /// Gives up what matters least until `target` is met: old output, then old messages. The newest output goes only
    /// if the rest still exceeds `limit`, and the current prompt never does.
    pub fn trimmed(&self, target: u64, limit: u64) -> Option<Record> {
        let trim = self.first_enough(target, self.trim.shortened, |shortened| Trim { shortened, ..self.trim });
        let mut trim = self.first_enough(target, trim.dropped, |dropped| Trim { dropped, ..trim });
        if self.tokens_with(trim) > limit {
            trim.shortened = self.entries.len();
        }
        (self.tokens_with(trim) < self.tokens()).then_some(Record::Trim { trim, summary: None })
    }

    /// The size only falls as either count of a trim rises, so the first that is enough can be found by halving.
    fn first_enough(&self, target: u64, from: usize, with: impl Fn(usize) -> Trim) -> Trim {
        let counts: Vec<usize> = (from..self.entries.len().saturating_sub(1)).collect();
        with(from + counts.partition_point(|count| self.tokens_with(with(*count)) > target))
    }

    /// The prompt of the turn that the entry at `index` belongs to.
    fn prompt_at(&self, index: usize) -> usize {
        self.entries.iter().take(index.saturating_add(1)).rposition(Entry::is_prompt).unwrap_or_default()
    }

    fn visible_with(&self, trim: Trim) -> impl Iterator<Item = (usize, &Entry, bool)> {
        // A turn that has lost its first steps keeps its prompt.
        let opening = self.prompt_at(trim.dropped);
        let current = self.prompt_at(self.entries.len());
        let kept =
            self.entries.iter().enumerate().filter(move |(index, _)| *index >= trim.dropped || *index == opening);
        kept.map(move |(index, entry)| (index, entry, index < trim.shortened && index != current))
    }

    fn tokens_with(&self, trim: Trim) -> u64 {
        let entries = self.visible_with(trim).map(|(_, entry, shortened)| entry.tokens(shortened));
        entries.chain(self.summary().map(tokens_in)).sum()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// `p` is a prompt and `s` a step with 1000 tokens of output.
    fn context(shape: &str) -> Context {
        let mut context = Context::default();
        for letter in shape.chars() {
            if letter == 'p' {
                context.apply(Record::Prompt { content: vec!["word".repeat(100).into()], steers: false });
            } else {
                let calls = vec![Call { id: "a".into(), given_id: None, name: "shell".into(), arguments: json!({}) }];
                context.apply(Record::Reply(Reply { calls, ..Reply::default() }));
                context.apply(Record::Outcome(Outcome {
                    call: "a".into(),
                    text: "word".repeat(1000),
                    failed: false,
                    saw: None,
                }));
            }
        }
        context
    }

    /// Capitals are whole entries.
    fn after_trim(shape: &str, target: u64, limit: u64) -> String {
        let mut context = context(shape);
        context.apply(context.trimmed(target, limit).unwrap());
        let letter = |(_, entry, shortened): (usize, &Entry, bool)| match (entry.is_prompt(), shortened) {
            (true, true) => 'p',
            (true, false) => 'P',
            (false, true) => 's',
            (false, false) => 'S',
        };
        context.visible().map(letter).collect()
    }

    #[test]
    fn old_output_goes_first_then_old_messages_then_the_newest_output() {
        assert_eq!(after_trim("psspss", 3500, 9000), "psSPSS");
        assert_eq!(after_trim("psspss", 1210, 9000), "PsS");
        assert_eq!(after_trim("psspss", 500, 9000), "PS");
        assert_eq!(after_trim("psspss", 500, 600), "Ps");
    }

    #[test]
    fn a_prompt_alone_cannot_be_trimmed() {
        assert!(context("p").trimmed(0, 0).is_none());
    }

    #[test]
    fn a_withdrawn_prompt_gives_back_what_was_trimmed_for_it() {
        let mut context = context("pssp");
        context.apply(context.trimmed(0, 0).unwrap());
        context.apply(Record::Withdrawal);
        assert_eq!(context.tokens(), self::context("pss").tokens());
    }
}
