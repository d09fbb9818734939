//! The command line. None of it needs a display.

mod agents;
mod approval;
mod output;
mod progress;
mod review;
mod run;
mod serve;
mod threads;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
pub use output::say;
use tiller_core::{Error, Options, Result, Tiller};

/// A desktop app for working with coding agents.
#[derive(Parser)]
#[command(
    name = "tiller",
    version,
    args_conflicts_with_subcommands = true,
    after_help = "Settings and threads live in the platform's usual folders, or in TILLER_HOME if it is set.\n\
                  Exit status: 0 done, 1 failed, 2 wrong usage or settings, 130 cancelled."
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
            Command::Serve(command) => command.execute().await,
        }
    });
    // A read of stdin may still be waiting, and cannot be cancelled.
    runtime.shutdown_background();
    result
}

/// The core, for a command that follows no thread.
fn open() -> Result<Tiller> {
    Tiller::open(Options::new(crate::home()?, drop))
}
