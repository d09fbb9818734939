//! The window around the page: its size, theme and zoom, and closing it.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::json;
use tauri::async_runtime::{block_on, spawn};
use tauri::webview::{Color, NewWindowResponse};
use tauri::{AppHandle, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent};
use tiller_core::{Home, Host, Preferences, Theme, ThreadSummary, WindowSize};
use tokio::sync::watch;

use super::connection::Connection;
use super::menu;
use super::picture::Picture;

/// As `--surface` in `theme.css`.
const DARK_SURFACE: Color = Color(0x17, 0x19, 0x1c, 0xff);
const LABEL: &str = "main";
const SAVE_SIZE_AFTER: Duration = Duration::from_millis(300);
const PAGE_HAS_HUNG_AFTER: Duration = Duration::from_secs(2);

/// When the page was told that the user wants to quit, and has sent no command since.
static UNANSWERED: Mutex<Option<Instant>> = Mutex::new(None);

pub fn create(app: &AppHandle, home: &Home, host: Option<&Host>) -> tauri::Result<()> {
    let service = app.state::<tiller_core::Result<Connection>>().inner().as_ref().ok();
    let stored = service.map(|it| {
        block_on(async { tokio::try_join!(it.call("window_size", json!({})), it.call("preferences", json!({}))) })
    });
    // A failure is left to the page, whose own commands will fail in the same way.
    let (size, preferences): (WindowSize, Preferences) = stored.and_then(Result::ok).unwrap_or_default();
    let picture = Picture::fetch(service);
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title(host.map_or_else(|| "Tiller".into(), |host| format!("Tiller on {host}")))
        .initialization_script(format!("window.TILLER_HOST = {};", json!(host.map(Host::to_string))))
        .initialization_script(format!("window.TILLER_ANNOUNCES = {};", cfg!(target_os = "linux")))
        .inner_size(size.width, size.height)
        .min_inner_size(700.0, 480.0)
        .maximized(size.maximized)
        .prevent_overflow()
        .theme(native_theme(&preferences))
        .data_directory(home.webview())
        .on_web_resource_request(move |_, response| picture.add_to(response))
        .on_navigation(is_our_page)
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .build()?;
    #[cfg(target_os = "linux")]
    super::renderer::reload_after_crash(&window).and_then(|()| super::renderer::keys_to_page_first(&window))?;
    window.set_zoom(f64::from(preferences.zoom) / 100.0)?;
    // Until the page is drawn, the webview would be white.
    if native_theme(&preferences).or(window.theme().ok()) == Some(tauri::Theme::Dark) {
        window.set_background_color(Some(DARK_SURFACE))?;
    }
    if let Some(service) = service {
        follow(&window, service.clone(), size);
    }
    Ok(())
}

fn follow(window: &WebviewWindow, service: Connection, size: WindowSize) {
    let (resized, resizes) = watch::channel(());
    spawn(keep_size(window.clone(), service.clone(), size, resizes));
    let app = window.app_handle().clone();
    window.on_window_event(move |event| match event {
        WindowEvent::Resized(_) => resized.send_replace(()),
        WindowEvent::CloseRequested { api, .. } => {
            // A page that has hung must not keep the window open when the user tries again.
            let asked = UNANSWERED.lock().map(|mut asked| *asked.get_or_insert_with(Instant::now));
            if asked.is_ok_and(|asked| asked.elapsed() < PAGE_HAS_HUNG_AFTER) {
                api.prevent_close();
                spawn(close(app.clone(), service.clone()));
            }
        }
        _ => {}
    });
}

/// The page saves its draft, and asks first if turns are running. With none running, Tiller quits after a
/// short wait whether or not the page answers.
async fn close(app: AppHandle, service: Connection) {
    super::events::emit(&app, "action", menu::QUIT);
    let at_work =
        tokio::time::timeout(PAGE_HAS_HUNG_AFTER, service.call::<Vec<ThreadSummary>>("threads_at_work", json!({})));
    if matches!(at_work.await, Ok(Ok(threads)) if threads.is_empty()) {
        tokio::time::sleep(PAGE_HAS_HUNG_AFTER).await;
        app.exit(0);
    }
}

pub fn page_is_alive() {
    if let Ok(mut asked) = UNANSWERED.lock() {
        *asked = None;
    }
}

async fn keep_size(window: WebviewWindow, service: Connection, mut size: WindowSize, mut resizes: watch::Receiver<()>) {
    while resizes.changed().await.is_ok() {
        tokio::time::sleep(SAVE_SIZE_AFTER).await;
        resizes.mark_unchanged();
        let Ok(inner) = window.inner_size() else { continue };
        let Ok(scale) = window.scale_factor() else { continue };
        let Ok(maximized) = window.is_maximized() else { continue };
        // Windows reports a minimized window as having no size.
        if !maximized && inner.width > 0 {
            let logical = inner.to_logical::<f64>(scale);
            size.width = logical.width;
            size.height = logical.height;
        }
        size.maximized = maximized;
        if let Err(error) = service.call::<()>("window_size_save", json!({ "size": size })).await {
            tracing::warn!(%error, "the window's size was not saved");
        }
    }
}

pub fn restyle(app: &AppHandle, preferences: &Preferences) {
    let Some(window) = app.get_webview_window(LABEL) else { return };
    let zoomed = window.set_zoom(f64::from(preferences.zoom) / 100.0);
    if let Err(error) = zoomed.and_then(|()| window.set_theme(native_theme(preferences))) {
        tracing::warn!(%error, "the window did not take its theme or zoom");
    }
}

pub fn come_forward(app: &AppHandle) {
    let Some(window) = app.get_webview_window(LABEL) else { return };
    if let Err(error) = window.unminimize().and_then(|()| window.show()).and_then(|()| window.set_focus()) {
        tracing::warn!(%error, "the window did not come forward");
    }
}

fn native_theme(preferences: &Preferences) -> Option<tauri::Theme> {
    match preferences.theme {
        Theme::System => None,
        Theme::Light => Some(tauri::Theme::Light),
        Theme::Dark => Some(tauri::Theme::Dark),
    }
}

/// Nothing may replace the app's one page.
fn is_our_page(url: &Url) -> bool {
    let origin = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == origin && url.port().is_none() && ["", "/", "/index.html"].contains(&url.path())
}
