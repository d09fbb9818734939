//! The commands about the service itself.

use std::io::Write;
use std::process::ExitCode;

use serde_json::json;
use tiller_core::{END_OF_CALLS, Error, Host, Pipe, Place, Result, Role, ServiceStatus};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt};

use super::output::{print, print_json, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Ask about the service that runs threads and agents, or stop it
    Service {
        #[command(subcommand)]
        action: Action,
    },
    /// Offer the window's commands and events to a program
    Api {
        /// As JSON lines on stdin and stdout
        #[arg(long, required = true)]
        stdio: bool,
    },
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Say whether it runs. Asking starts nothing
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Interrupt every turn, and return when the service is gone
    Stop,
}

impl Command {
    pub async fn execute(self, place: Place) -> Result<ExitCode> {
        match (self, &place) {
            (Self::Api { .. }, _) => api(place.pipe(Role::Program).await?).await?,
            (Self::Service { action }, Place::Host(host)) => return on_host(action, host).await,
            (Self::Service { action: Action::Status { json } }, _) => status(&place, json).await?,
            (Self::Service { action: Action::Stop }, Place::Here(home)) => {
                say(if tiller_core::stop_service(home).await? {
                    "The service has stopped."
                } else {
                    "No service was running."
                });
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A link would start the service there.
async fn on_host(action: Action, host: &Host) -> Result<ExitCode> {
    let mut ssh = host.tiller(match action {
        Action::Status { json: true } => &["service", "status", "--json"],
        Action::Status { json: false } => &["service", "status"],
        Action::Stop => &["service", "stop"],
    });
    let status = ssh.status().await.map_err(|error| Error::Failed(format!("ssh could not be started: {error}.")))?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn status(place: &Place, json: bool) -> Result<()> {
    let status = match place.link_if_running(Role::Onlooker).await? {
        Some(link) => match link.call::<ServiceStatus>("service_status", json!({})).await {
            Err(Error::Disconnected(_)) => None,
            status => Some(status?),
        },
        None => None,
    };
    match (status, json) {
        (Some(it), true) => print_json(&json!({ "running": true, "pid": it.pid, "version": it.version })),
        (Some(it), false) => print(&format!("Tiller {} is running as process {}.\n", it.version, it.pid)),
        (None, true) => print_json(&json!({ "running": false })),
        (None, false) => print("The service is not running.\n"),
    }
}

async fn api(Pipe { mut from_service, mut to_service, welcome, carrier: _carrier }: Pipe) -> Result<()> {
    welcome.notices.iter().for_each(|notice| say(&format!("tiller: {notice}")));
    let (note_end, has_ended) = std::sync::mpsc::channel();
    tokio::spawn(async move {
        if tokio::io::copy(&mut tokio::io::stdin(), &mut to_service).await.is_ok() {
            note_end.send(()).ok();
        }
        if cfg!(windows) {
            to_service.write_all(format!("\n{END_OF_CALLS}\n").as_bytes()).await?;
        }
        to_service.shutdown().await
    });
    let mut line = Vec::new();
    // A line that the service's death has cut short is left out.
    while from_service.read_until(b'\n', &mut line).await.is_ok() && line.ends_with(b"\n") {
        if std::io::stdout().write_all(&line).is_err() {
            return Ok(());
        }
        line.clear();
    }
    has_ended
        .try_recv()
        .map_err(|_| Error::Failed("Tiller's service has ended. Run this command again to go on.".into()))
}
