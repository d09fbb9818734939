//! `session/request_permission`: the agent's own options, with the true diff or the whole command.

use agent_client_protocol::v1::schema::{
    RequestPermissionOutcome, RequestPermissionResponse, SelectedPermissionOutcome,
};

use super::decisions::{Choice, Question};
use super::task::Task;
use super::updates::Described;
use crate::acp::{Reply, Request};
use crate::agents::{Launch, Writer};
use crate::changes::{Asked, Edit, Proposal, claimed, propose};
use crate::model::{
    Decision, DecisionOption, EntryId, FileChange, FolderAccess, Lenient, OptionKind, RuleKind, Subject, Target,
    ToolKind,
};
use crate::transcript::Diffs;

pub(super) const CHANGED_MEANWHILE: &str = "The file changed while this was open. This is what would happen to it now.";

pub(super) struct Permission {
    entry: EntryId,
    subject: Subject,
    options: Vec<DecisionOption>,
    command: Option<String>,
    edits: Vec<Edit>,
    /// The paths that the call names.
    paths: Vec<String>,
    proposals: Vec<Proposal>,
    /// Where the paths lead; `None` for one that cannot be followed.
    targets: Vec<Option<Target>>,
}

impl Permission {
    pub fn asked(&self) -> Asked {
        match (self.subject, &self.command) {
            (Subject::Command, Some(line)) => Asked::Command(line.clone()),
            (Subject::Edit, _) => Asked::Files(RuleKind::Edit, self.targets.clone()),
            (Subject::Read, _) => Asked::Files(RuleKind::Read, self.targets.clone()),
            _ => Asked::Other,
        }
    }

    pub fn only_change(&self) -> Option<&FileChange> {
        if let [only] = &self.proposals[..] { Some(&only.change).filter(|change| change.placed) } else { None }
    }
}

pub(super) fn respond(reply: Reply, option: Option<&DecisionOption>) {
    let selected =
        |option: &DecisionOption| RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.id.clone()));
    reply.ok(RequestPermissionResponse::new(option.map_or(RequestPermissionOutcome::Cancelled, selected)));
}

impl Task {
    pub fn on_permission_request(&mut self, Request { params, reply, .. }: Request) {
        // A call that completed in this turn may ask again; one from an earlier turn has only lent its id.
        let begins = self.fold.calls.is_from_before(&params["toolCall"], self.journal.record.open_turn);
        let entry = self.fold.calls.mention(&params["toolCall"], begins, &mut self.journal.batch);
        let Some(call) = self.fold.calls.get(entry) else { return respond(reply, None) };
        let options = params.items_at("options").iter().filter_map(|option| {
            let id = option.string_at("optionId")?;
            let name = option.string_at("name").unwrap_or_else(|| id.clone());
            Some(DecisionOption { id, name, kind: option.parse_at("kind").unwrap_or(OptionKind::Other) })
        });
        let subject = match call.tool.tool_kind {
            ToolKind::Execute => Subject::Command,
            _ if call.tool.command.is_some() => Subject::Command,
            ToolKind::Edit | ToolKind::Delete | ToolKind::Move => Subject::Edit,
            _ if !call.edits.is_empty() => Subject::Edit,
            ToolKind::Read => Subject::Read,
            _ => Subject::Other,
        };
        let permission = Permission {
            options: options.collect(),
            command: call.tool.command.clone(),
            edits: call.edits.clone(),
            paths: call.paths(&self.project),
            proposals: Vec::new(),
            targets: Vec::new(),
            entry,
            subject,
        };
        self.journal.record.memory.reports_calls = true;
        self.examine(permission, |task, permission, _| task.put_permission(permission, None, reply));
    }

    /// Works out against the disk what the call would do, shows that on its card, and tells `then` if it is news.
    fn examine(&mut self, mut permission: Permission, then: impl FnOnce(&mut Self, Permission, bool) + Send + 'static) {
        // The paths of an agent on another machine are that machine's.
        if !self.launch_is(Launch::has_local_access) {
            if let Some(call) = self.fold.calls.get(permission.entry).filter(|call| !call.edits.is_empty()) {
                self.show_changes(permission.entry, claimed(&call.edits, &self.project).into(), Diffs::Claimed);
            }
            return then(self, permission, false);
        }
        if permission.paths.is_empty() && permission.command.is_none() {
            return then(self, permission, false);
        }
        let cover = self.covering(permission.entry);
        let project = self.project.clone();
        let overwrites = self.agent.1.is_none_or(|profile| profile.writer == Writer::AgentOverwriting);
        let look = move || {
            cover();
            let proposals = propose(&permission.edits, &project, &permission.proposals, overwrites);
            let news = (proposals != permission.proposals)
                .then(|| Described::from(proposals.iter().map(|proposal| proposal.change.clone()).collect::<Vec<_>>()));
            permission.proposals = proposals;
            permission.targets =
                permission.paths.iter().map(|path| crate::os::resolve(path.as_ref(), &project).ok()).collect();
            (permission, news)
        };
        self.job(look, |task, (permission, news)| {
            let is_news = news.is_some();
            if let Some(described) = news {
                // The card now holds the file as it is, which is also the copy to go back to.
                let diffs =
                    if described.changes.iter().all(|change| change.placed) { Diffs::Proposed } else { Diffs::Claimed };
                task.show_changes(permission.entry, described, diffs);
            }
            then(task, permission, is_news);
        });
    }

