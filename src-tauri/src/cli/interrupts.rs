//! Ctrl-C, which must work even while printing waits for a reader that has stopped.

use std::time::Duration;

use tiller_core::{Error, Result};
use tokio::sync::mpsc;

use super::output::write_under_way;

pub const CANCELLED_STATUS: u8 = 130;
const STALLED_AFTER: Duration = Duration::from_secs(1);

/// `cancel` runs at the first one, away from the thread that prints.
pub fn listen(cancel: impl Future<Output = ()> + Send + 'static) -> Result<mpsc::UnboundedReceiver<()>> {
    #[cfg(unix)]
    let signals = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt());
    #[cfg(windows)]
    let signals = tokio::signal::windows::ctrl_c();
    let mut signals = signals.map_err(|error| Error::Failed(format!("Tiller cannot listen for Ctrl-C: {error}.")))?;
    let (pass_on, interrupts) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let mut cancel = Some(cancel);
        while signals.recv().await.is_some() {
            // The turn may be over, and only its last lines be left to print.
            pass_on.send(()).ok();
            if let Some(cancel) = cancel.take() {
                tokio::spawn(cancel);
                tokio::spawn(exit_if_stalled());
            }
        }
    });
    Ok(interrupts)
}

async fn exit_if_stalled() {
    loop {
        let before = write_under_way();
        tokio::time::sleep(STALLED_AFTER).await;
        if before.is_some() && before == write_under_way() {
            std::process::exit(CANCELLED_STATUS.into());
        }
    }
}
