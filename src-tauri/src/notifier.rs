//! Shows one notification for the service, and opens the window on its thread if it is clicked.

use std::error::Error;
use std::process::{Command, ExitCode, Stdio};

use serde_json::json;
use tiller_core::{Home, NOTIFY, Place, Role};

/// `None` unless this process was started for that.
pub fn run() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|job| job == NOTIFY)?;
    let [thread_id, title, body] = std::env::args().skip(2).collect::<Vec<_>>().try_into().ok()?;
    // The service closes stdin when it has waited long enough, or dies.
    std::thread::spawn(|| {
        std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).ok();
        std::process::exit(0);
    });
    Some(match notify(&thread_id, &title, &body) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    })
}

fn notify(thread_id: &str, title: &str, body: &str) -> Result<(), Box<dyn Error>> {
    if !crate::notification::show(title, body)? {
        return Ok(());
    }
    tokio::runtime::Runtime::new()?.block_on(async {
        let link = Place::Here(Home::locate()?).link(Role::Onlooker).await?;
        link.call::<()>("window_summon", json!({ "threadId": thread_id })).await
    })?;
    // If a window is open by now, this brings it forward.
    Ok(Command::new(std::env::current_exe()?).stdin(Stdio::null()).spawn().map(drop)?)
}
