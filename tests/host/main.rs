//! The core's commands and events as JSON lines on stdio, so that tests can do all that the window does.
//!
//! In: `{"id", "command", "args"}`. Out: `{"id", "result"}`, `{"id", "error"}` and `{"event", "payload"}`.
//! The end of stdin is a clean quit. `--idle-ms N` sets how long an unused session stays open.
//! `--watch` follows other processes, as the window does.

use std::process::ExitCode;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tiller_core::{Home, Options, Tiller};
use tokio::io::{AsyncBufReadExt, BufReader};

#[derive(Deserialize)]
struct Call {
    id: Value,
    command: String,
    args: Option<Value>,
}

fn main() -> ExitCode {
    tiller_core::run_helper().unwrap_or_else(|| match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    })
}

#[tokio::main]
async fn serve() -> Result<(), Box<dyn std::error::Error>> {
    let home = Home::locate()?;
    if let Err(error) = tiller_core::start_logging(&home) {
        eprintln!("{error}");
    }
    let mut options =
        Options::new(home, |update| println!("{}", json!({ "event": "agent-update", "payload": update })));
    if let Some(idle) = std::env::args().skip_while(|arg| arg != "--idle-ms").nth(1) {
        options.idle = Duration::from_millis(idle.parse()?);
    }
    let tiller = Tiller::open(options)?;
    if std::env::args().any(|arg| arg == "--watch") {
        tiller.bulletins().watch(|bulletin| println!("{}", json!({ "event": "news", "payload": bulletin }))).await?;
    }
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        let Call { id, command, args } = serde_json::from_str(&line)?;
        let tiller = tiller.clone();
        tokio::spawn(async move {
            match tiller_core::call(&tiller, &command, args.unwrap_or_else(|| json!({}))).await {
                Ok(result) => println!("{}", json!({ "id": id, "result": result })),
                Err(error) => println!("{}", json!({ "id": id, "error": error })),
            }
        });
    }
    tiller.quit().await;
    Ok(())
}
