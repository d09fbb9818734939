//! `fs/*`: what an agent has seen of files, and which it may read or write without another question.

mod read;
mod write;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use agent_client_protocol::ErrorCode;

pub(super) use self::read::Read;
pub(super) use self::write::WriteRequest;
use super::task::Task;
use crate::acp::{Reply, Request};
use crate::changes::{Base, FileError, Proposal, normalise};
use crate::model::{Decision, EntryId, FolderAccess, Lenient, Location, OptionKind, Subject, Target, Tool, ToolKind};

/// What the agent has seen of files, and what it has been allowed in this turn.
#[derive(Default)]
pub(super) struct FileAccess {
    seen: HashMap<PathBuf, Base>,
    grants: Vec<Grant>,
    readable: HashSet<PathBuf>,
}

/// An approved edit: one write of this text to this real path.
struct Grant {
    entry: EntryId,
    real: PathBuf,
    before: String,
    after: String,
    /// The agent's own text, where the user has altered it.
    instead_of: Option<String>,
}

impl FileAccess {
    pub fn allow_reading(&mut self, targets: impl Iterator<Item = Target>) {
        self.readable.extend(targets.map(|target| target.real));
    }

    pub fn allow_writing(&mut self, entry: EntryId, proposals: Vec<Proposal>, altered: Option<String>) {
        for Proposal { target, change, .. } in proposals.into_iter().filter(|proposal| proposal.change.placed) {
            let before = change.before.unwrap_or_default();
            let (after, instead_of) = match altered.clone() {
                Some(altered) => (altered, Some(change.after)),
                None => (change.after, None),
            };
            self.grants.extend(target.map(|target| Grant { entry, real: target.real, before, after, instead_of }));
        }
    }

    pub fn end_turn(&mut self) {
        self.grants.clear();
        self.readable.clear();
    }

    fn take_grant(&mut self, target: &Target, text: &str) -> Option<Grant> {
        let index = self.grants.iter().position(|grant| grant.real == target.real && grant.after == text)?;
        Some(self.grants.remove(index))
    }

    /// What the user put in place of `content`, and the text that they began from.
    fn alteration(&self, target: &Target, content: &str) -> Option<(String, Base)> {
        let altered = |grant: &&Grant| {
            grant.real == target.real && grant.instead_of.as_ref().is_some_and(|own| *own == normalise(content))
        };
        self.grants.iter().find(altered).map(|grant| (grant.after.clone(), Base::Text(grant.before.clone())))
    }

    fn base(&self, target: &Target) -> Option<Base> {
        let granted = || self.grants.iter().find(|grant| grant.real == target.real);
        self.seen.get(&target.real).cloned().or_else(|| granted().map(|grant| Base::Text(grant.before.clone())))
    }
}

impl Task {
    pub fn is_off_limits(&self, target: &Target, wanted: FolderAccess) -> bool {
        let mut folders = self.journal.record.memory.folders.iter();
        target.outside && !folders.any(|(folder, access)| *access >= wanted && target.real.starts_with(folder))
    }

    fn with_target(&mut self, request: Request, then: fn(&mut Self, Target, Request)) {
        let Some(path) = request.params.string_at("path").filter(|path| !path.is_empty()) else {
            return request.reply.fail(ErrorCode::INVALID_PARAMS, "The request needs a path.");
        };
        let project = self.project.clone();
        self.job(
            move || crate::os::resolve(path.as_ref(), &project),
            move |task, target| match target {
                Ok(target) => then(task, target, request),
                Err(error) => refuse(request.reply, &error.into()),
            },
        );
    }

    fn add_file_card(&mut self, tool_kind: ToolKind, target: &Target) -> EntryId {
        let locations = vec![Location { path: target.shown.clone(), line: None }];
        self.add_card(Tool { tool_kind, locations, ..Tool::default() })
    }

    fn open_folder(&mut self, target: &Target, access: FolderAccess) {
        if let Some(folder) = target.real.parent().filter(|folder| folder.to_str().is_some()) {
            self.journal.record.memory.folders.insert(folder.into(), access);
        }
    }

    fn file_decision(&self, entry_id: EntryId, subject: Subject, verb: &str, target: &Target) -> Decision {
        let outside =
            self.is_off_limits(target, if subject == Subject::Edit { FolderAccess::Write } else { FolderAccess::Read });
        let always = if outside { "Allow this folder in this thread" } else { "Allow all edits in this thread" };
        let options = [
            ("allow", "Allow", OptionKind::AllowOnce),
            ("always", always, OptionKind::AllowAlways),
            ("reject", "Reject", OptionKind::RejectOnce),
        ];
        Decision {
            outside,
            ..Decision::new(entry_id, subject, format!("Wants to {verb} {}", target.shown)).offering(options)
        }
    }
}

/// Never "not found": an agent would take that as leave to create the file.
fn refuse(reply: Reply, error: &FileError) {
    reply.fail(ErrorCode::INTERNAL_ERROR, error.to_string());
}
