//! `tiller race keep`.

use std::process::ExitCode;

use serde_json::json;
use tiller_core::{IncomingChange, Preview, Result};

use crate::cli::client::Client;
use crate::cli::output::{one_line, print_json, print_table, say};

/// As with a merge, it fails if something is left for the user to resolve.
pub async fn keep(client: &Client, thread: &str, before: Option<String>, json: bool) -> Result<ExitCode> {
    let Preview { files, reasons, edited_since, .. } = client.call("race_keep", json!({ "threadId": thread })).await?;
    before.into_iter().for_each(|other| say(&format!("tiller: What you had kept from {other} was taken out first.")));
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
    for path in &edited_since {
        say(&one_line(&format!(
            "tiller: {path} got this thread's changes before, and stays as you have edited it since."
        )));
    }
    if files.is_empty() && edited_since.is_empty() {
        say("tiller: The project already has every change of this thread.");
    }
    let undo = format!("{} race undo {thread}", client.program());
    say(&format!("tiller: The other threads are archived, and any can be kept instead. `{undo}` takes this back."));
    reasons.iter().for_each(|(path, why)| say(&one_line(&format!("tiller: {path} stays in the worktree. {why}"))));
    let has_conflicts = files.iter().any(|file| file.conflict && file.change != IncomingChange::LeftBehind);
    if has_conflicts {
        say("tiller: Where both sides changed the same lines, the file has both between conflict markers.");
    }
    Ok(if has_conflicts || !reasons.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
