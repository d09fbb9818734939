//! `fs/read_text_file` and `fs/write_text_file`: what goes through, and what waits for the user.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use agent_client_protocol::ErrorCode;
use agent_client_protocol::v1::schema::{ReadTextFileResponse, WriteTextFileResponse};

use super::decisions::{Choice, Question};
use super::permission::CHANGED_MEANWHILE;
use super::task::Task;
use super::updates::Described;
use super::{Decision, OptionKind, Subject};
use crate::agents::Writer;
use crate::client::{FileError, Staging, Target, TextFile, line_range, normalise};
use crate::connection::{Reply, Request};
use crate::json::Lenient;
use crate::review::{Asked, FileChange, Proposal, RuleKind, Write};
use crate::store::FolderAccess;
use crate::transcript::{Diffs, EntryId, Location, Tool, ToolKind, ToolStatus};

const MERGED: &str = "The file changed after the agent read it. This keeps both changes.";

/// What the agent has seen of files, and what it has been allowed in this turn.
#[derive(Default)]
pub(super) struct FileAccess {
    seen: HashMap<PathBuf, String>,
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

pub(super) struct Read {
    pub target: Target,
    line: Option<usize>,
    limit: Option<usize>,
}

pub(super) struct WriteRequest {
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
    fn alteration(&self, target: &Target, content: &str) -> Option<(String, String)> {
        let altered = |grant: &&Grant| {
            grant.real == target.real && grant.instead_of.as_ref().is_some_and(|own| *own == normalise(content))
        };
        self.grants.iter().find(altered).map(|grant| (grant.after.clone(), grant.before.clone()))
    }

    fn base(&self, target: &Target) -> Option<String> {
        let granted = || self.grants.iter().find(|grant| grant.real == target.real).map(|grant| &grant.before);
        self.seen.get(&target.real).or_else(granted).cloned()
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
            move || Target::resolve(path.as_ref(), &project),
            move |task, target| match target {
                Ok(target) => then(task, target, request),
                Err(error) => refuse(request.reply, &error),
            },
        );
    }

    pub fn on_read_request(&mut self, request: Request) {
        self.with_target(request, |task, target, Request { params, reply, .. }| {
            let read = Read { target, line: params.parse_at("line"), limit: params.parse_at("limit") };
            let is_open = !task.is_off_limits(&read.target, FolderAccess::Read)
                || task.files.readable.contains(&read.target.real);
            if is_open && !task.is_denied(&Asked::Files(RuleKind::Read, vec![Some(read.target.clone())])) {
                return task.read(read, None, reply);
            }
            let entry = task.add_file_card(ToolKind::Read, &read.target);
            let decision = task.file_decision(entry, Subject::Read, "read", &read.target);
            task.ask(decision, Question::Read(read), reply);
        });
    }

    pub fn answer_read(&mut self, entry: EntryId, read: Read, choice: Choice, reply: Reply) {
        if !choice.kind().allows() {
            return self.reject(entry, &format!("reading {}", read.target.shown), choice, reply);
        }
        if choice.kind() == OptionKind::AllowAlways {
            self.open_folder(&read.target, FolderAccess::Read);
        }
        self.files.readable.insert(read.target.real.clone());
        self.read(read, Some(entry), reply);
    }

    fn read(&mut self, Read { target, line, limit }: Read, card: Option<EntryId>, reply: Reply) {
        let read = move || (TextFile::read(&target).map(|file| file.map(|file| file.text())), target);
        self.job(read, move |task, (text, target)| {
            if let Some(card) = card {
                task.set_status(
                    card,
                    if matches!(text, Ok(Some(_))) { ToolStatus::Completed } else { ToolStatus::Failed },
                );
            }
            let text = match text {
                Ok(text) => text,
                Err(error) => return refuse(reply, &error),
            };
            match &text {
                None if !task.agent.1.is_some_and(|profile| profile.missing_file_reads_empty) => {
                    reply.fail(ErrorCode::RESOURCE_NOT_FOUND, format!("Resource not found: {}", target.real.display()));
                }
                _ => reply.ok(ReadTextFileResponse::new(line_range(text.as_deref().unwrap_or_default(), line, limit))),
            }
            task.files.seen.insert(target.real, text.unwrap_or_default());
        });
    }

