//! Follows the turn of `tiller run`, and answers its questions.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::time::Duration;

use tiller_core::{AgentUpdate, Answer, Body, Change, Decision, Error, OptionWish, Outcome, Result, Tiller, Turn};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use super::approval::{self, Approve};
use super::output::{one_line, print_json, say};
use super::progress::{JsonLine, Progress};

/// How long an agent gets to honour Ctrl-C before it is ended.
const TIME_TO_STOP: Duration = Duration::from_secs(5);
const SLOW_START: Duration = Duration::from_secs(10);
const MANY_FILES: u64 = 100_000;
const CANCELLED: &str = "cancelled";

pub struct Watch<'a> {
    tiller: &'a Tiller,
    thread: &'a str,
    updates: UnboundedReceiver<AgentUpdate>,
    approve: Option<Approve>,
    json: bool,
    progress: Progress,
    turn: Turn,
    decisions: Vec<Decision>,
    /// Decisions that have been put on the terminal, or answered.
    handled: HashSet<String>,
    /// The one that waits for a typed line.
    posed: Option<Decision>,
    interrupted: bool,
    rejected: bool,
    /// If the turn failed, a notice has told of it.
    pub said_why: bool,
    said_recording: bool,
}

impl<'a> Watch<'a> {
    pub fn new(
        tiller: &'a Tiller,
        thread: &'a str,
        updates: UnboundedReceiver<AgentUpdate>,
        approve: Option<Approve>,
        json: bool,
    ) -> Self {
        Self {
            progress: Progress::default(),
            turn: Turn::Idle { outcome: None },
            decisions: Vec::new(),
            handled: HashSet::new(),
            posed: None,
            interrupted: false,
            rejected: false,
            said_why: false,
            said_recording: false,
            tiller,
            thread,
            updates,
            approve,
            json,
        }
    }

    pub async fn turn(&mut self, prompt: String, wishes: Vec<OptionWish>) -> Result<Outcome> {
        // What came before the prompt, such as an interrupted turn being closed, is not this turn's.
        while self.updates.try_recv().is_ok() {}
        let mut interrupts = interrupts()?;
        self.tiller.chat().prompt(self.thread, prompt, self.approve.unwrap_or(Approve::None).into(), wishes).await?;
        let mut keyboard = BufReader::new(tokio::io::stdin()).lines();
        let mut give_up = None;
        let mut slow_start = Some(Instant::now() + SLOW_START);
        let cancelled = Outcome::Ended { stop_reason: CANCELLED.into() };
        loop {
            tokio::select! {
                Some(update) = self.updates.recv() => self.take(&update)?,
                _ = interrupts.recv() => {
                    if std::mem::replace(&mut self.interrupted, true) {
                        return Ok(cancelled);
                    }
                    give_up = Some(Instant::now() + TIME_TO_STOP);
                    self.tiller.chat().agent_cancel(self.thread.into()).await?;
                }
                () = at(give_up) => return Ok(cancelled),
                () = at(slow_start), if matches!(self.turn, Turn::Starting { .. }) => {
                    slow_start = None;
                    let stderr = self.tiller.sessions().agent_stderr(self.thread.into()).await?;
                    say(format!("tiller: The agent is still starting. Ctrl-C cancels.\n{stderr}").trim_end());
                }
                line = keyboard.next_line(), if self.posed.is_some() => self.on_typed(line.ok().flatten()).await?,
            }
            if let Turn::Idle { outcome: Some(outcome) } = &self.turn {
                return Ok(outcome.clone());
            }
            self.answer_open_decisions().await?;
        }
    }

    fn take(&mut self, update: &AgentUpdate) -> Result<()> {
        if self.json {
            print_json(&JsonLine::Update(update))?;
        }
        for change in &update.changes {
            if let Change::State { state } = change {
                self.turn = state.turn.clone();
                self.decisions.clone_from(&state.decisions);
                if state.checkpointed_files.is_some_and(|files| files > MANY_FILES)
                    && !std::mem::replace(&mut self.said_recording, true)
                {
                    say("tiller: Recording a checkpoint of a very large folder. Ctrl-C cancels.");
                }
                self.said_why = state.unsaved.is_none();
                if self.turn == Turn::Elsewhere {
                    return Err(Error::Failed("Another Tiller process has taken this thread over.".into()));
                }
            } else if !self.json {
                self.progress.show(change)?;
            }
            // A rule may have rejected something, with no question put.
            if let Change::Add { entry } | Change::Replace { entry } = change {
                self.rejected |= matches!(&entry.body, Body::Tool(tool) if tool.was_rejected());
            }
        }
        Ok(())
    }

    async fn answer_open_decisions(&mut self) -> Result<()> {
        self.posed.take_if(|posed| !self.decisions.contains(posed));
        let on_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        for decision in self.decisions.clone() {
            if self.posed.is_some() || !self.handled.insert(decision.id.clone()) {
                continue;
            }
            self.progress.end_line()?;
            if self.approve.is_none() && on_terminal && decision.form.is_none() {
                approval::pose(self.tiller, self.thread, &decision).await?;
                self.posed = Some(decision);
                continue;
            }
            let why = approval::why_rejected(&decision, self.approve);
            say(&format!("tiller: Rejected: {}. {why}", one_line(&decision.title)));
            self.decide(&decision, Answer::default()).await?;
        }
        Ok(())
    }

    /// The end of input rejects.
    async fn on_typed(&mut self, line: Option<String>) -> Result<()> {
        let Some(decision) = self.posed.clone() else { return Ok(()) };
        let Some(answer) = line.map_or(Some(Answer::default()), |line| approval::typed(&line, &decision)) else {
            say("Type one of the numbers, y or n:");
            return Ok(());
        };
        self.posed = None;
        self.decide(&decision, answer).await
    }

    async fn decide(&mut self, decision: &Decision, answer: Answer) -> Result<()> {
        let chosen = decision.options.iter().find(|option| Some(&option.id) == answer.option_id.as_ref());
        self.rejected |= !chosen.is_some_and(|option| option.kind.allows());
        match self.tiller.chat().agent_decide(self.thread.into(), decision.id.clone(), answer).await {
            // The agent has withdrawn the question meanwhile.
            Err(Error::Usage(_)) => Ok(()),
            result => result,
        }
    }

    pub fn was_cancelled(&self, stop_reason: &str) -> bool {
        // Some agents report a turn as cancelled when it ends on a rejection.
        self.interrupted || (stop_reason == CANCELLED && !self.rejected)
    }

    pub fn finish(&mut self) -> Result<()> {
        while let Ok(update) = self.updates.try_recv() {
            self.take(&update)?;
        }
        self.progress.end_line()
    }
}

async fn at(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => std::future::pending().await,
    }
}

#[cfg(unix)]
fn interrupts() -> Result<tokio::signal::unix::Signal> {
    tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt()).map_err(deaf)
}

#[cfg(windows)]
fn interrupts() -> Result<tokio::signal::windows::CtrlC> {
    tokio::signal::windows::ctrl_c().map_err(deaf)
}

fn deaf(error: std::io::Error) -> Error {
    Error::Failed(format!("Tiller cannot listen for Ctrl-C: {error}."))
}
