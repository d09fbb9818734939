//! A project's setup command: trusting it, and running it in a worktree.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use ts_rs::TS;

use crate::client::{Setup, TerminalOutput};
use crate::config::{PROJECT_FILE, ProjectFile};
use crate::model::{Notice, NoticeLevel, TerminalExit, first_line, plain_output};
use crate::store::ThreadRow;
use crate::thread::{Confining, Services, Threads, sweep};
use crate::{Error, Result, project_path};

/// This much of the end of the output stays in the thread.
const KEPT_BYTES: u64 = 32 << 10;

#[derive(Debug, Clone, Serialize, TS)]
pub struct SetupStatus {
    pub file: ProjectFile,
    /// The command that is running now.
    pub running: Option<String>,
}

#[derive(Clone)]
pub struct WorktreeSetup {
    services: Arc<Services>,
    threads: Threads,
}

impl WorktreeSetup {
    pub(super) fn new(services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads }
    }

    pub async fn project_file(&self, project: String) -> Result<ProjectFile> {
        Ok(self.file_of(&project_path(&project)?))
    }

    fn file_of(&self, project: &str) -> ProjectFile {
        ProjectFile::load(&self.services.home, project.as_ref())
    }

    pub async fn project_trust(&self, project: String, digest: String) -> Result<()> {
        ProjectFile::trust(&self.services.home, project_path(&project)?.as_ref(), digest).await
    }

    pub(crate) async fn setup_status(&self, thread_id: String) -> Result<SetupStatus> {
        let thread = self.threads.row(&thread_id).await?;
        let running = self.services.setups.running_in(thread.cwd.as_ref()).map(|setup| setup.line.clone());
        Ok(SetupStatus { file: self.file_of(&thread.project), running })
    }

    pub(crate) async fn setup_run(&self, thread_id: String) -> Result<()> {
        let thread = self.threads.row(&thread_id).await?;
        if thread.branch.is_none() {
            return Err(Error::Usage("This thread has no worktree.".into()));
        }
        let line = self.trusted_line(&thread.project).map_err(Error::Usage)?;
        let line = line.ok_or_else(|| Error::Usage(format!("The project names no \"setup\" in {PROJECT_FILE}.")))?;
        self.threads.check_folder_at_rest(&thread_id).await?;
        self.start(thread, line).await
    }

    pub(super) async fn run_if_trusted(&self, thread_id: &str) -> Result<()> {
        let thread = self.threads.row(thread_id).await?;
        match self.trusted_line(&thread.project) {
            Ok(Some(line)) => self.start(thread, line).await,
            // The client learns why from `setup_status`.
            Ok(None) | Err(_) => Ok(()),
        }
    }

    pub(crate) async fn setup_read(&self, thread_id: String, from: u64) -> Result<TerminalOutput> {
        match self.services.setups.latest_in(self.threads.row(&thread_id).await?.cwd.as_ref()) {
            Some(setup) => Ok(read(&setup, from).await),
            None => Ok(TerminalOutput { text: String::new(), next: from, ended: true }),
        }
    }

    pub(crate) async fn setup_stop(&self, thread_id: String) -> Result<()> {
        self.services.setups.end_in(self.threads.row(&thread_id).await?.cwd.as_ref()).await;
        Ok(())
    }

    pub async fn setup_narrate(&self, thread_id: String, from: Option<u64>) -> Result<TerminalOutput> {
        let thread = self.threads.row(&thread_id).await?;
        let Some(setup) = self.services.setups.latest_in(thread.cwd.as_ref()) else {
            let text = self.trusted_line(&thread.project).err().map(|why| format!("tiller: {why}")).unwrap_or_default();
            return Ok(TerminalOutput { text, next: 0, ended: true });
        };
        let Some(mut next) = from else {
            return Ok(TerminalOutput {
                text: format!("tiller: Setting up the worktree: {}", setup.line),
                next: 0,
                ended: false,
            });
        };
        let mut unsaid = String::new();
        loop {
            let output = read(&setup, next).await;
            next = output.next;
            unsaid += &output.text;
            if output.ended {
                let report = setup.reported().await.map(|notice| format!("tiller: {}", notice.text));
                return Ok(TerminalOutput { text: plain_output(&unsaid) + &report.unwrap_or_default(), ..output });
            }
            if let Some((lines, rest)) = unsaid.rsplit_once('\n') {
                return Ok(TerminalOutput { text: plain_output(lines), next: next - rest.len() as u64, ended: false });
            }
        }
    }

    /// The error says why the project's command cannot run.
    fn trusted_line(&self, project: &str) -> Result<Option<String>, String> {
        match self.file_of(project) {
            ProjectFile { problem: Some(problem), .. } => Err(format!("The setup was not run. {problem}")),
            ProjectFile { setup: Some(_), trusted: false, .. } => Err(format!(
                "The setup was not run, because you have not trusted {PROJECT_FILE} as it is now. \
                 `tiller trust {project}` shows and trusts it."
            )),
            ProjectFile { setup, .. } => Ok(setup),
        }
    }

    async fn start(&self, thread: ThreadRow, line: String) -> Result<()> {
        let surroundings = Confining::of(&self.services, &thread).for_project_command().await?;
        let known = surroundings.sandbox.as_ref().map(|plan| plan.protected().clone());
        let (workplace, ThreadRow { id, cwd, .. }) = (thread.workplace(), thread);
        let services = self.services.clone();
        let start = move || {
            services.setups.start(&services.executable, services.caller.id, line, surroundings, Path::new(&cwd))
        };
        let setup = tokio::task::spawn_blocking(start).await??;
        let threads = self.threads.clone();
        let hold = self.services.board.hold_at_work();
        tokio::spawn(async move {
            let _hold = hold;
            let notice = report(&setup, setup.pty.ended().await);
            let swept = if let Some(known) = known { sweep(workplace, known).await } else { Vec::new() };
            for notice in [notice.clone()].into_iter().chain(swept) {
                if let Err(error) = threads.add_notice(&id, notice).await {
                    tracing::warn!(%error, "a thread was not told how its setup ended");
                }
            }
            setup.note_reported(notice);
        });
        Ok(())
    }
}

/// Waits until there is something after `from`, or the setup is over.
async fn read(setup: &Setup, from: u64) -> TerminalOutput {
    let output = TerminalOutput::after(setup.pty.printed().clone(), from).await;
    if output.ended {
        setup.reported().await;
    }
    output
}

fn report(setup: &Setup, exit: Option<TerminalExit>) -> Notice {
    let line = first_line(&setup.line, 200);
    let notice = match exit.and_then(|exit| exit.code).filter(|_| !setup.was_stopped()) {
        Some(0) => Notice::new(NoticeLevel::Info, format!("The worktree is set up: {line}")),
        Some(code) => Notice::new(NoticeLevel::Error, format!("The setup failed with exit status {code}: {line}")),
        None => Notice::new(NoticeLevel::Warning, format!("The setup was stopped before it finished: {line}")),
    };
    let printed = setup.pty.printed().borrow();
    notice.with_detail(plain_output(printed.tail.since(printed.tail.end().saturating_sub(KEPT_BYTES))))
}
