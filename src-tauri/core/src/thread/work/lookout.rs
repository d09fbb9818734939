//! Looks for protected paths that work in the sandbox has made. No mount can guard a path that is not there yet.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use tiller_sandbox::{Plan, aside_of, identity};

use crate::model::{AgentMemory, EntryId, Notice, NoticeLevel, Workplace};
use crate::thread::confining::sweep;
use crate::thread::jobs::Jobs;
use crate::thread::transcript::Transcript;
use crate::{Error, Result};

const PAUSE: Duration = Duration::from_secs(5);

pub(super) struct Lookout {
    workplace: Workplace,
    /// Those that were there before. `None` while nothing is at work, when a new one is the user's.
    known: Option<BTreeSet<String>>,
    pauses: Jobs<()>,
    sweeps: Jobs<Vec<Notice>>,
}

pub(crate) enum Job {
    LookIsDue,
    Looked(Vec<Notice>),
}

impl Lookout {
    pub fn new(workplace: Workplace) -> Self {
        Self { workplace, known: None, pauses: Jobs::default(), sweeps: Jobs::default() }
    }

    pub fn restore(&mut self, memory: &AgentMemory) {
        self.known.clone_from(&memory.protected_paths);
    }

    pub fn store(&self, memory: &mut AgentMemory) {
        memory.protected_paths.clone_from(&self.known);
    }

    pub fn begin_turn(&mut self, sandbox: Option<&Plan>) {
        self.pauses.clear();
        self.known = sandbox.map(|plan| plan.protected().clone());
    }

    pub async fn look(&mut self, transcript: &mut Transcript) {
        if let Some(known) = self.known.clone() {
            sweep(self.workplace.clone(), known).await.into_iter().for_each(|notice| transcript.notice(notice));
        }
    }

    /// It looks on for as long as commands outlive their turn.
    pub fn go_on(&mut self, has_commands: bool) {
        if !has_commands {
            self.known = None;
        } else if self.known.is_some() {
            self.pauses.wait(tokio::time::sleep(PAUSE));
        }
    }

    pub async fn next(&mut self) -> Result<Job> {
        tokio::select! {
            due = self.pauses.next() => due.map(|()| Job::LookIsDue),
            notices = self.sweeps.next() => notices.map(Job::Looked),
        }
    }

    /// Call it only between turns.
    pub fn look_later(&mut self, has_commands: bool) {
        if let Some(known) = self.known.clone() {
            self.sweeps.wait(sweep(self.workplace.clone(), known));
        }
        self.go_on(has_commands);
    }

    /// The user wants what was set aside from `path` after all.
    pub fn put_in_place(&mut self, path: PathBuf) -> Result<()> {
        if path.symlink_metadata().is_ok() {
            return Err(Error::Usage(format!("{} exists. Move it away first.", path.display())));
        }
        std::fs::rename(aside_of(&path), &path).map_err(|error| Error::io("make", &path, error))?;
        if let Some(known) = &mut self.known {
            known.insert(identity(&path));
        }
        Ok(())
    }
}

/// A command's own error does not say that the sandbox is the cause.
pub(super) fn explain_refusals(prompt: EntryId, transcript: &mut Transcript) {
    if transcript.calls().since(prompt).any(|call| call.was_refused_by_system()) {
        let text = "A command seems to have been refused by the sandbox, where it cannot commit, use a Unix socket, or \
                    write outside this thread's folders. If it must write somewhere else, add that folder to the thread.";
        transcript.notice(Notice::new(NoticeLevel::Info, text));
    }
}
