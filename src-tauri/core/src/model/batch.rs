//! Changes to a transcript that are not yet stored, merged as they come.

use std::collections::{BTreeMap, HashMap};

use super::{Body, Entry, EntryId, Notice, Part};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum EntryChange {
    Add(Entry),
    Append(EntryId, String),
    Replace(Entry),
}

#[derive(Debug, Default)]
pub(crate) struct Batch {
    /// How many entries the thread has with this batch applied.
    pub total: u32,
    pub changes: Vec<EntryChange>,
    pub parts: BTreeMap<(EntryId, &'static str), Part>,
    /// Where in `changes` each entry's latest change is.
    latest: HashMap<EntryId, usize>,
}

impl Batch {
    pub fn after(total: u32) -> Self {
        Self { total, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.parts.is_empty()
    }

    /// Hands over what has gathered, and starts the next batch.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::after(self.total))
    }

    pub fn add(&mut self, body: Body) -> EntryId {
        self.add_at(crate::now(), body)
    }

    pub fn add_at(&mut self, at: i64, body: Body) -> EntryId {
        let id = self.total;
        self.total += 1;
        self.push(id, EntryChange::Add(Entry { id, at, body }));
        id
    }

    pub fn notice(&mut self, notice: Notice) {
        self.add(Body::Notice(notice));
    }

    pub fn append(&mut self, id: EntryId, text: &str) {
        let pending = match self.latest_of(id) {
            Some(EntryChange::Add(entry) | EntryChange::Replace(entry)) => entry.body.text_mut(),
            Some(EntryChange::Append(_, pending)) => Some(pending),
            None => None,
        };
        match pending {
            Some(pending) => pending.push_str(text),
            None => self.push(id, EntryChange::Append(id, text.into())),
        }
    }

    pub fn replace(&mut self, entry: Entry) {
        match self.latest_of(entry.id) {
            Some(EntryChange::Add(pending) | EntryChange::Replace(pending)) => *pending = entry,
            _ => self.push(entry.id, EntryChange::Replace(entry)),
        }
    }

    pub fn set_part(&mut self, id: EntryId, part: Part) {
        self.parts.insert((id, part.name()), part);
    }

    fn latest_of(&mut self, id: EntryId) -> Option<&mut EntryChange> {
        self.changes.get_mut(*self.latest.get(&id)?)
    }

    fn push(&mut self, id: EntryId, change: EntryChange) {
        self.latest.insert(id, self.changes.len());
        self.changes.push(change);
    }
}
