//! Hands the page the last picture of its first screen, within its HTML, so that it need not ask for it.

use std::borrow::Cow;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::json;
use tauri::async_runtime::spawn;
use tauri::http::Response;
use tauri::http::header::CONTENT_TYPE;

use super::connection::Connection;

/// The page starts without it after this long.
const PATIENCE: Duration = Duration::from_secs(1);

/// It serves one page: by a reload it may no longer be true.
pub struct Picture(Mutex<Option<Receiver<Option<String>>>>);

impl Picture {
    /// The service checks it while the webview starts. Another machine is not trusted to draw in this window.
    pub fn fetch(service: Option<&Connection>) -> Self {
        let (give, picture) = channel();
        if let Some(service) = service.filter(|service| !service.is_remote()).cloned() {
            // The page's own commands tell of a failure.
            spawn(async move { give.send(service.call("picture_read", json!({})).await.ok().flatten()) });
        }
        Self(Mutex::new(Some(picture)))
    }

    pub fn add_to(&self, response: &mut Response<Cow<'static, [u8]>>) {
        let is_page =
            response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
        let reading = self.0.lock().ok().and_then(|mut reading| reading.take_if(|_| is_page));
        if let Some(Ok(Some(picture))) = reading.map(|reading| reading.recv_timeout(PATIENCE)) {
            // It is JSON, and without a `<` nothing in it can end the element.
            let data =
                format!(r#"<script type="application/json" id="picture">{}</script>"#, picture.replace('<', r"\u003c"));
            response.body_mut().to_mut().extend(data.into_bytes());
        }
    }
}
