//! The checks that are running, one for each folder at most.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tiller_checkpoints::{CheckpointId, RecordOptions};
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use ts_rs::TS;

use crate::changes::checkpoints_of;
use crate::client::{Pty, TerminalOutput, script_terminal};
use crate::model::{ending, first_line, plain_output};
use crate::store::{Db, ThreadRow};
use crate::thread::{Confining, Services, Threads, sweep};
use crate::{Error, Home, Result, now};

const KEPT_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CheckResult {
    pub command: String,
    pub outcome: CheckOutcome,
    /// Null if a signal ended it.
    pub exit_status: Option<i64>,
    /// The end of what it printed, as plain text.
    pub output: String,
    pub began_at: i64,
    pub ended_at: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CheckOutcome {
    Passed,
    Failed,
    Stopped,
}

impl CheckResult {
    /// With no full stop.
    pub fn sentence(&self) -> String {
        let how = match (self.outcome, self.exit_status) {
            (CheckOutcome::Passed, _) => "passed".into(),
            (CheckOutcome::Stopped, _) => "was stopped".into(),
            (CheckOutcome::Failed, Some(status)) => format!("failed with exit status {status}"),
            (CheckOutcome::Failed, None) => "was ended by a signal".into(),
        };
        format!("The check “{}” {how}", first_line(&self.command, 200))
    }
}

/// A folder's last result, and the content that it belongs to.
#[derive(Serialize, Deserialize)]
pub(super) struct Checked {
    pub result: CheckResult,
    /// `None` if it could not be recorded.
    content: Option<CheckpointId>,
}

impl Checked {
    pub fn load(db: &Db, folder: &str) -> Result<Option<Self>> {
        db.preferences().get(&Self::name(folder))
    }

    fn name(folder: &str) -> String {
        format!("last check in {folder}")
    }

    /// Why the result no longer holds, if it does not. This blocks.
    pub fn why_stale(&self, home: &Home, folder: &str) -> Option<String> {
        let changes = self.content.and_then(|then| {
            let checkpoints = checkpoints_of(home, folder.as_ref()).ok()?;
            let now = checkpoints.record(RecordOptions { since: Some(then), ..RecordOptions::default() }).ok()?;
            checkpoints.compare(then, now.id).ok()
        });
        Some(match changes.as_deref() {
            Some([]) => return None,
            Some([only]) => format!("{} has changed since.", only.path),
            Some([first, rest @ ..]) => format!("{} and {} more have changed since.", first.path, rest.len()),
            None => "There is no record of the files that it ran on.".into(),
        })
    }
}

#[derive(Clone, Default)]
pub(in crate::service) struct CheckRuns(Arc<Mutex<HashMap<String, Arc<Run>>>>);

pub(super) struct Run {
    pub command: String,
    pub began_at: i64,
    pty: OnceLock<Pty>,
    is_stopped: AtomicBool,
    stage: watch::Sender<Stage>,
}

#[derive(Clone)]
enum Stage {
    Recording,
    Running,
    Over(Result<CheckResult>),
}

impl CheckRuns {
    pub(super) fn latest_in(&self, folder: &str) -> Option<Arc<Run>> {
        self.0.lock().get(folder).cloned()
    }

    pub(super) fn running_in(&self, folder: &str) -> Option<Arc<Run>> {
        self.latest_in(folder).filter(|run| !run.is_over())
    }

    /// One that is running there already is returned instead. It goes on whether or not the caller stays.
    pub(super) fn start(
        &self,
        services: Arc<Services>,
        threads: Threads,
        thread: ThreadRow,
        command: String,
    ) -> Arc<Run> {
        let folder = thread.cwd.clone();
        let mut runs = self.0.lock();
        if let Some(run) = runs.get(&folder).filter(|run| !run.is_over()) {
            return run.clone();
        }
        let stage = watch::Sender::new(Stage::Recording);
        let run = Arc::new(Run { command, began_at: now(), pty: OnceLock::new(), is_stopped: false.into(), stage });
        runs.insert(folder, run.clone());
        let hold = services.board.hold_at_work();
        let own = run.clone();
        tokio::spawn(async move {
            own.stage.send_replace(Stage::Over(own.carry_out(services, &threads, thread).await));
            drop(hold);
        });
        run
    }

    pub async fn stop_all(&self) {
        let runs: Vec<_> = self.0.lock().values().cloned().collect();
        futures::future::join_all(runs.iter().map(|run| run.stop())).await;
    }
}

impl Run {
    pub async fn result(&self) -> Result<CheckResult> {
        match self.stage.subscribe().wait_for(|stage| matches!(stage, Stage::Over(_))).await.as_deref() {
            Ok(Stage::Over(result)) => result.clone(),
            _ => Err(Error::Failed("The check was cut short.".into())),
        }
    }

    /// It has ended only once its result is stored.
    pub async fn read(&self, from: u64) -> Result<TerminalOutput> {
        self.stage.subscribe().wait_for(|stage| !matches!(stage, Stage::Recording)).await.ok();
        let output = match self.pty.get() {
            Some(pty) => pty.read(from).await,
            None => TerminalOutput { text: String::new(), next: from, ended: true },
        };
        if output.ended {
            self.result().await?;
        }
        Ok(output)
    }

    pub async fn stop(&self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        self.pty.get().into_iter().for_each(Pty::kill);
        // How it ended is for whoever started it to hear.
        self.result().await.ok();
    }

    fn is_over(&self) -> bool {
        matches!(*self.stage.borrow(), Stage::Over(_))
    }

    async fn carry_out(&self, services: Arc<Services>, threads: &Threads, thread: ThreadRow) -> Result<CheckResult> {
        let mut surroundings = Confining::of(&services, &thread).for_project_command().await?;
        let known = surroundings.sandbox.as_ref().map(|plan| plan.protected().clone());
        let folder = thread.cwd.clone();
        // In a terminal, test runners would otherwise watch for changes and never end.
        surroundings.environment.entry("CI".into()).or_insert_with(|| "true".into());
        let name = Checked::name(&folder);
        let command = self.command.clone();
        let cwd = folder.clone();
        services.store.write(move |db| db.review().note_recorded(&cwd)).await?;
        let own = services.clone();
        let start = move || {
            let recorded =
                checkpoints_of(&own.home, folder.as_ref()).and_then(|it| it.record(RecordOptions::default()));
            let content =
                recorded.inspect_err(|error| tracing::warn!(%error, "a check's files were not recorded")).ok();
            let pty = script_terminal(&own.executable, &command, surroundings, folder.as_ref())?;
            Ok::<_, Error>((content.map(|recorded| recorded.id), pty))
        };
        let (content, pty) = spawn_blocking(start).await??;
        let pty = self.pty.get_or_init(|| pty);
        self.stage.send_replace(Stage::Running);
        if self.is_stopped.load(Ordering::SeqCst) {
            pty.kill();
        }
        let exit_status = pty.ended().await.and_then(|exit| exit.code);
        for notice in if let Some(known) = known { sweep(thread.workplace(), known).await } else { Vec::new() } {
            threads.add_notice(&thread.id, notice).await?;
        }
        let outcome = match exit_status {
            _ if self.is_stopped.load(Ordering::SeqCst) => CheckOutcome::Stopped,
            Some(0) => CheckOutcome::Passed,
            _ => CheckOutcome::Failed,
        };
        let output = ending(&plain_output(pty.printed().borrow().tail.since(0)), KEPT_BYTES);
        let result = CheckResult {
            command: self.command.clone(),
            outcome,
            exit_status,
            output,
            began_at: self.began_at,
            ended_at: now(),
        };
        let checked = Checked { result, content };
        services.store.write(move |db| db.preferences().set(&name, &checked).map(|()| checked.result)).await
    }
}
