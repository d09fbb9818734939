//! How a race stands, as a table or as JSON.

use serde_json::{Value, json};
use tiller_core::{CheckOutcome, CheckStatus, Contender, Outcome, Race, Result, ThreadSummary, Turn};

use crate::cli::client::Client;
use crate::cli::output::{one_line, print_json, print_table, say};

pub struct Results(Vec<Contender>);

impl Results {
    /// For these threads of one race.
    pub async fn read(client: &Client, threads: &[ThreadSummary]) -> Result<Self> {
        let Race { mut contenders, .. } = client.call("race_status", json!({ "raceId": race_of(threads) })).await?;
        contenders.retain(|it| threads.iter().any(|thread| thread.id == it.thread.id));
        Ok(Self(contenders))
    }

    pub fn kept(self) -> Option<String> {
        self.0.into_iter().find(|contender| contender.is_kept).map(|contender| contender.thread.id)
    }

    pub fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.0.iter().map(|contender| &contender.turn)
    }

    pub fn print(&self, json: bool) -> Result<()> {
        if let Some(CheckStatus { command: None, file, .. }) = self.0.first().map(|it| &it.check) {
            let untrusted = "The check was not run, since you have not trusted it. `tiller trust` shows and trusts it.";
            let why = file.problem.as_deref().or(file.check.as_ref().map(|_| untrusted));
            why.into_iter().for_each(|why| say(&format!("tiller: {}", one_line(why))));
        }
        if json {
            return print_json(&self.0.iter().map(object).collect::<Vec<_>>());
        }
        let head = ["THREAD", "MODEL", "STATE", "TIME", "COST", "CHANGES", "CHECK"].map(String::from);
        print_table(&[head].into_iter().chain(self.0.iter().map(row)).collect::<Vec<_>>())
    }
}

pub fn race_of(threads: &[ThreadSummary]) -> Option<String> {
    threads.iter().find_map(|thread| Some(thread.race.clone()?.id))
}

/// `None` if there is no verdict on the thread's last turn.
fn checked(Contender { thread, turn, check, .. }: &Contender) -> Option<bool> {
    let is_at_rest = thread.branch.is_some() && check.running_since.is_none() && matches!(turn, Turn::Idle { .. });
    let last = check.last.as_ref().filter(|last| is_at_rest && last.outcome != CheckOutcome::Stopped)?;
    Some(last.outcome == CheckOutcome::Passed)
}

fn object(contender: &Contender) -> Value {
    let Contender { thread, turn, check, worked_ms, closing, is_kept, .. } = contender;
    let (stop_reason, error) = match turn {
        Turn::Idle { outcome: Some(Outcome::Ended { stop_reason }) } => (Some(stop_reason), None),
        Turn::Idle { outcome: Some(Outcome::Failed { message, .. }) } => (None, Some(message)),
        _ => (None, None),
    };
    json!({
        "threadId": thread.id, "model": thread.model, "stopReason": stop_reason, "checked": checked(contender),
        "stale": check.stale,
        "error": error, "activity": thread.activity, "cwd": thread.cwd, "branch": thread.branch,
        "changed": thread.changed, "cost": thread.cost, "workedMs": worked_ms, "closing": closing, "kept": is_kept,
    })
}

fn row(contender: &Contender) -> [String; 7] {
    let Contender { thread, turn, check, worked_ms, .. } = contender;
    let is_counted = matches!(turn, Turn::Idle { .. }) && thread.branch.is_some();
    let cost: Vec<_> = thread.cost.iter().map(|cost| format!("{:.2} {}", cost.amount, cost.currency)).collect();
    let changes = thread.changed.filter(|size| size.files > 0).map(|size| {
        format!("{} file{} +{} −{}", size.files, if size.files == 1 { "" } else { "s" }, size.added, size.removed)
    });
    let check = match checked(contender) {
        Some(true) if check.stale.is_some() => "passed (stale)",
        Some(false) if check.stale.is_some() => "failed (stale)",
        Some(true) => "passed",
        Some(false) => "failed",
        None if check.running_since.is_some() => "running",
        None => "-",
    };
    [
        thread.id.clone(),
        thread.model.clone().unwrap_or_default(),
        state(contender).into(),
        if matches!(turn, Turn::Idle { .. }) { format!("{}s", (worked_ms + 500) / 1000) } else { "-".into() },
        if cost.is_empty() { "-".into() } else { cost.join(" + ") },
        if is_counted { changes.unwrap_or_else(|| "none".into()) } else { "-".into() },
        check.into(),
    ]
}

fn state(contender: &Contender) -> &str {
    match &contender.turn {
        _ if contender.question.is_some() => "waiting",
        Turn::Idle { .. } if contender.is_kept => "kept",
        _ if contender.thread.branch.is_none() => "no worktree",
        Turn::Idle { .. } if contender.thread.archived => "archived",
        Turn::Idle { outcome: None } if contender.has_begun => "interrupted",
        Turn::Idle { outcome: None } => "not begun",
        Turn::Idle { outcome: Some(Outcome::Failed { .. }) } => "failed",
        Turn::Idle { outcome: Some(Outcome::Ended { stop_reason }) } => match stop_reason.as_str() {
            "end_turn" => "finished",
            "cancelled" => "stopped",
            other => other,
        },
        _ => "working",
    }
}
