//! What the page asks of the desktop: dialogs, links and notifications.

use std::process::Stdio;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::json;
use tauri::{Manager, Url, Webview};
use tauri_plugin_dialog::DialogExt;
use tiller_core::{Error, Result, ThreadSnapshot, ThreadSummary};
use tokio::io::AsyncReadExt;
use tokio::sync::oneshot;

use super::connection::Connection;

const MAX_NAME_CHARACTERS: usize = 60;
/// More than the service accepts, so that it is the one to name the limit.
const MAX_IMAGE_BYTES: u64 = 16 << 20;

pub async fn pick_folder(webview: &Webview, title: &str) -> Option<String> {
    let (picked, folder) = oneshot::channel();
    webview.dialog().file().set_title(title).pick_folder(move |folder| drop(picked.send(folder)));
    folder.await.ok().flatten().map(|folder| folder.to_string())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Export {
    thread_id: String,
    format: String,
}

/// The page never names the file: only the user does, in the dialog.
pub async fn save_export(
    webview: &Webview,
    service: &Connection,
    Export { thread_id, format }: Export,
) -> Result<Option<String>> {
    let text: String = service.call("thread_export", json!({ "threadId": thread_id, "format": format })).await?;
    let title = summary_of(service, &thread_id).await?.title;
    let words: Vec<_> = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name: String = words.join("-").to_lowercase().chars().take(MAX_NAME_CHARACTERS).collect();
    let extension = if format == "json" { "json" } else { "md" };
    let name = format!("{}.{extension}", if name.is_empty() { &thread_id } else { &name });
    let (picked, file) = oneshot::channel();
    let dialog = webview.dialog().file().set_title("Export the thread").set_file_name(name);
    dialog.save_file(move |file| drop(picked.send(file)));
    let Some(path) = file.await.ok().flatten().and_then(|file| file.into_path().ok()) else { return Ok(None) };
    let written = tokio::fs::write(&path, text).await;
    written.map_err(|error| Error::Failed(format!("Could not write {}: {error}.", path.display())))?;
    Ok(Some(path.display().to_string()))
}

/// The file is on this machine, and the service on another.
pub async fn send_image(service: &Connection, thread_id: &str, path: &str) -> Result<()> {
    let mut bytes = Vec::new();
    let read = async { tokio::fs::File::open(path).await?.take(MAX_IMAGE_BYTES).read_to_end(&mut bytes).await };
    read.await.map_err(|error| Error::Failed(format!("Could not read {path}: {error}.")))?;
    let name = std::path::Path::new(path).file_name().unwrap_or_default().to_string_lossy();
    service
        .call("image_attach", json!({ "threadId": thread_id, "name": name, "data": BASE64_STANDARD.encode(bytes) }))
        .await
}

pub fn open_link(url: &str) -> Result<()> {
    let url = Url::parse(url).ok().filter(|url| ["http", "https", "mailto"].contains(&url.scheme()));
    let url = url.ok_or_else(|| Error::Usage("Only web and mail links can be opened.".into()))?;
    hand_to_desktop(url.as_str())
        .ok_or_else(|| Error::Failed("No program for opening links was found. Copy the link instead.".into()))
}

/// The page names no path, since the desktop would run a file.
pub async fn open_folder(service: &Connection, thread_id: &str) -> Result<()> {
    let folder = summary_of(service, thread_id).await?.cwd;
    let is_here = !service.is_remote() && std::path::Path::new(&folder).is_dir();
    let opened = is_here.then(|| hand_to_desktop(&folder)).flatten();
    opened.ok_or_else(|| Error::Failed(format!("{folder} cannot be shown in a file manager. Copy its path instead.")))
}

async fn summary_of(service: &Connection, thread_id: &str) -> Result<ThreadSummary> {
    let no_entries = json!({ "threadId": thread_id, "from": u32::MAX });
    Ok(service.call::<ThreadSnapshot>("thread_follow", no_entries).await?.state.summary)
}

/// `None` if there is no program for that.
fn hand_to_desktop(address: &str) -> Option<()> {
    let mut openers = open::commands(address).into_iter();
    let opener = openers.find_map(|mut opener| {
        // On Windows the address reaches the opener in a variable.
        let own: Vec<_> =
            opener.get_envs().filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))).collect();
        let opener = opener.env_clear().envs(tiller_core::inherited_environment()).envs(own);
        opener.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
    });
    opener.map(|mut opener| drop(std::thread::spawn(move || opener.wait())))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    title: String,
    body: String,
    thread_id: String,
}

/// On Linux, a click on it shows the thread.
pub fn notify(webview: &Webview, notification: Notification) {
    let app = webview.app_handle().clone();
    std::thread::spawn(move || match super::notification::show(&notification.title, &notification.body) {
        Ok(true) => {
            super::frame::come_forward(&app);
            super::events::emit(&app, "show-thread", &notification.thread_id);
        }
        Ok(false) => {}
        Err(error) => tracing::info!(%error, "the desktop did not take a notification"),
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
