//! `tiller race keep`.

use std::process::ExitCode;

use serde_json::json;
use tiller_core::{IncomingChange, Preview, Result};

use crate::cli::client::Client;
use crate::cli::output::{one_line, print_json, print_table, say};

/// As with a merge, it fails if something is left for the user to resolve.
pub async fn keep(client: &Client, thread: &str, json: bool) -> Result<ExitCode> {
    let Preview { files, reasons, .. } = client.call("race_keep", json!({ "threadId": thread })).await?;
    if json {
        print_json(&files)?;
    } else {
        let rows = files.iter().map(|file| {
            let what = match file.change {
                IncomingChange::LeftBehind => "left behind",
                _ if file.conflict => "conflict",
                IncomingChange::Added => "added",
                IncomingChange::Changed => "changed",
                IncomingChange::Deleted => "deleted",
            };
            [what.into(), file.path.clone()]
        });
        print_table(&rows.collect::<Vec<_>>())?;
    }
    if files.is_empty() {
        say("tiller: The project already has every change of this thread.");
    }
    say("tiller: The race's other threads are archived. Their worktrees stay, and any of them can still be kept.");
    reasons.iter().for_each(|(path, why)| say(&one_line(&format!("tiller: {path} stays in the worktree. {why}"))));
    let has_conflicts = files.iter().any(|file| file.conflict && file.change != IncomingChange::LeftBehind);
    if has_conflicts {
        say("tiller: Where both sides changed the same lines, the file has both between conflict markers.");
    }
    Ok(if has_conflicts || !reasons.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
