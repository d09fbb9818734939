//! The commands that take a thread's work on: checking it, committing it, and tracing a line back to it.

use std::process::ExitCode;

use serde::Serialize;
use serde_json::json;
use tiller_core::{
    Blame, BlamedTurn, CheckNarration, CheckOutcome, CheckStatus, CommitOutcome, EntryId, GitRefusal, Result,
};

use super::client::Client;
use super::interrupts::CANCELLED_STATUS;
use super::output::{one_line, print, print_json, say};

const SHORT_ID: usize = 8;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the project's check in a thread's folder. Exits with 1 if it fails
    Check {
        /// The thread, as `tiller threads` lists it
        id: String,
        /// Print the result as JSON, and the check's output on stderr
        #[arg(long)]
        json: bool,
    },
    /// Commit a thread's changes and nothing else
    Commit {
        /// The thread, as `tiller threads` lists it
        id: String,
        /// The commit's message. Several become its paragraphs
        #[arg(short, long, required = true, allow_hyphen_values = true)]
        message: Vec<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show which thread and turn wrote each line of a file
    Blame {
        file: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

impl Command {
    pub async fn execute(self, client: &Client) -> Result<ExitCode> {
        match self {
            Self::Check { id, json } => check(client, &client.thread(&id).await?, json).await,
            Self::Commit { id, message, json } => {
                commit(client, &client.thread(&id).await?, &message.join("\n\n"), json).await
            }
            Self::Blame { file, json } => blame(client, &file, json).await,
        }
    }
}

async fn check(client: &Client, thread: &str, json: bool) -> Result<ExitCode> {
    let command: String = client.call("check_run", json!({ "threadId": thread })).await?;
    say(&format!("tiller: Checking: {command}"));
    let mut from = 0;
    let mut interrupt = std::pin::pin!(tokio::signal::ctrl_c());
    let result = loop {
        let narration: CheckNarration = tokio::select! {
            narration = client.call("check_narrate", json!({ "threadId": thread, "from": from })) => narration?,
            _ = &mut interrupt => {
                client.call::<()>("check_stop", json!({ "threadId": thread })).await?;
                return Ok(ExitCode::from(CANCELLED_STATUS));
            }
        };
        if json {
            narration.text.lines().for_each(say)
        } else {
            print(&narration.text)?
        }
        from = narration.next;
        if let Some(result) = narration.result {
            break result;
        }
    };
    say(&format!("tiller: {}.", result.sentence()));
    if let CheckStatus { stale: Some(why), .. } = client.call("check_status", json!({ "threadId": thread })).await? {
        say(&format!("tiller: That result is stale already. {}", one_line(&why)));
    }
    if json {
        print_json(&result)?;
    }
    Ok(if result.outcome == CheckOutcome::Passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn commit(client: &Client, thread: &str, message: &str, json: bool) -> Result<ExitCode> {
    let check: CheckStatus = client.call("check_status", json!({ "threadId": thread })).await?;
    let outcome = client.call("commit_create", json!({ "threadId": thread, "message": message })).await?;
    let (id, summary, mut notes) = match outcome {
        CommitOutcome::Committed { id, summary, notes } => (id, summary, notes),
        CommitOutcome::Refused(GitRefusal { summary, output }) => {
            say(&format!("{output}\ntiller: {summary}"));
            return Ok(ExitCode::FAILURE);
        }
    };
    notes.extend(doubt_about(check));
    notes.iter().for_each(|note| say(&format!("tiller: {}", one_line(note))));
    if json {
        print_json(&json!({ "commit": id, "notes": notes }))?
    } else {
        print(&format!("{summary}\n"))?
    }
    Ok(ExitCode::SUCCESS)
}

fn doubt_about(CheckStatus { command, last, stale, .. }: CheckStatus) -> Option<String> {
    command?;
    match last.filter(|_| stale.is_none()) {
        Some(last) => (last.outcome != CheckOutcome::Passed).then(|| format!("{}.", last.sentence())),
        None => Some("The check has not run on these files as they are now.".into()),
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    line: usize,
    text: &'a str,
    thread_id: Option<&'a str>,
    turn: Option<u32>,
    entry_id: Option<EntryId>,
    prompt: Option<&'a str>,
}

async fn blame(client: &Client, file: &str, json: bool) -> Result<ExitCode> {
    let (folder, name) = file.split_at(file.rfind(std::path::is_separator).map_or(0, |at| at + 1));
    let folder = client.folder(if folder.is_empty() { "." } else { folder }).await?;
    let Blame { lines, turns } = client.call("blame_read", json!({ "path": format!("{folder}/{name}") })).await?;
    let lines = lines.iter().zip(1..).map(|(line, number)| {
        let turn = line.turn.and_then(|index| turns.get(index));
        Line {
            line: number,
            text: &line.text,
            thread_id: turn.map(|turn| turn.thread_id.as_str()),
            turn: turn.map(|turn| turn.turn),
            entry_id: turn.map(|turn| turn.entry_id),
            prompt: turn.map(|turn| turn.prompt.as_str()),
        }
    });
    let lines: Vec<_> = lines.collect();
    if json {
        return print_json(&lines).map(|()| ExitCode::SUCCESS);
    }
    let label = |thread: &str, turn: u32| format!("{thread:.SHORT_ID$} #{turn}");
    let width = turns.iter().map(|turn| label(&turn.thread_id, turn.turn).len()).max().unwrap_or_default();
    let digits = lines.len().to_string().len();
    let row = |line: &Line| {
        let label = line.thread_id.zip(line.turn).map(|(thread, turn)| label(thread, turn)).unwrap_or_default();
        format!("{label:width$}  {:digits$}  {}\n", line.line, line.text)
    };
    print(&lines.iter().map(row).collect::<String>())?;
    for BlamedTurn { thread_id, turn, prompt, .. } in &turns {
        say(&format!("{:width$}  {}", label(thread_id, *turn), one_line(prompt)));
    }
    Ok(ExitCode::SUCCESS)
}
