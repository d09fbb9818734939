//! The window: one webview, whose commands go to the core.

mod commands;
#[cfg(debug_assertions)]
mod disk_assets;
#[cfg(target_os = "linux")]
mod renderer;

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use tauri::async_runtime::block_on;
use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, Emitter, Url, WebviewUrl, WebviewWindowBuilder};
use tiller_core::{Error, Options, Result, Tiller};

pub fn open(folder: Option<String>) -> Result<ExitCode> {
    #[cfg(target_os = "linux")]
    renderer::prepare()?;
    let (home, window) = (crate::home()?, Arc::new(OnceLock::<AppHandle>::new()));
    let (caches, emitter) = (home.webview(), window.clone());
    let tiller = Tiller::open(Options::new(home, move |update| {
        if let Some(Err(error)) = emitter.get().map(|app| app.emit("agent-update", update)) {
            tracing::warn!(%error, "a batch did not reach the window");
        }
    }))?;
    if let Some(folder) = folder {
        block_on(tiller.show_folder(folder))?;
    }

    let context = tauri::generate_context!();
    #[cfg(debug_assertions)]
    let context = disk_assets::if_asked_for(context);
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(commands::handler(tiller.clone()))
        .setup(move |app| {
            window.get_or_init(|| app.handle().clone());
            WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
                .title("Tiller")
                .inner_size(1180.0, 800.0)
                .min_inner_size(700.0, 480.0)
                .data_directory(caches)
                .on_navigation(is_our_page)
                .on_new_window(|_, _| NewWindowResponse::Deny)
                .build()?;
            Ok(())
        })
        .build(context)
        .map_err(|error| Error::Failed(format!("The window cannot be opened: {error}.")))?;
    // macOS ends the process from inside the loop, so the core is stopped there too.
    app.run(move |_, event| {
        if matches!(event, tauri::RunEvent::Exit) {
            block_on(tiller.quit());
        }
    });
    Ok(ExitCode::SUCCESS)
}

/// Nothing may replace the app's one page.
fn is_our_page(url: &Url) -> bool {
    let origin = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == origin && url.port().is_none() && ["", "/", "/index.html"].contains(&url.path())
}
