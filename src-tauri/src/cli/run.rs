//! `tiller run`: its arguments, its thread and its exit status.

use std::process::ExitCode;

use serde_json::json;
use tiller_core::{Change, Error, Outcome, Place, ReadyThread, Result, Role, RunThread, Turn};

use super::approval::Approve;
use super::client::Client;
use super::feed::Feed;
use super::interrupts;
use super::message::Message;
use super::output::{print, print_json, say};
use super::progress::JsonLine;
use super::questioning::Otherwise;
use super::terms::Terms;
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
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    worktree: Worktree,
    /// Print JSON lines: the thread, each batch of changes, then the end or an error
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    message: Message,
}

impl Run {
    pub async fn execute(self, place: Result<Place>) -> Result<ExitCode> {
        let result = self.drive(place).await;
        if let (Err(error), true) = (&result, self.json) {
            print_json(&JsonLine::Error { message: error.to_string() })?;
        }
        result
    }

    async fn drive(&self, place: Result<Place>) -> Result<ExitCode> {
        let text = self.message.read().await?;
        let client = Client::connect(place?, self.terms.role()).await?;
        let thread = self.thread(&client).await?;
        let prompt = self.terms.prompt(&client, &thread, &text);
        let id = JsonLine::Thread { id: &thread };
        if self.terms.detach {
            let start = client.call("run_prompt", prompt).await?;
            if !self.terms.wishes().is_empty() {
                self.await_options(Feed::after(start, client, thread.clone(), true)).await?;
            }
            return if self.json { print_json(&id) } else { print(&format!("{thread}\n")) }.map(|()| ExitCode::SUCCESS);
        }
        if self.json {
            print_json(&id)?
        } else {
            say(&format!("thread {thread}"))
        }
        let (has_begun, begun) = tokio::sync::oneshot::channel();
        let (link, place, of_thread) = (client.link.clone(), client.place.clone(), json!({ "threadId": thread }));
        let interrupts = interrupts::listen(async move {
            if begun.await.is_ok()
                && let Err(Error::Disconnected(_)) = link.call::<()>("agent_cancel", of_thread.clone()).await
                && let (Place::Host(_), Ok(link)) = (&place, place.link(Role::Command).await)
            {
                // If this fails too, the run gives up, and says so.
                link.call::<()>("agent_cancel", of_thread).await.ok();
            }
        })?;
        let start = client.call("run_prompt", prompt).await?;
        has_begun.send(()).ok();
        let is_remote = client.is_remote();
        let mut watch =
            Watch::new(Feed::after(start, client, thread, is_remote), Otherwise::Reject(self.terms.approve), self.json);
        let outcome = watch.turn(interrupts).await;
        let tidied = self.tidy_up(watch.feed(), outcome.as_ref().ok()).await;
        watch.drain().await?;
        watch.finish(outcome.and_then(|outcome| tidied.map(|()| outcome)))
    }

    /// Only the agent, once it has started, can tell that a mode or an option is mistyped.
    async fn await_options(&self, mut feed: Feed) -> Result<()> {
        loop {
            for change in feed.next().await?.changes {
                let Change::State { state } = change else { continue };
                match state.turn {
                    Turn::Starting { .. } | Turn::Stopping { .. } => {}
                    Turn::Idle { outcome: Some(Outcome::Failed { message, is_wrong_usage: true }) } => {
                        let outcome = Some(Outcome::Failed { message: message.clone(), is_wrong_usage: true });
                        return self.tidy_up(&feed, Some(&outcome)).await.and(Err(Error::Usage(message)));
                    }
                    _ => return Ok(()),
                }
            }
        }
    }

    /// `outcome` is `None` after an error, and empty if the run has given up waiting.
    async fn tidy_up(&self, feed: &Feed, outcome: Option<&Option<Outcome>>) -> Result<()> {
        let (client, thread) = (feed.client(), json!({ "threadId": feed.thread() }));
        let is_new = self.thread.is_none() && !self.continues && !self.worktree.is_asked_for();
        let command = match outcome {
            // A thread that holds nothing but a mistyped option would be the one that --continue takes.
            Some(Some(Outcome::Failed { is_wrong_usage: true, .. })) if is_new => "thread_delete",
            Some(None) if client.is_remote() => "thread_interrupt",
            _ => "thread_mark_read",
        };
        let tidied = client.call(command, thread).await;
        client.call::<()>("run_end", json!({})).await.and(tidied)
    }

    async fn thread(&self, client: &Client) -> Result<String> {
        let folder = client.folder(self.cwd.as_deref().unwrap_or("."));
        let thread = match self.thread.clone() {
            Some(id) if self.cwd.is_none() => RunThread::Named { id, cwd: None },
            Some(id) => RunThread::Named { id, cwd: Some(folder.await?) },
            None if self.continues => RunThread::Latest { cwd: folder.await? },
            None => RunThread::New { cwd: folder.await? },
        };
        let added = self.terms.added_folders(client).await?;
        let wanted =
            json!({ "thread": thread, "model": self.model, "addedFolders": added, "sandbox": self.terms.sandbox });
        let ready: ReadyThread = client.call("run_thread", wanted).await?;
        if ready.edits_go_unasked
            && self.terms.mode.is_none()
            && self.terms.approve.is_none_or(|it| it == Approve::None)
        {
            say("tiller: In this thread edits go through unasked, by its mode or settings, whatever --approve says.");
        }
        self.worktree.create_if_asked(client, &ready.id, !self.terms.detach).await.map(|()| ready.id)
    }
}
