//! `tiller race`: its arguments, its threads and its exit status.

mod keep;
mod lane;
mod results;

use std::process::ExitCode;

use serde_json::json;
use tiller_core::{Activity, Error, Outcome, Place, Result, Role, ThreadSummary, Turn, WorktreeStart};
use tokio::sync::watch;

use self::lane::{Keyboard, Lane, tell};
use self::results::{Results, race_of};
use super::client::Client;
use super::interrupts::{self, CANCELLED_STATUS};
use super::message::Message;
use super::output::{print, say};
use super::terms::Terms;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Race {
    #[command(subcommand)]
    command: Option<Command>,
    /// An agent, such as claude or acp:claude. Give 2 to 8; the same one may come several times
    #[arg(long = "model", value_name = "M", required_unless_present_any = ["thread", "continues"])]
    models: Vec<String>,
    /// The project [default: the current folder]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Send a follow-up to all in this thread's race
    #[arg(long, value_name = "ID", conflicts_with_all = ["models", "cwd", "base", "branch", "with_changes"])]
    thread: Option<String>,
    /// Send a follow-up to all in the folder's latest race
    #[arg(long = "continue", short = 'c', conflicts_with_all = ["thread", "models", "base", "branch", "with_changes"])]
    continues: bool,
    #[command(flatten)]
    terms: Terms,
    // It is taken as `tiller run` takes it, but each thread gets a worktree anyway.
    #[arg(long, hide = true)]
    worktree: bool,
    /// The branch, tag or commit that all start from [default: the project's last commit]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Name the new branches NAME-1, NAME-2 and so on
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Copy the project's uncommitted changes into each worktree
    #[arg(long)]
    with_changes: bool,
    /// Print one JSON array, with an object for each thread
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    message: Message,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Bring one thread's changes back, in place of any kept before. The others are archived, and keep their worktrees
    Keep {
        /// The thread, as `tiller race` or `tiller threads` lists it
        id: String,
        /// Print what was brought back as JSON
        #[arg(long)]
        json: bool,
    },
    /// Take what was kept out of the project again
    Undo {
        /// Any of the race's threads
        id: String,
    },
    /// Show how a race stands
    Show {
        /// Any of its threads
        id: String,
        /// Print one JSON array, as `tiller race` does
        #[arg(long)]
        json: bool,
    },
}

impl Race {
    pub async fn execute(self, place: Place) -> Result<ExitCode> {
        let Some(command) = &self.command else { return self.run(place).await };
        let client = Client::connect(place, Role::Command).await?;
        match command {
            Command::Keep { id, json } => {
                let id = client.thread(id).await?;
                let before =
                    Results::read(&client, &rivals_of(&client, &id).await?).await?.kept().filter(|it| *it != id);
                keep::keep(&client, &id, before, *json).await
            }
            Command::Undo { id } => {
                let race = race_of(&rivals_of(&client, &client.thread(id).await?).await?);
                client.call::<()>("race_undo", json!({ "raceId": race })).await?;
                say("tiller: What you kept is out of the project again.");
                Ok(ExitCode::SUCCESS)
            }
            Command::Show { id, json } => {
                let threads = rivals_of(&client, &client.thread(id).await?).await?;
                Results::read(&client, &threads).await?.print(*json).map(|()| ExitCode::SUCCESS)
            }
        }
    }

