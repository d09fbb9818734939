//! What WebKitGTK needs in order to draw, and to get its keys.

use std::env::var_os;
use std::path::Path;
use std::time::Duration;

use gtk::glib::Propagation;
use gtk::prelude::{GtkSettingsExt, GtkWindowExt, WidgetExt};
use tauri::WebviewWindow;
use webkit2gtk::WebViewExt;

const NO_DMABUF: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
/// Without a pause, a page that dies as it loads would be reloaded in a busy loop.
const PAUSE_BEFORE_RELOAD: Duration = Duration::from_secs(1);

/// Call this before any thread is started.
#[allow(unsafe_code)]
pub fn prepare() {
    let wayland = var_os("WAYLAND_DISPLAY").is_some();
    if may_stay_blank(Path::new("/sys/module/nvidia").exists(), wayland, var_os(NO_DMABUF).is_some()) {
        for (name, value) in tiller_core::set_for_webview(NO_DMABUF, "1") {
            // SAFETY: the process has one thread, so nothing else reads the environment.
            unsafe { std::env::set_var(name, value) };
        }
    }
}

/// GTK's own carets stop blinking after a while. WebKit's never does, and draws a frame for each blink.
pub fn steady_caret() {
    if let Some(settings) = gtk::Settings::default() {
        // With blinking off, WebKit draws frames without a pause. So blinking stays on, with a period of days.
        settings.set_gtk_cursor_blink(true);
        settings.set_gtk_cursor_blink_time(1_000_000_000);
    }
}

/// The page has a process of its own, which can crash or be killed for its memory while turns go on.
pub fn reload_after_crash(window: &WebviewWindow) -> tauri::Result<()> {
    window.with_webview(|webview| {
        webview.inner().connect_web_process_terminated(|page, reason| {
            tracing::error!(?reason, "the page's process ended");
            let page = page.clone();
            gtk::glib::timeout_add_local_once(PAUSE_BEFORE_RELOAD, move || page.reload());
        });
    })
}

/// GTK would give Ctrl+L or Ctrl+K to the menus before a terminal in the page saw it. WebKit hands back a key that the
/// page leaves alone, and the menus then get it.
pub fn keys_to_page_first(window: &WebviewWindow) -> tauri::Result<()> {
    window.gtk_window()?.connect_key_press_event(|window, key| {
        if !key.state().contains(gtk::gdk::ModifierType::CONTROL_MASK) {
            return Propagation::Proceed;
        }
        if !window.propagate_key_event(key) {
            window.activate_key(key);
        }
        // GTK's own handling would pass the key to the page once more, without end.
        Propagation::Stop
    });
    Ok(())
}

/// The DMA-BUF renderer leaves the window blank on NVIDIA's driver and some Wayland set-ups. The user's own choice stands.
fn may_stay_blank(nvidia: bool, wayland: bool, user_has_chosen: bool) -> bool {
    (nvidia || wayland) && !user_has_chosen
}

#[cfg(test)]
mod tests {
    use super::may_stay_blank;

    #[test]
    fn the_dmabuf_renderer_is_turned_off_where_it_fails_unless_the_user_has_chosen() {
        assert!(may_stay_blank(true, false, false) && may_stay_blank(false, true, false));
        assert!(!may_stay_blank(false, false, false) && !may_stay_blank(true, true, true));
    }
}
