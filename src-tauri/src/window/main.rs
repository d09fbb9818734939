//! The window: one webview, whose commands go to the service.

#![windows_subsystem = "windows"]

#[cfg(target_os = "linux")]
mod announcer;
mod commands;
mod connection;
mod desktop;
#[cfg(debug_assertions)]
mod disk_assets;
mod events;
mod frame;
mod menu;
#[path = "../notification.rs"]
mod notification;
mod picture;
#[cfg(target_os = "linux")]
mod renderer;

use std::process::ExitCode;

use clap::Parser;
use serde_json::json;
use tauri::Manager;
use tauri::async_runtime::{block_on, spawn};
use tiller_core::{Error, Home, Host, Link, Place, Result, Role, ThreadSummary};

use self::connection::Connection;
use self::events::{Relay, emit};

/// Tiller's window. `tiller` starts it.
#[derive(Parser)]
struct Arguments {
    #[arg(long)]
    host: Option<Host>,
    folder: Option<String>,
}

fn main() -> ExitCode {
    open(Arguments::parse()).map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("tiller: {error}");
        if matches!(error, Error::Usage(_)) { ExitCode::from(2) } else { ExitCode::FAILURE }
    })
}

fn open(Arguments { host, folder }: Arguments) -> Result<()> {
    #[cfg(target_os = "linux")]
    renderer::prepare();
    let folder = if host.is_some() { folder } else { folder.as_deref().map(tiller_core::project_path).transpose()? };
    let home = Home::locate()?;
    // The service reports it if the log cannot be written.
    tiller_core::start_logging(&home).ok();
    let place = host.clone().map_or_else(|| Place::Here(home.clone()), Place::Host);
    let running = block_on(place.link_if_running(Role::Window))?;
    if let Some(link) = running.as_ref().filter(|link| link.welcome().has_window) {
        return block_on(connect(place, Some(link.clone()), folder)).map(drop);
    }
    // The service starts while the toolkit does.
    let connecting = spawn(connect(place, running, folder));
    let context = tauri::generate_context!();
    #[cfg(debug_assertions)]
    let context = disk_assets::if_asked_for(context);
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(commands::handle)
        .menu(menu::build)
        .on_menu_event(|app, event| match event.id().as_ref() {
            menu::QUIT if app.state::<Result<Connection>>().is_err() => app.exit(1),
            id => emit(app, "action", id),
        })
        .setup(move |app| Ok(frame::create(app.handle(), &home, host.as_ref())?))
        .build(context)
        .map_err(|error| Error::Failed(format!("The window cannot be opened: {error}.")))?;
    let connected = block_on(connecting).map_err(|error| Error::Failed(error.to_string()))?;
    let Some(connection) = connected.transpose() else { return Ok(()) };
    match connection.clone() {
        Ok(connection) => drop(spawn(connection.follow(Relay::new(app.handle().clone()), frame::come_forward))),
        Err(error) => eprintln!("tiller: {error}"),
    }
    app.manage::<Result<Connection>>(connection);
    #[cfg(target_os = "linux")]
    renderer::steady_caret();
    app.run(|_, _| {});
    Ok(())
}

/// `None` if another window is open, which is brought forward instead.
async fn connect(place: Place, running: Option<Link>, folder: Option<String>) -> Result<Option<Connection>> {
    let link = if let Some(link) = running { link } else { place.link(Role::Window).await? };
    let mut thread_id = None;
    if let Some(folder) = folder {
        let path = place.folder(&link, &folder).await?;
        match link.call::<ThreadSummary>("project_show", json!({ "path": path })).await {
            Ok(thread) => thread_id = Some(thread.id),
            // On a disk that cannot be written the threads can still be read, and the page says why.
            Err(error) => eprintln!("tiller: {error}"),
        }
    }
    if link.welcome().has_window {
        return link.call("window_summon", json!({ "threadId": thread_id })).await.map(|()| None);
    }
    Ok(Some(Connection::new(place, link)))
}
