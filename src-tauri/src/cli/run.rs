//! `tiller run`: one turn.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use serde::Serialize;
use tiller_core::{AgentUpdate, Answer, Body, Change, Decision, Error, Options, Outcome, Result, Tiller, Turn};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{Instant, sleep_until};

use super::approval::{self, Approve};
use super::output::{print_json, say};
use super::progress::Progress;

/// How long an agent gets to honour Ctrl-C before it is ended.
const TIME_TO_STOP: Duration = Duration::from_secs(5);
const SLOW_START: Duration = Duration::from_secs(10);
/// More than the core accepts, so that it is the one to name the limit.
const MAX_STDIN_BYTES: u64 = 16 << 20;
const MANY_FILES: u64 = 100_000;
const CANCELLED: &str = "cancelled";

#[derive(clap::Args)]
pub struct Run {
    /// The agent, such as acp:gemini; `tiller agents` lists them [default: the one used last]
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// The project of a new thread [default: the current folder]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Continue this thread, in its own folder
    #[arg(long, value_name = "ID")]
    thread: Option<String>,
    /// Start the new thread in a git worktree and branch of its own
    #[arg(long, conflicts_with = "thread")]
    worktree: bool,
    /// What to allow unasked. The rest is rejected. Without this, a terminal asks and anything else rejects
    #[arg(long, value_name = "WHAT", ignore_case = true)]
    approve: Option<Approve>,
    /// Print JSON lines: the thread, each batch of changes, then the end or an error
    #[arg(long)]
    json: bool,
    /// The message, or - to read it from stdin
    prompt: String,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum JsonLine<'a> {
    Thread { id: &'a str },
    Update(&'a AgentUpdate),
    End { stop_reason: &'a str },
    Error { message: String },
}

impl Run {
    pub async fn execute(self) -> Result<ExitCode> {
        let result = self.drive().await;
        if let (Err(error), true) = (&result, self.json) {
            print_json(&JsonLine::Error { message: error.to_string() })?;
        }
        result
    }

    async fn drive(&self) -> Result<ExitCode> {
        let prompt = self.prompt().await?;
        let (sender, updates) = unbounded_channel();
        let tiller = Tiller::open(Options::new(crate::home()?, move |update| drop(sender.send(update))))?;
        let thread = self.thread(&tiller).await?;
        if self.json {
            print_json(&JsonLine::Thread { id: &thread })?;
        } else {
            say(&format!("thread {thread}"));
        }
        let mut watch = Watch::new(self, &tiller, &thread, updates);
        let outcome = watch.turn(prompt).await;
        let seen = tiller.thread_mark_read(thread.clone()).await;
        tiller.quit().await;
        watch.finish()?;
        match outcome.and_then(|outcome| seen.map(|()| outcome))? {
            Outcome::Failed { message } if self.json => Err(Error::Failed(message)),
            // Its notice has been printed.
            Outcome::Failed { .. } if watch.said_why => Ok(ExitCode::FAILURE),
            Outcome::Failed { message } => Err(Error::Failed(message)),
            Outcome::Ended { stop_reason } => {
                if self.json {
                    print_json(&JsonLine::End { stop_reason: &stop_reason })?;
                }
                // Some agents report a turn as cancelled when it ends on a rejection.
                let cancelled = watch.interrupted || (stop_reason == CANCELLED && !watch.rejected);
                Ok(ExitCode::from(if cancelled { 130 } else { 0 }))
            }
        }
    }

    async fn prompt(&self) -> Result<String> {
        let mut prompt = self.prompt.clone();
        if prompt == "-" {
            let mut bytes = Vec::new();
            let read = tokio::io::stdin().take(MAX_STDIN_BYTES).read_to_end(&mut bytes).await;
            read.map_err(|error| Error::Usage(format!("The prompt cannot be read from stdin: {error}.")))?;
            prompt = match encoding_rs::UTF_8.decode(&bytes) {
                (text, _, false) => text.replace("\r\n", "\n").trim_end_matches('\n').into(),
                _ => return Err(Error::Usage("The prompt on stdin is not UTF-8 text. Convert it first.".into())),
            };
        }
        tiller_core::check_prompt(&prompt).map(|()| prompt)
    }

    /// No thread is made or changed for an agent that cannot start.
    async fn thread(&self, tiller: &Tiller) -> Result<String> {
        let no_model = || Error::Usage("Choose an agent with --model. `tiller agents` lists them.".into());
        let Some(id) = &self.thread else {
            let cwd = tiller_core::project_path(self.cwd.as_deref().unwrap_or("."))?;
            let model = match &self.model {
                Some(model) => model.clone(),
                None => tiller.last_model(cwd.clone()).await?.ok_or_else(no_model)?,
            };
            tiller.check_model(&model).await?;
            let id = tiller.new_thread(cwd, Some(model)).await?.id;
            if self.worktree {
                tiller.worktree_create(id.clone()).await?;
            }
            return Ok(id);
        };
        let thread = tiller.snapshot(id).await?.state.summary;
        if self.cwd.as_deref().map(tiller_core::project_path).transpose()?.is_some_and(|cwd| cwd != thread.cwd) {
            return Err(Error::Usage(format!(
                "This thread belongs to {}. Leave out --cwd to continue it there.",
                thread.cwd
            )));
        }
        let model = self.model.clone().or(thread.model).ok_or_else(no_model)?;
        tiller.check_model(&model).await?;
        tiller.thread_set_model(id.clone(), model).await.map(|()| thread.id)
    }
}

/// Follows the turn's batches and answers its questions.
struct Watch<'a> {
    run: &'a Run,
    tiller: &'a Tiller,
    thread: &'a str,
    updates: UnboundedReceiver<AgentUpdate>,
    progress: Progress,
    turn: Turn,
    decisions: Vec<Decision>,
    /// Decisions that have been put on the terminal, or answered.
    handled: HashSet<String>,
    /// The one that waits for a typed line.
    posed: Option<Decision>,
    interrupted: bool,
    rejected: bool,
    said_why: bool,
    said_recording: bool,
}

impl<'a> Watch<'a> {
    fn new(run: &'a Run, tiller: &'a Tiller, thread: &'a str, updates: UnboundedReceiver<AgentUpdate>) -> Self {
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
            run,
            tiller,
            thread,
            updates,
        }
    }

    async fn turn(&mut self, prompt: String) -> Result<Outcome> {
        // What came before the prompt, such as an interrupted turn being closed, is not this turn's.
        while self.updates.try_recv().is_ok() {}
        let mut interrupts = interrupts()?;
        self.tiller.prompt(self.thread, prompt).await?;
        let mut keyboard = BufReader::new(tokio::io::stdin()).lines();
        let (mut give_up, mut slow_start) = (None, Some(Instant::now() + SLOW_START));
        let cancelled = Outcome::Ended { stop_reason: CANCELLED.into() };
        loop {
            tokio::select! {
                Some(update) = self.updates.recv() => self.take(&update)?,
                _ = interrupts.recv() => {
                    if std::mem::replace(&mut self.interrupted, true) {
                        return Ok(cancelled);
                    }
                    give_up = Some(Instant::now() + TIME_TO_STOP);
                    self.tiller.agent_cancel(self.thread.into()).await?;
                }
                () = at(give_up) => return Ok(cancelled),
                () = at(slow_start), if matches!(self.turn, Turn::Starting { .. }) => {
                    slow_start = None;
                    let stderr = self.tiller.agent_stderr(self.thread.into()).await?;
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
        if self.run.json {
            print_json(&JsonLine::Update(update))?;
        }
        for change in &update.changes {
            if let Change::State { state } = change {
                (self.turn, self.decisions) = (state.turn.clone(), state.decisions.clone());
                if state.checkpointed_files.is_some_and(|files| files > MANY_FILES)
                    && !std::mem::replace(&mut self.said_recording, true)
                {
                    say("tiller: Recording a checkpoint of a very large folder. Ctrl-C cancels.");
                }
                self.said_why = state.unsaved.is_none();
                if self.turn == Turn::Elsewhere {
                    return Err(Error::Failed("Another Tiller process has taken this thread over.".into()));
                }
            } else if !self.run.json {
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
            if self.run.approve.is_none() && on_terminal && decision.form.is_none() {
                approval::pose(self.tiller, self.thread, &decision).await?;
                self.posed = Some(decision);
                continue;
            }
            let answer = self.run.approve.unwrap_or(Approve::None).answer(&decision);
            if answer.option_id.is_none() {
                let why = match self.run.approve {
                    _ if decision.form.is_some() => "Forms and web pages need Tiller's window.",
                    _ if decision.outside => "It is outside the project, so only a person can allow it.",
                    None => "There is no terminal to ask on; see --approve.",
                    Some(_) => "--approve does not cover it.",
                };
                say(&format!("tiller: Rejected: {}. {why}", decision.title));
            }
            self.decide(&decision, answer).await?;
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
        match self.tiller.agent_decide(self.thread.into(), decision.id.clone(), answer).await {
            // The agent has withdrawn the question meanwhile.
            Err(Error::Usage(_)) => Ok(()),
            result => result,
        }
    }

    fn finish(&mut self) -> Result<()> {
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
