//! `tiller run`: its arguments, its thread and its exit status.

use std::process::ExitCode;

use tiller_core::{Error, Options, Outcome, Result, Tiller};
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc::unbounded_channel;

use super::approval::Approve;
use super::output::{print_json, say};
use super::progress::JsonLine;
use super::watch::Watch;

/// More than the core accepts, so that it is the one to name the limit.
const MAX_STDIN_BYTES: u64 = 16 << 20;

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
        let tiller = Tiller::open(Options::new(super::opening::home()?, move |update| drop(sender.send(update))))?;
        let thread = self.thread(&tiller).await?;
        if self.json {
            print_json(&JsonLine::Thread { id: &thread })?;
        } else {
            say(&format!("thread {thread}"));
        }
        let mut watch = Watch::new(&tiller, &thread, updates, self.approve, self.json);
        let outcome = watch.turn(prompt).await;
        let seen = tiller.threads().thread_mark_read(thread.clone()).await;
        tiller.quit().await;
        watch.finish()?;
        match outcome.and_then(|outcome| seen.map(|()| outcome))? {
            // Its notice has been printed.
            Outcome::Failed { .. } if !self.json && watch.said_why => Ok(ExitCode::FAILURE),
            Outcome::Failed { message } => Err(Error::Failed(message)),
            Outcome::Ended { stop_reason } => {
                if self.json {
                    print_json(&JsonLine::End { stop_reason: &stop_reason })?;
                }
                Ok(ExitCode::from(if watch.was_cancelled(&stop_reason) { 130 } else { 0 }))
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
                None => tiller.threads().last_model(cwd.clone()).await?.ok_or_else(no_model)?,
            };
            tiller.check_model(&model).await?;
            let id = tiller.threads().new_thread(cwd, Some(model)).await?.id;
            if self.worktree {
                tiller.worktrees().worktree_create(id.clone()).await?;
            }
            return Ok(id);
        };
        let thread = tiller.threads().snapshot(id).await?.state.summary;
        if self.cwd.as_deref().map(tiller_core::project_path).transpose()?.is_some_and(|cwd| cwd != thread.cwd) {
            return Err(Error::Usage(format!(
                "This thread belongs to {}. Leave out --cwd to continue it there.",
                thread.cwd
            )));
        }
        let model = self.model.clone().or(thread.model).ok_or_else(no_model)?;
        tiller.check_model(&model).await?;
        tiller.threads().thread_set_model(id.clone(), model).await.map(|()| thread.id)
    }
}
