//! The entries that a thread has gathered and not yet stored, and the cards of its tool calls. No I/O happens here.

mod call;
mod fold;
mod label;
mod subagents;
#[cfg(test)]
mod tests;
mod tool_calls;
mod unannounced;

use std::path::{Path, PathBuf};

use self::call::other_folder;
pub(super) use self::call::{Call, Described, Diffs};
use self::fold::Fold;
use self::subagents::{Sheet, Subagents};
use self::tool_calls::ToolCalls;
use crate::acp::{CallReport, Chunk, Content, Update};
use crate::model::{
    Batch, Block, Body, Entry, EntryId, Field, Image, Notice, Part, Step, TerminalExit, Tool, ToolStatus, Verdict,
    first_line,
};

const MESSAGE_TITLE_CHARACTERS: usize = 80;
const GIVEN_TITLE_CHARACTERS: usize = 120;

pub(crate) struct Transcript {
    title: String,
    batch: Batch,
    fold: Fold,
    calls: ToolCalls,
    subagents: Subagents,
    /// The user's message that an import is putting together, with the agent's id for it.
    replayed_message: Option<(EntryId, Option<String>)>,
}

impl Transcript {
    /// `total` entries are stored already.
    pub fn new(project: PathBuf, title: String, total: u32) -> Self {
        let calls = ToolCalls::new(project);
        Self {
            title,
            batch: Batch::after(total),
            fold: Fold::default(),
            calls,
            subagents: Subagents::default(),
            replayed_message: None,
        }
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn total(&self) -> u32 {
        self.batch.total
    }

    pub fn calls(&self) -> &ToolCalls {
        &self.calls
    }

    pub fn take_batch(&mut self) -> Batch {
        self.batch.take()
    }

    pub fn set_title(&mut self, title: &str) {
        if !title.trim().is_empty() {
            self.title = first_line(title, GIVEN_TITLE_CHARACTERS);
        }
    }

    pub fn notice(&mut self, notice: Notice) {
        self.batch.notice(notice);
    }

    /// A thread with no title is named after its first message.
    pub fn add_message(&mut self, text: String, images: Vec<Image>) -> EntryId {
        if self.title.is_empty() {
            let words = images.first().filter(|_| text.trim().is_empty()).map_or(&text, |image| &image.name);
            self.title = first_line(words, MESSAGE_TITLE_CHARACTERS);
        }
        self.batch.add(Body::User { text, images, steers: false })
    }

    /// A message that has joined the running turn.
    pub fn add_steering(&mut self, text: String, images: Vec<Image>) {
        self.batch.add(Body::User { text, images, steers: true });
    }

    /// A part of a message of the user's, as the agent remembers it.
    pub fn replay_message(&mut self, Chunk { message_id, content, .. }: &Chunk) {
        let Content::Text(text) = content else { return };
        match &self.replayed_message {
            _ if text.starts_with("<tiller-context>") => {}
            Some((entry, id)) if entry + 1 == self.batch.total && id == message_id => self.batch.append(*entry, text),
            _ if text.trim().is_empty() => {}
            _ => {
                self.replayed_message = Some((self.add_message(text.clone(), Vec::new()), message_id.clone()));
                self.begin_turn();
            }
        }
    }

    pub fn add_changes(&mut self, step: Step) -> EntryId {
        let entry = self.batch.add(Body::Changes(step.counts()));
        self.batch.set_part(entry, Part::Step(step));
        entry
    }

    pub fn replace_changes(&mut self, id: EntryId, step: Step) {
        self.batch.replace(Entry { id, at: crate::now(), body: Body::Changes(step.counts()) });
        self.batch.set_part(id, Part::Step(step));
    }

    pub fn add_restore(&mut self, text: String, step: Step) {
        let entry = self.batch.add(Body::Restore { text });
        self.batch.set_part(entry, Part::Step(step));
    }

    pub fn begin_turn(&mut self) {
        self.fold.begin_turn();
        self.calls.begin_turn();
        self.subagents.begin_turn(&self.calls);
    }

    /// `model` is who writes. Returns the card of the tool call that the update was about, if any.
    pub fn fold(&mut self, update: &Update, model: &str) -> Option<EntryId> {
        let (total, subagent) =
            (self.total(), if let Update::OfSubagent { id, .. } = update { Some(&**id) } else { None });
        let sheet = &mut Sheet { calls: &mut self.calls, batch: &mut self.batch };
        match (update.itself(), subagent) {
            (Update::Call(report), _) => return Some(self.report(report, ToolCalls::announce)),
            (Update::CallProgress(report), _) => return Some(self.report(report, ToolCalls::update)),
            (Update::Subagent(report), _) => self.subagents.report(report, subagent, sheet),
            (update @ Update::Notice(_), _) | (update, None) => self.fold.apply(update, model, sheet.batch),
            (update, Some(id)) => {
                self.subagents.hear(id, update, sheet);
                self.fold.pass_over(total..self.total());
            }
        }
        None
    }

    /// The card of a call for which the agent asks permission, in the turn that began at `prompt`.
    pub fn mention_in_question(&mut self, report: &CallReport, prompt: Option<EntryId>) -> EntryId {
        self.report(report, |calls, report, batch| calls.mention_in_question(report, prompt, batch))
    }

    /// Makes the card that of a subagent, if one is given.
    pub fn ascribe(&mut self, subagent: Option<&str>, card: impl FnOnce(&mut Self) -> EntryId) -> EntryId {
        let Some(subagent) = subagent else { return card(self) };
        self.subagents.meet(subagent, &mut Sheet { calls: &mut self.calls, batch: &mut self.batch });
        let total = self.total();
        let card = card(self);
        self.subagents.adopt(card, subagent, &mut Sheet { calls: &mut self.calls, batch: &mut self.batch });
        self.fold.pass_over(total..self.total());
        card
    }

    /// The name of the subagent whose call is on this card.
    pub fn subagent_of(&self, card: EntryId) -> Option<String> {
        Some(self.calls.get(self.calls.get(card)?.tool().within?)?.tool().label.clone())
    }

    /// A card for a request that belongs to none of the agent's calls.
    pub fn add_card(&mut self, tool: Tool) -> EntryId {
        self.calls.add(Tool { call_id: format!("tiller-{}", crate::new_id()), ..tool }, &mut self.batch)
    }

    /// While a question rests on a card, the agent cannot change what the card shows.
    pub fn await_verdict(&mut self, card: EntryId) {
        self.change(card, |call, _| call.await_verdict());
    }

    pub fn set_verdict(&mut self, card: EntryId, verdict: Verdict) {
        self.change(card, |call, _| call.set_verdict(verdict));
    }

    pub fn set_status(&mut self, card: EntryId, status: ToolStatus) {
        self.change(card, |call, _| call.set_status(status));
    }

    pub fn fail_card(&mut self, card: EntryId, why: String) {
        self.change(card, |call, batch| {
            call.set_status(ToolStatus::Failed);
            call.set_part(Part::Output(vec![Block::Text { text: why }]), batch);
        });
    }

    pub fn show_form(&mut self, card: EntryId, title: String, fields: Vec<Field>) {
        self.change(card, |call, batch| {
            call.set_title(title);
            call.set_part(Part::Input(fields), batch);
        });
    }

    /// Diffs of this kind are being worked out.
    pub fn expect_changes(&mut self, card: EntryId, diffs: Diffs) {
        self.change(card, |call, _| call.expect_changes(diffs));
    }

    pub fn show_changes(&mut self, card: EntryId, described: Described, diffs: Diffs) {
        self.change(card, |call, batch| call.show_changes(described, diffs, batch));
    }

    /// From here on the card shows the command as it will run, whatever the agent says later.
    pub fn show_command(&mut self, card: EntryId, line: String, folder: &Path, terminal_id: String) {
        let folder = other_folder(folder, self.calls.project());
        self.change(card, |call, _| call.take_terminal(line, folder, terminal_id));
    }

    pub fn start_terminal(&mut self, card: EntryId) {
        self.change(card, |call, _| call.start_terminal());
    }

    pub fn show_output(&mut self, card: EntryId, text: &str, exit: Option<TerminalExit>) {
        self.change(card, |call, batch| call.show_output(text, exit, batch));
    }

    /// The user has stopped the turn, and with it the calls that are open.
    pub fn note_interruption(&mut self) {
        for card in self.calls.open().map(Call::card).collect::<Vec<_>>() {
            self.change(card, |call, _| call.note_interruption());
        }
    }

    /// Some agents leave rejected and cancelled calls in progress for good.
    pub fn stop_open_calls(&mut self, still_running: &[EntryId]) {
        for card in self.calls.open().map(Call::card).filter(|card| !still_running.contains(card)).collect::<Vec<_>>() {
            self.set_status(card, ToolStatus::Stopped);
        }
    }

    /// Goes on with the open calls, the plan and the last message of a turn that another process stored.
    pub fn take_up(&mut self, entries: Vec<Entry>) {
        for entry in entries {
            match entry.body {
                Body::Tool(tool) if tool.status.is_open() => self.calls.take_up(entry.id, entry.at, tool),
                _ => self.fold.take_up(&entry),
            }
        }
    }

    /// For entries that another process stored.
    pub fn stop_stored_calls(&mut self, entries: Vec<Entry>) {
        for mut entry in entries {
            if let Body::Tool(tool) = &mut entry.body
                && tool.status.is_open()
            {
                tool.status = ToolStatus::Stopped;
                self.batch.replace(entry);
            }
        }
    }

    fn report(
        &mut self,
        report: &CallReport,
        take: impl FnOnce(&mut ToolCalls, &CallReport, &mut Batch) -> EntryId,
    ) -> EntryId {
        self.ascribe(report.subagent.as_deref(), |own| take(&mut own.calls, report, &mut own.batch))
    }

    fn change(&mut self, card: EntryId, change: impl FnOnce(&mut Call, &mut Batch)) {
        self.calls.change(card, &mut self.batch, change);
    }
}
