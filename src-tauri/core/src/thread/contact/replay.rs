//! Some agents replay a loaded session so late that our next prompt is already out.

use std::collections::HashSet;

use crate::acp::Update;
use crate::model::{Body, Entry, ToolStatus};

/// Holds back updates that repeat stored entries, until the first that does not.
pub(super) struct LateReplay {
    texts: HashSet<String>,
    call_ids: HashSet<String>,
    /// The last message held back. If nothing follows, it was the reply, which happened to repeat an earlier one.
    held: Option<Update>,
}

impl LateReplay {
    pub fn of(entries: Vec<Entry>) -> Self {
        let mut replay = Self { texts: HashSet::new(), call_ids: HashSet::new(), held: None };
        for entry in entries {
            match entry.body {
                Body::Agent { text, .. } | Body::Thought { text } => replay.texts.insert(text.trim().into()),
                Body::Tool(tool) => replay.call_ids.insert(tool.call_id),
                _ => continue,
            };
        }
        replay
    }

    pub fn holds_back(&mut self, update: &Update) -> bool {
        if let Update::Call(call) | Update::CallProgress(call) = update {
            let is_known = call.id.as_ref().is_some_and(|id| self.call_ids.contains(id));
            return is_known && call.status != Some(ToolStatus::Pending);
        }
        let repeats = update.text().is_some_and(|text| self.texts.remove(text.trim()));
        if repeats {
            self.held = Some(update.clone());
        }
        repeats
    }

    pub fn into_held(self) -> Option<Update> {
        self.held
    }
}
