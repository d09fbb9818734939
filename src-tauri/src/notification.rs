//! A desktop notification. Both the window and the service show them.

/// On Linux it returns when the notification is gone, and tells whether it was clicked.
pub fn show(title: &str, body: &str) -> Result<bool, notify_rust::error::Error> {
    #[cfg(not(target_os = "linux"))]
    const APP_ID: &str = "app.tiller.desktop";
    let mut message = notify_rust::Notification::new();
    message.appname("Tiller").summary(title).body(body);
    #[cfg(windows)]
    message.app_id(APP_ID);
    // The application can be set only once, so the error of each later call is ignored.
    #[cfg(target_os = "macos")]
    notify_rust::set_application(APP_ID).ok();
    #[cfg(not(target_os = "linux"))]
    return message.show().map(|_| false);
    #[cfg(target_os = "linux")]
    {
        // Linux desktops read the body as markup.
        let text = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let mut is_clicked = false;
        let shown = message.body(&text).icon("tiller").action("default", "Show").show()?;
        shown.wait_for_action(|action| is_clicked = action == "default");
        Ok(is_clicked)
    }
}
