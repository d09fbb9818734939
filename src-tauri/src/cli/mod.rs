//! The command line. None of it needs a display.

mod approval;
mod listings;
mod output;
mod progress;
mod run;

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
    /// List threads, newest first
    Threads {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Print a thread's transcript as Markdown
    Show {
        /// The thread, as `tiller threads` lists it
        id: String,
        /// Print a JSON array of entries
        #[arg(long)]
        json: bool,
    },
    /// List agents, and how to install the known ones that are missing
    Agents {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
}

pub fn execute(command: Command) -> Result<ExitCode> {
    let runtime =
        tokio::runtime::Runtime::new().map_err(|error| Error::Failed(format!("Tiller cannot start: {error}.")))?;
    let result = runtime.block_on(async {
        let open = || Tiller::open(Options::new(crate::home()?, drop));
        match command {
            Command::Run(run) => run.execute().await,
            Command::Threads { json } => listings::threads(&open()?, json).await,
            Command::Show { id, json } => listings::show(&open()?, &id, json).await,
            Command::Agents { json } => listings::agents(&open()?, json).await,
        }
    });
    // A read of stdin may still be waiting, and cannot be cancelled.
    runtime.shutdown_background();
    result
}
