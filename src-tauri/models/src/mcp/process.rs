//! A stdio server's process and all that it starts.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use agent_client_protocol::v1::schema::McpServerStdio;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

/// How long a server has to leave by itself once its input is closed.
const GRACE: Duration = Duration::from_secs(1);
/// More than is shown, so that a secret in it is whole and can be hidden.
const TAIL_BYTES: usize = 16 << 10;
#[cfg(unix)]
const SIGTERM: i32 = 15;

pub(super) struct Process {
    tree: Tree,
    last_words: AbortOnDropHandle<io::Result<String>>,
}

/// Kills on drop, for when the runtime ends before `Process::stop` has run.
struct Tree {
    child: Box<dyn ChildWrapper>,
    is_killed: bool,
}

impl Process {
    pub fn spawn(
        server: &McpServerStdio,
        folder: &Path,
        environment: &BTreeMap<OsString, OsString>,
    ) -> io::Result<(Self, (ChildStdout, ChildStdin))> {
        let own = server.env.iter().map(|variable| (variable.name.clone().into(), variable.value.clone().into()));
        let environment: Vec<(OsString, OsString)> = environment.clone().into_iter().chain(own).collect();
        let path = environment.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, value)| value);
        // Looked up here, since Windows would not find `npx.cmd` by itself.
        let program = which::which_in(&server.command, path, folder).map_err(|_| {
            io::Error::other(if folder.join(&server.command).is_file() {
                "it is not executable"
            } else {
                "it was not found"
            })
        })?;
        let mut command = Command::new(program);
        command.args(&server.args).current_dir(folder).env_clear().envs(environment);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        {
            use process_wrap::tokio::{CreationFlags, JobObject, KillOnDrop};
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            command.wrap(CreationFlags(CREATE_NO_WINDOW)).wrap(KillOnDrop).wrap(JobObject);
        }
        let mut tree = Tree { child: command.spawn()?, is_killed: false };
        let pipes = (tree.child.stdout().take(), tree.child.stdin().take(), tree.child.stderr().take());
        let (Some(stdout), Some(stdin), Some(stderr)) = pipes else { return Err(io::ErrorKind::BrokenPipe.into()) };
        Ok((Self { tree, last_words: AbortOnDropHandle::new(tokio::spawn(tail(stderr))) }, (stdout, stdin)))
    }

    /// Gives the end of what the process wrote to stderr, which usually says why it failed.
    pub async fn stop(process: Option<Self>) -> Option<String> {
        let Self { mut tree, last_words } = process?;
        if timeout(GRACE, tree.child.wait()).await.is_err() {
            tree.terminate().await;
        }
        // Even if it left, what it started may not have.
        tree.kill();
        if !matches!(timeout(GRACE, tree.child.wait()).await, Ok(Ok(_))) {
            tracing::warn!("an MCP server could not be stopped");
        }
        let Ok(Ok(Ok(last_words))) = timeout(GRACE, last_words).await else { return None };
        (!last_words.trim().is_empty()).then_some(last_words)
    }
}

impl Tree {
    /// Gives the server the chance to tidy up. Windows has no signal for that.
    async fn terminate(&mut self) {
        #[cfg(unix)]
        if self.child.signal(SIGTERM).is_ok() && timeout(GRACE, self.child.wait()).await.is_err() {
            tracing::debug!("an MCP server ignored SIGTERM");
        }
    }

    fn kill(&mut self) {
        if !std::mem::replace(&mut self.is_killed, true)
            && let Err(error) = self.child.start_kill()
        {
            tracing::debug!(%error, "nothing was left of an MCP server to kill");
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.kill();
    }
}

async fn tail(mut stderr: ChildStderr) -> io::Result<String> {
    let mut tail = Vec::new();
    let mut chunk = [0; 4096];
    while let length @ 1.. = stderr.read(&mut chunk).await? {
        tail.extend_from_slice(&chunk[..length]);
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
    }
    Ok(String::from_utf8_lossy(&tail).into())
}
