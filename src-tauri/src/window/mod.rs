//! The window: one webview, whose commands go to the core.

mod commands;
mod desktop;
#[cfg(debug_assertions)]
mod disk_assets;
mod events;
mod frame;
mod menu;
mod parts;
#[cfg(target_os = "linux")]
mod renderer;

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use tauri::AppHandle;
use tauri::async_runtime::block_on;
use tiller_core::{Error, Home, Options, Result, Tiller, WindowClaim};

use self::events::emit;

pub fn open(folder: Option<String>) -> Result<ExitCode> {
    #[cfg(target_os = "linux")]
    renderer::prepare()?;
    let folder = folder.as_deref().map(tiller_core::project_path).transpose()?;
    let home = crate::cli::home()?;
    let Some(_claim) = WindowClaim::take(&home)? else { return summon(home, folder) };

    #[cfg(windows)]
    leave_console();
    let window = Arc::new(OnceLock::<AppHandle>::new());
    let tiller = start_core(home.clone(), folder, window.clone());
    if let Err(error) = &tiller {
        crate::cli::say(&format!("tiller: {error}"));
    }
    let context = tauri::generate_context!();
    #[cfg(debug_assertions)]
    let context = disk_assets::if_asked_for(context);
    let core = tiller.clone().ok();
    let has_core = tiller.is_ok();
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(commands::handler(tiller.clone()))
        .menu(menu::build)
        .on_menu_event(move |app, event| match event.id().as_ref() {
            menu::QUIT if !has_core => app.exit(1),
            id => emit(app, "action", id),
        })
        .setup(move |app| Ok(frame::create(window.get_or_init(|| app.handle().clone()), &home, core.as_ref())?))
        .build(context)
        .map_err(|error| Error::Failed(format!("The window cannot be opened: {error}.")))?;
    #[cfg(target_os = "linux")]
    renderer::steady_caret();
    // macOS ends the process from inside the loop, so the core is stopped there too.
    app.run(move |_, event| {
        if let tauri::RunEvent::Exit = event
            && let Ok(tiller) = &tiller
        {
            block_on(tiller.quit());
        }
    });
    Ok(ExitCode::SUCCESS)
}

/// The program is a console one, for its command line. Started from the Start menu it would keep an empty console open.
#[cfg(windows)]
#[allow(unsafe_code)]
fn leave_console() {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn FreeConsole() -> i32;
    }
    FreeConsole();
}

fn start_core(home: Home, folder: Option<String>, window: Arc<OnceLock<AppHandle>>) -> Result<Tiller> {
    let for_updates = window.clone();
    let tiller = Tiller::open(Options::new(home, move |update| {
        if let Some(app) = for_updates.get() {
            emit(app, "agent-update", update);
        }
    }))?;
    // On a disk that cannot be written the threads can still be read, and the page says why.
    if let Some(Err(error)) = folder.map(|folder| block_on(tiller.projects().show_folder(folder))) {
        crate::cli::say(&format!("tiller: {error}"));
    }
    block_on(tiller.bulletins().watch(move |bulletin| {
        let Some(app) = window.get() else { return };
        if bulletin.summons.is_some() {
            frame::come_forward(app);
        }
        emit(app, "news", bulletin);
    }))?;
    Ok(tiller)
}

/// Hands the folder to the window that another process has open.
fn summon(home: Home, folder: Option<String>) -> Result<ExitCode> {
    let tiller = Tiller::open(Options::new(home, drop))?;
    let thread = folder.map(|folder| block_on(tiller.projects().show_folder(folder))).transpose()?;
    block_on(tiller.bulletins().summon_window(thread.map(|thread| thread.id)))?;
    Ok(ExitCode::SUCCESS)
}
