//! `fs/read_text_file`: it waits for the user only outside the project.

use agent_client_protocol::ErrorCode;
use agent_client_protocol::v1::schema::ReadTextFileResponse;

use super::refuse;
use crate::acp::{Reply, Request};
use crate::changes::{Asked, Base, TextFile, line_range};
use crate::model::{EntryId, FolderAccess, Lenient, OptionKind, RuleKind, Subject, Target, ToolKind, ToolStatus};
use crate::thread::decisions::{Choice, Question};
use crate::thread::task::Task;

pub(in crate::thread) struct Read {
    pub target: Target,
    line: Option<usize>,
    limit: Option<usize>,
}

impl Task {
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

    fn read(&mut self, read: Read, card: Option<EntryId>, reply: Reply) {
        self.wait(reply.in_turn(), move |task, reply| match reply {
            Some(reply) => task.read_now(read, card, reply),
            None => card.into_iter().for_each(|card| task.set_status(card, ToolStatus::Failed)),
        });
    }

    fn read_now(&mut self, Read { target, line, limit }: Read, card: Option<EntryId>, reply: Reply) {
        let read = move || {
            let text = TextFile::read(&target).map(|file| file.map(|file| file.text()));
            (text.map(|text| text.map(|text| (line_range(&text, line, limit), Base::remember(&text)))), target)
        };
        self.job(read, move |task, (found, target)| {
            if let Some(card) = card {
                task.set_status(
                    card,
                    if matches!(found, Ok(Some(_))) { ToolStatus::Completed } else { ToolStatus::Failed },
                );
            }
            let (lines, base) = match found {
                Ok(Some((lines, base))) => (Some(lines), base),
                Ok(None) => (None, Base::remember("")),
                Err(error) => return refuse(reply, &error),
            };
            match lines {
                None if !task.agent.1.is_some_and(|profile| profile.missing_file_reads_empty) => {
                    reply.fail(ErrorCode::RESOURCE_NOT_FOUND, format!("Resource not found: {}", target.real.display()));
                }
                lines => reply.ok(ReadTextFileResponse::new(lines.unwrap_or_default())),
            }
            task.files.seen.insert(target.real, base);
        });
    }
}
