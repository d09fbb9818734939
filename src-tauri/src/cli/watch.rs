//! Follows a turn for `tiller run` and `tiller attach`, and makes an exit status of its end.

use std::process::ExitCode;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::json;
use tiller_core::{AgentUpdate, Body, Change, Decision, Error, LimitStatus, Outcome, Result, Turn};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use super::feed::Feed;
use super::interrupts::CANCELLED_STATUS;
use super::output::{print_json, say};
use super::progress::{JsonLine, Progress};
use super::questioning::{Otherwise, Questioning};

/// How long an agent gets to honour a cancel before it is ended.
pub const TIME_TO_STOP: Duration = Duration::from_secs(5);
const SLOW_START: Duration = Duration::from_secs(10);
const MANY_FILES: u64 = 100_000;
const CANCELLED: &str = "cancelled";

pub struct Watch {
    feed: Feed,
    questioning: Questioning,
    /// Ctrl-C cancels the turn. Otherwise it only leaves.
    owns_turn: bool,
    json: bool,
    progress: Progress,
    turn: Option<Turn>,
    decisions: Vec<Decision>,
    interrupted: bool,
    rejected: bool,
    /// If the turn failed, a notice has told of it.
    said_why: bool,
    said_recording: bool,
    /// When the plan's limit resets, if it has been reached.
    resets_at: Option<i64>,
}

impl Watch {
    pub fn new(feed: Feed, otherwise: Otherwise, json: bool) -> Self {
        Self {
            questioning: Questioning::new(otherwise),
            owns_turn: matches!(otherwise, Otherwise::Reject(_)),
            progress: Progress::default(),
            turn: None,
            decisions: Vec::new(),
            interrupted: false,
            rejected: false,
            said_why: false,
            said_recording: false,
            resets_at: None,
            feed,
            json,
        }
    }

    pub fn feed(&self) -> &Feed {
        &self.feed
    }

    /// `None` if Ctrl-C has ended the wait.
    pub async fn turn(&mut self, mut interrupts: UnboundedReceiver<()>) -> Result<Option<Outcome>> {
        let mut keyboard = BufReader::new(tokio::io::stdin()).lines();
        let mut give_up = None;
        let mut slow_start = self.owns_turn.then(|| Instant::now() + SLOW_START);
        loop {
            tokio::select! {
                biased;
                _ = interrupts.recv() => {
                    if std::mem::replace(&mut self.interrupted, true) || !self.owns_turn {
                        return Ok(None);
                    }
                    give_up = Some(Instant::now() + TIME_TO_STOP);
                }
                () = at(give_up) => return Ok(None),
                () = at(slow_start), if matches!(self.turn, Some(Turn::Starting { .. })) => {
                    slow_start = None;
                    let stderr: String = self.feed.client().call("agent_stderr", json!({ "threadId": self.feed.thread() })).await?;
                    say(format!("tiller: The agent is still starting. Ctrl-C cancels.\n{stderr}").trim_end());
                }
                line = keyboard.next_line(), if self.questioning.awaits_line() => {
                    self.questioning.on_typed(line.ok().flatten(), &self.feed).await?;
                }
                update = self.feed.next() => self.take(&update?)?,
            }
            if let Some(Turn::Idle { outcome }) = &self.turn {
                let interrupted = || Error::Failed("The turn was interrupted. What was said so far is kept.".into());
                return outcome.clone().ok_or_else(interrupted).map(Some);
            }
            if self.questioning.has_news(&self.decisions) {
                self.progress.end_line()?;
                self.questioning.take(&self.decisions, &self.feed).await?;
            }
        }
    }

    /// Prints what has come since, up to another client's turn.
    pub async fn drain(&mut self) -> Result<()> {
        let begins_turn = |change: &Change| matches!(change, Change::Add { entry } if entry.body.is_prompt());
        loop {
            tokio::select! {
                biased;
                Ok(update) = self.feed.next() => match update.changes.iter().any(begins_turn) {
                    true => return Ok(()),
                    false => self.take(&update)?,
                },
                () = std::future::ready(()) => return Ok(()),
            }
        }
    }

    pub fn finish(mut self, outcome: Result<Option<Outcome>>) -> Result<ExitCode> {
        self.progress.end_line()?;
        let reset = self.resets_at.map(|at| UNIX_EPOCH + Duration::from_millis(at.unsigned_abs()));
        if let Some(Ok(wait)) = reset.map(|at| at.duration_since(SystemTime::now())) {
            let minutes = wait.as_secs().div_ceil(60);
            say(&format!("tiller: The plan's limit is reached. It resets in {} h {} min.", minutes / 60, minutes % 60));
        }
        match outcome?.or_else(|| self.owns_turn.then(|| Outcome::Ended { stop_reason: CANCELLED.into() })) {
            None => Ok(CANCELLED_STATUS.into()),
            // Its notice has been printed.
            Some(Outcome::Failed { is_wrong_usage, .. }) if !self.json && self.said_why => {
                Ok(ExitCode::from(if is_wrong_usage { 2 } else { 1 }))
            }
            Some(Outcome::Failed { message, is_wrong_usage: true }) => Err(Error::Usage(message)),
            Some(Outcome::Failed { message, .. }) => Err(Error::Failed(message)),
            Some(Outcome::Ended { stop_reason }) => {
                if self.json {
                    print_json(&JsonLine::End { stop_reason: &stop_reason })?;
                }
                // Some agents report a turn as cancelled when it ends on a rejection.
                let is_cancelled = stop_reason == CANCELLED && !self.rejected && !self.questioning.has_rejected();
                Ok(ExitCode::from(if self.interrupted || is_cancelled { CANCELLED_STATUS } else { 0 }))
            }
        }
    }

    fn take(&mut self, update: &AgentUpdate) -> Result<()> {
        if self.json {
            print_json(&JsonLine::Update(update))?;
        }
        for change in &update.changes {
            if let Change::State { state } = change {
                self.turn = Some(state.turn.clone());
                self.decisions.clone_from(&state.decisions);
                if state.checkpointed_files.is_some_and(|files| files > MANY_FILES)
                    && self.owns_turn
                    && !std::mem::replace(&mut self.said_recording, true)
                {
                    say("tiller: Recording a checkpoint of a very large folder. Ctrl-C cancels.");
                }
                self.said_why = state.unsaved.is_none();
            } else if !self.json {
                self.progress.show(change)?;
            }
            if let Change::Session { session } = change {
                self.resets_at =
                    session.limit.as_ref().filter(|it| it.status == LimitStatus::Reached).and_then(|it| it.resets_at);
            }
            // A rule may have rejected something, with no question put.
            if let Change::Add { entry } | Change::Replace { entry } = change {
                self.rejected |= matches!(&entry.body, Body::Tool(tool) if tool.was_rejected());
            }
        }
        Ok(())
    }
}

async fn at(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => std::future::pending().await,
    }
}
