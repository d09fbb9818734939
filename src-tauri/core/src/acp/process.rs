//! An agent as a child process.

use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr};

use super::frames::{MAX_FRAME_BYTES, read_frame};
use super::link::Transport;
use super::log::AgentLog;
use crate::agents::{Launch, Program};
use crate::os::{TIME_TO_EXIT, for_supervisor, supervised};

pub(super) fn spawn(
    executable: &Path,
    launch: &Launch,
    program: &Program,
    cwd: &Path,
    log: &Arc<AgentLog>,
) -> io::Result<Transport> {
    let mut environment = launch.asking_environment().map_err(io::Error::other)?;
    environment.insert("PWD".into(), cwd.into());
    let mut child = supervised(executable, &program.path)
        .args(&program.args)
        .current_dir(cwd)
        .env_clear()
        .envs(for_supervisor(environment, program.sandbox.as_deref())?)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(cfg!(windows))
        .spawn()?;
    let stdin = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let stderr = child.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let drained = tokio::spawn(drain(stderr, log.clone()));
    let process = child.id();
    let exit = tree_exit(child);
    let outgoing = futures::sink::unfold(stdin, async |mut stdin, mut line: String| {
        line.push('\n');
        stdin.write_all(line.as_bytes()).await.map(|()| stdin)
    });
    let reading = (BufReader::with_capacity(64 << 10, stdout), None);
    let incoming = futures::stream::unfold(reading, async |(mut stdout, mut last)| {
        read_frame(&mut stdout, MAX_FRAME_BYTES, &mut last).await.transpose().map(|frame| (frame, (stdout, last)))
    });
    let ended = async move {
        let status = exit.await;
        // The end of its stderr may still be in the pipe.
        tokio::time::timeout(Duration::from_millis(500), drained).await.ok();
        status.map_or_else(|error| format!("was lost: {error}"), describe)
    };
    Ok(Transport { outgoing: Box::pin(outgoing), incoming: incoming.boxed(), ended: ended.boxed(), process })
}

/// An unread stderr would stall the agent once the pipe is full.
async fn drain(mut stderr: ChildStderr, log: Arc<AgentLog>) {
    let mut buffer = vec![0; 16 << 10];
    while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
        log.stderr(&buffer[..length]);
    }
}

/// Awaited once stdin is closed. The supervisor exits after the last descendant.
async fn tree_exit(mut child: Child) -> io::Result<ExitStatus> {
    // On Windows it cannot tell that stdin is closed.
    if cfg!(windows) && tokio::time::timeout(TIME_TO_EXIT, child.wait()).await.is_err() {
        child.start_kill()?;
    }
    child.wait().await
}

fn describe(status: ExitStatus) -> String {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        let name = signal_hook::low_level::signal_name(signal).unwrap_or("unknown");
        return format!("was ended by signal {signal} ({name})");
    }
    format!("exited with status {}", status.code().unwrap_or(-1))
}
