//! The commands that read threads.

use std::process::ExitCode;
use std::time::{Duration, UNIX_EPOCH};

use tiller_core::{Activity, ExportFormat, Result, ThreadSummary, Tiller};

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
            Self::Show { id, json } => show(&open()?, id, json).await,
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
        let rows = threads.into_iter().map(|thread| {
            let state = state(&thread).into();
            [thread.id, thread.model.unwrap_or_default(), thread.cwd, age(thread.updated_at), state, thread.title]
        });
        print_table(&rows.collect::<Vec<_>>())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn state(thread: &ThreadSummary) -> &'static str {
    match thread.activity {
        Activity::Working => "working",
        Activity::Waiting => "waiting",
        Activity::Idle if thread.archived => "archived",
        Activity::Idle if thread.unread => "unread",
        Activity::Idle => "idle",
    }
}

/// One word, so that the columns can be cut.
fn age(at: i64) -> String {
    let then = UNIX_EPOCH + Duration::from_millis(at.unsigned_abs());
    match then.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => "now".into(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..1440 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}

async fn show(tiller: &Tiller, id: String, json: bool) -> Result<ExitCode> {
    let id = tiller.threads().whole_id(id).await?;
    if json {
        print_encoded(&tiller.export().thread_export(id, ExportFormat::Json).await?)?;
    } else {
        print(&tiller.export().thread_export(id, ExportFormat::Markdown).await?)?;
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
