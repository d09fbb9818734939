//! The commands that read threads.

use std::process::ExitCode;

use tiller_core::{ExportFormat, Result, Tiller};

use super::opening::open;
use super::output::{print, print_encoded, print_json, print_table, say};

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
    /// Search every thread, and list the newest matches first
    ///
    /// Each word may be any part of a word, in any letter case. No character has a special meaning.
    Search {
        /// Words that must all be in one message. Put `--` before them if the first begins with a dash
        #[arg(required = true)]
        words: Vec<String>,
        /// List at most this many
        #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=1000))]
        limit: u32,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
}

impl Command {
    pub async fn execute(self) -> Result<ExitCode> {
        match self {
            Self::Threads { json } => threads(&open()?, json).await,
            Self::Show { id, json } => show(&open()?, &id, json).await,
            Self::Search { words, limit, json } => search(&open()?, words.join(" "), limit, json).await,
        }
    }
}

async fn threads(tiller: &Tiller, json: bool) -> Result<ExitCode> {
    let threads = tiller.threads().threads_list().await?;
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
    if json {
        print_encoded(&tiller.export().thread_export(id.into(), ExportFormat::Json).await?)?;
    } else {
        print(&tiller.export().thread_export(id.into(), ExportFormat::Markdown).await?)?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn search(tiller: &Tiller, query: String, limit: u32, json: bool) -> Result<ExitCode> {
    let hits = tiller.search().search(query, Some(limit)).await?;
    let is_cut = hits.len() == limit as usize;
    if json {
        print_json(&hits)?;
    } else if hits.is_empty() {
        say("Nothing matches.");
    } else {
        print_table(&hits.into_iter().map(|hit| [hit.thread_id, hit.snippet]).collect::<Vec<_>>())?;
    }
    if is_cut {
        say(&format!("These are the newest {limit}. Add a word, or raise --limit."));
    }
    Ok(ExitCode::SUCCESS)
}
