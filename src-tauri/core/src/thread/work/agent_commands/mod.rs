//! The commands that an agent runs by itself, not in a terminal of Tiller's. They can outlive their turn, and a Stop.

mod traces;

use std::collections::HashSet;
use std::time::Duration;

use self::traces::{Trace, Traces, follow};
use crate::model::{EntryId, Notice, NoticeLevel, ToolKind, ToolStatus};
use crate::os::{ProcessId, end_processes, started_by, still_running};
use crate::thread::jobs::Jobs;
use crate::thread::transcript::{Call, Transcript};
use crate::{Error, Result, now};

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// An agent may answer a Stop a moment before its commands have ended.
const TIME_TO_DIE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct AgentCommands {
    /// The child process that runs the agent.
    root: Option<u32>,
    outliving: Traces,
    ended_by_user: HashSet<EntryId>,
    /// The turn whose commands were last looked for.
    counted: Option<EntryId>,
    looks: Jobs<Job>,
    endings: Jobs<Job>,
}

pub(crate) enum Job {
    Looked(Result<Traces>),
    Ended { card: EntryId, was_found: bool },
}

impl AgentCommands {
    pub fn outliving(&self) -> impl Iterator<Item = EntryId> {
        self.outliving.keys().copied()
    }

    /// Those of the turn that began at `prompt`, by the agent's word.
    pub fn in_turn(transcript: &Transcript, prompt: EntryId) -> impl Iterator<Item = EntryId> {
        let is_running = |call: &&Call| call.tool().status == ToolStatus::InProgress && !call.awaits_verdict();
        transcript.calls().since(prompt).filter(is_running).filter(|call| trace_of(call).is_some()).map(Call::card)
    }

    pub fn line_of(&self, card: EntryId) -> Option<&str> {
        self.outliving.get(&card).map(|trace| trace.line.as_str())
    }

    pub async fn next(&mut self) -> Result<Job> {
        tokio::select! {
            job = self.looks.next() => job,
            job = self.endings.next() => job,
        }
    }

    pub fn finish(&mut self, job: Job, transcript: &mut Transcript) {
        match job {
            Job::Looked(traces) => self.take(traces, transcript),
            Job::Ended { was_found: true, .. } => {}
            Job::Ended { card, was_found: false } => {
                self.ended_by_user.remove(&card);
                let text = "No process of that command was found on this machine. Stop the turn if it still runs.";
                transcript.notice(Notice::new(NoticeLevel::Warning, text));
            }
        }
    }

    pub fn begin_turn(&mut self) {
        self.counted = None;
    }

    /// Finds the commands that the turn from `prompt` on leaves running.
    pub async fn count(&mut self, root: Option<u32>, prompt: EntryId, transcript: &mut Transcript) {
        let Some(root) = root.filter(|_| self.counted.replace(prompt).is_none()) else { return };
        let calls = transcript.calls().since(prompt);
        let mut traces: Traces = calls.filter_map(|call| Some((call.card(), trace_of(call)?))).collect();
        if traces.is_empty() {
            return;
        }
        self.root = Some(root);
        traces.extend(self.outliving.clone());
        let earlier = self.outliving.len();
        let found = tokio::task::spawn_blocking(move || {
            let found = follow(traces, &started_by(root));
            if found.len() <= earlier {
                return found;
            }
            std::thread::sleep(TIME_TO_DIE);
            follow(found, &started_by(root))
        });
        self.take(found.await.map_err(Error::from), transcript);
    }

    /// Ends the command on this card, and all that it started.
    pub fn end(&mut self, card: EntryId, root: Option<u32>, transcript: &Transcript) -> Result<()> {
        let is_open = |call: &&Call| call.tool().status.is_open();
        let in_turn = || trace_of(transcript.calls().get(card).filter(is_open)?);
        let trace = self.outliving.get(&card).cloned().or_else(in_turn);
        let trace = trace.ok_or_else(|| Error::Usage("The command has ended.".into()))?;
        let root = root.ok_or_else(|| Error::Usage("The command runs on another machine. Stop the turn.".into()))?;
        if !self.ended_by_user.insert(card) {
            return Ok(());
        }
        let is_known = !trace.processes.is_empty();
        let mut traces = self.outliving.clone();
        traces.insert(card, trace);
        self.endings.run(move || {
            let found = follow(traces, &started_by(root)).remove(&card);
            found.iter().for_each(|trace| end_processes(&trace.processes));
            Job::Ended { card, was_found: is_known || found.is_some() }
        });
        Ok(())
    }

    /// Nobody would watch them any more. Returns the work of ending them, which blocks.
    pub fn end_session(&mut self, transcript: &mut Transcript) -> Option<impl FnOnce() + Send + use<>> {
        let Self { root, outliving, .. } = std::mem::take(self);
        outliving.keys().for_each(|card| close_card(*card, ToolStatus::Stopped, transcript));
        let root = root.filter(|_| !outliving.is_empty())?;
        Some(move || end_processes(&processes_of(&follow(outliving, &started_by(root)))))
    }

    fn take(&mut self, traces: Result<Traces>, transcript: &mut Transcript) {
        let traces = traces.unwrap_or_else(|error| {
            transcript.notice(Notice::new(NoticeLevel::Error, error.to_string()));
            Traces::new()
        });
        let earlier = std::mem::replace(&mut self.outliving, traces);
        for card in earlier.into_keys().filter(|card| !self.outliving.contains_key(card)) {
            let status = if self.ended_by_user.remove(&card) { ToolStatus::Stopped } else { ToolStatus::Completed };
            close_card(card, status, transcript);
        }
        self.looks.clear();
        let Some(root) = self.root.filter(|_| !self.outliving.is_empty()) else { return };
        // From here on, only the end of a known process can leave an orphan that is theirs.
        let since = now();
        self.outliving.values_mut().for_each(|trace| trace.span = since..=0);
        let traces = self.outliving.clone();
        self.looks.wait(async move { Job::Looked(next_change(root, traces).await) });
    }
}

/// Waits until one of their processes has ended, and says what is left.
async fn next_change(root: u32, mut traces: Traces) -> Result<Traces> {
    let known = processes_of(&traces);
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let asked = known.clone();
        let running = tokio::task::spawn_blocking(move || still_running(&asked)).await?;
        if running.len() < known.len() {
            for trace in traces.values_mut().filter(|trace| trace.processes.iter().any(|id| !running.contains(id))) {
                trace.span = *trace.span.start()..=now();
            }
            return Ok(tokio::task::spawn_blocking(move || follow(traces, &started_by(root))).await?);
        }
    }
}

fn processes_of(traces: &Traces) -> Vec<ProcessId> {
    traces.values().flat_map(|trace| trace.processes.clone()).collect()
}

fn trace_of(call: &Call) -> Option<Trace> {
    let tool = call.tool();
    let is_command = tool.command.is_some() || tool.tool_kind == ToolKind::Execute;
    let (from, until) = call.span();
    (is_command && call.terminal_id().is_none() && !tool.was_rejected()).then(|| Trace {
        line: tool.command.clone().unwrap_or_else(|| tool.label.clone()),
        span: from..=if tool.status.is_open() { now() } else { until },
        processes: Vec::new(),
    })
}

/// Unless the agent has said how it ended.
fn close_card(card: EntryId, status: ToolStatus, transcript: &mut Transcript) {
    if transcript.calls().get(card).is_some_and(|call| call.tool().status.is_open()) {
        transcript.set_status(card, status);
    }
}
