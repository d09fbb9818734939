//! `shell`: a command in the client's terminal.

use std::path::Path;
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    CreateTerminalRequest, KillTerminalRequest, ReleaseTerminalRequest, Terminal, TerminalId, TerminalOutputRequest,
    ToolCallContent, WaitForTerminalExitRequest,
};
use serde::Deserialize;
use tokio::sync::oneshot;

use super::card::Card;
use super::failure::{Failure, OUTPUT_BYTES};
use crate::client::Client;

const DEFAULT_TIMEOUT_SECONDS: u64 = 600;

#[derive(Deserialize)]
pub(super) struct Command {
    command: String,
    timeout_seconds: Option<u64>,
}

/// Kills and releases its terminal when dropped, which is how a cancelled turn stops the command.
struct Running {
    client: Client,
    terminal: TerminalId,
    has_exited: bool,
}

pub(super) async fn run(command: Command, client: &Client, folder: &Path, card: &mut Card) -> Result<String, Failure> {
    if command.command.trim().is_empty() {
        return Err(Failure::Malformed("The command is empty.".into()));
    }
    card.ask_permission().await?;
    let mut running = start(command.command, client, folder).await?;
    card.start();
    card.show(ToolCallContent::Terminal(Terminal::new(running.terminal.clone())));

    let Client { connection, session, .. } = client;
    let seconds = command.timeout_seconds.filter(|seconds| *seconds > 0).unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    let exit = connection.send_request(WaitForTerminalExitRequest::new(session.clone(), running.terminal.clone()));
    let problem = match tokio::time::timeout(Duration::from_secs(seconds), exit.block_task()).await {
        Ok(exit) => match exit.map(|exit| (exit.exit_status.exit_code, exit.exit_status.signal))? {
            (Some(0), _) => None,
            (Some(code), _) => Some(format!("Exit code {code}.")),
            (None, signal) => Some(format!("Stopped by {}.", signal.as_deref().unwrap_or("a signal"))),
        },
        Err(_) => {
            let kill = KillTerminalRequest::new(session.clone(), running.terminal.clone());
            connection.send_request(kill).block_task().await?;
            Some(format!("Stopped after {seconds} s, because it had not finished."))
        }
    };
    running.has_exited = true;

    let output = TerminalOutputRequest::new(session.clone(), running.terminal.clone());
    let output = connection.send_request(output).block_task().await?;
    let start = output.output.ceil_char_boundary(output.output.len().saturating_sub(OUTPUT_BYTES));
    let cut = if output.truncated || start > 0 { "[Only the end of the output is shown.]\n" } else { "" };
    let text = format!("{cut}{}", output.output[start..].trim_end());
    match problem {
        Some(problem) => Err(Failure::Exited(format!("{text}\n[{problem}]"))),
        None if text.is_empty() => Ok("[Exit code 0, no output.]".into()),
        None => Ok(text),
    }
}

async fn start(command: String, client: &Client, folder: &Path) -> Result<Running, Failure> {
    let request = CreateTerminalRequest::new(client.session.clone(), command)
        .cwd(folder.to_owned())
        .output_byte_limit(OUTPUT_BYTES as u64);
    let (sender, receiver) = oneshot::channel();
    let owner = client.clone();
    // A callback outlives a cancelled turn, so a terminal that is created too late is still dropped.
    client.connection.prepare_request(request).on_receiving_result(async move |created| {
        let running =
            created.map(|created| Running { client: owner, terminal: created.terminal_id, has_exited: false });
        drop(sender.send(running));
        Ok(())
    })?;
    Ok(receiver.await.map_err(|_| Failure::Interrupted)??)
}

impl Drop for Running {
    fn drop(&mut self) {
        let Client { connection, session, .. } = &self.client;
        if !self.has_exited {
            connection.send_request(KillTerminalRequest::new(session.clone(), self.terminal.clone())).detach();
        }
        connection.send_request(ReleaseTerminalRequest::new(session.clone(), self.terminal.clone())).detach();
    }
}
