//! The service's process: it takes its home's seat, lets clients in, and ends when it is unused.

mod descent;
mod notifier;
mod reception;
mod seat;
mod session;
mod web;

use std::pin::pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
pub use notifier::NOTIFY;
use tokio::sync::mpsc::unbounded_channel;
pub use web::{WebFile, WebFiles};

use self::reception::Reception;
use self::seat::Seat;
use self::session::Sessions;
use crate::agents::inherited_environment;
use crate::os::{Environment, socket};
use crate::service::{Options, Tiller};
use crate::wire::{Event, SERVICE};
use crate::{Error, Home, Result};

/// Commands that follow each other share one start.
const LINGER: Duration = Duration::from_secs(5);
const IDLE_SESSION: Duration = Duration::from_secs(15 * 60);
/// For calls that are under way when the service is to end.
const TIME_TO_FINISH: Duration = Duration::from_secs(5);
/// What says who the user is and where their desktop is. A login shell adds the rest.
const OF_THE_USER: &[&str] = &[
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "PATH",
    "LANG",
    "TILLER_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
];

/// Call this first in `main`. It returns `None` unless this process was started as the service.
pub fn run_service(pages: WebFiles) -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|argument| argument == SERVICE)?;
    let served = socket::detach().and_then(|starter| {
        let runtime = tokio::runtime::Runtime::new()?;
        let served = runtime.block_on(async {
            let starter = OptionFuture::from(starter.map(socket::meet)).await.transpose()?;
            Ok(serve(starter, pages).await)
        });
        runtime.shutdown_background();
        served
    });
    Some(match served.unwrap_or_else(|error| Err(Error::Failed(error.to_string()))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!(%error, "the service failed");
            ExitCode::FAILURE
        }
    })
}

async fn serve(starter: Option<socket::Accepted>, pages: WebFiles) -> Result<()> {
    let (notifications, to_notify) = unbounded_channel();
    let (sites, mut to_serve) = unbounded_channel();
    let mut notices = Vec::new();
    let opened = async {
        let home = Home::locate()?;
        let Some(seat) = Seat::take(&home).await? else { return Ok(None) };
        notices.extend(crate::start_logging(&home).err().map(|error| error.to_string()));
        let tiller = Tiller::open(Options { home, environment: of_the_user(), idle: idle(), notifications, sites })?;
        notices.extend(tiller.services().store.damage());
        // What cannot be read is for the command that needs it to report.
        if let Err(error) = tokio::try_join!(tiller.bulletins().begin(), tiller.web().resume()) {
            tracing::error!(%error, "the service has started without news or browsers");
        }
        Ok(Some((seat, tiller)))
    };
    let (mut seat, tiller) = match opened.await {
        Ok(Some(opened)) => opened,
        // The starter finds its connection closed, and tries the socket again.
        Ok(None) => return Ok(()),
        Err(error) => return Err(reception::refuse(starter, error).await),
    };
    let sessions = Sessions::default();
    let reception = Arc::new(Reception::new(tiller.clone(), sessions.clone()));
    starter.into_iter().for_each(|starter| reception.receive(starter, std::mem::take(&mut notices)));
    tokio::spawn(notifier::notify(tiller.clone(), to_notify));
    // These keep their place from one client to the next.
    let (mut unused, mut signalled) = (pin!(tiller.services().board.uses().stays_empty(LINGER)), pin!(signalled()));
    let mut has_made_way = pin!(reception.has_made_way());
    let is_stopped = loop {
        tokio::select! {
            client = seat.next_client() => match client {
                Some(client) => reception.receive(client, Vec::new()),
                None => break false,
            },
            Some(opening) = to_serve.recv() => drop(tokio::spawn(web::serve(opening, tiller.clone(), sessions.clone(), pages))),
            () = &mut unused => break false,
            () = &mut has_made_way => break false,
            () = tiller.process().told_to_stop() => break true,
            () = &mut signalled => break true,
        }
    };
    seat.close();
    reception.close();
    if is_stopped {
        tiller.services().audience.tell(Event::STOPPED, &(), |_| true);
    }
    sessions.take_no_more(TIME_TO_FINISH).await;
    tiller.quit().await;
    sessions.end().await;
    if let Err(error) = tiller.services().store.close().await {
        tracing::warn!(%error, "the database was left open");
    }
    reception.start_successor();
    // The system frees the seat, so whoever gets it knows that this process is gone.
    std::mem::forget(seat);
    Ok(())
}

#[cfg(unix)]
async fn signalled() {
    use tokio::signal::unix::{SignalKind, signal};
    match signal(SignalKind::terminate()) {
        Ok(mut signals) => drop(signals.recv().await),
        Err(_) => std::future::pending().await,
    }
}

#[cfg(not(unix))]
async fn signalled() {
    std::future::pending().await
}

/// Windows has no login shell to ask, and its programs need far more.
fn of_the_user() -> Environment {
    let is_kept = |name: &std::ffi::OsString| cfg!(windows) || OF_THE_USER.iter().any(|kept| name == kept);
    inherited_environment().into_iter().filter(|(name, _)| is_kept(name)).collect()
}

fn idle() -> Duration {
    std::env::var("TILLER_IDLE_MS").ok().and_then(|ms| ms.parse().ok()).map_or(IDLE_SESSION, Duration::from_millis)
}
