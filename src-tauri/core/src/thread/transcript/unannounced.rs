//! The calls that are known only from a question. An agent may ask under a stand-in id, the same one each time, and
//! announce the call under its own once it is allowed.

use std::collections::BTreeMap;

use crate::acp::CallReport;
use crate::model::{EntryId, Field};

/// The announcement follows its question closely.
const REMEMBERED: usize = 200;

#[derive(Debug, Default)]
pub(super) struct Unannounced(BTreeMap<EntryId, Subject>);

/// All that tells one call from another, without an id.
#[derive(Debug, PartialEq)]
struct Subject {
    title: String,
    arguments: Vec<Field>,
}

impl Subject {
    fn of(report: &CallReport) -> Option<Self> {
        Some(Self { title: report.title.clone()?, arguments: report.input.as_ref()?.fields.clone() })
    }
}

impl Unannounced {
    pub fn add(&mut self, card: EntryId, question: &CallReport) {
        self.0.extend(Subject::of(question).map(|subject| (card, subject)));
        if self.0.len() > REMEMBERED {
            self.0.pop_first();
        }
    }

    pub fn remove(&mut self, card: EntryId) {
        self.0.remove(&card);
    }

    /// Whether `question` shares no more than its id with the one on this card.
    pub fn is_another(&self, card: EntryId, question: &CallReport) -> bool {
        self.0.get(&card).is_some_and(|asked| Subject::of(question).is_some_and(|subject| subject != *asked))
    }

    /// Oldest first.
    pub fn cards_about(&self, report: &CallReport) -> impl Iterator<Item = EntryId> {
        let subject = if self.0.is_empty() { None } else { Subject::of(report) };
        self.0.iter().filter(move |(_, asked)| subject.as_ref() == Some(asked)).map(|(card, _)| *card)
    }
}
