//! `fs/write_text_file`: planned against the disk, shown as a diff unless it was granted, and only then written.

use agent_client_protocol::ErrorCode;
use agent_client_protocol::v1::schema::WriteTextFileResponse;

use crate::acp::{Reply, Request};
use crate::agents::Writer;
use crate::changes::{Asked, Base, FileError, Staging, Write, normalise};
use crate::model::{
    Decision, EntryId, FileChange, FolderAccess, Lenient, OptionKind, RuleKind, Subject, Target, ToolKind, ToolStatus,
};
use crate::thread::decisions::{Choice, Question};
use crate::thread::permission::CHANGED_MEANWHILE;
use crate::thread::task::Task;
use crate::thread::updates::Described;
use crate::transcript::Diffs;

const MERGED: &str = "The file changed after the agent read it. This keeps both changes.";

pub(in crate::thread) struct WriteRequest {
    entry: EntryId,
    pub write: Write,
    /// What the agent takes the file to hold afterwards.
    content: String,
    /// The user has seen this very change.
    reviewed: bool,
    /// A rule or the write policy let it through, and nobody saw it.
    unasked: bool,
    altered: bool,
}

impl Task {
    pub fn on_write_request(&mut self, request: Request) {
        self.with_target(request, Self::plan_write);
    }

    fn plan_write(&mut self, target: Target, Request { params, reply, .. }: Request) {
        let Some(content) = params.string_at("content") else {
            return reply.fail(ErrorCode::INVALID_PARAMS, "The request needs the file's content.");
        };
        // It is writing the file this very moment, and we would only see half of it.
        if self.agent.1.is_some_and(|profile| profile.writer == Writer::AgentOverwriting)
            && self.files.take_grant(&target, &normalise(&content)).is_some()
        {
            return reply.ok(WriteTextFileResponse::new());
        }
        let (for_plan, baseline) = (target.clone(), self.recording.baseline.clone());
        let alteration = self.files.alteration(&target, &content);
        let (altered, seen) = (alteration.is_some(), self.files.base(&target));
        let plan = move || {
            baseline.iter().for_each(|baseline| baseline.cover(std::slice::from_ref(&for_plan.shown)));
            let write = match &alteration {
                Some((text, base)) => Write::plan(for_plan, text, Some(base)),
                None => Write::plan(for_plan, &content, seen.as_ref()),
            };
            (write.map(described), normalise(&content))
        };
        self.job(plan, move |task, (planned, content)| match planned {
            Ok((write, _)) if write.changes_nothing() && !task.is_off_limits(&write.target, FolderAccess::Read) => {
                task.files.take_grant(&target, &content);
                task.files.seen.insert(target.real, Base::remember(&content));
                reply.ok(WriteTextFileResponse::new());
            }
            Ok((write, described)) => {
                let grant = described.changes.first().and_then(|change| task.files.take_grant(&target, &change.after));
                let reviewed = grant.is_some();
                let entry = grant.map_or_else(|| task.card_for_write(&target), |grant| grant.entry);
                let warning = write.merged.then_some(MERGED);
                let request = WriteRequest { entry, write, content, reviewed, unasked: false, altered };
                task.put_write(request, described, warning, reply);
            }
            Err(error) => {
                let entry = task.card_for_write(&target);
                task.fail_card(entry, &error, reply);
            }
        });
    }

    fn put_write(&mut self, request: WriteRequest, described: Described, warning: Option<&str>, reply: Reply) {
        if request.reviewed {
            return self.write(request, reply);
        }
        let (entry, target) = (request.entry, &request.write.target);
        let verb = if described.changes.iter().all(|change| change.before.is_none()) { "create" } else { "change" };
        self.show_changes(entry, described, Diffs::Proposed);
        if self.may_write_unasked(target) {
            self.allow_unasked(entry);
            return self.write(WriteRequest { unasked: true, ..request }, reply);
        }
        let decision = Decision {
            warning: warning.map(str::to_owned),
            alterable: true,
            ..self.file_decision(entry, Subject::Edit, verb, target)
        };
        self.ask(decision, Question::Write(Box::new(request)), reply);
    }

