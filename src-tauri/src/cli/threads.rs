//! The commands that read threads.

use std::process::ExitCode;

use tiller_core::{Result, Tiller};

use super::open;
use super::output::{print, print_json, print_table, say};

#[derive(clap::Subcommand)]
pub enum Command {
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
}

impl Command {
    pub async fn execute(self) -> Result<ExitCode> {
        match self {
            Self::Threads { json } => threads(&open()?, json).await,
            Self::Show { id, json } => show(&open()?, &id, json).await,
        }
    }
}

async fn threads(tiller: &Tiller, json: bool) -> Result<ExitCode> {
    let threads = tiller.threads_list().await?;
    if json {
        print_json(&threads)?;
    } else if threads.is_empty() {
        say("No threads yet. Try: tiller run --model acp:demo hello");
    } else {
        let rows =
            threads.into_iter().map(|thread| [thread.id, thread.model.unwrap_or_default(), thread.cwd, thread.title]);
        print_table(&rows.collect::<Vec<_>>())?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn show(tiller: &Tiller, id: &str, json: bool) -> Result<ExitCode> {
    let entries = tiller.transcript(id).await?;
    if json {
        print_json(&entries)?;
    } else {
        let title = tiller.snapshot(id).await?.state.summary.title;
        print(&format!("# {title}\n\n{}\n", tiller_core::to_markdown(&entries).trim_end()))?;
    }
    Ok(ExitCode::SUCCESS)
}
