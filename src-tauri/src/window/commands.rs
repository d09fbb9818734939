//! The page's commands: the core's, by name, and the few that need the desktop.

use std::process::Stdio;

use serde_json::Value;
use tauri::ipc::{Invoke, InvokeBody};
use tauri::{Url, Webview};
use tauri_plugin_dialog::DialogExt;
use tiller_core::{Error, Result, Tiller};

pub fn handler(tiller: Tiller) -> impl Fn(Invoke) -> bool + Send + Sync {
    move |Invoke { message, resolver, .. }| {
        let (tiller, webview, name) = (tiller.clone(), message.webview(), message.command().to_owned());
        let arguments = match message.payload() {
            InvokeBody::Json(arguments) => arguments.clone(),
            InvokeBody::Raw(_) => Value::Null,
        };
        resolver.respond_async(async move {
            Ok(match name.as_str() {
                "pick_folder" => pick_folder(&webview).await,
                "open_link" => open_link(arguments["url"].as_str().unwrap_or_default()).map(|()| Value::Null)?,
                _ => tiller.call(&name, arguments).await?,
            })
        });
        true
    }
}

async fn pick_folder(webview: &Webview) -> Value {
    let (picked, folder) = tokio::sync::oneshot::channel();
    webview.dialog().file().set_title("Open a project").pick_folder(move |folder| drop(picked.send(folder)));
    folder.await.ok().flatten().map(|folder| folder.to_string()).into()
}

fn open_link(url: &str) -> Result<()> {
    let url = Url::parse(url).ok().filter(|url| ["http", "https", "mailto"].contains(&url.scheme()));
    let url = url.ok_or_else(|| Error::Usage("Only web and mail links can be opened.".into()))?;
    let mut openers = open::commands(url.as_str()).into_iter();
    let opener = openers.find_map(|mut opener| {
        let opener = opener.env_clear().envs(tiller_core::inherited_environment());
        opener.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
    });
    let mut opener =
        opener.ok_or_else(|| Error::Failed("No program for opening links was found. Copy the link instead.".into()))?;
    std::thread::spawn(move || opener.wait());
    Ok(())
}