    pub fn on_write_request(&mut self, request: Request) {
        self.with_target(request, |task, target, Request { params, reply, .. }| {
            let Some(content) = params.string_at("content") else {
                return reply.fail(ErrorCode::INVALID_PARAMS, "The request needs the file's content.");
            };
            // It is writing the file this very moment, and we would only see half of it.
            if task.agent.1.is_some_and(|profile| profile.writer == Writer::AgentOverwriting)
                && task.files.take_grant(&target, &normalise(&content)).is_some()
            {
                return reply.ok(WriteTextFileResponse::new());
            }
            let (for_plan, baseline) = (target.clone(), task.recording.baseline.clone());
            let alteration = task.files.alteration(&target, &content);
            let (altered, seen) = (alteration.is_some(), task.files.base(&target));
            let plan = move || {
                baseline.iter().for_each(|baseline| baseline.cover(std::slice::from_ref(&for_plan.shown)));
                let write = match &alteration {
                    Some((text, base)) => Write::plan(for_plan, text, Some(base)),
                    None => Write::plan(for_plan, &content, seen.as_deref()),
                };
                (described(write), normalise(&content))
            };
            task.job(plan, move |task, (planned, content)| match planned {
                Ok((write, _)) if write.changes_nothing() && !task.is_off_limits(&write.target, FolderAccess::Read) => {
                    task.files.take_grant(&target, &content);
                    task.files.seen.insert(target.real, content);
                    reply.ok(WriteTextFileResponse::new());
                }
                Ok((write, described)) => {
                    let grant =
                        described.changes.first().and_then(|change| task.files.take_grant(&target, &change.after));
                    let reviewed = grant.is_some();
                    let entry = grant.map_or_else(|| task.card_for_write(&target), |grant| grant.entry);
                    let warning = write.merged.then_some(MERGED);
                    task.put_write(
                        WriteRequest { entry, write, content, reviewed, unasked: false, altered },
                        described,
                        warning,
                        reply,
                    );
                }
                Err(error) => {
                    let entry = task.card_for_write(&target);
                    task.fail_card(entry, &error, reply);
                }
            });
        });
    }

    fn put_write(&mut self, request: WriteRequest, described: Described, warning: Option<&str>, reply: Reply) {
        let (entry, target) = (request.entry, &request.write.target);
        let verb = if described.changes.iter().all(|change| change.before.is_none()) { "create" } else { "change" };
        if request.reviewed {
            return self.write(request, reply);
        }
        self.show_changes(entry, described, Diffs::Proposed);
        // An agent on another machine says itself which mode it is in.
        let is_local = self.launch_is(|launch| launch.remote_cwd().is_none());
        if (if is_local { self.edit_policy().lifts_intercept() } else { self.edit_policy().is_lifted_outright() })
            && !self.is_denied(&Asked::Files(RuleKind::Edit, vec![Some(target.clone())]))
            && !self.is_off_limits(target, FolderAccess::Write)
            && !self.phase.is_ending()
        {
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
        Staging(self.journal.lock_path().with_extension("staging"))
    }

    fn write(&mut self, request: WriteRequest, reply: Reply) {
        let (project, staging) = (self.project.clone(), self.staging());
        let apply = move || match request.write.apply(&staging) {
            Err(FileError::Stale) => (described(request.write.replan(&project)).map(Some), request),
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
                task.files.seen.insert(request.write.target.real, request.content);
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

fn described(write: Result<Write, FileError>) -> Result<(Write, Described), FileError> {
    write.map(|write| (vec![write.change()].into(), write)).map(|(described, write)| (write, described))
}

/// Never "not found": an agent would take that as leave to create the file.
fn refuse(reply: Reply, error: &FileError) {
    reply.fail(ErrorCode::INTERNAL_ERROR, error.to_string());
}
