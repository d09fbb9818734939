//! Which command a project's check is, running it, and what its last result is still worth.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use ts_rs::TS;

use super::run::{CheckOutcome, CheckResult, CheckRuns, Checked, Run};
use crate::client::TerminalOutput;
use crate::config::{PROJECT_FILE, ProjectFile, suggested_check};
use crate::model::{Bookmark, plain_output};
use crate::service::quoting::quoting;
use crate::store::ThreadRow;
use crate::thread::{Services, Threads};
use crate::{Error, Result};

const MAX_ROUNDS: u32 = 10;

/// The user's, for one project.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct CheckSettings {
    /// It goes before the project's own.
    pub command: Option<String>,
    /// It runs after each turn that changes files.
    pub after_turns: bool,
    /// How often in a row a failure after a turn goes back to the agent by itself, up to 10.
    pub rounds: u32,
}

#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CheckStatus {
    /// What would run. Null if none is set or trusted.
    pub command: Option<String>,
    pub settings: CheckSettings,
    pub file: ProjectFile,
    pub suggestion: Option<String>,
    /// Set while it runs.
    pub running_since: Option<i64>,
    pub last: Option<CheckResult>,
    /// Why `last` does not speak for the files as they are now.
    pub stale: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct CheckNarration {
    /// Whole lines of plain text.
    pub text: String,
    pub next: u64,
    /// Set once it has ended.
    pub result: Option<CheckResult>,
}

#[derive(Clone)]
pub(crate) struct Checks {
    services: Arc<Services>,
    threads: Threads,
    runs: CheckRuns,
}

impl Checks {
    pub(in crate::service) fn new(services: Arc<Services>, threads: Threads, runs: CheckRuns) -> Self {
        Self { services, threads, runs }
    }

    pub async fn check_status(&self, thread_id: String) -> Result<CheckStatus> {
        let ThreadRow { cwd, project, .. } = self.threads.row(&thread_id).await?;
        let settings = self.settings(&project).await?;
        let running_since = self.runs.running_in(&cwd).map(|run| run.began_at);
        let folder = cwd.clone();
        let checked = self.services.store.read(move |db| Checked::load(db, &folder)).await?;
        let home = self.services.home.clone();
        let status = move || {
            let file = ProjectFile::load(&home, project.as_ref());
            let command = command_of(&settings, &file, &project).ok();
            let stale = checked.as_ref().filter(|_| running_since.is_none()).and_then(|checked| {
                let is_other = command.as_ref() != Some(&checked.result.command);
                is_other.then(|| "The command has changed since.".into()).or_else(|| checked.why_stale(&home, &cwd))
            });
            let last = checked.map(|checked| checked.result);
            CheckStatus {
                suggestion: suggested_check(cwd.as_ref()),
                command,
                settings,
                file,
                running_since,
                last,
                stale,
            }
        };
        Ok(spawn_blocking(status).await?)
    }

    pub async fn check_configure(&self, thread_id: String, mut settings: CheckSettings) -> Result<()> {
        if settings.rounds > MAX_ROUNDS {
            return Err(Error::Usage(format!("The agent can be sent back {MAX_ROUNDS} times at most.")));
        }
        settings.command = settings.command.map(|line| line.trim().to_owned()).filter(|line| !line.is_empty());
        let name = settings_name(&self.threads.row(&thread_id).await?.project);
        self.services.store.write(move |db| db.preferences().set(&name, &settings)).await
    }

    pub async fn check_run(&self, thread_id: String) -> Result<String> {
        Ok(self.start(self.threads.row(&thread_id).await?).await?.command.clone())
    }

    pub async fn check_read(&self, thread_id: String, from: u64) -> Result<TerminalOutput> {
        self.latest(&thread_id).await?.read(from).await
    }

