//! The page's commands: the service's, by name, and the few that need the desktop.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, from_value, json};
use tauri::ipc::{Invoke, InvokeBody};
use tauri::{Manager, Webview};
use tiller_core::Result;

use super::connection::Connection;
use super::{desktop, events, frame};

/// If the service could not be reached at the start, every command answers why, and the page shows that.
pub fn handle(Invoke { message, resolver, .. }: Invoke) -> bool {
    let webview = message.webview();
    let service = webview.state::<Result<Connection>>().inner().clone();
    let name = message.command().to_owned();
    let arguments = match message.payload() {
        InvokeBody::Json(arguments) => arguments.clone(),
        InvokeBody::Raw(_) => Value::Null,
    };
    resolver.respond_async(async move { Ok(call(&service?, &webview, &name, arguments).await?) });
    true
}

async fn call(service: &Connection, webview: &Webview, name: &str, arguments: Value) -> Result<Box<RawValue>> {
    frame::page_is_alive();
    events::page_has_called();
    let text = |key: &str| arguments[key].as_str().unwrap_or_default();
    match name {
        "pick_folder" => return raw(desktop::pick_folder(webview, text("title")).await),
        "save_export" => return raw(desktop::save_export(webview, service, from_value(arguments)?).await?),
        "clipboard_image" => return raw(desktop::clipboard_image(webview).await?),
        "connection_status" => return raw(service.status()),
        "connection_retry" => service.connect_now(),
        "open_link" => desktop::open_link(text("url"))?,
        "open_folder" => desktop::open_folder(service, text("threadId")).await?,
        "notify" => desktop::notify(webview, from_value(arguments)?),
        #[cfg(target_os = "linux")]
        "announce" => super::announcer::announce(webview, text("text").into())
            .map_err(|error| tiller_core::Error::Failed(format!("The screen reader was not told: {error}.")))?,
        "quit" => webview.app_handle().exit(0),
        "image_attach_file" if service.is_remote() => {
            desktop::send_image(service, text("threadId"), text("path")).await?
        }
        "preferences_set" => {
            service.call::<()>(name, arguments).await?;
            frame::restyle(webview.app_handle(), &service.call("preferences", json!({})).await?);
        }
        _ => return service.call(name, arguments).await,
    }
    raw(())
}

fn raw(result: impl Serialize) -> Result<Box<RawValue>> {
    Ok(to_raw_value(&result)?)
}