    async fn run(&self, place: Place) -> Result<ExitCode> {
        let text = self.message.read().await?;
        let client = Client::connect(place, self.terms.role()).await?;
        let threads = self.threads(&client, &text).await?;
        let (idle, busy): (Vec<_>, Vec<_>) = threads.iter().partition(|thread| thread.activity == Activity::Idle);
        if !busy.is_empty() {
            let only: Vec<_> = busy.iter().map(|thread| &thread.id).collect();
            client.call::<()>("race_send", json!({ "raceId": race_of(&threads), "text": text, "only": only })).await?;
            busy.iter().for_each(|thread| tell(thread, "It is at work, so the message waits in its queue."));
        }
        if self.terms.detach {
            for thread in idle {
                let prompt = self.terms.prompt(&client, &thread.id, &text);
                if let Err(error) = client.call::<serde_json::Value>("run_prompt", prompt).await {
                    tell(thread, &error.to_string());
                }
            }
            let ids: String = threads.iter().map(|thread| format!("{}\n", thread.id)).collect();
            let printed = if self.json { Results::read(&client, &threads).await?.print(true) } else { print(&ids) };
            return printed.map(|()| ExitCode::SUCCESS);
        }
        let (cancel, is_cancelled) = watch::channel(false);
        let mut interrupts = interrupts::listen(async move {
            cancel.send_replace(true);
        })?;
        let keyboard = Keyboard::default();
        let lanes = idle.iter().map(|thread| Lane::new(thread, &self.terms, &keyboard, is_cancelled.clone()));
        let lanes = futures::future::join_all(lanes.map(|lane| lane.run(client.place.clone(), &text)));
        tokio::select! {
            _ = lanes => {}
            () = async { interrupts.recv().await; interrupts.recv().await; } => return Ok(CANCELLED_STATUS.into()),
        }
        let results = Results::read(&client, &threads).await?;
        results.print(self.json)?;
        client.call::<()>("run_end", json!({})).await?;
        if *is_cancelled.borrow() {
            return Ok(CANCELLED_STATUS.into());
        }
        if busy.is_empty()
            && !results.turns().any(|turn| matches!(turn, Turn::Idle { outcome: Some(Outcome::Ended { .. }) }))
        {
            return Err(Error::Failed("No agent finished its turn.".into()));
        }
        let tiller = client.program();
        say(&format!("tiller: `{tiller} diff ID` shows one's changes, and `{tiller} race keep ID` brings them back."));
        Ok(ExitCode::SUCCESS)
    }

    async fn threads(&self, client: &Client, text: &str) -> Result<Vec<ThreadSummary>> {
        let added = self.terms.added_folders(client).await?;
        let cwd = || client.folder(self.cwd.as_deref().unwrap_or("."));
        let member = match &self.thread {
            Some(id) => client.thread(id).await?,
            None if self.continues => latest_in(client, &cwd().await?).await?,
            None => {
                let (base, branch) = (self.base.clone(), self.branch.clone());
                let start = WorktreeStart { base, branch, with_changes: Some(self.with_changes) };
                let wanted = json!({
                    "cwd": cwd().await?, "models": self.models, "title": text, "start": start,
                    "addedFolders": added, "sandbox": self.terms.sandbox,
                });
                let threads: Vec<ThreadSummary> = client.call("race_create", wanted).await?;
                if let Some(first) = threads.first() {
                    let setup: tiller_core::TerminalOutput =
                        client.call("setup_narrate", json!({ "threadId": first.id })).await?;
                    setup.text.lines().for_each(say);
                }
                return Ok(threads);
            }
        };
        let mut threads = rivals_of(client, &member).await?;
        threads.retain(|thread| !thread.archived && thread.branch.is_some());
        if threads.is_empty() {
            return Err(Error::Usage(
                "This race's threads are archived, or have no worktree. Start a new race.".into(),
            ));
        }
        for ThreadSummary { id, .. } in &threads {
            if self.terms.sandbox {
                client.call::<()>("thread_set_sandbox", json!({ "threadId": id, "on": true })).await?;
            }
            for path in &added {
                client.call::<bool>("thread_add_folder", json!({ "threadId": id, "path": path })).await?;
            }
        }
        Ok(threads)
    }
}

/// All threads of this one's race, itself included, in their order.
async fn rivals_of(client: &Client, thread: &str) -> Result<Vec<ThreadSummary>> {
    let mut all: Vec<ThreadSummary> = client.call("threads_list", json!({})).await?;
    let race = all.iter().find(|it| it.id == thread).and_then(|it| it.race.clone());
    let race = race.ok_or_else(|| Error::Usage("That thread is in no race.".into()))?;
    all.retain(|it| it.race.as_ref().is_some_and(|lane| lane.id == race.id));
    all.sort_by_key(|it| it.race.as_ref().map(|lane| lane.number));
    Ok(all)
}

async fn latest_in(client: &Client, project: &str) -> Result<String> {
    let all: Vec<ThreadSummary> = client.call("threads_list", json!({})).await?;
    let latest = all.into_iter().find(|it| it.project == project && it.race.is_some() && !it.archived);
    let none = || Error::Usage(format!("There is no race in {project} yet. Leave out --continue."));
    latest.map(|thread| thread.id).ok_or_else(none)
}