    fn put_permission(&mut self, permission: Permission, warning: Option<&str>, reply: Reply) {
        let access = if permission.subject == Subject::Edit { FolderAccess::Write } else { FolderAccess::Read };
        let outside = matches!(permission.subject, Subject::Edit | Subject::Read)
            && permission
                .targets
                .iter()
                .any(|target| target.as_ref().is_none_or(|target| self.is_off_limits(target, access)));
        let allow_once = permission.options.iter().find(|option| option.kind == OptionKind::AllowOnce).cloned();
        if let Some(option) =
            allow_once.filter(|_| permission.subject == Subject::Edit && !outside && !self.phase.is_ending())
            && self.edit_policy().grants_permission()
            && !self.is_denied(&permission.asked())
        {
            self.allow_unasked(permission.entry);
            return self.grant(permission, &option, None, false, reply);
        }
        let unplaced = permission.proposals.iter().any(|proposal| !proposal.change.placed);
        let unplaced = unplaced
            .then_some("This could not be placed in the file as it is now, so it is shown as the agent sent it.");
        let call = self.fold.calls.get(permission.entry);
        let files = call.and_then(|call| call.named_files(&self.project)).unwrap_or_else(|| "a file".into());
        let title = match (permission.subject, call.map(|call| &call.tool)) {
            (Subject::Command, _) => "Wants to run a command".into(),
            (Subject::Read, _) => format!("Wants to read {files}"),
            (Subject::Edit, Some(tool)) if tool.tool_kind == ToolKind::Delete => format!("Wants to delete {files}"),
            (Subject::Edit, Some(tool)) if tool.tool_kind == ToolKind::Move => format!("Wants to move {files}"),
            (Subject::Edit, Some(tool)) if tool.creates_files() => format!("Wants to create {files}"),
            (Subject::Edit, _) => format!("Wants to change {files}"),
            (Subject::Form | Subject::Other, tool) => {
                format!("Asks permission: {}", tool.map_or("", |tool| &tool.label))
            }
        };
        let decision = Decision {
            warning: warning.or(unplaced).map(str::to_owned),
            options: permission.options.clone(),
            alterable: permission.only_change().is_some()
                && self.agent.1.is_some_and(|profile| profile.writer == Writer::Client),
            outside,
            ..Decision::new(permission.entry, permission.subject, title)
        };
        self.ask(decision, Question::Permission(permission), reply);
    }

    pub fn answer_permission(&mut self, permission: Permission, choice: Choice, reply: Reply) {
        let Some(option) = choice.option.clone().filter(|option| option.kind.allows()) else {
            respond(reply, choice.option.as_ref());
            // The protocol has no place for a reason.
            return choice.reason.into_iter().for_each(|reason| self.enqueue(reason, Vec::new()));
        };
        if choice.altered.is_some() {
            // Whatever has happened to the file since is merged when the write arrives.
            return self.grant(permission, &option, choice.altered, true, reply);
        }
        self.examine(permission, move |task, permission, changed| {
            if task.phase.is_ending() {
                task.withdraw(permission.entry, &Question::Permission(permission), reply);
            } else if changed {
                task.recording
                    .evidence
                    .also_edited
                    .extend(permission.proposals.iter().map(|proposal| proposal.change.path.clone()));
                task.put_permission(permission, Some(CHANGED_MEANWHILE), reply);
            } else {
                task.grant(permission, &option, None, choice.by_user, reply);
            }
        });
    }

    fn grant(
        &mut self,
        permission: Permission,
        option: &DecisionOption,
        altered: Option<String>,
        by_user: bool,
        reply: Reply,
    ) {
        let inside = permission.targets.iter().all(|target| target.as_ref().is_some_and(|target| !target.outside));
        if option.kind == OptionKind::AllowAlways && permission.subject == Subject::Edit && inside {
            self.journal.record.memory.always_allow_edits |=
                self.agent.1.is_none_or(|profile| profile.always_covers_all_edits);
        }
        if matches!(permission.subject, Subject::Edit | Subject::Read) {
            self.files.allow_reading(permission.targets.into_iter().flatten());
        }
        if let Some(line) = permission.command {
            self.terminals.allow(permission.entry, line, option.kind == OptionKind::AllowAlways);
        }
        for change in permission.proposals.iter().map(|proposal| &proposal.change).filter(|change| change.placed) {
            let after = altered.as_ref().unwrap_or(&change.after).clone();
            self.recording.evidence.edited(FileChange { after, ..change.clone() }, by_user);
        }
        self.files.allow_writing(permission.entry, permission.proposals, altered);
        respond(reply, Some(option));
    }
}
