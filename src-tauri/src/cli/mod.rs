//! The command line. None of it needs a display.

mod agents;
mod approval;
mod message;
mod opening;
mod output;
mod progress;
mod review;
mod run;
mod serve;
mod threads;
mod trust;
mod watch;
mod worktree;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
pub use opening::home;
pub use output::say;
use tiller_core::{Error, Result};

const AFTER_HELP: &str = "\
With no command, Tiller opens its window, or brings forward the one that is open.

Examples:
  tiller .                              Open the window on this folder
  tiller run --model acp:demo hello     Try the scripted agent, which needs no account
  tiller run --continue 'go on'         Continue this folder's latest thread
  git diff | tiller run review -        Send stdin with the message
  tiller search retry backoff           Find messages that hold both words
  tiller show ID > thread.md            Export a thread

Settings and threads live in the platform's usual folders, or in TILLER_HOME if it is set.
Exit status: 0 done, 1 failed, 2 wrong usage or settings, 130 cancelled.";

/// A desktop app for working with coding agents.
#[derive(Parser)]
#[command(
    name = "tiller",
    version,
    args_conflicts_with_subcommands = true,
    after_help = AFTER_HELP
)]
pub struct Arguments {
    /// Open the window on this project
    pub folder: Option<String>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run one turn, and print the reply as it streams
    Run(run::Run),
    #[command(flatten)]
    Threads(threads::Command),
    #[command(flatten)]
    Review(review::Command),
    #[command(flatten)]
    Agents(agents::Command),
    /// Show and trust what a project's .tiller/project.json and .mcp.json would run
    Trust(trust::Trust),
    #[command(flatten)]
    Serve(serve::Command),
}

pub fn execute(command: Command) -> Result<ExitCode> {
    let runtime =
        tokio::runtime::Runtime::new().map_err(|error| Error::Failed(format!("Tiller cannot start: {error}.")))?;
    let result = runtime.block_on(async {
        match command {
            Command::Run(run) => run.execute().await,
            Command::Threads(command) => command.execute().await,
            Command::Review(command) => command.execute().await,
            Command::Agents(command) => command.execute().await,
            Command::Trust(trust) => trust.execute().await,
            Command::Serve(command) => command.execute().await,
        }
    });
    // A read of stdin may still be waiting, and cannot be cancelled.
    runtime.shutdown_background();
    result
}