    fn may_write_unasked(&mut self, target: &Target) -> bool {
        // An agent on another machine says itself which mode it is in.
        let is_local = self.launch_is(|launch| launch.remote_cwd().is_none());
        let policy = self.edit_policy();
        let is_lifted = if is_local { policy.lifts_intercept() } else { policy.is_lifted_outright() };
        is_lifted
            && !self.is_denied(&Asked::Files(RuleKind::Edit, vec![Some(target.clone())]))
            && !self.is_off_limits(target, FolderAccess::Write)
            && !self.phase.is_ending()
    }

    pub fn answer_write(&mut self, request: WriteRequest, choice: Choice, reply: Reply) {
        let target = &request.write.target;
        match choice.kind() {
            OptionKind::AllowOnce => {}
            OptionKind::AllowAlways if self.is_off_limits(target, FolderAccess::Write) => {
                self.open_folder(target, FolderAccess::Write)
            }
            OptionKind::AllowAlways => self.journal.record.memory.always_allow_edits = true,
            _ => return self.reject(request.entry, &format!("the change to {}", target.shown), choice, reply),
        }
        let request = match choice.altered {
            Some(text) => WriteRequest { write: request.write.with_text(&text), altered: true, ..request },
            None => request,
        };
        self.write(WriteRequest { unasked: !choice.by_user, ..request }, reply);
    }

    pub fn staging(&self) -> Staging {
        Staging::new(&self.services.home, &self.project, &self.journal.stored.id)
    }

    fn write(&mut self, request: WriteRequest, reply: Reply) {
        let (project, staging) = (self.project.clone(), self.staging());
        let apply = move || match request.write.apply(&staging) {
            Err(FileError::Stale) => (request.write.replan(&project).map(described).map(Some), request),
            result => (result.map(|()| None), request),
        };
        self.job(apply, |task, (result, request)| match result {
            Ok(None) => {
                let change = request.write.change();
                if request.altered {
                    task.tell_of_alteration(request.entry, request.content.clone(), change.clone());
                }
                // A granted write has been told of already, as it was allowed.
                if !request.reviewed {
                    task.recording.evidence.edited(change, !request.unasked);
                }
                task.files.seen.insert(request.write.target.real, Base::remember(&request.content));
                task.set_status(request.entry, ToolStatus::Completed);
                reply.ok(WriteTextFileResponse::new());
            }
            Ok(Some((write, described))) => {
                task.recording.evidence.also_edited.insert(write.target.shown.clone());
                let request = WriteRequest { reviewed: write.changes_nothing(), write, ..request };
                task.put_write(request, described, Some(CHANGED_MEANWHILE), reply);
            }
            Err(error) => task.fail_card(request.entry, &error, reply),
        });
    }

    fn tell_of_alteration(&mut self, entry: EntryId, proposed: String, written: FileChange) {
        let describe = move || {
            let excerpt = FileChange { before: Some(proposed), ..written.clone() }.excerpt();
            let news = format!(
                "The user altered your change to {} before it was written. From your text to theirs:\n{excerpt}",
                written.path
            );
            (news, Described::from(vec![written]))
        };
        self.job(describe, move |task, (news, described)| {
            task.add_news(news);
            task.show_changes(entry, described, Diffs::Proposed);
        });
    }

    /// The agent's own open call for this file, so that one edit is one card. Else a card of ours.
    fn card_for_write(&mut self, target: &Target) -> EntryId {
        let own = self.fold.calls.open().filter(|call| call.tool.tool_kind == ToolKind::Edit).rfind(|call| {
            call.paths(&self.project) == [target.shown.as_str()]
                && call.diffs != Diffs::Proposed
                && !self.is_asked_about(call.id)
        });
        own.map(|call| call.id).unwrap_or_else(|| self.add_file_card(ToolKind::Edit, target))
    }
}

fn described(write: Write) -> (Write, Described) {
    let described = vec![write.change()].into();
    (write, described)
}
