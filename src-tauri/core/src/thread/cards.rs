//! The tool entries on which Tiller shows what became of an agent's request.

use agent_client_protocol::ErrorCode;

use super::decisions::Choice;
use super::task::Task;
use crate::acp::Reply;
use crate::model::{Block, EntryId, Part, Tool, ToolStatus, Verdict, VerdictOutcome};

impl Task {
    /// A card for a request that belongs to none of the agent's calls.
    pub fn add_card(&mut self, tool: Tool) -> EntryId {
        self.fold.calls.add(Tool { call_id: format!("tiller-{}", crate::new_id()), ..tool }, &mut self.journal.batch)
    }

    pub fn fail_card(&mut self, entry: EntryId, error: &dyn std::fmt::Display, reply: Reply) {
        self.fold.calls.change(entry, &mut self.journal.batch, |call, batch| {
            call.tool.status = ToolStatus::Failed;
            call.set_part(Part::Output(vec![Block::Text { text: error.to_string() }]), batch);
        });
        reply.fail(ErrorCode::INTERNAL_ERROR, error.to_string());
    }

    pub fn reject(&mut self, entry: EntryId, what: &str, choice: Choice, reply: Reply) {
        self.set_status(entry, ToolStatus::Failed);
        let reason = choice.reason.map(|reason| format!(" Their reason: {reason}")).unwrap_or_default();
        reply.fail(ErrorCode::INTERNAL_ERROR, format!("The user rejected {what}.{reason}"));
    }

    pub fn set_verdict(&mut self, entry: EntryId, verdict: Option<Verdict>) {
        self.fold.calls.change(entry, &mut self.journal.batch, |call, _| call.tool.verdict = verdict);
    }

    pub fn set_status(&mut self, entry: EntryId, status: ToolStatus) {
        self.fold.calls.change(entry, &mut self.journal.batch, |call, _| call.tool.status = status);
    }

    pub fn allow_unasked(&mut self, entry: EntryId) {
        let label = "Edits go straight through".into();
        self.set_verdict(
            entry,
            Some(Verdict { outcome: VerdictOutcome::Allowed, label, reason: None, notable: false }),
        );
    }
}