    pub async fn check_narrate(&self, thread_id: String, from: u64) -> Result<CheckNarration> {
        let run = self.latest(&thread_id).await?;
        let mut unsaid = String::new();
        let mut next = from;
        loop {
            let output = run.read(next).await?;
            next = output.next;
            unsaid += &output.text;
            if output.ended {
                return Ok(CheckNarration { text: plain_output(&unsaid), next, result: Some(run.result().await?) });
            }
            if let Some(end) = output.text.rfind('\n').map(|at| output.text.len() - at - 1) {
                return Ok(CheckNarration {
                    text: plain_output(&unsaid[..unsaid.len() - end]),
                    next: next - end as u64,
                    result: None,
                });
            }
        }
    }

    pub async fn check_stop(&self, thread_id: String) -> Result<()> {
        if let Some(run) = self.runs.running_in(&self.threads.row(&thread_id).await?.cwd) {
            run.stop().await;
        }
        Ok(())
    }

    pub async fn check_send(&self, thread_id: String) -> Result<()> {
        let thread = self.threads.row(&thread_id).await?;
        let cwd = thread.cwd.clone();
        let last = self.services.store.read(move |db| Checked::load(db, &cwd)).await?.map(|checked| checked.result);
        let failure = last.filter(|last| last.outcome == CheckOutcome::Failed);
        let failure = failure.ok_or_else(|| Error::Usage("The last check did not fail.".into()))?;
        self.send(thread, failure, "").await.map(drop)
    }

    /// The verdict on the files as they are, for which it runs if need be. `None` if there is no check to run.
    pub(in crate::service) async fn verdict(&self, thread: ThreadRow) -> Result<Option<CheckResult>> {
        match self.check_status(thread.id.clone()).await? {
            CheckStatus { command: None, .. } => Ok(None),
            CheckStatus { running_since: None, stale: None, last: Some(last), .. }
                if last.outcome != CheckOutcome::Stopped =>
            {
                Ok(Some(last))
            }
            _ => self.restart(thread).await?.result().await.map(Some),
        }
    }

    pub(super) async fn send(&self, thread: ThreadRow, failure: CheckResult, remark: &str) -> Result<Bookmark> {
        let request = format!("{}. Find the cause and fix it.{remark}", failure.sentence());
        self.threads.tell(&thread.id, quoting(request, failure.output, thread.cwd).await?).await
    }

    async fn start(&self, thread: ThreadRow) -> Result<Arc<Run>> {
        let ThreadRow { cwd, project, .. } = &thread;
        let file = ProjectFile::load(&self.services.home, project.as_ref());
        let command = command_of(&self.settings(project).await?, &file, project)?;
        if let Some(setup) = self.services.setups.running_in(cwd.as_ref()) {
            setup.reported().await;
        }
        Ok(self.runs.start(self.services.clone(), self.threads.clone(), thread, command))
    }

    /// One that began earlier does not speak for the files as they are now.
    pub(super) async fn restart(&self, thread: ThreadRow) -> Result<Arc<Run>> {
        self.check_stop(thread.id.clone()).await?;
        self.start(thread).await
    }

    async fn latest(&self, thread_id: &str) -> Result<Arc<Run>> {
        let run = self.runs.latest_in(&self.threads.row(thread_id).await?.cwd);
        run.ok_or_else(|| Error::Usage("No check is running.".into()))
    }

    pub(super) async fn settings(&self, project: &str) -> Result<CheckSettings> {
        let name = settings_name(project);
        self.services.store.read(move |db| db.preferences().get(&name)).await
    }
}

fn settings_name(project: &str) -> String {
    format!("check of {project}")
}

fn command_of(settings: &CheckSettings, file: &ProjectFile, project: &str) -> Result<String> {
    let why = match (&settings.command, file) {
        (Some(command), _) | (None, ProjectFile { check: Some(command), trusted: true, .. }) => {
            return Ok(command.clone());
        }
        (None, ProjectFile { problem: Some(problem), .. }) => problem.clone(),
        (None, ProjectFile { check: Some(_), .. }) => {
            format!("You have not trusted {PROJECT_FILE} as it is now. `tiller trust {project}` shows and trusts it.")
        }
        (None, _) => format!("The project has none. Name a \"check\" in {PROJECT_FILE}, or set one in the window."),
    };
    Err(Error::Usage(format!("The check was not run. {why}")))
}
