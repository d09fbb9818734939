//! The user's own terminals. They belong to the service, so they outlast the client that opened them.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use crate::client::{Pty, TerminalOutput, shell_terminal};
use crate::thread::{Services, Threads};
use crate::{Error, Result, new_id};

const MAX_IN_THREAD: usize = 10;

#[derive(Debug, Clone, Serialize, TS)]
pub struct ShellSummary {
    pub id: String,
    /// Such as `zsh`.
    pub name: String,
}

struct Shell {
    summary: ShellSummary,
    thread_id: String,
    pty: Pty,
}

/// Oldest first.
#[derive(Clone, Default)]
pub(super) struct OpenShells(Arc<Mutex<Vec<Arc<Shell>>>>);

impl OpenShells {
    /// One thread's, or all. It returns once they have ended.
    pub async fn end(&self, thread_id: Option<&str>) {
        let is_meant = |shell: &mut Arc<Shell>| thread_id.is_none_or(|id| id == shell.thread_id);
        let shells: Vec<_> = self.0.lock().extract_if(.., is_meant).collect();
        shells.iter().for_each(|shell| shell.pty.kill());
        futures::future::join_all(shells.iter().map(|shell| shell.pty.ended())).await;
    }

    fn forget(&self, id: &str) {
        self.0.lock().retain(|shell| shell.summary.id != id);
    }

    fn get(&self, id: &str) -> Result<Arc<Shell>> {
        let shell = self.0.lock().iter().find(|shell| shell.summary.id == id).cloned();
        shell.ok_or_else(|| Error::Usage("That terminal has ended.".into()))
    }
}

pub(crate) struct Shells {
    services: Arc<Services>,
    threads: Threads,
    open: OpenShells,
}

impl Shells {
    pub(super) fn new(services: Arc<Services>, threads: Threads, open: OpenShells) -> Self {
        Self { services, threads, open }
    }

    pub async fn shells_list(&self, thread_id: String) -> Result<Vec<ShellSummary>> {
        Ok(self
            .open
            .0
            .lock()
            .iter()
            .filter(|shell| shell.thread_id == thread_id)
            .map(|it| it.summary.clone())
            .collect())
    }

    pub async fn shell_start(&self, thread_id: String) -> Result<ShellSummary> {
        if self.shells_list(thread_id.clone()).await?.len() >= MAX_IN_THREAD {
            return Err(Error::Usage(format!("A thread can have {MAX_IN_THREAD} terminals. Close one first.")));
        }
        let folder = self.threads.row(&thread_id).await?.cwd;
        let environment = self.services.agents.environment().await.clone();
        let executable = self.services.executable.clone();
        let (pty, name) =
            tokio::task::spawn_blocking(move || shell_terminal(&executable, environment, folder.as_ref())).await??;
        let summary = ShellSummary { id: new_id(), name };
        let ended = pty.ended();
        self.open.0.lock().push(Arc::new(Shell { summary: summary.clone(), thread_id, pty }));
        let hold = self.services.board.hold_in_use();
        let open = self.open.clone();
        let id = summary.id.clone();
        tokio::spawn(async move {
            ended.await;
            open.forget(&id);
            drop(hold);
        });
        Ok(summary)
    }

    pub async fn shell_read(&self, id: String, from: u64) -> Result<TerminalOutput> {
        let Ok(shell) = self.open.get(&id) else {
            return Ok(TerminalOutput { text: String::new(), next: from, ended: true });
        };
        Ok(shell.pty.read(from).await)
    }

    pub async fn shell_write(&self, id: String, text: String) -> Result<()> {
        self.open.get(&id)?.pty.type_in(text)
    }

    pub async fn shell_resize(&self, id: String, columns: u16, rows: u16) -> Result<()> {
        self.open.get(&id)?.pty.resize(columns.max(1), rows.max(1))
    }

    pub async fn shell_status(&self, id: String) -> Result<Vec<String>> {
        let shell = self.open.get(&id)?;
        Ok(tokio::task::spawn_blocking(move || shell.pty.programs()).await?)
    }

    pub async fn shell_close(&self, id: String) -> Result<()> {
        if let Ok(shell) = self.open.get(&id) {
            self.open.forget(&id);
            shell.pty.kill();
            shell.pty.ended().await;
        }
        Ok(())
    }
}
