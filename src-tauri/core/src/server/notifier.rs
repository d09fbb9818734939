//! Desktop notifications while no window is open. A process of its own shows each, on its caller's desktop.

use std::ffi::OsStr;
use std::process::Stdio;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;

use crate::os::{installed_program, windowless};
use crate::service::Tiller;
use crate::thread::Notification;
use crate::{Error, Result};

/// The argument with which `tiller` shows a notification. The thread's id, a title and a body follow.
pub const NOTIFY: &str = "__notify";
const TIME_TO_CLICK: Duration = Duration::from_secs(10 * 60);

pub(super) async fn notify(tiller: Tiller, mut notifications: UnboundedReceiver<Notification>) {
    while let Some(notification) = notifications.recv().await {
        let tiller = tiller.clone();
        tokio::spawn(async move {
            if let Err(error) = show(&tiller, notification).await {
                tracing::info!(%error, "a notification was not shown");
            }
        });
    }
}

async fn show(tiller: &Tiller, Notification { thread_id, title, body, environment }: Notification) -> Result<()> {
    let has = |name: &&str| environment.contains_key(OsStr::new(name));
    let has_desktop =
        !cfg!(target_os = "linux") || ["DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY"].iter().any(has);
    if !has_desktop || !tiller.looks().preferences().await?.notifications {
        return Ok(());
    }
    let _hold = tiller.services().board.hold_in_use();
    let program = installed_program("tiller")?;
    let mut command = windowless(&program);
    command.args([NOTIFY, &thread_id, &title, &body]).env_clear().envs(&environment);
    // It ends when its stdin does.
    let mut shown = command.stdin(Stdio::piped()).spawn().map_err(|error| Error::io("start", &program, error))?;
    let _stdin = shown.stdin.take();
    tokio::time::timeout(TIME_TO_CLICK, shown.wait()).await.ok();
    Ok(())
}
