//! Signing a thread's agent in and out.

use crate::Result;
use crate::acp::{self, offer_of};
use crate::client::TerminalOutput;
use crate::model::{Notice, NoticeLevel};
use crate::thread::{AgentInstruction, Command, Instruction, Threads};

pub(crate) struct SignIns {
    threads: Threads,
}

impl SignIns {
    pub(super) fn new(threads: Threads) -> Self {
        Self { threads }
    }

    pub async fn sign_in_methods(&self, thread_id: String) -> Result<()> {
        let connection = self.threads.agent_of(&thread_id).await?;
        self.instruct(&thread_id, AgentInstruction::NoteOffer(offer_of(&connection))).await
    }

    pub async fn sign_in(&self, thread_id: String, method_id: String) -> Result<()> {
        self.instruct(&thread_id, AgentInstruction::SignIn(method_id)).await
    }

    pub async fn sign_in_cancel(&self, thread_id: String) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::CancelSignIn).await
    }

    pub async fn sign_in_read(&self, thread_id: String, from: u64) -> Result<TerminalOutput> {
        Ok(TerminalOutput::after(self.threads.get(&thread_id).await?.send(Command::SignInOutput).await?, from).await)
    }

    pub async fn sign_in_write(&self, thread_id: String, text: String) -> Result<()> {
        self.instruct(&thread_id, AgentInstruction::TypeInSignIn(text)).await
    }

    pub async fn sign_in_resize(&self, thread_id: String, columns: u16, rows: u16) -> Result<()> {
        self.instruct(&thread_id, AgentInstruction::ResizeSignIn { columns, rows }).await
    }

    pub async fn sign_out(&self, thread_id: String) -> Result<()> {
        let connection = self.threads.agent_of(&thread_id).await?;
        acp::sign_out(&connection).await?;
        let notice = Notice::new(NoticeLevel::Info, format!("You signed out of {}.", connection.launch.title));
        self.threads.add_notice(&thread_id, notice).await
    }

    async fn instruct(&self, thread_id: &str, instruction: AgentInstruction) -> Result<()> {
        self.threads.instruct(thread_id, Instruction::Agent(instruction)).await
    }
}
