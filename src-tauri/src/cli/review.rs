//! The commands about what a thread changed.

use std::process::ExitCode;

use serde_json::json;
use tiller_core::{Result, ThreadPatch, Undone};

use super::client::Client;
use super::output::{one_line, print, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print what a thread changed on disk, as a patch for `git apply`
    Diff {
        /// The thread, as `tiller threads` lists it
        id: String,
    },
    /// Revert the files that a thread's last turn changed. Exits with 1 if any had to be left
    Undo {
        /// The thread, as `tiller threads` lists it
        id: String,
    },
}

impl Command {
    pub async fn execute(self, client: &Client) -> Result<ExitCode> {
        match self {
            Self::Diff { id } => diff(client, &id).await,
            Self::Undo { id } => undo(client, &id).await,
        }
    }
}

async fn diff(client: &Client, id: &str) -> Result<ExitCode> {
    let patch: ThreadPatch = client.call("changes_patch", json!({ "threadId": client.thread(id).await? })).await?;
    print(&patch.text)?;
    patch.notes.iter().for_each(|note| say(&format!("tiller: {note}")));
    Ok(ExitCode::SUCCESS)
}

async fn undo(client: &Client, id: &str) -> Result<ExitCode> {
    let undone: Undone = client.call("changes_undo", json!({ "threadId": client.thread(id).await? })).await?;
    let outcomes = undone.outcomes;
    undone.remarks.iter().for_each(|remark| say(&format!("tiller: {}", one_line(remark))));
    if outcomes.is_empty() {
        say("The last turn left no change to undo.");
    }
    for outcome in &outcomes {
        match &outcome.why {
            Some(why) => say(&format!("tiller: Left {}. {why}", one_line(&outcome.path))),
            None if outcome.was_already_there() => say(&format!("{} was already as before.", one_line(&outcome.path))),
            None => print(&format!("Reverted {}\n", one_line(&outcome.path)))?,
        }
    }
    Ok(if outcomes.iter().any(|outcome| outcome.why.is_some()) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
