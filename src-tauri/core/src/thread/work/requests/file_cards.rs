//! What reads and writes have in common.

use crate::acp::Asker;
use crate::approval::{Ask, Doer};
use crate::model::{Decision, DecisionOption, EntryId, Location, OptionKind, Subject, Target, Tool, ToolKind};
use crate::thread::transcript::Transcript;

pub(super) const CHANGED_MEANWHILE: &str = "The file changed while this was open. This is what would happen to it now.";

pub(super) fn doer_for(asker: Asker) -> Doer {
    if asker.is_remote { Doer::TillerForRemote } else { Doer::Tiller }
}

pub(super) fn add_file_card(tool_kind: ToolKind, target: &Target, transcript: &mut Transcript) -> EntryId {
    let locations = vec![Location { path: target.shown.clone(), line: None }];
    transcript.add_card(Tool { tool_kind, locations, ..Tool::default() })
}

pub(super) fn file_decision(card: EntryId, subject: Subject, verb: &str, target: &Target, ask: &Ask) -> Decision {
    let always = if ask.is_outside() { "Allow this folder in this thread" } else { "Allow all edits in this thread" };
    // No such leave would cover a protected path.
    let always = ask.protection().is_none().then(|| DecisionOption::new("always", always, OptionKind::AllowAlways));
    let allow = DecisionOption::new("allow", "Allow", OptionKind::AllowOnce);
    let reject = DecisionOption::new("reject", "Reject", OptionKind::RejectOnce);
    let options = [allow].into_iter().chain(always).chain([reject]).collect();
    Decision::new(card, subject, format!("Wants to {verb} {}", target.shown), options)
}
