//! `tiller run`: its arguments, its thread and its exit status.

use std::process::ExitCode;

use tiller_core::{EditApproval, Error, OptionWish, Options, Outcome, Result, ThreadState, Tiller};
use tokio::sync::mpsc::unbounded_channel;

use super::approval::Approve;
use super::message::Message;
use super::output::{print_json, say};
use super::progress::JsonLine;
use super::watch::Watch;
use super::worktree::Worktree;

#[derive(clap::Args)]
pub struct Run {
    /// The agent, such as claude or acp:claude; `tiller agents` lists them [default: the one used last]
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// The project of a new thread [default: the current folder]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Continue this thread, in its own folder. The start of an id will do
    #[arg(long, value_name = "ID")]
    thread: Option<String>,
    /// Continue the folder's latest thread
    #[arg(long = "continue", short = 'c', conflicts_with_all = ["thread", "worktree"])]
    continues: bool,
    /// The agent's mode, such as plan
    #[arg(long)]
    mode: Option<String>,
    /// Set one of the agent's options, such as model=opus. It may be given several times
    #[arg(long = "option", value_name = "ID=VALUE", value_parser = option_wish)]
    options: Vec<OptionWish>,
    #[command(flatten)]
    worktree: Worktree,
    /// What to allow unasked. The rest is rejected. Without this, a terminal asks and anything else rejects
    #[arg(long, value_name = "WHAT", ignore_case = true)]
    approve: Option<Approve>,
    /// Print JSON lines: the thread, each batch of changes, then the end or an error
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    message: Message,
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
        let prompt = self.message.read().await?;
        let (sender, updates) = unbounded_channel();
        let tiller = Tiller::open(Options::new(super::opening::home()?, move |update| drop(sender.send(update))))?;
        let thread = self.thread(&tiller).await?;
        if self.json {
            print_json(&JsonLine::Thread { id: &thread })?;
        } else {
            say(&format!("thread {thread}"));
        }
        let mut watch = Watch::new(&tiller, &thread, updates, self.approve, self.json);
        let outcome = watch.turn(prompt, self.wishes()).await;
        let is_refused = matches!(outcome, Ok(Outcome::Failed { is_wrong_usage: true, .. }));
        // A thread that holds nothing but a mistyped option would be the one that --continue takes.
        let seen = match is_refused && self.thread.is_none() && !self.continues && !self.worktree.is_asked_for() {
            true => tiller.sessions().thread_delete(thread.clone(), None).await,
            false => tiller.threads().thread_mark_read(thread.clone()).await,
        };
        tiller.quit().await;
        watch.finish()?;
        match outcome.and_then(|outcome| seen.map(|()| outcome))? {
            // Its notice has been printed.
            Outcome::Failed { .. } if !self.json && watch.said_why => {
                Ok(ExitCode::from(if is_refused { 2 } else { 1 }))
            }
            Outcome::Failed { message, .. } if is_refused => Err(Error::Usage(message)),
            Outcome::Failed { message, .. } => Err(Error::Failed(message)),
            Outcome::Ended { stop_reason } => {
                if self.json {
                    print_json(&JsonLine::End { stop_reason: &stop_reason })?;
                }
                Ok(ExitCode::from(if watch.was_cancelled(&stop_reason) { 130 } else { 0 }))
            }
        }
    }

    fn wishes(&self) -> Vec<OptionWish> {
        let mode = self.mode.clone().map(|value| OptionWish { option: "mode".into(), value });
        self.options.iter().cloned().chain(mode).collect()
    }

    fn folder(&self) -> Result<String> {
        tiller_core::project_path(self.cwd.as_deref().unwrap_or("."))
    }

    /// `None` if the thread is to be new.
    async fn continued(&self, tiller: &Tiller) -> Result<Option<String>> {
        match &self.thread {
            Some(start) => tiller.threads().whole_id(start.clone()).await.map(Some),
            None if self.continues => {
                let folder = self.folder()?;
                let none = Error::Usage(format!("There is no thread in {folder} yet. Leave out --continue."));
                tiller.threads().latest_in(folder).await?.ok_or(none).map(Some)
            }
            None => Ok(None),
        }
    }

    /// No thread is made or changed for an agent that cannot start.
    async fn thread(&self, tiller: &Tiller) -> Result<String> {
        let no_model = || Error::Usage("Choose an agent with --model. `tiller agents` lists them.".into());
        let Some(id) = &self.continued(tiller).await? else {
            let cwd = self.folder()?;
            let model = match &self.model {
                Some(model) => model.clone(),
                None => tiller.threads().last_model(cwd.clone()).await?.ok_or_else(no_model)?,
            };
            tiller.check_model(&model).await?;
            let id = tiller.threads().new_thread(cwd, Some(model)).await?.id;
            self.worktree.create_if_asked(tiller, &id).await?;
            return Ok(id);
        };
        let ThreadState { summary: thread, edits, .. } = tiller.threads().snapshot(id).await?.state;
        if edits == EditApproval::Direct && self.mode.is_none() && self.approve.is_none_or(|it| it == Approve::None) {
            say("tiller: In this thread edits go through unasked, by its mode or settings, whatever --approve says.");
        }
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

fn option_wish(text: &str) -> Result<OptionWish, &'static str> {
    let (option, value) = text.split_once('=').ok_or("write it as ID=VALUE")?;
    Ok(OptionWish { option: option.trim().into(), value: value.trim().into() })
}
