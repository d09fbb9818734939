//! Driving a turn: prompts, the queue, answers and terminals.

use crate::Result;
use crate::model::{Answer, Approve, EntryId};
use crate::thread::{AgentInstruction, Command, Instruction, OptionWish, QueueEdit, Threads, WorkInstruction};

pub struct Chat {
    threads: Threads,
}

impl Chat {
    pub(super) fn new(threads: Threads) -> Self {
        Self { threads }
    }

    pub(crate) async fn agent_prompt(&self, thread_id: String, text: String) -> Result<()> {
        self.threads.get(&thread_id).await?.send(|done| Command::Prompt { text, is_from_composer: true, done }).await
    }

    /// `agent_prompt` for the command line, which leaves the composer's draft alone. `approve` holds in this process.
    pub async fn prompt(&self, thread_id: &str, text: String, approve: Approve, wishes: Vec<OptionWish>) -> Result<()> {
        let thread = self.threads.get(thread_id).await?;
        if !wishes.is_empty() {
            thread.instruct(Instruction::Agent(AgentInstruction::Wish(wishes))).await?;
        }
        thread.send(|done| Command::Approve(approve, done)).await?;
        thread.send(|done| Command::Prompt { text, is_from_composer: false, done }).await
    }

    pub async fn agent_cancel(&self, thread_id: String) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::Stop).await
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

    pub(crate) async fn queue_send(&self, thread_id: String) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::SendQueue).await
    }

    async fn instruct_work(&self, thread_id: &str, instruction: WorkInstruction) -> Result<()> {
        self.threads.instruct(thread_id, Instruction::Work(instruction)).await
    }
}
