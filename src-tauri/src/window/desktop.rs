//! What the page asks of the desktop: dialogs, links and notifications.

use std::process::Stdio;

use serde::Deserialize;
use tauri::{Manager, Url, Webview};
use tauri_plugin_dialog::DialogExt;
use tiller_core::{Error, ExportFormat, Result, Tiller};
use tokio::sync::oneshot;

const MAX_NAME_CHARACTERS: usize = 60;

pub async fn pick_folder(webview: &Webview, title: &str) -> Option<String> {
    let (picked, folder) = oneshot::channel();
    webview.dialog().file().set_title(title).pick_folder(move |folder| drop(picked.send(folder)));
    folder.await.ok().flatten().map(|folder| folder.to_string())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Export {
    thread_id: String,
    format: ExportFormat,
}

/// The page never names the file: only the user does, in the dialog.
pub async fn save_export(
    webview: &Webview,
    tiller: &Tiller,
    Export { thread_id, format }: Export,
) -> Result<Option<String>> {
    let title = tiller.threads().snapshot(&thread_id).await?.state.summary.title;
    let words: Vec<_> = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name: String = words.join("-").to_lowercase().chars().take(MAX_NAME_CHARACTERS).collect();
    let extension = if format == ExportFormat::Json { "json" } else { "md" };
    let name = format!("{}.{extension}", if name.is_empty() { &thread_id } else { &name });
    let (picked, file) = oneshot::channel();
    let dialog = webview.dialog().file().set_title("Export the thread").set_file_name(name);
    dialog.save_file(move |file| drop(picked.send(file)));
    let Some(path) = file.await.ok().flatten().and_then(|file| file.into_path().ok()) else { return Ok(None) };
    let written = tokio::fs::write(&path, tiller.export().thread_export(thread_id, format).await?).await;
    written.map_err(|error| Error::Failed(format!("Could not write {}: {error}.", path.display())))?;
    Ok(Some(path.display().to_string()))
}

pub fn open_link(url: &str) -> Result<()> {
    let url = Url::parse(url).ok().filter(|url| ["http", "https", "mailto"].contains(&url.scheme()));
    let url = url.ok_or_else(|| Error::Usage("Only web and mail links can be opened.".into()))?;
    let mut openers = open::commands(url.as_str()).into_iter();
    let opener = openers.find_map(|mut opener| {
        // On Windows the address reaches the opener in a variable.
        let own: Vec<_> =
            opener.get_envs().filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))).collect();
        let opener = opener.env_clear().envs(tiller_core::inherited_environment()).envs(own);
        opener.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
    });
    let mut opener =
        opener.ok_or_else(|| Error::Failed("No program for opening links was found. Copy the link instead.".into()))?;
    std::thread::spawn(move || opener.wait());
    Ok(())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    title: String,
    body: String,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    thread_id: String,
}

/// On Linux, a click on it shows the thread.
pub fn notify(webview: &Webview, notification: Notification) {
    let app = webview.app_handle().clone();
    std::thread::spawn(move || {
        let mut message = notify_rust::Notification::new();
        message.appname("Tiller").summary(&notification.title).body(&notification.body);
        // Linux desktops read the body as markup.
        #[cfg(target_os = "linux")]
        message.body(&gtk::glib::markup_escape_text(&notification.body)).icon("tiller").action("default", "Show");
        #[cfg(windows)]
        message.app_id(&app.config().identifier);
        // The application can be set only once, so the error of each later call is ignored.
        #[cfg(target_os = "macos")]
        notify_rust::set_application(&app.config().identifier).ok();
        match message.show() {
            #[cfg(target_os = "linux")]
            Ok(shown) => shown.wait_for_action(|action| {
                if action == "default" {
                    super::frame::come_forward(&app);
                    super::events::emit(&app, "show-thread", &notification.thread_id);
                }
            }),
            #[cfg(not(target_os = "linux"))]
            Ok(_) => {}
            Err(error) => tracing::info!(%error, "the desktop did not take a notification"),
        }
    });
}

/// The clipboard's image as a PNG in base64. WebKitGTK leaves it out of the paste event.
#[cfg(target_os = "linux")]
pub async fn clipboard_image(webview: &Webview) -> Result<Option<String>> {
    let unread = |error: &dyn std::fmt::Display| Error::Failed(format!("The clipboard could not be read: {error}."));
    let (read, png) = oneshot::channel();
    let asked = webview.run_on_main_thread(move || {
        let clipboard = gtk::Clipboard::get(&gtk::gdk::SELECTION_CLIPBOARD);
        clipboard.request_image(move |_, image| drop(read.send(image.map(|image| image.save_to_bufferv("png", &[])))));
    });
    asked.map_err(|error| unread(&error))?;
    let png = png.await.ok().flatten().transpose().map_err(|error| unread(&error))?;
    Ok(png.map(|png| gtk::glib::base64_encode(&png).into()))
}

#[cfg(not(target_os = "linux"))]
pub async fn clipboard_image(_webview: &Webview) -> Result<Option<String>> {
    Ok(None)
}
