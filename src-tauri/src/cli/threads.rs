//! The commands that read threads.

use std::process::ExitCode;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};
use tiller_core::{Activity, Result, ThreadSummary};

use super::client::Client;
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
    pub async fn execute(self, client: &Client) -> Result<ExitCode> {
        match self {
            Self::Threads { json } => threads(client, json).await,
            Self::Show { id, json } => show(client, id, json).await,
            Self::Search { words, limit, json } => search(client, words.join(" "), limit, json).await,
        }
    }
}

async fn threads(client: &Client, json: bool) -> Result<ExitCode> {
    let threads: Vec<ThreadSummary> = client.call("threads_list", json!({})).await?;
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
pub fn age(at: i64) -> String {
    let then = UNIX_EPOCH + Duration::from_millis(at.unsigned_abs());
    match then.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => "now".into(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..1440 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}

async fn show(client: &Client, id: String, json: bool) -> Result<ExitCode> {
    let wanted = json!({ "threadId": client.thread(&id).await?, "format": if json { "json" } else { "markdown" } });
    let text: String = client.call("thread_export", wanted).await?;
    if json { print_encoded(&text) } else { print(&text) }.map(|()| ExitCode::SUCCESS)
}

async fn search(client: &Client, query: String, limit: u32, json: bool) -> Result<ExitCode> {
    let hits: Vec<Value> = client.call("search", json!({ "query": query, "limit": limit })).await?;
    let is_cut = hits.len() == limit as usize;
    if json {
        print_json(&hits)?;
    } else if hits.is_empty() {
        say("Nothing matches.");
    } else {
        let row = |hit: &Value| ["threadId", "snippet"].map(|field| hit[field].as_str().unwrap_or_default().into());
        print_table(&hits.iter().map(row).collect::<Vec<_>>())?;
    }
    if is_cut {
        say(&format!("These are the newest {limit}. Add a word, or raise --limit."));
    }
    Ok(ExitCode::SUCCESS)
}
