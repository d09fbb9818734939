//! Driving a turn: the queue, answers and terminals.

use crate::Result;
use crate::model::{Answer, EntryId};
use crate::thread::{Command, Instruction, QueueEdit, Threads, WorkInstruction};

pub struct Chat {
    threads: Threads,
}

impl Chat {
    pub(super) fn new(threads: Threads) -> Self {
        Self { threads }
    }

    pub async fn agent_cancel(&self, thread_id: String, seen: Option<EntryId>) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::Stop { seen }).await
    }

    pub(crate) async fn agent_retry(&self, thread_id: String) -> Result<()> {
        self.threads.get(&thread_id).await?.send(Command::Retry).await
    }

    pub async fn agent_decide(&self, thread_id: String, decision_id: String, answer: Answer) -> Result<()> {
        self.instruct_work(&thread_id, WorkInstruction::Answer { decision_id, answer }).await
    }

    pub(crate) async fn edits_ask_again(&self, thread_id: String) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::AskAboutEdits).await
    }

    pub(crate) async fn decision_text(
        &self,
        thread_id: String,
        id: String,
        hunks: Option<Vec<usize>>,
    ) -> Result<String> {
        self.threads.get(&thread_id).await?.send(|done| Command::DecisionText { id, hunks, done }).await
    }

    pub(crate) async fn terminal_write(&self, thread_id: String, card: EntryId, text: String) -> Result<()> {
        self.instruct_work(&thread_id, WorkInstruction::TypeInTerminal { card, text }).await
    }

    pub(crate) async fn terminal_kill(&self, thread_id: String, card: EntryId) -> Result<()> {
        self.instruct_work(&thread_id, WorkInstruction::KillTerminal(card)).await
    }

    pub(crate) async fn checkpoint_skip(&self, thread_id: String) -> Result<()> {
        self.instruct_work(&thread_id, WorkInstruction::SkipCheckpoint).await
    }

    pub(crate) async fn queue_set_editing(&self, thread_id: String, id: String, editing: bool) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::EditQueued { id, edit: QueueEdit::SetOpen(editing) }).await
    }

    pub(crate) async fn queue_edit(&self, thread_id: String, id: String, text: String) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::EditQueued { id, edit: QueueEdit::Replace(text) }).await
    }

    pub(crate) async fn queue_remove(&self, thread_id: String, id: String) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::EditQueued { id, edit: QueueEdit::Remove }).await
    }

    pub(crate) async fn queue_put_back(&self, thread_id: String, id: String) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::EditQueued { id, edit: QueueEdit::PutBack }).await
    }

    pub(crate) async fn queue_steer(&self, thread_id: String, id: String) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::EditQueued { id, edit: QueueEdit::Steer }).await
    }

    pub(crate) async fn agent_wait_for_limit(&self, thread_id: String, wait: bool) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::WaitForLimit(wait)).await
    }

    pub(crate) async fn queue_send(&self, thread_id: String) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::SendQueue).await
    }

    async fn instruct_work(&self, thread_id: &str, instruction: WorkInstruction) -> Result<()> {
        self.threads.instruct(thread_id, Instruction::Work(instruction)).await
    }
}
