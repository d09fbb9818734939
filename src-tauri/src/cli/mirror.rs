//! What has been printed of a turn, so that a reader who fell behind, or lost the link, gets exactly the rest.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use tiller_core::{AgentUpdate, Body, Bookmark, Change, Entry, EntryId, NoticeLevel, Outcome, ThreadSnapshot, Turn};

pub struct Mirror {
    /// The service's number for the last batch taken.
    seq: u64,
    /// The turn's first entry.
    first: EntryId,
    entries: HashMap<EntryId, Mark>,
}

/// Enough to tell what has changed. It stays small however long a reply is.
#[derive(PartialEq)]
enum Mark {
    Length(usize),
    Hash(u64),
}

pub enum Batch {
    Known,
    Next,
    AfterGap,
}

impl Mirror {
    pub fn new(Bookmark { seq, total }: Bookmark) -> Self {
        Self { seq, first: total, entries: HashMap::new() }
    }

    pub fn first_entry(&self) -> EntryId {
        self.first
    }

    pub fn take(&mut self, update: &AgentUpdate) -> Batch {
        match update.seq.checked_sub(self.seq) {
            None | Some(0) => return Batch::Known,
            Some(1) => self.seq = update.seq,
            Some(_) => return Batch::AfterGap,
        }
        for change in &update.changes {
            match change {
                Change::Add { entry } | Change::Replace { entry } => {
                    self.entries.insert(entry.id, Mark::of(entry));
                }
                Change::Append { entry_id, text } => {
                    if let Some(Mark::Length(length)) = self.entries.get_mut(entry_id) {
                        *length += text.len();
                    }
                }
                Change::State { .. } | Change::Session { .. } => {}
            }
        }
        Batch::Next
    }

    /// The changes that lead from what has been printed to `snapshot`, which has the turn's entries.
    pub fn catch_up(&mut self, ThreadSnapshot { seq, mut state, mut entries, .. }: ThreadSnapshot) -> Vec<Change> {
        self.seq = seq;
        // If a later turn has begun, only its notices tell how this one ended.
        if let Some(later) = entries.iter().position(|it| it.id > self.first && it.body.is_prompt()) {
            entries.truncate(later);
            state.turn = Turn::Idle { outcome: Some(outcome_of(&entries)) };
        }
        let mut changes = Vec::new();
        for entry in entries {
            match (self.entries.insert(entry.id, Mark::of(&entry)), growing_text(&entry)) {
                (None, _) => changes.push(Change::Add { entry }),
                (Some(mark), _) if Some(&mark) == self.entries.get(&entry.id) => {}
                (Some(Mark::Length(length)), Some(text)) if text.is_char_boundary(length) => {
                    changes.push(Change::Append { entry_id: entry.id, text: text[length..].into() });
                }
                (Some(_), _) => changes.push(Change::Replace { entry }),
            }
        }
        changes.push(Change::State { state: Box::new(state) });
        changes
    }
}

impl Mark {
    fn of(entry: &Entry) -> Self {
        growing_text(entry).map(|text| Self::Length(text.len())).unwrap_or_else(|| {
            let mut hasher = DefaultHasher::new();
            format!("{:?}", entry.body).hash(&mut hasher);
            Self::Hash(hasher.finish())
        })
    }
}

fn growing_text(entry: &Entry) -> Option<&str> {
    if let Body::Agent { text, .. } | Body::Thought { text, .. } | Body::Aside { text, .. } = &entry.body {
        Some(text)
    } else {
        None
    }
}

fn outcome_of(entries: &[Entry]) -> Outcome {
    let failure = entries.iter().rev().find_map(|entry| match &entry.body {
        Body::Notice(notice) if notice.level == NoticeLevel::Error => Some(notice.text.clone()),
        _ => None,
    });
    failure.map_or(Outcome::Ended { stop_reason: "end_turn".into() }, |message| Outcome::Failed {
        message,
        is_wrong_usage: false,
    })
}
