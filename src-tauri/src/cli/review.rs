//! The commands about what a thread changed.

use std::process::ExitCode;

use tiller_core::{Result, Tiller};

use super::opening::open;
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
    pub async fn execute(self) -> Result<ExitCode> {
        match self {
            Self::Diff { id } => diff(&open()?, &id).await,
            Self::Undo { id } => undo(&open()?, &id).await,
        }
    }
}

async fn diff(tiller: &Tiller, id: &str) -> Result<ExitCode> {
    let patch = tiller.changes().patch(&tiller.threads().whole_id(id.into()).await?).await?;
    print(&patch.text)?;
    patch.notes.iter().for_each(|note| say(&format!("tiller: {note}")));
    Ok(ExitCode::SUCCESS)
}

async fn undo(tiller: &Tiller, id: &str) -> Result<ExitCode> {
    let undone = tiller.reverts().undo_last_turn(&tiller.threads().whole_id(id.into()).await?).await?;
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
