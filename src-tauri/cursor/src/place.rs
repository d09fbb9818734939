//! How far the client has been told of a conversation. It goes with every update, so the client stores the two as one.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Place {
    /// The client's turn that `run` belongs to.
    pub turn: String,
    /// The latest run that is known.
    pub run: Option<String>,
    pub has_ended: bool,
    /// The runs that steering has left waiting behind it. Cursor does not always name one.
    pub queued: Vec<Option<String>>,
    pub stream: StreamPlace,
    pub said: Said,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StreamPlace {
    /// The id to go on after.
    pub event: Option<String>,
    /// Updates in all.
    seen: u64,
    /// Those of them that came after `event`, having no id.
    past: u64,
}

/// The run's latest message, as far as it has been shown. It is enough to recognise it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Said {
    bytes: usize,
    hash: u32,
    is_closed: bool,
}

impl Place {
    pub fn has_more_to_tell(&self) -> bool {
        self.run.is_some() && !(self.has_ended && self.queued.is_empty())
    }

    pub fn move_to(&mut self, run: String) {
        let Self { turn, queued, .. } = std::mem::take(self);
        *self = Self { turn, queued, run: Some(run), ..Self::default() };
    }
}

impl StreamPlace {
    /// How many updates a stream that is opened now begins with that have been told of.
    pub fn repeats(&self) -> u64 {
        if self.event.is_some() { self.past } else { self.seen }
    }

    pub fn pass(&mut self, id: Option<String>) {
        self.seen += 1;
        self.past = if id.is_some() { 0 } else { self.past + 1 };
        self.event = id.or(self.event.take());
    }
}

impl Said {
    pub fn is_nothing(&self) -> bool {
        self.bytes == 0
    }

    /// Nothing has come since its last words.
    pub fn is_open(&self) -> bool {
        !self.is_nothing() && !self.is_closed
    }

    pub fn add(&mut self, text: &str) {
        if self.is_closed {
            *self = Self::default();
        }
        // A result comes trimmed.
        let text = if self.is_nothing() { text.trim_start() } else { text };
        self.bytes += text.len();
        self.hash = hash(self.hash, text);
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    /// What `message` has beyond this. `None` if it is another message.
    pub fn rest_of<'a>(&self, message: &'a str) -> Option<&'a str> {
        let (start, rest) = message.trim_start().split_at_checked(self.bytes)?;
        (hash(0, start) == self.hash).then_some(rest)
    }
}

/// It is stored, so it must not change with the compiler, and it grows with the text.
fn hash(so_far: u32, text: &str) -> u32 {
    text.bytes().fold(so_far, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_rest_of_a_message_that_was_begun_is_new() {
        let mut said = Said::default();
        assert_eq!(said.rest_of("All of it."), Some("All of it."));
        said.add("Looking.");
        said.close();
        said.add("\nDone, ");
        said.add("é");
        assert_eq!(said.rest_of("Done, élan"), Some("lan"));
        for other in ["Looking. Done, é", "Done, aé", "Done"] {
            assert_eq!(said.rest_of(other), None, "{other}");
        }
    }

    #[test]
    fn updates_that_come_again_are_counted_from_the_last_id_or_from_the_start() {
        let mut place = StreamPlace::default();
        for id in [None, Some("7"), None, None] {
            place.pass(id.map(str::to_owned));
        }
        assert_eq!((place.event.as_deref(), place.repeats()), (Some("7"), 2));
        place.event = None;
        assert_eq!(place.repeats(), 4);
    }
}
