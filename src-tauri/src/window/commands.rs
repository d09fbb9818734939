//! The page's commands: the core's, by name, and the few that need the desktop.

use serde_json::{Value, from_value};
use tauri::ipc::{Invoke, InvokeBody};
use tauri::{Manager, Webview};
use tiller_core::{Result, Tiller};

use super::{desktop, frame, parts};

/// If the core could not start, every command answers why, and the page shows that.
pub fn handler(tiller: Result<Tiller>) -> impl Fn(Invoke) -> bool + Send + Sync {
    move |Invoke { message, resolver, .. }| {
        let tiller = tiller.clone();
        let webview = message.webview();
        let name = message.command().to_owned();
        let arguments = match message.payload() {
            InvokeBody::Json(arguments) => arguments.clone(),
            InvokeBody::Raw(_) => Value::Null,
        };
        resolver.respond_async(async move { Ok(call(&tiller?, &webview, &name, arguments).await?) });
        true
    }
}

async fn call(tiller: &Tiller, webview: &Webview, name: &str, arguments: Value) -> Result<Value> {
    frame::page_is_alive();
    let text = |key: &str| arguments[key].as_str().unwrap_or_default();
    match name {
        "pick_folder" => return Ok(desktop::pick_folder(webview, text("title")).await.into()),
        "save_export" => return Ok(desktop::save_export(webview, tiller, from_value(arguments)?).await?.into()),
        "clipboard_image" => return Ok(desktop::clipboard_image(webview).await?.into()),
        "in_parts" => {
            return Ok(parts::of(tiller_core::call(tiller, text("name"), arguments["args"].clone()).await?).into());
        }
        "open_link" => desktop::open_link(text("url"))?,
        "notify" => desktop::notify(webview, from_value(arguments)?),
        "quit" => webview.app_handle().exit(0),
        "preferences_set" => {
            tiller_core::call(tiller, name, arguments).await?;
            frame::restyle(webview.app_handle(), &tiller.looks().preferences().await?);
        }
        _ => return tiller_core::call(tiller, name, arguments).await,
    }
    Ok(Value::Null)
}
