//! What arrives from the agent.

use serde_json::Value;
use tiller_models::DeniedReads;

use super::opening::{Origin, is_content};
use super::task::Task;
use crate::acp::{Connection, Incoming, Request};
use crate::agents::Launch;
use crate::changes::{self};
use crate::model::{
    AgentOffer, EntryId, FileChange, FileStat, Lenient, Notice, NoticeLevel, Part, ToolStatus, first_line,
};
use crate::transcript::{Diffs, chunk_text};

impl Task {
    pub fn on_message(&mut self, message: Option<Incoming>) {
        let Some(message) = message else { return self.on_disconnect() };
        self.take(message);
        self.take_waiting_messages();
    }

    /// Takes what is in the inbox now, and no more, so that a fast agent cannot starve the user's commands.
    pub fn take_waiting_messages(&mut self) {
        for _ in 0..self.link.session().map_or(0, |session| session.inbox.messages.len()) {
            if let Some(message) = self.link.session().and_then(|session| session.inbox.messages.try_recv().ok()) {
                self.take(message);
            }
        }
    }

    fn take(&mut self, message: Incoming) {
        match message {
            Incoming::Updates(series) => series.for_each(|update| self.on_update(update)),
            Incoming::Request(request) => self.on_request(*request),
            Incoming::PageDone(id) => self.on_page_done(&id),
            Incoming::Dropped(why) => self.notice(Notice::new(NoticeLevel::Warning, why)),
        }
    }

    pub fn on_request(&mut self, request: Request) {
        match request.method.as_str() {
            method
                if ["fs/", "terminal/", DeniedReads::METHOD].iter().any(|family| method.starts_with(family))
                    && !self.may_use_this_machine(&request) =>
            {
                return request.reply.unknown_method();
            }
            "session/request_permission" => self.on_permission_request(request),
            "fs/read_text_file" => self.on_read_request(request),
            "fs/write_text_file" => self.on_write_request(request),
            "terminal/create" => self.on_terminal_create(request),
            "terminal/output" | "terminal/wait_for_exit" | "terminal/kill" | "terminal/release" => {
                self.on_terminal_request(request)
            }
            DeniedReads::METHOD => self.tell_denied_reads(request.reply),
            "elicitation/create" => return self.on_elicitation(request),
            _ => return request.reply.unknown_method(),
        }
        self.note_answer();
    }

    fn may_use_this_machine(&mut self, request: &Request) -> bool {
        request.reply.is_for_project_tools() || self.launch_is(Launch::has_local_access)
    }

    /// Whether `test` holds for the agent that the thread is talking to, also while its session opens.
    pub fn launch_is(&mut self, test: impl Fn(&Launch) -> bool) -> bool {
        if let Some(session) = self.link.session() {
            return test(&session.connection.launch);
        }
        let running =
            self.services.pool.running(self.journal.record.model.as_deref().unwrap_or_default(), &self.project);
        !running.is_empty() && running.iter().all(|connection| test(&connection.launch))
    }

    pub fn on_update(&mut self, update: &Value) {
        if self.journal.session.absorb_update(update) {
            return self.drop_overruled_choices();
        }
        match update.str_at("sessionUpdate") {
            Some("session_info_update") => self.take_title(update),
            Some("user_message_chunk") => {}
            _ if self.is_replay(update) || self.is_bookkeeping(update) => {}
            _ => self.fold_update(update),
        }
    }

    fn fold_update(&mut self, update: &Value) {
        if is_content(update) && chunk_text(update).is_none_or(|text| !text.trim().is_empty()) {
            self.note_answer();
        }
        if let Some(call) = self.fold.apply(update, &mut self.journal.batch) {
            self.journal.record.memory.reports_calls = true;
            self.cover(call);
            self.describe_edits(call);
        }
    }

    fn note_answer(&mut self) {
        if let Some(turn) = self.phase.turn() {
            turn.answered = true;
        }
        if let Some(binding) = &mut self.journal.record.memory.binding {
            binding.answered = true;
        }
    }

    pub fn note_agent(&mut self, connection: &Connection) {
        self.journal.session.agent = AgentOffer {
            images: Some(connection.offers("promptCapabilities/image")),
            sign_in: super::sign_in::methods(connection),
            sign_out: connection.offers("auth/logout"),
        };
    }

    fn take_title(&mut self, update: &Value) {
        if let Some(title) = update.str_at("title").filter(|title| !title.trim().is_empty()) {
            self.journal.record.title = first_line(title, 120);
        }
    }

    /// When the agent leaves a mode, after a plan is approved say, a restore must not put it back there.
    fn drop_overruled_choices(&mut self) {
        for option in self.journal.session.options.iter().filter(|option| option.mode().is_some()) {
            self.journal.record.memory.choices.retain(|id, value| *id != option.id || *value == option.value);
        }
    }

    fn is_replay(&mut self, update: &Value) -> bool {
        let Some(session) = self.link.session().filter(|_| is_content(update)) else { return false };
        if matches!(session.origin, Some(Origin::Resumed | Origin::Loaded | Origin::LoadedEmpty)) {
            return true;
        }
        session.late_replay.take_if(|replay| !replay.holds_back(update));
        session.late_replay.is_some()
    }

    pub fn release_held_replay(&mut self) {
        if let Some(update) = self.link.session().and_then(|session| session.late_replay.take()?.held) {
            self.fold_update(&update);
        }
    }

    fn is_bookkeeping(&self, update: &Value) -> bool {
        let prefix = self.agent.1.and_then(|profile| profile.bookkeeping_prefix);
        prefix.zip(chunk_text(update)).is_some_and(|(prefix, text)| text.starts_with(prefix))
    }

    /// Gives a call's card the best diffs that can be had for an edit that Tiller was not asked about.
    fn describe_edits(&mut self, id: EntryId) {
        let Some(call) = self.fold.calls.get(id).filter(|call| !call.edits.is_empty()) else { return };
        let diffs = if call.tool.status == ToolStatus::Completed { Diffs::Applied } else { Diffs::Claimed };
        if call.diffs >= diffs {
            return;
        }
        let (edits, project) = (call.edits.clone(), self.project.clone());
        self.fold.calls.change(id, &mut self.journal.batch, |call, _| call.diffs = diffs);
        let baseline = self.recording.baseline.clone().filter(|_| diffs == Diffs::Applied);
        let describe = move || {
            let changes = if diffs == Diffs::Applied { changes::applied } else { changes::claimed }(&edits, &project);
            baseline.iter().for_each(|baseline| changes.iter().for_each(|change| baseline.cover_applied(change)));
            (Described::from(changes), edits)
        };
        self.job(describe, move |task, (described, edits)| {
            if task.fold.calls.get(id).is_some_and(|call| call.diffs == diffs && call.edits == edits) {
                task.show_changes(id, described, diffs);
            }
        });
    }

    pub fn show_changes(&mut self, id: EntryId, Described { changes, stats }: Described, diffs: Diffs) {
        self.fold.calls.change(id, &mut self.journal.batch, |call, batch| {
            (call.tool.files, call.diffs) = (stats, diffs);
            call.set_part(Part::Changes(changes), batch);
        });
    }
}

/// Changes with their line counts. Counting takes a diff, so make this outside the task.
pub(super) struct Described {
    pub changes: Vec<FileChange>,
    stats: Vec<FileStat>,
}

impl From<Vec<FileChange>> for Described {
    fn from(changes: Vec<FileChange>) -> Self {
        Self { stats: changes.iter().map(FileChange::stat).collect(), changes }
    }
}
